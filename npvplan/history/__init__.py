"""Builds the history: our records in time order, what each vendor would have answered, and what was known when.

`loading.load` turns a `spec.HistorySpec` into a `history.History`. It knows nothing of models or prices.
`flow` counts the real volume, `coverage` says which records a vendor was sent, and `trials` makes those a history.
`formulas.Scope` evaluates a scenario's formulas on records, and `draws` gives the seeded random numbers.
"""
