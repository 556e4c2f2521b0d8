"""Finds special codes: numbers such as -9999 that stand for "no value", far from a column's real values."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

_CODE = re.compile(r"-?(9{2,}\d|99|8{3,}|7{3,})(\.9+)?|-?214748364[78]")
_FILLERS = (0.0, -1.0)  # these mean "none" too, but are often real values
_MOST_CODES = 9  # at each end of a column
_MANY_VALUES = 20
_LEAST_REPEATS, _LEAST_SHARE = 10, 0.005  # of a code that does not look like one
FAR = 3.0  # times the whole range of the real values
_APART = 2.0  # times their usual spread


def looks_like_code(value: float) -> bool:
    """Tells whether a number is spelt as codes usually are, such as 999, -9998 or 8888."""
    return bool(_CODE.fullmatch(f"{value:.15g}"))


def special_codes(values: np.ndarray) -> tuple[float, ...]:
    """Returns the special codes among a column's numbers, in ascending order. Blanks are ignored.

    A code lies at one end of the column, well apart from the rest. It either looks like a code or is repeated often.
    A lone large value, as in a column of amounts, is no code.
    """
    values = values[~np.isnan(values)]
    often = max(_LEAST_REPEATS, _LEAST_SHARE * len(values))
    ends = (values.min(), values.max()) if len(values) else ()
    if not any(looks_like_code(end) or np.count_nonzero(values == end) >= often for end in ends):
        return ()
    tally = pd.Series(values).value_counts(sort=False).sort_index()
    distinct, counts = tally.index.to_numpy(), tally.to_numpy()
    low, high = (_candidates(distinct[::way], counts[::way] >= often) for way in (1, -1))
    cuts = [(below, above) for below in low for above in high if 0 < below + above < len(distinct) - 1]
    for below, above in sorted(cuts, key=sum, reverse=True):
        real = slice(below, len(distinct) - above)
        sides = [slice(0, below)] * bool(below) + [slice(real.stop, None)] * bool(above)
        if all(_are_codes(distinct[side], counts[side], distinct[real], counts[real]) for side in sides):
            return tuple(np.delete(distinct, real).tolist())
    return ()


@dataclass(frozen=True)
class Codes:
    """The special codes of one column."""

    values: tuple[float, ...]
    share: float  # of the records that hold one

    def blanked(self, column: pd.Series) -> pd.Series:
        """Returns a column with a blank for each of these codes."""
        return column.mask(column.isin(self.values))


def codes_in(column: pd.Series, spelt_as_codes: bool = False) -> Codes | None:
    """Returns a column's special codes, or only those that look like codes, if it has any."""
    found = special_codes(column.to_numpy()) if column.dtype.kind == "f" else ()
    found = tuple(code for code in found if looks_like_code(code) or not spelt_as_codes)
    return Codes(found, float(column.isin(found).mean())) if found else None


def _candidates(from_end: np.ndarray, is_frequent: np.ndarray) -> list[int]:
    """How many of the values at one end could be codes: none, or up to a gap that is wider than the next one in."""
    gaps, found = np.abs(np.diff(from_end[: _MOST_CODES + 2])), [0]
    for place in range(len(gaps) - 1):
        if not (is_frequent[place] or looks_like_code(from_end[place])):
            break
        if gaps[place] > _APART * gaps[place + 1]:
            found.append(place + 1)
    return found


def _are_codes(codes: np.ndarray, repeats: np.ndarray, real: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the values at one end lie far enough from the `real` ones, given how much they look like codes."""
    gap, whole_range = max(real[0] - codes[-1], codes[0] - real[-1]), real[-1] - real[0]
    lower, upper = np.quantile(real, [0.25, 0.75], weights=counts, method="inverted_cdf")
    spread = max(upper - lower, np.sqrt(np.cov(real, fweights=counts)))
    is_far, is_apart = gap > FAR * whole_range, gap > _APART * spread
    if all(map(looks_like_code, codes)):
        is_only_negative = codes[-1] < 0 <= real[0]
        return bool(is_far or ((is_apart or is_only_negative) and repeats.sum() > 2))
    is_filler = all(code in _FILLERS or looks_like_code(code) for code in codes)
    return len(real) >= _MANY_VALUES and bool(is_far or (is_apart and is_filler))
