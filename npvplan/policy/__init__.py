"""This package puts a strategy into production, as a `Policy` that needs neither the history nor the cache.

`building` fits one by the replay's own steps, `estimator` runs it, and `reading` gives new records the history's types.
`export` turns its first look-up into a short `rule`, which `sql` writes out and `share` measures.
"""
