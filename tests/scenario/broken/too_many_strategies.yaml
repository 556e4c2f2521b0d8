# passes the limit of 1,000 strategies
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
combine: 11
vendors:
  v0: {sells: rows, file: loans.csv, amounts: [1, 2, 3]}
  v1: {sells: rows, file: loans.csv, amounts: [1, 2, 3]}
  v2: {sells: rows, file: loans.csv, amounts: [1, 2, 3]}
  v3: {sells: rows, file: loans.csv, amounts: [1, 2, 3]}
  v4: {sells: rows, file: loans.csv, amounts: [1, 2, 3]}
  v5: {sells: rows, file: loans.csv, amounts: [1, 2, 3]}
