# The paper's open city experiment: will a reported crime end in an arrest, and do census figures help to tell?
#
# The data is not shipped. Export both sets as CSV from the City of Chicago's portal, data.cityofchicago.org,
# into data/chicago/ beside this file:
#
# - crimes_2022.csv.gz: "Crimes - 2001 to Present" (Chicago Police Department), filtered to January to November 2022,
#   and gzipped. Keep the portal's headers. Only Date, Primary Type, Location Description, Arrest, Domestic and
#   Community Area are read. Any other span of five months or more will do.
# - census_socioeconomic_2008_2012.csv: "Census Data - Selected socioeconomic indicators in Chicago, 2008 - 2012",
#   as it comes. Its last row, for the whole city, has no area number, and so matches nothing.
#
# To keep the files elsewhere:
#
#   npvplan run examples/chicago.yaml --set data.file=/path/crimes.csv --set vendors.census.file=/path/census.csv
#
# The City's terms ask for the notice in `notes` on anything built from its data.

title: Arrests in Chicago, with the census
notes: >-
  After Nagrecha and Chawla (2016), whose text gives neither its batches, its rate nor its costs. These are ours, and
  illustrative.
  This site provides applications using data that has been modified for use from its original source,
  www.cityofchicago.org, the official website of the City of Chicago. The City of Chicago makes no claims as to
  the content, accuracy, timeliness, or completeness of any of the data provided at this site. The data provided
  at this site is subject to change at any time. It is understood that the data provided at this site is being
  used at one's own risk.
currency: USD
discount: 10%

data:
  file: data/chicago/crimes_2022.csv.gz
  time: Date
  period: month
  warm_up: 3
  target: Arrest                               # the file does not date arrests, so each counts as known at once
  derive: {hour: hour(Date), weekday: weekday(Date)}
  # Some types, such as narcotics, are mostly reported through the arrest itself, which makes the task easier.
  # The area is our own column, so the census has to add something to knowing it.
  features: [Primary Type, Location Description, Domestic, Community Area, hour, weekday]

costs:
  false_positive: 10
  false_negative: 100

free_rivals: no                                # the paper has none; `yes` adds the free change of threshold
models:
  DT: {learner: tree, cost_sensitive: none}
  CSDT: {learner: tree, cost_sensitive: metacost, build: 500}

vendors:
  census:                                      # case D
    sells: features
    file: data/chicago/census_socioeconomic_2008_2012.csv
    match: {Community Area: Community Area Number}
    columns:
      - PERCENT OF HOUSING CROWDED
      - PERCENT HOUSEHOLDS BELOW POVERTY
      - PERCENT AGED 16+ UNEMPLOYED
      - PERCENT AGED 25+ WITHOUT HIGH SCHOOL DIPLOMA
      - PERCENT AGED UNDER 18 OR OVER 64
      - PER CAPITA INCOME
      - HARDSHIP INDEX
    buy: [all]
    price: {each: 1}

sweep:
  price: [0, 0.05, 0.1, 0.25, 1, 5, 10]        # in dollars, as the quote is 1
