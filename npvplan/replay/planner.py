"""Finds the distinct fits that some models need, and gives each a key made from its content. It fits nothing."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from npvplan.caching import Description, memoized
from npvplan.decision import treatments
from npvplan.decision.builtin import ADDITIVE, STRAIGHT
from npvplan.decision.learners import Learner, Predictor
from npvplan.decision.loss import ClassLoss, CostSpec
from npvplan.decision.sample import Examples
from npvplan.evi.answers import Predicted
from npvplan.history.history import Column, History
from npvplan.history.records import row_hashes
from npvplan.replay import fingerprints
from npvplan.replay.fingerprints import digest
from npvplan.replay.splits import Split, TrainingWindow, walk_forward, warm_up_folds
from npvplan.replay.tasks import Job, Results, Store, Task
from npvplan.scenario import limits
from npvplan.scenario.models import Treatment

TOO_MANY_FITS = "Use longer batches, `retrain_every` or fewer strategies."
_SECONDS_PER_CELL = {"tree": 4e-7, "forest": 6e-6, "boosting": 4e-7, "logistic": 1e-7, "linear": 5e-8}
_SECONDS_PER_CELL |= {ADDITIVE: 3e-7, STRAIGHT: 1e-7}


@dataclass(frozen=True, eq=False)
class FitSpec(Description):
    """All that one model's walk-forward fits depend on. Strategies with equal specs share them."""

    learner: Learner
    columns: dict[str, Column]
    window: TrainingWindow
    on_costs: tuple[Treatment, CostSpec] | None  # for a model that is trained on costs
    predicts_warm_up: bool
    label: str = field(compare=False)  # the strategy to name if a fit fails

    @property
    def with_choice(self) -> bool:
        """Whether each result ends in a column of the classes that the estimator's own `predict` gives."""
        return self.learner.chooses and self.on_costs is None


@dataclass(frozen=True, eq=False)
class OutOfSamplePredictions:
    """The tasks that together predict our records, each with the rows that it predicts."""

    parts: tuple[tuple[Task, np.ndarray], ...]
    size: int  # the number of our records
    with_choice: bool = False
    _joined: list[np.ndarray] = field(default_factory=list, repr=False)  # strategies with the same fits share it

    @property
    def covered(self) -> np.ndarray:
        """Whether each of our records gets a prediction."""
        return np.isin(np.arange(self.size), np.concatenate([rows for _, rows in self.parts]), kind="table")

    def keys_up_to(self, row: int) -> list[str]:
        """Returns the keys of the tasks whose first row is no later than this one."""
        return [task.key for task, rows in self.parts if rows[0] <= row]

    def gather(self, results: Results, acts_on_choices: bool = False) -> Predicted:
        """Joins the tasks' results into one row for each of our records, with NaN where nothing was predicted."""
        if not self._joined:
            self._joined.append(self._join(results))
        return Predicted.of(self._joined[0], self.with_choice, acts_on_choices)

    def _join(self, results: Results) -> np.ndarray:
        shape = results[self.parts[0][0].key].shape[1:]
        whole = np.full((self.size, *shape), np.nan, dtype=np.float32)
        for task, rows in self.parts:
            whole[rows] = results[task.key]
        return whole


@dataclass(frozen=True)
class TrainingSet:
    """What one fit learns from. It only names columns and rows, since the data reaches each worker once, in a Store."""

    columns: dict[str, Column]
    rows: np.ndarray
    labels: np.ndarray | None = None  # in place of the records' outcomes
    weight: np.ndarray | None = None  # in place of the records' weights

    def examples(self, store: Store) -> Examples:
        """Looks the rows up in the store."""
        return Examples(
            store.sample(self.columns, self.rows),
            store.outcome[self.rows] if self.labels is None else self.labels,
            store.weight[self.rows] if self.weight is None else self.weight,
        )


@dataclass(frozen=True)
class ModelFit:
    """The job that fits a learner and predicts some rows."""

    learner: Learner
    training: TrainingSet
    test: np.ndarray
    with_choice: bool = False

    def fitted(self, store: Store) -> Predictor:
        """Returns the fitted learner."""
        return self.learner.fit(self.training.examples(store), self.with_choice)

    def __call__(self, store: Store) -> np.ndarray:
        """Returns its predictions for the test rows."""
        return self.fitted(store)(store.sample(self.training.columns, self.test))


