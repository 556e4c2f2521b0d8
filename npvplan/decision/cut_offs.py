"""Sets a rule's cut-offs where they would have cost the least on past records, one cut-off at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from npvplan.decision.loss import CostSpec, Loss
from npvplan.history.formulas import Scope
from npvplan.history.history import History
from npvplan.scenario import Formula
from npvplan.scenario.formula import CutOff
from npvplan.scenario.schema import Floors

_FEWEST_RECORDS, _MOST_RECORDS = 30, 50_000  # it uses the latest
_MOST_TUNINGS = 24  # over the scored batches
_MOST_PASSES = 3
_FAR = 1e300


@dataclass(frozen=True)
class Tuning:
    """The records and the costs that cut-offs are set on, and the limits that they should keep to."""

    history: History
    costs: CostSpec
    loss_of_rows: Callable[[np.ndarray, int], Loss]  # of some rows, were they decided in a period
    floors: Floors | None
    most_flags: float | None  # as a share of the cases

    @property
    def assume(self) -> dict[str, float]:
        """The named numbers that the rule may read."""
        return self.costs.assume

    def usable(self, rule: Formula, rows: np.ndarray, period: int) -> np.ndarray:
        """Returns those of the rows that have an action and all their costs, which only scored records must have."""
        own, costs = (self.history.scope(rows, names) for names in (self.assume, self.costs.assume_in(period)))
        columns = [own.series(rule), *map(costs.series, self.costs.costs.entries().values())]
        return rows[np.all([column.notna() for column in columns], axis=0)]


def by_batch(rule: Formula, tuning: Tuning) -> dict[str, np.ndarray]:
    """Returns each cut-off's value in each scored batch, from the records whose outcomes were known before it."""
    timeline = tuning.history.timeline
    stride = math.ceil(len(timeline.scored) / _MOST_TUNINGS)
    periods = range(0, len(timeline.scored), stride)
    found = [_tuned(rule, tuning, timeline.known_before(timeline.warm_up + period), period) for period in periods]
    return {name: np.repeat([each[name] for each in found], stride)[: len(timeline.scored)] for name in found[0]}


def on_all_records(rule: Formula, tuning: Tuning) -> dict[str, float]:
    """Returns each cut-off's value to use from now on."""
    timeline = tuning.history.timeline
    return _tuned(rule, tuning, np.arange(timeline.own), len(timeline.scored) - 1)


def _tuned(rule: Formula, tuning: Tuning, rows: np.ndarray, period: int) -> dict[str, float]:
    """Starts from today's cut-offs, and moves one only if that is better."""
    history, (named, cut_offs) = tuning.history, rule.with_cut_offs_named(tuning.assume)
    scope = history.scope(rows := rows[-_MOST_RECORDS:], tuning.assume)
    values = {cut_off.name: float(scope.numbers(cut_off.value)) for cut_off in cut_offs}
    if len(rows := tuning.usable(rule, rows, period)) < _FEWEST_RECORDS:
        return values
    search = _Search(named.or_else(rule), tuning, rows, tuning.loss_of_rows(rows, period))
    for _ in range(_MOST_PASSES if len(cut_offs) > 1 else 1):
        before = dict(values)
        for cut_off in cut_offs:
            values[cut_off.name] = search.best(cut_off, values)
        if values == before:
            break
    return values


@dataclass(frozen=True)
class _Search:
    """Finds the best place for one cut-off, with the others held, by trying every gap between the records."""

    rule: Formula  # with a name for each cut-off
    tuning: Tuning
    rows: np.ndarray
    loss: Loss

    @cached_property
    def _scope(self) -> Scope:
        return self.tuning.history.scope(self.rows, self.tuning.assume)

    def _tallies(self, values: dict[str, float]) -> np.ndarray:
        """Each record's cost, its action and its action times its outcome, weighted, as record x tally."""
        history, scope = self.tuning.history, replace(self._scope, assume=self.tuning.assume | values)
        action, outcome = self.loss.actions_by_rule(self.rule, scope, history.class_words), history.records.outcome
        tallies = self.loss.realised(action, outcome[self.rows]), action, action * outcome[self.rows]
        return np.column_stack(tallies) * history.records.weight[self.rows, None]

    def best(self, cut_off: CutOff, values: dict[str, float]) -> float:
        """Returns the value that comes closest to the limits and, of those, costs the least."""
        above, below = (self._tallies(values | {cut_off.name: end}) for end in (-_FAR, _FAR))
        compared, now = np.broadcast_to(self._scope.numbers(cut_off.compared), len(above)), values[cut_off.name]
        matters = np.flatnonzero((above != below).any(axis=1) & np.isfinite(compared))
        levels, level = np.unique(compared[matters], return_inverse=True)
        steps = [np.bincount(level, change, len(levels)) for change in (below - above)[matters].T]
        cost, flags, caught = above.sum(axis=0)[:, None] + np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1)
        short = self._shortfall(flags, caught)
        cost = np.where(short <= short.min() + 1e-12, cost, np.inf)
        kept, best = int(np.searchsorted(levels, now, "right" if cut_off.equal_is_below else "left")), cost.argmin()
        if cost[kept] <= cost[best] + 1e-9 * abs(cost[best]):
            return now
        margin = max(np.ptp(levels) / len(levels), 1e-6 * abs(levels[0]), 1e-12)
        edges = np.concatenate([[levels[0] - margin], levels, [levels[-1] + margin]])
        return _roundest(float(edges[best]), float(edges[best + 1]), cut_off.equal_is_below)

    def _shortfall(self, flags: np.ndarray, caught: np.ndarray) -> np.ndarray:
        """By how much so many flags, of which so many are right, miss the floors and the capacity."""
        records, floors, short = self.tuning.history.records, self.tuning.floors, np.zeros(len(flags))
        weight = records.weight[self.rows]
        if self.tuning.most_flags is not None:
            short += np.maximum(flags / weight.sum() - self.tuning.most_flags, 0)
        if floors and (positives := weight @ records.outcome[self.rows]):
            short += np.maximum(floors.precision - caught / np.maximum(flags, 1e-9 * weight.sum()), 0)
            short += np.maximum(floors.recall - caught / positives, 0)
        return short


def _roundest(low: float, high: float, may_equal_low: bool) -> float:
    """The number with the fewest digits that parts two neighbouring values. It may equal one of them."""
    middle = (low + high) / 2
    for digits in range(1, 17):
        for number in (float(f"{near:.{digits}g}") for near in (middle, low, high)):
            if low <= number < high if may_equal_low else low < number <= high:
                return number
    return middle
