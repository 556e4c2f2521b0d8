# has no setting 'max_deep'. Did you mean 'max_depth'?
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree, params: {max_deep: 3}}
