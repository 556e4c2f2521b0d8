"""Errors for mistakes that a user can mend, as opposed to faults in npvplan."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake in a scenario, in its data or in an argument. The message says where it is and how to mend it.

    Parameters
    ----------
    message : str
        What is wrong, and what to do about it.
    key : str, optional
        The dotted scenario key at fault, if there is one. It is kept as the attribute `key`.

    Examples
    --------
    >>> import npvplan
    >>> try:
    ...     npvplan.plan("no-such-file.yaml")
    ... except npvplan.UserError as error:
    ...     print(error)
    no-such-file.yaml: the scenario cannot be read: No such file or directory. Check the path.
    """

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key

    def each(self) -> list["UserError"]:
        """Lists the single mistakes that this error reports."""
        return [self]


class DateFormatError(UserError):
    """A column of dates that cannot be read until the user gives its `date_format`."""


class UserErrors(UserError):
    """Several mistakes, which are reported together so that the user can mend them all in one go."""

    def __init__(self, errors: Iterable[UserError]) -> None:
        self.errors = list({str(single): single for error in errors for single in error.each()}.values())
        super().__init__("\n".join(map(str, self.errors)), self.errors[0].key)

    def each(self) -> list[UserError]:
        """Lists the single mistakes, each once."""
        return self.errors


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Blames the given scenario key for any mistake inside the block that names no key of its own."""
    try:
        yield
    except UserError as failure:
        located = (error if error.key else UserError(str(error), key) for error in failure.each())
        raise UserErrors(located) from failure.__cause__


@contextmanager
def collecting(errors: list[UserError], key: str) -> Iterator[None]:
    """Adds a mistake inside the block to `errors`, under its scenario key, and carries on after the block."""
    try:
        with at_key(key):
            yield
    except UserError as error:
        errors.append(error)


def suggest(name: str, known: Iterable[str]) -> str:
    """Returns a hint for a misspelt name: the nearest known name, or else a list of the known ones."""
    options = list({option.casefold(): option for option in known}.values())
    if (near := nearest_name(name, options)) is not None:
        return f"Did you mean {near!r}?"
    return f"Use one of: {listing(options, most=25)}." if options else ""


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    """Returns the known name of which this one is likely a misspelling, if there is one."""
    by_folded = {option.casefold(): option for option in known}
    return next((by_folded[near] for near in get_close_matches(name.casefold(), by_folded, n=1)), None)


def listing(values: Iterable[object], most: int = 5) -> str:
    """Returns the first few values, in quotes, for use in a message."""
    texts = [repr(str(value)[:60]) for value in values]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
