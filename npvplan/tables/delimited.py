"""CSV and TSV as a grid of text."""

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
from npvplan.tables.cells import Column
from npvplan.tables.grid import Grid

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 100_000


def read_delimited(content: bytes, name: str) -> Grid:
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
    grid = _parse(content, encoding, delimiter, usual=max(widths, key=lambda width: (widths[width], width), default=1))
    if b'"' in content:
        text = content.decode(encoding)
        if grid.height < text.count("\n") + (not text.endswith("\n")) or _ends_in_line_break(grid):
            _check_quotes(text, delimiter, name)
    return grid


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="")


def _without_padding(text: str, delimiter: str) -> str:
    """A quote opens a cell only straight after the delimiter. Quoted cells are matched whole, so they are kept."""
    mark = re.escape(delimiter)
    return re.sub(rf'(?m)(^|{mark}) *("[^"]*(?:""[^"]*)*")', r"\1\2", text)


def _parse(content: bytes, encoding: str, delimiter: str, usual: int) -> Grid:
    """Every line keeps its place, those with more or fewer cells than `usual` too."""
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
    made = [Column.of_text(column) for column in columns]
    return Grid(len(lengths), len(made), made.__getitem__, delimiter=delimiter, lengths=lengths)


def _put_back(columns: list[pa.Array], odd: dict[int, list[str]]) -> list[pa.Array]:
    height = len(columns[0])
    order = np.argsort(np.isin(np.arange(height + len(odd)), list(odd)), kind="stable").argsort(kind="stable")
    blank = pa.repeat(pa.scalar("", pa.large_string()), height)
    columns = columns + [blank] * (max(map(len, odd.values())) - len(columns))
    tails = ([cells[index] if index < len(cells) else "" for cells in odd.values()] for index in range(len(columns)))
    return [
        pa.concat_arrays([column, pa.array(tail, pa.large_string())]).take(order)
        for column, tail in zip(columns, tails, strict=True)
    ]


def _ends_in_line_break(grid: Grid) -> bool:
    last = (grid.column(index).text[-1].as_py() for index in range(grid.width))
    return grid.height > 0 and any("\n" in cell or "\r" in cell for cell in last)


def _check_quotes(text: str, delimiter: str, name: str) -> None:
    """A cell that spans lines may be a stray quote that swallows the records below it."""
    row = 0
    try:
        for _ in csv.reader(_lines(text), delimiter=delimiter, strict=True):
            row += 1
    except csv.Error as error:
        raise UserError(
            f'{name}, row {row + 1}: a quote (") opens a cell and does not close it. Remove the quote, or close it.'
        ) from error
