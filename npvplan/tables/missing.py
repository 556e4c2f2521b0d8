"""This module blanks the cells that hold one of the values which a scenario lists under `missing`."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.tables.cells import ColumnCells
from npvplan.tables.numbers import DecimalConvention, NumberParser, plain_numbers
from npvplan.tables.spelling import mask


def without_missing(cells: ColumnCells, missing: tuple[str, ...], convention: DecimalConvention) -> ColumnCells:
    """Return the cells with blanks for the `missing` values. Words match in any case, and numbers in any spelling."""
    numbers = pd.to_numeric(pd.Series(missing), errors="coerce").dropna().to_numpy(float)
    if cells.series.dtype.kind == "M":
        days = [value for value in missing if re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?", value)]
        listed = cells.series.dt.tz_localize(None).isin(pd.to_datetime(days, format="ISO8601", errors="coerce"))
    elif (plain := plain_numbers(cells, convention)) is not None:
        listed = np.isin(plain, numbers)
    else:
        parser = NumberParser(cells)
        by_mark = {mark: np.isin(parser.read(mark), numbers) for mark in ".,"}
        by_number = by_mark["." if np.array_equal(by_mark["."], by_mark[","]) else parser.mark(convention)]
        words = pa.array([value.strip().lower() for value in missing], cells.words.type)
        listed = (by_number | mask(pc.is_in(pc.utf8_lower(cells.words), words)))[cells.codes]
    # NumPy's integers would become floats, and long ids would lose digits.
    series = cells.series.convert_dtypes() if cells.series.dtype.kind in "iub" else cells.series
    return replace(cells, series=series.mask(listed)) if listed.any() else cells
