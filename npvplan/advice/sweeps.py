"""The plan again at other cost factors, discount rates and prices."""

from collections.abc import Iterator

from npvplan.advice.result import PriceSweep, SweepRow, Winner
from npvplan.advice.standing import Standing
from npvplan.advice.strategies import is_feasible
from npvplan.ledger.book import Ledger
from npvplan.ledger.scoreboard import Scoreboard


def swept(boards: dict[float | None, Scoreboard]) -> tuple[list[SweepRow], list[Winner]]:
    """`boards` holds one for each cost factor."""
    rows, winners = [], []
    for factor, board in boards.items():
        for discount, price, standing in _cells(board):
            rows += _rows(standing, factor, discount, price)
            winners.append(Winner(factor, discount, price, standing.choice.id, standing.lowest.id))
    return rows, winners


def by_price(quoted: Standing, factor: float | None) -> PriceSweep:
    scenario, rows, winners = quoted.ledger.scenario, [], []
    for price in sorted({1.0, *scenario.sweep.price}):
        standing = quoted if price == 1 else _scaled(quoted, price)
        rows += _rows(standing, factor, scenario.discount, price)
        winners.append(Winner(factor, scenario.discount, price, standing.choice.id, standing.lowest.id))
    return PriceSweep(rows, winners)


def _rows(standing: Standing, factor: float | None, discount: float, price: float) -> list[SweepRow]:
    return [
        SweepRow(strategy.id, factor, discount, price, standing.npv(strategy), is_feasible(standing, strategy))
        for strategy in standing.ledger.grid.strategies
    ]


def _scaled(quoted: Standing, price: float) -> Standing:
    return quoted.repriced({name: v.price.scaled(price) for name, v in quoted.ledger.scenario.vendors.items()})


def _cells(board: Scoreboard) -> Iterator[tuple[float, float, Standing]]:
    scenario = board.scenario
    for discount in dict.fromkeys(scenario.sweep.discount or [scenario.discount]):
        quoted = Standing.of(Ledger.of(board.following(scenario.model_copy(update={"discount": discount}), board.grid)))
        for price in scenario.sweep.price or [1.0]:
            yield discount, price, _scaled(quoted, price)
