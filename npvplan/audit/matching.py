"""Checks how often a vendor finds our records: overall, by batch and by outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from npvplan.audit import findings
from npvplan.audit.findings import Finding
from npvplan.caching import memoized
from npvplan.history.balance import rates_differ
from npvplan.history.history import History
from npvplan.history.trials import sampled_hit_rate

_LOW = 0.8  # of what `finds` leads one to expect
_BATCH_GAP, _OUTCOME_GAP = 0.2, 0.1  # differences in the match rate that are worth a finding
_FEWEST = 30  # records in a group, for it to be compared


@dataclass(frozen=True)
class GroupRates:
    """The match rate in each group of records."""

    rates: dict[str, float] = field(default_factory=dict)
    extremes: tuple[str, str] | None = None  # the worst group and the best, if they differ by more than luck explains


@dataclass(frozen=True)
class MatchRates:
    """How often one vendor finds our records. For rows, `overall` is the share of the largest order that came."""

    overall: float | None
    by_batch: GroupRates = GroupRates()
    by_outcome: GroupRates = GroupRates()


@memoized
def match_rates(history: History, vendor: str) -> MatchRates:
    """Returns a vendor's match rates among the records that it was asked about, the warm-up included."""
    if vendor not in history.lookups:
        delivery = history.deliveries[vendor, max(history.spec.vendors[vendor].amounts)]
        return MatchRates(delivery.delivered / delivery.ordered if delivery.ordered else None)
    timeline, lookups = history.timeline, history.lookups[vendor]
    sent = lookups.coverage.sent
    if not len(asked := np.flatnonzero(lookups.needed[: timeline.own] if sent is None else sent)):
        return MatchRates(None)
    hit, weight, outcome = lookups.hit[asked], history.records.weight[asked], history.records.outcome[asked]
    if not (classes := history.spec.target.class_names):
        outcome, classes = outcome > np.median(outcome), ("the lower half", "the upper half")
    batches = [timeline.calendar.name(batch) for batch in range(timeline.count)]
    overall = np.average(hit, weights=weight) if sent is None else sampled_hit_rate(history, vendor)
    return MatchRates(
        float(overall),
        _by_group(timeline.batch[asked], batches, hit, weight),
        _by_group(outcome.astype(np.intp), list(classes), hit, weight),
    )


def _by_group(member: np.ndarray, names: list[str], hit: np.ndarray, weight: np.ndarray) -> GroupRates:
    """The rate in each group, with a chi-squared test of whether the rates differ."""
    records, cases = np.bincount(member), np.bincount(member, weight)
    rates = {names[at]: found / cases[at] for at, found in enumerate(np.bincount(member, weight * hit)) if records[at]}
    large = np.flatnonzero(records >= _FEWEST)
    if not rates_differ(np.bincount(member, hit)[large], records[large], hit.mean()):
        return GroupRates(rates)
    ranked = sorted((names[at] for at in large), key=rates.__getitem__)
    return GroupRates(rates, (ranked[0], ranked[-1]))


def match_findings(history: History, vendor: str, bills_misses: bool) -> Iterator[Finding]:
    """Checks a vendor of look-ups for a low or an uneven match rate, and for undated rows."""
    found, data = match_rates(history, vendor), history.spec.vendors[vendor]
    if found.overall is None:
        yield findings.NothingToBuy(vendors=(vendor,))
    elif found.overall < _LOW * data.finds:
        yield findings.LowMatchRate(
            vendors=(vendor,), rate=found.overall, is_declared=data.trial is not None, bills_misses=bills_misses
        )
    for groups, gap, finding in (
        (found.by_batch, _BATCH_GAP, findings.MatchRateByBatch),
        (found.by_outcome, _OUTCOME_GAP, findings.MatchRateByOutcome),
    ):
        if groups.extremes:
            (worst, low), (best, high) = ((name, groups.rates[name]) for name in groups.extremes)
            if high - low > gap:
                yield finding(vendors=(vendor,), worst=worst, worst_rate=low, best=best, best_rate=high)
    if data.file and history.spec.data.time and not data.known_at:
        yield findings.NoKnownAt(vendors=(vendor,))
