"""The parts that a scenario is made of: blocks of keys, money, rates, ranges, delays, formulas and names."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from npvplan.errors import UserError
from npvplan.scenario import limits
from npvplan.scenario.formula import Formula

ENDS = ("low", "likely", "high")


class ScenarioBlock(BaseModel):
    """A frozen block of scenario keys. It refuses keys that it does not know, and gives an empty key its default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}


class Ends(BaseModel):
    """A figure that is not known exactly."""

    low: float | str
    likely: float | str
    high: float | str


@dataclass(frozen=True)
class Range:
    """The lowest, the likeliest and the highest value of a figure that is not known exactly."""

    low: float
    likely: float
    high: float

    @classmethod
    def parse(cls, given: dict[str, Any], read: Callable[[Any], float]) -> "Range":
        """Reads a `{low, likely, high}` block, with `read` for each of its values."""
        if set(given) != set(ENDS):
            raise UserError(f"a range needs exactly low, likely and high, not {', '.join(map(str, given))}.")
        ends = cls(*(read(given[end]) for end in ENDS))
        if ends.low > ends.high:
            raise UserError(f"low ({ends.low:g}) is above high ({ends.high:g}). Swap them.")
        if not ends.low <= ends.likely <= ends.high:
            raise UserError(f"likely ({ends.likely:g}) must lie between low ({ends.low:g}) and high ({ends.high:g}).")
        return ends


def number(given: Any) -> float:
    """Reads a finite number, which may be written as a percentage."""
    text = str(given).strip()
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f"{text[:60]!r} is not a number. Write it like 1200.5, with no currency sign or comma.")
    if abs(value) > limits.AMOUNT:
        raise UserError(f"{text[:60]} is more than the limit of {limits.AMOUNT:g}.")
    return value


def _not_negative(given: Any) -> float:
    if (value := number(given)) < 0:
        raise UserError(f"{value:g} is negative. Use 0 or more.")
    return value


def _growth(given: Any) -> float:
    if not -0.99 <= (value := number(given)) <= 100:
        raise UserError(f"{given} is not a yearly rate. Use one from -99% to 10000%.")
    return value


def _rate(given: Any) -> float:
    if (value := number(given)) > 1 and "%" not in str(given):
        raise UserError(f"{value:g} would mean {value:.0%} a year. Write {value:g}% or {value / 100:g}.")
    return _growth(given)


def _share(given: Any) -> float:
    if not 0 <= (value := number(given)) <= 1:
        raise UserError(f"{given} is not a share. Use one from 0 to 1, or from 0% to 100%.")
    return value


def likely(read: Callable[[Any], float]) -> Callable[[Any], float]:
    """Returns a reader of a number or a range, which gives the range's likely value."""
    return lambda given: Range.parse(given, read).likely if isinstance(given, dict) else read(given)


def number_or_formula(given: Any) -> Formula:
    """Reads a formula. A number, or the likely value of a range, becomes a constant one."""
    if isinstance(given, dict):
        return Formula.of(Range.parse(given, number).likely)
    if isinstance(given, list | bool):
        raise UserError("this takes a number or a formula.")
    try:
        return Formula.of(number(given))
    except UserError:
        return Formula.parse(str(given))


def _delay(given: Any) -> timedelta:
    days = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
    if isinstance(given, timedelta) and given >= timedelta(0):
        return given
    match = re.fullmatch(rf"(\d{{1,5}}(?:\.\d+)?) *({'|'.join(days)})s?", str(given).strip().lower())
    if not match or float(match[1]) * days[match[2]] > 36_525:
        raise UserError(f"{str(given)[:60]!r} is not a delay. Write it like '45 days'; the units: {', '.join(days)}.")
    return timedelta(days=float(match[1]) * days[match[2]])


def as_list(given: Any) -> Any:
    """Wraps a single value in a list, so that `x` may be written for `[x]`."""
    return [given] if isinstance(given, str | int | float | dict) else given


def distinct(values: list[Any]) -> list[Any]:
    """Drops repeated values, and keeps the order of the rest."""
    return list(dict.fromkeys(values))


_Figure = float | str | Ends
Amount = Annotated[float, PlainValidator(likely(_not_negative), json_schema_input_type=_Figure)]
Rate = Annotated[float, PlainValidator(likely(_rate), json_schema_input_type=_Figure)]
Growth = Annotated[float, PlainValidator(likely(_growth), json_schema_input_type=_Figure)]
Exact = Annotated[float, PlainValidator(_not_negative, json_schema_input_type=float | str)]
ExactRate = Annotated[float, PlainValidator(_rate, json_schema_input_type=float | str)]
Share = Annotated[float, PlainValidator(_share, json_schema_input_type=float | str)]
Cost = Annotated[Formula, PlainValidator(number_or_formula, json_schema_input_type=_Figure)]
Delay = Annotated[timedelta, PlainValidator(_delay, json_schema_input_type=str)]
Periods = Annotated[int, Field(ge=0, le=limits.PERIODS)]
SomePeriods = Annotated[int, Field(ge=1, le=limits.PERIODS)]
Word = Annotated[
    str,
    BeforeValidator(
        lambda given: str(given) if isinstance(given, bool) else given, json_schema_input_type=str | float | bool
    ),
]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Columns = Annotated[
    list[Name], BeforeValidator(as_list, json_schema_input_type=str | list[str]), AfterValidator(distinct)
]
