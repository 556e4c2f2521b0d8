# has no column named 'scroe'. Did you mean 'score'?
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [scroe]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
