"""This module holds the rows of a table that a learner trains on or predicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from npvplan.history.formulas import in_days


@dataclass(frozen=True)
class Sample:
    """Some rows of a table, held as whole columns and row numbers so that nothing is copied until it is read.

    Each column holds floats, times or categories.
    """

    columns: dict[str, pd.Series]
    rows: np.ndarray
    extra: np.ndarray | None = None  # (len(rows), any): further columns of numbers, for these rows only

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Sample":
        """Make a sample of every row of a frame."""
        return cls({name: frame[name] for name in frame}, np.arange(len(frame)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray | slice) -> "Sample":
        """Return the sample's rows at these positions, which may also be a mask or a slice."""
        return replace(self, rows=self.rows[positions], extra=None if self.extra is None else self.extra[positions])

    def beside(self, extra: np.ndarray) -> "Sample":
        """Return the sample with `extra`, of shape (rows, any), as its further columns."""
        return replace(self, extra=extra)

    def categories(self) -> list[pd.Index | None]:
        """Return the words that the codes of each text column stand for, and None for each other column."""
        return [c.dtype.categories if isinstance(c.dtype, pd.CategoricalDtype) else None for c in self.columns.values()]

    def arrays(self, categories: Sequence[pd.Index | None] | None = None) -> Iterator[np.ndarray]:
        """Yield each column as floats with NaN for a blank, or, if it is text, as integer codes with -1 for a blank.

        Times become days, and the `extra` columns come last. Given the `categories` of another sample, such as the one
        that a model was trained on, each word gets the code that it has there.
        """
        for column, words in zip(self.columns.values(), categories or self.categories(), strict=True):
            if words is not None:
                yield _codes(column, self.rows, words)
            elif column.dtype.kind == "M":
                yield in_days(column.to_numpy("M8[us]")[self.rows])
            else:
                yield column.to_numpy()[self.rows]
        if self.extra is not None:
            yield from self.extra.T.astype(float)

    def frame(self) -> pd.DataFrame:
        """Return the rows as a DataFrame, without the `extra` columns.

        Text is given as strings, since a list of categories would reveal the words of later batches.
        """
        taken = {name: column.take(self.rows).reset_index(drop=True) for name, column in self.columns.items()}
        plain = {name: c.astype("str") if isinstance(c.dtype, pd.CategoricalDtype) else c for name, c in taken.items()}
        return pd.DataFrame(plain, index=pd.RangeIndex(len(self)))


def _codes(column: pd.Series, rows: np.ndarray, words: pd.Index) -> np.ndarray:
    """Return the position in `words` of each row's text, with -1 for a blank and `len(words)` for any other word."""
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.categories.equals(words):
        return column.array.codes[rows]
    codes, own_words = pd.factorize(column.take(rows))
    found = words.get_indexer(own_words)
    return np.append(np.where(found < 0, len(words), found), -1)[codes]


@dataclass(frozen=True)
class Examples:
    """A sample to train on, with each row's outcome (a class index or a quantity) and its weight."""

    sample: Sample
    outcome: np.ndarray
    weight: np.ndarray

    def take(self, positions: np.ndarray | slice) -> "Examples":
        """Return the examples at these positions, which may also be a mask or a slice."""
        return Examples(self.sample.take(positions), self.outcome[positions], self.weight[positions])
