# 7: horizon: 1000000 is more than the limit of 3,700
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
horizon: 1000000
