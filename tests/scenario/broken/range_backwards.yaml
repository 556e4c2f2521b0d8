# 4: costs.false_positive: low (9) is above high (1)
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: {low: 9, likely: 5, high: 1}, false_negative: 100}
models:
  today: {learner: tree}
