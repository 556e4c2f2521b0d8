"""This module fits a single decision tree whose leaves are shrunk, so that they can be taken as probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_classifier

_SPLIT_EVIDENCE = 12.0  # about the chi-squared that the best of a few hundred useless splits reaches
_MOST_FOR_SPLITS = 200_000  # more examples barely move a tree's splits, and slow it more than in proportion


@dataclass(frozen=True)
class ShrunkTree:
    """A scikit-learn tree that finds each row's leaf, with our own table of what each leaf predicts."""

    tree: Any
    values: np.ndarray  # (nodes, classes), or (nodes, 1) for a quantity

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Return the (rows,) quantities that a regression tree predicts."""
        return self.values[self.tree.apply(inputs), 0]

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Return the (rows, classes) probabilities that a classification tree predicts."""
        return self.values[self.tree.apply(inputs)]


def grow(tree: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> ShrunkTree:
    """Fit a scikit-learn tree, and apply hierarchical shrinkage to its nodes.

    On a large table the splits are chosen on a random sample, but the nodes still average all the examples.
    """
    if len(labels) <= _MOST_FOR_SPLITS:
        means = tree.fit(inputs, labels, sample_weight=weight).tree_.value[:, 0]
    else:
        weight = np.ones(len(labels)) if weight is None else weight
        sampled = np.random.default_rng(tree.random_state).random(len(labels)) < _MOST_FOR_SPLITS / len(labels)
        if is_classifier(tree):
            sampled[np.unique(labels, return_index=True)[1]] = True  # so that no class is left out
        tree.fit(inputs[sampled], labels[sampled], sample_weight=weight[sampled])
        means = _node_means(tree, inputs, labels, weight)
    return ShrunkTree(tree, _hierarchical_shrinkage(tree.tree_, means))


def _node_means(tree: Any, inputs: np.ndarray, labels: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return the weighted mean of all the examples that reach each node, in the shape of `ShrunkTree.values`."""
    nodes, leaf = tree.tree_, tree.apply(inputs)
    targets = [labels == label for label in tree.classes_] if is_classifier(tree) else [labels]
    # (nodes, 1 + targets): the total weight, and then the weighted sum of each target
    sums = np.column_stack([np.bincount(leaf, weight * target, nodes.node_count) for target in (1, *targets)])
    for node in np.flatnonzero(nodes.children_left >= 0)[::-1]:  # children come after their parent
        sums[node] = sums[nodes.children_left[node]] + sums[nodes.children_right[node]]
    return sums[:, 1:] / sums[:, :1]


def _hierarchical_shrinkage(nodes: Any, means: np.ndarray) -> np.ndarray:
    """Pull each node's mean towards its parent's shrunk value, the more so the weaker the evidence for the split.

    The evidence is the number of examples times the share of impurity that the split removes, which is about a
    chi-squared statistic. The tree is walked from the root, one depth at a time.
    """
    values, total_impurity = means.copy(), nodes.impurity * nodes.weighted_n_node_samples
    parents = np.zeros(1, dtype=int)
    while len(parents := parents[nodes.children_left[parents] >= 0]):
        left, right = nodes.children_left[parents], nodes.children_right[parents]
        explained = 1 - (total_impurity[left] + total_impurity[right]) / np.maximum(total_impurity[parents], 1e-300)
        evidence = nodes.n_node_samples[parents] * explained
        kept = (evidence**2 / (evidence**2 + _SPLIT_EVIDENCE**2))[:, None]  # (parents, 1), from 0 to 1
        for children in (left, right):
            values[children] = values[parents] + kept * (values[children] - values[parents])
        parents = np.concatenate([left, right])
    return values
