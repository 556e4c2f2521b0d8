"""Reads what the page's fields hold into the values of their controls."""

from collections.abc import Mapping

from npvplan.errors import UserError, collecting
from npvplan.scenario import limits
from npvplan.workshop.controls import Control, ControlKind, ControlPanel, ControlValue, FieldContent
from npvplan.workshop.typed_numbers import read_number


def read_fields(
    panel: ControlPanel, fields: Mapping[str, FieldContent]
) -> tuple[dict[str, ControlValue], list[UserError]]:
    """Returns the values that differ from the scenario's, and an error for each field that cannot be read.

    The fields of a vendor or a model that is switched off are hidden and change nothing, so they are left out.
    """
    values: dict[str, ControlValue] = {}
    errors: list[UserError] = []
    for control in panel.in_use(fields):
        if control.key in fields:
            with collecting(errors, control.key):
                if (value := read_field(control, fields[control.key])) != control.value:
                    values[control.key] = value
    return values, [error for failure in errors for error in failure.each()]


def read_field(control: Control, content: FieldContent) -> ControlValue:
    """Returns the value that a field holds, or raises a UserError that says what to type."""
    if control.kind is ControlKind.SWITCH:
        if not isinstance(content, bool):
            raise UserError("a switch is on or off.")
        return content
    if not isinstance(content, str):
        return _checked(control, content)
    if content.strip():
        return _checked(control, read_number(content, control.currency, control.kind is ControlKind.PERCENT))
    if not control.placeholder:
        raise UserError("type a number.")
    return None


def _checked(control: Control, number: float) -> float:
    if isinstance(number, bool) or number != number:
        raise UserError("type a number.")
    if abs(number) > limits.AMOUNT:
        raise UserError(f"this is more than the limit of {limits.AMOUNT:g}.")
    if control.kind is ControlKind.WHOLE and number != int(number):
        raise UserError(f"use a whole number of {control.unit}.")
    return number
