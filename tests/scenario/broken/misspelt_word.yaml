# 4: costs.false_negative: 'region' never holds 'nroth'. Did you mean 'north'?
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: "100 if region == 'nroth' else 50"}
models:
  today: {learner: tree}
