"""The one loss model: what an action costs, given the outcome and the record.

A prediction has one row per record. For classes, it holds each class's probability. For a quantity, it holds the
mean, followed (for `over` and `under`) by the quantiles at LEVELS. An action is an index, or the quantity guessed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from npvplan.errors import UserError, at_key
from npvplan.history.formulas import Scope
from npvplan.scenario import Costs, Formula

LEVELS = np.array([0.001, 0.005, 0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99, 0.995, 0.999])
_MASS = np.diff([0, *(LEVELS[1:] + LEVELS[:-1]) / 2, 1])
PASS, FLAG = 0, 1


@dataclass(frozen=True, eq=False)
class Loss(ABC):
    """`table` holds the costs, with records on its first axis; that axis has length 1 where all cost the same."""

    table: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Self:
        return self if len(self.table) == 1 else type(self)(self.table[rows])

    def dear_mistake(self, outcome: np.ndarray, weight: np.ndarray) -> float:
        """The worst action's mean cost on the class where that is most. A quantity's many small errors have none."""
        return 0.0

    @abstractmethod
    def of(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """What each record's action did cost."""

    @abstractmethod
    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        """What it is expected to cost, up to a term that no action changes."""

    def misfit(self, prediction: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """A proper score of each prediction, which tells something even where no action would change."""
        return self.of(self.best(prediction), outcome)

    @abstractmethod
    def best(self, prediction: np.ndarray) -> np.ndarray:
        """The action of least expected cost."""

    @abstractmethod
    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        """The action that takes the likeliest outcome for certain."""

    @abstractmethod
    def stake(self) -> np.ndarray:
        """How much hangs on each record, in money."""

    @abstractmethod
    def summary(self, prediction: np.ndarray) -> np.ndarray:
        """The few columns that say most about whether more knowledge could change the action."""


class ClassLoss(Loss):
    """The table is record x action x class."""

    def of(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        return self.table[self._records, action, outcome.astype(np.intp)]

    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        return np.einsum("nk,nk->n", self.table[self._records, action], prediction)

    def misfit(self, prediction: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        return self.stake() * np.sum((prediction - (outcome[:, None] == np.arange(prediction.shape[1]))) ** 2, axis=1)

    def risks(self, prediction: np.ndarray) -> np.ndarray:
        """The expected cost of every action."""
        if len(self.table) == 1:
            return prediction @ self.table[0].T
        return np.einsum("nak,nk->na", self.table, prediction)

    def best(self, prediction: np.ndarray) -> np.ndarray:
        return first_best(-self.risks(prediction))

    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        return self.right(first_best(prediction))

    def right(self, outcome: np.ndarray) -> np.ndarray:
        """The best action, were the outcome known."""
        return first_best(-self.table[self._records, :, outcome.astype(np.intp)])

    def regret(self, outcome: np.ndarray) -> np.ndarray:
        """How much more than the right action a wrong one costs, on average."""
        costs = self.table[self._records, :, outcome.astype(np.intp)]
        return (costs.sum(axis=1) - costs.min(axis=1) * costs.shape[1]) / (costs.shape[1] - 1)

    def stake(self) -> np.ndarray:
        return self._swings.sum(axis=1)

    def dear_mistake(self, outcome: np.ndarray, weight: np.ndarray) -> float:
        classes = outcome.astype(np.intp)
        sums = np.bincount(classes, weight * self._swings[self._records, classes])
        return float(np.max(sums / np.maximum(np.bincount(classes), 1)))

    @cached_property
    def _swings(self) -> np.ndarray:
        """Record x class: the worst action's cost less the best's."""
        return np.ptp(self.table, axis=1)

    def summary(self, prediction: np.ndarray) -> np.ndarray:
        risks = np.sort(self.risks(prediction), axis=1)
        chances = prediction[:, 1:] if prediction.shape[1] <= 4 else prediction.max(axis=1)
        return np.column_stack([chances, risks[:, 1] - risks[:, 0]])

    @cached_property
    def _records(self) -> np.ndarray | int:
        return 0 if len(self.table) == 1 else np.arange(len(self.table))


class TwoClassLoss(ClassLoss):
    """Actions are PASS and FLAG; class 1 is the positive."""

    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        return first_best(prediction)

    def advantage(self, prediction: np.ndarray) -> np.ndarray:
        """What flagging is expected to save."""
        risks = self.risks(prediction)
        return risks[:, PASS] - risks[:, FLAG]

    def cost_factors(self, weight: np.ndarray) -> tuple[float | None, float | None]:
        """False negative over false positive: the mean of the ratios (micro), and the ratio of the sums (macro)."""
        weight = weight if len(self.table) > 1 else np.ones(1)
        miss, alarm = self.table[:, PASS, 1], self.table[:, FLAG, 0]
        micro = float(np.average(miss / alarm, weights=weight)) if alarm.all() else None
        return micro, float(weight @ miss / (weight @ alarm)) if weight @ alarm else None


class SquaredLoss(Loss):
    """The table is the cost per unit squared."""

    def of(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        return self.table * (action - outcome) ** 2

    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        return self.of(action, self.best(prediction))

    def best(self, prediction: np.ndarray) -> np.ndarray:
        return prediction[:, 0].astype(float)

    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        return self.best(prediction)

    def stake(self) -> np.ndarray:
        return self.table

    def summary(self, prediction: np.ndarray) -> np.ndarray:
        return prediction[:, :1]


class OverUnderLoss(Loss):
    """The table is record x (over, under)."""

    def of(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        return np.maximum(self.table[:, 0] * (action - outcome), self.table[:, 1] * (outcome - action))

    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        return np.sum([mass * self.of(action, prediction[:, 1 + at]) for at, mass in enumerate(_MASS)], axis=0)

    def best(self, prediction: np.ndarray) -> np.ndarray:
        place = np.broadcast_to(np.interp(self.level(), LEVELS, np.arange(len(LEVELS))), len(prediction))
        below = np.minimum(place.astype(int), len(LEVELS) - 2)
        low, high = (prediction[np.arange(len(prediction)), 1 + at].astype(float) for at in (below, below + 1))
        return low + (place - below) * (high - low)

    def level(self) -> np.ndarray:
        """The quantile at which one unit more and one unit less cost the same."""
        return np.divide(self.table[:, 1], self.stake(), out=np.full(len(self.table), 0.5), where=self.stake() > 0)

    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        return prediction[:, 0].astype(float)

    def stake(self) -> np.ndarray:
        return self.table.sum(axis=1)

    def summary(self, prediction: np.ndarray) -> np.ndarray:
        return np.column_stack([prediction[:, 0], prediction[:, -1] - prediction[:, 1]])


def first_best(scores: np.ndarray) -> np.ndarray:
    """The column with the highest score; the first, of equals."""
    return (scores[:, 1] > scores[:, 0]).astype(np.intp) if scores.shape[1] == 2 else scores.argmax(axis=1)


def loss_of(
    costs: Costs, scope: Scope, place: Callable[[int], str], key: str = "costs", like: Costs | None = None
) -> Loss:
    """The costs of the scope's records. `place` names a record; `like` gives the order of actions and classes."""
    order = like or costs

    def table(entries: dict[str, Formula]) -> np.ndarray:
        cells = [_cell(formula, scope, place, f"{key}.{name}", costs.is_quantity) for name, formula in entries.items()]
        return np.stack(np.broadcast_arrays(*cells), axis=1)

    def named(*names: str) -> np.ndarray:
        return table({name: getattr(costs, name) for name in names})

    match costs.form:
        case "two_classes":
            cells = named("true_negative", "false_negative", "false_positive", "true_positive")
            return TwoClassLoss(cells.reshape(-1, 2, 2))
        case "actions":
            cells = table({f"actions.{a}.{y}": costs.actions[a][y] for a in order.actions for y in order.classes})
            return ClassLoss(cells.reshape(-1, len(order.actions), len(order.classes)))
        case "squared":
            return SquaredLoss(named("squared")[:, 0])
    return OverUnderLoss(named("over", "under"))


def _cell(formula: Formula, scope: Scope, place: Callable[[int], str], key: str, never_negative: bool) -> np.ndarray:
    with at_key(key):
        cell = np.atleast_1d(np.asarray(scope.numbers(formula), dtype=float))
        if not (np.abs(cell) < 1e30).all():
            raise UserError(
                f"this cost has no value for {place(int(np.argmin(np.abs(cell) < 1e30)))}: it reads a blank, or "
                "divides by zero. Mend the record, or write `a if blank(column) else b`."
            )
        if never_negative and (cell < 0).any():
            raise UserError(f"this cost is negative for {place(int(np.argmax(cell < 0)))}. An error cannot pay.")
    return cell
