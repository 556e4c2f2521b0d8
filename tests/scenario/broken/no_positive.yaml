# say which value of 'region' to catch
discount: 10%
data: {file: loans.csv, time: applied, target: region, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
