"""This module looks inside estimators that wrap others, such as pipelines, calibrators, searches and ensembles."""

import inspect
from collections.abc import Iterator
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier, BaggingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RANSACRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

_WEIGHT = "sample_weight"
_NOT_GIVEN_THE_INPUT = ("final_estimator", "transformer")  # of a stack, and of a transformed target
# These turn their input into a matrix of numbers before the estimator inside sees it.
_DROP_NAMES = (AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier, BaggingRegressor, RANSACRegressor)


def is_estimator(value: Any) -> bool:
    """Tell whether a value is an estimator, as opposed to a class or a plain setting."""
    return not isinstance(value, type) and hasattr(value, "fit") and hasattr(value, "get_params")


def kind_of(estimator: Any) -> str | None:
    """Return what the estimator says that it is, such as "classifier", or None if it does not say."""
    try:
        return get_tags(estimator).estimator_type
    except AttributeError:  # it, or the estimator that it wraps, is older than scikit-learn's tags
        return getattr(estimator, "_estimator_type", None)


def parts(estimator: Any) -> Iterator[Any]:
    """Yield the estimator and every one inside it, at any depth. One that is frozen is never fitted, so is left out."""
    if not isinstance(estimator, FrozenEstimator):
        yield estimator
        for _, child in _children(estimator):
            yield from parts(child)


def reads_names(estimator: Any) -> bool:
    """Tell whether the estimator is a `Pipeline`, or hands its input to one, and so encodes its own columns."""
    if isinstance(estimator, Pipeline):
        return True
    if not is_estimator(estimator) or isinstance(estimator, _DROP_NAMES):
        return False
    return any(reads_names(child) for name, child in _children(estimator) if name not in _NOT_GIVEN_THE_INPUT)


def weight_arguments(estimator: Any) -> tuple[str, ...]:
    """Return the arguments of `fit` that bring weights to every part that learns, or none if they cannot all be."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return tuple(f"{name}__{inner}" for inner in weight_arguments(last))
    if isinstance(estimator, FrozenEstimator):
        return (_WEIGHT,)  # it learns nothing, and ignores its arguments
    if _WEIGHT not in inspect.signature(estimator.fit).parameters:
        return ()
    learners = [child for _, child in _children(estimator) if _predicts(child)]
    if all(weight_arguments(child) == (_WEIGHT,) for child in learners):
        return (_WEIGHT,)
    if isinstance(estimator, CalibratedClassifierCV) and (inner := weight_arguments(estimator.estimator)):
        return tuple(dict.fromkeys((_WEIGHT, *inner)))  # it hands any further arguments to its estimator
    return ()


def _predicts(estimator: Any) -> bool:
    return hasattr(estimator, "predict") or kind_of(estimator) in ("classifier", "regressor")


def _children(estimator: Any) -> Iterator[tuple[str, Any]]:
    """Yield each estimator that is a setting of this one, alone or in a list of named ones, with the setting's name."""
    for name, value in estimator.get_params(deep=False).items():
        entries = value if isinstance(value, list | tuple) else ()
        named = (entry[1] for entry in entries if isinstance(entry, tuple) and len(entry) > 1)
        yield from ((name, child) for child in (value, *named) if is_estimator(child))
