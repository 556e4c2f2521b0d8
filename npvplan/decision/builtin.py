"""The built-in learners: scikit-learn's estimators, set to give probabilities good enough to act on."""

import math
from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from npvplan.decision.encoding import Style

_RANK_FROM = 20_000  # examples from which trees split on ranks, which sort faster
_SPLIT_EVIDENCE = 12.0  # about the chi-squared that the best of a few hundred useless splits reaches


def estimator(name: str, quantity: bool, examples: int) -> Any:
    """Leaves grow with the examples, so that a small table can still be split and a large one is not overfitted."""
    leaf = int(np.clip(math.sqrt(examples) / 3, 2, 100))
    match name:
        case "tree":
            return (DecisionTreeRegressor if quantity else DecisionTreeClassifier)(min_samples_leaf=leaf, max_depth=12)
        case "forest":
            return (RandomForestRegressor if quantity else RandomForestClassifier)(
                n_estimators=60, min_samples_leaf=max(1, leaf // 3), max_features=0.5 if quantity else "sqrt"
            )
        case "boosting":
            return (HistGradientBoostingRegressor if quantity else HistGradientBoostingClassifier)(
                max_iter=60,
                learning_rate=0.1,
                max_depth=6,
                max_leaf_nodes=int(np.clip(math.sqrt(examples) / 10, 8, 31)),
                min_samples_leaf=leaf,
                l2_regularization=5.0,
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
    return "ranks" if examples >= _RANK_FROM else "trees"


def temper(tree: Any) -> None:
    """Pulls each node of a fitted tree towards its parent, the more so the weaker the evidence for the split."""
    nodes = tree.tree_
    value, mass = nodes.value, nodes.impurity * nodes.weighted_n_node_samples
    parents = np.zeros(1, dtype=int)
    while len(parents := parents[nodes.children_left[parents] >= 0]):
        left, right = nodes.children_left[parents], nodes.children_right[parents]
        explained = 1 - (mass[left] + mass[right]) / np.maximum(mass[parents], 1e-300)
        evidence = (nodes.n_node_samples[parents] * explained) ** 2
        trust = (evidence / (evidence + _SPLIT_EVIDENCE**2))[:, None, None]
        for child in (left, right):
            value[child] = value[parents] + trust * (value[child] - value[parents])
        parents = np.concatenate([left, right])
