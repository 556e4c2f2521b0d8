"""What `init` guesses, and how it says what it doubts."""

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


def test_an_event_is_a_likelier_target_than_the_last_flag(random):
    columns = {name: random.integers(2, size=ROWS) for name in ("death", "hospdead", "dementia")}
    assert "--target names another, such as 'death'." in init(columns, *TWO_CLASSES).stdout
    assert Source.open("t.yaml").scenario().data.target == "hospdead"


@pytest.mark.parametrize(("name", "doubted"), [("place", True), ("churned", False)])
def test_a_target_chosen_by_its_place_is_called_a_guess(name, doubted, random):
    init({"x": random.normal(size=ROWS), name: random.integers(2, size=ROWS)}, *TWO_CLASSES)
    assert (f"The target {name!r} is a guess" in Path("t.yaml").read_text()) == doubted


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
