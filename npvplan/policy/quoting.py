"""Writes names, words and numbers as standard SQL, so that nothing in a user's data is ever read as code."""

import re

# No SQL text can hold the first or the last of these, and some databases read a backslash as an escape.
_UNQUOTABLE = re.compile("[\0\\\\\ud800-\udfff]")


class NoSqlError(Exception):
    """Something that standard SQL cannot say, or that databases would read in different ways."""


def can_be_quoted(text: str) -> bool:
    """Tells whether every database reads the text alike once it is in quotes."""
    return not _UNQUOTABLE.search(text)


def identifier(name: str) -> str:
    """Quotes the name of a column."""
    return _quoted(name, '"')


def literal(text: str) -> str:
    """Quotes a word."""
    return _quoted(text, "'")


def _quoted(text: str, mark: str) -> str:
    if not can_be_quoted(text):
        raise NoSqlError(text)
    return mark + text.replace(mark, 2 * mark) + mark


def numeral(value: float) -> str:
    """Writes a finite number with every digit that it needs."""
    return repr(float(value) + 0.0).removesuffix(".0")


def escaped(text: str) -> str:
    """Returns a text on one line, with escapes for line breaks and for whatever else cannot be printed."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def comment(line: str) -> str:
    """Returns a line as a comment that nothing in it can end, even if the whole query is put in a comment itself."""
    return f"-- {escaped(line).replace('*/', '* /').replace('/*', '/ *')}".rstrip()
