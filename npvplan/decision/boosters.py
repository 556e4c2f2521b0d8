"""This module makes LightGBM, XGBoost and CatBoost fit as scikit-learn does here: silent, seeded and on one thread."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_SEED = object()  # stands for the scenario's seed
# Each default is listed under all the names of its setting, and is set by the first unless the user gave any of them.
_DEFAULTS: dict[str, dict[tuple[str, ...], Any]] = {
    "lightgbm": {
        ("verbose", "verbosity"): -1,
        ("n_jobs", "num_threads", "num_thread", "nthread", "nthreads"): 1,
        ("random_state", "seed", "random_seed"): _SEED,
        ("deterministic",): True,
        ("force_col_wise", "force_row_wise"): True,  # it would otherwise choose between the two by timing them
    },
    "xgboost": {("n_jobs", "nthread"): 1, ("random_state", "seed"): _SEED},
    "catboost": {
        ("logging_level", "verbose", "verbose_eval", "silent"): "Silent",
        ("thread_count",): 1,
        ("random_seed", "random_state"): _SEED,
        ("allow_writing_files", "train_dir", "save_snapshot"): False,
    },
}


def library_of(estimator: Any) -> str | None:
    """Return the name of the boosting library that defines the estimator's class or one of its bases, if any does."""
    packages = (kind.__module__.partition(".")[0] for kind in type(estimator).__mro__)
    return next((package for package in packages if package in _DEFAULTS), None)


def defaults(booster: Any, seed: int) -> dict[str, Any]:
    """Return our values for those settings of a booster that the user has left unset."""
    given = {name for name, value in booster.get_params().items() if value is not None}
    wanted = _DEFAULTS[str(library_of(booster))].items()
    return {names[0]: seed if value is _SEED else value for names, value in wanted if given.isdisjoint(names)}


def prediction_arguments(estimator: Any) -> Mapping[str, Any]:
    """Return the arguments that hold a prediction to the threads of the fit. CatBoost would take every core."""
    if library_of(estimator) != "catboost" or not type(estimator).__module__.startswith("catboost"):
        return {}  # a subclass may take other arguments
    return {"thread_count": estimator.get_params().get("thread_count", -1)}


def refuses_as_constant(estimator: Any, inputs: Any, labels: np.ndarray) -> bool:
    """Tell whether this is CatBoost with constant inputs or labels. It stops there, where others predict the mean."""
    if library_of(estimator) != "catboost":
        return False
    return bool((labels == labels[0]).all() or (inputs == inputs[0]).all())
