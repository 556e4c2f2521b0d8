"""A cap on the flags in each period."""

from dataclasses import dataclass

import numpy as np

from npvplan.decision import floors
from npvplan.history.history import History
from npvplan.scenario import Scenario


@dataclass(frozen=True)
class Capacity:
    """The most flags in a period."""

    flags: float
    volume: float | None  # the records in a period for which that many are meant, if the plan is projected

    @classmethod
    def of(cls, scenario: Scenario, history: History) -> "Capacity | None":
        """Takes the cap from a scenario, if it has one."""
        volume = scenario.volume if isinstance(scenario.volume, float) else None
        if volume is None and scenario.is_projected:
            volume = history.flow.usual_volume(scenario.per_year)
        return None if scenario.capacity is None else cls(scenario.capacity, volume)

    def cases_per_period(self, history: History) -> float:
        """Returns the number of cases among which the flags of one period are shared."""
        return self.volume or float(history.volume.sum() / history.scored_coverage.sum())

    def share(self, history: History) -> float:
        """Returns the most flags as a share of the cases."""
        return self.flags / self.cases_per_period(history)

    def kept(self, history: History, actions: np.ndarray, priority: np.ndarray) -> np.ndarray:
        """Returns the share of each scored record's cases that are flagged, when each batch keeps to its part."""
        timeline = history.timeline
        shares = history.volume / self.volume if self.volume else history.scored_coverage
        cuts = timeline.edges[timeline.warm_up + 1 : -1] - timeline.first_scored
        batches = (np.split(column, cuts) for column in (actions, priority, history.tie_breaker, history.scored_weight))
        return np.concatenate(list(map(floors.within_capacity, *batches, shares * self.flags)))


def cut_off_for_share(priority: np.ndarray, weight: np.ndarray, share: float) -> float:
    """Returns the priority above which about this share of the cases lie, or 0 if fewer gain by a flag.

    That is the shadow price of a flag: what the last case to get one gains by it.
    """
    if share >= 1 or not len(priority):
        return 0.0
    return max(float(np.quantile(priority, 1 - share, weights=weight, method="inverted_cdf")), 0.0)
