# has no column named 'amuont'. Did you mean 'amount'?
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: amuont}
models:
  today: {learner: tree}
