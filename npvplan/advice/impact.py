"""What the advice does to the decisions themselves: the rates before and after, the swap set, and the accuracy."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.decision.floors import Confusion
from npvplan.decision.strategies import Strategy
from npvplan.evidence.accuracy import accuracy
from npvplan.evidence.improvement import Side
from npvplan.history.history import History
from npvplan.history.trials import TrialHistory
from npvplan.ledger.policies import Branch, DirectRun, PolicyRun

_MOST_SWAPS = 6
_MOST_FOR_ACCURACY = 200_000  # records, of which every nth is taken


@dataclass(frozen=True)
class DecisionRates:
    """Two classes: how often a strategy flags, and how its decisions turn out."""

    share_flagged: float
    positives_among_passed: float | None  # None if it passes nothing
    positives_among_flagged: float | None

    @classmethod
    def of(cls, counts: Confusion) -> "DecisionRates":
        """Works the rates out from a confusion matrix."""
        flagged, passed = counts.true_positive + counts.false_positive, counts.true_negative + counts.false_negative
        return cls(
            flagged / (flagged + passed or 1), counts.false_negative / passed if passed else None, counts.precision
        )


@dataclass(frozen=True)
class Swap:
    """The records that get one action today and another under the advice, over the whole plan."""

    before: str
    after: str
    records: float
    positives: float | None  # two classes: how many of them turned out to be positive
    saving: float  # in the cost of mistakes, undiscounted


@dataclass(frozen=True)
class Impact:
    """Sets the strategy at which the advice ends against the baseline, as if both ran over the whole plan."""

    strategy: str
    records: float
    before: DecisionRates | None  # this and the next are None unless there are two classes
    after: DecisionRates | None
    changed: float  # the records whose action changes
    swaps: list[Swap]  # the largest few
    is_estimate: bool  # whether a part of it comes from a second layer, as on a trial


def impact(comparison: Comparison, strategy: Strategy) -> Impact | None:
    """Compares the actions record by record. A quantity's guess changes for every record, so it has no swap set."""
    ledger, loss = comparison.ledger, comparison.ledger.backtest.spec.loss
    if loss.is_quantity:
        return None
    runs, names = [ledger.run(one) for one in (comparison.baseline, strategy)], loss.action_names
    is_two_class = ledger.backtest.spec.costs.costs.has_two_classes
    counts, savings = np.zeros((2, 2, len(names), len(names)))  # each is (not positive, positive) x before x after
    if strategy != comparison.baseline:
        counts, savings = _without_negative_counts(*_crossed(runs[0], runs[1], len(names)))
    cases, positives, saving = counts.sum(axis=0) * (1 - np.eye(len(names))), counts[1], savings.sum(axis=0)
    largest = np.column_stack(np.unravel_index(np.argsort(-cases, axis=None, kind="stable"), cases.shape))
    swaps = [
        Swap(names[a], names[b], cases[a, b], positives[a, b] if is_two_class else None, saving[a, b])
        for a, b in largest[:_MOST_SWAPS]
        if cases[a, b] > 0
    ]
    before, after = (DecisionRates.of(run.confusion(1)) if is_two_class else None for run in runs)
    is_estimate = any(run.replayed is not run for run in runs)
    return Impact(
        strategy.id, float(ledger.horizon.volume.sum()), before, after, float(cases.sum()), swaps, is_estimate
    )


def _crossed(today: PolicyRun, new: PolicyRun, actions: int) -> np.ndarray:
    """The cases and the saving, each as (not positive, positive) x today's action x the new one.

    A trial's branches add what its vendors change. Where it holds records that today's strategy never decided, the
    second layer without the vendors stands in for that.
    """
    sums, todays = np.zeros((2, 2 * actions * actions)), today.on_all_records.plan_branches()
    whole = np.maximum(sum(branch.weight for branch in todays), 1e-300)
    for branch in new.plan_branches():
        history, outcome = branch.spec.history, branch.spec.history.scored_outcome
        place = _among_all_scored(history)
        for old in todays:
            before = old.actions[place]
            if (place < 0).any():
                before = np.where(place < 0, _without_vendors(new).actions, before)
            weight = branch.weight * np.where(place < 0, 1 / len(todays), (old.weight / whole)[place])
            saved = branch.spec.loss.realised(before, outcome) - branch.spec.loss.realised(branch.actions, outcome)
            cell = ((outcome == 1) * actions + before.astype(np.intp)) * actions + branch.actions
            sums += [np.bincount(cell, weight * part, sums.shape[1]) for part in (1, saved)]
    return sums.reshape(2, 2, actions, actions)


def _without_negative_counts(cases: np.ndarray, saving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A trial's estimate of a swap can be below 0. That is the same as so many of the opposite swap."""
    is_negative = cases < 0

    def turned(values: np.ndarray, sign: int) -> np.ndarray:
        return values * ~is_negative + sign * (values * is_negative).swapaxes(1, 2)

    return turned(cases, -1), turned(saving, 1)


def _among_all_scored(history: History) -> np.ndarray:
    """Where a history's scored records are among those of the whole history. It is negative for the warm-up."""
    if not isinstance(history, TrialHistory):
        return np.arange(len(history.scored_weight))
    return np.maximum(history.rows[history.timeline.scored_rows] - history.whole.timeline.first_scored, -1)


def _without_vendors(run: PolicyRun) -> Branch:
    return run.without_overlay.plan_branches()[0] if run.without_overlay else run.plan_branches()[0]


def accuracies(comparison: Comparison, strategies: Iterable[Strategy]) -> dict[str, float]:
    """Returns the out-of-time AUC, or root mean squared error, of those strategies that make predictions.

    A record counts with its prediction after any look-ups. A vendor on a trial adds what it adds there.
    """
    found = {}
    for strategy in strategies:
        run = comparison.ledger.run(strategy)
        value = _accuracy(run.replayed)
        if run.without_overlay and (first := _accuracy(run.on_all_records)) is not None:
            control, is_quantity = _accuracy(run.without_overlay), run.decisions.spec.loss.is_quantity
            if value is not None and control:
                value = first * value / control if is_quantity else min(first + value - control, 1.0)
        if value is not None and strategy.model not in comparison.grid.constants:
            found[strategy.id] = value
    return found


def _accuracy(run: DirectRun) -> float | None:
    decisions, history = run.decisions, run.history
    if not Side(decisions).is_scorable:
        return None
    rows = slice(None, None, len(history.scored_weight) // _MOST_FOR_ACCURACY + 1)
    parts = []
    for branch in run.plan_branches():
        prediction, taken = decisions.prediction(branch.asked), branch.weight[rows] > 0
        assert prediction is not None
        parts.append([values[rows][taken] for values in (prediction, history.scored_outcome, branch.weight)])
    prediction, outcome, weight = map(np.concatenate, zip(*parts, strict=True))
    found = accuracy(prediction, outcome, weight, decisions.spec.loss.is_quantity) if len(weight) else None
    return found.value if found else None
