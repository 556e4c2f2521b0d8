# the units past it have no price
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
    price: {tiers: {kind: volume, steps: [{up_to: 9, each: 2}]}}
