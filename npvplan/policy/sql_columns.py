"""Spells the scenario's columns in SQL, from the columns of the user's file, so that SQL reads them as npvplan does."""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from npvplan.history.codes import Codes
from npvplan.history.formulas import Scope
from npvplan.history.table import Table
from npvplan.policy.quoting import NoSqlError, can_be_quoted, identifier, literal, numeral
from npvplan.scenario import Formula
from npvplan.tables import label
from npvplan.tables.names import NO, YES

TABLE = "r"  # SQLite takes an unknown name in double quotes for a word, unless a table's name comes before it
_LONGEST = 800  # characters for a formula, beyond which it has no place in a short rule
_ARITHMETIC: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_COMPARISONS: dict[type, str] = {ast.Eq: "=", ast.NotEq: "<>", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


@dataclass(frozen=True)
class SqlColumns:
    """The columns of a table that holds the history's file, with numbers as numbers and their blanks as NULL.

    Each expression is NULL where npvplan sees a blank. One that cannot be written raises `NoSqlError`.
    """

    table: Table
    gap_codes: Mapping[str, Codes]

    def value(self, name: str) -> str:
        """Returns a column as a number, with yes as 1, or as text in lower case."""
        found = _FormulaSql(self, self.table.scope).value(ast.Name(name), may_be_infinite=False)
        return _blanked(found, map(numeral, codes.values)) if (codes := self.gap_codes.get(name)) else found

    def can_spell(self, name: str) -> bool:
        """Tells whether `value` can write a column."""
        try:
            return bool(self.value(name))
        except NoSqlError:
            return False

    def blank_with(self, name: str, is_key: bool) -> list[str]:
        """Returns expressions of which one is NULL where a column is blank. A formula's inputs may stand in for it."""
        if (name in self.table.data.derive or not is_key) and self.can_spell(name):
            return [self.value(name)]
        return [self._text(source, any_type=True) for source in self.table.scope.origins(name)]

    def is_yes_no(self, name: str) -> bool:
        """Tells whether a column of numbers is a truth, or is spelt with words such as yes and no."""
        formula = self.table.data.derive.get(name)
        return _is_truth(formula.tree) if formula else self._holds_yes_no(name)

    def _holds_yes_no(self, name: str) -> bool:
        if not self.table.raw(name).dropna().isin([0, 1]).all():
            return False
        return any(label(word) in ("yes", "no") for word in self.table.sheet.keys(name).cat.categories)

    def listed(self, name: str, words: Iterable[str], meaning: Callable[[str], str] = str.lower) -> str:
        """Returns some words of a column as a list for IN, with each spelling in the file that has the same meaning.

        SQLite's LOWER leaves accented capitals as they are, so such a word is listed both ways.
        """
        meant = {meaning(word) for word in words}
        held = (word for word in self.table.keys(name).cat.categories if meaning(word) in meant and can_be_quoted(word))
        return ", ".join(map(literal, _in_lower_case([*words, *held])))

    def of_file(self, name: str) -> str:
        """Returns a column of the file itself, without the values that the scenario lists as `missing`."""
        column = self.table.raw(name)
        if column.dtype.kind == "M":
            raise NoSqlError(name)
        if column.dtype.kind != "f":
            words = map(label, column.cat.categories)
            return self._text(name, any(word in ("yes", "no") or word[:1] in "-0123456789" for word in words))
        if self._holds_yes_no(name):
            meanings = dict.fromkeys((*YES, "1"), 1) | dict.fromkeys((*NO, "0"), 0)
            cases = " ".join(f"WHEN {literal(word)} THEN {number}" for word, number in meanings.items())
            return f"CASE {self._text(name, any_type=True)} {cases} END"
        codes = pd.to_numeric(pd.Series(self.table.sheet.missing or (), dtype=object), errors="coerce")
        return _blanked(self._cell(name), (numeral(code) for code in codes if np.isfinite(code)))

    def _cell(self, name: str) -> str:
        return f"{TABLE}.{identifier(self.table.sheet.header_in_file(name))}"

    def _text(self, name: str, any_type: bool) -> str:
        cell = f"CAST({self._cell(name)} AS VARCHAR(255))" if any_type else self._cell(name)
        blanks = _in_lower_case(["", *(word.strip() for word in self.table.sheet.missing or ())])
        return _blanked(f"LOWER(TRIM({cell}))", map(literal, blanks))


def _in_lower_case(words: Iterable[str]) -> list[str]:
    return sorted({lower for word in words for lower in (word.lower(), word.encode().lower().decode())})


def _blanked(sql: str, values: Iterable[str]) -> str:
    return reduce(lambda inner, value: f"NULLIF({inner}, {value})", values, sql)


def _is_truth(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.Call(func=ast.Name(id="blank")):
            return True
    return False


@dataclass(frozen=True)
class _FormulaSql:
    """Translates formulas. SQL's logic of NULL is the same as theirs of blanks, but it has no infinity."""

    columns: SqlColumns
    scope: Scope

    def value(self, node: ast.expr, may_be_infinite: bool = False) -> str:
        """Writes a number or a text. `may_be_infinite` says that an infinity here would end as a blank anyway."""
        if len(found := self._value(node, may_be_infinite)) > _LONGEST and not isinstance(node, ast.Name):
            raise NoSqlError(found)
        return found

    def _value(self, node: ast.expr, may_be_infinite: bool) -> str:
        if _is_truth(node):
            return f"CASE WHEN {(test := self._test(node))} THEN 1 WHEN NOT {test} THEN 0 END"
        match node:
            case ast.Constant(value=int() | float() as number):
                return numeral(number)
            case ast.Name(id=name) if name in self.scope.assume:
                return f"({numeral(float(self.scope.assume[name]))})"
            case ast.Name(id=name) if name in self.scope.derive:
                return replace(self, scope=self.scope.before(name)).value(self.scope.derive[name].tree, True)
            case ast.Name(id=name):
                return self.columns.of_file(name)
            case ast.UnaryOp(op=op):
                return f"({'-' if isinstance(op, ast.USub) else '+'}{self.value(node.operand, may_be_infinite)})"
            case ast.BinOp():
                return self._arithmetic(node, may_be_infinite)
            case ast.IfExp():
                test, (yes, no) = (
                    self._test(node.test),
                    (self._branch(one, node, may_be_infinite) for one in (node.body, node.orelse)),
                )
                return f"CASE WHEN {test} THEN {yes} WHEN NOT {test} THEN {no} END"
            case ast.Call(func=ast.Name(id="abs")):
                return f"ABS({self.value(node.args[0], may_be_infinite)})"
            case ast.Call(func=ast.Name(id="min" | "max" as function)):
                return reduce(lambda a, b: _extreme(a, b, function == "min"), map(self.value, node.args))
        raise NoSqlError(ast.unparse(node))

    def _arithmetic(self, node: ast.BinOp, may_be_infinite: bool) -> str:
        """Products and ratios start from 1.0, since whole numbers would overflow or be rounded down."""
        is_ratio = isinstance(node.op, ast.Div)
        left, right = self.value(node.left, may_be_infinite), self.value(node.right, may_be_infinite and not is_ratio)
        if is_ratio and not (isinstance(node.right, ast.Constant) and node.right.value):
            if not may_be_infinite:
                raise NoSqlError(ast.unparse(node))
            right = f"NULLIF({right}, 0)"
        start = "1.0 * " if isinstance(node.op, ast.Mult | ast.Div) else ""
        return f"({start}{left} {_ARITHMETIC[type(node.op)]} {right})"

    def _branch(self, node: ast.expr, choice: ast.IfExp, may_be_infinite: bool) -> str:
        if not self._is_text(choice):
            return self.value(node, may_be_infinite)
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return literal(node.value.lower())
        if not self._is_text(node):
            raise NoSqlError(ast.unparse(choice))
        return self.value(node)

    def _test(self, node: ast.expr) -> str:
        match node:
            case ast.UnaryOp(op=ast.Not()):
                return f"(NOT {self._test(node.operand)})"
            case ast.BoolOp():
                return f"({(' OR ' if isinstance(node.op, ast.Or) else ' AND ').join(map(self._test, node.values))})"
            case ast.Compare():
                sides = [node.left, *node.comparators]
                return f"({' AND '.join(map(self._comparison, node.ops, sides, sides[1:]))})"
            case ast.Call(func=ast.Name(id="blank")):
                return f"({self.value(node.args[0])} IS NULL)"
        return f"({self.value(node)} <> 0)"

    def _comparison(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> str:
        left, right = (right, left) if isinstance(left, ast.Constant) and self._is_text(right) else (left, right)
        if not self._is_text(left):
            return f"{self._number(left)} {_COMPARISONS[type(op)]} {self._number(right)}"
        if not (isinstance(left, ast.Name) and isinstance(right, ast.Constant)):
            raise NoSqlError(ast.unparse(left))
        words = self.columns.listed(left.id, [str(right.value)], label)
        return f"{self.value(left)} {'IN' if isinstance(op, ast.Eq) else 'NOT IN'} ({words})"

    def _number(self, node: ast.expr) -> str:
        """A side of a comparison, where a word such as 'yes' may stand for a number."""
        if isinstance(node, ast.Constant) and label(node.value) in ("yes", "no"):
            return numeral(label(node.value) == "yes")
        return self.value(node)

    def _is_text(self, node: ast.expr) -> bool:
        found = self.scope.value(Formula("", node))
        return isinstance(found, pd.Series) and found.dtype.kind != "M"


def _extreme(a: str, b: str, is_least: bool) -> str:
    if len(a) > _LONGEST:
        raise NoSqlError(a)
    first, second = (a, b) if is_least else (b, a)
    return f"CASE WHEN {a} <= {b} THEN {first} WHEN {a} > {b} THEN {second} END"
