# Did you mean 'month'?
discount: 10%
data: {file: loans.csv, time: applied, period: monthly, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
