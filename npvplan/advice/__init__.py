"""What to choose, what to pay, and what would change the answer. It gives figures and reasons as data, never as words.

`comparison.Comparison` ranks a ledger's strategies and picks the choice, and `verdict.judge` says how sure that is.
`readings` prices the other ways to read an input.
`prices.VendorPricing` and `negotiation` give the limits for one vendor, and `models` those for a build. `sensitivity`,
`floors`, `groups` and `targeting` break the answer down. `claims` values a vendor on its word, `first_trial` and
`longer_trial` say what a trial is worth, and `to_find_out` ranks those against the user's ranges.
"""
