"""This module sets up a user's own estimator, given as an import path or as a Python object."""

import importlib
import inspect
from typing import Any

from sklearn.base import clone

from npvplan.decision import boosters, wrappers
from npvplan.errors import UserError, suggest


def estimator(learner: Any, quantity: bool) -> Any:
    """Return an unfitted estimator, checked to be a regressor for a `quantity` and a classifier otherwise.

    The scenario has already checked that an import path is in an allowed package.
    """
    try:
        fresh = _estimator_class(learner)() if isinstance(learner, str) else clone(learner)
    except TypeError as error:
        raise UserError(f"the estimator cannot be set up: {error}. Pass a ready one from Python.") from error
    wanted, kind = "regressor" if quantity else "classifier", wrappers.kind_of(fresh)
    is_undeclared = kind is None and hasattr(fresh, "predict") and not boosters.library_of(fresh)
    if kind != wanted and not is_undeclared:
        raise UserError(f"{type(fresh).__name__} is not a {wanted}, as these costs need.")
    return fresh


def _estimator_class(path: str) -> Any:
    module_name, _, name = path.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except (ImportError, OSError) as error:  # a booster raises the second if its OpenMP library is missing
        raise UserError(f"{module_name!r} cannot be imported: {error}. Check the path, or install it.") from None
    found = getattr(module, name, None)
    if found is None:
        raise UserError(f"{module_name} has no {name!r}. {suggest(name, getattr(module, '__all__', ()))}")
    if not inspect.isclass(found) or not all(hasattr(found, method) for method in ("fit", "predict", "get_params")):
        raise UserError(f"{path} is not an estimator class with fit and predict. Name one, such as sklearn.svm.SVC.")
    return found


def configured(fresh: Any, params: dict[str, Any], seed: int) -> Any:
    """Apply the user's `params` to an estimator, and put `seed` in each `random_state` that is left unset.

    A booster, wherever it is inside the estimator, also gets the settings that keep it silent and on one thread.
    """
    settings = fresh.get_params()
    if type(fresh).__module__.startswith("sklearn.") and (unknown := [key for key in params if key not in settings]):
        raise UserError(f"{type(fresh).__name__} has no setting {unknown[0]!r}. {suggest(unknown[0], settings)}")
    fresh.set_params(**{key: clone(value, safe=False) for key, value in params.items()})
    for part in wrappers.parts(fresh):
        if boosters.library_of(part):
            part.set_params(**boosters.defaults(part, seed))
        else:
            unset = (key for key, value in part.get_params(deep=False).items() if value is None)
            part.set_params(**{key: seed for key in unset if key.endswith("random_state")})
    return fresh
