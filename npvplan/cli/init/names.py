"""Splits a column's name into words, from which the other modules guess what the column is."""

import re

_WORD = re.compile(r"[^\W\d_]+")
_CHANGE_OF_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_OF_THE_PAST = {
    *("prior", "previous", "previously", "prev", "past", "history", "hist", "before", "earlier", "ever", "since"),
    *("within", "mths", "file", "bureau"),
}


def phrase(name: str) -> str:
    """Returns a name's words in lower case, with a space between them: `LastPaymentDate` is `last payment date`."""
    return " ".join(_WORD.findall(_CHANGE_OF_CASE.sub(" ", name).lower()))


def words(name: str) -> set[str]:
    """Returns the words of a name, in lower case."""
    return set(phrase(name).split())


def is_of_the_past(name: str) -> bool:
    """Tells whether a name speaks of earlier events, as `previous_defaults` does."""
    return bool(words(name) & _OF_THE_PAST)
