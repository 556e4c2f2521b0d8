# 4: costs.false_negative: the function
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: "__import__('os').getcwd()"}
models:
  today: {learner: tree}
