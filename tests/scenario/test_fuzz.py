"""Random formulas and scenarios, each of which must give a result or a UserError.

The inputs are seeded. For a longer run, set NPVPLAN_FUZZ to a number of seeds, such as 200.
"""

import ast
import os
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from npvplan import UserError
from npvplan.history.formulas import Scope
from npvplan.history.spec import HistorySpec
from npvplan.scenario import Formula, Source, yaml_text
from npvplan.scenario.formula import FUNCTIONS
from npvplan.scenario.json_schema import json_schema
from npvplan.scenario.salvage import salvaged
from npvplan.scenario.source import parse_change

SEEDS = range(int(os.environ.get("NPVPLAN_FUZZ", "2")))
ROOT = Path(__file__).parents[2]
TEXTS = [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("scenarios/*/*.yaml"))]
SCHEMA = json_schema()
KEYS = sorted({key for block in (SCHEMA, *SCHEMA["$defs"].values()) for key in block.get("properties", ())})
TIMES = pd.Series(pd.to_datetime(["2023-01-01", None, "2024-02-29"]))
COLUMNS = {
    "x": pd.Series([0.0, np.nan, -2.5]),
    "a b": pd.Series([1.0, 2.0, 3.0]),
    "word": pd.Series(["a", None, "yes"], dtype="category"),
    "when": TIMES,
    "zoned": TIMES.dt.tz_localize("Asia/Tokyo"),
}
ATOMS = [
    *("x", "`a b`", "word", "when", "zoned", "rate", "made", "nowhere", "min", "`if`", "_backtick_0_", "é"),
    *("0", "1", "2.5", "1e15", "1e999", "1e-999", "0x1f", "1j", "9" * 400, "True", "None", "...", "b'a'", "f'{x}'"),
    *("'a'", "'yes'", "''", "'5'", "'nan'", "'2023-03-01'", "'2023-03-01T10Z'", "'99999999999'", "'NaT'", r"'\ud800'"),
]
OPERATORS = ["+", "-", "*", "/", "==", "!=", "<", ">=", "and", "or"]
SIGNS = [*"[]{}():,.-&*!|>'\"`#?%@~=\\\n\t\r\0\x1b\x85 1é\u2028\ufeff", "<<: ", "---", "!!", "&a ", "*a", "**", " in "]
WORDS = [
    *("", "a", "a.b", "0", "²", "10%", "%", "never", "no", "all", "1e999", "nan", "-1", "a +", "x < 3", "9" * 5000),
    *("~", "~nobody/x", "\0", "\ud800", "45 days", "UTC", "../x", "sklearn.svm.SVC", "rows", "true_positive", "period"),
]
NUMBERS = [0, 1, -1, 2, 0.5, 1e-320, 1e15, 1e308, 10**400, float("inf"), float("nan"), True, None]


def formula(rng, depth=0):
    def part():
        return formula(rng, depth + 1)

    forms = [
        lambda: f"({part()} {rng.choice(OPERATORS)} {part()})",
        lambda: f"{part()} {rng.choice(OPERATORS)} {part()}",
        lambda: f"({part()} if {part()} else {part()})",
        lambda: f"({rng.choice(['-', '+', 'not '])}{part()})",
        lambda: f"{rng.choice(list(FUNCTIONS))}({', '.join(part() for _ in range(rng.choice([1, 1, 2])))})",
    ]
    if depth > 2 or rng.random() < 0.3:
        return rng.choice(ATOMS[:7] if rng.random() < 0.5 else ATOMS)
    return rng.choice(forms)()


