"""This module holds the cells of a column, and the distinct words that the rules for text read in them."""

from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.errors import UserError, listing
from npvplan.tables.spelling import mask, matches, stripped, text_of

NULLS = ["", "NULL", "null", "<null>", "<NULL>", "NaN", "nan", "NaT", "<NA>", "#N/A", "\\N"]
"""These are what programs write for a blank, so they are never read as values."""
GAPS = (
    r"(?i)(|na|n/a|n\.a\.?|#n/a|#na|<na>|nan|nat|[(<\[]?null[)>\]]?|none|nil|missing|\(blank\)|\\N|\?|\.|-+|\x{2013}"
    r"|\x{2014}|[-+]?(inf|infinity|∞))"
)
"""These mean a blank in a column of numbers, dates or yes and no, but may be values in a column of text."""
BESIDE_PATH = "beside the file's `path`, as in `file: {path: ..., key: value}`"
"""Messages use this to say where a reading option goes, since most scenarios have only `file: name` and no `path`."""
_SHIELDED = r"""^'([-+]?[\d.,]+)$|^="([-+]?[\d.,]+)"$"""
"""Exports write '-4.5 or ="007" to stop a spreadsheet from changing the cell."""


@dataclass(frozen=True)
class ColumnCells:
    """The cells of one column's records. Rules look at each distinct word only once.

    `words`, `stored`, `counts` and `filled` have one entry for each word, as does every `which` mask that a method
    takes. `series`, `text`, `rows` (the row numbers, for messages) and `codes` have one entry for each record.
    """

    source: str
    header: str
    rows: np.ndarray
    series: pd.Series

    @cached_property
    def text(self) -> pa.Array:
        """The text of each cell, or null for a blank."""
        return text_of(self.series)

    @cached_property
    def _distinct(self) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        encoded = self.text.dictionary_encode(null_encoding="encode")
        words, codes = _tidied(encoded.dictionary), encoded.indices.to_numpy()
        if not words.equals(encoded.dictionary.fill_null("")) or pc.equal(words, "").true_count > 1:
            merged = words.dictionary_encode()
            words, codes = merged.dictionary, merged.indices.to_numpy()[codes]
        if isinstance(self.series.dtype, pd.StringDtype):
            return words, codes, np.zeros(len(words), bool)
        stored = np.array([not isinstance(cell, str) for cell in self.series.tolist()], bool)
        codes, pairs = pd.factorize(codes.astype(np.int64) * 2 + stored)
        return words.take(pairs // 2), codes, pairs % 2 == 1

    @property
    def words(self) -> pa.Array:
        """The distinct words. One appears twice if the source holds it both as text and as a typed value."""
        return self._distinct[0]

    @property
    def codes(self) -> np.ndarray:
        """The position of each record's word in `words`."""
        return self._distinct[1]

    @property
    def stored(self) -> np.ndarray:
        """Whether the source holds each word as a number or a date. We spelt those, so they are not ambiguous."""
        return self._distinct[2]

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of records that hold each word."""
        return np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def filled(self) -> np.ndarray:
        """Whether each word is a value, rather than one of the ways to write a blank."""
        return ~matches(self.words, GAPS)

    def count(self, which: np.ndarray) -> int:
        """Count the records that hold the words marked in `which`."""
        return int(self.counts[which].sum())

    def mostly(self, which: np.ndarray) -> bool:
        """Say whether the words marked in `which` make up at least half of the filled cells."""
        return bool(which.any()) and 2 * self.count(which) >= self.count(self.filled)

    def show(self, which: np.ndarray, most: int = 3) -> str:
        """List, for an error message, the first cells that hold the marked words, with their row numbers."""
        at = np.flatnonzero(which[self.codes])
        shown = [f"{listing([self.words[self.codes[i]].as_py()])} in row {self.rows[i]}" for i in at[:most]]
        return ", ".join(shown) + (f" and {len(at) - most:,} more" if len(at) > most else "")

    def error(self, message: str, kind: type[UserError] = UserError) -> UserError:
        """Make an error whose message starts with the names of the file and the column."""
        return kind(f"{self.source}, column {self.header!r}: {message}")

    @property
    def as_text(self) -> str:
        """The sentence that tells the user how to have this column read as text."""
        return f"If the column holds codes or names, add `text: [{self.header!r}]` {BESIDE_PATH}."


def _tidied(text: pa.Array) -> pa.Array:
    """Make words of the cells, in which a letter is joined to its accent and a no-break space is a plain one."""
    words = stripped(text)
    if pc.starts_with(words, "'").true_count or pc.starts_with(words, "=").true_count:
        words = pc.replace_substring_regex(words, _SHIELDED, r"\1\2")
    accented = ~mask(pc.string_is_ascii(words))
    composed = [normalize("NFC", word).replace("\u00a0", " ") for word in words.filter(accented).to_pylist()]
    return pc.replace_with_mask(words, pa.array(accented), pa.array(composed, words.type)) if composed else words
