"""This module reads times that are stored as a count of days or seconds, as Excel, SAS and Unix store them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.errors import DateFormatError
from npvplan.tables.cells import BESIDE_PATH, ColumnCells
from npvplan.tables.spelling import matches

_DAY = 86_400_000
COUNTS = {
    "excel days": ("1899-12-30", _DAY),
    "sas days": ("1960-01-01", _DAY),
    "unix days": ("1970-01-01", _DAY),
    "sas seconds": ("1960-01-01", 1000),
    "unix seconds": ("1970-01-01", 1000),
    "unix milliseconds": ("1970-01-01", 1),
}
"""Each `date_format` that names a count, with the count's origin and its unit in milliseconds."""
_USUAL = {"excel days": (10_000, 80_000), "unix seconds": (6e8, 1.9e9), "unix milliseconds": (6e11, 1.9e12)}
"""The counts that are read unasked: days from 1927 to 2119, and seconds from 1989 to 2030."""
_EXCEL_1990 = 32_874
_LONGEST = 8000 * 365 * _DAY


def read_counts(cells: ColumnCells, given: str | None, from_1904: bool) -> tuple[np.ndarray, bool] | None:
    """Return each word's time and whether it is in UTC, or None if the words are not mostly counts.

    `given` is one of `COUNTS`, if the scenario names one. `from_1904` moves the origin of Excel's days.
    """
    digits = pc.if_else(matches(cells.words, r"-?\d+([.,]\d+)?"), cells.words, None)
    numbers = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)

    def times(count: str, fits: np.ndarray) -> np.ndarray:
        origin, unit = COUNTS[count]
        origin = "1904-01-01" if count == "excel days" and from_1904 else origin
        since = np.round(np.where(fits, numbers, np.nan) * unit, -3 if unit == _DAY else 0)
        return np.datetime64(origin, "us") + since.astype("timedelta64[ms]")

    ranges = {given: (-_LONGEST / 5 / COUNTS[given][1], _LONGEST / COUNTS[given][1])} if given else _USUAL
    for count, (low, high) in ranges.items():
        if not cells.mostly(fits := (low <= numbers) & (numbers < high)):
            continue
        if not given and numbers[fits].max() < _EXCEL_1990:
            rivals = [rival for rival in COUNTS if COUNTS[rival][1] == _DAY]
            ways = [f"`date_format: {r}` for {pd.Timestamp(times(r, fits)[fits][0]):%d %B %Y}" for r in rivals]
            raise cells.error(
                f"{cells.show(fits, 1)} count days, but from which day is in doubt. "
                f"Add {', or '.join(ways)}, {BESIDE_PATH}.",
                DateFormatError,
            )
        return times(count, fits), count in ("unix seconds", "unix milliseconds")
    return None
