"""The walk-forward replay: fits each model on the past and predicts the next batch, making each distinct fit once.

`workload.Workload` turns `forecasts.ForecastSpec`s into `forecasts.Forecast`s. `splits` says which rows each fit sees,
`planner` finds the distinct fits, and `executor.Executor` takes them from `cache.FitCache` or makes them on the cores.
Nothing here knows of prices, rates or budgets.
"""
