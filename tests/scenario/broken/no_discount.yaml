# discount: `discount` is missing
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
