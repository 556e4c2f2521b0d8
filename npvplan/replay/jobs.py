"""The work that a core does. A job names its columns and rows; the data travels apart, once."""

from dataclasses import dataclass

import numpy as np

from npvplan.decision.learners import Learner
from npvplan.decision.loss import Loss
from npvplan.decision.sample import Examples
from npvplan.decision.treatments import bagged
from npvplan.evi import learnt
from npvplan.history.history import Column
from npvplan.replay.tasks import Store
from npvplan.scenario.models import Treatment


@dataclass(frozen=True)
class Lesson:
    """What a fit learns from. Labels and weights are the records' own unless given."""

    columns: dict[str, Column]
    rows: np.ndarray
    labels: np.ndarray | None = None
    weight: np.ndarray | None = None

    def examples(self, store: Store) -> Examples:
        return Examples(
            store.sample(self.columns, self.rows),
            store.outcome[self.rows] if self.labels is None else self.labels,
            store.weight[self.rows] if self.weight is None else self.weight,
        )


def fit(learner: Learner, lesson: Lesson, test: np.ndarray, store: Store) -> np.ndarray:
    return learner.fit(lesson.examples(store))(store.sample(lesson.columns, test))


def bag(learner: Learner, lesson: Lesson, store: Store) -> np.ndarray:
    return bagged(learner, lesson.examples(store))


@dataclass(frozen=True)
class Predicted:
    rows: np.ndarray
    loss: Loss
    prediction: np.ndarray


@dataclass(frozen=True)
class Appraisal:
    """Learns the gain of a look-up from `past`, and gives it for `present`."""

    columns: dict[str, Column]
    treatment: Treatment
    past: Predicted
    looked_up: np.ndarray
    present: Predicted
    seed: int

    def __call__(self, store: Store) -> np.ndarray:
        past, present = (
            learnt.Cases(store.sample(self.columns, part.rows), part.loss, part.prediction, self.treatment)
            for part in (self.past, self.present)
        )
        rows = self.past.rows
        return learnt.learn(learnt.Evidence(past, self.looked_up, store.outcome[rows], store.weight[rows]), self.seed)(
            present
        )
