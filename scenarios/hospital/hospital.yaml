title: Is it worth the phone call?
notes: >-
  A hospital reserves beds by each patient's predicted stay. Where the length of the previous stay is missing, a clerk
  can phone the other hospital. The patients are simulated. The costs, the price of a call and its chance of success
  are those of the post "Is it Worth the Phone Call?".
currency: EUR
discount: 5%

data:
  file: admissions.csv.gz
  id: patient
  time: admitted
  period: quarter
  warm_up: 4
  target: stay
  unit: days
  label_delay: 21 days
  features: [age, sex, diagnosis, previous_reason, previous_stay]
  report_by: [diagnosis, previous_reason]

words: {record: patient}

costs:
  squared: {low: 200, likely: 400, high: 600}   # a day's error in a reservation, squared

# "Will the stay overrun six days?" is a two-class question. For that, use:
#   data: {derive: {overruns: stay > 6}, target: overruns}
#   costs: {false_positive: 300, false_negative: 1200}

models:
  today: {learner: boosting}

vendors:
  phone:
    label: phone calls
    sells: missing_values
    columns: [previous_stay]
    finds: 70%
    price: {each: {low: 10, likely: 15, high: 60}}   # 25 minutes at 36 an hour

sweep:
  price: [0, 0.5, 1, 2, 4, 8]
