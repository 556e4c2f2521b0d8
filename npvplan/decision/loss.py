"""The loss function: what an action costs, given the record and its outcome. There is one type for each form of costs.

A prediction has one row for each record. For classes, the row holds each class's probability. For a quantity, it holds
the mean, followed (for `over` and `under`) by the quantiles at LEVELS. An action is an index, or the quantity guessed.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property
from statistics import NormalDist
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from npvplan.caching import Description
from npvplan.errors import UserError, at_key, listing, suggest
from npvplan.history.formulas import Scope
from npvplan.history.history import History
from npvplan.history.targets import canonical
from npvplan.scenario import CostForm, Costs, Formula, Scenario

LEVELS = np.array([0.001, 0.005, 0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99, 0.995, 0.999])
_MASS = np.diff([0, *(LEVELS[1:] + LEVELS[:-1]) / 2, 1])  # the probability that each of those quantiles stands for
PASS, FLAG = 0, 1


class ShiftUnit(Enum):
    """What a change of prediction is measured in."""

    PROBABILITY = auto()
    QUANTITY = auto()


@dataclass(frozen=True, eq=False)
class Loss(ABC):
    """The costs of some records. `table` has records on its first axis, which has length 1 if all cost the same."""

    table: np.ndarray
    action_names: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()

    is_quantity: ClassVar[bool]
    donors_lost_to_the_mean: ClassVar[int] = 0  # Bessel's correction, where a look-up's value is a variance

    @classmethod
    @abstractmethod
    def cost_keys(cls, costs: Costs) -> np.ndarray:
        """Returns the keys of `costs`, laid out as one record's part of the table."""

    def take(self, rows: np.ndarray | slice) -> Self:
        """Returns the loss of some of the records."""
        return self if len(self.table) == 1 else replace(self, table=self.table[rows])

    @abstractmethod
    def realised(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """Returns what each record's action cost, now that its outcome is known."""

    @abstractmethod
    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        """Returns what each record's action is expected to cost, leaving out any term that no action changes."""

    @abstractmethod
    def best(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the action of least expected cost, which is also called the Bayes action."""

    @abstractmethod
    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the action of a model that ignores costs, and takes the likeliest outcome to be certain."""

    def perfect(self, outcome: np.ndarray) -> np.ndarray:
        """Returns what each record would cost if its outcome were known beforehand."""
        return np.zeros(len(outcome))

    @abstractmethod
    def stake(self) -> np.ndarray:
        """Returns how much money depends on each record's action."""

    @abstractmethod
    def summary(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the few columns that say most about whether new information could change the action."""

    @abstractmethod
    def actions_by_rule(self, rule: Formula, scope: Scope, class_words: dict[str, int]) -> np.ndarray:
        """Returns the action that a rule gives for each record."""

    @abstractmethod
    def shown_actions(self, action: np.ndarray) -> np.ndarray:
        """Returns actions as users read them: by name, or as the quantity guessed."""

    @abstractmethod
    def shown_column(self, prediction: np.ndarray) -> np.ndarray:
        """Returns, for each record, the column of its prediction that matters most to a reader."""

    def shown_prediction(self, prediction: np.ndarray) -> np.ndarray:
        """Returns one value for each record: its quantity, its probability of a positive, or its likeliest class."""
        return prediction[np.arange(len(prediction)), self.shown_column(prediction)].astype(float)

    def proper_score(self, prediction: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """Scores each prediction by a proper scoring rule, which tells better from worse even if no action changes."""
        return self.realised(self.best(prediction), outcome)

    def is_mistake(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray | None:
        """Tells whether each action was wrong. A quantity is never simply right or wrong, so it gives None."""
        return None

    def worst_mistake(self, outcome: np.ndarray, weight: np.ndarray) -> float:
        """Returns the mean cost of the costliest kind of mistake. A quantity has no such kinds, and gives 0."""
        return 0.0

    def cost_factors(self, weight: np.ndarray) -> tuple[float | None, float | None] | None:
        """Returns the cost of a miss over that of a false alarm, where the costs have those two."""
        return None

    def shift_worth(self, amount: float) -> tuple[ShiftUnit, float] | None:
        """Returns how far a look-up must move a typical record's prediction to be worth `amount`, if it can tell."""
        return None

    def best_over(self, predictions: np.ndarray) -> np.ndarray:
        """Returns the best action if each of a record's predictions (record x donor x column) is equally likely."""
        return self.best(predictions.mean(axis=1))

    def best_given(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the best action under one such prediction, which for a quantity is a single number."""
        return self.best(prediction)

    def regret_given(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        """Returns how much more than the best action another is expected to cost, under one such prediction."""
        return self.expected(action, prediction) - self.expected(self.best(prediction), prediction)


class ClassLoss(Loss):
    """Any classes and actions. The table is record x action x class."""

    is_quantity = False

    @classmethod
    def cost_keys(cls, costs: Costs) -> np.ndarray:
        """Returns the key of each action's cost under each class."""
        return np.array([[f"actions.{action}.{name}" for name in costs.classes] for action in costs.actions], object)

    def realised(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """Looks up the cost of each record's action under its class."""
        _, actions, classes = self.table.shape
        return self.table.take((self._records * actions + action.astype(np.intp)) * classes + outcome.astype(np.intp))

    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        """Averages the action's costs over the predicted classes."""
        return np.einsum("nk,nk->n", self.table[self._records, action], prediction)

    def proper_score(self, prediction: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """Returns the Brier score, weighted by each record's stake."""
        return self.stake() * np.sum((prediction - (outcome[:, None] == np.arange(prediction.shape[1]))) ** 2, axis=1)

    def risks(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the expected cost of every action, as record x action."""
        if len(self.table) == 1:
            return prediction @ self.table[0].T
        if prediction.shape[1] == 2:  # einsum is slow on so short an axis
            return self.table[:, :, 0] * prediction[:, :1] + self.table[:, :, 1] * prediction[:, 1:]
        return np.einsum("nak,nk->na", self.table, prediction)

    def best(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the action of least risk, and the first of equals."""
        return argmax(-self.risks(prediction))

    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the right action for the most probable class."""
        return self.right(argmax(prediction))

    def right(self, outcome: np.ndarray) -> np.ndarray:
        """Returns the action that would be best if the outcome were known."""
        return argmax(-self.table[self._records, :, outcome.astype(np.intp)])

    def perfect(self, outcome: np.ndarray) -> np.ndarray:
        """Returns the cost of the right action."""
        return self.realised(self.right(outcome), outcome)

    def mean_regret(self, outcome: np.ndarray) -> np.ndarray:
        """Returns how much more than the right action a wrong one costs, on average over the wrong ones."""
        costs = self.table[self._records, :, outcome.astype(np.intp)]
        return (costs.sum(axis=1) - costs.min(axis=1) * costs.shape[1]) / (costs.shape[1] - 1)

    def stake(self) -> np.ndarray:
        """Sums, over the classes, the gap between the worst action and the best."""
        return self._swings.sum(axis=1)

    def is_mistake(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """Counts an action as wrong if another would have cost less."""
        return self.realised(action, outcome) > self.perfect(outcome)

    def worst_mistake(self, outcome: np.ndarray, weight: np.ndarray) -> float:
        """Returns the worst action's mean extra cost, on the class for which that is highest."""
        classes = outcome.astype(np.intp)
        sums = np.bincount(classes, weight * self._swings[self._records, classes])
        return float(np.max(sums / np.maximum(np.bincount(classes), 1)))

    def summary(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the probabilities (of many classes, only the highest), and the best action's lead over the next."""
        risks = np.sort(self.risks(prediction), axis=1)
        probabilities = prediction[:, 1:] if prediction.shape[1] <= 4 else prediction.max(axis=1)
        return np.column_stack([probabilities, risks[:, 1] - risks[:, 0]])

    def actions_by_rule(self, rule: Formula, scope: Scope, class_words: dict[str, int]) -> np.ndarray:
        """Reads each of the rule's answers as the name of an action."""
        codes, words = pd.factorize(_answers(rule, scope))
        actions = self._action_words(class_words)
        if unknown := [word for word in words if canonical(word) not in actions]:
            hint = "Compare it with a cut-off." if len(unknown) > 5 else suggest(str(unknown[0]), self.action_names)
            raise UserError(f"the rule gives {listing(unknown)}, which is no action. {hint}")
        return np.array([actions[canonical(word)] for word in words], dtype=np.intp)[codes]

    def _action_words(self, class_words: dict[str, int]) -> dict[str, int]:
        return {canonical(name): index for index, name in enumerate(self.action_names)}

    def shown_actions(self, action: np.ndarray) -> np.ndarray:
        """Returns each action's name."""
        return np.array(self.action_names)[action]

    def shown_column(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the column of the likeliest class."""
        return prediction.argmax(axis=1)

    def shown_prediction(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the name of the likeliest class."""
        return np.array(self.class_names)[self.shown_column(prediction)]

    @cached_property
    def _swings(self) -> np.ndarray:
        """The worst action's cost less the best's, as record x class."""
        return np.ptp(self.table, axis=1)

    @cached_property
    def _records(self) -> np.ndarray | int:
        """An index into the table's first axis that gives each record its own costs."""
        return 0 if len(self.table) == 1 else np.arange(len(self.table))


class TwoClassLoss(ClassLoss):
    """Two classes, of which 1 is the positive, and the two actions PASS and FLAG."""

    @classmethod
    def cost_keys(cls, costs: Costs) -> np.ndarray:
        """Returns the keys of the four cells of the confusion matrix."""
        return np.array([["true_negative", "false_negative"], ["false_positive", "true_positive"]], object)

    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        """Flags a record whose probability of being positive is over a half."""
        return argmax(prediction)

    def advantage(self, prediction: np.ndarray) -> np.ndarray:
        """Returns what flagging is expected to save, compared with passing."""
        risks = self.risks(prediction)
        return risks[:, PASS] - risks[:, FLAG]

    def charging(self, flag_price: float) -> "TwoClassLoss":
        """Returns the loss with a further cost on every flag."""
        return replace(self, table=self.table + np.array([[0.0], [flag_price]]))

    def margin(self, prediction: np.ndarray) -> np.ndarray:
        """Returns how far each probability lies above the record's own cost threshold. Flagging is best above 0."""
        return self.advantage(prediction) / np.maximum(self.stake(), 1e-300)

    def cost_factors(self, weight: np.ndarray) -> tuple[float | None, float | None]:
        """Returns the mean of each record's ratio (micro), and the ratio of the sums (macro)."""
        weight = weight if len(self.table) > 1 else np.ones(1)
        miss, alarm = self.table[:, PASS, 1], self.table[:, FLAG, 0]
        micro = float(np.average(miss / alarm, weights=weight)) if alarm.all() else None
        return micro, float(weight @ miss / (weight @ alarm)) if weight @ alarm else None

    def shift_worth(self, amount: float) -> tuple[ShiftUnit, float] | None:
        """Returns how far, on average, the probability must move past the threshold."""
        stake = float(np.median(self.stake()))
        return (ShiftUnit.PROBABILITY, amount / stake) if stake else None

    def _action_words(self, class_words: dict[str, int]) -> dict[str, int]:
        """A rule may also answer true or false, or with the target's own word for a class."""
        return {"1": FLAG, "0": PASS} | class_words | super()._action_words(class_words)

    def shown_column(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the column of the positive."""
        return np.ones(len(prediction), dtype=np.intp)

    def shown_prediction(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the probability of the positive."""
        return prediction[:, 1].astype(float)


class QuantityLoss(Loss):
    """What the losses of a quantity share: the action is the guess itself."""

    is_quantity = True

    def likeliest(self, prediction: np.ndarray) -> np.ndarray:
        """Guesses the predicted mean."""
        return prediction[:, 0].astype(float)

    def actions_by_rule(self, rule: Formula, scope: Scope, class_words: dict[str, int]) -> np.ndarray:
        """Takes each of the rule's answers as the guess."""
        _answers(rule, scope)
        return np.broadcast_to(scope.numbers(rule), scope.size)

    def shown_actions(self, action: np.ndarray) -> np.ndarray:
        """Returns the guesses as they are."""
        return action

    def shown_column(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the column of the mean."""
        return np.zeros(len(prediction), dtype=np.intp)


class SquaredLoss(QuantityLoss):
    """Squared error. The table holds each record's cost per unit squared."""

    donors_lost_to_the_mean = 1

    @classmethod
    def cost_keys(cls, costs: Costs) -> np.ndarray:
        """Returns the one key."""
        return np.array("squared", object)

    def realised(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """Prices the square of each error."""
        return self.table * (action - outcome) ** 2

    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        """Prices the squared distance from the mean. The outcome's variance is the term that no action changes."""
        return self.realised(action, self.best(prediction))

    def best(self, prediction: np.ndarray) -> np.ndarray:
        """Guesses the predicted mean."""
        return self.likeliest(prediction)

    def stake(self) -> np.ndarray:
        """Returns the cost per unit squared."""
        return self.table

    def summary(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the predicted mean."""
        return prediction[:, :1]

    def shift_worth(self, amount: float) -> tuple[ShiftUnit, float] | None:
        """Returns the standard deviation by which the mean must move."""
        stake = float(np.median(self.stake()))
        return (ShiftUnit.QUANTITY, math.sqrt(amount / stake)) if stake else None


class OverUnderLoss(QuantityLoss):
    """The pinball, or newsvendor, loss. The table is record x (cost per unit too high, cost per unit too low)."""

    @classmethod
    def cost_keys(cls, costs: Costs) -> np.ndarray:
        """Returns the keys of guessing too high and too low."""
        return np.array(["over", "under"], object)

    def realised(self, action: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        """Prices each error at the rate for its direction."""
        return np.maximum(self.table[:, 0] * (action - outcome), self.table[:, 1] * (outcome - action))

    def expected(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        """Averages the cost over the predicted quantiles."""
        return np.sum([mass * self.realised(action, prediction[:, 1 + at]) for at, mass in enumerate(_MASS)], axis=0)

    def best(self, prediction: np.ndarray) -> np.ndarray:
        """Guesses the quantile at the critical fractile, interpolated between the two nearest predicted ones."""
        place = np.broadcast_to(np.interp(self.fractile(), LEVELS, np.arange(len(LEVELS))), len(prediction))
        below = np.minimum(place.astype(int), len(LEVELS) - 2)
        low, high = (prediction[np.arange(len(prediction)), 1 + at].astype(float) for at in (below, below + 1))
        return low + (place - below) * (high - low)

    def fractile(self) -> np.ndarray:
        """Returns the critical fractile: the quantile at which one unit more and one unit less cost the same."""
        return np.divide(self.table[:, 1], self.stake(), out=np.full(len(self.table), 0.5), where=self.stake() > 0)

    def stake(self) -> np.ndarray:
        """Returns the sum of the two costs per unit."""
        return self.table.sum(axis=1)

    def summary(self, prediction: np.ndarray) -> np.ndarray:
        """Returns the predicted mean, and the distance between the outermost quantiles."""
        return np.column_stack([prediction[:, 0], prediction[:, -1] - prediction[:, 1]])

    def shift_worth(self, amount: float) -> tuple[ShiftUnit, float] | None:
        """Returns the standard deviation by which the prediction must move, if its moves are normal."""
        stake, fractile = float(np.median(self.stake())), float(np.clip(np.median(self.fractile()), 1e-6, 1 - 1e-6))
        density = NormalDist().pdf(NormalDist().inv_cdf(fractile))
        return (ShiftUnit.QUANTITY, amount / (stake * density)) if stake else None

    def best_over(self, predictions: np.ndarray) -> np.ndarray:
        """Guesses the quantile of the record's predictions at the critical fractile."""
        count = predictions.shape[1]
        place = np.clip(np.ceil(self.fractile() * count - 1e-9).astype(int) - 1, 0, count - 1)
        return np.sort(predictions[..., 0])[np.arange(len(predictions)), place]

    def best_given(self, prediction: np.ndarray) -> np.ndarray:
        """Guesses the predicted number itself."""
        return prediction[:, 0]

    def regret_given(self, action: np.ndarray, prediction: np.ndarray) -> np.ndarray:
        """Prices the distance from the predicted number."""
        return self.realised(action, prediction[:, 0])


_LOSSES: dict[CostForm, type[Loss]] = {
    CostForm.TWO_CLASSES: TwoClassLoss,
    CostForm.ACTIONS: ClassLoss,
    CostForm.SQUARED: SquaredLoss,
    CostForm.OVER_UNDER: OverUnderLoss,
}


@dataclass(frozen=True, eq=False)
class CostSpec(Description):
    """A scenario's costs with the assumptions that they read, which is all that the loss of a record depends on."""

    costs: Costs
    assume: dict[str, float]

    @classmethod
    def of(cls, scenario: Scenario) -> "CostSpec":
        """Takes the costs from a scenario."""
        return cls(scenario.costs, scenario.assume)

    def loss(self, history: History, rows: np.ndarray | slice, period: np.ndarray | int) -> Loss:
        """Returns the loss of some records of the history, were they decided in the given period."""
        return self._layout.loss(history.scope(rows, self.assume_in(period)))

    @cached_property
    def _layout(self) -> "_CostLayout":
        return _CostLayout.of(self.costs, "costs", self.costs)

    def assume_in(self, period: np.ndarray | int) -> dict:
        """Returns the names, other than columns, that a cost may read in a period."""
        return {**self.assume, "period": np.asarray(period, dtype=float)}


def loss_of(costs: Costs, scope: Scope, key: str = "costs", ordered_like: Costs | None = None) -> Loss:
    """Evaluates the costs for the scope's records. `key` is their place in the scenario, for messages.

    Another party's costs may list the actions and classes in another order than ours, which `ordered_like` then gives.
    """
    return _CostLayout.of(costs, key, ordered_like or costs).loss(scope)


@dataclass(frozen=True, eq=False)
class _CostLayout:
    """Where each cost goes in a loss's table. Many classes have thousands of cells, so this is worked out once."""

    kind: type[Loss]
    action_names: tuple[str, ...]
    class_names: tuple[str, ...]
    formulas: dict[Formula, str]  # each distinct cost, with the first key that has it
    cells: np.ndarray  # one record's part of the table, as indexes into `formulas`

    @classmethod
    def of(cls, costs: Costs, key: str, order: Costs) -> "_CostLayout":
        kind, entries, free = _LOSSES[costs.form], costs.entries(), Formula.of(0.0)
        names, formulas = kind.cost_keys(order), dict[Formula, str]()
        for name in names.flat:
            formulas.setdefault(entries.get(name, free), f"{key}.{name}")
        place = {formula: index for index, formula in enumerate(formulas)}
        cells = np.reshape([place[entries.get(name, free)] for name in names.flat], names.shape)
        return cls(kind, order.action_names, order.class_names, formulas, cells)

    def loss(self, scope: Scope) -> Loss:
        """Evaluates each distinct cost once, and reads each column once."""
        scope = replace(scope, column=cache(scope.column))
        values = [_cost(formula, scope, key, self.kind.is_quantity) for formula, key in self.formulas.items()]
        by_record = np.ascontiguousarray(np.array(np.broadcast_arrays(*values)).T)  # record x formula
        return self.kind(by_record.take(self.cells, axis=1), self.action_names, self.class_names)


def argmax(scores: np.ndarray) -> np.ndarray:
    """Returns the column of each row's highest score, and the first of equals. It is quicker than NumPy's for two."""
    return (scores[:, 1] > scores[:, 0]).astype(np.intp) if scores.shape[1] == 2 else scores.argmax(axis=1)


def _answers(rule: Formula, scope: Scope) -> pd.Series:
    answers = scope.series(rule)
    if answers.isna().any():
        raise UserError(
            f"the rule gives no action for {scope.record_name(int(np.argmax(answers.isna())))}, since it reads a "
            "blank. Say what happens then, as in `blank(score) or score < 620`."
        )
    return answers


def _cost(formula: Formula, scope: Scope, key: str, never_negative: bool) -> np.ndarray:
    with at_key(key):
        cost = np.atleast_1d(np.asarray(scope.numbers(formula), dtype=float))
        if not (has_value := np.abs(cost) < 1e30).all():
            raise UserError(
                f"this cost has no value for {scope.record_name(int(np.argmin(has_value)))}: it reads a blank, or "
                "divides by zero. Mend the record, or write `a if blank(column) else b`."
            )
        if never_negative and (cost < 0).any():
            record = scope.record_name(int(np.argmax(cost < 0)))
            raise UserError(
                f"this cost is negative for {record}. An error cannot pay: write a loss as a positive cost."
            )
    return cost
