"""This module reads numbers as people write them: either decimal mark, thousands, currencies, percents and brackets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.tables.cells import BESIDE_PATH, ColumnCells
from npvplan.tables.spelling import EXACT, mask, matches

_CURRENCY = r"(?:(?:US|CA|AU|NZ|HK|NT|[ACRS])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|kr\.?|zł)"
_GAP = r"[ \x{a0}\x{202f}\x{2009}]"
_GROUP = r"[ \x{a0}\x{202f}\x{2009}'\x{2019}]"
_MINUS = r"[-\x{2212}\x{2013}]"
_DIGITS = r"[.,]?\d(?:(?:[\d.,]|" + _GROUP + r")*\d)?\.?(?:[eE][-+]?\d+)?"
_AMOUNT = rf"(?:{_CURRENCY}{_GAP}*{_DIGITS}|{_DIGITS}(?:{_GAP}*(?:{_CURRENCY}|%))?)"
_NEGATIVE = (
    rf"{_MINUS}{_GAP}?{_AMOUNT}|\({_GAP}*{_AMOUNT}{_GAP}*\)|{_AMOUNT}-"
    rf"|{_CURRENCY}{_GAP}*(?:{_MINUS}{_DIGITS}|\({_DIGITS}\))|\({_DIGITS}\){_GAP}*(?:{_CURRENCY}|%)"
)
_NOTHING = rf"{_CURRENCY}{_GAP}*-|-{_GAP}*{_CURRENCY}"
_OTHER = {".": ",", ",": "."}
AMBIGUOUS = r"[1-9]\d{0,2}[.,]\d{3}"


def _written_with(mark: str) -> str:
    group = f"(?:[{_OTHER[mark]}]|{_GROUP})"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class DecimalConvention:
    """The evidence on the decimal mark that comes from outside a column: from the scenario and the rest of the file."""

    decimal: str | None
    """The mark that the scenario gives, if any, which overrides all other evidence."""
    delimiter: str | None
    marks_elsewhere: Callable[[], set[str]]

    def mark_for(self, written: set[str], in_euros: bool) -> str | None:
        """Choose the decimal mark of a column whose numbers all read both ways, or give None if it is in doubt.

        `written` holds the marks that appear in those numbers.
        """
        marks = self.marks_elsewhere()
        if marks == {","} and self.delimiter == ";":
            return ","
        if marks == {"."} and (self.delimiter == "," or written == {"."}):
            return "."
        return "." if not marks and written == {"."} and self.delimiter in (",", None) and not in_euros else None


def plain_numbers(cells: ColumnCells, convention: DecimalConvention) -> np.ndarray | None:
    """Convert a column of typed numbers, or of unambiguous bare numbers, quickly. Any other column gives None."""
    if cells.series.dtype.kind in "biuf":
        values = cells.series.to_numpy(float, na_value=np.nan)
        is_exact = cells.series.dtype.kind == "f" or not (np.abs(values) >= EXACT).any()
        return np.where(np.isinf(values), np.nan, values) if is_exact else None
    if not isinstance(cells.series.dtype, pd.StringDtype):
        return None
    text, head = cells.text, cells.text[:1000]
    mark = convention.decimal or ("," if pc.match_substring(head, ",").true_count else ".")
    if not matches(head.drop_null(), rf"[-+\d{mark}eE]*").all():
        return None
    if mark == ",":
        if pc.match_substring(text, ".").true_count:
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        values = text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        return None
    settled = convention.decimal or (matches(head, f".*[{mark}].*") & ~matches(head, f"[-+]?{AMBIGUOUS}")).any()
    is_sure = settled or not pc.match_substring(text, ".").true_count
    return values if is_sure and not (np.abs(values) >= EXACT).any() else None


class NumberParser:
    """A parser that reads the words of a column as numbers. Its arrays have one entry for each word."""

    def __init__(self, cells: ColumnCells) -> None:
        self.cells = cells
        self._shaped = matches(cells.words, rf"\+?{_AMOUNT}|{_NEGATIVE}|{_NOTHING}")

    @cached_property
    def _digits(self) -> pa.Array:
        """Each number without its sign, currency or percent."""
        words = pc.if_else(self._shaped, self.cells.words, "")
        digits = pc.replace_substring_regex(words, r"^(?:kr\.|[^\d.,])+|(?:kr\.|[^\d.])+$", "")
        return pc.if_else(self._shaped & mask(pc.equal(digits, "")), "0", digits)

    @cached_property
    def _fits(self) -> dict[str, np.ndarray]:
        if not self._shaped.any():
            return dict.fromkeys(".,", self._shaped)
        point = matches(self._digits, _written_with("."))
        return {".": point, ",": np.where(self.cells.stored, point, matches(self._digits, _written_with(",")))}

    @cached_property
    def found(self) -> np.ndarray:
        """Whether each word is a number under either decimal mark."""
        return self._fits["."] | self._fits[","]

    def only_valid_with(self, mark: str) -> np.ndarray:
        """Mark the words that are a number only if `mark` is the decimal mark."""
        return self._fits[mark] & ~self._fits[_OTHER[mark]]

    def bare(self, mark: str) -> pa.Array:
        """Return each number's digits with a decimal point and no thousands separators, or null for other words."""
        digits = pc.replace_substring_regex(self._digits, _GROUP, "")
        digits = pc.replace_substring(pc.replace_substring(digits, _OTHER[mark], ""), ",", ".")
        return pc.if_else(self._fits[mark], pc.if_else(self.cells.stored, self._digits, digits), None)

    def read(self, mark: str) -> np.ndarray:
        """Return each word's value with `mark` as the decimal mark, or NaN where it has none."""
        digits = self.bare(mark)
        values = digits.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        if (percent := self._percent & self._fits[mark]).any():
            values[percent] = [_hundredth(word) for word in digits.filter(percent).to_pylist()]
        values[matches(self.cells.words, _NEGATIVE)] *= -1
        return np.where(np.isfinite(values), values, np.nan)

    def checked(self, convention: DecimalConvention) -> np.ndarray:
        """Return each word's value. A word that is not a number, or a mix of units, raises a `UserError`."""
        cells, mark = self.cells, self.mark(convention)
        values = self.read(mark)
        if (bad := cells.filled & np.isnan(values)).any():
            if (other_mark := bad & self._fits[_OTHER[mark]] & ~self._fits[mark]).any():
                raise cells.error(
                    f"the decimal mark is {mark!r}, which does not fit {cells.show(other_mark)}. "
                    f"Mend the cell, or set `decimal` {BESIDE_PATH}."
                )
            raise cells.error(f"not a number: {cells.show(bad)}. Mend the cell or leave it empty. {cells.as_text}")
        self._check_units(values)
        return values

    def mark(self, convention: DecimalConvention) -> str:
        """Decide the column's decimal mark, or raise a `UserError` if it is in doubt."""
        cells = self.cells
        if convention.decimal:
            return convention.decimal
        points, commas = cells.count(self.only_valid_with(".")), cells.count(self.only_valid_with(","))
        doubtful = matches(self._digits, AMBIGUOUS) & ~cells.stored
        if points or commas or not doubtful.any():
            return "," if commas > points else "."
        written = {mark for mark in ".," if pc.match_substring(self._digits.filter(doubtful), mark).true_count}
        if mark := convention.mark_for(written, pc.match_substring_regex(cells.words, "€|EUR").true_count > 0):
            return mark
        raise cells.error(
            f"{cells.show(doubtful)} may have decimals or thousands. "
            f'Give the decimal mark with `decimal: "."` or `decimal: ","` {BESIDE_PATH}.'
        )

    @cached_property
    def _percent(self) -> np.ndarray:
        return mask(pc.match_substring(self.cells.words, "%")) & self._shaped

    def _check_units(self, values: np.ndarray) -> None:
        cells = self.cells
        if self._percent.any() and (bare := ~self._percent & (np.abs(values) > 0)).any():
            raise cells.error(
                f"some cells are percents ({cells.show(self._percent, 1)}) and some are not ({cells.show(bare)}). "
                "Write them all one way."
            )
        priced = mask(pc.match_substring_regex(cells.words, _CURRENCY)) & self._shaped
        if priced.any():
            signs = pc.extract_regex(cells.words, f"(?P<sign>{_CURRENCY})").field("sign")
            first = signs[int(priced.argmax())].as_py()
            same = next((group for group in _SAME_CURRENCY if first in group), [first])
            if (other := priced & ~mask(pc.is_in(signs, pa.array(same)))).any():
                raise cells.error(
                    f"amounts are in more than one currency: {cells.show(priced, 1)}, but {cells.show(other)}. "
                    "Convert them to one."
                )


_SAME_CURRENCY = [["$", "US$", "USD"], ["€", "EUR"], ["£", "GBP"]]


def _hundredth(digits: str) -> float:
    """Divide by 100 by moving the decimal point, so that 0.7% gives the same float as 0.007."""
    mantissa, _, exponent = digits.lower().partition("e")
    return float(f"{mantissa}e{int(exponent[:9] or 0) - 2}")
