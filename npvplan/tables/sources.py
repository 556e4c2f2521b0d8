"""This module opens a file as a raw table. A file's format is told by its content, not its name."""

import csv
import gzip
import io
import zlib
from pathlib import Path
from zipfile import BadZipFile

import pyarrow as pa

from npvplan.errors import UserError, suggest
from npvplan.scenario.files import File
from npvplan.tables.frames import read_parquet
from npvplan.tables.raw import RawTable, check_size

_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"}


def from_path(file: File, borrowed: bool) -> RawTable:
    """Read a CSV, TSV, Excel or Parquet file, which may be gzipped, or a folder of Parquet parts."""
    path = file.path
    try:
        return read_parquet(path, path.name) if path.is_dir() else _from_content(_content(path), file, borrowed)
    except UserError:
        raise
    except FileNotFoundError as error:
        beside = sorted(other.name for other in path.parent.glob("*.*") if other.suffix.lower() in _SUFFIXES)
        way_out = suggest(path.name, beside) or "Check its name and its folder."
        raise UserError(f"There is no file {path}. {way_out}") from error
    except PermissionError as error:
        raise UserError(f"{path} cannot be opened. Close it in other programs, and check its permissions.") from error
    except (OSError, EOFError, zlib.error, BadZipFile, csv.Error, pa.ArrowException) as error:
        if getattr(error, "filename", None):
            raise UserError(f"{path} cannot be opened ({error}). Check its name and its folder.") from error
        raise UserError(
            f"{path.name} is damaged, cut short or not a table ({str(error)[:120]}). "
            "Export it again as CSV in UTF-8, Excel or Parquet."
        ) from error


def _content(path: Path) -> bytes:
    """Return the file's bytes, unpacked. A gzip is measured before it is kept, since it does not state its size."""
    if "\0" in str(path):
        raise UserError(f"{str(path)!r} cannot be opened. Check its name and its folder.")
    check_size(path.name, path.stat().st_size)
    if not (content := path.read_bytes()).startswith(_GZIP):
        return content
    with gzip.open(io.BytesIO(content)) as stream:
        while stream.read(1 << 20):
            check_size(path.name, stream.tell())
        size = stream.tell()
        stream.seek(0)
        return stream.read(size)


def _from_content(content: bytes, file: File, borrowed: bool) -> RawTable:
    if not content or content.isspace():
        raise UserError(f"{file.path.name} is empty. It needs a header and at least one record.")
    if content.startswith(_WORKBOOKS):
        from npvplan.tables.workbook import read_workbook

        return read_workbook(content, file.path.name, file.sheet)
    if content.startswith(_PARQUET) and b"\0" in content[:4096]:
        return read_parquet(pa.BufferReader(content), file.path.name)
    from npvplan.tables.delimited import read_delimited
    from npvplan.tables.encoding import as_utf8

    return read_delimited(as_utf8(content, file, borrowed), file.path.name)
