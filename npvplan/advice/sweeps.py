"""The plan again at other cost factors, discount rates and prices."""

from collections.abc import Iterator

from npvplan.advice.result import SweepRow, Winner
from npvplan.advice.standing import Standing
from npvplan.advice.strategies import is_feasible
from npvplan.ledger.book import Ledger
from npvplan.ledger.scoreboard import Scoreboard


def swept(boards: dict[float | None, Scoreboard]) -> tuple[list[SweepRow], list[Winner]]:
    """`boards` holds one for each cost factor."""
    rows, winners = [], []
    for factor, board in boards.items():
        for discount, price, standing in _cells(board):
            rows += [
                SweepRow(strategy.id, factor, discount, price, standing.npv(strategy), is_feasible(standing, strategy))
                for strategy in board.grid.strategies
            ]
            winners.append(Winner(factor, discount, price, standing.choice.id, standing.lowest.id))
    return rows, winners


def _cells(board: Scoreboard) -> Iterator[tuple[float, float, Standing]]:
    scenario = board.scenario
    for discount in dict.fromkeys(scenario.sweep.discount or [scenario.discount]):
        quoted = Standing.of(Ledger.of(board.following(scenario.model_copy(update={"discount": discount}), board.grid)))
        for price in scenario.sweep.price or [1.0]:
            yield (
                discount,
                price,
                quoted.repriced({name: v.price.scaled(price) for name, v in scenario.vendors.items()}),
            )
