"""A single tree whose leaves can be taken as probabilities."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

_SPLIT_EVIDENCE = 12.0  # about the chi-squared that the best of a few hundred useless splits reaches
_MOST_FOR_SPLITS = 200_000  # more examples barely move a tree's splits, and slow it more than in proportion


def grow(tree: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
    if len(labels) <= _MOST_FOR_SPLITS:
        tree.fit(inputs, labels, sample_weight=weight)
    else:
        weight = np.ones(len(labels)) if weight is None else weight
        some = np.random.default_rng(tree.random_state).random(len(labels)) < _MOST_FOR_SPLITS / len(labels)
        some[np.unique(labels, return_index=True)[1] if is_classifier(tree) else []] = True  # no class is left out
        _refill(tree.fit(inputs[some], labels[some], sample_weight=weight[some]), inputs, labels, weight)
    _temper(tree)


def _refill(tree: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray) -> None:
    """Gives each node the mean of all the examples that reach it."""
    nodes, leaf = tree.tree_, tree.apply(inputs)
    targets = [labels == label for label in tree.classes_] if is_classifier(tree) else [labels]
    sums = np.column_stack([np.bincount(leaf, weight * target, nodes.node_count) for target in (1, *targets)])
    for node in np.flatnonzero(nodes.children_left >= 0)[::-1]:  # children come after their parent
        sums[node] = sums[nodes.children_left[node]] + sums[nodes.children_right[node]]
    nodes.value[:, 0] = sums[:, 1:] / sums[:, :1]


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