@dataclass(frozen=True, eq=False)
class FitPlanner:
    """Collects the tasks of one replay. Two fits on equal content are one task, whichever strategies need them."""

    history: History
    tasks: dict[str, Task] = field(default_factory=dict)

    def add(self, task: Task) -> Task:
        """Adds a task, and returns it, or the earlier one that has the same key."""
        limits.at_most(len(self.tasks), limits.FITS, "fits", TOO_MANY_FITS)
        return self.tasks.setdefault(task.key, task)

    @memoized
    def splits(self, window: TrainingWindow) -> list[Split]:
        """Returns the splits that predict the scored batches."""
        return walk_forward(self.history, window)

    @memoized
    def _folds(self, window: TrainingWindow) -> list[Split]:
        return list(warm_up_folds(self.history, window))

    @memoized
    def predictions(self, spec: FitSpec) -> OutOfSamplePredictions:
        """Adds the tasks that predict our records with one model."""
        splits, learner_key = self.splits(spec.window), fingerprints.of_learner(spec.learner)
        if spec.predicts_warm_up:
            splits = self._folds(spec.window) + splits
        parts = tuple((self.add(self.task(spec, learner_key, split)), split.test) for split in splits)
        return OutOfSamplePredictions(parts, self.history.timeline.own, spec.with_choice)

    @memoized
    def _row_hashes(self, columns: tuple[Column, ...]) -> np.ndarray:
        series = {place: self.history.series[column] for place, column in enumerate(columns)}
        return row_hashes(pd.DataFrame(series, index=self.history.records.features.index, copy=False))

    @memoized
    def _input_digests(self, columns: tuple[Column, ...], split: Split) -> tuple[str, str]:
        """Digests of the values that a fit learns from, and of those that it predicts from."""
        hashes = self._row_hashes(columns)
        return digest(hashes[split.train]), digest(hashes[split.test])

    @memoized
    def _label_digest(self, split: Split) -> str:
        return digest(self.history.records.outcome[split.train], self._weight(split))

    def _weight(self, split: Split) -> np.ndarray:
        return self.history.records.weight[split.train] if split.weight is None else split.weight

    def task(self, spec: FitSpec, learner_key: str, split: Split) -> Task:
        """Describes one fit, whose job is a `ModelFit`, without adding it."""
        learner, training = spec.learner, TrainingSet(spec.columns, split.train, weight=split.weight)
        train_digest, test_digest = self._input_digests(tuple(spec.columns.values()), split)
        names = list(spec.columns) if learner.reads_names else len(spec.columns)
        training_key = digest(learner_key, names, train_digest, self._label_digest(split))
        rate = _SECONDS_PER_CELL.get(learner.source, 1e-6) if learner.is_built_in else 1e-6
        task = Task(
            key=digest(training_key, test_digest),
            label=f"{spec.label} for {split.name}",
            job=lambda _: ModelFit(learner, training, split.test, spec.with_choice),
            fits=learner.fits,
            seconds=learner.fits * (0.005 + rate * len(split.train) * (len(spec.columns) + 2)),
        )
        if spec.on_costs is None:
            return task
        bags = replace(
            task,
            key=digest("bags", training_key),
            job=lambda _: partial(_bag, learner, training),
            fits=treatments.BAGS,
            seconds=task.seconds * treatments.BAGS * 0.7,
        )
        return self._refit_on_actions(spec, split, task, bags, *spec.on_costs)

    def _refit_on_actions(
        self, spec: FitSpec, split: Split, plain: Task, bags: Task, treatment: Treatment, costs: CostSpec
    ) -> Task:
        """The fit of `weights` or `metacost`, whose labels are actions. Only MetaCost needs the bags first."""
        loss = partial(costs.loss, self.history, split.train, split.period)
        is_metacost = treatment == "metacost"
        learner = replace(spec.learner, classes=len(costs.costs.action_names))

        def job(results: Results) -> Job:
            weight = self._weight(split)
            if is_metacost:
                labels = loss().best(results[bags.key])
            else:
                outcome = self.history.records.outcome[split.train]
                labels, weight = treatments.weighted(cast(ClassLoss, loss()), outcome, weight)
            return ModelFit(learner, TrainingSet(spec.columns, split.train, labels, weight), split.test)

        key = digest(plain.key, treatment, loss().table)
        return replace(plain, key=key, job=job, wave=int(is_metacost), needs=(bags,) if is_metacost else ())


def _bag(learner: Learner, training: TrainingSet, store: Store) -> np.ndarray:
    return treatments.bagged(learner, training.examples(store))
