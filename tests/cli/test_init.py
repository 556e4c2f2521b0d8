"""What `init` guesses, and how it says what it doubts."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from worlds import command, on_disk, world

from npvplan.scenario import Source

TWO_CLASSES = ["--false-positive", 1, "--false-negative", 5]
ROWS = 600


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def random():
    return np.random.default_rng(7)


def init(columns, *options):
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    return command("init", "t.csv", *options)


def test_a_strong_column_is_kept_and_named(random):
    y = random.integers(2, size=ROWS)
    columns = {"shop": random.integers(200, size=ROWS), "duration": y + random.normal(size=ROWS), "y": y}
    init(columns | {"shop": [f"shop {shop}" for shop in columns["shop"]]}, *TWO_CLASSES)
    assert Source.open("t.yaml").scenario().data.features == ["shop", "duration"]
    assert "known in time: duration.\n" in Path("t.yaml").read_text()


@pytest.mark.parametrize(
    ("options", "message"), [([], "looks like a look-up table"), (["--target", "cost"], "no column from which")]
)
def test_a_price_list_is_sent_to_vendors(options, message):
    result = init({"test": list("abcd"), "cost": [1, 1, 11.41, 22.78]}, *options)
    assert result.exit_code == 2 and message in result.stderr and "`vendors`" in result.stderr
    assert not Path("t.yaml").exists()


def test_a_few_amounts_are_a_quantity(random):
    columns = {"x": random.normal(size=ROWS), "target": random.choice([1, 11.41, 22.78], ROWS)}
    assert "--over and --under" in init(columns).stderr


def test_todays_records_may_lack_a_renamed_column(tmp_path):
    path = on_disk(world(), tmp_path)
    file = Source.open(path).scenario().data.file.path
    pd.read_csv(file).rename(columns={"y": "Outcome", "x": "Score"}).to_csv(file, index=False)
    pd.DataFrame({"Score": [-9, 9], "kind": "a"}).to_csv("today.csv", index=False)
    keys = f"data.file={{path: {file.name}, rename: {{Outcome: y, Score: x}}}}"
    command("evi", path, "today.csv", "--vendor", "good", "--out", "out.csv", "--set", keys)
    assert pd.read_csv("out.csv").set_index("row")["action"].to_dict() == {2: "pass", 3: "flag"}


@pytest.fixture
def loans(random):
    """A fifth of the loans are bad. `signal` is 1.2 standard deviations higher for them, which is an AUC of 0.8."""
    bad = 1 * (np.arange(ROWS) % 5 == 0)
    return {"income": random.normal(size=ROWS), "bad": bad}, 1.2 * bad + random.normal(size=ROWS)


def uncomment(start):
    """Takes the mark off the comment that starts so, and off the indented comments below it."""
    pattern = rf"^( *)# ({re.escape(start)}.*(?:\n#  .*)*)"
    text, found = re.subn(pattern, lambda m: m[1] + m[2].replace("\n# ", "\n"), Path("t.yaml").read_text(), flags=re.M)
    assert found == 1
    Path("t.yaml").write_text(text)


@pytest.mark.parametrize(
    ("name", "slope", "blanks", "rule"),
    [
        ("creditScore", -50, 0, "creditScore <"),
        ("pd_12m", 0.01, 30, "blank(pd_12m) or pd_12m >"),
        ("risk: #1", 1, 0, "`risk: #1` >"),
    ],
)
def test_a_score_is_todays_model_and_its_rule_flags_the_risky_side(name, slope, blanks, rule, loans):
    columns, signal = loans
    score = np.where(np.arange(ROWS) < blanks, np.nan, slope * signal)
    assert f"Today's model is taken to be {name!r}" in init(columns | {name: score}, *TWO_CLASSES).stdout
    scenario = Source.open("t.yaml").scenario()
    assert (scenario.baseline_name, scenario.models["today"].score) == ("today", name)
    assert scenario.models["boosted"].learner == "boosting" and scenario.data.features == ["income", name]
    assert command("check", "t.yaml").exit_code == command("run", "t.yaml", "--json", "--jobs", 1).exit_code == 0

    Path("t.yaml").write_text(re.sub(r"  today: \{score.*\n", "", Path("t.yaml").read_text()))
    uncomment("today: {decision")
    start, _, cut_off = Source.open("t.yaml").scenario().models["today"].decision.text.rpartition(" ")
    assert start == rule and np.mean(signal > float(cut_off) / slope) == pytest.approx(0.2, abs=0.02)
    assert command("check", "t.yaml").exit_code == 0


def test_the_better_of_two_scores_is_taken_and_the_other_is_named(loans, random):
    columns, signal = loans
    said = init(columns | {"old_score": signal + random.normal(size=ROWS), "score": signal}, *TWO_CLASSES).stdout
    assert Source.open("t.yaml").scenario().models["today"].score == "score" and "and not 'old_score'." in said


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("score", lambda bad, signal: signal - 1.2 * bad),  # noise
        ("score", lambda bad, signal: signal + 20 * bad),  # a leak
        ("score", lambda bad, signal: signal + 1.6 * bad),  # an AUC of 0.976, which the audit lets through
        ("score", lambda bad, signal: np.where(np.arange(ROWS) % 2, signal, np.nan)),  # half blank
        ("collections_score", lambda bad, signal: signal),
        ("risk", lambda bad, signal: signal.argsort().argsort()),  # a row number
        ("risk_ref", lambda bad, signal: (10 * signal).round()),
        ("risk", lambda bad, signal: 1 * (signal > 1)),
        ("risk", lambda bad, signal: np.where(signal > 1, "high", "low")),
        ("dpd", lambda bad, signal: signal),
    ],
)
def test_what_is_no_score_leaves_a_learner_as_todays_model(name, values, loans):
    columns, signal = loans
    init(columns | {name: values(columns["bad"], signal)}, "--target", "bad", *TWO_CLASSES)
    assert Source.open("t.yaml").scenario().models["today"].learner == "tree"
    assert not re.search("current:|trial:|blank_outcomes", Path("t.yaml").read_text())


def test_the_commented_vendors_work_once_their_files_are_there(loans):
    columns, signal = loans
    ids = [f"L{number}" for number in range(ROWS)]
    init(columns | {"loan": ids, "score": signal}, *TWO_CLASSES)
    pd.DataFrame({"loan": ids[::2]}).to_csv("sent.csv", index=False)
    pd.DataFrame({"loan": ids[::2], "x": signal[1::2]}).to_csv("trial.csv", index=False)
    uncomment("vendors:")
    checked = command("check", "t.yaml").stdout
    assert "It feeds 'score'." in checked and "The trial of challenger covers 300 records (50%)" in checked


def test_blank_outcomes_get_a_commented_line(loans):
    columns, _ = loans
    init(columns | {"bad": np.where(np.arange(ROWS) % 6 == 1, np.nan, columns["bad"])}, *TWO_CLASSES)
    assert "The outcome is blank in 100 of the records" in Path("t.yaml").read_text()
    assert Source.open("t.yaml").scenario().data.blank_outcomes is None and command("check", "t.yaml").exit_code == 0
    uncomment("blank_outcomes")
    assert Source.open("t.yaml").scenario().data.blank_outcomes == "unknown"
