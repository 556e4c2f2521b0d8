"""The fits behind a policy that targets vendors: the model with each set of them, and each step's expected gain."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from npvplan.caching import Description, memoized
from npvplan.decision.loss import CostSpec, Loss
from npvplan.decision.strategies import NOBODY, Asked, Step, subsets
from npvplan.evi import learnt
from npvplan.evi.answers import Predicted, after_asking, hit_pattern
from npvplan.evi.learnt import HitRates
from npvplan.evi.waterfall import Prospect
from npvplan.history import draws
from npvplan.history.history import Column, History
from npvplan.history.hit_rates import fallen_rates
from npvplan.replay.fingerprints import digest
from npvplan.replay.planner import FitPlanner, FitSpec, OutOfSamplePredictions
from npvplan.replay.splits import Split, TrainingWindow
from npvplan.replay.tasks import Results, Store, Task
from npvplan.scenario.models import Treatment

_MOST_PAST_LOOKUPS = 50_000
_MOST_PRECEDENTS = 1_500
AFTER_THE_MODELS = 2  # the wave of tasks that follows MetaCost's bags and refits


@dataclass(frozen=True, eq=False)
class AnswerSpec(Description):
    """All that a model's predictions depend on, once one set of targeted vendors has been asked."""

    asked: Asked
    fits: dict[Asked, FitSpec]  # for each subset of them, which may be all that had a hit
    acts_on_choices: bool

    def control(self, found: Asked) -> FitSpec:
        """Returns the fits without any of these vendors, on the same few rows as the fits with them."""
        return replace(self.fits[NOBODY], window=self.fits[found].window)


@dataclass(frozen=True, eq=False)
class Answers:
    """The tasks that predict each record after some vendors have been asked about it."""

    history: History
    spec: AnswerSpec
    base: OutOfSamplePredictions  # without the vendors' columns, on all rows
    informed: dict[Asked, tuple[OutOfSamplePredictions, OutOfSamplePredictions]]  # with some of them, and the control
    _gathered: list[Predicted] = field(default_factory=list, repr=False)

    @property
    def models(self) -> list[OutOfSamplePredictions]:
        """Every model's predictions."""
        return [self.base, *(model for pair in self.informed.values() for model in pair)]

    @cached_property
    def hits(self) -> dict[str, np.ndarray]:
        """Whether each of the vendors finds each of our records."""
        return {vendor: self.history.lookups[vendor].hit[: self.history.timeline.own] for vendor in self.spec.asked}

    @cached_property
    def pattern(self) -> np.ndarray:
        """Which of the vendors find each record, as one number."""
        return hit_pattern(self.hits, self.history.timeline.own)

    @cached_property
    def observed(self) -> np.ndarray:
        """Whether a policy may learn from each record's answers, and has predictions for it that are out of sample."""
        known = self.history.observed(self.spec.asked)[: self.history.timeline.own]
        return np.all([known, *(model.covered for model in self.models)], axis=0)

    def gather(self, results: Results) -> Predicted:
        """Returns the predictions for all our records."""

        def of(model: OutOfSamplePredictions) -> Predicted:
            return model.gather(results, self.spec.acts_on_choices)

        def informed(found: Asked, rows: np.ndarray) -> tuple[Predicted, Predicted]:
            rich, control = self.informed[found]
            return of(rich).take(rows), of(control).take(rows)

        if not self._gathered:
            classes = bool(self.spec.fits[NOBODY].learner.classes)
            self._gathered.append(after_asking(of(self.base), self.hits, informed, classes))
        return self._gathered[0]


@memoized
def answers(planner: FitPlanner, spec: AnswerSpec) -> Answers:
    """Adds the tasks of the model with each subset of the vendors."""
    informed = {
        found: (planner.predictions(spec.fits[found]), planner.predictions(spec.control(found)))
        for found in subsets(sorted(spec.asked))[1:]
    }
    return Answers(planner.history, spec, planner.predictions(spec.fits[NOBODY]), informed)


@dataclass(frozen=True, eq=False)
class StepSpec(Description):
    """All that the expected gain of one step depends on. Every policy that can take the step shares its fits."""

    step: Step
    before: AnswerSpec
    after: AnswerSpec
    treatment: Treatment
    costs: CostSpec
    flag_share: float | None  # the most cases that may be flagged, as a share of all


@dataclass(frozen=True)
class Standing:
    """Some rows as they stand before a step, but for their columns, which a worker takes from its store."""

    columns: dict[str, Column]
    rows: np.ndarray
    loss: Loss
    predicted: Predicted
    treatment: Treatment
    pattern: np.ndarray | None

    def position(self) -> np.ndarray:
        """Returns where each record stands."""
        return learnt.position(self.loss, self.predicted, self.treatment, self.pattern)

    def records(self, store: Store) -> learnt.BeforeLookup:
        """Looks the columns up."""
        known = store.sample(self.columns, self.rows)
        return learnt.BeforeLookup(known, self.loss, self.predicted, self.treatment, self.pattern)


@dataclass(frozen=True)
class GainFit:
    """Learns the gain of a step from past records."""

    past: Standing
    after: Predicted
    weight: np.ndarray
    flag_share: float | None
    seed: int

    def fitted(self, store: Store) -> learnt.GainModel:
        """Returns the fitted model of the gain."""
        past = learnt.PastLookups(self.past.records(store), self.after, store.outcome[self.past.rows], self.weight)
        return learnt.learn(past, self.seed, self.flag_share)


def _fit_and_predict(fit: GainFit, present: Standing, store: Store) -> np.ndarray:
    return fit.fitted(store)(present.records(store))


