"""Asks the user to choose a column or, without a terminal, stops and lists the candidates."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass

import click

from npvplan.errors import UserError, suggest
from npvplan.report.console import harmless, say

_MOST_LISTED = 12


@dataclass(frozen=True)
class ColumnQuestion:
    """A choice of column that the data does not settle."""

    doubt: str  # a sentence on what is not known
    candidates: dict[str, str]  # the likeliest first, each with a few words on what it holds
    way_out: str  # a sentence that names the option which settles it
    if_none: str | None = None  # what it means to choose no column, where that is allowed


def has_terminal() -> bool:
    """Tells whether someone can see a question and answer it."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def answer(question: ColumnQuestion, columns: Iterable[str]) -> str | None:
    """Returns the column that the user picks by its number or its name, or None for no column. There is no default."""
    listed = list(question.candidates)[:_MOST_LISTED]
    lines = [f"{name!r}: {question.candidates[name]}" for name in listed]
    more = [f"  and {len(question.candidates) - len(listed):,} more"] if len(question.candidates) > len(listed) else []
    heading = f"{question.doubt} The candidates:"
    if not has_terminal():
        raise UserError("\n".join([heading, *(f"  {line}" for line in lines), *more, question.way_out]))
    choices: dict[str, str | None] = {name.casefold(): name for name in columns}
    choices |= {str(number): name for number, name in enumerate(listed, 1)}
    say("\n".join([heading, *(f"  {number}. {line}" for number, line in enumerate(lines, 1)), *more]))
    if question.if_none:
        choices["0"] = None
        say(f"  0. {question.if_none}")

    def chosen(text: str) -> tuple[str | None]:
        if (typed := text.strip().casefold()) not in choices:
            raise click.BadParameter(harmless(f"{text!r} is none of these. {suggest(text, listed)}"))
        return (choices[typed],)

    try:
        picked: tuple[str | None] = click.prompt("Its number, or any column's name", value_proc=chosen)
    except click.Abort:
        raise UserError(f"\n{question.doubt} {question.way_out}") from None
    return picked[0]
