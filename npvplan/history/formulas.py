"""Evaluates formulas on whole columns. A step that reads a blank gives a blank, unless its answer is certain anyway."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from npvplan.errors import UserError, nearest_name
from npvplan.scenario import Formula
from npvplan.tables import label

# An array holds numbers; a Series holds text or times.
Value: TypeAlias = float | str | np.ndarray | pd.Series

_ARITHMETIC: dict[type, np.ufunc] = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ZONED = re.compile(r"\d[T ]\d[\d:.]*[^\d:.]")  # something follows the time of day
_TRUTHS = {label("yes"): 1.0, label("no"): 0.0}


@dataclass(frozen=True)
class Scope:
    """What the names in a formula mean for some records: an assumption, else a derived column, else a file's column."""

    column: Callable[[str], pd.Series]
    size: int
    derive: Mapping[str, Formula]
    assume: Mapping[str, float | np.ndarray]
    spell_check: bool = False  # whether to take a word that a column never holds for a likely misspelling
    record_name: Callable[[int], str] = lambda nth: f"record {nth + 1}"  # names the nth record in a message

    def series(self, formula: Formula) -> pd.Series:
        """Evaluates a formula to a column with one value for each record. An infinite value becomes a blank."""
        value = self.value(formula)
        if isinstance(value, pd.Series):
            return value
        if isinstance(value, str):
            return pd.Series(pd.Categorical.from_codes(np.zeros(self.size, int), pd.Index([value])))
        numbers = np.broadcast_to(value, self.size)
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan))

    def numbers(self, formula: Formula) -> np.ndarray | float:
        """Evaluates a formula that must give numbers: one for each record, or one for all."""
        return _number(self.value(formula))

    def value(self, formula: Formula) -> Value:
        """Evaluates a formula to whatever type it gives."""
        with np.errstate(all="ignore"):
            return self._value(formula.tree)

    def sources(self, formula: Formula) -> list[str]:
        """Returns the assumptions and the file's columns that a formula reads, directly or through `derive`."""
        found: list[str] = []
        for name in formula.names:
            derived = name in self.derive and name not in self.assume
            found += self.before(name).sources(self.derive[name]) if derived else [name]
        return list(dict.fromkeys(found))

    def origins(self, name: str) -> list[str]:
        """Returns the file's columns from which a column comes."""
        if name not in self.derive:
            return [name]
        return [source for source in self.before(name).sources(self.derive[name]) if source not in self.assume]

    def before(self, name: str) -> "Scope":
        """Returns the scope of a derived column, which sees only the derived columns listed above it."""
        names = list(self.derive)
        return replace(self, derive={above: self.derive[above] for above in names[: names.index(name)]})

    def _name(self, name: str) -> Value:
        if name in self.assume:
            return self.assume[name]
        column = self.before(name).series(self.derive[name]) if name in self.derive else self.column(name)
        return column.to_numpy() if column.dtype.kind == "f" else column

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=str() as word):
                return word
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name):
                return self._name(name)
            case ast.UnaryOp(op=ast.Not()):
                return 1 - _truth(self._value(node.operand))
            case ast.UnaryOp():
                return _number(self._value(node.operand)) * (-1 if isinstance(node.op, ast.USub) else 1)
            case ast.BinOp():
                return _arithmetic(node.op, self._value(node.left), self._value(node.right))
            case ast.BoolOp():
                return _logic([self._value(part) for part in node.values], any_of=isinstance(node.op, ast.Or))
            case ast.Compare():
                sides = [self._value(side) for side in (node.left, *node.comparators)]
                if self.spell_check:
                    _check_spelling(sides)
                return _logic(list(map(_compare, node.ops, sides, sides[1:])), any_of=False)
            case ast.IfExp():
                return self._choose(_truth(self._value(node.test)), self._value(node.body), self._value(node.orelse))
            case ast.Call(func=ast.Name(id=function)):
                return _call(function, [self._value(argument) for argument in node.args])
        raise AssertionError(f"Formula.parse let {ast.dump(node)} through")

    def _choose(self, test: np.ndarray | float, yes: Value, no: Value) -> Value:
        if not (_is_text(yes) and _is_text(no)):
            return np.where(np.isnan(test), np.nan, np.where(test == 1, _number(yes), _number(no)))
        tests = np.broadcast_to(test, self.size)
        words = np.where(tests == 1, np.asarray(yes, dtype=object), np.asarray(no, dtype=object))
        return pd.Series(words, dtype="str").mask(np.isnan(tests)).astype("category")


def _is_time(value: Value) -> bool:
    return isinstance(value, pd.Series) and value.dtype.kind == "M"


