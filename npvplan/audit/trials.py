"""Checks what each vendor's trial covered: how much, how it was drawn, and whether it resembles the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from npvplan.audit import findings
from npvplan.audit.findings import Finding
from npvplan.caching import memoized
from npvplan.decision.grid import Grid
from npvplan.decision.trial_size import trial_size
from npvplan.history.balance import UNLIKE, as_numbers, gap_in, widest
from npvplan.history.coverage import TrialBasis, can_be_weighted_up
from npvplan.history.history import History
from npvplan.history.trials import can_be_tried_together, trial_of

_UNLIKE_IN_COSTS = 0.15  # standard deviations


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
    """The column in which the weighted trial differs most from all the records, if that is both much and clear.

    What sets the costs is also compared within each stratum, since a trial may hold all the largest losses.
    """
    trial, records, own = trial_of(history, frozenset([vendor])), history.records, history.timeline.own
    askable, weight = history.lookups[vendor].askable[:own], np.zeros(own)
    weight[trial.rows] = trial.population_weight
    columns = {**dict(records.features.items()), **dict(records.formula_inputs.items())}
    ours = {str(name): column[:own] for name, column in columns.items() if name not in history.spec.columns_on_sale}
    tests = [(name, values, askable, UNLIKE) for name, column in ours.items() for values in as_numbers(column)]
    stakes = {
        name: columns[name].to_numpy()[:own] for name in history.spec.cost_columns if columns[name].dtype.kind == "f"
    }
    stakes |= {} if history.spec.target.class_names else {history.spec.data.target: records.outcome[:own]}
    for stratum, (name, values) in product(np.unique(history.stratum), stakes.items()):
        tests.append((name, values, askable & (history.stratum == stratum) & ~np.isnan(values), _UNLIKE_IN_COSTS))
    cases = records.weight[:own]
    return widest((gap_in(v[among], cases[among], weight[among], least), name) for name, v, among, least in tests)
