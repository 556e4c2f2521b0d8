"""This module turns columns of numbers, text and blanks into the matrix that an estimator takes.

An encoder learns from the training rows alone, and then encodes each record without regard to the others.
"""

# scikit-learn's encoders are not used, because a plan makes many small fits and they cost milliseconds on each. With
# version 1.9, on four real tables of 4,000 to 10,000 records, they added this much CPU time to a whole plan, and the
# fits were no better:
#
#   all of them, in a ColumnTransformer   20 to 60%, and 1.5 to 2.8 times the memory to encode 2 million x 20
#   OneHotEncoder alone                   5 to 16%
#   TargetEncoder alone                   5 to 15%, where a text column has many levels
#   SimpleImputer and StandardScaler      1 to 3%, but 2 million x 20 takes 5.7 s to our 1.5, and twice the memory
#
# KBinsDiscretizer takes no blanks, and no encoder gives the frequency of a level.

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import logit

from npvplan.decision.sample import Sample
from npvplan.history.codes import FAR, looks_like_code, special_codes

Encoding = Literal[
    "raw",  # Numbers and blanks are left as they are, for trees.
    "fine_bins",  # Numbers become the index of their quantile bin, and blanks are kept.
    "coarse_bins",  # The same with fewer bins, on which trees split faster.
    "scaled",  # Blanks and special codes are imputed and marked, and numbers are standardised, for linear models.
    "logits",  # The same, and a column of probabilities also gives its log odds.
    "curves",  # The same again, with a hinge at each quartile, so that a linear model can bend.
    "imputed",  # Blanks are imputed and no column is dropped or target-encoded, for a user's estimator.
]
ColumnEncoder = Callable[[np.ndarray], list[np.ndarray]]
"""A fitted function from one column to any number of the matrix's columns, all of shape (rows,)."""

_LINEAR = ("scaled", "logits", "curves")
_FEWEST_TO_BEND = 10  # distinct values
_MOST_ONE_HOT_LEVELS = {"raw": 8, "fine_bins": 8, "coarse_bins": 8, "imputed": 50}
_MOST_ONE_HOT_LEVELS |= dict.fromkeys(_LINEAR, 30)
_BINS = {"fine_bins": 255, "coarse_bins": 48}
_FOLDS = 5
_PRIOR_RECORDS = 20  # a level's mean target is smoothed as if it had this many more records at the overall mean


@dataclass(frozen=True)
class Encoder:
    """A fitted encoder for a whole sample, whose columns must come in the same order as in training."""

    columns: list[ColumnEncoder]
    categories: list[pd.Index | None]  # what the codes of each text column meant in training
    dtype: type

    def __call__(self, sample: Sample) -> np.ndarray:
        """Return the (rows, features) matrix of the sample."""
        arrays = sample.arrays(self.categories)
        parts = [part for encoder, column in zip(self.columns, arrays, strict=True) for part in encoder(column)]
        return _matrix(parts, len(sample), self.dtype)


def encode(sample: Sample, targets: np.ndarray, encoding: Encoding, seed: int) -> tuple[Encoder, np.ndarray]:
    """Fit an encoder on the training sample, and return it with the (rows, features) matrix to train on.

    `targets` has the shape (rows, targets), and is used to target-encode text that has many levels. That encoding is
    cross-fitted, so the training matrix is not the same as the encoder's output for the same sample.
    """
    encoders, parts = [], []
    dtype = np.float32 if encoding == "coarse_bins" else np.float64
    for column in sample.arrays():
        if column.dtype.kind == "f":
            encoder = _fit_numbers(column, encoding)
            parts += encoder(column)
        else:
            encoder, training = _fit_text(column, targets, encoding, seed)
            parts += training
        encoders.append(encoder)
    return Encoder(encoders, sample.categories(), dtype), _matrix(parts, len(sample), dtype)


def _matrix(parts: list[np.ndarray], rows: int, dtype: type) -> np.ndarray:
    """Move the parts into a matrix, freeing each in turn. With no parts it is a column of zeros, so that a fit runs."""
    matrix: np.ndarray = np.zeros((rows, max(len(parts), 1)), dtype=dtype, order="F")
    while parts:
        last = len(parts) - 1
        matrix[:, last] = parts.pop()
    return matrix


