# 7: require: this needs two-class costs
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {squared: 1}
models:
  today: {learner: tree}
require: {recall: 0.9}
