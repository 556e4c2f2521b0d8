# 3: data.target:
discount: 10%
data: {file: loans.csv, time: applied, target: bda, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
