"""What a mistake costs, in one of four forms."""

from typing import Literal, Self

from pydantic import model_validator

from npvplan.errors import UserError
from npvplan.scenario.base import Block
from npvplan.scenario.formula import Formula
from npvplan.scenario.values import Cost, Name, Word

Form = Literal["two_classes", "actions", "squared", "over_under"]
_NEEDS: dict[Form, tuple[str, ...]] = {
    "two_classes": ("false_positive", "false_negative"),
    "actions": ("actions",),
    "squared": ("squared",),
    "over_under": ("over", "under"),
}
_FREE = Formula.of(0.0)


class Costs(Block):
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
        if self.form == "actions":
            self._check_actions()
        return self

    def _check_actions(self) -> None:
        if len(self.actions) < 2 or len(self.classes) < 2:
            raise UserError("a choice needs at least two actions and two outcomes.", "actions")
        for action, row in self.actions.items():
            if missing := [outcome for outcome in self.classes if outcome not in row]:
                raise UserError(f"there is no cost for the outcome {missing[0]!r}. Add it.", f"actions.{action}")

    @property
    def form(self) -> Form:
        return _form_of(min(self.model_fields_set))

    @property
    def is_quantity(self) -> bool:
        return self.form in ("squared", "over_under")

    @property
    def classes(self) -> tuple[str, ...]:
        """The outcomes that `actions` names."""
        return tuple(dict.fromkeys(outcome for row in self.actions.values() for outcome in row))

    @property
    def class_names(self) -> tuple[str, ...]:
        """In the order of a prediction's columns. A quantity has none."""
        return ("negative", "positive") if self.form == "two_classes" else self.classes

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("pass", "flag") if self.form == "two_classes" else tuple(self.actions)

    def entries(self) -> dict[str, Formula]:
        """Every cost that was given, by its dotted key."""
        if self.form == "actions":
            return {f"actions.{a}.{y}": cost for a, row in self.actions.items() for y, cost in row.items()}
        return {key: getattr(self, key) for key in type(self).model_fields if key in self.model_fields_set}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for cost in self.entries().values() for name in cost.names))

    def at_factor(self, factor: float) -> "Costs":
        """The same costs, with a false negative at `factor` times a false positive."""
        return self.model_copy(update={"false_negative": self.false_positive.times(factor)})


def _form_of(key: str) -> Form:
    return next((form for form, keys in _NEEDS.items() if key in keys), "two_classes")
