# but these costs are for two classes
discount: 10%
data: {file: loans.csv, time: applied, target: amount, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
