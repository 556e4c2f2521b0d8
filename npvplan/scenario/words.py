"""The keys with which users give their own words: `words`, and the `label` and `unit` of an assumption."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, PlainValidator, StringConstraints

from npvplan.errors import UserError
from npvplan.scenario.values import Ends, ScenarioBlock, likely, number

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
CAPTION_KEYS = ("label", "unit")
MONEY = "money"  # as a `unit`


class Words(ScenarioBlock):
    """What to call the records and the two actions. Write them in lower case, as they stand within a sentence."""

    record: Label = "record"
    """One of the records, such as `application`."""
    records: Label | None = None
    """Its plural, if that is not regular."""
    flag: Label = "flag"
    """Two classes: the verb for flagging a record, such as `decline`."""
    pass_: Label = Field("pass", alias="pass")
    """Two classes: the verb for the other action, such as `approve`."""
    positive: Label = "positive"
    """Two classes: the noun for a record with the outcome to catch, such as `bad loan`."""
    positives: Label | None = None
    """Its plural, if that is not regular."""


class Caption(ScenarioBlock):
    """What to call an assumption, and what it is counted in."""

    label: Label | None = None
    unit: Label | None = None


class _Labelled(BaseModel):
    """An assumption with a label: a `value`, or the three ends of a range."""

    value: float | str | None = None
    low: float | str | None = None
    likely: float | str | None = None
    high: float | str | None = None
    label: str | None = None
    unit: str | None = None


def caption_of(given: Any) -> dict[str, Any]:
    """Returns the `label` and the `unit` that are written beside an assumption's number."""
    return {key: given[key] for key in CAPTION_KEYS if key in given} if isinstance(given, dict) else {}


def without_caption(given: Any) -> Any:
    """Returns an assumption's number or range alone."""
    if not isinstance(given, dict):
        return given
    figures = {key: value for key, value in given.items() if key not in CAPTION_KEYS}
    return next(iter(figures.values())) if list(figures) in (["value"], ["likely"]) else figures


def _assumed(given: Any) -> float:
    if (figures := without_caption(given)) == {}:
        raise UserError("this has no number. Add `value`, or `low`, `likely` and `high`.")
    return likely(number)(figures)


Assumption = Annotated[float, PlainValidator(_assumed, json_schema_input_type=float | str | Ends | _Labelled)]
