"""Simulates what a vendor says that it has: a signal of the outcome, on top of our best out-of-time predictions.

Nothing is fitted. The signal is simulated at a fixed ladder of strengths, and a claim is placed between two of them.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, cast

import numpy as np
from scipy.linalg import helmert
from scipy.special import log_softmax, ndtr, ndtri

from npvplan.caching import memoized
from npvplan.decision.loss import ClassLoss, Loss
from npvplan.decision.scoring import recalibrated
from npvplan.evi.answers import Predicted
from npvplan.evidence.accuracy import accuracy
from npvplan.history import draws
from npvplan.history.history import History

_VALUES_DRAWN = 60_000  # a small history is drawn several times over, until about so many probabilities have been
_MOST_PAIRS = 4  # of draws
_SEPARATIONS = (0.0, 0.06, 0.12, 0.19, 0.27, 0.36, 0.46, 0.58, 0.73, 0.92, 1.17, 1.5, 2.0, 2.8, 5.0)
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class ClaimedSignal(ABC):
    """A signal that is normal given the outcome, and tells us nothing that our model already knows.

    Predictions have a row for each of `rows`, which end in the scored records.
    """

    history: History
    rows: np.ndarray
    ours: np.ndarray  # our predictions

    STRENGTHS: ClassVar[tuple[float, ...]]  # from none at all to nearly the outcome itself

    @cached_property
    def outcome(self) -> np.ndarray:
        """The outcome of each of the rows."""
        return self.history.records.outcome[self.rows]

    @cached_property
    def scored(self) -> slice:
        """Where the scored records are among the rows."""
        return slice(len(self.rows) - len(self.history.scored_weight), None)

    @property
    def before(self) -> np.ndarray:
        """The predictions that the signal is added to."""
        return self.ours

    @abstractmethod
    def informed(self, strength: float) -> Iterator[np.ndarray]:
        """Yields the predictions once the signal is known, for each of a few draws of it."""

    @abstractmethod
    def claim(self, strength: float) -> float:
        """Returns what a vendor with a signal of this strength could truthfully claim."""

    @abstractmethod
    def expected_saving(
        self, loss: Loss, before: np.ndarray, after: np.ndarray, informed: np.ndarray, strength: float
    ) -> np.ndarray:
        """Returns what one draw saves on a case of each scored record, with as little luck in it as can be.

        `before` and `after` are the actions without the signal and with it, and `informed` the scored predictions.
        """

    @abstractmethod
    def score_gain(self, informed: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
        """Returns by how much one draw improves each scored record's proper score: as expected, and as it fell out."""

    @abstractmethod
    def promise(self, loss: Loss, strength: float) -> np.ndarray:
        """Ranks the scored records by what a look-up is expected to save, going only by what is known before it."""

    def _noise(self, order: np.ndarray, columns: int) -> list[np.ndarray]:
        """Standard normal draws, as record x column, in antithetic pairs.

        The first column is spread evenly along the records in this order, so records that are alike get all of it.
        """
        count, rng = len(order), draws.generator(self.history.spec.seed, "claimed signal")
        pairs = min(math.ceil(_VALUES_DRAWN / (2 * count * (columns + 1))), _MOST_PAIRS)
        noise, start = rng.standard_normal((pairs, count, columns), dtype=np.float32), rng.random()
        for pair in range(pairs):
            evenly = (start + pair / (2 * pairs) + _GOLDEN * np.arange(count)) % 1
            noise[pair, order, 0] = ndtri(np.clip(evenly, 1e-9, 1 - 1e-9))
        return [*noise, *-noise]


