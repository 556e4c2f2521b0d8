"""Plans what the page's fields hold, or else finds every field that is at fault."""

from collections.abc import Mapping
from dataclasses import dataclass

from npvplan.errors import UserError
from npvplan.report.wording.numbers import capital
from npvplan.workshop.cases import Case, CaseEvaluator
from npvplan.workshop.controls import ControlValue, FieldContent
from npvplan.workshop.fields import read_fields


@dataclass(frozen=True)
class FieldMistake:
    """What is wrong with one field. The key and the name are None if no single field is to blame."""

    key: str | None
    name: str | None
    message: str

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.name else self.message


class BadFields(Exception):
    """Raised in place of a case, with all the mistakes in its fields."""

    def __init__(self, mistakes: list[FieldMistake]) -> None:
        super().__init__(" ".join(map(str, mistakes)))
        self.mistakes = mistakes


def case_of_fields(evaluator: CaseEvaluator, fields: Mapping[str, FieldContent]) -> Case:
    """Returns the case for these fields, or raises BadFields.

    One mistake can hide another, so the values at fault are set aside and the rest are checked again.
    """
    values, unread = read_fields(evaluator.panel, fields)
    if unread:
        errors = evaluator.mistakes(values)
    else:
        try:
            return evaluator.case(values)
        except UserError as failure:
            errors = failure.each()
    found = [(error.key, error) for error in unread]
    while errors:
        blamed = [(_field_at_fault(evaluator, error, values), error) for error in errors]
        found += blamed
        keys = {key for key, _ in blamed}
        values = {key: value for key, value in values.items() if key not in keys}
        errors = [] if None in keys else evaluator.mistakes(values)
    names = evaluator.panel.full_names
    raise BadFields([FieldMistake(key, names[key] if key else None, message_of(error)) for key, error in found])


def message_of(error: UserError) -> str:
    """Returns an error's message without the file, the line and the key at which it was found."""
    return capital(getattr(error, "cause", str(error)))


def _field_at_fault(evaluator: CaseEvaluator, error: UserError, values: Mapping[str, ControlValue]) -> str | None:
    """Returns the changed field that the error names, or else the last one without which the error goes away."""
    if error.key in values:
        return error.key
    near = [key for key in values if f"{key}.".startswith(f"{error.key}.") or f"{error.key}.".startswith(f"{key}.")]
    if len(near) == 1:
        return near[0]

    def arises_without(left_out: str | None) -> bool:
        others = {key: value for key, value in values.items() if key != left_out}
        return error.key in {other.key for other in evaluator.mistakes(others)}

    if not arises_without(None):
        return None
    return next((key for key in reversed(near or list(values)) if not arises_without(key)), None)
