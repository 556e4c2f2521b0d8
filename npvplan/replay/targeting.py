"""The fits behind a targeted policy: the model without and with the vendor, and each look-up's expected gain."""

from dataclasses import dataclass, field, replace

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.loss import CostSpec, Loss
from npvplan.evi import learnt
from npvplan.history.history import Column
from npvplan.history.hit_rates import fallen_rates
from npvplan.replay.fingerprints import digest
from npvplan.replay.planner import FitPlanner, FitSpec, OutOfSamplePredictions
from npvplan.replay.splits import Split
from npvplan.replay.tasks import Job, Results, Store, Task
from npvplan.scenario.models import Treatment

_MOST_PAST_LOOKUPS = 50_000
_AFTER_THE_MODELS = 2  # the wave of tasks that follows MetaCost's bags and refits


@dataclass(frozen=True, eq=False)
class BeforeAndAfter:
    """The fits that predict each record before a look-up and after it."""

    base: OutOfSamplePredictions  # without the vendor's columns, on all rows
    rich: OutOfSamplePredictions  # with them, on the rows for which they are observed
    control: OutOfSamplePredictions  # without them, on those same rows
    hit: np.ndarray
    classes: bool
    _gathered: list[np.ndarray] = field(default_factory=list, repr=False)

    @property
    def models(self) -> tuple[OutOfSamplePredictions, ...]:
        """The three models' predictions."""
        return self.base, self.rich, self.control

    def gather(self, results: Results) -> tuple[np.ndarray, np.ndarray]:
        """Returns the predictions before and after. A look-up that finds nothing changes nothing."""
        if not self._gathered:
            base, rich, control = (model.gather(results) for model in self.models)
            after = np.where(self.hit[:, None], learnt.with_recent_learning(rich, base, control, self.classes), base)
            self._gathered[:] = base, after
        return self._gathered[0], self._gathered[1]

    def choices(self, results: Results) -> tuple[np.ndarray, np.ndarray]:
        """Returns the estimator's own choices before and after."""
        base = self.base.choices(results)
        return base, np.where(self.hit[:, None], self.rich.choices(results), base)


@dataclass(frozen=True)
class _Predicted:
    """Some rows, with their costs and their predictions before a look-up."""

    rows: np.ndarray
    loss: Loss
    prediction: np.ndarray
    choice: np.ndarray | None  # if the model acts on the estimator's own `predict`


@dataclass(frozen=True)
class _GainJob:
    """Learns the gain of a look-up from `past`, and predicts it for `present`."""

    columns: dict[str, Column]
    treatment: Treatment
    past: _Predicted
    looked_up: np.ndarray  # the predictions for `past` after their look-ups
    choice_after: np.ndarray | None
    weight: np.ndarray  # of `past`
    present: _Predicted
    seed: int

    def __call__(self, store: Store) -> np.ndarray:
        past, present = (
            learnt.BeforeLookup(
                store.sample(self.columns, part.rows), part.loss, part.prediction, self.treatment, part.choice
            )
            for part in (self.past, self.present)
        )
        lookups = learnt.PastLookups(
            past, self.looked_up, store.outcome[self.past.rows], self.weight, self.choice_after
        )
        return learnt.learn(lookups, self.seed)(present)


@memoized
def before_and_after(planner: FitPlanner, vendor: str, base: FitSpec, rich: FitSpec) -> BeforeAndAfter:
    """Adds the tasks of the model without the vendor (`base`) and with it (`rich`)."""
    history, control = planner.history, replace(base, window=rich.window)
    without, looked_up, on_few_rows = map(planner.predictions, (base, rich, control))
    hit = history.lookups[vendor].hit[: history.timeline.own]
    return BeforeAndAfter(without, looked_up, on_few_rows, hit, classes=bool(base.learner.classes))


def expected_gains(
    planner: FitPlanner, vendor: str, base: FitSpec, models: BeforeAndAfter, treatment: Treatment, costs: CostSpec
) -> tuple[OutOfSamplePredictions, np.ndarray, np.ndarray]:
    """Adds the tasks that predict each look-up's gain. Also returns each record's probability of a hit, and the share
    of the gain that is left if that has fallen since.

    The gain is learnt, before each batch, from the earlier records for which the vendor's answer is observed.
    """
    history = planner.history
    own, lookups = history.timeline.own, history.lookups[vendor]
    usable = (history.observed([vendor]) & lookups.askable)[:own]
    for model in models.models:
        usable &= model.covered
    parts, hit_rate = [], np.zeros(own, dtype=np.float32)
    for split in planner.splits(replace(base.window, observed_by=(vendor,), by_period=costs.costs.vary_by_period)):
        past = split.train[usable[split.train]]
        past = past[:: len(past) // _MOST_PAST_LOOKUPS + 1]
        weight = history.fit_weight(past, history.timeline.warm_up + split.period)
        task = _gain_task(planner, base, models, replace(split, train=past, weight=weight), treatment, costs)
        parts.append((planner.add(task), split.test))
        if len(past):
            rate = np.average(lookups.hit[past], weights=weight)
            hit_rate[split.test] = rate * lookups.askable[split.test]
    now = np.minimum(hit_rate, fallen_rates(history, vendor)[history.timeline.batch[:own]]).astype(np.float32)
    left = np.divide(now, hit_rate, out=np.zeros_like(now), where=hit_rate > 0)
    return OutOfSamplePredictions(tuple(parts), own), now, left


def _gain_task(
    planner: FitPlanner, base: FitSpec, models: BeforeAndAfter, split: Split, treatment: Treatment, costs: CostSpec
) -> Task:
    history, past, present, weight = planner.history, split.train, split.test, split.weight
    assert weight is not None

    def job(results: Results) -> Job:
        before, after = models.gather(results)
        chosen, chosen_after = None, None
        if treatment == "none" and base.with_choice:
            chosen, looked_up = models.choices(results)
            chosen_after = looked_up[past]
        earlier, now = (
            _Predicted(
                rows, costs.loss(history, rows, split.period), before[rows], None if chosen is None else chosen[rows]
            )
            for rows in (past, present)
        )
        return _GainJob(base.columns, treatment, earlier, after[past], chosen_after, weight, now, base.learner.seed)

    key = digest(
        "gain",
        treatment,
        [model.keys_up_to(past.max(initial=present[-1])) for model in models.models],
        *(past, present, history.records.outcome[past], weight, models.hit[past]),
        *(costs.loss(history, rows, split.period).table for rows in (past, present)),
    )
    seconds = 0.01 + 2e-7 * (len(past) + len(present)) * (len(base.columns) + 4)
    return Task(key, f"{base.label} for {split.name}", job, fits=1, seconds=seconds, wave=_AFTER_THE_MODELS)
