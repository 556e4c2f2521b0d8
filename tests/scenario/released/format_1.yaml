title: Every key
notes: Stored with the first release.
currency: EUR
discount: {low: 5%, likely: 10%, high: 15%}
assume: {loss_rate: 0.6}
timing: middle
horizon: 24
volume: {start: 500, growth: 20%}
budget: [50000, 60000]
baseline: today
free_rivals: yes
combine: 2
require: {precision: 0.1, recall: 0.5}
capacity:
perspectives:
  customer: {false_positive: 5, false_negative: 0}
sweep: {cost_factor: [2, 5], discount: [5%], price: [0, 1]}
roadmap_seconds: 2
seed: 7
data:
  file: {path: loans.xlsx, sheet: Loans, date_format: "%d/%m/%Y", decimal: ",", timezone: Europe/Paris, rename: {Betrag: amount}, text: [branch]}
  time: applied
  period: month
  warm_up: 3
  label_delay: 45 days
  derive: {bad: days_late >= 90, hour: hour(applied)}
  target: bad
  positive: "yes"
  features: [amount, score, income, hour]
  id: loan
  weight: cases
  together: customer
  report_by: [branch]
  known_in_time: [score]
  unit: days
costs: {false_positive: 40, false_negative: loss_rate * amount, true_positive: 5, true_negative: 0}
models:
  today: {decision: score < 620}
  next:
    learner: sklearn.ensemble.RandomForestClassifier
    params: {max_depth: 5, bootstrap: false}
    features: [amount, score, income]
    cost_sensitive: metacost
    build: 20000
    running: 500
    lead_time: 2
    retrain_every: never
    window: 12
    half_life: 6
    retrain_cost: 100
    enabled: yes
vendors:
  bureau:
    sells: features
    file: bureau.parquet
    match: {customer: subject}
    columns: [debts]
    known_at: reported
    aggregate: [mean, count]
    buy: [all, targeted]
    explore: 2%
    finds: 0.9
    price:
      per: hit
      tiers: {kind: graduated, steps: [{up_to: 2500, each: 0.28}, {each: 0.265}]}
      included: 100
      minimum: 500
      licence: 1200
      setup: 5000
      history: 300
      rises: 3%
      term: 12
      exit: 900
      lead_time: 1
  payroll: {sells: missing_values, columns: [income], price: {each: 4}, enabled: no}
  partner: {sells: rows, file: partner.csv.gz, amounts: [0.5, 2], delivery: dump, price: {each: 0.05}}
