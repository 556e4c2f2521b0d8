"""Ranges: the choice's NPV at each end, and where the choice flips. They reuse the fits made at `likely`."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from npvplan.advice import search
from npvplan.advice.result import Bound
from npvplan.advice.standing import Standing
from npvplan.ledger.book import Ledger
from npvplan.scenario import Scenario
from npvplan.scenario.values import Range

Variant = Callable[[Mapping[str, float]], Scenario]
_SCAN = 6


def bounds(standing: Standing, ranges: dict[str, Range], variant: Variant) -> list[Bound]:
    board, choice = standing.ledger.board, standing.choice

    def at(values: Mapping[str, float]) -> Standing:
        scenario = variant(values)
        return Standing.of(Ledger.of(board.following(scenario, board.history.grid(scenario))))

    found, cheaper, dearer = [], {}, {}
    for key, ends in ranges.items():
        low, high = (at({key: end}).npv(choice) for end in (ends.low, ends.high))
        cheaper[key], dearer[key] = (ends.low, ends.high) if low <= high else (ends.high, ends.low)
        flip = _flip(cache(lambda value, key=key: at({key: value}).choice.id), ends, choice.id)
        found.append(Bound(key, low, high, *flip, (ends.low, ends.likely, ends.high)))
    if ranges:
        found.append(Bound("all", at(cheaper).npv(choice), at(dearer).npv(choice), None, None, None))
    return found


def _flip(choice_at: Callable[[float], str], ends: Range, choice: str) -> tuple[float | None, str | None]:
    """The value nearest to `likely` at which the choice is another, and that other."""
    flips = []
    for end in {ends.low, ends.high} - {ends.likely}:
        values = np.linspace(ends.likely, end, _SCAN + 1).tolist()
        if step := next((step for step in range(1, _SCAN + 1) if choice_at(values[step]) != choice), 0):
            flips.append(search.edge(lambda value: choice_at(value) == choice, values[step - 1], values[step], 14)[1])
    nearest = min(flips, key=lambda value: abs(value - ends.likely), default=None)
    return nearest, None if nearest is None else choice_at(nearest)
