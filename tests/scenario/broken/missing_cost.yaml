# 4: costs: false_negative is missing
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10}
models:
  today: {learner: tree}
