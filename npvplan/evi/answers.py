"""What a model predicts for a record once some vendors have been asked about it, of whom any may have had no hit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from npvplan.decision.strategies import Asked, subsets

_LEAST_PROBABILITY = 1e-4


@dataclass(frozen=True, eq=False)
class Predicted:
    """A model's predictions for some records."""

    values: np.ndarray
    choice: np.ndarray | None = None  # the estimator's own `predict`, as a certainty, if the model acts on it

    @classmethod
    def of(cls, output: np.ndarray, with_choice: bool, acts_on_choice: bool) -> "Predicted":
        """Takes apart the output of a fitted learner, whose last column may be its own choice."""
        if not with_choice:
            return cls(output)
        choice = (output[:, -1:] == np.arange(output.shape[1] - 1)).astype(np.float32)
        return cls(np.ascontiguousarray(output[:, :-1]), choice if acts_on_choice else None)

    @property
    def acted_on(self) -> np.ndarray:
        """What the model takes its action from."""
        return self.values if self.choice is None else self.choice

    def take(self, rows: np.ndarray | slice) -> "Predicted":
        """Returns the predictions for some of the records."""
        return Predicted(self.values[rows], None if self.choice is None else self.choice[rows])


Informed = Callable[[Asked, np.ndarray], tuple[Predicted, Predicted]]
"""Predicts some rows by the fit with these vendors' columns, and by its control without them."""


def after_asking(base: Predicted, hits: Mapping[str, np.ndarray], informed: Informed, classes: bool) -> Predicted:
    """Returns each record's prediction from the vendors that found it. A look-up that finds nothing changes nothing."""
    if not hits:
        return base
    values, choice = base.values.copy(), None if base.choice is None else base.choice.copy()
    for found in subsets(sorted(hits))[1:]:
        if len(rows := np.flatnonzero(np.all([hit == (vendor in found) for vendor, hit in hits.items()], axis=0))):
            rich, control = informed(found, rows)
            values[rows] = with_recent_learning(rich.values, base.values[rows], control.values, classes)
            if choice is not None:
                choice[rows] = rich.choice
    return Predicted(values, choice)


def hit_pattern(hits: Mapping[str, np.ndarray], size: int) -> np.ndarray:
    """Returns a number for each record that says which of the vendors found it, with one bit for each."""
    return sum(
        (hits[vendor].astype(np.intp) << nth for nth, vendor in enumerate(sorted(hits))), np.zeros(size, np.intp)
    )


def with_recent_learning(rich: np.ndarray, base: np.ndarray, control: np.ndarray, classes: bool) -> np.ndarray:
    """Corrects the predictions of the model that has the vendor's columns (`rich`), since it learns from few rows.

    `base` is the model without those columns, fitted on all rows, and `control` is that model fitted on the same few
    rows as `rich`. Half of their difference is added to `rich`. Giving `rich` the base prediction as a column would
    earn as much, but such stacking helps a weak learner by itself, and a vendor of noise would get the credit.
    """
    if not classes:
        return rich + (base[:, :1] - control[:, :1]) / 2
    shift = np.clip(np.log((base + 1e-3) / (control + 1e-3)) / 2, -1, 1)
    moved = rich * np.exp(shift)
    return np.where(shift.any(axis=1, keepdims=True), moved / moved.sum(axis=1, keepdims=True), rich)


def log_odds_columns(prediction: np.ndarray, classes: bool) -> np.ndarray:
    """Returns a quantity's mean, or each class's log odds against the first, which a linear learner can pass on."""
    if not classes:
        return prediction[:, :1].astype(float)
    logs = np.log(np.maximum(prediction.astype(float), _LEAST_PROBABILITY))
    return logs[:, 1:] - logs[:, :1]
