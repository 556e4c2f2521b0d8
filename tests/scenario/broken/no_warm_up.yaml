# needs a batch to learn from
discount: 10%
data: {file: loans.csv, time: applied, warm_up: 0, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
