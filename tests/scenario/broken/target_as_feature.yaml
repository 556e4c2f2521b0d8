# 3: data.features: 'bad' is the target
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score, bad]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
