"""Each strategy's line in the result."""

from dataclasses import asdict

import numpy as np

from npvplan.advice import naming
from npvplan.advice.result import CostSplit, Counts, PeriodCost, StrategyResult
from npvplan.advice.standing import Standing
from npvplan.ledger import records, returns
from npvplan.ledger.accounts import Account
from npvplan.ledger.horizon import Horizon
from npvplan.scenario import Strategy
from npvplan.words import joined


def compared(standing: Standing) -> list[StrategyResult]:
    distinct, p_best = standing.distinct, {}
    if distinct:
        npv = np.array([standing.npv(strategy) for strategy in distinct])
        shares = standing.chance.of_being_lowest(distinct, npv, standing.ledger.scenario.seed)
        p_best = dict(zip(distinct, shares.tolist(), strict=True))
    return [_line(standing, strategy, p_best.get(strategy, 0.0)) for strategy in standing.ranking]


def is_feasible(standing: Standing, strategy: Strategy) -> bool:
    baseline = standing.npv(standing.baseline)
    return baseline - standing.npv(strategy) > standing.tie(baseline)


def _line(standing: Standing, strategy: Strategy, p_best: float) -> StrategyResult:
    ledger = standing.ledger
    account, clock = ledger.account(strategy), ledger.horizon.clock
    gain, interval = standing.gain(strategy, standing.baseline)
    saved = ledger.baseline.cash - account.cash
    irr, irr_note = returns.irr(saved, clock)
    confusion = records.confusion(ledger, strategy) if ledger.scenario.costs.form == "two_classes" else None
    excluded = [f"under the {name} floor" for name in standing.short_of(strategy)]
    excluded = excluded or ["under a floor until it is ready"] * standing.is_late(strategy)
    excluded += [] if standing.affords(strategy) else ["over budget"]
    periods = period_costs(account, ledger.horizon)
    return StrategyResult(
        id=strategy.id,
        summary=naming.summary(ledger, strategy),
        model=strategy.model,
        npv_cost=account.npv_cost,
        cost=CostSplit(clock.present(account.mistakes), clock.present(account.data), account.model_cost),
        gain=gain,
        interval=interval,
        p_best=p_best,
        feasible=is_feasible(standing, strategy),
        eligible=not excluded,
        excluded=joined(excluded) or None,
        irr=irr,
        irr_note=irr_note,
        payback=returns.payback(saved),
        bought={vendor: round(float(bill.units.sum()), 6) for vendor, bill in account.bills.items()},
        precision=confusion.precision if confusion else None,
        recall=confusion.recall if confusion else None,
        confusion=Counts(**asdict(confusion)) if confusion else None,
        spend_by_year=account.spend_by_year[: clock.year[len(periods) - 1] + 1].tolist(),
        periods=periods,
    )


def period_costs(account: Account, horizon: Horizon) -> list[PeriodCost]:
    columns = (horizon.padded(horizon.volume), account.mistakes.total, account.data.total, account.model.total)
    rows = np.column_stack([*columns, account.spend.upfront, account.data.upfront])
    last = max(len(horizon) - 1, *np.flatnonzero(account.spend.total)[-1:], 0)
    return [PeriodCost(*row) for row in rows[: last + 1].tolist()]
