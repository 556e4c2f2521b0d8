"""Words for strategies, and for the periods and steps of a plan."""

from collections.abc import Sequence
from itertools import groupby

from npvplan.advice.bridge import Spending
from npvplan.advice.comparison import Exclusion
from npvplan.decision.grid import Grid
from npvplan.decision.strategies import Purchase, Strategy
from npvplan.history.history import History
from npvplan.ledger.ledger import Ledger
from npvplan.ledger.returns import InternalRate, IrrStatus
from npvplan.report.wording.numbers import count, figure, joined, money, percent, records
from npvplan.result import StrategyResult
from npvplan.roadmap import events
from npvplan.roadmap.routes import RouteStatus
from npvplan.scenario import Scenario
from npvplan.scenario.names import Names

_LOWEST_IRR, _HIGHEST_IRR = -0.9, 100  # a rate outside these tells a reader nothing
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
    IrrStatus.ALWAYS_GAINS: "pays from the start",
    IrrStatus.ALWAYS_LOSES: "never pays",
}


def summary(strategy: Strategy, ledger: Ledger, scenario: Scenario) -> str:
    """Says what taking up a strategy means, as an instruction."""
    grid, names = ledger.grid, Names.of(scenario)
    order = strategy.policy.targeted_vendors
    new = (purchase for purchase in _outside_waterfall(strategy) if purchase.vendor not in grid.incumbents)
    parts = [_model(strategy.model, grid, names)]
    parts += [_incumbent(vendor, strategy, ledger, names) for vendor in scenario.incumbents]
    parts += [_purchase(purchase, strategy, scenario) for purchase in new]
    if len(order) > 1:
        parts.append(_in_turn(order, names))
    return f"{parts[0]}, and buy nothing" if strategy == grid.baseline and not strategy.vendors else joined(parts)


def name(strategy: Strategy, grid: Grid, names: Names) -> str:
    """Names a strategy in the user's words, shortly enough for a table or a chart."""
    parts = [_model_name(strategy.model, grid, names)]
    for purchase in strategy.policy.for_all.purchases:
        rows = "" if purchase.amount is None else f" ({purchase.amount:.12g}x rows)"
        parts.append(names.vendor(purchase.vendor) + rows)
    if order := strategy.policy.targeted_vendors:
        parts.append(", then ".join(map(names.vendor, order)) + ("" if order[1:] else " where it pays"))
    return " + ".join(parts)


def _model_name(model: str, grid: Grid, names: Names) -> str:
    if (parent := grid.parent_of(model)) != model:
        return f"{_model_name(parent, grid, names)} with past outcomes"
    if model == grid.retuned:
        return f"{names.model(grid.baseline.model)} (tuned)"
    return f"no model ({_for_every_record(model, grid, names)})" if model in grid.constants else names.model(model)


def _for_every_record(model: str, grid: Grid, names: Names) -> str:
    """What one of the free rivals that use no column does."""
    word, verbs = grid.constants[model], {"flag": names.flag, "pass": names.pass_}
    if grid.models[model].training:
        return f"guess the past {word}"
    if set(grid.constants.values()) == set(verbs):
        return f"{verbs[word]} every {names.record}"
    return f"give every {names.record} the action {word}"


def _incumbent(vendor: str, strategy: Strategy, ledger: Ledger, names: Names) -> str:
    ends_in, label = ledger.ends_in(vendor), names.vendor(vendor)
    if vendor in strategy.vendors_for_all:
        is_decided = ends_in < len(ledger.horizon) and vendor not in ledger.backtest.unjudged_incumbents
        return f"renew {label}" if is_decided else f"keep {label} as it is"
    change = f"cut {label} down to the look-ups that pay" if vendor in strategy.vendors else f"cancel {label}"
    if ledger.bridges(strategy, vendor):
        return f"{change} after renewing it until {names.model(ledger.grid.build_of(strategy.model))} is ready"
    return f"{change} when its contract ends" if ends_in else change


def _model(model: str, grid: Grid, names: Names) -> str:
    if (parent := grid.parent_of(model)) != model:
        link = ", adding" if grid.build_of(model) == grid.baseline.model else " with"
        return f"{_model(parent, grid, names)}{link} {past_outcomes(grid)}"
    if model == grid.baseline.model:
        return f"keep {names.model(model)}"
    if model == grid.retuned:
        return f"tune {names.model(grid.baseline.model)} to what mistakes really cost"
    if model in grid.constants:
        return f"use no model: {_for_every_record(model, grid, names)}"
    return f"{'build' if grid.model_costs[model].build else 'switch to'} {names.model(model)}"


