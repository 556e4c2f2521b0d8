"""The audit: what in the data could make a plan's figures wrong.

Each check yields a `findings.Finding`, which is data; `report/wording/findings.py` puts it into words.
`records.data_findings` runs the checks that need no fit, and `gains.fragile_gain` checks a replayed gain.
"""
