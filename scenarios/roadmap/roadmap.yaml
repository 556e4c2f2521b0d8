title: Fraud screening for a growing shop
notes: >-
  Three years of a shop that doubles every year. The orders are simulated, and the costs and quotes are illustrative.
currency: GBP
discount: {low: 6%, likely: 10%, high: 15%}

data:
  file: orders.csv.gz
  id: order
  time: placed
  period: month
  warm_up: 6
  target: fraud
  label_delay: 30 days
  derive: {hour: hour(placed)}
  features: [amount, account_days, items, channel, hour]
  report_by: [channel]

words: {record: order, flag: hold, pass: ship, positive: fraud}

assume:
  chargeback: {low: 10, likely: 25, high: 50, label: the fee for a chargeback}

costs:
  false_positive: 5 + 0.15 * amount   # a good order held: the review, and some lost sales
  false_negative: chargeback + amount

perspectives:
  customers: {false_positive: 20, false_negative: 0}
  card issuer: {false_positive: 0, false_negative: amount}

horizon: 36
volume: {start: 3000, growth: {low: 40%, likely: 100%, high: 140%}}
budget: [40000, 100000, 150000]

models:
  today: {learner: tree, cost_sensitive: none, retrain_every: never}
  quarterly: {learner: boosting, retrain_every: 3, build: 20000, lead_time: 4, running: 300, retrain_cost: 4500}
  monthly: {learner: boosting, half_life: 6, build: 20000, lead_time: 4, running: 300, retrain_cost: 4500}

vendors:
  devices:                            # a risk score for the buyer's device
    label: the device score
    sells: features
    file: devices.csv.gz
    match: order
    known_at: scored_at
    price:
      tiers: {kind: graduated, steps: [{up_to: 10000, each: 0.3}, {each: 0.2}]}
      minimum: {low: 5000, likely: 8000, high: 11000}
      setup: 6000
      rises: 4%
      term: 12
      exit: 2000
      lead_time: 2

sweep:
  cost_factor: [2, 4, 6, 12]
