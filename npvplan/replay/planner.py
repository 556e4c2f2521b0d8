"""From strategies to the distinct fits that they need. Nothing is fitted here."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from npvplan.decision import treatments
from npvplan.decision.learners import Learner
from npvplan.decision.loss import ClassLoss, Loss, loss_of
from npvplan.errors import at_key
from npvplan.history.history import Column, History
from npvplan.history.records import row_hashes
from npvplan.memo import Memo
from npvplan.replay import fingerprints, jobs
from npvplan.replay import splits as splits
from npvplan.replay.fingerprints import digest
from npvplan.replay.jobs import Lesson
from npvplan.replay.splits import Course, Sitting
from npvplan.replay.tasks import Job, Results, Task
from npvplan.scenario import Model, Scenario, Strategy, limits

_SECONDS_PER_CELL = {"tree": 4e-7, "forest": 6e-6, "boosting": 4e-7, "logistic": 1e-7, "linear": 5e-8}


@dataclass(frozen=True, eq=False)
class Spread:
    """Tasks, each with the rows that it predicts."""

    parts: tuple[tuple[Task, np.ndarray], ...]
    size: int

    @property
    def tasks(self) -> list[Task]:
        return [task for task, _ in self.parts]

    def keys_up_to(self, row: int) -> list[str]:
        return [task.key for task, rows in self.parts if rows[0] <= row]

    def gather(self, results: Results) -> np.ndarray:
        """One row for each of our records; NaN where nothing was predicted."""
        shape = results[self.parts[0][0].key].shape[1:]
        whole = np.full((self.size, *shape), np.nan, dtype=np.float32)
        for task, rows in self.parts:
            whole[rows] = results[task.key]
        return whole


@dataclass(frozen=True)
class Recipe:
    """One model on one set of columns and rows, under one scenario's costs."""

    scenario: Scenario
    strategy: Strategy
    model: Model
    columns: dict[str, Column]
    course: Course

    @classmethod
    def of(cls, history: History, scenario: Scenario, strategy: Strategy, model: Model) -> "Recipe":
        rows = tuple(purchase for purchase in strategy.purchases if purchase.amount is not None)
        lookups = [purchase.vendor for purchase in strategy.purchases if purchase.amount is None]
        by_period = model.trains_on_costs and "period" in scenario.costs.names
        targeted = lookups[0] if strategy.targeted else None
        course = Course(model.retrain_every, model.window, model.half_life, by_period, rows, targeted)
        return cls(scenario, strategy, model, history.columns(scenario.features_of(model), lookups), course)


