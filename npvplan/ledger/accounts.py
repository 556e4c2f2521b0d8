"""The cash of a course of action, and its present value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.ledger.cash import Cash, Clock
from npvplan.ledger.flows import Flow
from npvplan.scenario import Strategy

Step = tuple[int, Strategy]  # the period from which a strategy decides


@dataclass(frozen=True, eq=False)
class Phase:
    strategy: Strategy
    runs: np.ndarray  # in which of the plan's periods
    flow: Flow


@dataclass(frozen=True, eq=False)
class Bill:
    first: int  # the period of the first delivery
    until: int  # the period after the last use
    units: np.ndarray  # in each of the plan's periods, dumps included
    usage: np.ndarray  # the charge above the minimum, in each period of the clock
    cash: Cash


@dataclass(frozen=True, eq=False)
class Account:
    clock: Clock
    phases: tuple[Phase, ...]
    mistakes: Cash
    bills: dict[str, Bill]
    model: Cash

    @cached_property
    def data(self) -> Cash:
        return sum((bill.cash for bill in self.bills.values()), start=self.clock.nothing)

    @cached_property
    def spend(self) -> Cash:
        return self.data + self.model

    @cached_property
    def cash(self) -> Cash:
        return self.mistakes + self.spend

    @cached_property
    def npv_cost(self) -> float:
        return self.clock.present(self.cash)

    @cached_property
    def model_cost(self) -> float:
        return self.clock.present(self.model)

    @cached_property
    def spend_by_year(self) -> np.ndarray:
        return self.clock.by_year(self.spend)
