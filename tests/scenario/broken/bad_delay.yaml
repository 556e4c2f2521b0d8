# 3: data.label_delay: '45' is not a delay
discount: 10%
data: {file: loans.csv, time: applied, label_delay: 45, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
