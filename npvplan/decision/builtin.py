"""This module defines the built-in learners: scikit-learn's estimators, set to give probabilities fit to act on."""

import math
import warnings
from collections.abc import Set
from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from npvplan.decision import boosting, trees
from npvplan.decision.encoding import Encoding

CONSTANT = "constant"  # the learner that sees no column
ADDITIVE = "additive"  # the learner that calibrates a score, and lays a vendor's columns over it
STRAIGHT = "straight"  # the same, but it never bends
LINEAR = ("logistic", "linear", ADDITIVE, STRAIGHT)
_EVENTS_TO_BEND = 150  # for each column
_BIN_FROM = 8_000  # from this many examples, trees split on coarse bins, which sort faster
_STOPPING_SETTINGS = {"max_iter", "early_stopping", "tol", "n_iter_no_change", "validation_fraction", "scoring", "loss"}


def is_linear(learner: object) -> bool:
    """Tell whether a scenario's `learner` is one of the built-in regressions, which need the fewest records."""
    return isinstance(learner, str) and learner in LINEAR


def estimator(name: str, quantity: bool, examples: int) -> Any:
    """Return the unfitted estimator of a built-in learner: a regressor for a `quantity`, or else a classifier.

    Leaves grow with the number of `examples`, so that a small table can still be split and a large one is not
    overfitted.
    """
    leaf = int(np.clip(math.sqrt(examples) / 3, 2, 100))
    match ("linear" if quantity else "logistic") if name in (ADDITIVE, STRAIGHT) else name:
        case "tree":
            return (DecisionTreeRegressor if quantity else DecisionTreeClassifier)(min_samples_leaf=leaf, max_depth=12)
        case "forest":
            return (RandomForestRegressor if quantity else RandomForestClassifier)(
                n_estimators=60, min_samples_leaf=max(1, leaf // 2), max_features=0.5 if quantity else "sqrt"
            )
        case "boosting":
            return (HistGradientBoostingRegressor if quantity else HistGradientBoostingClassifier)(
                learning_rate=0.15,
                max_leaf_nodes=int(np.clip(math.sqrt(examples) / 4, 6, 24)),
                min_samples_leaf=leaf,
                max_features=0.55,  # so that columns which matter only together get tried
                l2_regularization=1.0,
                early_stopping=False,
            )
        case "logistic":
            return LogisticRegression(max_iter=500)
        case "linear":
            return Ridge(alpha=0.01)
    return DummyRegressor()


def encoding(name: str, examples: int, weighted: bool, events_per_column: float) -> Encoding:
    """Choose how columns are encoded for a built-in learner, given the number of examples and if weights vary."""
    if name in (ADDITIVE, STRAIGHT):
        return "curves" if name == ADDITIVE and events_per_column >= _EVENTS_TO_BEND else "logits"
    if name in LINEAR:
        return "scaled"
    if name == "boosting":
        return "fine_bins" if weighted else "raw"  # its own binning is slow with weights
    return "coarse_bins" if examples >= _BIN_FROM else "raw"


def train(
    name: str, fresh: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None, user_settings: Set[str]
) -> Any:
    """Fit the `fresh` estimator of a built-in learner, and return the model to predict with.

    `user_settings` names the settings that the user chose. If any of them bears on when boosting stops, our own early
    stopping is left out.
    """
    if name == "tree":
        return trees.grow(fresh, inputs, labels, weight)
    if name == "boosting" and not user_settings & _STOPPING_SETTINGS:
        boosting.boost(fresh, inputs, labels, weight)
    else:
        if name == "boosting":
            inputs = boosting.without_sparse_columns(fresh, inputs, weight)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fresh.fit(inputs, labels, sample_weight=weight)
    return fresh