@dataclass(frozen=True, eq=False)
class StepFits:
    """The fits of one step's gain, each learnt from the earlier records whose answers are observed."""

    planner: FitPlanner
    spec: StepSpec
    before: Answers
    after: Answers
    tasks: list[tuple[Split, Task, np.ndarray]] = field(default_factory=list)  # each with the rows that it predicts
    _gathered: list[Prospect] = field(default_factory=list, repr=False)

    @property
    def history(self) -> History:
        """The records that are replayed."""
        return self.planner.history

    @cached_property
    def window(self) -> TrainingWindow:
        """What decides which rows are known before each fit."""
        window = self.spec.after.fits[self.spec.step.reached].window
        return replace(window, by_period=self.spec.costs.costs.vary_by_period)

    @memoized
    def precedents(self, split: Split) -> np.ndarray:
        """Returns a random sample of a split's known rows. Two steps that know the same rows take the same sample."""
        rows = split.train[self.after.observed[split.train]]
        return np.sort(rows[np.argsort(_lots(self.history)[rows])[:_MOST_PRECEDENTS]])

    @memoized
    def _past(self, split: Split) -> tuple[np.ndarray, np.ndarray]:
        """The rows to learn from, with their weights."""
        history, askable = self.history, self.askable
        past = split.train[self.after.observed[split.train] & askable[split.train]]
        past = past[:: len(past) // _MOST_PAST_LOOKUPS + 1]
        return past, history.fit_weight(past, history.timeline.warm_up + split.period)

    def standing(self, rows: np.ndarray, period: int, results: Results) -> Standing:
        """Describes some of our records as they stand before the step."""
        spec = self.spec
        columns, loss = spec.before.fits[spec.step.asked].columns, spec.costs.loss(self.history, rows, period)
        pattern = self.before.pattern[rows] if spec.step.asked else None
        return Standing(columns, rows, loss, self.before.gather(results).take(rows), spec.treatment, pattern)

    def fit(self, split: Split, results: Results) -> GainFit:
        """Describes the fit for one split."""
        (past, weight), seed = self._past(split), self.spec.before.fits[NOBODY].learner.seed
        after = self.after.gather(results).take(past)
        return GainFit(self.standing(past, split.period, results), after, weight, self.spec.flag_share, seed)

    @memoized
    def hit_rates(self, split: Split, batch: int) -> HitRates:
        """Returns the vendor's chance of a hit in a batch, given which of the earlier vendors had one."""
        (past, weight), vendor = self._past(split), self.spec.step.vendor
        fallen = fallen_rates(self.history, vendor)[batch]
        hit, patterns = self.history.lookups[vendor].hit[past], 1 << len(self.spec.step.asked)
        return HitRates.of(hit, self.before.pattern[past], weight, patterns, fallen)

    def add_task(self, split: Split) -> None:
        """Adds the task that predicts the gain for a split's own rows, and for its precedents."""
        rows = np.union1d(split.test, self.precedents(split))
        history, spec, (past, weight) = self.history, self.spec, self._past(split)

        def job(results: Results) -> Callable[[Store], np.ndarray]:
            return partial(_fit_and_predict, self.fit(split, results), self.standing(rows, split.period, results))

        key = digest(
            "gain",
            (spec.treatment, spec.flag_share),
            [model.keys_up_to(max(past.max(initial=0), rows[-1])) for model in self.before.models + self.after.models],
            *(past, rows, history.records.outcome[past], weight, self.after.pattern[past]),
            *(self.before.pattern[part] for part in (past, rows)),
            *(spec.costs.loss(history, part, split.period).table for part in (past, rows)),
        )
        fits = spec.before.fits[spec.step.asked]
        seconds = 0.01 + 2e-7 * (len(past) + len(rows)) * (len(fits.columns) + 4)
        task = Task(key, f"{fits.label} for {split.name}", job, fits=1, seconds=seconds, wave=AFTER_THE_MODELS)
        self.tasks.append((split, self.planner.add(task), rows))

    def prospect(self, batch: int, rows: np.ndarray, results: Results) -> Prospect:
        """Returns what the step promises in a batch, for rows of that batch or for its precedents."""
        split, task, predicted = self.task_for(batch)
        gain, askable = results[task.key][np.searchsorted(predicted, rows)], self.askable[rows]
        return self.hit_rates(split, batch).prospect(gain, self.before.pattern[rows], askable)

    @cached_property
    def askable(self) -> np.ndarray:
        """Whether the step's vendor can be asked about each record."""
        return self.history.lookups[self.spec.step.vendor].askable

    def task_for(self, batch: int) -> tuple[Split, Task, np.ndarray]:
        """Returns the entry of `tasks` that serves a batch."""
        return self.tasks[bisect_right(self.tasks, self.history.timeline.edges[batch], key=lambda e: e[0].test[0]) - 1]

    def gather(self, results: Results) -> Prospect:
        """Returns what the step promised for each scored record."""
        if not (kept := self._gathered):
            timeline = self.history.timeline
            parts = [self.prospect(batch, timeline.rows_of(batch), results) for batch in timeline.filled]
            kept.append(Prospect(*(np.concatenate([getattr(p, name) for p in parts]) for name in ("gain", "hit_rate"))))
        return kept[0]


@memoized
def step_fits(planner: FitPlanner, spec: StepSpec) -> StepFits:
    """Adds the tasks that predict a step's gain, and those of the models that it compares."""
    fits = StepFits(planner, spec, answers(planner, spec.before), answers(planner, spec.after))
    for split in planner.splits(fits.window):
        fits.add_task(split)
    return fits


@memoized
def _lots(history: History) -> np.ndarray:
    return draws.uniform(history.spec.seed, "precedents", history.timeline.own)
