"""The built-in learners: scikit-learn's estimators, set to give probabilities good enough to act on."""

import math
import warnings
from collections.abc import Set
from typing import Any

import numpy as np
from sklearn.base import is_classifier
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

from npvplan.decision.encoding import Style

_RANK_FROM = 20_000  # examples from which trees split on ranks, which sort faster
_SPLIT_EVIDENCE = 12.0  # about the chi-squared that the best of a few hundred useless splits reaches
_FALLEN = 0.45  # a loss below this share of the noise assumed so far calls for a lower bar
_BAR = 0.8  # of the gain on pure noise
_PATIENCE = 8  # trees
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
    return "ranks" if examples >= _RANK_FROM else "trees"


def train(
    name: str, fresh: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None, own: Set[str]
) -> None:
    """`own` names the settings that the user chose."""
    if name == "boosting" and not own & _STOPPING:
        _boost(fresh, inputs, labels, weight)
        return
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fresh.fit(inputs, labels, sample_weight=weight)
    if name == "tree":
        _temper(fresh)


def _boost(booster: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
    """Adds trees until they cut the training loss no faster than they would on pure noise.

    So it stops early on a noisy table and goes on where the signal is clean, with no records held out.
    """
    examples = len(labels) if weight is None else weight.sum() ** 2 / (weight @ weight)
    splits = (booster.max_leaf_nodes or 32) - 1
    by_chance = _BAR * _PATIENCE * booster.learning_rate * splits * _useless_split(inputs) / examples
    by_chance *= (labels.max() + 1) / 2 if is_classifier(booster) else np.var(labels)
    booster.set_params(early_stopping=True, validation_fraction=None, n_iter_no_change=_PATIENCE, warm_start=True)
    noise = 1.0  # as a share of the first loss: it starts at the most that it can be, and falls with the loss
    while True:
        booster.set_params(tol=by_chance * noise).fit(inputs, labels, sample_weight=weight)
        left = booster.train_score_[-1] / min(booster.train_score_[0], -1e-300)
        if booster.n_iter_ >= booster.max_iter or not 0 < left < _FALLEN * noise:
            return
        noise = left


def _useless_split(inputs: np.ndarray) -> float:
    """What the best split on pure noise cuts from the summed loss. The curve was fitted to simulated noise."""
    some = np.sort(np.nan_to_num(inputs[:: len(inputs) // 255 + 1]), axis=0)
    choice = np.log(1 + np.count_nonzero(np.diff(some, axis=0), axis=0)).sum()
    return max(1.55 * math.log(1 + choice) - 1.6, 1.0)


def _temper(tree: Any) -> None:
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
