# 3: data.file:
discount: 10%
data: {file: loan.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
