"""Which of a vendor's columns carry its value."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from npvplan.advice.prices import Haggle
from npvplan.advice.result import Interval
from npvplan.advice.standing import Standing
from npvplan.history.history import History
from npvplan.ledger.book import Ledger
from npvplan.ledger.scoreboard import Scoreboard
from npvplan.scenario import Grid, Purchase, Scenario, Strategy, Vendor

Replayer = Callable[[History, Scenario, Grid], Scoreboard]
_MOST_COLUMNS = 30


@dataclass(frozen=True)
class ColumnValue:
    """Present values of mistakes, when bought for every record."""

    column: str
    alone: float  # saved by this column alone
    interval: Interval  # of `alone`
    needed: float  # lost if only this column is dropped


def column_values(haggle: Haggle, replay: Replayer) -> list[ColumnValue]:
    """Replays the best strategy with each column alone, and with each dropped, as if each set were a vendor."""
    board, name = haggle.standing.ledger.board, haggle.vendor
    history, scenario = board.history, board.scenario
    if (lookups := history.lookups.get(name)) is None:
        return []
    columns = list(lookups.sold)[:_MOST_COLUMNS]
    sets = [tuple(lookups.sold), *((c,) for c in columns), *(tuple(o for o in lookups.sold if o != c) for c in columns)]
    sellers = {chosen: f"{name} {list(chosen)}" for chosen in sets if chosen}
    parts = {
        seller: replace(lookups, values=lookups.values[[part for column in chosen for part in lookups.sold[column]]])
        for chosen, seller in sellers.items()
    }
    free = Vendor.model_construct(sells=scenario.vendors[name].sells)
    others = haggle.best.keeping(haggle.best.vendors - {name})
    strategies = {(): others} | {
        c: Strategy(others.model, (*others.purchases, Purchase(s))) for c, s in sellers.items()
    }
    split = replay(
        replace(history, lookups={**parts, **history.lookups}),
        scenario.model_copy(update={"vendors": scenario.vendors | dict.fromkeys(parts, free)}),
        replace(
            board.grid,
            strategies=tuple(dict.fromkeys([*map(Strategy, board.grid.models), *_with_parts(strategies.values())])),
        ),
    )
    standing = Standing.of(Ledger.of(split))

    def saved(chosen: tuple[str, ...]) -> float:
        before, after = (standing.ledger.account(strategies[key]).mistakes for key in ((), chosen))
        return standing.ledger.horizon.clock.present(before - after)

    values = []
    for column in columns:
        alone, half_width = saved((column,)), standing.chance.half_width(strategies[(column,)], others)
        needed = saved(sets[0]) - saved(tuple(other for other in lookups.sold if other != column))
        values.append(ColumnValue(column, alone, (alone - half_width, alone + half_width), needed))
    return sorted(values, key=lambda value: -value.alone)


def _with_parts(strategies: Iterable[Strategy]) -> Iterator[Strategy]:
    """The strategies, and those that run while one of their vendors is awaited."""
    for strategy in strategies:
        yield from (
            strategy.keeping(frozenset(kept))
            for size in range(len(strategy.purchases) + 1)
            for kept in combinations(sorted(strategy.vendors), size)
        )
