"""Columns that give the outcome away, by their values or by their blanks."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from npvplan.advice.audit import Flaw, any_buyer
from npvplan.advice.result import Finding
from npvplan.history import draws
from npvplan.history.history import History
from npvplan.scenario import Scenario

_MOST_RECORDS = 30_000
_FEWEST = 10  # of each class
_BINS = 30
# (the share of the outcome's variation explained, the area under the ROC curve) from which a column is too good
_TOO_GOOD = {"values": (0.85, 0.985), "blanks": (0.5, 0.9)}
_TOO_GOOD_FOR_A_QUANTITY = 0.97


def gives_away(column: pd.Series, outcome: np.ndarray, is_quantity: bool) -> Literal["values", "blanks"] | None:
    """Judges one column alone, on records held out from the means that it is judged by."""
    step = len(column) // _MOST_RECORDS + 1
    column, outcome = column.iloc[::step], outcome[::step]
    classes, counts = np.unique(outcome, return_counts=True)
    if len(outcome) < 4 * _FEWEST or len(classes) < 2 or (not is_quantity and np.sort(counts)[-2] < _FEWEST):
        return None
    targets = outcome[:, None] if is_quantity else (outcome[:, None] == classes[1 if len(classes) == 2 else 0 :]) * 1.0
    blank, binary = column.isna().to_numpy(), not is_quantity and len(classes) == 2
    for what, levels in (("blanks", blank.astype(np.intp)), ("values", _levels(column))):
        explained, area = _TOO_GOOD[what]
        guess = _held_out_means(levels, targets)
        skill = 1 - np.sum((targets - guess) ** 2) / np.sum((targets - targets.mean(axis=0)) ** 2)
        scores = [guess[:, 0]]
        if what == "values" and column.dtype.kind == "f":
            numbers = column.fillna(column.median()).fillna(0).to_numpy()
            scores += [numbers, -numbers]
            if is_quantity and np.ptp(numbers):
                skill = max(skill, np.corrcoef(numbers, outcome)[0, 1] ** 2)
        if skill >= (_TOO_GOOD_FOR_A_QUANTITY if is_quantity and what == "values" else explained):
            return "blanks" if what == "blanks" else "values"
        if binary and max(_area(score, targets[:, 0] == 1) for score in scores) >= area:
            return "blanks" if what == "blanks" else "values"
    return None


def _levels(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "fM" and column.nunique() > _BINS:
        column = (column.rank(method="min", pct=True) * _BINS).round()
    return pd.factorize(column)[0] + 1


def _held_out_means(levels: np.ndarray, targets: np.ndarray) -> np.ndarray:
    half = draws.generator(0, "leaks").integers(2, size=len(levels))
    cell, size = 2 * levels + half, 2 * levels.max() + 2
    sums = np.column_stack([np.bincount(cell, target, size) for target in targets.T])
    means = (sums + targets.mean(axis=0) / 10) / (np.bincount(cell, minlength=size)[:, None] + 1 / 10)
    return means[cell ^ 1]


def _area(score: np.ndarray, positive: np.ndarray) -> float:
    """Under the ROC curve."""
    ranks, count = pd.Series(score).rank().to_numpy(), positive.sum()
    area = (ranks[positive].sum() - count * (count + 1) / 2) / (count * (len(score) - count))
    return float(area)


def _leak(history: History, scenario: Scenario, owner: str | None, column: pd.Series) -> Finding | None:
    own = history.timeline.own

    def judge() -> str | None:
        rows = np.arange(own)
        if owner and history.lookups[owner].hit[:own].any():  # misses are judged by the match rate
            rows = np.flatnonzero(history.lookups[owner].hit[:own])
        return gives_away(column.iloc[rows], history.records.outcome[rows], scenario.costs.is_quantity)

    if column.name in scenario.data.known_in_time or not (how := history.memo.get(("leak", owner, column.name), judge)):
        return None
    whose = f"the column {column.name!r} of {owner}" if owner else f"our column {column.name!r}"
    what = f"The blanks in {whose} give" if how == "blanks" else f"{whose[0].upper()}{whose[1:]} gives"
    message = (
        f"{what} the outcome away, as if filled in afterwards. Check that it is known when the decision is made; "
        "if it is, list it in `data.known_in_time`, and if not, leave it out."
    )
    subject = f"{owner}.{column.name}" if owner else str(column.name)
    return Finding("leak" if how == "values" else "leaking_blanks", subject, message)


def vendor_flaws(history: History, scenario: Scenario, vendor: str) -> Iterator[Flaw]:
    for _, column in history.lookups[vendor].values.items():
        if finding := _leak(history, scenario, vendor, column):
            yield Flaw(finding, any_buyer(vendor))


def our_flaws(history: History, scenario: Scenario) -> Iterator[Flaw]:
    """A leak among our own columns hides what every vendor and model could add, so it undermines any choice."""
    columns = dict(history.records.facts.items()) | {name: history.records.features[name] for name in scenario.features}
    for column in columns.values():
        if finding := _leak(history, scenario, None, column):
            yield Flaw(finding, lambda _: True)
