"""Guesses a first scenario from the data alone."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from npvplan.audit.leaks import LeakKind, gives_away
from npvplan.cli.init.score import ScoreColumn, as_score, is_named_like_a_score
from npvplan.errors import DateFormatError, UserError, listing, suggest
from npvplan.history.targets import canonical
from npvplan.tables import Sheet

_SURE_TARGETS = ("target", "label", "outcome", "y")
_TARGET_WORDS = (*_SURE_TARGETS, "class", "default", "defaulted", "fraud", "churn", "churned", "late", "arrest", "bad")
_EVENT_ENDINGS = ("dead", "death", "died", "survived", "readmitted", "cancelled", "canceled", "converted", "attrition")
_FEWEST_RECORDS = 100
_STRONG = 0.1
"""The share of the outcome's variation from which one column is worth a second look."""
_AS_VENDOR = "If it is external data, run init on your own records and name this file under `vendors`."
_ID_WORDS = {"id", "key", "uuid", "guid", "number", "no", "nr", "ref", "index", "row", "rownames", "unnamed"}
_MOST_CLASSES = 12


@dataclass
class Guess:
    """The keys that the data suggests, with the reasons to check them."""

    target: str
    classes: list[str]  # empty for a quantity
    positive: str | None = None
    time: str | None = None
    period: str = "month"
    batches: int = 10
    id: str | None = None
    features: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # and why
    strongest: list[str] = field(default_factory=list)  # the features that say most about the outcome, best first
    doubts: list[str] = field(default_factory=list)
    scores: list[ScoreColumn] = field(default_factory=list)  # the features that may be today's score, best first
    blank_outcomes: int = 0  # records


def guess(sheet: Sheet, target: str | None, positive: str | None, time: str | None) -> Guess:
    """Guesses whatever the user has not named: the target, the positive, the time, the id, features and scores."""
    columns, unreadable = _readable(sheet)
    target, doubts = (sheet.header(target), []) if target else _likely_target(sheet, columns, unreadable)
    found, outcome = _outcome(sheet, target, positive)
    found.doubts = doubts
    columns.pop(target, None)
    found.left_out = {name: _unreadable(error) for name, error in unreadable.items() if name != target}
    found.time = sheet.header(time) if time else _likely_time(columns, unreadable)
    if found.time:
        columns.pop(found.time, None)
        found.left_out.pop(found.time, None)
        found.period = _period(sheet.times(found.time))
    found.batches = int(np.clip(len(sheet) // 100, 2, 10))
    known = ~np.isnan(outcome)
    for name, column in columns.items():
        if _is_id(name, column[known]):
            found.left_out[name], found.id = "an id: nearly every record has its own", found.id or name
        elif reason := _why_left_out(name, column[known], outcome[known], is_quantity=not found.classes):
            found.left_out[name] = reason
        else:
            found.features.append(name)
    if not found.features:
        reasons = "; ".join(f"{name!r} ({reason})" for name, reason in list(found.left_out.items())[:5])
        raise UserError(
            f"{sheet.name} has no column from which to predict {target!r}{reasons and '. Left out: ' + reasons}. "
            f"Name another outcome with --target. {_AS_VENDOR}"
        )
    shares = pd.Series({name: _explained(columns[name][known], outcome[known], found) for name in found.features})
    found.strongest = list(shares[shares >= _STRONG].nlargest(5).index)
    found.blank_outcomes = int((~known).sum())
    if found.positive is not None:
        found.scores = _likely_scores({name: columns[name][known] for name in found.features}, outcome[known] == 1)
    return found


def _likely_scores(features: dict[str, pd.Series], positive: np.ndarray) -> list[ScoreColumn]:
    """The features that are named like a score and not like an id, and that rank the outcome, best first."""
    named = (name for name in features if is_named_like_a_score(_words(name)) and not _words(name) & _ID_WORDS)
    scores = filter(None, (as_score(name, features[name], positive) for name in named))
    return sorted(scores, key=lambda score: -score.area)


def _explained(column: pd.Series, outcome: np.ndarray, found: Guess) -> float:
    """The adjusted share of the outcome's variance that lies between the column's levels."""
    if column.dtype.kind == "f" and column.nunique() > _MOST_CLASSES:
        column = (column.rank(pct=True) * _MOST_CLASSES).round()
    levels = pd.factorize(column)[0] + 1
    counts = np.bincount(levels)
    targets = [1.0 * (outcome == code) for code in np.unique(outcome)] if found.classes else [outcome]
    centred = [target - target.mean() for target in targets]
    total, spare = sum(target @ target for target in centred), len(outcome) - np.count_nonzero(counts)
    between = sum(np.sum(np.bincount(levels, target) ** 2 / np.maximum(counts, 1)) for target in centred)
    return float(1 - (1 - between / total) * (len(outcome) - 1) / spare) if total and spare else 0.0


def _readable(sheet: Sheet) -> tuple[dict[str, pd.Series], dict[str, UserError]]:
    columns, unreadable = {}, {}
    for name in filter(None, sheet.columns):
        try:
            columns[name] = sheet.values(name)
        except UserError as error:
            unreadable[name] = error
    return columns, unreadable


def _unreadable(error: UserError) -> str:
    return f"it cannot be read as it is: {error}"


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())) | {name.lower()}


