"""One column before it has a type. Every source is spelt as text, so that one set of rules types them all."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.errors import UserError, listing

NULLS = ["", "NULL", "null", "NaN", "nan", "NaT", "<NA>", "#N/A", "\\N"]
"""What programs write for a blank. Never a value."""
GAPS = (
    r"(?i)(|na|n/a|n\.a\.?|#n/a|#na|<na>|nan|nat|\(?null\)?|none|nil|missing|\(blank\)|\\N|\?|\.|-+|\x{2013}|\x{2014})"
)
"""What stands for a blank among numbers, dates or yes and no, but may be a value among words."""
BESIDE_PATH = "beside the file's `path`, as in `file: {path: ..., key: value}`"
"""Where a key that settles a doubt goes. Most scenarios have no `path` yet, only `file: name`."""
_SAMPLE = 2000
_SPACE = "\0 \t\r\n\u00a0\u202f\u2009\u200b\u3000\ufeff"


def stripped(text: pa.Array) -> pa.Array:
    return pc.utf8_trim(text, _SPACE)


def matches(words: pa.Array, pattern: str) -> np.ndarray:
    """Which words are `pattern` from end to end."""
    return mask(pc.match_substring_regex(words, f"^(?:{pattern})$"))


def mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def packed(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The cells' bytes end to end, and the bounds of each cell among them."""
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    return np.frombuffer(data or b"", np.uint8)[: bounds[-1]], bounds


def first_bytes(text: pa.Array) -> np.ndarray:
    """Zero for an empty cell."""
    data, bounds = packed(text)
    filled = bounds[1:] > bounds[:-1]
    return data.take(bounds[:-1], mode="clip") * filled if len(data) else np.zeros(len(text), np.uint8)


def _composed(words: pa.Array) -> pa.Array:
    """An accent and its letter as one character, which some systems save as two."""
    return pc.utf8_normalize(words, "NFC") if packed(words)[0].max(initial=0) > 127 else words


def empty_as_null(text: pa.Array) -> pa.Array:
    data, bounds = packed(text)
    valid = np.packbits(bounds[1:] > bounds[:-1], bitorder="little")
    return pa.LargeStringArray.from_buffers(len(text), *map(pa.py_buffer, (bounds, data, valid)))


@dataclass(frozen=True)
class Column:
    """The text of each cell, empty for a blank."""

    text: pa.Array
    stored: np.ndarray
    """Cells that the source holds as a number or a date, whose spelling is therefore ours and never ambiguous."""
    declared: Literal["text", "category"] | None = None
    """The type that a DataFrame or a Parquet file gives a column of words."""

    @classmethod
    def of_text(cls, text: pa.Array) -> "Column":
        return cls(text, np.zeros(len(text), bool))

    def take(self, at: np.ndarray) -> "Column":
        """The cells at the rising positions `at`."""
        if len(at) and at[-1] - at[0] + 1 == len(at):
            return Column(self.text.slice(at[0], len(at)), self.stored[at[0] : at[-1] + 1], self.declared)
        return Column(self.text.take(at), self.stored[at], self.declared)


@dataclass(frozen=True)
class Cells:
    """A column of records. Rules look at each distinct word once; `codes` leads back to the records."""

    source: str
    header: str
    rows: np.ndarray
    column: Column
    merged: bool = True
    """If not, each record has a word of its own, which is quicker where few repeat."""

    @property
    def sample(self) -> "Cells":
        """Some of the records that are not empty, from all over the column."""
        return self if len(self.rows) <= _SAMPLE else self._drawn

    @cached_property
    def _drawn(self) -> "Cells":
        at = np.flatnonzero(np.diff(packed(self.column.text)[1]))
        if len(at) > _SAMPLE:
            at = at[np.sort(np.random.default_rng(0).choice(len(at), _SAMPLE, replace=False))]
        return replace(self, rows=self.rows[at], column=self.column.take(at))

    @property
    def seldom_repeat(self) -> bool:
        return len(self.sample.words) > 0.9 * _SAMPLE

    @cached_property
    def _distinct(self) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        if not self.merged:
            return stripped(self.column.text), np.arange(len(self.rows)), self.column.stored
        raw = self.column.text.dictionary_encode()
        words = _composed(stripped(raw.dictionary))
        codes, stored = raw.indices.to_numpy(), self.column.stored
        if not words.equals(raw.dictionary):
            tidied = words.dictionary_encode()
            words, codes = tidied.dictionary, tidied.indices.to_numpy()[codes]
        if stored.all() or not stored.any():
            return words, codes, np.full(len(words), stored.any())
        codes, pairs = pd.factorize(codes.astype(np.int64) * 2 + stored)
        return words.take(pairs // 2), codes, pairs % 2 == 1

    @property
    def words(self) -> pa.Array:
        return self._distinct[0]

    @property
    def codes(self) -> np.ndarray:
        return self._distinct[1]

    @property
    def stored(self) -> np.ndarray:
        return self._distinct[2]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def filled(self) -> np.ndarray:
        """The words that are not a blank in any spelling."""
        filled = np.ones(len(self.words), bool)
        first = first_bytes(self.words)
        at = np.flatnonzero((first < ord("0")) | (first > ord("9")))  # no blank starts with a digit
        filled[at] = ~matches(self.words.take(at), GAPS)
        return filled

    def count(self, which: np.ndarray) -> int:
        """How many records hold these words."""
        return int(self.counts[which].sum())

    def mostly(self, which: np.ndarray) -> bool:
        return bool(which.any()) and 2 * self.count(which) >= self.count(self.filled)

    def show(self, which: np.ndarray, most: int = 3) -> str:
        """The first records that hold these words, with their rows."""
        at = np.flatnonzero(which[self.codes])
        shown = [f"{listing([self.words[self.codes[i]].as_py()])} in row {self.rows[i]}" for i in at[:most]]
        return ", ".join(shown) + (f" and {len(at) - most:,} more" if len(at) > most else "")

    def error(self, message: str) -> UserError:
        return UserError(f"{self.source}, column {self.header!r}: {message}")

    @property
    def as_text(self) -> str:
        """The way out for a column that only looks like numbers or dates."""
        return f"If the column holds codes or names, add `text: [{self.header!r}]` {BESIDE_PATH}."
