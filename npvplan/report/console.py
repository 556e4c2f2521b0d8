"""Printing. Users' text stays text: no markup, no emoji codes, no control characters."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPED_WIDTH = 160


def harmless(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def _console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else _PIPED_WIDTH)


def say(text: str = "", style: str = "") -> None:
    _console().print(Text(harmless(text), style), soft_wrap=not sys.stdout.isatty())


def table(headers: list[str], rows: Iterable[list[str]], left: int = 1, bold: Iterable[int] = ()) -> None:
    """The first `left` columns hold words, and the rest figures. `bold` lists rows."""
    drawn, bold = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False), set(bold)
    for place, header in enumerate(headers):
        drawn.add_column(
            Text(harmless(header)), justify="left" if place < left else "right", overflow="fold", no_wrap=place >= left
        )
    for place, row in enumerate(rows):
        drawn.add_row(*(Text(harmless(cell)) for cell in row), style="bold" if place in bold else None)
    _console().print(drawn)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """On standard error, and only where a person is watching it."""
    columns = TextColumn("Fitting"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    watched = sys.stderr.isatty() and sys.stdout.isatty()
    if not watched:
        yield lambda made, total: None
        return
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", visible=False)
        yield lambda made, total: bar.update(task, completed=made, total=total, visible=made < total)
