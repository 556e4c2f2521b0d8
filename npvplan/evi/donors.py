"""The donors' estimator: put the values of similar, complete records through the model. It needs no outcomes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.decision.loss import Loss, OverUnderLoss, SquaredLoss

Predict = Callable[[pd.DataFrame], np.ndarray]  # one row for each record: its classes' chances, or its quantity


@dataclass(frozen=True)
class Guesses:
    """Each record's prediction under each of its donors' values: record x donor x class."""

    predictions: np.ndarray
    loss: Loss

    @classmethod
    def of(
        cls, predict: Predict, records: pd.DataFrame, values: pd.DataFrame, near: np.ndarray, loss: Loss
    ) -> "Guesses":
        """`values` holds the donors' fields that the records lack, and `near` the places of each record's donors."""
        filled = records.take(np.repeat(np.arange(len(records)), near.shape[1])).reset_index(drop=True)
        for name in values:
            filled[name] = values[name].array.take(near.ravel())
        return cls(predict(filled).reshape(*near.shape, -1), loss)

    @property
    def donors(self) -> int:
        return self.predictions.shape[1]

    def action(self) -> np.ndarray:
        """The best action without the field. It rests on the predictions, not on a prediction at the mean value."""
        if isinstance(self.loss, OverUnderLoss):
            place = np.clip(np.ceil(self.loss.level() * self.donors - 1e-9).astype(int) - 1, 0, self.donors - 1)
            return np.sort(self.predictions[..., 0])[np.arange(len(self.predictions)), place]
        return self.loss.best(self.predictions.mean(axis=1))

    def informed(self, donor: int) -> np.ndarray:
        """The best action, were the field to hold this donor's value."""
        prediction = self.predictions[:, donor]
        return prediction[:, 0] if isinstance(self.loss, OverUnderLoss) else self.loss.best(prediction)

    def promised(self, action: np.ndarray, donor: int) -> np.ndarray:
        """What the model says that knowing this donor's value would save."""
        prediction = self.predictions[:, donor]
        if isinstance(self.loss, OverUnderLoss):
            return self.loss.of(action, prediction[:, 0])
        return self.loss.expected(action, prediction) - self.loss.expected(self.informed(donor), prediction)

    def evi(self) -> np.ndarray:
        action = self.action()
        total = np.sum([self.promised(action, donor) for donor in range(self.donors)], axis=0)
        return total / (max(self.donors - 1, 1) if isinstance(self.loss, SquaredLoss) else self.donors)

    def evi_error(self) -> np.ndarray:
        """The jackknife's standard error, which leaves out up to ten groups of donors in turn."""
        groups = np.arange(self.donors) % 10
        without = [Guesses(self.predictions[:, groups != group], self.loss).evi() for group in np.unique(groups)]
        return np.std(without, axis=0) * np.sqrt(len(without) - 1)
