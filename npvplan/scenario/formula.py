"""Parses and checks formulas. A formula that passes can use only names, operators and the listed functions."""

import ast
import copy
import re
import warnings
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from npvplan.errors import UserError, suggest
from npvplan.scenario import limits

# The functions that a formula may call, each with its least and greatest number of arguments.
FUNCTIONS = {
    "min": (2, 50),
    "max": (2, 50),
    "abs": (1, 1),
    "blank": (1, 1),
    "hour": (1, 1),
    "weekday": (1, 1),
    "month": (1, 1),
}
_NODES = (ast.Name, ast.Load, ast.Constant, ast.Call, ast.IfExp, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare)
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.UAdd, ast.USub, ast.Not, ast.And, ast.Or)
_COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_ALLOWED = f"A formula may use columns, numbers, + - * /, comparisons, and, or, not, if/else, {', '.join(FUNCTIONS)}."
_SURROGATE = re.compile("[\ud800-\udfff]")  # which no file can hold
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]+)`""")


@dataclass(frozen=True)
class Formula:
    """An expression from the scenario, such as `50 + amount / 4`, as text and as a checked syntax tree."""

    text: str
    tree: ast.expr = field(compare=False, repr=False)

    @classmethod
    def parse(cls, text: str) -> "Formula":
        """Parses a formula, and raises a UserError if it is malformed, too large or uses anything not allowed."""
        limits.at_most(len(text), limits.FORMULA_CHARACTERS, "characters in a formula", "Split it with `derive`.")
        tree = _parse_tree(text)
        _check(tree, text, depth=0)
        return cls(text, tree)

    @classmethod
    def of(cls, number: float) -> "Formula":
        """Returns the formula for a constant number."""
        return cls(repr(number), ast.Constant(number))

    @classmethod
    def saying(cls, word: str) -> "Formula":
        """Returns the formula for a constant string, such as the name of an action."""
        return cls(repr(word), ast.Constant(word))

    @classmethod
    def naming(cls, name: str) -> "Formula":
        """Returns the formula for one column."""
        return cls(f"`{name}`", ast.Name(name, ast.Load()))

    def times(self, factor: float) -> "Formula":
        """Returns this formula multiplied by a constant."""
        if self.number is not None:
            return Formula.of(factor * self.number)
        return Formula(f"{factor!r} * ({self.text})", ast.BinOp(ast.Constant(factor), ast.Mult(), self.tree))

    @property
    def terms(self) -> set[str]:
        """The names that it only adds, takes away or chooses between, and which so have the unit of the whole."""
        return set(_terms(self.tree))

    @property
    def number(self) -> float | None:
        """The formula's value if it is a plain number, and otherwise None."""
        value = self.tree.value if isinstance(self.tree, ast.Constant) else None
        return float(value) if isinstance(value, int | float) else None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the columns and assumptions that the formula reads."""
        nodes = list(ast.walk(self.tree))
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        return tuple(dict.fromkeys(n.id for n in nodes if isinstance(n, ast.Name) and id(n) not in called))

    def with_cut_offs_named(self, assume: Container[str]) -> tuple["Formula", list["CutOff"]]:
        """Returns the formula with a name in place of each number that it compares with a column, and those cut-offs.

        A cut-off may be written with the names in `assume`.
        """
        tree, cut_offs = copy.deepcopy(self.tree), list[CutOff]()
        for node in [node for node in ast.walk(tree) if isinstance(node, ast.Compare)]:
            sides = [node.left, *node.comparators]
            for at, other, flips in _numbers_compared(node.ops, list(map(_formula_of, sides)), assume):
                name = f"cut-off {len(cut_offs) + 1}"
                cut_offs.append(CutOff(name, _formula_of(sides[at]), _formula_of(sides[other]), flips))
                sides[at] = ast.Name(name, ast.Load())
            node.left, node.comparators = sides[0], sides[1:]
        return _formula_of(tree), cut_offs

    def written_with(self, numbers: dict[str, float]) -> str:
        """Returns the formula's text with numbers in place of some names."""
        tree = copy.deepcopy(self.tree)
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.Name)):
            plain = node.id if node.id.isidentifier() else f"`{node.id}`"
            node.id = f"{numbers[node.id]:.12g}" if node.id in numbers else plain
        return ast.unparse(tree)

    def or_else(self, other: "Formula") -> "Formula":
        """Returns a formula that gives this one's value or, where that is blank, the other's."""
        is_blank = ast.Call(ast.Name("blank", ast.Load()), [self.tree], [])
        return _formula_of(ast.IfExp(is_blank, other.tree, self.tree))


@dataclass(frozen=True)
class CutOff:
    """A number with which a rule compares a column, such as the 620 of `score < 620`."""

    name: str  # that stands for it in the formula
    value: Formula
    compared: Formula  # the other side of the comparison
    equal_is_below: bool  # whether a record that equals the cut-off is treated like those below it


def check_chain(derive: Mapping[str, Formula]) -> None:
    """Refuses derived columns that would be too deep or too long to evaluate, with those that they read spelt out."""
    sizes: dict[str, tuple[int, int]] = {}

    def depth_and_steps(node: ast.AST) -> tuple[int, int]:
        if isinstance(node, ast.Name) and node.id in sizes:
            return sizes[node.id]
        parts = [depth_and_steps(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return 1 + max((depth for depth, _ in parts), default=0), 1 + sum(steps for _, steps in parts)

    for name, formula in derive.items():
        depth, steps = depth_and_steps(formula.tree)
        advice = "Compute some of these columns in the file."
        limits.at_most(depth, limits.DERIVED_DEPTH, "nested steps behind a derived column", advice, name)
        limits.at_most(steps, limits.DERIVED_STEPS, "steps behind a derived column", advice, name)
        sizes[name] = depth + 2, steps  # to read a derived column takes as much of the stack as two steps


def _formula_of(tree: ast.expr) -> Formula:
    return Formula(ast.unparse(tree), tree)


def _numbers_compared(
    operators: list[ast.cmpop], sides: list[Formula], assume: Container[str]
) -> Iterator[tuple[int, int, bool]]:
    """For each number that is ordered against a column: its place, the column's place, and `equal_is_below`."""
    reads_records = [any(name not in assume for name in side.names) for side in sides]
    taken = set[int]()
    for left, operator in enumerate(operators):
        if isinstance(operator, ast.Eq | ast.NotEq) or reads_records[left] == reads_records[left + 1]:
            continue
        at, other = (left + 1, left) if reads_records[left] else (left, left + 1)
        has_text = any(isinstance(n, ast.Constant) and isinstance(n.value, str) for n in ast.walk(sides[at].tree))
        if not has_text and at not in taken:
            taken.add(at)
            yield at, other, isinstance(operator, ast.LtE | ast.Gt) == reads_records[left]


def _parse_tree(text: str) -> ast.expr:
    """Parses the text as a Python expression. Names in backticks are swapped for placeholders during the parse."""
    quoted_names: dict[str, str] = {}

    def replace_quoted_name(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        placeholder = f"_backtick_{len(quoted_names)}_"
        quoted_names[placeholder] = match[2]
        return f" {placeholder} "

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(_QUOTED.sub(replace_quoted_name, text).replace("\n", " ").strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UserError(
            f"the formula {text[:80]!r} cannot be read. Compare with ==, and put `backticks` around an awkward name."
        ) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = quoted_names.get(node.id, node.id)
    return tree


def _check(node: ast.AST, text: str, depth: int) -> None:
    limits.at_most(depth, limits.FORMULA_DEPTH, "nested steps in a formula", "Split it with `derive`.")
    if isinstance(node, ast.Tuple):
        raise UserError(f"{text[:80]!r} is not allowed. Write numbers with a decimal point and no commas.")
    if not isinstance(node, _NODES + _OPERATORS + _COMPARISONS) or _is_bad_constant(node):
        raise UserError(f"the formula {text[:80]!r} is not allowed. {_ALLOWED}")
    if isinstance(node, ast.Call):
        _check_call(node, text)
    for child in ast.iter_child_nodes(node):
        _check(child, text, depth + 1)


def _is_bad_constant(node: ast.AST) -> bool:
    if not isinstance(node, ast.Constant):
        return False
    if isinstance(node.value, str):
        return bool(_SURROGATE.search(node.value))
    return not isinstance(node.value, int | float) or abs(node.value) > limits.AMOUNT


def _check_call(call: ast.Call, text: str) -> None:
    if not isinstance(call.func, ast.Name):
        raise UserError(f"the function that {text[:80]!r} calls is not allowed in a formula. {_ALLOWED}")
    if (name := call.func.id) not in FUNCTIONS:
        raise UserError(f"the function {name[:80]!r} is not allowed in a formula. {suggest(name, FUNCTIONS)}")
    least, most = FUNCTIONS[name]
    if not least <= len(call.args) <= most:
        raise UserError(f"in the formula {text[:80]!r}, {name} takes {'one value' if most == 1 else 'two or more'}.")


def _terms(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Name(id=name):
            yield name
        case ast.BinOp(left=one, op=ast.Add() | ast.Sub(), right=other) | ast.IfExp(body=one, orelse=other):
            yield from (*_terms(one), *_terms(other))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
            yield from _terms(operand)
        case ast.Call(func=ast.Name(id="min" | "max" | "abs"), args=arguments):
            yield from (name for argument in arguments for name in _terms(argument))
