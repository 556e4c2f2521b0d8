"""Each file under broken/ holds one mistake, and its first line the message that it must get."""

import contextlib
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from worlds import changed, command

from npvplan import UserError
from npvplan.scenario import Source, yaml_text
from npvplan.scenario.json_schema import json_schema
from npvplan.scenario.salvage import salvaged
from npvplan.scenario.source import parse_change

BROKEN = Path(__file__).with_name("broken")
ROOT = Path(__file__).parents[2]
SOUND = sorted([*ROOT.glob("scenarios/*/*.yaml"), *ROOT.glob("examples/*.yaml")])


@pytest.mark.parametrize("path", sorted(BROKEN.glob("*.yaml")), ids=lambda path: path.stem)
@pytest.mark.parametrize("verb", [["check"], ["run", "--json"]], ids=["check", "run"])
def test_message(path, verb):
    done = command(*verb, path)
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.startswith(str(path))
    assert path.read_text().splitlines()[0].removeprefix("# ") in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_check_reports_every_mistake_at_once(tmp_path):
    scenario = tmp_path / "many.yaml"
    scenario.write_text(
        f"""discount: ten
baseline: todya
data:
  file: {BROKEN / "loans.csv"}
  time: applied
  target: bad
  features: [scroe]
  warmup: 1
costs: {{false_positive: 10, false_negative: amuont}}
models:
  today: {{learner: tree}}
  next: {{learner: boost}}
vendors:
  bureau: {{sells: features, file: nowhere.csv, match: customer, price: {{each: -1}}}}
"""
    )
    found = [line.split(": ")[:2] for line in command("check", scenario).stderr.splitlines()]
    keys = {
        1: "discount",
        2: "baseline",
        7: "data.features",
        8: "data.warmup",
        9: "costs.false_negative",
        12: "models.next.learner",
    }
    expected = [*keys.items(), (14, "vendors.bureau.price.each"), (14, "vendors.bureau.file")]
    assert found == [[f"{scenario}:{line}", key] for line, key in expected]


def test_words_stay_words_and_settings_get_types():
    values, _ = yaml_text.parse(
        "a: [no, 007, 1e3, 1.10, 5, 0.5, '5', ~]\nmodels: {m: {params: {a: 1e-3, b: true, c: '1', d: null, e: nan}}}"
    )
    assert values["a"] == ["no", "007", "1e3", "1.10", 5, 0.5, "5", None]
    assert values["models"]["m"]["params"] == {"a": 0.001, "b": True, "c": "1", "d": None, "e": "nan"}
    assert yaml_text.parse(yaml_text.write(values))[0] == values


def test_anchors_and_merges():
    assert yaml_text.parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")[0]["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vendors.wether.price.each=1", "Did you mean 'weather'"),
        ("assume.disruptoin=1", "Did you mean 'disruption'"),
        ("discount.low=1", "Set the whole value"),
        ("vendors.partner.amounts.7=1", "Set the whole value"),
        ("discount", "key=value"),
        ("discount=[", "not valid YAML"),
    ],
)
def test_a_change_that_would_do_nothing_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        Source.open(ROOT / "scenarios/flights/flights.yaml").changed(dict([parse_change(text)])).scenario()


def test_an_oversized_scenario_is_refused(tmp_path):
    (tmp_path / "big.yaml").write_text("# " + "x" * 1_000_000)
    assert "over the limit of 1,000,000 bytes" in command("check", tmp_path / "big.yaml").stderr


@pytest.mark.parametrize("path", SOUND, ids=lambda path: path.stem)
def test_the_json_schema_takes_our_scenarios_and_refuses_a_misspelt_key(path):
    values = YAML(typ="safe").load(path)
    jsonschema.validate(values, json_schema())
    assert Source.open(path).scenario().title == values["title"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(changed(values, {"data.featurs": []}), json_schema())


def _keys(values, at=""):
    for key, value in (
        values.items() if isinstance(values, dict) else enumerate(values) if isinstance(values, list) else ()
    ):
        yield f"{at}{key}"
        yield from _keys(value, f"{at}{key}.")


WHOLE = Source.open(ROOT / "scenarios/roadmap/roadmap.yaml")
WORDS = st.sampled_from(
    ["", "a", "10%", "never", "no", "1e999", "nan", "-1", "a +", "low", "likely", "high", "path", "start", "\0", "~x"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=400)
@given(
    st.sampled_from(
        [*_keys(WHOLE.values), "require", "capacity", "baseline", "data.file.timezone", "vendors.devices.buy"]
    ),
    JUNK,
)
def test_any_value_gives_a_scenario_or_a_clear_error(key, value):
    with contextlib.suppress(UserError):
        source = WHOLE.changed({key: value})
        scenario, mistakes = salvaged(source)
        assert scenario or mistakes
        assert source.scenario().models


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*"[]{}:,-&*!|>'\"#?%@\n\t a1", "<<", "---", "!!", "\\", "é"]), max_size=14).map("".join)
)
def test_any_text_gives_values_or_a_clear_error(text):
    with contextlib.suppress(UserError):
        assert isinstance(yaml_text.parse(text)[1], dict)
