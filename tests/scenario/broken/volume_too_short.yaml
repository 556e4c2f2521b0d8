# 8: volume: `volume` lists 3 periods, but `horizon` is 12
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
horizon: 12
volume: [1, 2, 3]
