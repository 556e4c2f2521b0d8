"""Which of a vendor's columns carry its value, found by replaying with each column alone and with each left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from npvplan.advice.comparison import Comparison
from npvplan.advice.prices import VendorPricing
from npvplan.decision.grid import Grid
from npvplan.decision.strategies import BuyForAll, Purchase, Strategy
from npvplan.evidence.paired import Interval
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest
from npvplan.scenario import Scenario, Vendor

Replayer = Callable[[History, Scenario, Grid], Backtest]
_MOST_COLUMNS = 30


@dataclass(frozen=True)
class ColumnValue:
    """What one column saves on mistakes when it is bought for every record, as present values."""

    column: str
    alone: float  # saved by this column alone
    interval: Interval  # of `alone`
    needed: float  # lost if only this column is dropped


def column_values(pricing: VendorPricing, scenario: Scenario, replay: Replayer) -> list[ColumnValue]:
    """Values each column under the vendor's best strategy, from the most useful, if that is fitted on them.

    Each set of columns is replayed as if a vendor of its own gave it away.
    """
    name, history, grid = pricing.vendor, pricing.comparison.ledger.history, pricing.comparison.grid
    if name not in grid.data_used(pricing.best).lookups or not (lookups := history.lookups[name]).sold:
        return []
    every = tuple(lookups.sold)
    without = {column: tuple(other for other in every if other != column) for column in every[:_MOST_COLUMNS]}
    sets = [every, *((column,) for column in without), *without.values()]
    sellers = {chosen: f"{name} {list(chosen)}" for chosen in sets if chosen}
    answers = {
        seller: replace(lookups, values=lookups.values[[part for column in chosen for part in lookups.sold[column]]])
        for chosen, seller in sellers.items()
    }
    rest = pricing.best.keeping(pricing.best.vendors_for_all - {name})
    strategies = {(): rest} | {
        chosen: Strategy(rest.model, BuyForAll((*rest.policy.purchases, Purchase(seller))))
        for chosen, seller in sellers.items()
    }
    free = Vendor.model_construct(sells=scenario.vendors[name].sells)
    ended = {  # so that each set of columns is used from the start
        other: vendor.model_copy(
            update={"current": vendor.current and vendor.current.model_copy(update={"ends_in": 0})}
        )
        for other, vendor in scenario.vendors.items()
    }
    scenario = scenario.model_copy(update={"vendors": ended | dict.fromkeys(answers, free)})
    needs = grid.models[rest.model].needs
    fewer = (strategy for strategy in _with_fewer_vendors(strategies.values()) if needs <= strategy.vendors)
    needed = [grid.baseline, grid.first_layer(grid.baseline), *map(grid.plainest, grid.models), *fewer]
    sampled = grid.sampled.union(answers if lookups.is_sampled else ())
    backtest = replay(
        replace(history, lookups={**answers, **history.lookups}),
        scenario,
        replace(grid, strategies=tuple(dict.fromkeys(needed)), sampled=sampled),
    )
    comparison = Comparison.of(scenario, backtest)

    def saved(chosen: tuple[str, ...]) -> float:
        before, after = (comparison.ledger.account(strategies[key]) for key in ((), chosen))
        return before.schedule.present(before.mistakes - after.mistakes)

    values = []
    for column, others in without.items():
        alone, half_width = saved((column,)), comparison.paired.half_width(strategies[(column,)], rest)
        values.append(
            ColumnValue(column, alone, (alone - half_width, alone + half_width), saved(every) - saved(others))
        )
    return sorted(values, key=lambda value: -value.alone)


def _with_fewer_vendors(strategies: Iterable[Strategy]) -> Iterator[Strategy]:
    """The strategies, and those that run while some of their vendors have yet to deliver."""
    for strategy in strategies:
        for size in range(len(strategy.vendors) + 1):
            yield from (strategy.keeping(frozenset(kept)) for kept in combinations(sorted(strategy.vendors), size))
