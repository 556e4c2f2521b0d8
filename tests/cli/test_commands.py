import errno
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from worlds import by_hand, changed, command, on_disk, plan, records, world

from npvplan import __version__
from npvplan.scenario import Source

ROOT = Path(__file__).parents[2]
OUTPUTS = ["plan.json", "plan.xlsx", "report.html"]


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return on_disk(by_hand(), tmp_path, "hand.yaml")


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def earlier_output(folder="out"):
    Path(folder).mkdir()
    for name in OUTPUTS:
        Path(folder, name).write_text("earlier")
    return contents(folder)


def test_run_prints_the_verdict_first_and_writes_three_files(scenario):
    done = command("run", scenario)
    assert done.stdout.startswith(
        "Keep today's model and buy vendor for every record.\nYou pay 14,000 for data and models"
    )
    assert "\x1b" not in done.stdout and done.stderr == ""
    assert list(contents("reports/hand")) == OUTPUTS
    assert json.loads(Path("reports/hand/plan.json").read_text()) == plan(by_hand()).to_dict()


def test_json_and_set_write_nothing(scenario):
    done = command(
        "run",
        scenario,
        "--json",
        "--set",
        "vendors.vendor.price.each=7",
        "--set",
        "discount=0%",
        "--jobs",
        1,
        "--no-cache",
    )
    assert json.loads(done.stdout)["verdict"]["gain"] == 36_000
    assert not Path("reports").exists()


def test_a_mistake_leaves_earlier_output_as_it_was(scenario):
    before = earlier_output()
    assert command("run", scenario, "--out", "out", "--set", "data.features=[on]").exit_code == 2
    assert command("run", "nowhere.yaml", "--out", "out").exit_code == 2
    assert contents("out") == before


@pytest.mark.parametrize("trouble", ["full", "locked", "interrupted"])
def test_output_is_written_whole_or_not_at_all(scenario, monkeypatch, trouble):
    before, replace, write = earlier_output(), os.replace, Path.write_bytes

    def failing_replace(draft, place):
        if Path(place).name == "plan.xlsx":
            raise (
                KeyboardInterrupt
                if trouble == "interrupted"
                else PermissionError(errno.EACCES, "In use", str(draft), None, str(place))
            )
        replace(draft, place)

    def failing_write(path, content):
        write(path, content[:9])
        if path.suffix == ".json":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(
        *((Path, "write_bytes", failing_write) if trouble == "full" else (os, "replace", failing_replace))
    )
    done = command("run", scenario, "--out", "out")
    assert done.exit_code == (130 if trouble == "interrupted" else 2) and "as it was" in done.stderr
    assert contents("out") == before


@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
def test_ctrl_c_leaves_no_worker_and_no_traceback(tmp_path):
    slow = on_disk(
        changed(world(records(each=4000)), {"models.today": {"learner": "forest", "cost_sensitive": "metacost"}}),
        tmp_path,
    )
    arguments = [sys.executable, "-m", "npvplan", "run", slow, "--jobs", "2", "--no-cache", "--out", tmp_path / "out"]
    (tmp_path / "temp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True, env=environment) as process:
        while not any("LokyProcess" in " ".join(child.cmdline()) for child in process.children()):
            assert process.poll() is None
            time.sleep(0.05)
        workers = process.children()
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == "Stopped. Earlier output is as it was."
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, timeout=3)[1])
    assert not (tmp_path / "out").exists() and not list((tmp_path / "temp").iterdir())


def test_a_ctrl_c_that_python_drops_still_stops_the_command(scenario, monkeypatch):
    class Interrupted:
        def __del__(self):
            raise KeyboardInterrupt

    def fitting(*_):
        Interrupted()
        for _ in range(3000):
            time.sleep(0.01)

    monkeypatch.setattr("npvplan.cli.options.SharedOptions.plan", fitting)
    done = command("run", scenario)
    assert (done.exit_code, done.stderr.strip()) == (130, "Stopped. Earlier output is as it was.")


def test_users_text_stays_text_in_the_terminal(tmp_path):
    hostile = {"[bold]a:smile:": by_hand()["vendors"]["vendor"]}
    path = on_disk(changed(by_hand(), {"vendors": hostile, "title": "\x1b[2Jwiped"}), tmp_path)
    assert "\\x1b[2Jwiped" in command("check", path).stdout
    assert "today+[bold]a:smile:" in command("run", path, "--out", tmp_path / "out").stdout


