title: A lender's bureau is up for renewal
notes: >-
  The bureau behind today's scorecard wants half as much again, a seller of bank-account data and a cheap register of
  late bills have been tried on a sample, and the analysts would like to build a model. The applications and all the
  vendors' data are simulated, and the costs and quotes are illustrative. A declined applicant has an outcome here too,
  as if traced to a loan taken elsewhere.
currency: GBP
discount: 10%

data:
  file: applications.csv.gz
  id: application
  time: applied
  period: month
  warm_up: 12
  target: defaulted                   # within 180 days, so the latest months are mostly blank
  label_delay: 180 days
  features: [amount, income, years_in_job, channel, score]
  report_by: [channel]

words: {record: application, flag: decline, pass: approve, positive: bad loan}

assume:
  margin: {low: 7%, likely: 9%, high: 11%, label: the margin on a good loan, unit: "%"}
  loss_given_default: {low: 60%, likely: 70%, high: 80%, label: the loss on a bad loan, unit: "%"}

costs:
  false_positive: margin * amount                     # a good loan declined
  false_negative: 150 + loss_given_default * amount   # a bad loan made: collections, and what is never recovered

horizon: 36

models:
  scorecard: {score: score}
  in-house: {learner: logistic, retrain_every: 6, build: 90000, lead_time: 6, running: 1000}

vendors:
  bureau:                             # today's credit reports, without which there is no score
    label: the bureau
    sells: features
    file: bureau.csv.gz
    match: application
    known_at: as_of
    current: {price: {each: 3}, ends_in: 3, feeds: [score]}
    price: {each: 4.5, term: 12}      # the renewal quote
  cashflow:                           # summaries of the applicant's bank account
    label: the bank data
    sells: features
    file: cashflow.csv.gz
    match: application
    known_at: as_of
    trial: {file: sent.csv.gz}        # all the bad loans and a quarter of the good ones, each with its `chance`
    price: {each: 6, per: hit, setup: 15000, minimum: 1500, term: 12, lead_time: 2}
  bills:                              # how many of the last 12 phone and energy bills were paid late
    label: the bills register
    sells: features
    file: bills.csv.gz
    match: application
    known_at: as_of
    trial: {file: sent.csv.gz}        # the same sample
    price: {each: 1, per: hit}
