"""The design of a trial: each record's chance of being picked, so that a trial of some size tells us the most."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.evidence.spreads import spreads_of
from npvplan.history.history import History
from npvplan.history.inclusion import inclusion_chances, stand_ins
from npvplan.ledger.backtest import Decisions

_FOR_THE_FIT = 0.5  # how much the fit and the test for signal count, where the estimate of the saving counts 1
_FLOOR = 0.25  # the least spread, as a share of the mean, so that no record stands for very many others
_IN_WARM_UP = 0.7  # of a scored record's spread, since a record of the warm-up is as a rule only learnt from
_ALMOST_CERTAIN = 1 - 1e-4


@dataclass(frozen=True, eq=False)
class Design:
    """Samples our records with chances in proportion to how much each can move the estimate (Neyman allocation).

    Every array has one entry for each of our records, the warm-up included.
    """

    spread: np.ndarray  # to which its chance is proportional. It is 0 where the vendor cannot be asked
    noise: np.ndarray  # the variance that it adds to the estimate from a trial of every record
    first_scored: int  # the first record after the warm-up
    sent: np.ndarray  # whether the record is in the vendor's trial already
    sendable: np.ndarray  # whether it can be asked about, and is not known to have been
    chance: np.ndarray  # of being in the trial so far, which is partly estimated. It is 0 if there has been none
    listed: np.ndarray  # that chance as the trial itself gives it, for a record that was sent

    @property
    def unsent(self) -> int:
        """How many records could still be sent."""
        return int(self.sendable.sum())

    def chances(self, records: int) -> np.ndarray:
        """Returns each record's chance of being in the whole trial, once so many more have been sent."""
        return self.chance + (1 - self.chance) * self._next_chances(records)

    def variance(self, chance: np.ndarray) -> float:
        """Returns the variance of a trial's estimate, as a multiple of that of a trial of every record.

        Where some records have no chance, as outside a window of time, the others are taken to stand for them. With
        no trial at all it is infinite.
        """
        asked, reached = self.spread > 0, chance > 0
        if not reached.any():
            return np.inf
        rows = slice(self.first_scored if reached[asked].all() and asked[self.first_scored :].any() else 0, None)
        counted = (asked & reached)[rows]
        noise = self.noise[rows][counted]
        return float(np.sum(noise / chance[rows][counted]) / noise.sum() * asked[rows].sum() / counted.sum())

    def in_units(self, unit: np.ndarray) -> "Design":
        """Returns the design in which records with the same number in `unit` have one chance, to be picked together."""
        size = np.maximum(np.bincount(unit, asked := self.spread > 0), 1)

        def mean(values: np.ndarray) -> np.ndarray:
            return asked * (np.bincount(unit, values) / size)[unit]

        return replace(self, spread=np.sqrt(mean(self.spread**2)), chance=mean(self.chance), listed=mean(self.listed))

    def draw(self, records: int, unit: np.ndarray, stratum: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Marks the records to send next, by systematic sampling from a random order within each stratum.

        That gives each exactly its chance. It picks exactly so many records, unless a unit holds several.
        """
        rows = np.flatnonzero(self.sendable)
        _, first, size = np.unique(unit[rows], return_index=True, return_counts=True)
        heads = rows[first][np.lexsort((rng.random(len(first)), stratum[rows[first]], size))]
        passed = np.floor(rng.random() + np.cumsum(self._next_chances(records)[heads]))
        return self.sendable & np.isin(unit, unit[heads[np.diff(passed, prepend=0) > 0]])

    def chances_to_list(self, records: int) -> np.ndarray:
        """Returns the chance by which to weight each record, should it be in the whole trial.

        It is `chances`, corrected for a record that was sent before by how far its own chance was from the estimate.
        This makes the expected weight of every record 1, even where the estimate is wrong.
        """
        next_chance = self._next_chances(records)
        ratio = np.divide(self.chance, self.listed, out=np.ones(len(self.sent)), where=self.sent)
        return np.minimum(self.chances(records) / (next_chance + (1 - next_chance) * ratio), 1)

    def _next_chances(self, records: int) -> np.ndarray:
        """Each record's chance of being picked now, if it was not before. It tops its chance up to scale x spread."""
        if records >= self.unsent:
            return (self.spread > 0).astype(float)
        if records <= 0:
            return np.zeros(len(self.spread))
        slope, offset = self._lines
        return np.clip(np.interp(records, *self._scale_by_size) * slope - offset, 0, 1)

    @cached_property
    def _lines(self) -> tuple[np.ndarray, np.ndarray]:
        """The slope and offset of each record's next chance, as a line in the scale."""
        before = np.minimum(self.chance, _ALMOST_CERTAIN)
        return self.spread / (1 - before), before / (1 - before)

    @cached_property
    def _scale_by_size(self) -> tuple[np.ndarray, np.ndarray]:
        """The expected number picked, and the scale, wherever some record's next chance leaves 0 or reaches 1."""
        slope, offset = (part[self.sendable] for part in self._lines)
        later = offset > 0
        scale = np.concatenate([[0.0], offset[later] / slope[later], (1 + offset) / slope])
        order = np.argsort(scale)
        growth = np.cumsum(np.concatenate([[slope[~later].sum()], slope[later], -slope])[order])
        scale = scale[order]
        return np.append(0, np.cumsum(np.maximum(growth[:-1], 0) * np.diff(scale))), scale


@memoized
def design_of(decisions: Decisions, vendor: str, match: tuple[str, ...]) -> Design:
    """Designs a vendor's trial, or its extension, by our best model's decisions. `match` names our key columns."""
    history = decisions.spec.history
    own, lookups = history.timeline.own, history.lookups.get(vendor)
    keys = history.records.keys[list(match or filter(None, [history.spec.data.id]))]
    askable = keys[:own].notna().all(axis=1).to_numpy() & (True if lookups is None else lookups.askable[:own])
    saving, error = (_relative(part, history) for part in spreads_of(decisions))
    spread = np.sqrt(saving**2 + _FOR_THE_FIT * error**2)
    spread = np.maximum(spread, _FLOOR * np.average(spread, weights=history.scored_weight))
    cases = askable * history.records.weight[:own]
    spread = cases * _with_warm_up(spread, history, _IN_WARM_UP)
    noise = cases**2 * _with_warm_up(saving**2 + 1e-9, history, 1.0)
    if lookups is None:
        nothing = np.zeros(own)
        return Design(spread, noise, history.timeline.first_scored, nothing > 0, askable, nothing, nothing)
    sent, (listed, chance) = lookups.asked(own), inclusion_chances(history, vendor, spread)
    sendable = askable & (~sent | stand_ins(history, vendor))
    return Design(spread, noise, history.timeline.first_scored, sent, sendable, chance, listed)


def _relative(values: np.ndarray, history: History) -> np.ndarray:
    """The scored records' values over their mean. Where all are 0, none matters more than another."""
    mean = np.average(values, weights=history.scored_weight)
    return values / mean if mean > 0 else np.ones(len(values))


def _with_warm_up(scored: np.ndarray, history: History, share: float) -> np.ndarray:
    """Adds values for the warm-up, which has no predictions: a share of each stratum's mean on the scored records."""
    early, late = np.split(history.stratum, [history.timeline.first_scored])
    sums, counts = (np.bincount(late, values, history.stratum.max() + 1) for values in (scored, None))
    means = np.divide(sums, counts, out=np.full(len(sums), scored.mean()), where=counts > 0)
    return np.concatenate([share * means[early], scored])
