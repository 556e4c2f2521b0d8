"""What contracts and models cost over time, apart from the units bought.

`first` is the period of first use. The roadmap passes a column of such periods, and then gets a row of cash for each.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.models import ModelCosts
from npvplan.ledger.cash import Cash, DiscountSchedule
from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Price
from npvplan.scenario.price import Due


@dataclass(frozen=True, eq=False)
class Contract:
    """A quote that has been signed. Signing comes `lead_time` before the first use, so no use is billed too early."""

    price: Price
    schedule: DiscountSchedule
    first: int | np.ndarray

    @cached_property
    def age(self) -> np.ndarray:
        """For each period, how many periods have passed since the first use."""
        return self.schedule.period - self.first

    @cached_property
    def rise(self) -> np.ndarray:
        """For each period, its prices as a multiple of the quoted ones."""
        return (1 + self.price.rises) ** np.maximum(self.age // self.schedule.per_year, 0)

    def committed(self) -> Cash:
        """Returns what is owed once it is signed, whatever follows: the one-off fees, and those of the term."""
        signing, delivery = (self.price.total(due) for due in (Due.ON_SIGNING, Due.ON_FIRST_DELIVERY))
        one_off = signing * (self.age == -self.price.lead_time) + delivery * (self.age == 0)
        return self._recurring((self.age >= 0) & (self.age < self.price.term)) + Cash(one_off, np.zeros(self.age.shape))

    def staying(self, until: int) -> Cash:
        """Returns the recurring fees after the term, for as long as the contract is kept."""
        return self._recurring((self.age >= self.price.term) & (self.schedule.period < until))

    def leaving(self, period: int | np.ndarray) -> Cash:
        """Returns the cost of leaving, where `period` is the first one without the vendor."""
        fee = self.price.total(Due.ON_LEAVING) * (self.schedule.period == period)
        return Cash(fee, np.zeros(fee.shape))

    @memoized
    def all_fees(self, until: int, leaves: bool) -> Cash:
        """Returns every fee of a contract that is kept until a period. It `leaves` if the plan goes on after that."""
        cash = self.committed() + self.staying(until)
        return cash + self.leaving(until) if leaves else cash

    def running_until(self, until: int) -> Cash:
        """Returns the recurring fees still to pay, for a contract that began before the plan."""
        return self._recurring(self.schedule.period < until)

    def _recurring(self, owed: np.ndarray) -> Cash:
        yearly, each_period = (self.price.total(due) * self.rise for due in (Due.EACH_YEAR, Due.EACH_PERIOD))
        renews = owed & (self.age % self.schedule.per_year == 0)
        return Cash(yearly * self.schedule.share_of_year * renews, each_period * self.schedule.share_of_period * owed)


@memoized
def contract_of(tariff: Tariff, schedule: DiscountSchedule, first: int) -> Contract:
    """Returns the contract on a quote, which all the strategies that start it in the same period share."""
    return Contract(tariff.price, schedule, first)


def building(model: ModelCosts, schedule: DiscountSchedule, first: int | np.ndarray) -> Cash:
    """Returns the cost of the build. The first fit is part of it, so the refit that `upkeep` charges is taken off."""
    build = model.build * (schedule.period == first - model.lead_time)
    return Cash(build, -_refits(model, schedule) * (schedule.period == first))


def resuming(model: ModelCosts, schedule: DiscountSchedule, period: int | np.ndarray) -> Cash:
    """Returns the cost of the refit that a model needs after a pause, unless one is due then anyway."""
    cost = 0.0 if model.retrain_every is None else model.retrain_cost - _refits(model, schedule)
    refit = cost * (schedule.period == period)
    return Cash(np.zeros(refit.shape), refit)


def upkeep(model: ModelCosts, schedule: DiscountSchedule) -> Cash:
    """Returns what each period costs if the model runs in it. Refits fall every `retrain_every` periods of the plan."""
    return Cash(np.zeros(schedule.length), model.running * schedule.share_of_period + _refits(model, schedule))


def _refits(model: ModelCosts, schedule: DiscountSchedule) -> np.ndarray:
    if model.retrain_every is None:
        return np.zeros(schedule.length)
    return model.retrain_cost * (schedule.period % model.retrain_every == 0)
