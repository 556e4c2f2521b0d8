# 'region' is never 'nort'. Did you mean 'north'?
discount: 10%
data: {file: loans.csv, time: applied, target: region, positive: nort, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
