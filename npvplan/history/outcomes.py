"""The target column as numbers: a quantity itself, or the index of each record's class."""

import numpy as np
import pandas as pd

from npvplan.errors import UserError, listing, suggest
from npvplan.history.table import Table
from npvplan.scenario import limits
from npvplan.tables import label

_YES = {label("yes"), label(1)}
_NO = {label("no"), label(0)}


def meaning(word: object) -> str:
    """One spelling for the words that name one class. Formulas give 1 and 0 for yes and no."""
    plain = label(word)
    return "1" if plain in _YES else "0" if plain in _NO else plain


def read_outcomes(table: Table, ours: bool) -> np.ndarray:
    """NaN where blank. With two classes, 1 is the positive. A vendor's file need not hold both."""
    scenario = table.scenario
    if scenario.costs.is_quantity:
        return table.numbers(scenario.data.target).to_numpy()
    labels = table.labels(scenario.data.target)
    index = _two_classes(table, labels, ours) if scenario.costs.form == "two_classes" else _named(table, labels)
    return np.array([*index, np.nan], dtype=float)[labels.cat.codes.to_numpy()]


def class_words(table: Table) -> dict[str, int]:
    """Two classes: which class each of the target's words names."""
    if table.scenario.costs.form != "two_classes":
        return {}
    labels = table.labels(table.scenario.data.target)
    return dict(zip(map(meaning, labels.cat.categories), _two_classes(table, labels, ours=True), strict=True))


def _two_classes(table: Table, labels: pd.Series, ours: bool) -> list[int]:
    data, words = table.scenario.data, list(labels.cat.categories)
    meanings = [meaning(word) for word in words]
    if len(set(meanings)) > 2:
        rarest = labels.value_counts().index[-1]
        raise UserError(
            f"{data.target!r} holds {len(words):,} values ({listing(words)}), but these costs are for two classes. "
            f"The rarest, {rarest!r}, is in {_place(table, labels, rarest)}. "
            f"Mend it, or make two classes with `derive`, or use another form of `costs`."
        )
    if data.positive is None and not set(meanings) <= {"0", "1"}:
        raise UserError(f"say which value of {data.target!r} to catch: {listing(words)}.", "data.positive")
    positive = "1" if data.positive is None else meaning(data.positive)
    may_be_absent = len(set(meanings)) < 2 and (not ours or {*meanings, positive} <= {"0", "1"})
    if positive not in meanings and not may_be_absent:
        raise UserError(
            f"in {table.sheet.name}, {data.target!r} is never {data.positive!r}. {suggest(str(data.positive), words)}",
            "data.positive",
        )
    return [int(word == positive) for word in meanings]


def _named(table: Table, labels: pd.Series) -> list[int]:
    classes = table.scenario.costs.classes
    limits.at_most(len(classes), limits.CLASSES, "classes", "Merge some.", "costs.actions")
    index = {meaning(name): place for place, name in enumerate(classes)}
    if len(index) < len(classes):
        raise UserError(f"two of the outcomes {listing(classes)} mean the same. Keep one.", "costs.actions")
    for word in labels.cat.categories:
        if meaning(word) not in index:
            raise UserError(
                f"the outcome {word!r} in {_place(table, labels, word)} has no cost. {suggest(word, classes)}",
                "costs.actions",
            )
    return [index[meaning(word)] for word in labels.cat.categories]


def _place(table: Table, labels: pd.Series, word: str) -> str:
    return f"{table.sheet.name}, row {table.sheet.rows[np.argmax(labels == word)]}"
