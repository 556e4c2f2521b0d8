"""This module reads CSV and TSV files as raw tables."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from npvplan.errors import UserError
from npvplan.tables.raw import RawTable, check_size

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 100
_SAMPLE_BYTES = 100_000


def read_delimited(content: bytes, name: str) -> RawTable:
    """Read a text file in UTF-8. Every row keeps its position, even one with more or fewer cells than the rest."""
    head = io.StringIO(content[:_SAMPLE_BYTES].decode(errors="ignore").replace("\0", ""), newline="")
    sample = list(islice(filter(str.strip, head), _SAMPLE_LINES))
    delimiter, escape = _dialect(sample, name)
    if delimiter != " " and any(f'{delimiter} "' in line for line in sample):
        # Arrow opens no quote after a space. Quoted cells are matched whole, so their text is not changed.
        content = re.sub(rf'(?m)(^|[{delimiter}]) *("[^"]*(?:""[^"]*)*")'.encode(), rb"\1\2", content)
    if escape:
        content = re.sub(rb"(?<!\\)\\N", rb"\\\\N", content)  # this is a database's blank, and not an escaped N

    def split(lines: list[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=delimiter, escapechar=escape, skipinitialspace=delimiter != " ")

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    widths = Counter(map(len, split(sample)))
    usual = max(widths, key=lambda width: (widths[width], width), default=1)
    lines = content.count(b"\n") or content.count(b"\r")
    check_size(name, rows=lines, columns=usual)
    odd: dict[int, str] = {}
    names = [str(index) for index in range(usual)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        # Only one thread can number the odd rows, and only one block can hold a cell of any length.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=min(len(content) + 1, 1 << 30)),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            escape_char=escape or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.large_string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    cells = table.to_pandas(use_threads=False).set_axis(range(usual), axis=1)
    lengths = np.full(len(cells) + len(odd), usual)
    if odd:
        rows = [next(split([text]), []) for text in odd.values()]
        lengths[list(odd)] = list(map(len, rows))
        check_size(name, rows=len(lengths), columns=int(lengths.max()))
        aside = pd.DataFrame(dict(enumerate(zip_longest(*rows))), list(odd), dtype="str").replace("", None)
        cells = pd.concat([cells.set_axis(np.delete(np.arange(len(lengths)), list(odd))), aside]).sort_index()
    if b'"' in content and not escape:
        _check_quotes(cells if len(cells) < lines + (not content.endswith(b"\n")) else cells[-1:], content, name)
    return RawTable(cells, delimiter=delimiter, lengths=lengths)


def _dialect(sample: list[str], name: str) -> tuple[str, str | None]:
    """Return the delimiter and the escape character. Spaces part cells only if nothing else can, and not in a CSV."""
    is_marked = 2 * sum(any(mark in line for mark in _DELIMITERS) for line in sample) >= len(sample)
    delimiters = _DELIMITERS if is_marked or re.search(r"(?i)\.[ct]sv\b", name) else " "
    dialect = clevercsv.Detector().detect("".join(sample), delimiters=list(delimiters))
    return (dialect and dialect.delimiter) or ",", "\\" if dialect and dialect.escapechar == "\\" else None


def _check_quotes(cells: pd.DataFrame, content: bytes, name: str) -> None:
    """Raise an error for a cell of several lines that the file does not hold in quotes, as it has swallowed records."""
    for _, column in cells.items():
        at = 0
        for row, cell in column[column.str.contains(r"[\r\n]", na=False)].items():
            at = content.find(b'"%b"' % cell.replace('"', '""').encode(), at)
            if at < 0:
                raise UserError(
                    f'{name}, row {row + 1}: a quote (") opens a cell and does not close it. '
                    "Remove the quote, or close it."
                )
