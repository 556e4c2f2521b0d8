"""Slips that leave a scenario valid: costs of the wrong sign, names with two meanings, and the types of settings."""

import math

import numpy as np
import pytest
from worlds import changed, command, kinds, on_disk, plan, records, world

from npvplan import UserError
from npvplan.decision.learners import Learner
from npvplan.scenario import Source, yaml_text
from npvplan.scenario.source import parse_change

FRAME = records(months=4, each=200)
SLIPS = {"cheap_mistake", "two_meanings"}


def planned(changes, **columns):
    return plan(world(FRAME.assign(**columns)) | {"vendors": {}}, changes)


def doubt(found, kind):
    """The message of the one finding of a slip, which must have made the call close."""
    result = found.to_dict()
    (finding,) = (entry for entry in result["audit"] if entry["kind"] in SLIPS)
    assert (finding["kind"], result["verdict"]["call"]) == (kind, "close")
    return finding["message"]


def two(false_positive, false_negative, **right):
    return {"costs": {"false_positive": false_positive, "false_negative": false_negative, **right}}


def lending(good, bad):
    actions = {"approve": {"good": good, "bad": bad}, "decline": {"good": 0, "bad": 0}}
    return {"costs": {"actions": actions}, "data.target": "loan"}


LOAN = np.where(FRAME["y"], "bad", "good")


@pytest.mark.parametrize(
    "changes",
    [
        two(-30, -100),
        two(0, 0, true_positive=100, true_negative=30),
        {"costs": {"squared": -1}, "data.target": "size", "models.today.learner": "linear"},
        {"costs": {"over": 1, "under": "-amount"}, "data.target": "size", "models.today.learner": "linear"},
    ],
)
def test_costs_that_cannot_be_meant_are_refused(changes):
    with pytest.raises(UserError, match="write a loss as a positive cost"):
        planned(changes)


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        (two(30, -100), "false_negative"),
        (two(-30, 100), "false_positive"),
        (two("-0.1 * amount", "-amount"), "false_negative"),
        (two(10, 40, true_positive=50), "false_negative"),
        (lending(good=30, bad="-amount"), "actions.decline.good"),
        ({"costs": {"actions": {0: {0: 0, 1: -5}, 1: {0: -1, 1: 0}}}}, "actions.1.0"),
    ],
)
def test_a_cheap_mistake_is_named_and_the_call_is_close(changes, key):
    assert f"The mistake `costs.{key}` costs" in doubt(planned(changes, loan=LOAN), "cheap_mistake")


@pytest.mark.parametrize(
    "changes",
    [
        two(-470, -400, true_positive=-500, true_negative=-500),
        two(0, "amount", true_negative="-0.1 * amount"),
        two(10, "amount", true_positive=130),  # most records are not worth flagging, but the largest are
        lending(good=-30, bad="amount"),
        {"perspectives": {"fraudster": two(0, -100)["costs"]}},
    ],
)
def test_profits_as_negative_costs_raise_no_doubt(changes):
    assert not kinds(planned(changes, loan=LOAN)) & SLIPS


@pytest.mark.parametrize(
    ("changes", "columns", "taken", "hidden"),
    [
        (two(30, "3 * period"), {"period": 36}, "the index", "a column of your file"),
        (two(30, "3 * period"), {"Period": 36}, "the index", "a column of your file"),
        (two(30, "loss") | {"data.derive": {"loss": "3 * period"}}, {"period": 36}, "the index", "a column of your"),
        (two(30, "3 * period") | {"data.derive": {"period": "amount"}}, {}, "the index", "a column under `derive`"),
        (two(30, "amount") | {"assume": {"amount": 1}}, {}, "a number", "a column of your file"),
        ({"assume": {"x": 1}, "models.rule": {"decision": "x > 2"}}, {}, "a number", "a column of your file"),
        ({"assume": {"size": 1}, "data.derive": {"big": "size > 2"}}, {}, "a number", "a column of your file"),
        (two(30, "z") | {"assume": {"z": 9}, "data.derive": {"z": "amount"}}, {}, "a number", "a column under"),
        (two(30, "amount") | {"data.derive": {"amount": "abs(x)"}}, {}, "a column under", "a column of your file"),
    ],
)
def test_a_name_with_two_meanings_is_named_and_the_call_is_close(changes, columns, taken, hidden):
    message = doubt(planned(changes, **columns), "two_meanings")
    assert f"read it as {taken}" in message and f"also {hidden}" in message


