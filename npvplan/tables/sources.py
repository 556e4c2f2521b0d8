"""This module turns a file or a DataFrame into a raw table. A file's format is told by its content, not its name."""

import csv
import gzip
import zlib
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa

from npvplan.errors import UserError, suggest
from npvplan.tables.raw import RawTable
from npvplan.tables.stored import from_arrow, from_series

_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"}


def from_path(path: Path, sheet: str | None) -> RawTable:
    """Read a CSV, TSV, Excel or Parquet file, which may be gzipped. `sheet` names a worksheet of a workbook."""
    content = _content(path)
    try:
        return _from_content(gzip.decompress(content) if content.startswith(_GZIP) else content, path.name, sheet)
    except (OSError, EOFError, zlib.error, UnicodeError, csv.Error, pa.ArrowException) as error:
        raise UserError(
            f"{path.name} is damaged, cut short or not a table ({str(error)[:120]}). "
            "Export it again as CSV in UTF-8, Excel or Parquet."
        ) from error


def from_frame(frame: pd.DataFrame) -> RawTable:
    """Wrap a DataFrame as a raw table, whose columns are turned into text when they are first asked for."""
    frame = frame.copy(deep=False)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return RawTable(len(frame), len(headers), cache(lambda index: from_series(frame.iloc[:, index])), headers)


def _content(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Name one CSV, TSV, Excel or Parquet file.")
        return path.read_bytes()
    except FileNotFoundError as error:
        beside = sorted(other.name for other in path.parent.glob("*.*") if other.suffix.lower() in _SUFFIXES)
        way_out = suggest(path.name, beside) or "Check its name and its folder."
        raise UserError(f"There is no file {path}. {way_out}") from error
    except PermissionError as error:
        raise UserError(f"{path} cannot be opened. Close it in other programs, and check its permissions.") from error
    except UserError:
        raise
    except (OSError, ValueError) as error:
        raise UserError(f"{path} cannot be opened ({error}). Check its name and its folder.") from error


def _from_content(content: bytes, name: str, sheet: str | None) -> RawTable:
    if not content or content.isspace():
        raise UserError(f"{name} is empty. It needs a header and at least one record.")
    if content.startswith(_WORKBOOKS):
        from npvplan.tables.workbook import read_workbook

        return read_workbook(content, name, sheet)
    if content.startswith(_PARQUET) and b"\0" in content[:4096]:
        return _from_parquet(content)
    from npvplan.tables.delimited import read_delimited

    return read_delimited(content, name)


def _from_parquet(content: bytes) -> RawTable:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(pa.BufferReader(content)).read()
    table = table.select([at for at, name in enumerate(table.column_names) if not name.startswith("__index_level_")])
    return RawTable(len(table), table.num_columns, cache(lambda index: from_arrow(table[index])), table.column_names)
