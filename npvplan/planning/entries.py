"""Fills in the result's setting, strategies and roadmap, from the stages' figures and the report's wording."""

import numpy as np

from npvplan import result
from npvplan.advice.comparison import Comparison
from npvplan.decision.strategies import Strategy
from npvplan.ledger import returns
from npvplan.ledger.accounts import Account
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.ledger import Ledger
from npvplan.report.wording import strategies as strategy_words
from npvplan.roadmap.events import events_of
from npvplan.roadmap.frontier import steps_of
from npvplan.roadmap.routes import Route, Router
from npvplan.scenario import Scenario
from npvplan.scenario.names import Names


def setting(ledger: Ledger, scenario: Scenario) -> result.Setting:
    """Describes the scenario and its periods."""
    horizon, timeline, blocks = ledger.horizon, ledger.history.timeline, ledger.backtest.blocks
    years = horizon.schedule.year[len(horizon) - 1] + 1
    return result.Setting(
        title=scenario.title,
        notes=scenario.notes,
        currency=scenario.currency,
        baseline=ledger.grid.baseline.id,
        form=scenario.costs.form,
        discount=scenario.discount,
        period=scenario.data.period,
        per_year=scenario.per_year,
        timing=scenario.timing,
        projected=scenario.is_projected,
        periods=strategy_words.period_names(ledger.history, len(horizon), scenario.is_projected),
        batches=[timeline.calendar.name(batch) for batch in timeline.scored],
        warm_up=timeline.warm_up,
        records=timeline.own - timeline.first_scored,
        blocks=blocks.count,
        block_kind=blocks.kind,
        budget=None if horizon.budget is None else horizon.budget[:years].tolist(),
        require={name: level for name, level in scenario.require or () if level},
        capacity=scenario.capacity,
        retuned=(retuned := ledger.grid.retuned),
        retuned_rule=ledger.backtest.decisions[ledger.grid.plainest(retuned)].tuned_rule if retuned else None,
        volume=float(horizon.volume.sum() / horizon.coverage.sum()),
        leaves_out_declined=bool(ledger.history.flow.declined.any()),
        waterfalls_cut_to=ledger.grid.waterfalls_cut_to,
        names=Names.of(scenario),
        in_profit=horizon.schedule.present(ledger.baseline.mistakes) < 0,
    )


def strategies(comparison: Comparison, scenario: Scenario) -> list[result.StrategyResult]:
    """Describes every strategy, from the lowest NPV."""
    p_best = comparison.probability_lowest(scenario.seed)
    return [_strategy(comparison, scenario, strategy, p_best.get(strategy, 0.0)) for strategy in comparison.ranking]


def _strategy(comparison: Comparison, scenario: Scenario, strategy: Strategy, p_best: float) -> result.StrategyResult:
    ledger = comparison.ledger
    account, schedule = ledger.account(strategy), ledger.horizon.schedule
    gain, interval = comparison.gain(strategy, comparison.baseline)
    saved = ledger.baseline.cash - account.cash
    irr, exclusions = returns.internal_rate(saved, schedule), comparison.exclusions(strategy)
    confusion = comparison.confusion(strategy) if scenario.costs.has_two_classes else None
    periods = _period_costs(account, ledger.horizon)
    return result.StrategyResult(
        id=strategy.id,
        summary=strategy_words.summary(strategy, ledger, scenario),
        model=strategy.model,
        npv_cost=account.npv_cost,
        cost=result.CostSplit(schedule.present(account.mistakes), schedule.present(account.data), account.model_cost),
        gain=gain,
        interval=interval,
        p_best=p_best,
        feasible=comparison.is_feasible(strategy),
        eligible=not exclusions,
        excluded=strategy_words.excluded(exclusions),
        irr=irr.rate,
        irr_note=strategy_words.irr_note(irr),
        payback=returns.payback(saved),
        bought={name: round(units, 6) for name, units in account.units.items() if units or name in strategy.vendors},
        precision=confusion.precision if confusion else None,
        recall=confusion.recall if confusion else None,
        confusion=confusion,
        spend_by_year=account.spend_by_year[: schedule.year[len(periods) - 1] + 1].tolist(),
        periods=periods,
        exclusions=exclusions,
        irr_status=irr.status,
        cross_fitted=ledger.backtest.decisions[strategy].spec.history.timeline.is_cross_fitted,
        build=ledger.grid.build_of(strategy.model),
        name=strategy_words.name(strategy, ledger.grid, Names.of(scenario)),
    )


def _period_costs(account: Account, horizon: Horizon) -> list[result.PeriodCost]:
    """The plan's periods, and any after them in which something is still owed."""
    columns = (horizon.padded(horizon.volume), account.mistakes.total, account.data.total, account.model.total)
    rows = np.column_stack([*columns, account.spend.upfront, account.data.upfront])
    last = max(len(horizon) - 1, *np.flatnonzero(account.spend.total)[-1:], 0)
    return [result.PeriodCost(*row) for row in rows[: last + 1].tolist()]


def roadmap(router: Router, route: Route, period_names: list[str]) -> result.Roadmap:
    """Describes a route as dated steps, with its spending by year."""
    comparison, scenario, account = router.comparison, router.scenario, route.account
    ledger, status = comparison.ledger, router.status(route)
    return result.Roadmap(
        npv_cost=account.npv_cost,
        steps=steps_of(route),
        gain=ledger.baseline.npv_cost - account.npv_cost,
        gain_over_choice=comparison.npv(comparison.choice) - account.npv_cost,
        optimal=route.proven and router.stride == 1,
        note=strategy_words.roadmap_note(status, router.stride, scenario.data.period),
        events=dated_events(ledger, route, scenario, period_names),
        years=spend_by_year(account, comparison),
        periods=_period_costs(account, ledger.horizon),
    )


def dated_events(
    ledger: Ledger, route: Route, scenario: Scenario, period_names: list[str]
) -> list[result.RoadmapEvent]:
    """Says what to do at each step of a route that falls within the plan."""
    events = events_of(ledger, route, scenario.is_projected)
    return [
        result.RoadmapEvent(
            event.period,
            strategy_words.when(event.period, period_names),
            event.kind,
            event.subject,
            strategy_words.event_text(event, events, ledger.grid, scenario),
        )
        for event in events
        if event.period < len(period_names)
    ]


def spend_by_year(account: Account, comparison: Comparison) -> list[result.YearSpend]:
    """Returns what an account spends in each year of the plan, and in any later one in which something is owed."""
    schedule, budget = account.schedule, comparison.budget
    last = schedule.year[len(_period_costs(account, comparison.ledger.horizon)) - 1]
    spends = zip(schedule.by_year(account.data).tolist(), schedule.by_year(account.model).tolist(), strict=True)
    return [
        result.YearSpend(year, *spend, None if budget is None else float(budget[year]))
        for year, spend in enumerate(spends)
        if year <= last
    ]
