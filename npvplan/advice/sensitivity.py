"""The sweep: the plan worked out again at other cost factors, discount rates and prices."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from npvplan.advice.comparison import Comparison
from npvplan.ledger.backtest import Backtest
from npvplan.scenario import Scenario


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
