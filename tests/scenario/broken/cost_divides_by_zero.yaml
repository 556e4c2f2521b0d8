# 4: costs.false_negative: this cost has no value for
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 1 / (amount - 150)}
models:
  today: {learner: tree}
