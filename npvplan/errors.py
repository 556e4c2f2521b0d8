"""Mistakes that a user can mend, as opposed to faults in npvplan."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UserError(ValueError):
    """The message says where, what, and the way out.

    `key` is the dotted scenario key at fault, if there is one; the scenario turns it into a file and a line.
    """

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key

    def each(self) -> list["UserError"]:
        """The single mistakes that this error reports."""
        return [self]


class UserErrors(UserError):
    """Several mistakes, reported at once."""

    def __init__(self, errors: Iterable[UserError]) -> None:
        self.errors = list({str(single): single for error in errors for single in error.each()}.values())
        super().__init__("\n".join(map(str, self.errors)), self.errors[0].key)

    def each(self) -> list[UserError]:
        return self.errors


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Lays the mistakes that name no key at this one."""
    try:
        yield
    except UserError as failure:
        located = (error if error.key else UserError(str(error), key) for error in failure.each())
        raise UserErrors(located) from failure.__cause__


@contextmanager
def collecting(errors: list[UserError], key: str) -> Iterator[None]:
    """Notes a mistake under its scenario key and carries on, so that all are reported at once."""
    try:
        with at_key(key):
            yield
    except UserError as error:
        errors.append(error)


def suggest(name: str, known: Iterable[str]) -> str:
    """A way out of a misspelt name: the nearest known one, or else the list."""
    by_folded = {option.casefold(): option for option in known}
    if near := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[near[0]]!r}?"
    return f"Use one of: {listing(by_folded.values(), most=25)}." if by_folded else ""


def listing(values: Iterable[object], most: int = 5) -> str:
    """The first few values, quoted, for a message."""
    texts = [repr(str(value)[:60]) for value in values]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
