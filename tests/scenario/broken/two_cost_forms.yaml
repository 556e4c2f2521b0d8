# 4: costs: give one form of costs
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100, squared: 1}
models:
  today: {learner: tree}
