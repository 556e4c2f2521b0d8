"""What contracts and models cost over time. `first` is the period of first use, or a column of such periods."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.ledger.cash import Cash, Clock
from npvplan.scenario import Model, Price


@dataclass(frozen=True, eq=False)
class Contract:
    """It is signed `lead_time` before its first use, so nothing is billed before a model can use it."""

    price: Price
    clock: Clock
    first: int | np.ndarray

    @cached_property
    def age(self) -> np.ndarray:
        return self.clock.period - self.first

    @cached_property
    def rise(self) -> np.ndarray:
        return (1 + self.price.rises) ** np.maximum(self.age // self.clock.per_year, 0)

    @cached_property
    def in_term(self) -> np.ndarray:
        return (self.age >= 0) & (self.age < self.price.term)

    def _standing(self, owed: np.ndarray) -> Cash:
        anniversary = self.age % self.clock.per_year == 0
        return Cash(self.price.licence * self.rise * (owed & anniversary), self.price.minimum * self.rise * owed)

    def committed(self) -> Cash:
        """Owed once signed, whatever follows."""
        one_off = self.price.setup * (self.age == -self.price.lead_time) + self.price.history * (self.age == 0)
        return self._standing(self.in_term) + Cash(one_off, np.zeros(self.age.shape))

    def staying(self, until: int) -> Cash:
        """The licence and the minimum after the term, for as long as the contract is kept."""
        return self._standing((self.age >= self.price.term) & (self.clock.period < until))

    def leaving(self, period: int | np.ndarray) -> Cash:
        exit_fee = self.price.exit * (self.clock.period == period)
        return Cash(exit_fee, np.zeros(exit_fee.shape))


def opening(model: Model, clock: Clock, first: int | np.ndarray) -> Cash:
    """The build, less the one refit that `upkeep` would charge for: the first fit is part of the build."""
    build = model.build * (clock.period == first - model.lead_time)
    return Cash(build, -_refits(model, clock) * (clock.period == first))


def resuming(model: Model, clock: Clock, period: int | np.ndarray) -> Cash:
    """A model that comes back after a pause is refitted first, if it is not due anyway."""
    refit = (model.retrain_cost - _refits(model, clock)) * (clock.period == period) * (model.retrain_every is not None)
    return Cash(np.zeros(refit.shape), refit)


def upkeep(model: Model, clock: Clock) -> Cash:
    """For each period in which the model runs. Refits fall every `retrain_every` periods of the plan."""
    return Cash(np.zeros(clock.length), model.running + _refits(model, clock))


def _refits(model: Model, clock: Clock) -> np.ndarray:
    return (
        model.retrain_cost * (clock.period % model.retrain_every == 0)
        if model.retrain_every
        else np.zeros(clock.length)
    )