@pytest.mark.parametrize(
    "changes",
    [
        two(30, "amount") | {"data.derive": {"amount": "amount * 1.2"}},
        two(30, "3 * term") | {"data.file": {"path": FRAME.assign(period=36), "rename": {"period": "term"}}},
        {"assume": {"amount": 1}, "data.derive": {"size": "x * 2"}},  # no formula reads either
        {"models.rule": {"decision": "period > 24"}},  # in a rule it can only be the column
    ],
)
def test_a_name_with_one_meaning_raises_no_doubt(changes):
    assert not kinds(planned(changes, period=36)) & SLIPS


def settings(text):
    return yaml_text.parse(f"models: {{m: {{params: {text}}}}}")[0]["models"]["m"]["params"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("{class_weight: {0: 1, 1: 5}}", {"class_weight": {0: 1, 1: 5}}),
        ("{class_weight: [{'0': 1, a: 2}]}", {"class_weight": [{"0": 1, "a": 2}]}),
        ("{a: no, b: Yes, c: off, d: 'no', e: 'none'}", {"a": False, "b": True, "c": False, "d": "no", "e": "none"}),
        ("{C: .inf, low: -.INF, word: '.inf'}", {"C": math.inf, "low": -math.inf, "word": ".inf"}),
        ("{bootstrap_type: No, bootstrap: No}", {"bootstrap_type": "No", "bootstrap": False}),
    ],
)
def test_settings_have_the_types_meant_and_keep_them_when_written(text, meant):
    assert repr(settings(text)) == repr(meant)
    values = {"models": {"m": {"params": meant}}}
    assert repr(yaml_text.parse(Source(values).text())[0]) == repr(values)


def test_only_settings_have_such_types_however_they_are_given():
    merged = yaml_text.parse("models: {a: &a {params: {b: no}}, m: {<<: *a}, n: {<<: [*a]}}")[0]["models"]
    assert merged["m"] == merged["n"] == {"params": {"b": False}}
    assert yaml_text.parse("costs: {actions: {params: {0: no}}}")[0]["costs"]["actions"]["params"] == {"0": "no"}
    change = dict([parse_change("models.today.params.class_weight.1=5")])
    assert changed(world(), change)["models"]["today"]["params"] == {"class_weight": {1: 5}}


@pytest.mark.parametrize(
    ("learner", "text", "meant"),
    [
        ("forest", "{bootstrap: no, n_estimators: 3}", {"bootstrap": False}),
        ("sklearn.linear_model.LogisticRegression", "{C: .inf}", {"C": math.inf}),
        ("sklearn.tree.DecisionTreeClassifier", "{class_weight: {0: 1, 1: 5}}", {"class_weight": {0: 1, 1: 5}}),
    ],
)
def test_settings_reach_the_estimator_and_the_plan_is_saved(learner, text, meant, tmp_path):
    model = {"learner": learner, "params": settings(text)}
    path = on_disk(world(FRAME) | {"vendors": {}, "models": {"m": model}}, tmp_path)
    scenario = Source.open(path).scenario()
    estimator = Learner.of(learner, scenario.models["m"].params, scenario.costs, 0)._estimator(100)
    assert {key: estimator.get_params()[key] for key in meant} == meant
    assert command("run", path, "--jobs", 1, "--out", tmp_path / "out").exit_code == 0
