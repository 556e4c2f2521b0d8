"""This module holds a column before it has a type.

Every source is first turned into text, so that one set of rules can type them all. Throughout the package, a "word" is
the text of a cell without its surrounding spaces, whether it spells a name, a number or a date.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.errors import UserError, listing

NULLS = ["", "NULL", "null", "NaN", "nan", "NaT", "<NA>", "#N/A", "\\N"]
"""These are what programs write for a blank, so they are never read as values."""
GAPS = (
    r"(?i)(|na|n/a|n\.a\.?|#n/a|#na|<na>|nan|nat|\(?null\)?|none|nil|missing|\(blank\)|\\N|\?|\.|-+|\x{2013}|\x{2014})"
)
"""These mean a blank in a column of numbers, dates or yes and no, but may be values in a column of text."""
BESIDE_PATH = "beside the file's `path`, as in `file: {path: ..., key: value}`"
"""Messages use this to say where a reading option goes, since most scenarios have only `file: name` and no `path`."""
_SAMPLE_SIZE = 2000
_SPACE = "\0 \t\r\n\u00a0\u202f\u2009\u200b\u3000\ufeff"


def stripped(text: pa.Array) -> pa.Array:
    """Remove the spaces around each cell, including the non-breaking and zero-width kinds."""
    return pc.utf8_trim(text, _SPACE)


def matches(words: pa.Array, pattern: str) -> np.ndarray:
    """Mark the words that match the regular expression `pattern` from end to end."""
    return mask(pc.match_substring_regex(words, f"^(?:{pattern})$"))


def mask(flags: pa.Array) -> np.ndarray:
    """Convert an Arrow array, usually of booleans, to a NumPy array."""
    return flags.to_numpy(zero_copy_only=False)


def packed(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return the bytes of all the cells end to end, and the (cells + 1,) offsets that bound each cell in them."""
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    return np.frombuffer(data or b"", np.uint8)[: bounds[-1]], bounds


def first_bytes(text: pa.Array) -> np.ndarray:
    """Return the first byte of each cell, or zero for an empty cell."""
    data, bounds = packed(text)
    filled = bounds[1:] > bounds[:-1]
    return data.take(bounds[:-1], mode="clip") * filled if len(data) else np.zeros(len(text), np.uint8)


def _composed(words: pa.Array) -> pa.Array:
    """Normalise to Unicode NFC, since some systems save a letter and its accent as two characters."""
    return pc.utf8_normalize(words, "NFC") if packed(words)[0].max(initial=0) > 127 else words


def empty_as_null(text: pa.Array) -> pa.Array:
    """Mark the empty cells as null without copying the text, so that a cast to another type skips them."""
    data, bounds = packed(text)
    valid = np.packbits(bounds[1:] > bounds[:-1], bitorder="little")
    return pa.LargeStringArray.from_buffers(len(text), *map(pa.py_buffer, (bounds, data, valid)))


@dataclass(frozen=True)
class RawColumn:
    """One column of a raw table: the text of each cell, which is empty for a blank."""

    text: pa.Array
    stored: np.ndarray
    """This marks the cells that the source holds as numbers or dates. We wrote their text, so it is not ambiguous."""
    declared: Literal["text", "category"] | None = None
    """The type that a DataFrame or a Parquet file gives a column of words."""

    @classmethod
    def of_text(cls, text: pa.Array) -> "RawColumn":
        """Make a column from a source that holds nothing but text, such as a CSV file."""
        return cls(text, np.zeros(len(text), bool))

    def take(self, at: np.ndarray) -> "RawColumn":
        """Return the cells at the positions `at`, which must be in ascending order."""
        if len(at) and at[-1] - at[0] + 1 == len(at):
            return RawColumn(self.text.slice(at[0], len(at)), self.stored[at[0] : at[-1] + 1], self.declared)
        return RawColumn(self.text.take(at), self.stored[at], self.declared)


@dataclass(frozen=True)
class ColumnCells:
    """The cells of one column's records, dictionary-encoded so that a rule looks at each distinct word only once.

    `words`, `stored`, `counts` and `filled` have one entry for each word, as does every `which` mask that a method
    takes. `rows` (the row numbers, for messages) and `codes` have one entry for each record.
    """

    source: str
    header: str
    rows: np.ndarray
    column: RawColumn
    deduplicated: bool = True
    """If this is false, each record has its own entry in `words`, which is quicker where few cells repeat."""

    @property
    def sample(self) -> "ColumnCells":
        """The whole column if it is short, or else a fixed random sample of its cells that are not empty."""
        return self if len(self.rows) <= _SAMPLE_SIZE else self._random_sample

    @cached_property
    def _random_sample(self) -> "ColumnCells":
        at = np.flatnonzero(np.diff(packed(self.column.text)[1]))
        if len(at) > _SAMPLE_SIZE:
            at = at[np.sort(np.random.default_rng(0).choice(len(at), _SAMPLE_SIZE, replace=False))]
        return replace(self, rows=self.rows[at], column=self.column.take(at))

    @property
    def seldom_repeat(self) -> bool:
        """Whether the column is long and nearly all of its sampled cells differ."""
        return len(self.sample.words) > 0.9 * _SAMPLE_SIZE

    @cached_property
    def _distinct(self) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        if not self.deduplicated:
            return stripped(self.column.text), np.arange(len(self.rows)), self.column.stored
        encoded = self.column.text.dictionary_encode()
        words = _composed(stripped(encoded.dictionary))
        codes, stored = encoded.indices.to_numpy(), self.column.stored
        if not words.equals(encoded.dictionary):
            tidied = words.dictionary_encode()
            words, codes = tidied.dictionary, tidied.indices.to_numpy()[codes]
        if stored.all() or not stored.any():
            return words, codes, np.full(len(words), stored.any())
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
        """Whether the source holds each word as a number or a date rather than as text."""
        return self._distinct[2]

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of records that hold each word."""
        return np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def filled(self) -> np.ndarray:
        """Whether each word is a value, rather than one of the ways to write a blank."""
        filled = np.ones(len(self.words), bool)
        first = first_bytes(self.words)
        at = np.flatnonzero((first < ord("0")) | (first > ord("9")))  # no blank starts with a digit
        filled[at] = ~matches(self.words.take(at), GAPS)
        return filled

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
