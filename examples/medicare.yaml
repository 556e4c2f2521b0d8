# The paper's Medicare experiment: is a provider a physician, and does what they billed help to tell?
#
# The data is not shipped. Both files come from one public use file of the Centers for Medicare & Medicaid Services
# (data.cms.gov): "Medicare Provider Utilization and Payment Data: Physician and Other Supplier", 2012. Take all the
# rows of a few thousand individuals (no organisations), and put these in data/medicare/ beside this file:
#
# - providers.csv: one row for each provider, in random order, with provider_id (a serial number in place of the NPI),
#   gender, state, and physician (yes if the credentials include MD or DO, else no).
# - services.csv.gz: one row for each provider, procedure and place of service, with provider_id, place_of_service,
#   the three counts, and the mean and standard deviation of the allowed, submitted and paid amounts. Every column is
#   on sale, so drop the rest: credentials and provider type give the answer away, and the procedure codes are the
#   American Medical Association's copyright.
#
# providers.csv is a stand-in. The paper's own table is the National Downloadable File, which also has each
# provider's medical school, year of graduation and quality programmes.
#
# To keep the files elsewhere:
#
#   npvplan run examples/medicare.yaml --set data.file=/path/providers.csv --set vendors.services.file=/path/services.csv

title: Physicians among Medicare providers, with their services
notes: >-
  After Nagrecha and Chawla (2016), whose text gives neither its batches, its rate nor its costs. These are ours, and
  illustrative. Data: Centers for Medicare & Medicaid Services, "Medicare Provider Utilization and Payment Data:
  Physician and Other Supplier", 2012.
currency: USD
discount: 10%

data:
  file: data/medicare/providers.csv
  batches: 10                                  # the file has no dates
  period: year
  warm_up: 1
  target: physician
  positive: "yes"
  features: [gender, state]

costs:
  false_positive: 10
  false_negative: 100

free_rivals: no                                # the paper has none; `yes` adds flagging everyone, which is hard to beat
models:
  DT: {learner: tree, cost_sensitive: none}
  CSDT: {learner: tree, cost_sensitive: metacost, build: 500}

vendors:
  services:                                    # case D
    sells: features
    file: data/medicare/services.csv.gz
    match: provider_id
    aggregate: [mean, sum, count]
    buy: [all]
    price: {each: 1}

sweep:
  price: [0, 0.05, 0.1, 0.25, 1, 5, 10]        # in dollars, as the quote is 1