def past_outcomes(grid: Grid) -> str:
    """Names what a history rival adds to its parent, such as "each id's past outcomes"."""
    if len(grid.key_names) == 1:
        return f"each {grid.key_names[0]}'s past outcomes"
    return f"the past outcomes by {joined(grid.key_names)}"


def _purchase(purchase: Purchase, strategy: Strategy, scenario: Scenario) -> str:
    names = Names.of(scenario)
    label = names.vendor(purchase.vendor)
    if purchase.amount is not None:
        return f"buy rows from {label} ({figure(purchase.amount)} for each of your own)"
    if purchase.vendor in strategy.policy.targeted_vendors:
        return f"buy {label} only where it pays"
    fills_gaps = scenario.vendors[purchase.vendor].sells == "missing_values"
    return f"buy {label} for every {'gap' if fills_gaps else names.record}"


def _outside_waterfall(strategy: Strategy) -> tuple[Purchase, ...]:
    """The purchases that are worded one by one. The steps of a waterfall are worded together."""
    return (strategy.policy.for_all if len(strategy.policy.targeted_vendors) > 1 else strategy.policy).purchases


def _in_turn(order: tuple[str, ...], names: Names) -> str:
    return f"ask {', then '.join(map(names.vendor, order))}, each only where it pays"


def excluded(exclusions: list[Exclusion]) -> str | None:
    """Says why a strategy is not eligible, if it is not."""
    return joined(_EXCLUSIONS[exclusion] for exclusion in exclusions) or None


def irr_note(irr: InternalRate) -> str | None:
    """Says why there is no single IRR, if there is none."""
    match irr.status:
        case IrrStatus.SINGLE:
            return None
        case IrrStatus.SEVERAL:
            rates = [percent(rate) for rate in irr.roots if _LOWEST_IRR < rate < _HIGHEST_IRR]
            where = f", so the NPV is zero at {joined(rates[:3])}" if rates[1:] else ""
            return f"no single IRR: the savings change sign more than once{where}"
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


def event_text(event: events.Event, among: Sequence[events.Event], grid: Grid, scenario: Scenario) -> str:
    """Says what to do at a step of the roadmap, leaving out what another of its steps says at the same time."""
    names = Names.of(scenario)
    vendor = names.vendor(event.subject)
    match event:
        case events.Build(cost=cost):
            price = f" ({money(cost, scenario.currency)})" if cost else ""
            return f"start building {names.model(event.subject)}{price}"
        case events.Sign(grown_volume=float() as volume) if scenario.budget is None:  # or else that may be the reason
            return f"sign for {vendor}, for when you reach {records(round(volume), names)} a {scenario.data.period}"
        case events.Sign():
            return f"sign for {vendor}"
        case events.Switch():
            left = {
                other.subject for other in among if isinstance(other, events.Leave) and other.period == event.period
            }
            return _switch(event.before, event.after, left, grid, scenario)
        case events.Renew():
            return f"renew {vendor}"
        case events.Leave():
            return f"leave {vendor}"
    raise NotImplementedError(f"{type(event).__name__} has no wording")


def route_summary(steps: list[events.Event], grid: Grid, scenario: Scenario, names: list[str]) -> str:
    """Says what following a route means, as an instruction with every date."""
    return "; ".join(
        f"{when(period, names)}, {joined(event_text(event, steps, grid, scenario) for event in dated)}"
        for period, dated in groupby(steps, lambda event: event.period)
    )


def _switch(before: Strategy, after: Strategy, left: set[str], grid: Grid, scenario: Scenario) -> str:
    names = Names.of(scenario)
    parts = []
    if after.model != before.model:
        parts.append(_change_of_model(before.model, after.model, grid, names))
    order = after.policy.targeted_vendors
    for purchase in _outside_waterfall(after):
        alone = frozenset([purchase.vendor])
        if after.policy.keeping(alone) != before.policy.keeping(alone):
            parts.append(_purchase(purchase, after, scenario))
    parts += [f"stop using {names.vendor(vendor)}" for vendor in sorted(before.vendors - after.vendors - left)]
    if len(order) > 1 and order != before.policy.targeted_vendors:
        parts.append(_in_turn(order, names))
    return joined(parts) or f"keep {_model_name(after.model, grid, names)}"


def _change_of_model(before: str, after: str, grid: Grid, names: Names) -> str:
    parent = grid.parent_of(after)
    if parent == grid.parent_of(before):
        return f"{'stop using' if after == parent else 'start using'} {past_outcomes(grid)}"
    if grid.build_of(after) == grid.baseline.model != grid.build_of(before):
        return f"go back to {_model_name(after, grid, names)}"
    if parent == grid.retuned or after in grid.constants:
        return _model(after, grid, names)
    return f"put {names.model(parent)} to work" + ("" if after == parent else f" with {past_outcomes(grid)}")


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
