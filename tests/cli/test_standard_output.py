"""Under --json, standard output holds the result and nothing else."""

import json
import os
import subprocess
import sys

import pytest
from worlds import changed, on_disk, records, world

NOISY = """
import atexit, ctypes, os, pathlib, time
from sklearn.linear_model import LogisticRegression
from npvplan.roadmap import program

IS_MAIN = os.environ.setdefault("MAIN", str(os.getpid())) == str(os.getpid())
BEGUN = pathlib.Path(__file__).with_name("begun")
print("on import")
atexit.register(print, "at exit")


def milp(*arguments, options, solve=program.milp, **others):
    return solve(*arguments, options=options | {"disp": True}, **others)


program.milp = milp


class Noisy(LogisticRegression):
    def fit(self, inputs, labels):
        place = "the main process" if IS_MAIN else "a worker"
        print(f"Python in {place}", flush=True)
        os.write(1, f"descriptor in {place}\\n".encode())
        ctypes.CDLL(None).printf(b"buffered C")
        if not IS_MAIN:
            BEGUN.touch()
        deadline = time.monotonic() + 90
        while not BEGUN.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return super().fit(inputs, labels)
"""


@pytest.mark.skipif(os.name != "posix", reason="calls the C library by its POSIX name")
def test_what_others_print_goes_to_standard_error(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    scenario = changed(world(records(months=6)), {"vendors.junk": None, "budget": 700})
    arguments = ["run", on_disk(scenario, tmp_path), "--json", "--no-cache", "--jobs", "2", "--allow-import", "noisy"]
    command = [sys.executable, "-m", "npvplan", *arguments, "--set", "models.today.learner=noisy.Noisy"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment, check=True)
    assert json.loads(done.stdout)["verdict"]["choice"]
    places = [f"{way} in {place}" for way in ("Python", "descriptor") for place in ("the main process", "a worker")]
    assert [text for text in ("on import", "at exit", "buffered C", "HiGHS", *places) if text not in done.stderr] == []
