"""What users stored with a release opens, whole, in every later one."""

import gzip
import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from stored_data import write_format_1
from worlds import command

from npvplan import Result
from npvplan.result import as_json_values
from npvplan.scenario import Source

RELEASED = Path(__file__).with_name("released")
STORED_PLAN = gzip.decompress((RELEASED / "format_1.json.gz").read_bytes())  # as the release wrote it


def test_format_1():
    scenario = Source.open(RELEASED / "format_1.yaml").scenario()
    bureau, model = scenario.vendors["bureau"], scenario.models["next"]
    assert (scenario.discount, scenario.volume.growth, scenario.data.label_delay) == (0.1, 0.2, timedelta(days=45))
    assert (model.params, model.retrain_every) == ({"max_depth": 5, "bootstrap": False}, None)
    assert (bureau.match, bureau.explore, bureau.price.rises) == ({"customer": "subject"}, 0.02, 0.03)
    assert [step.each for step in bureau.price.unit_tiers] == [0.28, 0.265]
    assert not scenario.vendors["payroll"].enabled


def leaves(value, at=()):
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, (*at, key))
    else:
        yield at, value


def fields_of(plan):
    return {tuple(step for step in at if isinstance(step, str)) for at, _ in leaves(plan)}


def test_format_1_runs_and_gives_the_releases_answer(tmp_path):
    write_format_1(tmp_path)
    done = command("run", shutil.copy(RELEASED / "format_1.yaml", tmp_path), "--out", tmp_path / "out")
    assert done.exit_code == 0, done.output
    stored, now = json.loads(STORED_PLAN), json.loads((tmp_path / "out/plan.json").read_text())
    released = {line["id"] for line in stored["strategies"]}  # the grid has since gained the retuned rule
    best = next(line["id"] for line in now["strategies"] if line["id"] in released and line["eligible"])
    assert fields_of(stored) <= fields_of(now) and best == stored["verdict"]["choice"]
    assert now["verdict"]["choice"].startswith("today-retuned")
    then, costs = ({line["id"]: line["cost"] for line in plan["strategies"]} for plan in (stored, now))
    assert set(then) <= set(costs) and len(then) == 10
    for name, cost in then.items():  # another version of scikit-learn may grow other forests
        assert costs[name] == pytest.approx(cost, rel=0.2 if name.startswith("next") else 1e-9), name


def test_a_plan_that_the_release_saved_loads_whole(tmp_path):
    (tmp_path / "plan.json").write_bytes(STORED_PLAN)
    loaded = dict(leaves(as_json_values(Result.load(tmp_path))))
    stored = dict(leaves(json.loads(STORED_PLAN)))
    assert len(stored) > 3000 and stored == {at: loaded[at] for at in stored}
