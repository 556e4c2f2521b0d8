"""Checks what each vendor's trial covered: how much, how it was drawn, and whether it resembles the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from npvplan.audit import findings
from npvplan.audit.findings import Finding
from npvplan.caching import memoized
from npvplan.decision.grid import Grid
from npvplan.decision.trial_size import trial_size
from npvplan.history.coverage import TrialBasis, can_be_weighted_up
from npvplan.history.history import History
from npvplan.history.trials import can_be_tried_together, trial_of

_UNLIKE = 0.3  # standard deviations between the means of the trial and of all the records
_SIGMAS = 4.0
_MOST_LEVELS = 5  # of a text column, from the commonest


@dataclass(frozen=True)
class TrialCoverage:
    """Which of our records a vendor was asked about, and how its gain was measured on them."""

    basis: TrialBasis
    records: int  # that were sent, of those that have an outcome
    share: float  # of the records that have something to buy
    first: str  # the first and the last batch in which any was sent
    last: str
    by_chance: bool  # whether they are weighted by the trial's `chance`, and not only to the outcome rates
    cross_fitted: bool  # whether each part of the trial was predicted from the others, and not only from the past


def trial_coverage(history: History, vendor: str) -> TrialCoverage | None:
    """Describes a vendor's trial. A vendor of rows has none, and nor has one with nothing to sell."""
    timeline, lookups = history.timeline, history.lookups.get(vendor)
    if lookups is None or not len(sent := np.flatnonzero(lookups.asked(timeline.own))):
        return None
    first, last = (timeline.calendar.name(int(batch)) for batch in timeline.batch[sent[[0, -1]]])
    share, coverage = len(sent) / int(lookups.askable[: timeline.own].sum()), lookups.coverage
    cross_fitted = lookups.is_sampled and trial_of(history, frozenset([vendor])).timeline.is_cross_fitted
    return TrialCoverage(coverage.basis, len(sent), share, first, last, coverage.chance is not None, cross_fitted)


def trial_findings(history: History, grid: Grid) -> Iterator[Finding]:
    """Checks the trial of every vendor that some strategy's model is fitted on."""
    used = {vendor for strategy in grid.strategies for vendor in grid.data_used(strategy).lookups}
    vendors = [name for name in history.lookups if name in used]
    for vendor in vendors:
        if history.lookups[vendor].is_sampled:
            yield from _sampled(history, grid, vendor)
        elif history.lookups[vendor].coverage.other_readings and not matches_can_be_a_sample(history, vendor):
            hits = history.lookups[vendor].hit[: history.timeline.own]
            yield findings.TooFewMatches(vendors=(vendor,), records=int(hits.sum()))
    for overlaid in dict.fromkeys(filter(None, map(grid.overlaid, grid.strategies))):
        if trial_of(history, overlaid).timeline.is_cross_fitted:
            yield findings.CrossFittedTrial(vendors=tuple(name for name in vendors if name in overlaid))
    for pair in combinations(vendors, 2):
        if not can_be_tried_together(history, frozenset(pair)):
            yield findings.TrialsApart(vendors=pair)


def matches_can_be_a_sample(history: History, vendor: str) -> bool:
    """Tells whether a vendor's matches alone would be enough of a trial to price."""
    lookups, own = history.lookups[vendor], history.timeline.own
    return can_be_weighted_up(history.stratum[lookups.hit[:own]], history.stratum[lookups.askable[:own]])


def _sampled(history: History, grid: Grid, vendor: str) -> Iterator[Finding]:
    covered, size, named = trial_coverage(history, vendor), trial_size(grid, history, vendor), (vendor,)
    assert covered is not None
    if covered.basis is TrialBasis.DATES_OF_MATCHES:
        yield findings.TrialDatesAssumed(vendors=named, first=covered.first, last=covered.last)
    if covered.basis is TrialBasis.MATCHES_ONLY:
        yield findings.TrialDrawnByOutcome(vendors=named)
    yield findings.SampledTrial(
        vendors=named, records=covered.records, share=covered.share, by_chance=covered.by_chance
    )
    if small := size.too_small_for:
        classes = len(history.spec.target.class_names)
        yield findings.SmallTrial(
            vendors=named,
            events=size.events,
            needed=max(size.needed.values()),
            counted={0: "records", 2: "records of the rarer outcome"}.get(classes, "records of the rarer outcomes"),
            models=small,
            enough_for=tuple(name for name in size.needed if name not in small),
        )
    if column := _most_unlike(history, vendor):
        yield findings.SentUnlikeTheRest(vendors=named, column=column)


@memoized
def _most_unlike(history: History, vendor: str) -> str | None:
    """The column in which the weighted trial differs most from all the records, if that is both much and clear."""
    trial, own = trial_of(history, frozenset([vendor])), history.timeline.own
    askable = np.flatnonzero(history.lookups[vendor].askable[:own])
    weight, sent = trial.population_weight[trial.was_sent], trial.rows[trial.was_sent]
    least = max(_UNLIKE, _SIGMAS * np.linalg.norm(weight) / weight.sum())
    gaps: dict[str, float] = {}
    for frame in (history.records.features, history.records.formula_inputs):
        for name in (name for name in frame if name not in history.spec.columns_on_sale):
            for values in _as_numbers(frame[name].iloc[:own]):
                mean = np.average(values[askable], weights=history.records.weight[askable])
                spread = np.sqrt(np.average((values[askable] - mean) ** 2, weights=history.records.weight[askable]))
                gap = abs(np.average(values[sent], weights=weight) - mean)
                gaps[str(name)] = max(gaps.get(str(name), 0.0), gap / spread if spread > 1e-9 else 0.0)
    return max((name for name in gaps if gaps[name] > least), key=gaps.__getitem__, default=None)


def _as_numbers(column: pd.Series) -> list[np.ndarray]:
    """A column's ranks, so that no outlier decides, or a mark for each of its commonest words. Times are left out."""
    if column.dtype.kind == "f":
        return [column.rank(pct=True).fillna(0.5).to_numpy()]
    common = [] if column.dtype.kind == "M" else column.value_counts().index[:_MOST_LEVELS]
    return [(column == word).to_numpy(dtype=float) for word in common]
