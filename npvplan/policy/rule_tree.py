"""Drafts a rule with a decision tree, weighted by money, so that each leaf takes the step that gains the most."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from npvplan.policy.rule import Among, Clause, Condition, InRange, LookupRule

_LEAVES, _FEWEST_IN_LEAF = 20, 10


@dataclass(frozen=True, eq=False)
class RuleSample:
    """The records that a rule is fitted on."""

    columns: dict[str, pd.Series]  # numbers or categories
    words: dict[str, list[str]]  # for each column of text, the words that a condition may list
    net: dict[str, np.ndarray]  # by vendor: the expected net gain of asking it first, and 0 where it cannot be asked
    askable: dict[str, np.ndarray]

    @cached_property
    def gains(self) -> np.ndarray:
        """The gains as record x choice. The first choice is to ask no one, and the vendors follow."""
        nets = list(self.net.values())
        return np.column_stack([np.zeros(len(nets[0])), *nets])

    def levels(self, name: str) -> list[Among]:
        """Splits a column of text into each word that may be listed, all the other words, and the blanks."""
        words = self.words[name]
        each = [Among(name, frozenset([word]), False, False) for word in words]
        return [*each, Among(name, frozenset(words), True, False), Among(name, frozenset(), False, True)]


def any_of(name: str, levels: list[Among]) -> Among:
    """Returns the condition that a column of text is at one of these levels."""
    found = Among(name, frozenset(), False, False)
    for level in levels:
        found = found.joined(level)
    return found


def drafted(sample: RuleSample) -> LookupRule:
    """Returns a clause for each leaf in which a look-up pays.

    Each record is given to the tree once for each choice, weighted by what that choice gains over the record's worst.
    A leaf's heaviest class is then the choice that gains the most in it.
    """
    weight = sample.gains - sample.gains.min(axis=1, keepdims=True)
    if not sample.columns or not weight.any():
        best = int(sample.gains.sum(axis=0).argmax())
        return LookupRule((Clause(list(sample.net)[best - 1]),) if best else ())
    ranked = {name: _ranked_levels(sample, name) for name in sample.words}
    inputs = np.column_stack([_as_numbers(column, ranked.get(name)) for name, column in sample.columns.items()])
    rows, choice = np.nonzero(weight)
    model = DecisionTreeClassifier(max_leaf_nodes=_LEAVES, min_samples_leaf=_FEWEST_IN_LEAF, random_state=0)
    tree = model.fit(inputs[rows], choice, sample_weight=weight[rows, choice]).tree_
    names, vendors = list(sample.columns), [None, *sample.net]

    def clauses(node: int, box: dict[str, InRange]) -> Iterator[Clause]:
        if tree.children_left[node] < 0:
            if vendor := vendors[model.classes_[tree.value[node, 0].argmax()]]:
                yield Clause(vendor, tuple(_condition(one, ranked.get(name)) for name, one in box.items()))
            return
        name, cut, blank_left = names[tree.feature[node]], float(tree.threshold[node]), tree.missing_go_to_left[node]
        so_far = box.get(name, InRange(name))
        left = replace(so_far, high=min(so_far.high, cut), or_blank=so_far.or_blank and bool(blank_left))
        right = replace(so_far, low=max(so_far.low, cut), or_blank=so_far.or_blank and not blank_left)
        yield from clauses(tree.children_left[node], box | {name: left})
        yield from clauses(
            tree.children_right[node], box | {name: replace(right, high=-np.inf) if cut == np.inf else right}
        )

    return LookupRule(tuple(clauses(0, {})))


def _ranked_levels(sample: RuleSample, name: str) -> list[Among]:
    """A column's levels, by the mean gain of their records' best look-ups, so that one cut can part them."""
    best, levels = sample.gains[:, 1:].max(axis=1), sample.levels(name)
    masks = [level.holds(sample.columns[name]) for level in levels]
    return [levels[at] for at in np.argsort([best[mask].mean() if mask.any() else -np.inf for mask in masks])]


def _as_numbers(column: pd.Series, levels: list[Among] | None) -> np.ndarray:
    if levels is None:
        return np.clip(column.to_numpy(), -1e30, 1e30)  # the tree works in single precision
    return np.argmax([level.holds(column) for level in levels], axis=0)


def _condition(span: InRange, levels: list[Among] | None) -> Condition:
    return (
        span
        if levels is None
        else any_of(span.column, [one for at, one in enumerate(levels) if span.low <= at <= span.high])
    )
