"""Words for strategies, and for the periods and steps of a plan."""

from itertools import groupby

from npvplan.advice.bridge import Spending
from npvplan.advice.comparison import Exclusion
from npvplan.decision.grid import Grid
from npvplan.decision.strategies import Purchase, Strategy
from npvplan.history.history import History
from npvplan.ledger.ledger import Ledger
from npvplan.ledger.returns import InternalRate, IrrStatus
from npvplan.report.wording.numbers import count, figure, joined, money, percent
from npvplan.result import StrategyResult
from npvplan.roadmap import events
from npvplan.roadmap.routes import RouteStatus
from npvplan.scenario import Scenario

_HIGHEST_IRR = 100
_EXCLUSIONS = {
    Exclusion.PRECISION_FLOOR: "under the precision floor",
    Exclusion.RECALL_FLOOR: "under the recall floor",
    Exclusion.FLOOR_UNTIL_READY: "under a floor until it is ready",
    Exclusion.OVER_BUDGET: "over budget",
    Exclusion.DROPS_UNTESTED: "drops an untested vendor",
}
NO_IRR = {  # in a table's cell
    IrrStatus.SEVERAL: "several",
    IrrStatus.SAME_CASH: "its cash is the baseline's",
    IrrStatus.ALWAYS_GAINS: "gains at any rate",
    IrrStatus.ALWAYS_LOSES: "loses at any rate",
}


def summary(strategy: Strategy, ledger: Ledger, scenario: Scenario) -> str:
    """Says what taking up a strategy means, as an instruction."""
    grid = ledger.grid
    order = strategy.policy.targeted_vendors
    new = (purchase for purchase in _outside_waterfall(strategy) if purchase.vendor not in grid.incumbents)
    parts = [_model(strategy.model, grid), *(_incumbent(vendor, strategy, ledger) for vendor in scenario.incumbents)]
    parts += [_purchase(purchase, strategy, scenario) for purchase in new]
    if len(order) > 1:
        parts.append(_in_turn(order))
    return f"{parts[0]}, and buy nothing" if strategy == grid.baseline and not strategy.vendors else joined(parts)


def _incumbent(vendor: str, strategy: Strategy, ledger: Ledger) -> str:
    ends_in = ledger.ends_in(vendor)
    if vendor in strategy.vendors_for_all:
        is_decided = ends_in < len(ledger.horizon) and vendor not in ledger.backtest.unjudged_incumbents
        return f"renew {vendor}" if is_decided else f"keep {vendor} as it is"
    change = f"cut {vendor} down to the look-ups that pay" if vendor in strategy.vendors else f"cancel {vendor}"
    if ledger.bridges(strategy, vendor):
        return f"{change} after renewing it until {strategy.model} is ready"
    return f"{change} when its contract ends" if ends_in else change


def _model(name: str, grid: Grid) -> str:
    if (parent := grid.parent_of(name)) != name:
        link = ", adding" if grid.build_of(name) == grid.baseline.model else " with"
        return f"{_model(parent, grid)}{link} {past_outcomes(grid)}"
    if name == grid.baseline.model:
        return f"keep {name}"
    if name == grid.retuned:
        return f"retune {grid.baseline.model} to your costs"
    if word := grid.constants.get(name):
        return f"use no model: {f'guess the past {word}' if grid.models[name].training else f'{word} every record'}"
    return f"{'build' if grid.model_costs[name].build else 'switch to'} {name}"


def past_outcomes(grid: Grid) -> str:
    """Names what a history rival adds to its parent, such as "each id's past outcomes"."""
    if len(grid.key_names) == 1:
        return f"each {grid.key_names[0]}'s past outcomes"
    return f"the past outcomes by {joined(grid.key_names)}"


def _purchase(purchase: Purchase, strategy: Strategy, scenario: Scenario) -> str:
    if purchase.amount is not None:
        return f"buy rows from {purchase.vendor} ({figure(purchase.amount)} for each of your own)"
    if purchase.vendor in strategy.policy.targeted_vendors:
        return f"buy {purchase.vendor} only where it pays"
    fills_gaps = scenario.vendors[purchase.vendor].sells == "missing_values"
    return f"buy {purchase.vendor} for every {'gap' if fills_gaps else 'record'}"


def _outside_waterfall(strategy: Strategy) -> tuple[Purchase, ...]:
    """The purchases that are worded one by one. The steps of a waterfall are worded together."""
    return (strategy.policy.for_all if len(strategy.policy.targeted_vendors) > 1 else strategy.policy).purchases


def _in_turn(order: tuple[str, ...]) -> str:
    return f"ask {', then '.join(order)}, each only where it pays"


def excluded(exclusions: list[Exclusion]) -> str | None:
    """Says why a strategy is not eligible, if it is not."""
    return joined(_EXCLUSIONS[exclusion] for exclusion in exclusions) or None


