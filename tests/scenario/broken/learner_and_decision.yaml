# 6: models.today: a model needs either a `learner`, a `decision` or a `score`
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree, decision: score < 620}
