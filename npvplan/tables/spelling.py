"""This module spells cells as words, for the rules that read text.

Throughout the package, a "word" is the text of a cell without its surrounding spaces, whether it spells a name, a
number or a date.
"""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

EXACT = 2**53
"""A float holds every whole number below this."""
_SPACE = "\0\x1a \t\r\n\u00a0\u202f\u2009\u200b\u3000\ufeff"


def text_of(series: pd.Series) -> pa.Array:
    """Return the text of each cell, or null for a blank."""
    if isinstance(series.dtype, pd.StringDtype) or series.dtype.kind in "iu":
        text = pa.array(series).cast(pa.large_string())
        if isinstance(text, pa.ChunkedArray):
            return text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
        return text
    if series.dtype == object:
        return pa.array([_spell(cell) for cell in series.tolist()], pa.large_string())
    codes, distinct = pd.factorize(series)
    return text_of(pd.Series(list(distinct), dtype=object)).take(pa.array(codes, mask=codes < 0))


def _spell(cell: object) -> bytes | None:
    if isinstance(cell, str):
        return cell.encode(errors="replace")
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return None
    if isinstance(cell, bool | np.bool_):
        return b"true" if cell else b"false"
    if isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < EXACT:
        cell = int(cell)
    return (format(cell, "f") if isinstance(cell, Decimal) else str(cell)).encode(errors="replace")


def stripped(text: pa.Array) -> pa.Array:
    """Remove the spaces around each cell, including the non-breaking and zero-width kinds. A null becomes empty."""
    return pc.utf8_trim(text, _SPACE).fill_null("")


def matches(words: pa.Array, pattern: str) -> np.ndarray:
    """Mark the words that match the regular expression `pattern` from end to end."""
    return mask(pc.match_substring_regex(words, f"^(?:{pattern})$"))


def mask(flags: pa.Array) -> np.ndarray:
    """Convert an Arrow array of booleans to a NumPy array, in which a null is false."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)
