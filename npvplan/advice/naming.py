"""Strategies and periods in words."""

from npvplan.ledger.book import Ledger
from npvplan.scenario import Purchase, Strategy
from npvplan.words import figure, joined


def summary(ledger: Ledger, strategy: Strategy) -> str:
    """What taking up the strategy means, as an instruction."""
    parts = [_model(ledger, strategy.model), *(purchase(ledger, bought) for bought in strategy.purchases)]
    return joined(parts) if strategy != ledger.grid.baseline else f"keep {strategy.model}, and buy nothing"


def _model(ledger: Ledger, name: str) -> str:
    grid = ledger.grid
    if name == grid.baseline.model:
        return f"keep {name}"
    if name == grid.retuned:
        return f"retune {grid.baseline.model} to your costs"
    if name in grid.always:
        action = name.removeprefix("always-")
        return f"use no model: {f'guess the past {action}' if grid.models[name].learns else f'{action} every record'}"
    return f"{'build' if grid.models[name].build else 'switch to'} {name}"


def purchase(ledger: Ledger, bought: Purchase) -> str:
    if bought.amount is not None:
        return f"buy rows from {bought.vendor} ({figure(bought.amount)} for each of your own)"
    if bought.targeted:
        return f"buy {bought.vendor} only where it pays"
    fills = ledger.scenario.vendors[bought.vendor].sells == "missing_values"
    return f"buy {bought.vendor} for every {'gap' if fills else 'record'}"


def periods(ledger: Ledger) -> list[str]:
    """A projected plan begins where the history ends."""
    timeline, count = ledger.board.history.timeline, len(ledger.horizon)
    if timeline.calendar.origin is None:
        return [f"{timeline.calendar.period} {period}" for period in range(count)]
    first = timeline.count if ledger.scenario.is_projected else timeline.warm_up
    return [timeline.calendar.name(first + period) for period in range(count)]
