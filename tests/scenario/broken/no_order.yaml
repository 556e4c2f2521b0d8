# 3: data: there is no order to replay in
discount: 10%
data: {file: loans.csv, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
