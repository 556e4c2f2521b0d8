"""What would change the answer: the user's ranges, and the sweep over cost factors, discount rates and prices."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from npvplan.advice import search
from npvplan.advice.comparison import Comparison
from npvplan.audit.findings import UnpricedRange
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest
from npvplan.scenario import Scenario, Source
from npvplan.scenario.values import Range

_SCAN = 6  # steps from a range's likely value to one of its ends, in the search for a flip


@dataclass(frozen=True)
class Bound:
    """The choice's NPV at each end of a range. Under `all`, every range is at its cheaper end, then at its dearer."""

    key: str
    low: float
    high: float
    flips_at: float | None  # the value nearest to the likely one at which the choice is another
    flips_to: str | None
    values: tuple[float, float, float] | None  # the range itself


@dataclass(frozen=True)
class SweepRow:
    """One strategy's NPV in one cell of the sweep. `price` is a multiple of every quoted unit price."""

    strategy: str
    cost_factor: float | None
    discount: float
    price: float
    npv_cost: float
    feasible: bool


@dataclass(frozen=True)
class Winner:
    """The choice, and the strategy with the lowest NPV, in one cell of the sweep."""

    cost_factor: float | None
    discount: float
    price: float
    choice: str
    lowest: str


@dataclass(frozen=True)
class SweepResult:
    """The rows and the winner of each cell of a sweep."""

    rows: list[SweepRow] = field(default_factory=list)
    winners: list[Winner] = field(default_factory=list)

    def add(self, comparison: Comparison, factor: float | None, discount: float, prices: list[float]) -> None:
        """Adds a cell for each multiple of the comparison's unit prices."""
        for price in prices:
            quotes = {name: tariff.price.scaled_units(price) for name, tariff in comparison.ledger.tariffs.items()}
            at = comparison if price == 1 else comparison.repriced(quotes)
            for strategy in at.grid.strategies:
                npv, feasible = at.npv(strategy), at.is_feasible(strategy)
                self.rows.append(SweepRow(strategy.id, factor, discount, price, npv, feasible))
            self.winners.append(Winner(factor, discount, price, at.choice.id, at.lowest.id))


def sweep(scenario: Scenario, backtests: Mapping[float | None, Backtest]) -> SweepResult:
    """Crosses the scenario's lists of discount rates and prices with a backtest for each cost factor."""
    found = SweepResult()
    for factor, backtest in backtests.items():
        for discount in dict.fromkeys(scenario.sweep.discount or [scenario.discount]):
            comparison = Comparison.of(scenario.model_copy(update={"discount": discount}), backtest)
            found.add(comparison, factor, discount, scenario.sweep.price or [1.0])
    return found


def price_sweep(comparison: Comparison, scenario: Scenario, own_factor: float | None) -> SweepResult:
    """Sweeps the prices alone, at the scenario's own costs and rate, and always includes the quote itself."""
    found = SweepResult()
    found.add(comparison, own_factor, scenario.discount, sorted({1.0, *scenario.sweep.price}))
    return found


def unpriced_ranges(history: History, source: Source) -> list[UnpricedRange]:
    """Returns the ranges that change the records themselves, which the fits at their likely values cannot price."""
    keys = (f"assume.{name}" for name in history.spec.record_assumptions)
    return [UnpricedRange(subject=key) for key in keys if key in source.ranges()]


def bounds(comparison: Comparison, source: Source) -> list[Bound]:
    """Prices the choice at the ends of each range, and of all together. It reuses the fits at the likely values."""
    choice = comparison.choice
    skipped = {finding.subject for finding in unpriced_ranges(comparison.ledger.history, source)}
    ranges = {
        key: ends for key, ends in source.ranges().items() if key not in skipped and not key.startswith("perspectives.")
    }

    def at(values: Mapping[str, float]) -> Comparison:
        # The scenario takes a rate above 1 only if it is written as a percentage.
        written = {
            key: f"{100 * value!r}%" if key.endswith(("discount", "rises")) else value for key, value in values.items()
        }
        return comparison.with_scenario(source.changed(written).scenario())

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
    """The value nearest to the likely one at which the choice is another, and that other."""
    flips = []
    for end in {ends.low, ends.high} - {ends.likely}:
        values = np.linspace(ends.likely, end, _SCAN + 1).tolist()
        if step := next((step for step in range(1, _SCAN + 1) if choice_at(values[step]) != choice), 0):
            flips.append(search.bisect(lambda value: choice_at(value) == choice, values[step - 1], values[step], 14)[1])
    nearest = min(flips, key=lambda value: abs(value - ends.likely), default=None)
    return nearest, None if nearest is None else choice_at(nearest)
