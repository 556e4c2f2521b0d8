"""The shipped scenarios tell the stories that the docs say they do."""

import gzip
import json
import re
import runpy
from pathlib import Path

from worlds import command

ROOT = Path(__file__).parents[2]


def test_the_readme_shows_the_flights_demos_real_output(tmp_path):
    printed = command("demo", "--out", tmp_path, "--set", "sweep.cost_factor=[]").stdout
    shown = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert printed.splitlines()[0] == shown.splitlines()[0]
    result = json.loads((tmp_path / "plan.json").read_text())
    assert [name for name, vendor in result["vendors"].items() if vendor["safe_price"]] == ["weather"]
    assert sum(path.stat().st_size for path in (ROOT / "scenarios/flights").iterdir()) < 3_000_000


def test_the_lender_renews_asks_two_new_vendors_in_turn_and_does_not_build():
    result = json.loads(command("demo", "lending", "--json").stdout)
    assert result["verdict"]["choice"] == result["waterfall"]["strategy"] == "scorecard+bureau+bills>cashflow"
    assert all(step["saved"] > step["cost"] > 0 for step in result["waterfall"]["steps"])
    assert result["vendors"]["bureau"]["safe_price"] > 4.5 and result["vendors"]["cashflow"]["safe_price"] > 6
    assert sum(path.stat().st_size for path in (ROOT / "scenarios/lending").glob("*.*")) < 600_000


def test_the_lending_files_are_those_that_its_script_simulates():
    folder = ROOT / "scenarios/lending"
    for name, table in runpy.run_path(str(folder / "simulate.py"))["tables"]().items():
        shipped = gzip.decompress((folder / f"{name}.csv.gz").read_bytes()).decode()
        assert shipped.splitlines() == table.to_csv(index=False, float_format="%g").splitlines()


def test_the_hospital_phones_for_pneumonia_and_not_for_cataracts():
    result = json.loads(command("demo", "hospital", "--json").stdout)
    choice = result["verdict"]["choice"]
    asked = {group["value"]: group["share_bought"] for group in result["groups"] if group["strategy"] == choice}
    assert choice == "today+phone:targeted" and asked["pneumonia"] > 3 * asked["cataract"]


def test_the_roadmap_pivots():
    roadmap = json.loads(command("demo", "roadmap", "--json", "--set", "sweep.cost_factor=[]").stdout)["roadmap"]
    first, *_, last = roadmap["steps"]
    assert first["strategy"] == "today-retuned" and "devices" in last["strategy"] and last["period"] >= 12
    assert roadmap["optimal"] and roadmap["gain_over_choice"] > 0


def test_pendigits_has_the_papers_four_cases():
    result = json.loads(command("demo", "pendigits", "--json", "--set", "sweep.cost_factor=[]").stdout)
    assert {line["id"].partition("+")[2].partition(":")[0] for line in result["strategies"]} == {
        "",
        "batches",
        "dump",
        "strokes",
    }
