"""This module sets up a user's own estimator, given as an import path or as a Python object."""

import importlib
import inspect
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from npvplan.errors import UserError, suggest


def estimator(learner: Any, quantity: bool) -> Any:
    """Return an unfitted estimator, checked to be a regressor for a `quantity` and a classifier otherwise.

    The scenario has already checked that an import path is in an allowed package.
    """
    try:
        fresh = _estimator_class(learner)() if isinstance(learner, str) else clone(learner)
    except TypeError as error:
        raise UserError(f"the estimator cannot be set up: {error}. Pass a ready one from Python.") from error
    if not hasattr(fresh, "predict") or (isinstance(fresh, BaseEstimator) and _other_kind(fresh, quantity)):
        raise UserError(
            f"{type(fresh).__name__} is not a {'regressor' if quantity else 'classifier'}, as these costs need."
        )
    return fresh


def _other_kind(fresh: Any, quantity: bool) -> bool:
    return bool(is_classifier(fresh) if quantity else is_regressor(fresh))


def _estimator_class(path: str) -> Any:
    module_name, _, name = path.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except ImportError as error:
        raise UserError(f"{module_name!r} cannot be imported: {error}. Check the path, or install it.") from None
    found = getattr(module, name, None)
    if found is None:
        raise UserError(f"{module_name} has no {name!r}. {suggest(name, getattr(module, '__all__', ()))}")
    if not inspect.isclass(found) or not all(hasattr(found, method) for method in ("fit", "predict", "get_params")):
        raise UserError(f"{path} is not an estimator class with fit and predict. Name one, such as sklearn.svm.SVC.")
    return found


def configured(fresh: Any, params: dict[str, Any], seed: int) -> Any:
    """Apply the user's `params` to an estimator, and put `seed` in each `random_state` that is left unset."""
    settings = fresh.get_params()
    open_seeds = {key: seed for key, value in settings.items() if key.endswith("random_state") and value is None}
    if type(fresh).__module__.startswith("sklearn.") and (unknown := [key for key in params if key not in settings]):
        raise UserError(f"{type(fresh).__name__} has no setting {unknown[0]!r}. {suggest(unknown[0], settings)}")
    return fresh.set_params(**open_seeds | params)


def weight_argument(fresh: Any) -> str | None:
    """Return the name of the argument by which the estimator's `fit` takes weights, or None if it takes none."""
    if isinstance(fresh, Pipeline):
        name, last = fresh.steps[-1]
        inner = weight_argument(last)
        return inner and f"{name}__{inner}"
    return "sample_weight" if "sample_weight" in inspect.signature(fresh.fit).parameters else None
