"""What a mistake costs, in one of four forms."""

from enum import StrEnum
from typing import Self

from pydantic import model_validator

from npvplan.errors import UserError
from npvplan.scenario.formula import Formula
from npvplan.scenario.values import Cost, Name, ScenarioBlock, Word


class CostForm(StrEnum):
    """The ways to write the costs. Each has its own type of loss in `decision/loss.py`."""

    TWO_CLASSES = "two_classes"
    ACTIONS = "actions"
    SQUARED = "squared"
    OVER_UNDER = "over_under"


_NEEDS: dict[CostForm, tuple[str, ...]] = {
    CostForm.TWO_CLASSES: ("false_positive", "false_negative"),
    CostForm.ACTIONS: ("actions",),
    CostForm.SQUARED: ("squared",),
    CostForm.OVER_UNDER: ("over", "under"),
}
_FREE = Formula.of(0.0)
# Common names of outcomes, each with the common names of the action that is right for them.
_RIGHT_ACTIONS = {
    **dict.fromkeys(
        ("good", "legit", "legitimate", "genuine", "paid", "repaid", "fully paid"),
        ("approve", "accept", "allow", "lend", "grant"),
    ),
    **dict.fromkeys(
        ("bad", "fraud", "fraudulent", "default", "defaulted", "charged off"),
        ("decline", "reject", "deny", "refuse", "block"),
    ),
}


class Costs(ScenarioBlock):
    """Each entry is a number or a formula over the record's columns. A gain is a negative cost."""

    false_positive: Cost = _FREE
    """Two classes: flagging a record that is not positive."""
    false_negative: Cost = _FREE
    """Two classes: passing a positive."""
    true_positive: Cost = _FREE
    """Two classes: flagging a positive."""
    true_negative: Cost = _FREE
    """Two classes: passing a record that is not positive."""
    actions: dict[Name, dict[Word, Cost]] = {}
    """Any classes: the cost of each action under each outcome."""
    squared: Cost = _FREE
    """A quantity: the cost per unit of error, squared."""
    over: Cost = _FREE
    """A quantity: the cost per unit of guessing too high."""
    under: Cost = _FREE
    """A quantity: the cost per unit of guessing too low."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if len({_form_of(key) for key in self.model_fields_set}) != 1:
            raise UserError(
                "give one form of costs: false_positive and false_negative; actions; squared; or over and under."
            )
        if missing := [key for key in _NEEDS[self.form] if key not in self.model_fields_set]:
            raise UserError(f"{missing[0]} is missing. Add it.")
        if self.form is CostForm.ACTIONS:
            self._check_actions()
        return self

    def _check_actions(self) -> None:
        if len(self.actions) < 2 or len(self.classes) < 2:
            raise UserError("a choice needs at least two actions and two outcomes.", "actions")
        for action, row in self.actions.items():
            if missing := [outcome for outcome in self.classes if outcome not in row]:
                raise UserError(f"there is no cost for the outcome {missing[0]!r}. Add it.", f"actions.{action}")

    @property
    def form(self) -> CostForm:
        """The form in which the costs are written."""
        return _form_of(min(self.model_fields_set))

    @property
    def is_quantity(self) -> bool:
        """Whether the outcome is a number to be guessed, and not a class."""
        return self.form in (CostForm.SQUARED, CostForm.OVER_UNDER)

    @property
    def has_two_classes(self) -> bool:
        """Whether the costs are those of flagging or passing a record that is positive or negative."""
        return self.form is CostForm.TWO_CLASSES

    @property
    def needs_quantiles(self) -> bool:
        """Whether the best action is a quantile of the outcome, so that predicting its mean is not enough."""
        return self.form is CostForm.OVER_UNDER

    @property
    def vary_by_period(self) -> bool:
        """Whether a cost reads `period`, the index of the scored batch."""
        return "period" in self.names

    @property
    def classes(self) -> tuple[str, ...]:
        """The outcomes that `actions` names."""
        return tuple(dict.fromkeys(outcome for row in self.actions.values() for outcome in row))

    @property
    def class_names(self) -> tuple[str, ...]:
        """The classes, in the order of a prediction's columns. A quantity has none."""
        return ("negative", "positive") if self.has_two_classes else self.classes

    @property
    def action_names(self) -> tuple[str, ...]:
        """The actions, in the order of their indexes. A quantity has none."""
        return ("pass", "flag") if self.has_two_classes else tuple(self.actions)

    def entries(self) -> dict[str, Formula]:
        """Returns every cost that was given, by its dotted key."""
        if self.form is CostForm.ACTIONS:
            return {f"actions.{a}.{y}": cost for a, row in self.actions.items() for y, cost in row.items()}
        return {key: getattr(self, key) for key in type(self).model_fields if key in self.model_fields_set}

    def right_and_wrong(self) -> list[tuple[str, str]]:
        """Pairs the key of each right decision with that of each mistake under the same outcome.

        Among `actions`, only names can tell: an action is right for the outcome that it is named after, and `approve`
        is right for `good`. An action that is right for no outcome, such as `review`, is no mistake either.
        """
        if self.has_two_classes:
            return [("true_positive", "false_negative"), ("true_negative", "false_positive")]
        right = {
            outcome: action
            for outcome in self.classes
            for action in self.actions
            if action.casefold() in (outcome.casefold(), *_RIGHT_ACTIONS.get(outcome.casefold(), ()))
        }
        return [
            (f"actions.{action}.{outcome}", f"actions.{other}.{outcome}")
            for outcome, action in right.items()
            for other in dict.fromkeys(right.values())
            if other != action
        ]

    @property
    def names(self) -> tuple[str, ...]:
        """The columns and assumptions that the costs read."""
        return tuple(dict.fromkeys(name for cost in self.entries().values() for name in cost.names))

    def at_factor(self, factor: float) -> "Costs":
        """Returns the same costs, with a false negative at `factor` times a false positive."""
        return self.model_copy(update={"false_negative": self.false_positive.times(factor)})


def _form_of(key: str) -> CostForm:
    return next((form for form, keys in _NEEDS.items() if key in keys), CostForm.TWO_CLASSES)
