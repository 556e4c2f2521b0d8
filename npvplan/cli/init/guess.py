"""Guesses a first scenario from the data alone."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from npvplan.cli.init.columns import MOST_CLASSES, FileColumns
from npvplan.cli.init.dates import dates_in, likely_time
from npvplan.cli.init.hindsight import Hindsight
from npvplan.cli.init.names import words
from npvplan.cli.init.questions import ColumnQuestion, answer
from npvplan.cli.init.score import ScoreColumn, as_score, is_named_like_a_score
from npvplan.cli.init.target import AS_VENDOR, likely_positive, likely_target
from npvplan.errors import DateFormatError, UserError, listing, suggest
from npvplan.history.targets import canonical
from npvplan.tables import Sheet

_STRONG = 0.1
"""The share of the outcome's variation from which one column is worth a second look."""
_ID_WORDS = {"id", "key", "uuid", "guid", "number", "no", "nr", "ref", "index", "row", "rownames", "unnamed"}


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
    scores: list[ScoreColumn] = field(default_factory=list)  # the features that may be today's score, best first
    blank_outcomes: int = 0  # records


def guess(sheet: Sheet, target: str | None, positive: str | None, time: str | None, is_timed: bool = True) -> Guess:
    """Guesses whatever the user has not named, and asks where the target or the time is in doubt."""
    file = FileColumns.of(sheet)
    target = sheet.header(target or str(_settled(likely_target(file), file)))
    found, outcome = _outcome(sheet, target, positive)
    known, decided = ~np.isnan(outcome), None
    if is_timed and (time := time or _settled(likely_time(file, target, known), file)):
        found.time = sheet.header(time)
        decided = _decision_times(sheet, found.time, target, known)
        found.period = _period(decided)
    found.batches = int(np.clip(len(sheet) // 100, 2, 10))
    taken = (target, found.time)
    found.left_out = {
        name: f"it cannot be read as it is: {e}" for name, e in file.unreadable.items() if name not in taken
    }
    columns = {name: column for name, column in file.readable.items() if name not in taken}
    dates = {name: times[known] for name, times in dates_in(file).items() if name not in taken}
    hindsight = Hindsight(target, outcome[known], not found.classes, file.names, decided, dates)
    for name, column in columns.items():
        if name not in dates and _is_id(name, column[known]):
            found.left_out[name], found.id = "an id: nearly every record has its own", found.id or name
        elif reason := hindsight.reason(name, column[known]) or _why_useless(name, dates.get(name, column[known])):
            found.left_out[name] = reason
        else:
            found.features.append(name)
    if not found.features:
        reasons = "; ".join(f"{name!r} ({reason})" for name, reason in list(found.left_out.items())[:5])
        raise UserError(
            f"{sheet.name} has no column from which to predict {target!r}{reasons and '. Left out: ' + reasons}. "
            f"Name another outcome with --target. {AS_VENDOR}"
        )
    shares = pd.Series({name: _explained(columns[name][known], outcome[known], found) for name in found.features})
    found.strongest = list(shares[shares >= _STRONG].nlargest(5).index)
    found.blank_outcomes = int((~known).sum())
    if found.positive is not None:
        found.scores = _likely_scores({name: columns[name][known] for name in found.features}, outcome[known] == 1)
    return found


def _settled(likely: str | ColumnQuestion | None, file: FileColumns) -> str | None:
    return answer(likely, file.names) if isinstance(likely, ColumnQuestion) else likely


def _decision_times(sheet: Sheet, time: str, target: str, known: np.ndarray) -> pd.Series:
    """The time of each record that has an outcome."""
    if time == target:
        raise UserError(f"{time!r} cannot be both the outcome and the time. Give another --target or --time.")
    try:
        times = sheet.times(time)[known]
    except DateFormatError as error:
        raise UserError(f"{error} Here, --date-format sets it.") from None
    if blank := int(times.isna().sum()):
        raise UserError(
            f"{time!r} is blank in {blank:,} of the records that have an outcome. Fill those in or remove them, or "
            "give another --time, or --no-time."
        )
    return times


def _likely_scores(features: dict[str, pd.Series], positive: np.ndarray) -> list[ScoreColumn]:
    """The features that are named like a score and not like an id, and that rank the outcome, best first."""
    named = (name for name in features if is_named_like_a_score(words(name)) and not words(name) & _ID_WORDS)
    scores = filter(None, (as_score(name, features[name], positive) for name in named))
    return sorted(scores, key=lambda score: -score.area)


def _explained(column: pd.Series, outcome: np.ndarray, found: Guess) -> float:
    """The adjusted share of the outcome's variance that lies between the column's levels."""
    if column.dtype.kind == "f" and column.nunique() > MOST_CLASSES:
        column = (column.rank(pct=True) * MOST_CLASSES).round()
    levels = pd.factorize(column)[0] + 1
    counts = np.bincount(levels)
    targets = [1.0 * (outcome == code) for code in np.unique(outcome)] if found.classes else [outcome]
    centred = [target - target.mean() for target in targets]
    total, spare = sum(target @ target for target in centred), len(outcome) - np.count_nonzero(counts)
    between = sum(np.sum(np.bincount(levels, target) ** 2 / np.maximum(counts, 1)) for target in centred)
    return float(1 - (1 - between / total) * (len(outcome) - 1) / spare) if total and spare else 0.0


def _outcome(sheet: Sheet, target: str, positive: str | None) -> tuple[Guess, np.ndarray]:
    labels = sheet.labels(target)
    by_meaning = {canonical(word): word for word in labels.cat.categories}
    if positive is None and (len(by_meaning) > MOST_CLASSES or _has_fractions(list(by_meaning.values()))):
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
        positive = likely_positive(labels)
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


def _period(times: pd.Series) -> str:
    days = (times.max() - times.min()).days
    return next(
        (period for period, most in (("day", 35), ("week", 170), ("month", 1830), ("quarter", 5500)) if days <= most),
        "year",
    )


def _is_id(name: str, column: pd.Series) -> bool:
    """Whether nearly every record has its own value, which is text, or a whole number that looks like an id."""
    present = column.dropna()
    if present.nunique() <= 0.95 * len(column):
        return False
    if column.dtype.kind != "f":
        return True
    counts_up = present.is_monotonic_increasing or np.ptp(present.to_numpy()) < 1.01 * len(present)
    return bool((present % 1 == 0).all() and (words(name) & _ID_WORDS or counts_up))


def _why_useless(name: str, column: pd.Series) -> str | None:
    """The reason why a column that is no id, and may be known in time, makes no feature, if there is one."""
    present = column.dropna()
    distinct = present.nunique()
    if column.dtype.kind == "M":
        return "another date; if it is known in time, `derive` can make a number of it"
    if "id" in words(name) and distinct > MOST_CLASSES:
        return "a key, by its name; if its records err together, name it in `together`"
    if distinct < 2 and len(present) in (0, len(column)):
        return "it never varies"
    return (
        "free text: most records have their own"
        if column.dtype.kind != "f" and distinct > max(0.5 * len(column), 50)
        else None
    )
