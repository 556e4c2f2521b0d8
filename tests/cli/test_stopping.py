"""What is on disk, and what is said, when a command is stopped or its output cannot be written."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from worlds import by_hand, command, on_disk

from npvplan import UserError
from npvplan.report import saving, terminal

NAMES = ["a.html", "b.xlsx", "c.json"]
SAVE_UNDER_A_SIGNAL = """
import os, signal, sys
from pathlib import Path
import click
from npvplan.cli import main
from npvplan.report import saving

folder, number, way = Path(sys.argv[1]), getattr(signal, sys.argv[2]), sys.argv[3]
replace = os.replace
os.replace = lambda *paths: (replace(*paths), signal.raise_signal(number))
save = lambda: saving.save(folder, {path.name: b"new" for path in folder.iterdir()})
if way == "nohup":
    signal.signal(number, signal.SIG_IGN)
main.add_command(click.Command("save", callback=save))
save() if way == "python" else main(["save"])
"""


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    for name in NAMES:
        (tmp_path / "out" / name).write_text("old")
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.skipif(os.name != "posix", reason="needs SIGHUP")
@pytest.mark.parametrize(
    ("name", "way", "code"),
    [
        *((name, "command", 130) for name in ("SIGINT", "SIGTERM", "SIGHUP")),
        ("SIGHUP", "nohup", 0),
        ("SIGTERM", "python", -signal.SIGTERM),
    ],
)
def test_a_signal_waits_for_the_save(name, way, code, out):
    script = f"import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL){SAVE_UNDER_A_SIGNAL}"
    done = subprocess.run([sys.executable, "-c", script, out, name, way], capture_output=True, text=True, check=False)
    assert done.returncode == code and contents(out) == dict.fromkeys(NAMES, "new")
    assert done.stderr.startswith("Stopped, but the new output was already written") == (way == "command")


def test_ctrl_c_while_the_verdict_prints_says_that_the_output_is_new(tmp_path, monkeypatch):
    monkeypatch.setattr(terminal, "show_plan", lambda result: signal.raise_signal(signal.SIGINT))
    done = command("run", on_disk(by_hand(), tmp_path), "--jobs", 1, "--out", tmp_path / "new")
    assert done.exit_code == 130 and "as it was" not in done.stderr
    assert [str(path) in done.stderr for path in (tmp_path / "new").iterdir()] == [True] * 3


def test_each_draft_lies_beside_its_target(out, monkeypatch):
    folders, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda draft, to: (folders.append(Path(draft).parent), replace(draft, to)))
    saving.save(out, dict.fromkeys(NAMES, b"new"))
    assert folders == [out] * 3 and contents(out) == dict.fromkeys(NAMES, "new")


def test_a_failure_that_cannot_be_undone_is_not_called_harmless(out, monkeypatch):
    replace = os.replace

    def only_once(draft, target):
        if (out / NAMES[0]).read_text() == "new":
            raise PermissionError(errno.EACCES, "In use")
        replace(draft, target)

    monkeypatch.setattr(os, "replace", only_once)
    with pytest.raises(UserError, match=r"a mix of two runs.*New: \S+a\.html\. "):
        saving.save(out, dict.fromkeys(NAMES, b"new"))
    assert contents(out) == {"a.html": "new", "b.xlsx": "old", "c.json": "old"}