def irr_note(irr: InternalRate) -> str | None:
    """Says why there is no single IRR, if there is none."""
    match irr.status:
        case IrrStatus.SINGLE:
            return None
        case IrrStatus.SEVERAL:
            rates = " and ".join(f"{rate:.0%}" if rate < 1e4 else "over a million percent" for rate in irr.roots[:3])
            return f"no single IRR: the savings change sign more than once, so the NPV is zero at {rates}"
        case IrrStatus.SAME_CASH:
            return f"no IRR: {NO_IRR[irr.status]}"
    return f"no IRR: it {NO_IRR[irr.status]}"


def shown_irr(line: StrategyResult | Spending, discount: float) -> float | str | None:
    """Returns the IRR to show, or the words that stand for one that would mislead.

    Where the savings come before the costs, the rate is that of a loan, and would seem to contradict the gain.
    """
    if line.irr is None:
        return None
    if line.gain * (line.irr - discount) < 0:
        return "not meaningful"
    return f"over {_HIGHEST_IRR:,.0%}" if line.irr > _HIGHEST_IRR else line.irr


def irr_text(line: StrategyResult | Spending, discount: float) -> str:
    """Spells the IRR, or says in a few words why there is none."""
    if (shown := shown_irr(line, discount)) is not None:
        return shown if isinstance(shown, str) else percent(shown)
    return NO_IRR[line.irr_status] if line.irr_status else ""


def periods_to_pay_back(line: StrategyResult | Spending) -> int | None:
    """Returns the number of periods within which the outlay is paid back. What loses in today's money has none."""
    return None if line.payback is None or line.gain < 0 else line.payback + 1


def period_names(history: History, periods: int, is_projected: bool) -> list[str]:
    """Names the periods of the plan. A projected plan begins where the history ends."""
    timeline = history.timeline
    if timeline.calendar.origin is None:
        return [f"{timeline.calendar.period} {period}" for period in range(periods)]
    first = len(history.flow.cases) if is_projected else timeline.warm_up
    return [timeline.calendar.name(first + period) for period in range(periods)]


def when(period: int, names: list[str]) -> str:
    """Dates a step of the roadmap."""
    return f"in {names[period]}" if period else "now"


def event_text(event: events.Event, grid: Grid, scenario: Scenario) -> str:
    """Says what to do at a step of the roadmap."""
    match event:
        case events.Build(cost=cost):
            return f"start the build of {event.subject}" + (f" ({money(cost, scenario.currency)})" if cost else "")
        case events.Sign(grown_volume=None):
            return f"sign for {event.subject}"
        case events.Sign(grown_volume=float() as volume):
            reached = f"{figure(round(volume))} a {scenario.data.period}"
            return f"sign for {event.subject}, for when the volume has reached {reached}"
        case events.Switch():
            return _switch(event.before, event.after, grid, scenario)
        case events.Renew():
            return f"renew {event.subject}"
        case events.Leave():
            return f"leave {event.subject}"
    raise NotImplementedError(f"{type(event).__name__} has no wording")


def route_summary(steps: list[events.Event], grid: Grid, scenario: Scenario, names: list[str]) -> str:
    """Says what following a route means, as an instruction with every date."""
    return "; ".join(
        f"{when(period, names)}, {joined(event_text(event, grid, scenario) for event in dated)}"
        for period, dated in groupby(steps, lambda event: event.period)
    )


def _switch(before: Strategy, after: Strategy, grid: Grid, scenario: Scenario) -> str:
    if after == before:
        return f"keep {after.model}"
    parts = []
    if after.model != before.model:
        parts.append(_change_of_model(before.model, after.model, grid))
    order = after.policy.targeted_vendors
    for purchase in _outside_waterfall(after):
        alone = frozenset([purchase.vendor])
        if after.policy.keeping(alone) != before.policy.keeping(alone):
            parts.append(_purchase(purchase, after, scenario))
    parts += [f"stop using {vendor}" for vendor in sorted(before.vendors - after.vendors)]
    if len(order) > 1 and order != before.policy.targeted_vendors:
        parts.append(_in_turn(order))
    return joined(parts)


def _change_of_model(before: str, after: str, grid: Grid) -> str:
    parent = grid.parent_of(after)
    if parent == grid.parent_of(before):
        return f"{'stop using' if after == parent else 'start using'} {past_outcomes(grid)}"
    if parent == grid.retuned or after in grid.constants:
        return _model(after, grid)
    return f"put {parent} to work" + ("" if after == parent else f" with {past_outcomes(grid)}")


def roadmap_note(status: RouteStatus, stride: int, period: str) -> str | None:
    """Says why the roadmap may not be the cheapest, if it may not."""
    return {
        RouteStatus.OPTIMAL: None,
        RouteStatus.OVER_BUDGET: "No sequence fits the budget, so the baseline stays.",
        RouteStatus.NOT_PROVEN: (
            "The solver stopped short of proving this the cheapest. Raise `roadmap_seconds` to let it search on."
        ),
        RouteStatus.COARSE: f"The plan is long, so it may turn only every {count(stride, period)}.",
    }[status]