@dataclass
class Planner:
    history: History
    tasks: dict[str, Task] = field(default_factory=dict)
    memo: Memo = field(default_factory=Memo)

    def add(self, task: Task) -> Task:
        limits.at_most(len(self.tasks), limits.FITS, "fits", "Use longer batches, `retrain_every` or fewer strategies.")
        return self.tasks.setdefault(task.key, task)

    def sittings(self, course: Course) -> list[Sitting]:
        return self.memo.get(("sittings", course), lambda: splits.sittings(self.history, course))

    def loss(self, scenario: Scenario, rows: np.ndarray, period: int) -> Loss:
        return loss_of(scenario.costs, self.history.scope(scenario, rows, period), self.history.place(rows))

    def spread(self, recipe: Recipe, folds: bool) -> Spread:
        """With `folds`, it predicts the warm-up too."""
        model = recipe.model
        learner, learner_key = self.memo.get(("learner", recipe.strategy.model), partial(self._learner, recipe))
        costs = (model.cost_sensitive, recipe.scenario.costs.entries()) if model.trains_on_costs else None

        def make() -> Spread:
            sittings = self.sittings(recipe.course)
            if folds:
                sittings = self.memo.get(("folds", recipe.course), partial(self._folds, recipe.course)) + sittings
            parts = tuple((self._task(recipe, learner, learner_key, sitting), sitting.test) for sitting in sittings)
            return Spread(parts, self.history.timeline.own)

        return self.memo.get(
            ("spread", learner_key, repr(costs), tuple(recipe.columns.items()), recipe.course, folds), make
        )

    def _folds(self, course: Course) -> list[Sitting]:
        return list(splits.folds(self.history, course))

    def _learner(self, recipe: Recipe) -> tuple[Learner, str]:
        name = recipe.strategy.model
        with at_key(f"models.{name if name in recipe.scenario.models else recipe.scenario.baseline_name}.learner"):
            learner = Learner.of(recipe.model, recipe.scenario.costs, recipe.scenario.seed)
        return learner, fingerprints.of_learner(learner)

    def _content(self, columns: dict[str, Column], rows: np.ndarray) -> str:
        """A digest of these rows' values. `rows` belongs to a sitting, which the planner keeps."""
        sources = tuple(columns.values())

        def hashes() -> np.ndarray:
            series = {place: self.history.series[source] for place, source in enumerate(sources)}
            return row_hashes(pd.DataFrame(series, index=self.history.records.features.index, copy=False))

        return self.memo.get(
            ("content", sources, id(rows)), lambda: digest(self.memo.get(("hashes", sources), hashes)[rows])
        )

    def _weight(self, sitting: Sitting) -> np.ndarray:
        return self.history.records.weight[sitting.train] if sitting.weight is None else sitting.weight

    def _task(self, recipe: Recipe, learner: Learner, learner_key: str, sitting: Sitting) -> Task:
        outcome = self.history.records.outcome
        answers = self.memo.get(("answers", id(sitting)), lambda: digest(outcome[sitting.train], self._weight(sitting)))
        names = list(recipe.columns) if learner.reads_names else len(recipe.columns)
        lesson_key = digest(learner_key, names, self._content(recipe.columns, sitting.train), answers)
        lesson = Lesson(recipe.columns, sitting.train, weight=sitting.weight)
        rate = _SECONDS_PER_CELL.get(learner.source, 1e-6) if learner.is_built_in else 1e-6
        task = Task(
            key=digest(lesson_key, self._content(recipe.columns, sitting.test)),
            label=f"{recipe.strategy.id} for {sitting.name}",
            job=lambda _: partial(jobs.fit, learner, lesson, sitting.test),
            fits=learner.fits,
            seconds=learner.fits * (0.005 + rate * len(sitting.train) * (len(recipe.columns) + 2)),
        )
        if not recipe.model.trains_on_costs:
            return self.add(task)
        bags = replace(
            task,
            key=digest("bags", lesson_key),
            job=lambda _: partial(jobs.bag, learner, lesson),
            fits=treatments.BAGS,
            seconds=task.seconds * treatments.BAGS * 0.7,
        )
        return self.add(self._on_costs(recipe, learner, sitting, task, bags))

    def _on_costs(self, recipe: Recipe, learner: Learner, sitting: Sitting, plain: Task, bags: Task) -> Task:
        """The refit of `weights` or `metacost`, whose labels are actions."""
        loss = partial(self.loss, recipe.scenario, sitting.train, sitting.period)
        metacost = recipe.model.cost_sensitive == "metacost"
        actor = replace(learner, classes=len(recipe.scenario.costs.action_names))

        def job(results: Results) -> Job:
            weight = self._weight(sitting)
            if metacost:
                labels = loss().best(results[bags.key])
            else:
                outcome = self.history.records.outcome[sitting.train]
                labels, weight = treatments.weighted(cast(ClassLoss, loss()), outcome, weight)
            return partial(jobs.fit, actor, Lesson(recipe.columns, sitting.train, labels, weight), sitting.test)

        key = digest(plain.key, recipe.model.cost_sensitive, loss().table)
        return replace(plain, key=key, job=job, wave=int(metacost), needs=(bags,) if metacost else ())
