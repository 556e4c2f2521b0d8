"""This module infers the type of a column, and converts its cells to that type."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.scenario.files import File
from npvplan.tables.cells import NULLS, ColumnCells
from npvplan.tables.names import NO, YES, categories, in_one_case, key_words, keys_of, label_words
from npvplan.tables.numbers import DecimalConvention, NumberParser, plain_numbers
from npvplan.tables.raw import RawTable
from npvplan.tables.spelling import EXACT, mask, matches, stripped, text_of
from npvplan.tables.times import DateParser, looks_like_dates, plain_times

_YES, _NO = (f"(?i:{'|'.join(words)})" for words in (YES, NO))
_CODE = r"[A-Z0-9]*(\d[A-Z]|[A-Z]-?\d)[A-Z0-9]*"
_FEWEST_CODES = 3
_BAND = r"(?i)([<>]=?|[≤≥]|over|under) ?\d[\d.,]*|\d[\d.,]* ?(\+|(-|to) ?\d[\d.,]*|or (more|less|fewer))"
_MOST_LEVELS = 30


@dataclass(frozen=True)
class TypedColumn:
    """One column of a sheet, converted on demand to numbers, times, labels or keys."""

    cells: ColumnCells
    raw: RawTable
    file: File
    convention: DecimalConvention
    is_text: bool
    """Whether the scenario lists it under `text`."""

    @cached_property
    def values(self) -> pd.Series:
        """The column in the type that its cells suggest: numbers, times or categories."""
        cells = self.cells
        if self.is_text:
            return categories(cells.words, cells.codes)
        if self._plain_numbers is not None and not self._may_have_leading_zeros:
            return self.numbers
        if self._is_dates:
            return self.times
        if self._is_yes_no or (self._is_numbers and not self._is_category):
            return self.numbers
        spelt_out = matches(self._words, "(?i)yes|no|true|false")
        words = (
            pc.if_else(spelt_out, pc.utf8_lower(self._words), self._words) if cells.mostly(spelt_out) else self._words
        )
        return categories(in_one_case(words, cells.counts), cells.codes)

    @cached_property
    def numbers(self) -> pd.Series:
        """The column as floats, with yes as 1, no as 0 and NaN for a blank. Any other text is an error."""
        cells = self.cells
        if self._plain_numbers is not None:
            return pd.Series(self._plain_numbers)
        yes, no = matches(cells.words, _YES), matches(cells.words, _NO)
        if not cells.mostly(yes | no):
            return pd.Series(self._number_parser.checked(self.convention)[cells.codes])
        if (bad := cells.filled & ~yes & ~no).any():
            raise cells.error(f"neither yes nor no: {cells.show(bad)}. Mend the cell or leave it empty.")
        return pd.Series(np.where(cells.filled, yes, np.nan)[cells.codes])

    @cached_property
    def times(self) -> pd.Series:
        """The column as times, with NaT for a blank. Any other text is an error."""
        return self._date_parser.checked() if self._plain_times is None else self._plain_times

    @cached_property
    def labels(self) -> pd.Series:
        """The column as categories, in which words that mean the same, such as "Yes" and "true", are one."""
        cells, words = self.cells, self._words
        if self.is_text:
            words = cells.words
        elif self._is_dates:
            return keys_of(self.times)
        elif self._is_yes_no:
            words = pc.if_else(cells.filled, words, "")
        elif self._is_numbers and self._number_parser.found[cells.filled].all():
            words = stripped(text_of(pd.Series(self._number_parser.checked(self.convention))))
        return categories(label_words(words, cells.counts), cells.codes)

    @cached_property
    def keys(self) -> pd.Series:
        """The column as categories for joins and ids, which keep their case and their leading zeros."""
        cells, words = self.cells, self._words
        if self.is_text:
            return categories(cells.words, cells.codes)
        if self._is_dates:
            return keys_of(self.times)
        self._check_not_rounded()
        marked = matches(words, r"\d[\d.]*,[\d.,]+|[1-9]\d{0,2}(\.\d{3})+")
        if marked.any() and self._number_parser.found[cells.filled].all():
            bare = self._number_parser.bare(self._number_parser.mark(self.convention))
            words = pc.coalesce(pc.if_else(marked, bare, words), words)
        return categories(key_words(words), cells.codes)

    @cached_property
    def _words(self) -> pa.Array:
        return pc.if_else(pc.is_in(self.cells.words, pa.array(NULLS)), "", self.cells.words)

    @cached_property
    def _number_parser(self) -> NumberParser:
        return NumberParser(self.cells)

    @cached_property
    def _date_parser(self) -> DateParser:
        return DateParser(self.cells, self.file, self.raw.counts_from_1904)

    @cached_property
    def _plain_times(self) -> pd.Series | None:
        return plain_times(self.cells, self.file)

    @cached_property
    def _plain_numbers(self) -> np.ndarray | None:
        return plain_numbers(self.cells, self.convention)

    @property
    def _may_have_leading_zeros(self) -> bool:
        if self._plain_numbers is None or self.cells.series.dtype.kind in "biuf":
            return False
        text, values = self.cells.text, self._plain_numbers
        suspects = mask(pc.starts_with(text, "0")) & (values == np.floor(values))
        return bool(matches(text.filter(suspects), r"0\d.*").any())

    @property
    def _is_category(self) -> bool:
        return isinstance(self.cells.series.dtype, pd.CategoricalDtype)

    @cached_property
    def _is_dates(self) -> bool:
        if self._plain_times is not None:
            return bool(self._plain_times.notna().any())
        if self.cells.series.dtype.kind in "biuf":
            return False
        return looks_like_dates(self.cells, self.file) and self._date_parser.are_mostly_dates

    @property
    def _is_yes_no(self) -> bool:
        return bool(self.cells.filled.any() and matches(self.cells.words, f"{_YES}|{_NO}")[self.cells.filled].all())

    @property
    def _is_numbers(self) -> bool:
        cells = self.cells
        return not cells.filled.any() or (
            cells.mostly(self._number_parser.found) and not self._is_codes and not self._is_ordinal
        )

    @property
    def _is_ordinal(self) -> bool:
        """Whether the column holds a few levels, such as 1, 2 and >4.

        A word that is not a band is taken for a mistake if it appears only once, or is a spreadsheet's error.
        """
        cells = self.cells
        words = cells.filled & ~self._number_parser.found
        if not words.any() or self._is_category:
            return bool(words.any())
        meant = ((cells.counts > 1) & ~matches(cells.words, "#.*")) | matches(cells.words, _BAND)
        return bool(cells.filled.sum() <= _MOST_LEVELS and meant[words].all())

    @property
    def _is_codes(self) -> bool:
        """Whether the digits are identifiers rather than quantities.

        The signs are leading zeros, more digits than a float holds, or several codes with letters among them.
        """
        cells = self.cells
        digits, lettered = matches(cells.words, r"\d+"), matches(cells.words, _CODE)
        long = cells.words.filter(matches(cells.words, r"-?\d{16,}"))
        too_long = any(len(word) > 17 or abs(int(word)) > EXACT for word in long.to_pylist())
        padded = matches(cells.words, r"0\d+").any() or matches(cells.words, r"0\d+[A-Z]+").sum() > 1
        fractions = self._number_parser.found & ~matches(cells.words, r"-?\d+(\.0+)?") & ~lettered
        if (too_long or padded) and not fractions.any():
            return True
        quantities = matches(cells.words, r"[1-9]\d*(K|M|MM|E\d+)")
        return bool((digits | lettered)[cells.filled].all() and (lettered & ~quantities).sum() >= _FEWEST_CODES)

    def _check_not_rounded(self) -> None:
        cells = self.cells
        rounded = matches(cells.words, r"\d(\.\d+)?[eE]\+(1[5-9]|[2-9]\d)|\d[.,]\d{1,5}E\+1[1-4]")
        # Excel keeps 15 digits of a number, and writes zeros for the rest.
        long = cells.stored & matches(cells.words, r"\d{16}")
        if self.raw.is_workbook and matches(cells.words, r".*0")[long].all():
            rounded = rounded | long
        if rounded.any():
            raise cells.error(
                f"{cells.show(rounded)} lost digits when saved as a number, so different ids may look the same. "
                "Export the column as text."
            )