def garbled(rng, text):
    """The text with a few signs put in, or a stretch dropped or repeated."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 5, 40])
        text = text[:start] + rng.choice([rng.choice(SIGNS), "", text[start:end] * rng.choice([2, 300])]) + text[end:]
    return text


def value(rng, depth=0):
    forms = [lambda: rng.choice(WORDS), lambda: rng.choice(NUMBERS), lambda: formula(rng, 2)]
    if depth < 2:
        forms += [
            lambda: [value(rng, depth + 1) for _ in range(rng.randint(0, 3))],
            lambda: {rng.choice([*KEYS, 0, None, ""]): value(rng, depth + 1) for _ in range(rng.randint(0, 3))},
            lambda: {end: value(rng, 2) for end in ("low", "likely", "high")},
        ]
    return rng.choice(forms)()


def paths(values, at=""):
    inner = values.items() if isinstance(values, dict) else enumerate(values) if isinstance(values, list) else ()
    for key, below in inner:
        yield f"{at}{key}"
        yield from paths(below, f"{at}{key}.")


def column(name):
    if name not in COLUMNS:
        raise UserError(f"there is no column {name!r}.")
    return COLUMNS[name].rename(name)


def evaluate(text):
    parsed = Formula.parse(text)
    named, cut_offs = parsed.with_cut_offs_named({"rate"})
    assert isinstance(named.written_with({cut_off.name: 1.0 for cut_off in cut_offs}), str)
    assert isinstance(parsed.times(2.0).tree, ast.expr)
    scope = Scope(column, 3, {"made": Formula.parse("x * 2")}, {"rate": 0.5}, spell_check=True)
    assert len(scope.series(parsed)) == 3
    assert np.shape(scope.numbers(parsed)) in ((), (3,))


def load(source):
    scenario, mistakes = salvaged(source)
    assert scenario or mistakes
    assert HistorySpec.of(source.scenario()).data.target
    assert source.flat() and source.text(portable=True).encode()


def tally(attempt, inputs):
    """Counts the inputs that give a result and those that are refused. Any other error fails, with its input."""
    counts = Counter()
    for given in inputs:
        try:
            attempt(given)
            counts["result"] += 1
        except UserError:
            counts["refused"] += 1
        except Exception as error:
            raise AssertionError(f"{type(error).__name__} for {given!a:.600}") from error
    return counts


@pytest.mark.parametrize("seed", SEEDS)
def test_formulas(seed):
    rng = random.Random(seed)
    texts = (garbled(rng, formula(rng)) if rng.random() < 0.3 else formula(rng) for _ in range(1000))
    assert tally(evaluate, texts).keys() == {"result", "refused"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"costs.false_negative": f"({'+'.join(['x'] * 900)})()"}, "is not allowed"),
        ({"costs.false_negative": r"word == '\ud800'"}, "is not allowed"),
        ({"data.derive": {f"d{n}": f"d{n - 1} + 1" for n in range(400)}}, "nested steps behind"),
        ({"data.derive": {f"d{n}": f"d{n - 1} + d{n - 2}" for n in range(60)}}, "[^d] steps behind"),
    ],
    ids=["a call of a long sum", "half a character", "a long chain", "a chain that doubles"],
)
def test_a_formula_that_cannot_be_evaluated_is_refused(changes, message):
    with pytest.raises(UserError, match=message):
        Source(yaml_text.parse(TEXTS[0])[0]).changed(changes).scenario()


def test_a_quoted_time_that_names_a_zone_is_moved_to_the_columns():
    # Midnight in Tokyo is 15:00 of the day before in UTC.
    assert Scope(column, 3, {}, {}).numbers(Formula.parse("zoned - '2022-12-31T15:00Z'"))[0] == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_garbled_files(seed, tmp_path):
    def attempt(text):
        (tmp_path / "s.yaml").write_text(text, encoding="utf-8")
        load(Source.open(tmp_path / "s.yaml"))

    rng = random.Random(seed)
    assert tally(attempt, (garbled(rng, rng.choice(TEXTS)) for _ in range(60))).keys() == {"result", "refused"}


@pytest.mark.parametrize("seed", SEEDS)
def test_changed_values(seed):
    rng = random.Random(seed)
    source = Source(yaml_text.parse(TEXTS[seed % len(TEXTS)])[0])
    known = list(paths(source.values))

    def key():
        return rng.choice([rng.choice(known), f"{rng.choice(known).rpartition('.')[0]}.{rng.choice(KEYS)}".lstrip(".")])

    changes = ({key(): value(rng) for _ in range(rng.randint(1, 2))} for _ in range(400))
    assert tally(lambda change: load(source.changed(change)), changes).keys() == {"result", "refused"}
    options = (garbled(rng, f"{key()}={value(rng)}") for _ in range(50))
    assert tally(lambda text: load(source.changed(dict([parse_change(text)]))), options)["refused"]
