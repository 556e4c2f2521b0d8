"""Numbers, text and blanks to a matrix. An encoder learns from the training examples alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from npvplan.decision.sample import Sample

# trees: blanks stay. ranks and coarse: the same, in steps. scaled: for linear models. plain: for a user's estimator.
Style = Literal["trees", "ranks", "coarse", "scaled", "plain"]
Step = Callable[[np.ndarray], list[np.ndarray]]

_MOST_LEVELS = {"trees": 8, "ranks": 8, "coarse": 8, "scaled": 30, "plain": 50}
_STEPS = {"ranks": 255, "coarse": 48}
_FOLDS = 5
_PRIOR_RECORDS = 20


@dataclass(frozen=True)
class Encoder:
    steps: list[Step]
    dtype: type

    def __call__(self, sample: Sample) -> np.ndarray:
        parts = [part for step, column in zip(self.steps, sample.arrays(), strict=True) for part in step(column)]
        return _matrix(parts, len(sample), self.dtype)


def encode(sample: Sample, targets: np.ndarray, style: Style, seed: int) -> tuple[Encoder, np.ndarray]:
    """An encoder, and the training matrix. `targets` has the columns whose means stand for text with many levels."""
    steps, parts = [], []
    dtype = np.float32 if style == "coarse" else np.float64
    for column in sample.arrays():
        if column.dtype.kind == "f":
            step = _number_step(column, style)
            parts += step(column)
        else:
            step, training = _text_step(column, targets, style, seed)
            parts += training
        steps.append(step)
    return Encoder(steps, dtype), _matrix(parts, len(sample), dtype)


def _matrix(parts: list[np.ndarray], size: int, dtype: type) -> np.ndarray:
    matrix: np.ndarray = np.zeros((size, max(len(parts), 1)), dtype=dtype, order="F")
    for place in range(len(parts)):
        matrix[:, place], parts[place] = parts[place], matrix[:0, 0]  # frees each part as it goes
    return matrix


def _number_step(column: np.ndarray, style: Style) -> Step:
    blank = np.isnan(column)
    present = column[~blank] if blank.any() else column
    if style != "plain" and (not len(present) or (not blank.any() and present.min() == present.max())):
        return lambda _: []
    if style == "trees":
        return lambda values: [values]
    if style in _STEPS:
        return partial(_ranked, _edges(present, _STEPS[style]))
    middle = float(np.median(present)) if len(present) else 0.0
    centre, spread = (present.mean(), present.std() or 1.0) if style == "scaled" else (0.0, 1.0)
    marks_blanks = bool(blank.any())

    def imputed(values: np.ndarray) -> list[np.ndarray]:
        gaps = np.isnan(values)
        return [(np.where(gaps, middle, values) - centre) / spread, *([gaps] if marks_blanks else [])]

    return imputed


def _edges(present: np.ndarray, steps: int) -> np.ndarray:
    """Steps are finest in the tails, where the rare and dear cases lie."""
    ordered = np.sort(present[:: len(present) // 50_000 + 1])
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    if len(distinct) <= steps:
        return (distinct[1:] + distinct[:-1]) / 2
    shares = (1 - np.cos(np.linspace(0, np.pi, steps + 1)[1:-1])) / 2
    return np.unique(ordered[(shares * len(ordered)).astype(int)])


def _ranked(edges: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    return [np.where(np.isnan(values), np.float32(np.nan), np.searchsorted(edges, values).astype(np.float32))]


def _text_step(codes: np.ndarray, targets: np.ndarray, style: Style, seed: int) -> tuple[Step, list[np.ndarray]]:
    """A column for each common level; where there are many, also how common a level is and its mean target."""
    level = codes.astype(np.intp) + 1
    counts = np.bincount(level)
    common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)] - 1

    def one_hot(levels: np.ndarray) -> Step:
        return lambda values: [values == code for code in levels]

    if len(common) <= _MOST_LEVELS[style] or style == "plain":
        step = one_hot(common[: _MOST_LEVELS[style]] if style == "plain" or len(common) > 2 else common[1:])
        return step, step(codes)
    indicators = one_hot(common[: _MOST_LEVELS[style] if style == "scaled" else 0])
    means, crossed = _level_means(level, counts, targets, seed)
    table = np.column_stack([np.log1p(np.append(counts, 0)), means])
    training = [table[level, 0], *crossed.T]
    finish = [_number_step(part, style) for part in training]

    def finished(values: np.ndarray, parts: list[np.ndarray]) -> list[np.ndarray]:
        return indicators(values) + [done for step, part in zip(finish, parts, strict=True) for done in step(part)]

    def described(values: np.ndarray) -> list[np.ndarray]:
        return finished(values, list(table[np.minimum(values.astype(np.intp) + 1, len(counts))].T))

    return described, finished(codes, training)


def _level_means(
    level: np.ndarray, counts: np.ndarray, targets: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each level's shrunken mean, and each example's from the other folds, lest it see its own outcome."""
    size = len(counts) + 1  # the last is for a level never seen
    cell = np.random.default_rng(seed).integers(_FOLDS, size=len(level)) * size + level
    seen = np.bincount(cell, minlength=_FOLDS * size).reshape(_FOLDS, size, 1)
    centred = targets - targets.mean(axis=0)
    sums = np.stack([np.bincount(cell, target, _FOLDS * size) for target in centred.T], axis=1).reshape(
        _FOLDS, size, -1
    )
    crossed = (sums.sum(axis=0) - sums) / (seen.sum(axis=0) - seen + _PRIOR_RECORDS)
    return sums.sum(axis=0) / (seen.sum(axis=0) + _PRIOR_RECORDS), crossed.reshape(_FOLDS * size, -1)[cell]
