"""Which records a vendor's trial covered: as the scenario says or, failing that, as its matches suggest."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from npvplan.errors import UserError
from npvplan.history import draws
from npvplan.history.balance import rates_differ
from npvplan.history.records import Records
from npvplan.history.timeline import Timeline
from npvplan.scenario.vendors import Trial

FEWEST_SENT = 20  # with fewer, nothing is fitted
LOW_MATCH_RATE = 0.5
_FEWEST_OF_A_CLASS = 2
_RARE_CLASS = 0.05  # of many classes, one that is rarer than this need not be in a trial
_FEWEST_MATCHES_MISSED = 5  # at an end of the history. With fewer expected there, luck may explain that there are none
_NOTABLE = 0.1  # a share of the records
_FAR_ABOVE = 1.5  # times `share`


class TrialBasis(StrEnum):
    """How we know which records were sent."""

    DECLARED = "declared"  # the scenario's `trial` says so
    ASSUMED_ALL = "assumed_all"
    DATES_OF_MATCHES = "dates_of_matches"  # those before the first match and after the last count as not sent
    MATCHES_ONLY = "matches_only"  # the match rate depends on the outcome, as it does in a sample drawn by outcome


@dataclass(frozen=True)
class Coverage:
    """The records of ours that a vendor was asked about."""

    basis: TrialBasis
    sent: np.ndarray | None = None  # for each of our records; None if all were
    chance: np.ndarray | None = None  # each one's probability of being picked, if the trial gives it
    other_readings: list[float] = field(default_factory=list)  # other values of `share` that fit the matches


@dataclass(frozen=True)
class Matches:
    """One vendor's matches among our own records, from which the coverage of its trial follows."""

    records: Records
    timeline: Timeline
    askable: np.ndarray
    hit: np.ndarray
    stratum: np.ndarray  # each record's class, or the band of its quantity

    def coverage(self, vendor: str, trial: Trial | None, seed: int) -> Coverage:
        """Returns what the trial covered, and refuses a declared one that the data contradicts or cannot price."""
        if trial is None:
            return self._inferred()
        if trial.share is None:
            chance = self.records.sent[vendor].to_numpy()[: self.timeline.own]
            found = self._covering(TrialBasis.DECLARED, chance > 0, chance if chance[chance > 0].std() else None)
        else:
            found = self._covering(TrialBasis.DECLARED, self._random_share(trial.share, seed))
            if found.sent is not None and self._drawn_by_outcome(self.askable):  # so it was no random sample
                found = Coverage(TrialBasis.MATCHES_ONLY, self.hit)
        if found.sent is not None:
            self._refuse_if_unusable(found.sent)
        return found

    def _covering(self, basis: TrialBasis, sent: np.ndarray, chance: np.ndarray | None = None) -> Coverage:
        return Coverage(basis) if sent[self.askable].all() else Coverage(basis, sent & self.askable, chance)

    def _refuse_if_unusable(self, sent: np.ndarray) -> None:
        if not can_be_weighted_up(self.stratum[sent], self.stratum[self.askable]):
            raise UserError(
                f"this trial covers {sent.sum():,} of the records that have an outcome. To price it, it needs at least "
                f"{FEWEST_SENT}, with {_FEWEST_OF_A_CLASS} or more of each common outcome. Check it, or send more."
            )
        if not self.hit[sent].any():
            raise UserError(f"none of the {sent.sum():,} records that this trial sent has a match. Check it.")

    def _random_share(self, share: float, seed: int) -> np.ndarray:
        """The matches, and as many other records, drawn at random to stand for the misses, as make up the share."""
        askable, hits = self.askable.sum(), self.hit.sum()
        if share == 1:
            return self.askable
        if hits > _FAR_ABOVE * share * askable:
            raise UserError(
                f"the vendor matches {hits / askable:.0%} of the records, far more than the {100 * share:g}% that were "
                "sent. Check `share`, or give the list of keys as `file`."
            )
        unmatched = np.flatnonzero(self._between_matches() & self.askable & ~self.hit)
        shuffled = unmatched[np.argsort(draws.uniform(seed, "sent", len(self.hit))[unmatched])]
        sent = self.hit.copy()
        sent[shuffled[: max(round(share * askable) - hits, 0)]] = True
        return sent

    def _between_matches(self) -> np.ndarray:
        """Marks the records from the first match's batch to the last's.

        Where a trial began or ended well inside a batch, the records outside it are left out too.
        """
        inside = np.ones(len(self.hit), dtype=bool)
        if not len(hits := np.flatnonzero(self.hit)):
            return inside
        own, time = self.timeline.own, self.records.time
        moment = np.arange(own) if time is None else time.iloc[:own].to_numpy(dtype="datetime64[us]")
        for place, least_share in (self.timeline.batch[:own], 0.0), (moment, _NOTABLE):
            ends = place < place[hits[0]], place > place[hits[-1]]
            between = (self.askable & ~ends[0] & ~ends[1]).sum()
            for end in ends:
                outside = (self.askable & inside & end).sum()
                if outside * len(hits) / between >= _FEWEST_MATCHES_MISSED and outside >= least_share * between:
                    inside &= ~end
        return inside

    def _inferred(self) -> Coverage:
        """The cautious reading of a trial that the scenario does not describe, with the other readings."""
        if not self.askable.any():
            return Coverage(TrialBasis.ASSUMED_ALL)
        population, only_matches = self.stratum[self.askable], self.hit.sum() / self.askable.sum()
        inside = self._between_matches() & self.askable
        if not can_be_weighted_up(self.stratum[inside], population):
            inside = self.askable
        if self._drawn_by_outcome(inside) and can_be_weighted_up(self.stratum[self.hit], population):
            return Coverage(TrialBasis.MATCHES_ONLY, self.hit, other_readings=[1.0])
        others = [float(only_matches)] if 0 < self.hit.sum() < LOW_MATCH_RATE * inside.sum() else []
        if inside[self.askable].all():
            return Coverage(TrialBasis.ASSUMED_ALL, other_readings=others)
        stops_early = self.askable[np.flatnonzero(inside)[-1] + 1 :].sum() >= _NOTABLE * self.askable.sum()
        return Coverage(TrialBasis.DATES_OF_MATCHES, inside, other_readings=others + [1.0] * int(stops_early))

    def _drawn_by_outcome(self, among: np.ndarray) -> bool:
        """Whether the commonest outcome is seldom matched, and a rarer one clearly at least twice as often."""
        stratum, hit = self.stratum[among], self.hit[among]
        records, hits, mean = np.bincount(stratum), np.bincount(stratum, hit), hit.mean()
        records, hits = records[records > 0], hits[records > 0]
        rates = hits / records
        common = rates[records >= 0.8 * records.max()].min()
        return common < LOW_MATCH_RATE and rates.max() >= 2 * common and rates_differ(hits, records, mean)


def can_be_weighted_up(sample: np.ndarray, population: np.ndarray) -> bool:
    """Tells whether a sample is large enough, and holds every common stratum. Both arrays hold records' strata."""
    if len(sample) < FEWEST_SENT:
        return False
    shares = np.bincount(population) / len(population)
    needed = shares >= min(_RARE_CLASS, np.sort(shares[shares > 0])[-2:][0])
    return bool((np.bincount(sample, minlength=len(shares))[: len(shares)][needed] >= _FEWEST_OF_A_CLASS).all())


def strata_of(outcome: np.ndarray, timeline: Timeline, is_quantity: bool) -> np.ndarray:
    """Returns each of our records' class or, for a quantity, its quarter among the outcomes of the first batches."""
    own = outcome[: timeline.own]
    if not is_quantity:
        return own.astype(np.intp)
    early = timeline.known_before(max(timeline.warm_up, 1))
    return np.searchsorted(np.unique(np.quantile(own[early] if len(early) else own[:1], [0.25, 0.5, 0.75])), own)