class ClassSignal(ClaimedSignal):
    """Each class has a normal signal, which is higher by the strength for the true one. Bayes' rule adds it."""

    STRENGTHS: ClassVar[tuple[float, ...]] = _SEPARATIONS

    @cached_property
    def _logs(self) -> np.ndarray:
        weight = self.history.records.weight[self.rows]
        return recalibrated(self.ours, self.outcome, weight).astype(np.float32, order="F")

    @cached_property
    def before(self) -> np.ndarray:
        """Our predictions, recalibrated so that the signal gets no credit for doing that."""
        return np.exp(self._logs)

    @cached_property
    def _draws(self) -> list[np.ndarray]:
        classes, order = self.ours.shape[1], np.lexsort((self._logs[:, -1], self.outcome))
        contrasts = helmert(classes).astype(np.float32)  # only differences between the classes matter
        return [np.asfortranarray(noise @ contrasts) for noise in self._noise(order, classes - 1)]

    @cached_property
    def _is_outcome(self) -> np.ndarray:
        return np.asfortranarray(self.outcome[:, None] == np.arange(self.ours.shape[1]), dtype=np.float32)

    def informed(self, strength: float) -> Iterator[np.ndarray]:
        """Adds the signal's log likelihood to each log probability."""
        centre = self._logs + strength**2 * self._is_outcome
        return (np.exp(log_softmax(centre + strength * noise, axis=1)) for noise in self._draws)

    @memoized
    def claim(self, strength: float) -> float:
        """Returns the gain in AUC, averaged over the draws."""
        return float(np.mean([self._auc(after) for after in self.informed(strength)])) - self.auc if strength else 0.0

    @cached_property
    def auc(self) -> float:
        """The AUC without the signal."""
        return self._auc(self.before)

    def _auc(self, prediction: np.ndarray) -> float:
        found = accuracy(prediction[self.scored], self.history.scored_outcome, self.history.scored_weight, False)
        assert found is not None
        return found.value

    def expected_saving(
        self, loss: Loss, before: np.ndarray, after: np.ndarray, informed: np.ndarray, strength: float
    ) -> np.ndarray:
        """Prices both actions by the informed probabilities, so that a lucky outcome near the cut-off counts less."""
        return loss.expected(before, informed) - loss.expected(after, informed)

    def score_gain(self, informed: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
        """Uses log loss."""
        rise = np.log(np.maximum(informed, 1e-30)) - self._logs[self.scored]
        return (informed * rise).sum(axis=1), (self._is_outcome[self.scored] * rise).sum(axis=1)

    def promise(self, loss: Loss, strength: float) -> np.ndarray:
        """Returns the value of the signal for a choice between the record's two best actions, in closed form."""
        probabilities, records = self.before[self.scored], np.arange(len(self.history.scored_weight))
        best, second = np.argsort(cast(ClassLoss, loss).risks(probabilities), axis=1)[:, :2].T
        table = np.broadcast_to(loss.table, (len(records), *loss.table.shape[1:]))
        extra = table[records, second] - table[records, best]  # record x class
        for_best, for_second = ((probabilities * np.maximum(side, 0)).sum(axis=1) for side in (extra, -extra))
        spread = max(math.sqrt(2) * strength, 1e-6)
        distance = np.log(np.maximum(for_best, 1e-30) / np.maximum(for_second, 1e-30)) / spread
        return for_second * ndtr(spread / 2 - distance) - for_best * ndtr(-spread / 2 - distance)


@dataclass(frozen=True, eq=False)
class RevealingSignal(ClassSignal):
    """Two classes: the other extreme from a normal signal. It names some records of one class, and is otherwise silent.

    Its strength is the share of that class which it names, and so the share of the way to an AUC of 1.
    """

    revealed: int

    STRENGTHS = (0.0, 0.03, 0.07, 0.15, 0.3, 0.5, 0.75, 1.0)

    def informed(self, strength: float) -> Iterator[np.ndarray]:
        """Is certain of the records that it names. Its silence on the others makes that class less likely."""
        is_revealed = np.arange(2) == self.revealed
        silent = self.before * np.where(is_revealed, max(1 - strength, 1e-9), 1).astype(np.float32)
        silent /= silent.sum(axis=1, keepdims=True)
        for noise in self._draws:
            is_named = (self.outcome == self.revealed) & (ndtr(math.sqrt(2) * noise[:, 0]) < strength)
            yield np.where(is_named[:, None], is_revealed, silent)

    def claim(self, strength: float) -> float:
        """Returns the gain in AUC, which has a closed form."""
        return strength * (1 - self.auc)

    def promise(self, loss: Loss, strength: float) -> np.ndarray:
        """Ranks all the records alike, since such a signal is only valued as if it were bought for all."""
        return np.zeros(len(self.history.scored_weight))


class QuantitySignal(ClaimedSignal):
    """The signal is a part of our error. Its strength is the share by which the errors then shrink."""

    STRENGTHS = (0.0, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, *(tenth / 10 for tenth in range(2, 11)))

    @cached_property
    def _error(self) -> np.ndarray:
        return self.ours[:, 0] - self.outcome

    @cached_property
    def _draws(self) -> list[np.ndarray]:
        size = math.sqrt(np.mean(self._error**2))
        return [size * noise for noise in self._noise(np.argsort(self._error), 1)]

    def informed(self, strength: float) -> Iterator[np.ndarray]:
        """Takes the explained part off each error, and narrows any quantiles to what is left."""
        left = (1 - strength) ** 2  # of the variance
        centre = (self.outcome + left * self._error)[:, None] + (1 - strength) * (self.ours - self.ours[:, :1])
        return (centre + math.sqrt(left * (1 - left)) * noise for noise in self._draws)

    def claim(self, strength: float) -> float:
        """Returns the strength itself."""
        return strength

    def expected_saving(
        self, loss: Loss, before: np.ndarray, after: np.ndarray, informed: np.ndarray, strength: float
    ) -> np.ndarray:
        """Shrinks each of today's errors by exactly the claim."""
        outcome = self.history.scored_outcome
        return loss.realised(before, outcome) - loss.realised(before + strength * (outcome - before), outcome)

    def score_gain(self, informed: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
        """Uses squared error."""
        squares = self._error[self.scored] ** 2
        return (1 - (1 - strength) ** 2) * squares, squares - (informed[:, 0] - self.history.scored_outcome) ** 2

    def promise(self, loss: Loss, strength: float) -> np.ndarray:
        """Goes by the stake, since a claim does not say on which records the errors are large."""
        return np.broadcast_to(loss.stake(), len(self.history.scored_weight))


@memoized
def signal_on(predicted: Predicted, history: History, with_warm_up: bool, revealed: int | None) -> ClaimedSignal:
    """Returns the normal signal on top of some predictions, or the one that names records of the class `revealed`.

    It reads no cost, so it serves every what-if on those predictions.
    """
    first = 0 if with_warm_up else history.timeline.first_scored
    rows = first + np.flatnonzero(~np.isnan(predicted.values[first:, 0]))
    if revealed is not None:
        return RevealingSignal(history, rows, predicted.values[rows], revealed)
    kind = ClassSignal if history.spec.target.class_names else QuantitySignal
    return kind(history, rows, predicted.values[rows])
