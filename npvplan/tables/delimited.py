"""This module reads CSV and TSV files as raw tables."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from npvplan.errors import UserError
from npvplan.tables.cells import RawColumn
from npvplan.tables.raw import RawTable

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 100_000


def read_delimited(content: bytes, name: str) -> RawTable:
    """Read the bytes of a text file, detecting its encoding and its delimiter. `name` is for error messages."""
    encoding = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise UserError(f"{name} is not a table. Give a CSV, TSV, Excel or Parquet file.")
    head = io.TextIOWrapper(io.BytesIO(content), encoding, newline="").read(_SAMPLE_CHARACTERS)
    sample = "".join(islice(filter(str.strip, _lines(head)), _SAMPLE_LINES))
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    if f'{delimiter} "' in sample:
        content, encoding = _without_padding(content.decode(encoding), delimiter).encode(), "utf-8"
        sample = _without_padding(sample, delimiter)
    widths = Counter(len(row) for row in csv.reader(_lines(sample), delimiter=delimiter))
    raw = _parse(content, encoding, delimiter, usual=max(widths, key=lambda width: (widths[width], width), default=1))
    if b'"' in content:
        text = content.decode(encoding)
        if raw.height < text.count("\n") + (not text.endswith("\n")) or _ends_in_line_break(raw):
            _check_quotes(text, delimiter, name)
    return raw


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="")


def _without_padding(text: str, delimiter: str) -> str:
    """Remove the spaces between a delimiter and an opening quote, which would stop the quote from opening a cell.

    Quoted cells are matched whole, so the text inside them is not changed.
    """
    mark = re.escape(delimiter)
    return re.sub(rf'(?m)(^|{mark}) *("[^"]*(?:""[^"]*)*")', r"\1\2", text)


def _parse(content: bytes, encoding: str, delimiter: str, usual: int) -> RawTable:
    """Split the text into cells. Every line keeps its position, even one with more or fewer cells than `usual`."""
    odd: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = next(csv.reader(_lines(row.text), delimiter=delimiter, skipinitialspace=True), [])
        return "skip"

    names = [str(index) for index in range(usual)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        # Only one thread can number the odd lines, and only one block can hold a cell of any length.
        pyarrow.csv.ReadOptions(
            column_names=names,
            encoding="utf-8" if encoding == "ascii" else encoding,  # Arrow copies all but UTF-8
            use_threads=False,
            block_size=min(3 * len(content), 1 << 30),
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    lengths = np.full(len(table) + len(odd), usual)
    lengths[list(odd)] = [len(cells) for cells in odd.values()]
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    if odd:
        columns = _put_back(columns, odd)
    made = [RawColumn.of_text(column) for column in columns]
    return RawTable(len(lengths), len(made), made.__getitem__, delimiter=delimiter, lengths=lengths)


def _put_back(columns: list[pa.Array], odd: dict[int, list[str]]) -> list[pa.Array]:
    """Insert the `odd` lines, which Arrow skipped for their number of cells, at their positions in the columns."""
    height = len(columns[0])
    order = np.argsort(np.isin(np.arange(height + len(odd)), list(odd)), kind="stable").argsort(kind="stable")
    blank = pa.repeat(pa.scalar("", pa.large_string()), height)
    columns = columns + [blank] * (max(map(len, odd.values())) - len(columns))
    tails = ([cells[index] if index < len(cells) else "" for cells in odd.values()] for index in range(len(columns)))
    return [
        pa.concat_arrays([column, pa.array(tail, pa.large_string())]).take(order)
        for column, tail in zip(columns, tails, strict=True)
    ]


def _ends_in_line_break(raw: RawTable) -> bool:
    last = (raw.column(index).text[-1].as_py() for index in range(raw.width))
    return raw.height > 0 and any("\n" in cell or "\r" in cell for cell in last)


def _check_quotes(text: str, delimiter: str, name: str) -> None:
    """Raise an error for a quote that is never closed, since it would swallow the records below it."""
    row = 0
    try:
        for _ in csv.reader(_lines(text), delimiter=delimiter, strict=True):
            row += 1
    except csv.Error as error:
        raise UserError(
            f'{name}, row {row + 1}: a quote (") opens a cell and does not close it. Remove the quote, or close it.'
        ) from error
