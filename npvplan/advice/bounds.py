"""Ranges: the choice's NPV at each end, and where the choice flips. They reuse the fits made at `likely`."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from npvplan.advice import search
from npvplan.advice.result import Bound, Finding
from npvplan.advice.standing import Standing
from npvplan.history.needs import shaping_assumptions
from npvplan.ledger.book import Ledger
from npvplan.scenario import Scenario, Source
from npvplan.scenario.values import Range

_SCAN = 6


def unpriced(scenario: Scenario, source: Source) -> list[Finding]:
    """The ranges that the fits at `likely` cannot price, since they change the records."""
    message = "The range of {} changes the records through `derive`, so it has no bounds. Run each end with --set."
    keys = (f"assume.{name}" for name in shaping_assumptions(scenario))
    return [Finding("unpriced_range", key, message.format(key), alarm=False) for key in keys if key in source.ranges()]


def bounds(standing: Standing, source: Source) -> list[Bound]:
    board, choice = standing.ledger.board, standing.choice
    skipped = {finding.subject for finding in unpriced(board.scenario, source)}
    ranges = {
        key: ends for key, ends in source.ranges().items() if key not in skipped and not key.startswith("perspectives.")
    }

    def at(values: Mapping[str, float]) -> Standing:
        # A rate above 1 is taken only as a percentage.
        spelt = {
            key: f"{100 * value!r}%" if key.endswith(("discount", "rises")) else value for key, value in values.items()
        }
        scenario = source.changed(spelt).scenario()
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
