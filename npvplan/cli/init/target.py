"""Finds the outcome among a file's columns, or else the question to ask. A column's place alone never decides."""

import re

import pandas as pd

from npvplan.cli.init.columns import MOST_CLASSES, FileColumns
from npvplan.cli.init.names import is_of_the_past, phrase, words
from npvplan.cli.init.questions import ColumnQuestion
from npvplan.cli.init.score import is_named_like_a_score
from npvplan.errors import UserError, listing
from npvplan.history.targets import canonical

AS_VENDOR = "If it is external data, run init on your own records and name this file under `vendors`."
_FEWEST_RECORDS = 100
_GENERIC = re.compile(r"\b(target|label)\b|^y$")
_EVENT = re.compile(
    r"\b(churn(ed)?|attrit(ion|ed)|exited|fraud(ulent)?|defaulted|converted|conversion|readmi(tted|ssion)|survived"
    r"|cancell?ed|charged off|responded|purchased|no show|\w*dead|death|died)\b"
)
"""Words for what follows a decision."""
_EITHER = re.compile(
    r"\b(default|bad|good|late|arrest(ed)?|class|outcome|result|response|subscribed?|accepted|approved|clicked|bought"
    r"|left|lapsed|renewed|retained|returned|delinquent|dlqin|repaid|fully paid|deposit|success|loan status"
    r"|^status$)\b"
)
"""Words for an outcome in one file and for a feature in another: a bank's `default` may be an earlier one."""
_FILLERS = {"is", "was", "has", "flag", "ind", "yn"}
_SEXES = {"sex", "gender", "male", "female"}
_UNNAMED = re.compile(r"(?i)column \d+|unnamed\b.*")


def events_in(name: str) -> set[str]:
    """Returns the words of a name that can only be for an outcome, unless it is a score's or speaks of the past."""
    if is_of_the_past(name) or is_named_like_a_score(words(name)):
        return set()
    return {match[0] for match in _EVENT.finditer(phrase(name))}


def likely_positive(labels: pd.Series) -> str:
    """Returns which of two values to catch: 1 or yes, else the one that names an event, else the rarer."""
    rarest_first = list(map(str, labels.value_counts().index[::-1]))
    if ones := [word for word in rarest_first if canonical(word) == "1"]:
        return ones[0]
    events = [word for word in rarest_first if events_in(word) or words(word) & {"bad", "default"}]
    plain = [word for word in events if not words(word) & {"no", "not", "non"}]
    return (plain or rarest_first)[0]


def likely_target(columns: FileColumns) -> str | ColumnQuestion:
    """Returns the outcome if the names leave no doubt of it, and otherwise the question that settles it."""
    levels = {
        name: column.nunique()
        for name, column in columns.readable.items()
        if column.dtype.kind != "M" and not _UNNAMED.fullmatch(name)
    }
    if not (varied := [name for name, count in levels.items() if count > 1]):
        reasons = (f"it cannot be read as it is: {error}" for error in columns.unreadable.values())
        raise UserError(next(reasons, "no column varies, so there is nothing to predict."))
    named = [
        name
        for name in columns.names
        if (name in levels or name in columns.unreadable) and _is_named_like_an_outcome(name, levels.get(name, 0))
    ]
    flags = [name for name in varied if levels[name] == 2 and not words(name) & _SEXES]
    for name in named:
        if 1 < levels.get(name, 0) <= MOST_CLASSES and _is_sure(name, named, flags, name == columns.names[-1]):
            return name
    if not named and len(columns.sheet) < _FEWEST_RECORDS:
        raise UserError(
            f"{columns.sheet.name} has {len(columns.sheet):,} rows and no column named like an outcome, so it looks "
            f"like a look-up table. {AS_VENDOR} If these are your records, name the outcome with --target."
        )
    classed = [name for name in varied if levels[name] <= MOST_CLASSES and not words(name) & _SEXES]
    numbers = [name for name in varied if columns.readable[name].dtype.kind == "f"]
    last = [name for name in varied[-1:] if name in classed or name in numbers]
    ranked = [*sorted(named, key=lambda name: not _GENERIC.search(phrase(name))), *last, *flags, *classed]
    return ColumnQuestion(
        f"It is not clear which column of {columns.sheet.name} is the outcome to predict.",
        {name: _content(columns, name) for name in dict.fromkeys(ranked or numbers or varied)},
        "Name it with --target COLUMN." + ("" if named else f" {AS_VENDOR}"),
    )


def _is_named_like_an_outcome(name: str, levels: int) -> bool:
    if _GENERIC.search(phrase(name)) and not re.fullmatch(r"(?i)y\W?\d+", name):
        return True
    is_either = _EITHER.search(phrase(name)) and not is_of_the_past(name)
    return levels <= MOST_CLASSES and bool(is_either or events_in(name))


def _is_sure(name: str, named: list[str], flags: list[str], is_last: bool) -> bool:
    """Whether a column with few values is the outcome. The vaguer its name, the more else must point to it."""
    plain = " ".join(word for word in phrase(name).split() if word not in _FILLERS)
    if re.search(r"\d", name):
        return False
    if name.lower() in ("target", "y"):
        if name not in flags and (not is_last or name.lower() == "y"):  # it may be a goal, or a coordinate
            return False
        rivals = [other for other in named if other != name]
        return not rivals or (is_last and not any(_GENERIC.search(phrase(n)) or events_in(n) for n in rivals))
    if named != [name]:
        return False
    if plain in ("label", "class", "outcome"):
        return is_last
    if _EVENT.fullmatch(plain):
        return flags == [name] or (is_last and name in flags)
    return plain in ("default", "bad", "late", "loan status") and flags == [name] and (is_last or plain != "default")


def _content(columns: FileColumns, name: str) -> str:
    """Says in a few words what a column holds."""
    if name in columns.unreadable:
        return f"it cannot be read as it is: {columns.unreadable[name]}"
    column = columns.readable[name]
    shares = column.value_counts(normalize=True)
    if len(shares) > MOST_CLASSES and column.dtype.kind == "f":
        return f"numbers from {column.min():g} to {column.max():g}"
    if shares.empty:
        return "only blanks"
    labels = columns.sheet.labels(name).value_counts(normalize=True)
    if len(labels) == 2:
        return " and ".join(f"{listing([value])} ({share:.0%})" for value, share in labels.items())
    return listing(labels.index, most=4)
