"""This module writes as text the values that a workbook, a Parquet file or a DataFrame holds already typed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.tables.cells import RawColumn

EXACT = 2**53
"""A float holds every whole number below this."""


def spell_floats(floats: pa.Array) -> pa.Array:
    """Write each float as the shortest text that reads back the same, with no decimals for a whole number."""
    values = floats.to_numpy(zero_copy_only=False)
    whole = (np.abs(values) < np.float64(EXACT)) & (values == np.floor(values))
    digits = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.large_string())
    text = digits if whole.all() else pc.if_else(whole, digits, floats.cast(pa.large_string()))
    return pc.if_else(np.isnan(values), "", text)


def from_arrow(array: pa.Array | pa.ChunkedArray) -> RawColumn:
    """Write an Arrow array as a raw column."""
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if pa.types.is_dictionary(array.type):
        return replace(from_arrow(array.dictionary_decode()), declared="category")
    if pa.types.is_floating(array.type):
        return RawColumn(spell_floats(array), np.ones(len(array), bool))
    if pa.types.is_duration(array.type):
        return from_objects(array.to_pandas().tolist())
    try:
        text = array.cast(pa.large_string()).fill_null("")
    except pa.ArrowException:
        return from_objects(array.to_pylist())
    typed = pa.types.is_temporal(array.type) or pa.types.is_decimal(array.type) or pa.types.is_integer(array.type)
    return RawColumn(text, np.full(len(array), typed), None if typed else "text")


def from_series(series: pd.Series) -> RawColumn:
    """Write a pandas Series as a raw column."""
    if series.dtype == object:
        return from_objects(series.tolist())
    if isinstance(series.dtype, pd.PeriodDtype):
        return from_series(series.dt.start_time)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return replace(from_objects(series.astype(object).tolist()), declared="category")
    if isinstance(series.dtype, pd.IntervalDtype | pd.SparseDtype) or series.dtype.kind == "c":
        return from_objects(series.astype(object).tolist())
    return from_arrow(pa.array(series))


def from_objects(values: list[object]) -> RawColumn:
    """Write a list of Python values, which may be of mixed types, as a raw column."""
    text = [(value if isinstance(value, str) else _spell(value)).encode(errors="replace") for value in values]
    stored = np.array([not isinstance(value, str) for value in values], bool)
    return RawColumn(pa.array(text, pa.large_string()), stored)


def _spell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        whole = value.is_integer() and -EXACT < float(value) < EXACT
        return "" if np.isnan(value) else str(int(value) if whole else value)
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)
