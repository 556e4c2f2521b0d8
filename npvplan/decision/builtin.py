"""The built-in learners: scikit-learn's estimators, set to give probabilities good enough to act on."""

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
from npvplan.decision.encoding import Style

_RANK_FROM = 8_000  # examples from which trees split on coarse ranks, which sort faster
_STOPPING = {"max_iter", "early_stopping", "tol", "n_iter_no_change", "validation_fraction", "scoring", "loss"}


def estimator(name: str, quantity: bool, examples: int) -> Any:
    """Leaves grow with the examples, so that a small table can still be split and a large one is not overfitted."""
    leaf = int(np.clip(math.sqrt(examples) / 3, 2, 100))
    match name:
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


def style(name: str, examples: int, weighted: bool) -> Style:
    if name in ("logistic", "linear"):
        return "scaled"
    if name == "boosting":
        return "ranks" if weighted else "trees"  # its own binning is slow with weights
    return "coarse" if examples >= _RANK_FROM else "trees"


def train(
    name: str, fresh: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None, own: Set[str]
) -> None:
    """`own` names the settings that the user chose."""
    if name == "boosting" and not own & _STOPPING:
        boosting.boost(fresh, inputs, labels, weight)
    elif name == "tree":
        trees.grow(fresh, inputs, labels, weight)
    else:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fresh.fit(inputs, labels, sample_weight=weight)