def _likely_target(
    sheet: Sheet, columns: dict[str, pd.Series], unreadable: dict[str, UserError]
) -> tuple[str, list[str]]:
    """Picks the target by its name, or else by its place and its values, and gives any doubts about it."""
    varied = [name for name, column in columns.items() if column.nunique() > 1 and column.dtype.kind != "M"]
    if not varied:
        raise UserError(
            next(map(_unreadable, unreadable.values()), "no column varies, so there is nothing to predict.")
        )
    for word in _TARGET_WORDS:
        named = [name for name in varied if name.lower() == word or (len(word) > 1 and word in _words(name))]
        if classed := [
            name for name in named if columns[name].nunique() <= _MOST_CLASSES or name.lower() in _SURE_TARGETS
        ]:
            return classed[-1], []
    two = [
        name
        for name in varied
        if columns[name].nunique() == 2 and not _words(name) & {"sex", "gender", "male", "female"}
    ]
    events = [name for name in two if any(word.endswith(_EVENT_ENDINGS) for word in _words(name))]
    if not events and len(sheet) < _FEWEST_RECORDS:
        raise UserError(
            f"{sheet.name} has {len(sheet):,} rows and no column named like an outcome, so it looks like a look-up "
            f"table. {_AS_VENDOR} If these are your records, name the outcome with --target."
        )
    by_place = varied[-1] if columns[varied[-1]].nunique() <= _MOST_CLASSES or not two else two[-1]
    target = events[-1] if events else by_place
    doubt = f"The target {target!r} is a guess; --target names another"
    if others := [name for name in events or two if name != target]:
        doubt += f", such as {listing(others)}"
    return target, [f"{doubt}." if events else f"{doubt}. {_AS_VENDOR}"]


def _outcome(sheet: Sheet, target: str, positive: str | None) -> tuple[Guess, np.ndarray]:
    labels = sheet.labels(target)
    by_meaning = {canonical(word): word for word in labels.cat.categories}
    if positive is None and (len(by_meaning) > _MOST_CLASSES or _has_fractions(list(by_meaning.values()))):
        if sheet.values(target).dtype.kind != "f":
            raise UserError(f"{target!r} holds {len(by_meaning):,} different words. Name the outcome with --target.")
        return Guess(target, []), sheet.numbers(target).to_numpy()
    if len(by_meaning) < 2:
        raise UserError(
            f"{target!r} holds only {listing(by_meaning.values()) or 'blanks'}. Name the outcome with --target."
        )
    if positive is not None and canonical(positive) not in by_meaning:
        raise UserError(f"{target!r} is never {positive!r}. {suggest(positive, by_meaning.values())}")
    if positive is None and len(by_meaning) == 2:
        positive = by_meaning.get("1") or labels.value_counts().index[-1]
    codes = labels.cat.codes.to_numpy()
    outcome = (
        codes
        if positive is None
        else np.array([canonical(w) == canonical(positive) for w in labels.cat.categories])[codes]
    )
    return Guess(target, list(by_meaning.values()), positive), np.where(codes < 0, np.nan, outcome)


def _has_fractions(labels: list[str]) -> bool:
    """Whether the labels are three or more numbers that are not all whole, and so amounts, however few they are."""
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce")
    return len(labels) > 2 and bool(np.isfinite(numbers).all() and (numbers % 1).any())


def _likely_time(columns: dict[str, pd.Series], unreadable: dict[str, UserError]) -> str | None:
    """Picks the earliest full column of dates, birthdays aside, since later ones record what happened next."""
    dates = {
        name: column.dt.tz_localize(None).median()
        for name, column in columns.items()
        if column.dtype.kind == "M"
        and column.notna().all()
        and column.nunique() > 1
        and not _words(name) & {"birth", "born", "dob"}
    }
    for name, error in unreadable.items():
        if not dates and (isinstance(error, DateFormatError) or _words(name) & {"date", "time"}):
            raise UserError(f"{error} Here, --date-format sets it.")
    return min(dates, key=dates.__getitem__, default=None)


def _period(times: pd.Series) -> str:
    days = (times.max() - times.min()).days
    return next(
        (period for period, most in (("day", 35), ("week", 170), ("month", 1830), ("quarter", 5500)) if days <= most),
        "year",
    )


def _is_id(name: str, column: pd.Series) -> bool:
    """Whether nearly every record has its own value, which is text, or a whole number that looks like an id."""
    present = column.dropna()
    if column.dtype.kind == "M" or present.nunique() <= 0.95 * len(column):
        return False
    if column.dtype.kind != "f":
        return True
    counts_up = present.is_monotonic_increasing or np.ptp(present.to_numpy()) < 1.01 * len(present)
    return bool((present % 1 == 0).all() and (_words(name) & _ID_WORDS or counts_up))


def _why_left_out(name: str, column: pd.Series, outcome: np.ndarray, is_quantity: bool) -> str | None:
    """The reason why a column that is not an id makes no feature, if there is one."""
    present = column.dropna()
    distinct = present.nunique()
    if column.dtype.kind == "M":
        return "another date; it may have been written after the decision"
    if "id" in _words(name) and distinct > _MOST_CLASSES:
        return "a key, by its name; if its records err together, name it in `together`"
    if how := gives_away(column, outcome, is_quantity):
        gives = "its blanks give" if how is LeakKind.BLANKS else "it gives"
        return f"{gives} the outcome away, as if filled in afterwards"
    if distinct < 2 and len(present) in (0, len(column)):
        return "it never varies"
    return (
        "free text: most records have their own"
        if column.dtype.kind != "f" and distinct > max(0.5 * len(column), 50)
        else None
    )
