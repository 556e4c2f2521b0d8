# 2: discount: 10 would mean 1000% a year. Write 10% or 0.1.
discount: 10
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