def _fit_numbers(column: np.ndarray, encoding: Encoding) -> ColumnEncoder:
    blank = np.isnan(column)
    present = column[~blank] if blank.any() else column
    if encoding != "imputed" and (not len(present) or (not blank.any() and present.min() == present.max())):
        return _drop  # the column is constant
    if encoding == "raw":
        return _passthrough
    if encoding in _BINS:
        return _Binner(_bin_edges(present, _BINS[encoding]))
    if codes := special_codes(present):
        present = present[~np.isin(present, codes)]
    low, high = (present.min(), present.max()) if len(present) else (-np.inf, np.inf)
    limits = low - FAR * (high - low), high + FAR * (high - low)
    marked = codes if blank.any() else codes[1:]  # the mark of a blank stands for one of them
    return _Uncoded(codes, marked, limits, _fit_real_numbers(present, len(present) < len(column), encoding))


def _fit_real_numbers(present: np.ndarray, has_blanks: bool, encoding: Encoding) -> ColumnEncoder:
    median = float(np.median(present)) if len(present) else 0.0
    centre, scale = (present.mean(), present.std() or 1.0) if encoding in _LINEAR else (0.0, 1.0)
    plain = _Imputer(median, centre, scale, add_indicator=has_blanks)
    if encoding in ("logits", "curves") and len(np.unique(present[:: len(present) // 5_000 + 1])) > _FEWEST_TO_BEND:
        return _Curve.of(plain, present, with_hinges=encoding == "curves")
    return plain


@dataclass(frozen=True)
class _Uncoded:
    """An encoder that takes special codes for blanks, and gives each a column of its own where that says more.

    A code that training never saw is a blank too, if it lies beyond `limits`.
    """

    codes: tuple[float, ...]
    marked: tuple[float, ...]
    limits: tuple[float, float]
    then: ColumnEncoder

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        beyond = np.unique(values[(values < self.limits[0]) | (values > self.limits[1])])
        if not (codes := [*self.codes, *filter(looks_like_code, beyond)]):
            return self.then(values)
        return [*self.then(np.where(np.isin(values, codes), np.nan, values)), *(values == code for code in self.marked)]


def _drop(values: np.ndarray) -> list[np.ndarray]:
    return []


def _passthrough(values: np.ndarray) -> list[np.ndarray]:
    largest = np.finfo(np.float32).max  # scikit-learn's trees refuse a number beyond this
    return [np.clip(values, -largest, largest)]


@dataclass(frozen=True)
class _Imputer:
    """An encoder that fills blanks with the median and standardises. It may add a column that marks the blanks."""

    median: float
    centre: float
    scale: float
    add_indicator: bool

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        blank = np.isnan(values)
        filled = (np.where(blank, self.median, values) - self.centre) / self.scale
        return [filled, blank] if self.add_indicator else [filled]


@dataclass(frozen=True)
class _Curve:
    """An encoder that adds to a standardised column its log odds, if it holds probabilities, and some hinges."""

    plain: _Imputer
    least: float | None  # probabilities are kept this far from 0 and 1. None if the column holds other numbers
    knots: np.ndarray

    @classmethod
    def of(cls, plain: _Imputer, present: np.ndarray, with_hinges: bool) -> "_Curve":
        """Fit the encoder on a column's values, of which none is blank."""
        from_end = np.minimum(present, 1 - present)
        least = max(float(from_end[from_end > 0].min()) / 2, 1e-6) if from_end.min() >= 0 else None
        line = cls(plain, least, np.zeros(0))._line(present)
        return cls(plain, least, np.unique(np.quantile(line, [0.25, 0.5, 0.75] if with_hinges else [])))

    def _line(self, values: np.ndarray) -> np.ndarray:
        if self.least is None:
            return self.plain(values)[0]
        return logit(np.clip(np.where(np.isnan(values), self.plain.median, values), self.least, 1 - self.least))

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        line = self._line(values)
        hinges = [np.maximum(line - knot, 0) / 2 for knot in self.knots]  # halved, so that they are shrunk more
        return [*self.plain(values), *([] if self.least is None else [line]), *hinges]


@dataclass(frozen=True)
class _Binner:
    """An encoder that replaces each number by the index of its bin, and keeps blanks."""

    edges: np.ndarray

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        return [np.where(np.isnan(values), np.float32(np.nan), np.searchsorted(self.edges, values).astype(np.float32))]


def _bin_edges(present: np.ndarray, bins: int) -> np.ndarray:
    """Return the edges of quantile bins that are finest in the tails, where the rare and costly cases lie."""
    ordered = np.sort(present[:: len(present) // 50_000 + 1])
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    if len(distinct) <= bins:
        return (distinct[1:] + distinct[:-1]) / 2
    shares = (1 - np.cos(np.linspace(0, np.pi, bins + 1)[1:-1])) / 2
    return np.unique(ordered[(shares * len(ordered)).astype(int)])


def _fit_text(
    codes: np.ndarray, targets: np.ndarray, encoding: Encoding, seed: int
) -> tuple[ColumnEncoder, list[np.ndarray]]:
    """Return the encoder of a text column, and its training columns. A blank counts as one more level.

    A column with few levels is one-hot encoded. One with many gets frequency encoding and target encoding, and for a
    linear model its commonest levels are one-hot encoded too.
    """
    level = codes.astype(np.intp) + 1  # (rows,), with 0 for a blank
    counts = np.bincount(level)
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)] - 1  # codes
    most = _MOST_ONE_HOT_LEVELS[encoding]
    if len(commonest) <= most or encoding == "imputed":
        drop_first = len(commonest) <= 2 and encoding != "imputed"
        one_hot = _OneHot(commonest[1:] if drop_first else commonest[:most])
        return one_hot, one_hot(codes)
    means, out_of_fold = _target_means(level, len(counts) + 1, targets, seed)
    table = np.column_stack([np.log1p(np.append(counts, 0)), means])
    training = [table[level, 0], *out_of_fold.T]
    one_hot = _OneHot(commonest[: most if encoding in _LINEAR else 0])
    encoder = _LevelStatistics(one_hot, table, [_fit_numbers(statistic, encoding) for statistic in training])
    return encoder, encoder.with_statistics(codes, training)


@dataclass(frozen=True)
class _OneHot:
    """An encoder that gives an indicator column for each of `codes`. Any other level is zero in all of them."""

    codes: np.ndarray

    def __call__(self, codes: np.ndarray) -> list[np.ndarray]:
        return [codes == code for code in self.codes]


@dataclass(frozen=True)
class _LevelStatistics:
    """An encoder that replaces each level by its log count and its mean targets, which are then encoded as numbers."""

    one_hot: _OneHot
    table: np.ndarray  # (levels, 1 + targets); the first row is for a blank, and the last for an unseen level
    encoders: list[ColumnEncoder]  # one for each column of `table`

    def __call__(self, codes: np.ndarray) -> list[np.ndarray]:
        level = np.minimum(codes.astype(np.intp) + 1, len(self.table) - 1)
        return self.with_statistics(codes, list(self.table[level].T))

    def with_statistics(self, codes: np.ndarray, statistics: list[np.ndarray]) -> list[np.ndarray]:
        """Encode the rows with these statistics in place of the table's, as cross-fitting needs."""
        pairs = zip(self.encoders, statistics, strict=True)
        return self.one_hot(codes) + [part for encoder, statistic in pairs for part in encoder(statistic)]


def _target_means(level: np.ndarray, levels: int, targets: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the smoothed mean targets of each level, less the overall mean, and the same for each training row.

    The first array is (levels, targets). The second is (rows, targets) and is cross-fitted: a row's means come from
    the other folds, so that its own outcome does not leak into its features.
    """
    cell = np.random.default_rng(seed).integers(_FOLDS, size=len(level)) * levels + level  # each row's (fold, level)
    counts = np.bincount(cell, minlength=_FOLDS * levels).reshape(_FOLDS, levels, 1)
    centred = targets - targets.mean(axis=0)
    sums = np.stack([np.bincount(cell, target, _FOLDS * levels) for target in centred.T], axis=1)
    sums = sums.reshape(_FOLDS, levels, -1)  # (folds, levels, targets)
    out_of_fold = (sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts + _PRIOR_RECORDS)
    return sums.sum(axis=0) / (counts.sum(axis=0) + _PRIOR_RECORDS), out_of_fold.reshape(_FOLDS * levels, -1)[cell]
