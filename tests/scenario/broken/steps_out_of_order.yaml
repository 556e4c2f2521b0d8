# 17: vendors.bureau.price.tiers.steps.1: the steps are out of order
discount: 10%
data: {file: loans.csv, time: applied, target: bad, features: [score]}
costs: {false_positive: 10, false_negative: 100}
models:
  today: {learner: tree}
vendors:
  bureau:
    sells: features
    file: bureau.csv
    match: customer
    price:
      tiers:
        kind: volume
        steps:
          - {up_to: 900, each: 3}
          - {up_to: 100, each: 2}
          - {each: 1}
