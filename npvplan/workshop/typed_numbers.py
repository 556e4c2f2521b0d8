"""Reads a number as someone in the room types it. The digits follow the same rules as the cells of a data file."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pandas as pd

from npvplan.errors import UserError
from npvplan.report.wording.numbers import money
from npvplan.tables.cells import ColumnCells
from npvplan.tables.numbers import AMBIGUOUS, NumberParser

_LONGEST = 40
_POWERS = {"": 0, "k": 3, "m": 6}
_UNIT = r"[^\d\s.,+\u2212-]*"
_TYPED = re.compile(
    rf"(?P<sign>[-+\u2212]?) ?(?P<before>{_UNIT}) ?(?P<digits>[-\u2212]?[\d.,][\d., '\u2019]*(?:e[-+]?\d+)?) ?"
    rf"(?P<suffix>[km](?![a-z]))? ?(?P<after>{_UNIT})",
    re.IGNORECASE,
)
_NOT_A_NUMBER = "this is not a number. Type digits, as in 2.5, 2,5 or 40k."


@lru_cache(maxsize=512)
def read_number(text: str, currency: str | None = None, is_percent: bool = False) -> float:
    """Returns the one number that a text can mean, or raises a UserError. A percentage is returned as 8 for 8%.

    `currency` is None where the number is not money, and empty where the scenario names no currency.
    """
    if len(text) > _LONGEST or not (parts := _TYPED.fullmatch(" ".join(text.split()))):
        raise UserError(_NOT_A_NUMBER)
    for unit in filter(None, (parts["before"], parts["after"])):
        _check_unit(unit, currency, is_percent)
    suffix = parts["suffix"] or ""
    meanings = _meanings(parts["sign"] + parts["digits"].strip())
    if not meanings:
        raise UserError(_NOT_A_NUMBER)
    if len(meanings) > 1:
        either = " or ".join(_beyond_doubt(number) + suffix for number in meanings)
        raise UserError(f"this can be read in two ways. Type {either}.")
    return float(Decimal(repr(meanings[0])).scaleb(_POWERS[suffix.lower()]))


def _meanings(digits: str) -> list[float]:
    """Returns the distinct values of the digits under either decimal mark, from the largest in size."""
    parser = NumberParser(ColumnCells("", "", np.ones(1, int), pd.Series([digits], dtype="str")))
    values = {float(parser.read(mark)[0]) for mark in ".,"}
    return sorted((value for value in values if np.isfinite(value)), key=abs, reverse=True)


def _beyond_doubt(number: float) -> str:
    """Spells a number so that it has only one reading, with a fourth decimal if three would look like thousands."""
    text = f"{number:.12g}"
    return f"{text}0" if re.fullmatch(f"-?{AMBIGUOUS}", text) else text


def _check_unit(unit: str, currency: str | None, is_percent: bool) -> None:
    """Refuses a sign or a word beside the digits, unless it is the field's own unit."""
    is_currency_sign = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    if unit == "%":
        if not is_percent:
            raise UserError("this field is not a percentage. Leave out the %.")
    elif currency is None:
        raise UserError(f"this field is not money. Leave out the {unit}." if is_currency_sign else _NOT_A_NUMBER)
    elif unit.casefold() not in (currency.casefold(), money(0, currency).strip("0 ").casefold()):
        if not is_currency_sign:
            raise UserError(_NOT_A_NUMBER)
        if currency:
            raise UserError(f"this plan is in {currency}. Type the amount in {currency}, without the {unit}.")
