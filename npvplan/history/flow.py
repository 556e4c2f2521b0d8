"""The real flow of cases through each batch, which counts records that the replay cannot score."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from npvplan.history.balance import as_numbers, gap_in, is_rarer, widest
from npvplan.history.records import Records
from npvplan.history.timeline import Calendar
from npvplan.scenario import limits
from npvplan.scenario.schema import Data

NOTABLE_BLANKS = 0.01  # of the records. With fewer blank outcomes, how they are read makes no difference
_MORE_BLANKS = 0.02  # than usual, as a share of a batch
_SIGMAS = 4.0
_STILL_KNOWN = 0.4  # of the outcomes that are usually known
_LONG_WEEKEND = 4  # days. So many without a record are days with no business, and not a hole in the export
_STRAY = 0.1  # of the usual batch


@dataclass(frozen=True)
class Flow:
    """Real cases by batch. It may run on past the replay, through final batches whose outcomes are not all in yet."""

    cases: np.ndarray  # those that the plan covers
    declined: np.ndarray  # those that it does not cover, since today's rule turned them away
    coverage: np.ndarray  # the share of each batch's period that the history covers: 0 for a hole, 1 if it is whole
    batches: int  # how many of the batches are replayed
    blank_outcomes: int  # the records with no outcome, apart from the `unfinished` ones
    unfinished: int  # the records in the batches after the replayed ones
    blanks_differ_in: str | None = None  # if they are said to be like the others: a column in which they are not

    def usual_volume(self, per_year: int) -> float:
        """Returns the mean cases in the whole periods of the latest year, or the rate of flow if none is whole."""
        if not len(whole := np.flatnonzero(self.coverage == 1)):
            return float(self.cases.sum() / self.coverage.sum())
        return float(self.cases[whole[whole > whole[-1] - per_year]].mean())


def flow_of(everything: Records, ours: Records, batch: np.ndarray, calendar: Calendar, data: Data) -> Flow:
    """Counts the flow. `ours` are those of `everything` that have an outcome, and `batch` holds their batches."""
    blank = np.isnan(everything.outcome)
    weight = np.where(everything.weight >= 0, everything.weight, ours.weight.mean())[blank]
    labelled = np.bincount(batch, ours.weight)
    if everything.time is None or ours.time is None:  # slices in file order, over which the blanks are spread evenly
        blanks, replayed = labelled * weight.sum() / labelled.sum(), len(labelled)
        coverage, unfinished = np.ones(replayed), 0
    else:
        dated = everything.time[blank].notna().to_numpy()
        times, weight = everything.time[blank][dated], weight[dated]
        at = calendar.batch_of(times)
        placed = (at >= 0) & (at < (count := _batches_in_flow(len(labelled), at)))
        blanks, labelled = np.bincount(at[placed], weight[placed], count), np.pad(labelled, (0, count - len(labelled)))
        rarer = is_rarer(ours.outcome)
        counts = _BlankCounts(*(np.bincount(part, minlength=count) for part in (at[placed], batch, batch[rarer])))
        replayed = counts.finished_batches(fewest=max(data.warm_up or 1, 1) + 1)
        unfinished = int(counts.records[replayed:].sum())
        labelled[replayed:] += blanks[replayed:]
        blanks[replayed:] = counts.usual * labelled[replayed:]
        labelled[replayed:] -= blanks[replayed:]
        coverage = _coverage(pd.concat([ours.time, times[placed]]), labelled + blanks, calendar)
        blank[np.flatnonzero(blank)[dated][placed & (at >= replayed)]] = False
    if data.blank_outcomes == "unknown":
        unlike = _blanks_differ_in(everything, blank)
        return Flow(labelled + blanks, 0 * blanks, coverage, replayed, int(blank.sum()), unfinished, unlike)
    are_declined = data.blank_outcomes == "declined" or blank.mean() >= NOTABLE_BLANKS
    return Flow(labelled, blanks * are_declined, coverage, replayed, int(blank.sum()), unfinished)


def _blanks_differ_in(everything: Records, blank: np.ndarray) -> str | None:
    """The column in which the records with no outcome differ most from all of them, if any clearly does."""
    if blank.mean() < NOTABLE_BLANKS:
        return None
    among = blank | ~np.isnan(everything.outcome)
    columns = (*everything.features.items(), *everything.formula_inputs.items())
    numbers = ((str(name), values) for name, column in columns for values in as_numbers(column[among]))
    return widest((gap_in(values, np.ones(len(values)), blank[among] * 1.0), name) for name, values in numbers)


def _batches_in_flow(labelled: int, blanks: np.ndarray) -> int:
    """The batches that have outcomes, and those with only blanks that follow them closely."""
    count = labelled
    for batch in np.unique(blanks[blanks >= labelled]).tolist():
        if batch > min(count + _LONG_WEEKEND, labelled + limits.PERIODS):
            break
        count = batch + 1
    return count


@dataclass(frozen=True)
class _BlankCounts:
    """The records without an outcome and with one, in each batch."""

    blank: np.ndarray
    labelled: np.ndarray
    rarer: np.ndarray  # those whose outcome is not the commonest

    @cached_property
    def records(self) -> np.ndarray:
        """All the records in each batch."""
        return self.blank + self.labelled

    @cached_property
    def _early(self) -> np.ndarray:
        """The share of blanks in each of the first third of the batches that have outcomes."""
        early = np.flatnonzero(self.labelled)
        early = early[: max(len(early) // 3, 1)]
        return self.blank[early] / self.records[early]

    @cached_property
    def usual(self) -> float:
        """The share of blanks that is there for other reasons than the wait for outcomes."""
        return float(self._early.mean())

    def finished_batches(self, fewest: int) -> int:
        """Returns how many batches come before a final run with unusually many blanks, if that leaves enough."""
        variance = self.usual * (1 - self.usual) / np.maximum(self.records, 1) + self._early.var()
        most = (self.usual + np.maximum(_SIGMAS * np.sqrt(variance), _MORE_BLANKS)) * self.records
        finished = np.flatnonzero((self.blank <= np.maximum(most, 1)) & (self.labelled > 0))
        enough = len(finished) and finished[-1] + 1 >= fewest and not self._are_more_declines(finished[-1] + 1)
        return int(finished[-1] if enough else np.flatnonzero(self.labelled)[-1]) + 1

    def _are_more_declines(self, since: int) -> bool:
        """Whether the blanks from a batch on look like the work of a stricter rule, and not like a wait.

        That takes blanks all along, many outcomes even in the last batch, and no rush of the rarer ones.
        """
        if self.usual < NOTABLE_BLANKS or not self.labelled[since:].any():
            return False
        last = np.flatnonzero(self.records)[-1]
        before, after = (self.rarer[part].sum() / self.labelled[part].sum() for part in np.s_[:since, since:])
        return bool(
            self.labelled[last] >= _STILL_KNOWN * (1 - self.usual) * self.records[last] and after <= 1.1 * before
        )


def _coverage(times: pd.Series, cases: np.ndarray, calendar: Calendar) -> np.ndarray:
    """The share of each period that the records cover.

    The first and the last batch are partial if more days are missing at the history's end than in any other batch. So
    records that are all dated on the first of the month still make whole months.
    """
    assert calendar.origin is not None
    coverage, filled = (cases > 0).astype(float), np.flatnonzero(cases)
    if calendar.period == "day":
        for before, after in pairwise(filled):
            coverage[before + 1 : after] = after - before - 1 <= _LONG_WEEKEND
    if len(filled) < 2:
        return coverage
    starts = pd.period_range(calendar.origin, periods=len(cases) + 1).start_time.to_numpy().astype("M8[D]").view(int)
    days = np.unique(times.dt.tz_localize(None).to_numpy().astype("M8[D]").view(int))
    first, last = (days[np.searchsorted(days, starts[filled + end]) - end] for end in (0, 1))
    for at, idle in (0, first - starts[filled]), (-1, starts[filled + 1] - 1 - last):
        batch, others = filled[at], np.delete(idle, at)
        length = starts[batch + 1] - starts[batch]
        if idle[at] > others.max() + max(1, length / 10):
            coverage[batch] = (length - idle[at] + np.median(others)) / length
        usual = np.median(np.delete(cases[filled], at))
        if calendar.period != "day" and cases[batch] < _STRAY * coverage[batch] * usual:
            coverage[batch] = cases[batch] / usual
    return coverage
