"""Rows of a table on their way to a learner, copied one column at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from npvplan.history.formulas import in_days


@dataclass(frozen=True)
class Sample:
    columns: dict[str, pd.Series]
    rows: np.ndarray
    extra: np.ndarray | None = None  # more numbers, already one row for each of `rows`

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Sample":
        return cls({name: frame[name] for name in frame}, np.arange(len(frame)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: np.ndarray | slice) -> "Sample":
        return replace(self, rows=self.rows[places], extra=None if self.extra is None else self.extra[places])

    def beside(self, extra: np.ndarray) -> "Sample":
        return replace(self, extra=extra)

    def arrays(self) -> Iterator[np.ndarray]:
        """Each column as floats, with NaN for blanks, or as whole-number codes of its text, with -1."""
        for column in self.columns.values():
            if isinstance(column.dtype, pd.CategoricalDtype):
                yield column.array.codes[self.rows]
            elif column.dtype.kind == "M":
                yield in_days(column.to_numpy("M8[us]")[self.rows])
            else:
                yield column.to_numpy()[self.rows]
        if self.extra is not None:
            yield from self.extra.T.astype(float)

    def frame(self) -> pd.DataFrame:
        """The raw columns. Text is plain, since a list of categories would name those of later batches."""
        taken = {name: column.take(self.rows).reset_index(drop=True) for name, column in self.columns.items()}
        plain = {name: c.astype("str") if isinstance(c.dtype, pd.CategoricalDtype) else c for name, c in taken.items()}
        return pd.DataFrame(plain, index=pd.RangeIndex(len(self)))


@dataclass(frozen=True)
class Examples:
    sample: Sample
    outcome: np.ndarray
    weight: np.ndarray

    def take(self, places: np.ndarray | slice) -> "Examples":
        return Examples(self.sample.take(places), self.outcome[places], self.weight[places])
