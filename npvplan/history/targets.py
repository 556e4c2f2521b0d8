"""Reads the target column as outcomes: a quantity itself, or the index of each record's class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.errors import UserError, listing, suggest
from npvplan.history.table import Table
from npvplan.scenario import Costs, limits
from npvplan.scenario.schema import Data
from npvplan.tables import label

_YES = {label("yes"), label(1)}
_NO = {label("no"), label(0)}


def canonical(word: object) -> str:
    """Returns one spelling for all the words that name a class. Yes and no become 1 and 0, as formulas give them."""
    plain = label(word)
    return "1" if plain in _YES else "0" if plain in _NO else plain


@dataclass(frozen=True)
class Target(ABC):
    """The column to predict, and how to read it. The form of the costs decides which subclass applies."""

    column: str
    class_names: tuple[str, ...]  # empty for a quantity

    @abstractmethod
    def read(self, table: Table) -> np.ndarray:
        """Returns each row's outcome, with NaN where it is blank."""

    def class_words(self, table: Table) -> dict[str, int]:
        """Returns the file's own words for the classes, where a rule may answer with them in place of an action."""
        return {}


class QuantityTarget(Target):
    """A number, such as a length of stay."""

    def read(self, table: Table) -> np.ndarray:
        """Returns the numbers as they are."""
        return table.numbers(self.column).to_numpy()


class NamedClassTarget(Target):
    """One of the classes that `costs.actions` names."""

    def read(self, table: Table) -> np.ndarray:
        """Returns the index of each row's class."""
        labels, classes = table.labels(self.column), self.class_names
        limits.at_most(len(classes), limits.CLASSES, "classes", "Merge some.", "costs.actions")
        index = {canonical(name): place for place, name in enumerate(classes)}
        if len(index) < len(classes):
            raise UserError(f"two of the outcomes {listing(classes)} mean the same. Keep one.", "costs.actions")
        for word in labels.cat.categories:
            if canonical(word) not in index:
                raise UserError(
                    f"the outcome {word!r} in {_first_row(table, labels, word)} has no cost. {suggest(word, classes)}",
                    "costs.actions",
                )
        return _by_row(labels, [index[canonical(word)] for word in labels.cat.categories])


@dataclass(frozen=True)
class TwoClassTarget(Target):
    """Positive or negative. Our own file must hold the positive, but a vendor's rows need not."""

    positive: str | None

    def read(self, table: Table) -> np.ndarray:
        """Returns 1 for a positive and 0 for a negative."""
        labels = table.labels(self.column)
        return _by_row(labels, self._classes(table, labels))

    def class_words(self, table: Table) -> dict[str, int]:
        """Returns the class that each of the column's words names."""
        labels = table.labels(self.column)
        return dict(zip(map(canonical, labels.cat.categories), self._classes(table, labels), strict=True))

    def _classes(self, table: Table, labels: pd.Series) -> list[int]:
        """The class of each of the column's categories."""
        words = list(labels.cat.categories)
        spellings = [canonical(word) for word in words]
        if len(set(spellings)) > 2:
            rarest = labels.value_counts().index[-1]
            raise UserError(
                f"{self.column!r} holds {len(words):,} values ({listing(words)}), but these costs are for two classes. "
                f"The rarest, {rarest!r}, is in {_first_row(table, labels, rarest)}. "
                f"Mend it, or make two classes with `derive`, or use another form of `costs`."
            )
        if self.positive is None and not set(spellings) <= {"0", "1"}:
            raise UserError(f"say which value of {self.column!r} to catch: {listing(words)}.", "data.positive")
        positive = "1" if self.positive is None else canonical(self.positive)
        may_be_absent = len(set(spellings)) < 2 and (not table.is_history or {*spellings, positive} <= {"0", "1"})
        if positive not in spellings and not may_be_absent:
            hint = suggest(str(self.positive), words)
            raise UserError(
                f"in {table.sheet.name}, {self.column!r} is never {self.positive!r}. {hint}", "data.positive"
            )
        return [int(word == positive) for word in spellings]


def target_of(data: Data, costs: Costs) -> Target:
    """Returns the type of target that these costs are for."""
    if costs.has_two_classes:
        return TwoClassTarget(data.target, costs.class_names, data.positive)
    return (QuantityTarget if costs.is_quantity else NamedClassTarget)(data.target, costs.class_names)


def _by_row(labels: pd.Series, by_category: list[int]) -> np.ndarray:
    return np.array([*by_category, np.nan], dtype=float)[labels.cat.codes.to_numpy()]


def _first_row(table: Table, labels: pd.Series, word: str) -> str:
    return f"{table.sheet.name}, row {table.sheet.rows[np.argmax(labels == word)]}"
