"""This module passes a DataFrame or a Parquet file on as a raw table, with its own types and time zones."""

from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa

from npvplan.errors import UserError, listing
from npvplan.tables.raw import RawTable, check_size

_KEEP_TYPES = {"integer_object_nulls": True, "date_as_object": False}


def from_frame(frame: pd.DataFrame) -> RawTable:
    """Wrap a DataFrame as a raw table. Each named level of its index becomes a further column."""
    cells = frame.reset_index(drop=True)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    cells.columns = pd.RangeIndex(len(headers))
    for level, name in enumerate(frame.index.names):
        if name is not None and str(name) not in headers:
            cells[len(headers)] = frame.index.get_level_values(level)
            headers.append(str(name))
    return RawTable(cells, headers)


def read_parquet(source: Path | pa.BufferReader, name: str) -> RawTable:
    """Read one Parquet file, or a folder of parts. A subfolder such as `year=2021` gives its parts a column."""
    import pyarrow.parquet

    is_folder = isinstance(source, Path)
    parts = [pyarrow.parquet.read_metadata(part) for part in (_parts(source) if is_folder else [source])]
    size = sum(part.row_group(group).total_byte_size for part in parts for group in range(part.num_row_groups))
    check_size(name, size, sum(part.num_rows for part in parts), parts[0].num_columns)
    schemas = [part.schema.to_arrow_schema() for part in parts]
    if uneven := {column for schema in schemas for column in set(schema.names) ^ set(schemas[0].names)}:
        raise UserError(f"{name}: only some of its parts have {listing(sorted(uneven))}. Give them the same columns.")
    # Spark's times would overflow as nanoseconds, and turn the year 9999 into 1816.
    frame = pd.read_parquet(source, coerce_int96_timestamp_unit="us", to_pandas_kwargs=_KEEP_TYPES)
    # Arrow gives back a category of numbers as plain numbers, and makes a category of every subfolder's value.
    written = (schemas[0].pandas_metadata or {}).get("columns", [])
    types = {column["name"]: "category" for column in written if column["pandas_type"] == "categorical"}
    types |= {column: "object" for column in frame.columns if str(column) not in schemas[0].names and is_folder}
    return from_frame(frame.astype({column: kind for column, kind in types.items() if column in frame.columns}))


def _parts(folder: Path) -> list[Path]:
    """List the files of a folder that hold records. Spark starts the names of the others with `.` or `_`."""
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    parts = [path for path in files if not any(step[0] in "._" for step in path.relative_to(folder).parts)]
    for part in parts:
        with part.open("rb") as stream:
            if stream.read(4) != b"PAR1":
                parts = []
                break
    if not parts:
        raise UserError(
            f"{folder} is a folder. Name one file, or a folder that holds only the parts of a Parquet table."
        )
    return parts


def in_plain_type(column: pd.Series) -> pd.Series:
    """Give a column of numbers, booleans or times the usual type for them, however pandas holds it."""
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.chunked_array(pa.array(column)).to_pandas(**_KEEP_TYPES).set_axis(column.index)
    elif isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    elif isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype.kind == "M":
        column = column.astype(column.cat.categories.dtype)
    if column.dtype == object:
        kind = pd.api.types.infer_dtype(column)
        with suppress(ValueError, TypeError):  # times in several zones stay as they are
            if kind in ("date", "datetime"):
                return pd.to_datetime(column)
        return column.astype({"floating": "float64", "boolean": "boolean"}.get(kind, "object"))
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.start_time
    if column.dtype.kind == "f" and column.dtype.itemsize < 8:
        # Widening alone would turn 0.1 into 0.10000000149, which a rule such as `x > 0.1` tells apart.
        return pd.Series(column.to_numpy(na_value=float("nan")).astype(str).astype(float), column.index)
    return column
