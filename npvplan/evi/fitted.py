"""A strategy's fitted models, which predict new records and say what each further look-up promises for them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.decision.learners import Predictor
from npvplan.decision.loss import Loss
from npvplan.decision.sample import Sample
from npvplan.decision.strategies import Asked, Step
from npvplan.evi import learnt
from npvplan.evi.answers import Predicted, after_asking, hit_pattern
from npvplan.evi.waterfall import Precedents, Prospect, Segments, in_segments, later_steps, segment_inputs
from npvplan.history.history import Column
from npvplan.scenario.models import Treatment

Series = Mapping[Column, pd.Series]  # some records' columns, ours and the vendors'


def _sample(series: Series, columns: dict[str, Column], rows: np.ndarray) -> Sample:
    return Sample({name: series[column] for name, column in columns.items()}, rows)


@dataclass(frozen=True)
class FittedLearner:
    """A fitted learner, with the columns that it reads."""

    predictor: Predictor
    columns: dict[str, Column]
    with_choice: bool
    acts_on_choices: bool

    def __call__(self, series: Series, rows: np.ndarray) -> Predicted:
        """Predicts some rows."""
        return Predicted.of(self.predictor(_sample(series, self.columns, rows)), self.with_choice, self.acts_on_choices)


@dataclass(frozen=True)
class FittedStep:
    """What predicts the gain of one step."""

    gain: learnt.GainModel
    columns: dict[str, Column]
    hit_rates: learnt.HitRates
    segments: Segments | None  # None if no step can follow it


@dataclass(frozen=True)
class FittedForecast:
    """The fits that the replay makes before one batch, kept as functions."""

    order: tuple[str, ...]  # the vendors that are targeted
    treatment: Treatment
    has_classes: bool
    base: FittedLearner
    informed: dict[Asked, tuple[FittedLearner, FittedLearner]]  # with each set of those vendors, and the control
    steps: dict[Step, FittedStep]
    precedents: Precedents | None

    def predicted(self, series: Series, size: int, hits: Mapping[str, np.ndarray]) -> Predicted:
        """Predicts records about which the vendors in `hits` have been asked."""

        def informed(found: Asked, rows: np.ndarray) -> tuple[Predicted, Predicted]:
            rich, control = self.informed[found]
            return rich(series, rows), control(series, rows)

        return after_asking(self.base(series, np.arange(size)), hits, informed, self.has_classes)

    def prospects(
        self,
        series: Series,
        loss: Loss,
        predicted: Predicted,
        hits: Mapping[str, np.ndarray],
        askable: Mapping[str, np.ndarray],
    ) -> dict[Step, Prospect]:
        """Returns what each step that is still open promises for those records."""
        rows, found = np.arange(len(predicted.values)), {}
        pattern = hit_pattern(hits, len(rows))
        standing = loss, predicted, self.treatment, pattern if hits else None
        for step in later_steps(self.order, frozenset(hits)):
            fitted = self.steps[step]
            gain = fitted.gain(learnt.BeforeLookup(_sample(series, fitted.columns, rows), *standing))
            found[step] = fitted.hit_rates.prospect(gain, pattern, askable[step.vendor])
        if sorting := {step: segments for step in found if (segments := self.steps[step].segments)}:
            inputs = segment_inputs(learnt.position(*standing), list(found.values()))
            found |= {step: in_segments(found[step], segments(inputs)) for step, segments in sorting.items()}
        return found
