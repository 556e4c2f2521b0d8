"""Turns forecasts into money: it takes each strategy's actions, buys its data, dates the cash and discounts it.

`backtest.Backtest` holds what each strategy did with each scored record, which no price affects. `policies` lays that
over the plan's periods and counts the units bought, and `overlays` does so for a vendor that is priced on a trial.
`ledger.Ledger` bills them and gives each strategy an `accounts.Account`, whose `npv_cost` is what strategies are
compared by. Nothing here fits a model.
"""
