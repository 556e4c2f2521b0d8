"""One way to fit and predict, whichever estimator does the work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline

from npvplan.decision import builtin, custom
from npvplan.decision.encoding import encode
from npvplan.decision.loss import LEVELS
from npvplan.decision.sample import Examples, Sample
from npvplan.errors import UserError
from npvplan.scenario import Costs, Model
from npvplan.scenario.models import BUILT_IN
from npvplan.scenario.strategies import CONSTANT

Predictor = Callable[[Sample], np.ndarray]
_CHUNK = 200_000


@dataclass(frozen=True)
class Learner:
    source: Any  # a built-in name, an import path or an estimator
    params: dict[str, Any]
    classes: int  # 0 for a quantity
    quantiles: bool
    seed: int

    @classmethod
    def of(cls, model: Model, costs: Costs, seed: int) -> "Learner":
        classes = len(costs.class_names)
        learner = cls(model.learner, model.params, classes, costs.form == "over_under", seed)
        try:
            learner._estimator(examples=100)  # so that a wrong path or setting is refused before any fit
        except ValueError as error:
            raise UserError(str(error)) from error
        return learner

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.source, str) and self.source in (*BUILT_IN, CONSTANT)

    @property
    def reads_names(self) -> bool:
        return isinstance(self.source, Pipeline)

    @property
    def fits(self) -> int:
        """How many estimators one `fit` trains."""
        return 4 if self.quantiles else 1

    def fit(self, examples: Examples) -> Predictor:
        """The predictor gives predictions as the loss model takes them."""
        if self.quantiles:
            return _with_quantiles(replace(self, quantiles=False), examples)
        encoder, inputs = self._encoded(examples, weighted=_varies(examples.weight))
        predict = self._fitted(inputs, examples.outcome, examples.weight)

        def in_chunks(sample: Sample) -> np.ndarray:
            starts = range(0, len(sample), _CHUNK)
            return np.concatenate([predict(encoder(sample.take(slice(at, at + _CHUNK)))) for at in starts])

        return in_chunks

    def resampled(self, examples: Examples, draws: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """For each draw (how often each example is in it), a fit on it and its predictions for all the examples."""
        _, inputs = self._encoded(examples, weighted=True)
        for counts in draws:
            rows = np.flatnonzero(counts) if self.is_built_in else np.repeat(np.arange(len(counts)), counts)
            weight = examples.weight[rows] * (counts[rows] if self.is_built_in else 1)
            yield self._fitted(_rows(inputs, rows), examples.outcome[rows], weight)(inputs)

    def _encoded(self, examples: Examples, weighted: bool) -> tuple[Callable[[Sample], Any], Any]:
        if self.reads_names:
            return Sample.frame, examples.sample.frame()
        outcome = examples.outcome[:, None]
        targets = outcome if self.classes <= 2 else (outcome == np.arange(self.classes)).astype(np.float32)
        style = builtin.style(self.source, len(outcome), weighted) if self.is_built_in else "plain"
        return encode(examples.sample, targets, style, self.seed)

    def _estimator(self, examples: int) -> Any:
        if self.is_built_in:
            fresh = builtin.estimator(self.source, not self.classes, examples)
        else:
            fresh = custom.estimator(self.source, not self.classes)
        return custom.configured(fresh, self.params, self.seed)

    def _fitted(self, inputs: Any, outcome: np.ndarray, weight: np.ndarray) -> Callable[[Any], np.ndarray]:
        estimator = self._estimator(len(outcome))
        argument = custom.weight_argument(estimator) if _varies(weight) else None
        if _varies(weight) and argument is None:  # it takes no weights, so draw examples in proportion to them
            rows = np.random.default_rng(self.seed).choice(len(weight), len(weight), p=weight / weight.sum())
            inputs, outcome, weight = _rows(inputs, rows), outcome[rows], np.ones(len(rows))
        elif not weight.all():
            rows = np.flatnonzero(weight)
            inputs, outcome, weight = _rows(inputs, rows), outcome[rows], weight[rows]
        if not self.classes:
            self._train(estimator, inputs, outcome, weight, argument)
            return lambda rows: _checked(np.reshape(estimator.predict(rows), (-1, 1)))
        counts = np.bincount(outcome.astype(np.intp), minlength=self.classes)
        seen, labels = np.flatnonzero(counts), (np.cumsum(counts > 0) - 1)[outcome.astype(np.intp)]
        spread = np.eye(self.classes, dtype=np.float32)[seen]
        if len(seen) == 1:
            return lambda rows: np.repeat(spread, len(rows), axis=0)
        if (
            not hasattr(estimator, "predict_proba")
            and hasattr(estimator, "decision_function")
            and counts[seen].min() >= 3
        ):
            estimator, argument = CalibratedClassifierCV(estimator, cv=3, ensemble=False), argument and "sample_weight"
        self._train(estimator, inputs, labels, weight, argument)
        if hasattr(estimator, "predict_proba"):
            return lambda rows: _checked(estimator.predict_proba(rows)) @ spread
        return lambda rows: spread[np.ravel(estimator.predict(rows)).astype(np.intp)]

    def _train(self, estimator: Any, inputs: Any, labels: np.ndarray, weight: np.ndarray, argument: str | None) -> None:
        """`argument` is the name under which to pass the weights, if at all."""
        weight = weight / weight.mean()
        if self.is_built_in:
            builtin.train(self.source, estimator, inputs, labels, weight if argument else None, self.params.keys())
        else:
            estimator.fit(inputs, labels, **({argument: weight} if argument else {}))


def _varies(weight: np.ndarray) -> bool:
    return bool(weight.min() < weight.max())


def _rows(inputs: Any, rows: np.ndarray) -> Any:
    return inputs.take(rows, axis=0)


def _checked(prediction: np.ndarray) -> np.ndarray:
    prediction = np.asarray(prediction, dtype=np.float32)
    if not np.isfinite(prediction).all():
        raise ValueError("the estimator predicted NaN or infinity")
    return prediction


def _with_quantiles(learner: Learner, examples: Examples) -> Predictor:
    """The mean, plus a learnt scale times the quantiles of the scaled errors on examples held out from their fit."""
    centre = learner.fit(examples)
    guess = np.full(len(examples.outcome), np.average(examples.outcome, weights=examples.weight))
    half = np.random.default_rng(learner.seed).permutation(len(guess)) % 2 == 0
    if len(guess) >= 4 and examples.sample.columns:
        for held in (half, ~half):
            guess[held] = learner.fit(examples.take(~held))(examples.sample.take(held))[:, 0]
    error = examples.outcome - guess
    floor = 0.05 * np.abs(error).mean() + 1e-12
    sizer = Learner("tree", {"min_samples_leaf": max(30, len(guess) // 50)}, 0, False, learner.seed)
    size = sizer.fit(Examples(examples.sample.beside(guess[:, None]), np.abs(error), examples.weight))

    def scale(sample: Sample, mean: np.ndarray) -> np.ndarray:
        return np.maximum(size(sample.beside(mean[:, None]))[:, 0], floor)

    shape = np.quantile(error / scale(examples.sample, guess), LEVELS, weights=examples.weight, method="inverted_cdf")

    def predict(sample: Sample) -> np.ndarray:
        mean = centre(sample)
        return np.column_stack([mean, mean + scale(sample, mean[:, 0])[:, None] * shape]).astype(np.float32)

    return predict
