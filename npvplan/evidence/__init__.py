"""How much of a difference between two strategies could be luck.

`paired.PairedTest` gives intervals and tests for a pair of strategies, from their costs on the same records.
`support.SupportTest` applies those tests to everything that a strategy pays for.
`signal.shows_signal` asks only whether a sampled vendor improves the predictions.
"""
