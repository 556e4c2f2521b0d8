"""The plan's periods and their volumes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.errors import UserError
from npvplan.history.history import History
from npvplan.ledger.cash import OFFSETS, DiscountSchedule
from npvplan.ledger.tariffs import Tariff
from npvplan.scenario import Scenario
from npvplan.scenario.schema import GrowingVolume


@dataclass(frozen=True, eq=False)
class Horizon:
    """The periods that the plan covers: how many records each has, how it is discounted, and what may be spent."""

    volume: np.ndarray  # the records in each period
    replayed: np.ndarray  # the volume of each scored batch
    pooled: bool  # whether each period takes the replay's mean per record, and not its own batch's figures
    schedule: DiscountSchedule
    budget: np.ndarray | None  # for each year of the schedule

    @classmethod
    def of(cls, scenario: Scenario, history: History, pooled: bool = False) -> "Horizon":
        """Lays out a scenario's periods. A plan with its own `horizon` or `volume` is always pooled."""
        volume = _volume(scenario, history)
        prices = [vendor.price for vendor in scenario.vendors.values()]
        wait = max([model.lead_time for model in scenario.models.values()] + [price.lead_time for price in prices])
        length = max(len(volume), wait + 1) + max((price.term for price in prices), default=0)
        covered = np.ones(len(volume)) if scenario.is_projected else history.scored_coverage
        schedule = DiscountSchedule(
            length,
            scenario.per_year,
            scenario.discount,
            OFFSETS[scenario.timing],
            None if scenario.has_own_length else np.pad(covered, (0, length - len(volume))),
        )
        growth = max([1.0, *(1 + price.rises for price in prices)]) / min(1, 1 + scenario.discount)
        if not volume.max() < 1e18 or math.log10(growth) * length / scenario.per_year > 30:
            raise UserError("over so many years, these rates grow past any sum of money. Check them.", "horizon")
        return cls(
            volume, history.volume, pooled or scenario.is_projected, schedule, _budget(scenario, len(volume), schedule)
        )

    def __len__(self) -> int:
        return len(self.volume)

    @cached_property
    def scale(self) -> np.ndarray:
        """Each period's volume, as a multiple of the whole replay's."""
        return self.volume / self.replayed.sum()

    @cached_property
    def coverage(self) -> np.ndarray:
        """The share of each period that the plan covers. It is under 1 only where a replayed batch is not whole."""
        return self.schedule.share_of_period[: len(self)]

    @cached_property
    def to_whole_period(self) -> np.ndarray:
        """What each period's units would be multiplied by, if the plan covered all of it."""
        return 1 / np.where(self.coverage > 0, self.coverage, 1)

    def usage_charge(self, tariff: Tariff, units: np.ndarray) -> np.ndarray:
        """Returns each period's charge above the minimum. Part of a period has its part of each tier."""
        return self.coverage * tariff.above_minimum(units * self.to_whole_period)

    def projected(self, by_batch: np.ndarray) -> np.ndarray:
        """Turns sums over each scored batch into sums over each period."""
        return self.scale * by_batch.sum() if self.pooled else by_batch

    def batch_weights(self, period_weights: np.ndarray) -> np.ndarray:
        """Returns what each batch's sums count for, in a weighted sum over the periods."""
        return np.full(len(self.replayed), self.scale @ period_weights) if self.pooled else period_weights

    @cached_property
    def discounts(self) -> np.ndarray:
        """The discount factor of a running cost in each period."""
        return self.schedule.factors.running[: len(self)]

    def between(self, start: int, stop: int) -> np.ndarray:
        """Returns 1 for each period from `start` up to but not including `stop`, and 0 for the others."""
        inside = np.zeros(len(self))
        inside[start:stop] = 1
        return inside

    def padded(self, by_period: np.ndarray) -> np.ndarray:
        """Adds zeros for the periods after the plan, in which only a contract can still cost anything."""
        whole = np.zeros((*by_period.shape[:-1], self.schedule.length))
        whole[..., : len(self)] = by_period
        return whole

    @staticmethod
    def affords(by_year: np.ndarray, budget: np.ndarray | None) -> np.ndarray:
        """Tells whether spending, whose last axis is the year, stays within a budget in every year."""
        return np.all(by_year <= (np.inf if budget is None else budget * (1 + 1e-9) + 1e-9), axis=-1)


def _volume(scenario: Scenario, history: History) -> np.ndarray:
    given, replayed = scenario.volume, history.volume
    if not scenario.is_projected:
        return replayed
    if isinstance(given, list):
        return np.array(given)
    periods = np.arange(scenario.horizon or len(replayed))
    if isinstance(given, GrowingVolume):
        with np.errstate(over="ignore", invalid="ignore"):
            return given.start * (1 + given.growth) ** (periods / scenario.per_year)
    return np.full(len(periods), history.flow.usual_volume(scenario.per_year) if given is None else given)


def _budget(scenario: Scenario, periods: int, schedule: DiscountSchedule) -> np.ndarray | None:
    """What a contract still owes after the last listed year is held to that year's budget."""
    if scenario.budget is None:
        return None
    listed = scenario.budget if isinstance(scenario.budget, list) else [scenario.budget]
    years = math.ceil(periods / scenario.per_year)
    if isinstance(scenario.budget, list) and len(listed) < years:
        raise UserError(f"`budget` lists {len(listed)} year(s), but the plan spans {years}. Give one a year.", "budget")
    return np.array(listed)[np.minimum(np.arange(schedule.year[-1] + 1), len(listed) - 1)]
