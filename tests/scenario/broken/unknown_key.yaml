# 7: discuont: there is no key named 'discuont' here. Did you mean 'discount'?
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
discuont: 5%
