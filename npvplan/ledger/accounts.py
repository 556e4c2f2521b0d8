"""The cash that a course of action costs, period by period, and its present value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.decision.strategies import Strategy
from npvplan.ledger.cash import Cash, DiscountSchedule
from npvplan.ledger.policies import Branch, PolicyRun

Step = tuple[int, Strategy]  # the period from which a strategy decides


@dataclass(frozen=True, eq=False)
class Phase:
    """The periods, from `start` up to but not including `stop`, in which one strategy decides."""

    strategy: Strategy
    start: int
    stop: int
    run: PolicyRun

    @cached_property
    def active(self) -> np.ndarray:
        """1 for each of the plan's periods that lies in the phase, and 0 for the others."""
        return self.run.horizon.between(self.start, self.stop)


@dataclass(frozen=True, eq=False)
class Bill:
    """All that one vendor charges over a plan."""

    first: int  # the period of the first delivery
    until: int  # the period after the last use
    units: np.ndarray  # in each of the plan's periods, dumps included
    usage: np.ndarray  # the charge above the minimum, in each period of the discount schedule
    cash: Cash  # the usage and every fee
    formula_sums: np.ndarray | None = None  # of a fee formula, over the units of each of the plan's periods
    slope: np.ndarray | None = None  # under a fee on success: what one more of `chargeable` costs in each period

    @property
    def chargeable(self) -> np.ndarray:
        """What the tariff applies to in each period: the units, or a fee formula summed over them."""
        return self.units if self.formula_sums is None else self.formula_sums

    @property
    def unit_price(self) -> float:
        """The mean price of a single unit, counting only what is charged above the minimum."""
        return self.usage.sum() / self.units.sum() if self.units.any() else 0.0


@dataclass(frozen=True, eq=False)
class Account:
    """The costs of one sequence of strategies: its mistakes, its vendors' bills and its models."""

    schedule: DiscountSchedule
    phases: tuple[Phase, ...]
    mistakes: Cash
    bills: dict[str, Bill]  # under the quotes. An incumbent's begins at its renewal, and may be empty
    current: dict[str, Bill]  # by incumbent: what its current contract still charges
    model: Cash

    @cached_property
    def data(self) -> Cash:
        """All the vendors' bills."""
        return sum((bill.cash for bill in (*self.bills.values(), *self.current.values())), start=self.schedule.nothing)

    @property
    def units(self) -> dict[str, float]:
        """The units that each vendor bills over the plan, under any contract. A cancelled incumbent may bill none."""
        bills = {name: [bill, *filter(None, [self.current.get(name)])] for name, bill in self.bills.items()}
        return {name: float(sum(bill.units.sum() for bill in each)) for name, each in bills.items()}

    @cached_property
    def spend(self) -> Cash:
        """What is paid for data and models, which is what a budget limits."""
        return self.data + self.model

    @cached_property
    def cash(self) -> Cash:
        """Every cost: the mistakes and the spending."""
        return self.mistakes + self.spend

    @cached_property
    def npv_cost(self) -> float:
        """The present value of every cost."""
        return self.schedule.present(self.cash)

    @cached_property
    def model_cost(self) -> float:
        """The present value of building and running the models."""
        return self.schedule.present(self.model)

    @cached_property
    def spend_by_year(self) -> np.ndarray:
        """The spending in each year of the plan, undiscounted."""
        return self.schedule.by_year(self.spend)

    @cached_property
    def final_run(self) -> PolicyRun:
        """The run of the last strategy that gets to decide within the plan."""
        return next(phase.run for phase in reversed(self.phases) if phase.active.any())

    def discounted_branches(self) -> list[Branch]:
        """Returns every record's actions, weighted so that their costs add up to a present value."""
        weighted = (phase.run.branches(phase.active * phase.run.horizon.discounts) for phase in self.phases)
        return [branch for branches in weighted for branch in branches]
