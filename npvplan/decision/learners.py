"""This module gives every estimator, built in or the user's own, one interface for fitting and predicting."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier, DummyRegressor

from npvplan.decision import boosters, builtin, custom, wrappers
from npvplan.decision.encoding import encode
from npvplan.decision.failures import blaming_the_estimator
from npvplan.decision.loss import LEVELS
from npvplan.decision.sample import Examples, Sample
from npvplan.errors import UserError
from npvplan.scenario import Costs
from npvplan.scenario.models import BUILT_IN

Predictor = Callable[[Sample], np.ndarray]
"""A fitted learner. `Learner.fit` describes the array that it returns."""

_Blame = Callable[[], AbstractContextManager[None]]
_CHUNK = 200_000  # rows that are encoded and predicted at once, to bound the memory


@dataclass(frozen=True)
class Learner:
    """A recipe for a model: which estimator to fit, with which settings, and what it is to predict."""

    source: Any  # a built-in name, an import path or an estimator
    params: dict[str, Any]
    classes: int  # 0 for a quantity
    quantiles: bool
    seed: int
    has_user_params: bool = False  # whether `params` came from the user, who can then mend a fit that fails

    @classmethod
    def of(cls, source: Any, params: dict[str, Any], costs: Costs, seed: int) -> "Learner":
        """Return the learner that predicts what these costs need. A wrong import path or setting is refused here."""
        classes = len(costs.class_names)
        learner = cls(source, params, classes, costs.needs_quantiles, seed, has_user_params=bool(params))
        try:
            learner._estimator(examples=100)  # so that a wrong path or setting is refused before any fit
        except ValueError as error:
            raise UserError(str(error)) from error
        return learner

    @property
    def is_built_in(self) -> bool:
        """Whether the learner is one of npvplan's own, rather than a user's estimator."""
        return isinstance(self.source, str) and self.source in (*BUILT_IN, builtin.CONSTANT, *builtin.LINEAR)

    @property
    def for_floors(self) -> "Learner":
        """The learner to use where a cut-off is set on earlier fits' probabilities, to meet a floor.

        A curve may be almost flat at the cut-off, and the least change in the next fit then moves many records over it.
        """
        return replace(self, source=builtin.STRAIGHT) if self.is_built_in and self.source == builtin.ADDITIVE else self

    @cached_property
    def reads_names(self) -> bool:
        """Whether the estimator is or wraps a `Pipeline`, and so gets named, raw columns and not an encoded matrix."""
        return wrappers.reads_names(self.source)

    @property
    def chooses(self) -> bool:
        """Whether it is a user's classifier, whose `predict` need not give the class that it finds likeliest."""
        return bool(self.classes) and not self.is_built_in

    @property
    def fits(self) -> int:
        """The number of estimators that one call of `fit` trains."""
        return 4 if self.quantiles else 1

    def fit(self, examples: Examples, with_choice: bool = False) -> Predictor:
        """Train on the examples, and return a function from a sample to its float32 predictions.

        The predictions are (rows, classes) probabilities, or (rows, 1) means for a quantity. With `quantiles`, each
        mean is followed by the quantiles at `LEVELS`. The function can be pickled if the estimator can, and a row's
        prediction does not depend on the other rows of the sample. `with_choice` adds a last column to a classifier's
        probabilities, which holds the index of the class that the estimator's own `predict` gives.
        """
        if self.quantiles:
            return _fit_quantiles(replace(self, quantiles=False), examples)
        encoder, inputs = self._encoded(examples, weighted=_varies(examples.weight))
        return _EncodedModel(encoder, self._fitted(inputs, examples.outcome, examples.weight, with_choice))

    def resampled(self, examples: Examples, draws: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Fit on each bootstrap draw, and yield that fit's predictions for all the examples, as bagging needs.

        A draw holds the number of times that each example is in it. The examples are encoded once for all draws.
        """
        _, inputs = self._encoded(examples, weighted=True)
        for counts in draws:
            rows = np.flatnonzero(counts) if self.is_built_in else np.repeat(np.arange(len(counts)), counts)
            weight = examples.weight[rows] * (counts[rows] if self.is_built_in else 1)
            yield self._fitted(_rows(inputs, rows), examples.outcome[rows], weight)(inputs)

    def _encoded(self, examples: Examples, weighted: bool) -> tuple[Callable[[Sample], Any], Any]:
        """Return a fitted encoder, and the inputs to train on."""
        if self.reads_names:
            return Sample.frame, examples.sample.frame()
        outcome = examples.outcome[:, None]
        targets = outcome if self.classes <= 2 else (outcome == np.arange(self.classes)).astype(np.float32)
        per_column = events(examples.outcome, self.classes) / max(len(examples.sample.columns), 1)
        encoding = builtin.encoding(self.source, len(outcome), weighted, per_column) if self.is_built_in else "imputed"
        return encode(examples.sample, targets, encoding, self.seed)

    def _estimator(self, examples: int) -> Any:
        if self.is_built_in:
            fresh = builtin.estimator(self.source, not self.classes, examples)
        else:
            fresh = custom.estimator(self.source, not self.classes)
        return custom.configured(fresh, self.params, self.seed)

    def _fitted(
        self, inputs: Any, outcome: np.ndarray, weight: np.ndarray, with_choice: bool = False
    ) -> Callable[[Any], np.ndarray]:
        """Train a new estimator on encoded inputs, and return a function from such inputs to predictions."""
        estimator = self._estimator(len(outcome))
        weighted = _varies(weight) and bool(wrappers.weight_arguments(estimator))
        if _varies(weight) and not weighted:  # it takes no weights, so draw examples in proportion to them
            rows = np.random.default_rng(self.seed).choice(len(weight), len(weight), p=weight / weight.sum())
            inputs, outcome, weight = _rows(inputs, rows), outcome[rows], np.ones(len(rows))
        elif not weight.all():
            rows = np.flatnonzero(weight)
            inputs, outcome, weight = _rows(inputs, rows), outcome[rows], weight[rows]
        if not self.classes:
            return _QuantityModel(self._train(estimator, inputs, outcome, weight, weighted), self._blame)
        counts = np.bincount(outcome.astype(np.intp), minlength=self.classes)
        seen, labels = np.flatnonzero(counts), (np.cumsum(counts > 0) - 1)[outcome.astype(np.intp)]
        one_hot = np.eye(self.classes, dtype=np.float32)[seen]
        if len(seen) == 1:
            return _SingleClassModel(np.column_stack([one_hot, seen]).astype(np.float32) if with_choice else one_hot)
        has_only_scores = not hasattr(estimator, "predict_proba") and hasattr(estimator, "decision_function")
        if has_only_scores and counts[seen].min() >= 3:
            calibrated = CalibratedClassifierCV(estimator, cv=3, ensemble=False)
            model = self._train(calibrated, inputs, labels, weight, weighted)
            chooser = model.calibrated_classifiers_[0].estimator  # fitted on all the examples
        else:
            model = chooser = self._train(estimator, inputs, labels, weight, weighted)
        return _ClassModel(model, one_hot, chooser if with_choice else None, self._blame)

    def _train(self, estimator: Any, inputs: Any, labels: np.ndarray, weight: np.ndarray, weighted: bool) -> Any:
        """Fit the estimator and return the model. It is given the weights only if `weighted`."""
        weight = weight / weight.mean()
        if self.is_built_in:
            used = weight if weighted else None
            with self._blame():
                return builtin.train(self.source, estimator, inputs, labels, used, self.params.keys())
        if boosters.refuses_as_constant(estimator, inputs, labels):
            estimator = DummyClassifier() if self.classes else DummyRegressor()
        weights = dict.fromkeys(wrappers.weight_arguments(estimator) if weighted else (), weight)
        with self._blame(), warnings.catch_warnings():
            if len(weights) > 1:  # a calibrator warns that its pipeline gets none, unaware of the further argument
                warnings.filterwarnings("ignore", "Since Pipeline does not appear to accept sample_weight")
            estimator.fit(inputs, labels, **weights)
        return estimator

    @property
    def _blame(self) -> _Blame:
        """What surrounds calls to the estimator. If a built-in learner fails on its own settings, the fault is ours."""
        return blaming_the_estimator if self.has_user_params or not self.is_built_in else nullcontext


@dataclass(frozen=True)
class _EncodedModel:
    """A fitted encoder, followed by the model that was trained on its output."""

    encoder: Callable[[Sample], Any]
    model: Callable[[Any], np.ndarray]

    def __call__(self, sample: Sample) -> np.ndarray:
        chunks = (sample.take(slice(start, start + _CHUNK)) for start in range(0, len(sample), _CHUNK))
        return np.concatenate([self.model(self.encoder(chunk)) for chunk in chunks])


@dataclass(frozen=True)
class _QuantityModel:
    """A fitted regressor, whose predictions have the shape (rows, 1)."""

    estimator: Any
    blame: _Blame

    def __call__(self, inputs: Any) -> np.ndarray:
        with self.blame():
            return _checked(np.reshape(_answer(self.estimator, "predict", inputs), (len(inputs), 1)))


@dataclass(frozen=True)
class _ClassModel:
    """A fitted classifier, which gives (rows, classes) probabilities, with zero for a class that it never saw."""

    estimator: Any
    one_hot: np.ndarray  # (classes seen in training, all classes)
    chooser: Any  # the estimator whose `predict` fills a further column, or None
    blame: _Blame

    def __call__(self, inputs: Any) -> np.ndarray:
        if hasattr(self.estimator, "predict_proba"):
            with self.blame():
                probabilities = _checked(_answer(self.estimator, "predict_proba", inputs)) @ self.one_hot
        else:
            probabilities = self.one_hot[self._labels(self.estimator, inputs)]
        if self.chooser is None:
            return probabilities
        choice = self.one_hot.argmax(axis=1)[self._labels(self.chooser, inputs)]
        return np.column_stack([probabilities, choice.astype(np.float32)])

    def _labels(self, estimator: Any, inputs: Any) -> np.ndarray:
        """Return the label that `predict` gives each row, which is an index into the classes seen in training."""
        with self.blame():
            labels = np.reshape(_answer(estimator, "predict", inputs), len(inputs)).astype(float)
            if not np.isin(labels, np.arange(len(self.one_hot))).all():
                raise ValueError("the estimator predicted something other than the classes that it was fitted on")
        return labels.astype(np.intp)


@dataclass(frozen=True)
class _SingleClassModel:
    """The model for examples that are all of one class, which it predicts with certainty."""

    prediction: np.ndarray  # one row

    def __call__(self, inputs: Any) -> np.ndarray:
        return np.repeat(self.prediction, len(inputs), axis=0)


def events(outcome: np.ndarray, classes: int) -> int:
    """Return how many examples limit what can be learnt: those outside the commonest class, or all for a quantity."""
    return len(outcome) - (int(np.bincount(outcome.astype(np.intp), minlength=1).max()) if classes else 0)


def _varies(weight: np.ndarray) -> bool:
    return bool(weight.min() < weight.max())


def _rows(inputs: Any, rows: np.ndarray) -> Any:
    return inputs.take(rows, axis=0)


def _answer(estimator: Any, method: str, inputs: Any) -> Any:
    return getattr(estimator, method)(inputs, **boosters.prediction_arguments(estimator))


def _checked(prediction: np.ndarray) -> np.ndarray:
    prediction = np.asarray(prediction, dtype=np.float32)
    if not np.isfinite(prediction).all():
        raise ValueError("the estimator predicted NaN or infinity")
    return prediction


@dataclass(frozen=True)
class _ErrorScale:
    """A model of each row's absolute error, from its columns and its predicted mean."""

    model: Predictor
    floor: float

    def __call__(self, sample: Sample, mean: np.ndarray) -> np.ndarray:
        return np.maximum(self.model(sample.beside(mean[:, None]))[:, 0], self.floor)


@dataclass(frozen=True)
class _QuantileModel:
    """A location-scale model: each quantile is the row's mean plus its scale times a quantile of the scaled errors."""

    mean: Predictor
    scale: _ErrorScale
    error_quantiles: np.ndarray  # (len(LEVELS),)

    def __call__(self, sample: Sample) -> np.ndarray:
        mean = self.mean(sample)  # (rows, 1)
        quantiles = mean + self.scale(sample, mean[:, 0])[:, None] * self.error_quantiles
        return np.column_stack([mean, quantiles]).astype(np.float32)


def _fit_quantiles(learner: Learner, examples: Examples) -> _QuantileModel:
    """Fit a location-scale model. Its errors are cross-fitted on two halves, since in-sample ones are too small."""
    mean = learner.fit(examples)
    count = len(examples.outcome)
    out_of_fold = np.full(count, np.average(examples.outcome, weights=examples.weight))
    half = np.random.default_rng(learner.seed).permutation(count) % 2 == 0
    if count >= 4 and examples.sample.columns:
        for held_out in (half, ~half):
            out_of_fold[held_out] = learner.fit(examples.take(~held_out))(examples.sample.take(held_out))[:, 0]
    error = examples.outcome - out_of_fold
    tree = Learner("tree", {"min_samples_leaf": max(30, count // 50)}, classes=0, quantiles=False, seed=learner.seed)
    absolute_errors = Examples(examples.sample.beside(out_of_fold[:, None]), np.abs(error), examples.weight)
    scale = _ErrorScale(tree.fit(absolute_errors), floor=0.05 * np.abs(error).mean() + 1e-12)
    scaled = error / scale(examples.sample, out_of_fold)
    return _QuantileModel(mean, scale, np.quantile(scaled, LEVELS, weights=examples.weight, method="inverted_cdf"))