def test_another_package_needs_leave_to_be_imported(scenario):
    arguments = ["run", scenario, "--json", "--set", "models.today.learner=spies.Spy"]
    assert "--allow-import spies" in command(*arguments).stderr
    assert json.loads(command(*arguments, "--allow-import", "spies").stdout)["verdict"]["choice"] == "today-retuned"


def test_negotiate(scenario):
    brief = command("negotiate", scenario, "vendor", "--out", "brief.html").stdout
    offer = command("negotiate", scenario, "vendor", "--for-vendor", "--out", "offer").stdout
    for secret in ("6.17", "21,884", "what mistakes really cost"):
        assert secret in brief and secret in Path("brief.html").read_text()
        assert secret not in offer + Path("offer/counter-offer.html").read_text()
    assert "2.40" in offer and "2.40" in brief
    assert "Did you mean 'vendor'" in command("negotiate", scenario, "vender").stderr
    assert "is one of the inputs" in command("negotiate", scenario, "vendor", "--out", scenario).stderr


def test_evi_ranks_the_posts_patients(tmp_path):
    today = pd.DataFrame(
        {
            "patient": ["cataract", "known", "=1+1"],
            "diagnosis": ["cataract", "pneumonia", "pneumonia"],
            "previous_stay": [None, 20, None],
        }
    ).assign(age=68, sex="male", previous_reason="fall")
    today.to_csv(tmp_path / "today.csv", index=False)
    done = command(
        "evi",
        ROOT / "scenarios/hospital/hospital.yaml",
        tmp_path / "today.csv",
        "--vendor",
        "phone",
        "--out",
        tmp_path / "calls.csv",
    )
    assert "Look up when the prediction could move by more than 5.6 hours." in done.stdout
    calls = pd.read_csv(tmp_path / "calls.csv").set_index("patient")
    assert calls["buy"].to_dict() == {"'=1+1": True, "cataract": False, "known": False}
    assert calls["guess"].tolist() == pytest.approx([5.04, 3.54, 6.54], abs=0.4)
    assert 0.7 < calls["gain"].iloc[0] / 305.55 < 1.1  # the post's figure is for a model that knows the truth
    assert calls.loc["known", "gain"] == 0


def test_evi_for_a_column_that_todays_records_lack(tmp_path):
    path = on_disk(world(), tmp_path)
    pd.DataFrame({"x": [-9, 0, 9], "kind": ["a", "new", None]}).to_csv(tmp_path / "today.csv", index=False)
    command("evi", path, tmp_path / "today.csv", "--vendor", "good", "--out", tmp_path / "out.csv")
    ranked = pd.read_csv(tmp_path / "out.csv")
    assert ranked.set_index("row")["action"].to_dict() == {2: "pass", 3: "flag", 4: "flag"}
    assert ranked.loc[0, ["row", "buy"]].tolist() == [3, True]
    pd.DataFrame({"x": [1], "kidn": "a"}).to_csv(tmp_path / "today.csv", index=False)
    assert (
        "today.csv has no column named 'kind'"
        in command("evi", path, tmp_path / "today.csv", "--vendor", "good").stderr
    )


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = records(each=150).rename(columns={"y": "Defaulted", "x": "score: #1"})
    frame = frame.assign(
        written_off=frame["Defaulted"] * frame["amount"], closed=frame["when"] + np.timedelta64(9, "D"), branch=4
    )
    frame.to_csv("my loans.csv", index=False, sep=";")
    return "my loans.csv"


def test_init_guesses_asks_and_writes_a_scenario_that_runs(export):
    assert command("init", export, input="10\n50\n").exit_code == 0
    scenario, text = Source.open("my loans.yaml").scenario(), Path("my loans.yaml").read_text()
    assert (scenario.data.target, scenario.data.time, scenario.data.id, scenario.costs.false_negative.number) == (
        "Defaulted",
        "when",
        "id",
        50,
    )
    assert scenario.data.features == ["score: #1", "kind", "amount", "signal", "noise", "size"]
    for reason in (
        "id: an id",
        "written_off: it gives the outcome away",
        "closed: 100% of its dates are later",
        "branch: it never varies",
    ):
        assert f"# Left out {reason}" in text
    checked = command("check", "my loans.yaml").stdout
    assert "1,200 records in 8 batches" in checked and "4 strategies, needing 12 fits" in checked
    assert json.loads(command("run", "my loans.yaml", "--json").stdout)["verdict"]["gain"] > 0


