"""The syntax of formulas. A formula that parses reaches only names and the listed functions."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from functools import cached_property

from npvplan.errors import UserError, suggest
from npvplan.scenario import limits

# name: the least and the most arguments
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
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]+)`""")


@dataclass(frozen=True)
class Formula:
    text: str
    tree: ast.expr = field(compare=False, repr=False)

    @classmethod
    def parse(cls, text: str) -> "Formula":
        limits.at_most(len(text), limits.FORMULA_CHARACTERS, "characters in a formula", "Split it with `derive`.")
        tree = _tree(text)
        _check(tree, text, depth=0)
        return cls(text, tree)

    @classmethod
    def of(cls, number: float) -> "Formula":
        return cls(repr(number), ast.Constant(number))

    @classmethod
    def saying(cls, word: str) -> "Formula":
        return cls(repr(word), ast.Constant(word))

    def times(self, factor: float) -> "Formula":
        if self.number is not None:
            return Formula.of(factor * self.number)
        return Formula(f"{factor!r} * ({self.text})", ast.BinOp(ast.Constant(factor), ast.Mult(), self.tree))

    @property
    def number(self) -> float | None:
        """The formula's value, where it is a plain number."""
        value = self.tree.value if isinstance(self.tree, ast.Constant) else None
        return float(value) if isinstance(value, int | float) else None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns and assumptions that the formula reads."""
        nodes = list(ast.walk(self.tree))
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        return tuple(dict.fromkeys(n.id for n in nodes if isinstance(n, ast.Name) and id(n) not in called))


def _tree(text: str) -> ast.expr:
    """Python's own parse of the text, with each name in backticks held out of its way."""
    awkward: dict[str, str] = {}

    def hold(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        stand_in = f"_backtick_{len(awkward)}_"
        awkward[stand_in] = match[2]
        return f" {stand_in} "

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(_QUOTED.sub(hold, text).replace("\n", " ").strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UserError(
            f"the formula {text[:80]!r} cannot be read. Compare with ==, and put `backticks` around an awkward name."
        ) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = awkward.get(node.id, node.id)
    return tree


def _check(node: ast.AST, text: str, depth: int) -> None:
    limits.at_most(depth, limits.FORMULA_DEPTH, "nested steps in a formula", "Split it with `derive`.")
    if isinstance(node, ast.Tuple):
        raise UserError(f"{text[:80]!r} is not allowed. Write numbers with a decimal point and no commas.")
    if not isinstance(node, _NODES + _OPERATORS + _COMPARISONS) or _odd_constant(node):
        raise UserError(f"the formula {text[:80]!r} is not allowed. {_ALLOWED}")
    if isinstance(node, ast.Call):
        _check_call(node, text)
    for child in ast.iter_child_nodes(node):
        _check(child, text, depth + 1)


def _odd_constant(node: ast.AST) -> bool:
    if not isinstance(node, ast.Constant) or isinstance(node.value, str):
        return False
    return not isinstance(node.value, int | float) or abs(node.value) > limits.AMOUNT


def _check_call(call: ast.Call, text: str) -> None:
    name = call.func.id if isinstance(call.func, ast.Name) else ast.unparse(call.func)
    if name not in FUNCTIONS:
        raise UserError(f"the function {name[:80]!r} is not allowed in a formula. {suggest(name, FUNCTIONS)}")
    least, most = FUNCTIONS[name]
    if not least <= len(call.args) <= most:
        raise UserError(f"in the formula {text[:80]!r}, {name} takes {'one value' if most == 1 else 'two or more'}.")
