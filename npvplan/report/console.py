"""Prints to the terminal. Users' text is printed literally, never read as markup, emoji codes or control codes."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_WIDTH = 160


def harmless(text: str) -> str:
    """Replaces control characters, those that change the direction of text, and lone surrogates with escapes."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)


def _console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else _PIPED_WIDTH)


def say(text: str = "", style: str = "") -> None:
    """Prints a line of text to standard output, in a Rich style such as "bold"."""
    _console().print(Text(harmless(text), style), soft_wrap=not sys.stdout.isatty())


def table(headers: list[str], rows: Iterable[list[str]], left: int = 1, bold: Iterable[int] = ()) -> None:
    """Prints a table. The first `left` columns are left-aligned, and `bold` holds the indexes of the bold rows."""
    rich_table, bold = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False), set(bold)
    for index, header in enumerate(headers):
        rich_table.add_column(
            Text(harmless(header)), justify="left" if index < left else "right", overflow="fold", no_wrap=index >= left
        )
    for index, row in enumerate(rows):
        rich_table.add_row(*(Text(harmless(cell)) for cell in row), style="bold" if index in bold else None)
    _console().print(rich_table)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yields a callback that takes the fits made and the total, and draws a progress bar on standard error.

    The callback does nothing unless both output streams are terminals.
    """
    columns = TextColumn("Fitting"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    is_terminal = sys.stderr.isatty() and sys.stdout.isatty()
    if not is_terminal:
        yield lambda made, total: None
        return
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", visible=False)
        yield lambda made, total: bar.update(task, completed=made, total=total, visible=made < total)
