"""How much of a difference between two strategies could be luck.

`paired.PairedTest` gives intervals and tests for a pair of strategies, from their costs on the same records.
`signal.Signals` asks whether each thing that a strategy adds improves the predictions, as `improvement` measures it.
`support.SupportTest` joins the two, to say which strategies may be chosen.
`simulation` draws the luck of the sample together with the user's ranges.
`claimed_signal` and `claimed_effect` simulate a vendor's claim, and `accuracy` measures a real one in the same terms.
`sampling` picks a trial's records, and `sample_information` gives the value of what it would show.
"""