def _is_text(value: Value) -> bool:
    return isinstance(value, str | pd.Series) and not _is_time(value)


def _number(value: Value) -> np.ndarray | float:
    if isinstance(value, str):
        if label(value) in _TRUTHS:
            return _TRUTHS[label(value)]
        try:
            return float(value)
        except ValueError:
            raise UserError(f"the word {value[:60]!r} stands where a number is needed.") from None
    if isinstance(value, pd.Series):
        kind = "times. Use hour, weekday or month" if _is_time(value) else "text. Compare it with =="
        raise UserError(f"a number is needed, but {value.name or 'a step'!r} holds {kind}.")
    return value


def _truth(value: Value) -> np.ndarray | float:
    return np.sign(np.abs(_number(value)))


def _logic(parts: list[Value], any_of: bool) -> Value:
    truths = [_truth(part) for part in parts]
    deciding = float(any_of)
    decided = reduce(np.logical_or, [truth == deciding for truth in truths])
    return np.where(decided, deciding, reduce(np.minimum, truths))


def _arithmetic(op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Sub) and (_is_time(left) or _is_time(right)):
        return _days(left, right) - _days(right, left)
    return _ARITHMETIC[type(op)](_number(left), _number(right))


def _days(value: Value, other: Value) -> np.ndarray | float:
    """A time as days since 1970, by the wall clock of its own zone. One in quotes takes the zone of the other."""
    if isinstance(value, pd.Series) and _is_time(value):
        moment = value.dt.tz_localize(None).to_numpy()
    else:
        try:
            moment = _quoted_time(value if isinstance(value, str) else "not a date", other)
        except ValueError:
            raise UserError("a time goes only with another time, or a date in quotes such as '2023-03-01'.") from None
    return in_days(moment)


def _quoted_time(text: str, column: Any) -> Any:
    """Reads a time in quotes. One that names a zone is moved to that of the column, or to UTC if that has none."""
    if _ZONED.search(text):
        return pd.to_datetime(text, format="ISO8601", utc=True).tz_convert(column.dt.tz).tz_localize(None).to_numpy()
    return np.datetime64(text, "us")


def in_days(moments: Any) -> np.ndarray:
    """Converts NumPy's times to days since 1970, with NaN for blanks."""
    return (moments - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def _compare(op: ast.cmpop, left: Value, right: Value) -> Value:
    if _is_time(left) or _is_time(right):
        a, b = _days(left, right), _days(right, left)
    elif isinstance(left, pd.Series) or isinstance(right, pd.Series):
        if not isinstance(op, ast.Eq | ast.NotEq):
            raise UserError("text can be compared only with == and !=.")
        a, b = _codes(left, right) if isinstance(left, pd.Series) else _codes(right, left)
    else:
        a, b = _number(left), _number(right)
    return np.where(np.isnan(a) | np.isnan(b), np.nan, _COMPARISONS[type(op)](a, b))


def _codes(text: Any, other: Value) -> tuple[np.ndarray, np.ndarray | float]:
    """Turns a text column and what it is compared with into numbers that are equal where the words mean the same."""
    codes: dict[str, int] = {}

    def coded(column: pd.Series) -> np.ndarray:
        known = [codes.setdefault(label(word), len(codes)) for word in column.cat.categories]
        return np.array([*known, np.nan])[column.cat.codes.to_numpy()]

    ours = coded(text)
    if isinstance(other, pd.Series):
        return ours, coded(other)
    if np.ndim(other):
        raise UserError(f"{text.name!r} holds text, so it cannot be compared with a column of numbers.")
    word = other if isinstance(other, str) else float(other)
    return ours, float(codes.get(label(word), -1))


def _check_spelling(sides: list[Value]) -> None:
    for column in (side for side in sides if isinstance(side, pd.Series) and _is_text(side)):
        for word in (side for side in sides if isinstance(side, str)):
            held = column.cat.categories
            if label(word) not in map(label, held) and (near := nearest_name(word, held[:1000])) is not None:
                raise UserError(f"{column.name!r} never holds {word!r}. Did you mean {near!r}?")


def _call(function: str, arguments: list[Value]) -> Value:
    first = arguments[0]
    match function:
        case "min" | "max":
            return reduce(np.minimum if function == "min" else np.maximum, map(_number, arguments))
        case "abs":
            return np.abs(_number(first))
        case "blank":
            return np.asarray(pd.isna(first), dtype=float)
    if not isinstance(first, pd.Series) or not _is_time(first):
        raise UserError(f"{function} takes a column of dates or times.")
    return getattr(first.dt, function.replace("weekday", "day_of_week")).to_numpy(dtype=float, na_value=np.nan)
