"""Estimates EVI from donors: similar, complete records whose values are put through the model. It needs no outcomes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.decision.loss import Loss

Predict = Callable[[pd.DataFrame], np.ndarray]  # one row for each record: its classes' probabilities, or its quantity


@dataclass(frozen=True)
class DonorPredictions:
    """Each record's prediction under each of its donors' values, as record x donor x column."""

    predictions: np.ndarray
    loss: Loss

    @classmethod
    def of(
        cls, predict: Predict, records: pd.DataFrame, values: pd.DataFrame, near: np.ndarray, loss: Loss
    ) -> "DonorPredictions":
        """Predicts each record once for each of its donors.

        `values` holds the donors' values of the fields that the records lack, and `near` (record x donor) indexes it.
        """
        filled = records.take(np.repeat(np.arange(len(records)), near.shape[1])).reset_index(drop=True)
        for name in values:
            filled[name] = values[name].array.take(near.ravel())
        return cls(predict(filled).reshape(*near.shape, -1), loss)

    @property
    def donors(self) -> int:
        """How many donors each record has."""
        return self.predictions.shape[1]

    def action(self) -> np.ndarray:
        """Returns the best action without the field. It averages over predictions, and not over the field's values."""
        return self.loss.best_over(self.predictions)

    def informed(self, donor: int) -> np.ndarray:
        """Returns the best action if the field held this donor's value."""
        return self.loss.best_given(self.predictions[:, donor])

    def promised(self, action: np.ndarray, donor: int) -> np.ndarray:
        """Returns what the model says that knowing this donor's value would save, compared with taking `action`."""
        return self.loss.regret_given(action, self.predictions[:, donor])

    def evi(self) -> np.ndarray:
        """Returns each record's mean saving over its donors."""
        action = self.action()
        total = np.sum([self.promised(action, donor) for donor in range(self.donors)], axis=0)
        return total / max(self.donors - self.loss.donors_lost_to_the_mean, 1)

    def evi_error(self) -> np.ndarray:
        """Returns the jackknife's standard error of `evi`, leaving out up to ten groups of donors in turn."""
        groups = np.arange(self.donors) % 10
        without = [
            DonorPredictions(self.predictions[:, groups != group], self.loss).evi() for group in np.unique(groups)
        ]
        return np.std(without, axis=0) * np.sqrt(len(without) - 1)
