"""Ranks what is uncertain by the value of knowing it exactly: the user's ranges, and each vendor's true gain."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from npvplan.advice.ranges import Ranges
from npvplan.advice.trials import TrialValue
from npvplan.evidence.paired import Course


class UnknownKind(StrEnum):
    """How something can be found out."""

    RANGE = "range"  # by pinning down one of the user's own figures
    TRIAL = "trial"  # by a trial, or a longer one
    HISTORY = "history"  # by waiting for more of our own records, to tell two models apart


@dataclass(frozen=True)
class Unknown:
    """One thing to find out."""

    key: str  # the range's scenario key, `vendors.<name>.trial`, or `data` for more of our own history
    value: float  # of knowing it exactly before choosing: the expected value of partial perfect information (EVPPI)
    kind: UnknownKind
    vendor: str | None = None  # whose trial it is


def to_find_out(ranges: Ranges, advice: Course, trials: Mapping[str | None, TrialValue]) -> list[Unknown]:
    """Lists the ranges and the trials, from the one that is worth most.

    A range is worth what we would gain by taking the best option at its true value, in place of the advice. A budget is
    decided and not found out, so it is left out.
    """
    comparison, regret = ranges.comparison, ranges.gain_shifts(advice, advice)  # range x draw, and all 0
    for place in np.flatnonzero(comparison.options) if ranges.by_key else ():
        option = comparison.strategies[place]
        lead = min(comparison.npv(advice) - comparison.npv(option), 0.0)  # one that leads was passed over for cause
        regret = np.maximum(regret, lead + ranges.gain_shifts(option, advice))
    values = zip(ranges.by_key, regret.mean(axis=1).tolist(), strict=True)
    tie = comparison.tolerance(comparison.npv(advice))
    found = [
        Unknown(key, v if v > tie else 0.0, UnknownKind.RANGE) for key, v in values if not key.startswith("budget")
    ]
    for vendor, trial in trials.items():
        key, kind = (f"vendors.{vendor}.trial", UnknownKind.TRIAL) if vendor else ("data", UnknownKind.HISTORY)
        if trial.sizes:  # otherwise it cannot be found out in time
            found.append(Unknown(key, trial.perfect, kind, vendor))
    return sorted(found, key=lambda unknown: -unknown.value)
