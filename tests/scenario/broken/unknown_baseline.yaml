# 7: baseline: there is no model named 'todya'. Did you mean 'today'?
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
baseline: todya
