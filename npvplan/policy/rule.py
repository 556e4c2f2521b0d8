"""A short rule for the first look-up: a few clauses, each a vendor and some conditions on a record's columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class InRange:
    """The condition that a number lies from `low` to `high`, both included. If `low` is the higher, no number does."""

    column: str
    low: float = -np.inf
    high: float = np.inf
    or_blank: bool = True

    @property
    def takes_all_values(self) -> bool:
        """Whether only a blank could fail it."""
        return self.low == -np.inf and self.high == np.inf

    @property
    def takes_no_value(self) -> bool:
        """Whether only a blank could meet it."""
        return self.low > self.high

    def holds(self, column: pd.Series) -> np.ndarray:
        """Tells which cells meet it."""
        values = column.to_numpy()
        return (values >= self.low) & (values <= self.high) | (np.isnan(values) & self.or_blank)

    def joined(self, other: "InRange") -> "InRange":
        """Returns the narrowest condition that holds wherever either does."""
        ranges = [one for one in (self, other) if not one.takes_no_value] or [self]
        low, high = min(one.low for one in ranges), max(one.high for one in ranges)
        return InRange(self.column, low, high, self.or_blank or other.or_blank)


@dataclass(frozen=True)
class Among:
    """The condition that a text is one of some words or, if `is_negated`, none of them. Letter case is ignored."""

    column: str
    words: frozenset[str] = frozenset()
    is_negated: bool = True
    or_blank: bool = True

    @property
    def takes_all_values(self) -> bool:
        """Whether only a blank could fail it."""
        return self.is_negated and not self.words

    @property
    def takes_no_value(self) -> bool:
        """Whether only a blank could meet it."""
        return not self.is_negated and not self.words

    def holds(self, column: pd.Series) -> np.ndarray:
        """Tells which cells meet it."""
        listed = {word.lower() for word in self.words}
        by_word = [(word.lower() in listed) != self.is_negated for word in column.cat.categories]
        return np.array([*by_word, self.or_blank])[column.cat.codes.to_numpy()]

    def joined(self, other: "Among") -> "Among":
        """Returns the narrowest condition that holds wherever either does."""
        is_negated = self.is_negated or other.is_negated

        def is_met(word: str) -> bool:
            return any((word in one.words) != one.is_negated for one in (self, other))

        words = frozenset(word for word in self.words | other.words if is_met(word) != is_negated)
        return Among(self.column, words, is_negated, self.or_blank or other.or_blank)


Condition: TypeAlias = InRange | Among


@dataclass(frozen=True)
class Clause:
    """Asks one vendor about the records that meet all of some conditions, and that it could answer."""

    vendor: str
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class LookupRule:
    """Some clauses, of which the first that holds names the vendor to ask. If none holds, no one is asked."""

    clauses: tuple[Clause, ...] = ()

    @property
    def vendors(self) -> list[str]:
        """The vendors that it may name."""
        return list(dict.fromkeys(clause.vendor for clause in self.clauses))

    @property
    def conditions(self) -> list[Condition]:
        """The conditions of all its clauses."""
        return [condition for clause in self.clauses for condition in clause.conditions]

    def look_up(self, columns: Mapping[str, pd.Series], askable: Mapping[str, np.ndarray], size: int) -> np.ndarray:
        """Returns each record's vendor, or None. `askable` tells which records each vendor could answer."""
        found = np.full(size, None, dtype=object)
        for clause in reversed(self.clauses):
            met = (condition.holds(columns[condition.column]) for condition in clause.conditions)
            found[np.all([askable[clause.vendor], *met], axis=0)] = clause.vendor
        return found
