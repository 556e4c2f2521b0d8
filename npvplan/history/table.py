"""A file's columns together with those that the scenario derives from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from npvplan.errors import UserError, at_key, suggest
from npvplan.history.formulas import Scope
from npvplan.scenario.schema import Data
from npvplan.tables import Sheet, keys_of


@dataclass(frozen=True)
class Table:
    """Reads a column by name, whether the file holds it or `derive` makes it."""

    sheet: Sheet
    data: Data
    assume: dict[str, float]
    is_history: bool = False  # whether this is our own file, and not a vendor's rows or today's records

    @cached_property
    def scope(self) -> Scope:
        """What the names in a formula mean for this file."""
        return Scope(self.raw, len(self.sheet), self.data.derive, self.assume, self.is_history)

    def has(self, name: str) -> bool:
        """Tells whether the file holds the column, or all that it is derived from."""
        return all(self.sheet.has(source) for source in self.scope.origins(name))

    def raw(self, name: str) -> pd.Series:
        """Reads a column of the file itself. `data.time` and `data.known_at` are read as times, however they look."""
        return self._read(name, self.sheet.times if name in (self.data.time, self.data.known_at) else self.sheet.values)

    def values(self, name: str) -> pd.Series:
        """Reads a column as numbers, times or categories, whichever its cells show."""
        return self._derived(name) if name in self.scope.derive else self.raw(name)

    def numbers(self, name: str) -> pd.Series:
        """Reads a column that must hold numbers."""
        return (
            self._of_kind(name, "f", "numbers") if name in self.scope.derive else self._read(name, self.sheet.numbers)
        )

    def times(self, name: str) -> pd.Series:
        """Reads a column that must hold dates or times."""
        return self._of_kind(name, "M", "times") if name in self.scope.derive else self._read(name, self.sheet.times)

    def labels(self, name: str) -> pd.Series:
        """Reads a column as categories for outcomes or groups, in which letter case makes no difference."""
        return keys_of(self._derived(name)) if name in self.scope.derive else self._read(name, self.sheet.labels)

    def keys(self, name: str) -> pd.Series:
        """Reads a column as categories for joins and ids."""
        return keys_of(self._derived(name)) if name in self.scope.derive else self._read(name, self.sheet.keys)

    def _read(self, name: str, read: Callable[[str], pd.Series]) -> pd.Series:
        if not self.sheet.has(name):
            known = [*self.sheet.columns, *self.scope.derive, *self.scope.assume]
            raise UserError(f"{self.sheet.name} has no column named {name!r}. {suggest(name, known)}")
        return read(name).rename(name)

    def _derived(self, name: str) -> pd.Series:
        with at_key(f"data.derive.{name}"):
            return self.scope.before(name).series(self.scope.derive[name]).rename(name)

    def _of_kind(self, name: str, kind: str, words: str) -> pd.Series:
        if (column := self._derived(name)).dtype.kind != kind:
            raise UserError(f"the formula for {name!r} must give {words}.")
        return column


def read_like(ours: pd.Series, source: Table | Sheet, name: str) -> pd.Series:
    """Reads a column of another file as the same type as our own column."""
    if ours.dtype.kind == "f":
        return source.numbers(name)
    if ours.dtype.kind == "M":
        return in_our_zone(ours, source.times(name), name)
    return _spelt_like(ours, source.keys(name))


def _spelt_like(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    """Gives their words our spelling, where the two differ only in letter case or in leading zeros.

    A file of codes such as 06 loses its zeros whenever another program takes them for numbers.
    """
    known, words = ours.cat.categories, theirs.cat.categories
    spelling: dict[str, str] = {}
    if len(strange := words[~words.isin(known)]):
        alike = pd.Series(known, index=loosely(known))
        folded = pd.Series(known, index=known.astype("str").str.casefold())
        by_zeros = alike[~alike.index.duplicated(keep=False)].reindex(loosely(strange))
        by_case = folded[~folded.index.duplicated(keep="last")].reindex(strange.str.casefold())
        for found in by_zeros, by_case:
            spelling |= {word: own for word, own in zip(strange, found, strict=True) if pd.notna(own)}
    return theirs.map(lambda word: spelling.get(word, word), na_action="ignore").astype("str").astype("category")


def loosely(words: pd.Index) -> pd.Index:
    """Returns words in lower case, and whole numbers without their leading zeros."""
    return words.astype("str").str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)


def in_our_zone(ours: pd.Series, theirs: pd.Series, name: str) -> pd.Series:
    """Converts another column's times to the time zone of ours."""
    if theirs.isna().all():
        return pd.Series(pd.NaT, index=theirs.index, dtype=ours.dtype)
    if (ours.dt.tz is None) != (theirs.dt.tz is None):
        bare, zoned = (ours.name, name) if ours.dt.tz is None else (name, ours.name)
        raise UserError(
            f"{zoned!r} names a time zone and {bare!r} does not, so they cannot be compared. "
            f"Give the file that holds {bare!r} a `timezone`, such as UTC."
        )
    return theirs if ours.dt.tz is None else theirs.dt.tz_convert(ours.dt.tz)