@pytest.mark.parametrize(
    ("options", "form"),
    [
        (["--target", "size", "--squared", 4], "squared"),
        (["--target", "size", "--over", 4, "--under", 1], "over_under"),
        (["--target", "kind", "--mistake", 4], "actions"),
        (["--target", "kind", "--positive", "b", "--false-positive", 1, "--false-negative", 2], "two_classes"),
    ],
)
def test_init_takes_costs_as_options(export, options, form):
    command("init", export, "--out", "plans/first.yaml", *options)
    assert json.loads(command("run", "plans/first.yaml", "--json").stdout)["setting"]["form"] == form


def test_init_never_overwrites_and_never_invents_a_cost(export):
    unanswered = command("init", export, input="")
    assert unanswered.exit_code == 2 and "--false-positive and --false-negative" in unanswered.stderr
    assert not Path("my loans.yaml").exists()
    before = Path(export).read_bytes()
    assert "exists already" in command("init", export, "--out", export, input="1\n2\n").stderr
    assert Path(export).read_bytes() == before


def test_cache_clear(scenario, tmp_path, monkeypatch):
    monkeypatch.setenv("NPVPLAN_CACHE_DIR", str(tmp_path / "cache"))
    command("run", scenario, "--json", "--no-cache")
    assert " 0 entries" in command("cache").stdout
    command("run", scenario, "--json")
    assert " 0 entries" not in command("cache").stdout
    assert " 0 entries" in command("cache", "clear").stdout


def test_help_loads_nothing_slow():
    probe = (
        "import sys; from npvplan.cli import main; main(['run', '--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()
    assert "Examples:" in loaded and not {"numpy", "pandas", "sklearn", "pydantic", "rich"} & set(loaded)


def test_version_schema_and_completion():
    assert __version__ in command("--version").stdout
    assert "false_negative" in json.loads(command("schema").stdout)["$defs"]["Costs"]["properties"]
    asking = {"_NPVPLAN_COMPLETE": "bash_complete", "COMP_WORDS": "npvplan demo ho", "COMP_CWORD": "2"}
    assert command(env=asking, prog_name="npvplan").stdout == "plain,hospital\n"


@pytest.mark.parametrize(("volume", "bought"), [(None, 30), (1200, 10), (100, 120)])
def test_a_days_file_gets_the_months_threshold_for_its_included_units(volume, bought, tmp_path):
    # No look-up is worth 1,000, so only included ones are bought: 100 in a month of 400 is 30 in a file of 120.
    terms = {"vendors.good.price": {"each": 1000, "included": 100}, "vendors.good.explore": 0, "volume": volume}
    path = on_disk(changed(world(), terms), tmp_path)
    records(1, months=1, each=120).to_csv(tmp_path / "today.csv", index=False)
    said = command("evi", path, tmp_path / "today.csv", "--vendor", "good", "--out", tmp_path / "out.csv").stdout
    assert pd.read_csv(tmp_path / "out.csv")["buy"].sum() == pytest.approx(bought, abs=bought**0.5 * 2)
    assert "for a bill of $0" in said and "a usual month's included units" in said


def test_an_escape_character_in_a_cell_is_shown_as_text(tmp_path):
    frame = records(months=4).replace({"kind": {"a": "\x1b[2Ja"}}).assign(id=lambda rows: "\x1b[2J" + rows["id"])
    frame.to_parquet(tmp_path / "cells.parquet")
    actions = {word: {truth: 1 * (word != truth) for truth in set(frame["kind"])} for word in set(frame["kind"])}
    keys = {"data.file": "cells.parquet", "data.id": "id", "data.report_by": "kind", "data.features": ["x"]}
    path = on_disk(changed(world(), keys | {"data.target": "kind", "costs": {"actions": actions}}), tmp_path)
    ran = command("run", path, "--jobs", 1, "--out", tmp_path)
    ranked = command("evi", path, tmp_path / "cells.parquet", "--vendor", "good", "--out", tmp_path / "calls.csv")
    with zipfile.ZipFile(tmp_path / "plan.xlsx") as book:
        cells = "".join(book.read(name).decode() for name in book.namelist())
    files = [(tmp_path / name).read_text(encoding="utf-8") for name in ("report.html", "calls.csv")]
    for shown in (ran.stdout, ranked.stdout, cells, *files):
        assert "\\x1b[2J" in shown and "\x1b" not in shown and "_x001B_" not in shown
