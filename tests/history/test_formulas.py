import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from npvplan import UserError
from npvplan.history.formulas import Scope
from npvplan.scenario import Formula

TABLE = pd.DataFrame(
    {
        "a": [1.0, 4.0, np.nan],
        "b": [2.0, 0.0, 3.0],
        "net amount": [10.0, 20.0, 30.0],
        "kind": pd.Categorical(["Gold", "iron", None]),
        "when": pd.to_datetime(["2023-03-06 14:30", "2023-12-31 00:00", None]),
    }
)


def evaluated(text):
    def column(name):
        if name not in TABLE:
            raise UserError("no such column")
        return TABLE[name]

    values = Scope(column, 3, {"twice": Formula.parse("2 * b"), "b": Formula.parse("b")}, {"rate": 0.5}).series(
        Formula.parse(text)
    )
    return [None if pd.isna(value) else value for value in values]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * a - b / 2", [2, 9, None]),
        ("-rate * `net amount` + twice", [-1, -10, -9]),
        ("a / b", [0.5, None, None]),
        ("min(a, b, 0.5) + max(b, 1) + abs(-b)", [4.5, 1, None]),
        ("0 < a <= 1", [1, 0, None]),
        ("a > 2 or b > 2", [0, 1, 1]),
        ("a > 0 and b < 3", [1, 1, 0]),
        ("not a > 2", [1, 0, None]),
        ("7 if blank(a) else a", [1, 4, 7]),
        ("kind == 'gold'", [1, 0, None]),
        ("kind != 'a `tick`'", [1, 1, None]),
        ("(b > 0) == 'yes'", [1, 0, 1]),
        ("'high' if a > 2 else kind", ["Gold", "high", None]),
        ("hour(when) + 100 * weekday(when) + 1000 * month(when)", [3014, 12600, None]),
        ("when >= '2023-06-01'", [0, 1, None]),
        ("when - '2023-12-30' > 0.5", [0, 1, None]),
    ],
)
def test_formulas(text, expected):
    assert evaluated(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').system('true')",
        "a.to_csv('x')",
        "a[0]",
        "9 ** 9 ** 9",
        "'x' * 1000",
        "lambda: 1",
        "[a for a in b]",
        "min(a, b, out=a)",
        "max(*a)",
        "(a := 1)",
        "f'{a}'",
        "1,5",
        "a = 1",
        "None",
        "kind < 'x'",
        "kind + 1",
        "hour(a)",
        "when + 1",
        "1 + " * 600 + "1",
        "-" * 500 + "1",
        "(" * 300 + "1" + ")" * 300,
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(UserError):
        evaluated(text)


def _compound(inner):
    return st.one_of(
        st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "<", "==", "!=", "and", "or"]), inner).map(
            lambda p: "({} {} {})".format(*p)
        ),
        st.tuples(inner, inner, inner).map(lambda parts: "({} if {} else {})".format(*parts)),
        st.tuples(st.sampled_from(["abs", "blank", "hour", "not ", "-"]), inner).map(
            lambda parts: "({}({}))".format(*parts)
        ),
        st.tuples(inner, inner).map(lambda parts: "min({}, {})".format(*parts)),
    )


ATOMS = [
    "a",
    "b",
    "kind",
    "when",
    "rate",
    "0",
    "1e14",
    "True",
    "'yes'",
    "'iron'",
    "'2023-01-01'",
    "''",
    "'nan'",
    "nope",
]


@settings(max_examples=400)
@given(st.one_of(st.recursive(st.sampled_from(ATOMS), _compound, max_leaves=6), st.text(max_size=12)))
def test_any_formula_gives_a_column_or_a_clear_error(text):
    with contextlib.suppress(UserError):
        assert len(evaluated(text)) == 3


@given(
    st.recursive(st.sampled_from(["b", "2", "0", "rate"]), _compound, max_leaves=6).filter(
        lambda t: not any(w in t for w in ("/", "blank", "hour", "and", "or"))
    )
)
def test_arithmetic_matches_python_row_by_row(text):
    assert evaluated(text) == [eval(text, {"b": b, "rate": 0.5}) for b in (2.0, 0.0, 3.0)]
