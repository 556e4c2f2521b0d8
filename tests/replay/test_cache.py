"""The cache saves fits, never serves a wrong one, and never stops a run."""

import os
import pickle
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from spies import Counted, Spy
from worlds import changed, command, npvs, plan, records, world

from npvplan.replay.cache import CacheConnection, FitCache


def counted():
    return changed(world(), {"models.today.learner": Counted(), "vendors.good.buy": "all"})


def sql(cache, statement, *values):
    with closing(sqlite3.connect(cache.folder / "cache.db", isolation_level=None)) as database:
        return database.execute(statement, values).fetchall()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NPVPLAN_CACHE_DIR", str(tmp_path / "cache"))
    return FitCache.of_user()


def test_a_second_run_fits_only_what_is_new(cache):
    frame = records(months=6)
    first = plan(world(frame[:2000]), {"vendors.junk": None}, cache=True)
    assert (
        plan(world(frame[:2000]), {"vendors.junk": None, "vendors.good.price.each": 9}, cache=True).fits_made
        == 0
        < first.fits_made
    )
    assert plan(world(frame[:2000]), cache=True).fits_made == 2 * 3  # alone and beside the other, in three batches
    longer = plan(world(frame), cache=True)
    assert longer.fits_made == 4 + 2 + 2  # one batch: four sets of columns, targeting's pair, and two learnt gains
    assert longer.to_dict() == plan(world(frame)).to_dict()


@pytest.mark.parametrize(("column", "value"), [("x", 40.0), ("kind", "new"), ("y", None), ("signal", 40.0)])
@pytest.mark.parametrize("row", [3, 3199])
def test_a_changed_cell_is_never_served_stale(cache, column, value, row):
    frame = records()
    plan(world(frame), {"vendors.junk": None}, cache=True)
    frame.loc[row, column] = 1 - frame.loc[row, "y"] if value is None else value
    cached, fresh = (
        plan(world(frame), {"vendors.junk": None}, cache=use).advisor.backtest.forecasts for use in (True, False)
    )
    for strategy, forecast in fresh.items():
        np.testing.assert_equal(asdict(cached[strategy]), asdict(forecast))


def test_other_settings_and_other_code_are_other_fits(cache):
    def scaled(by):
        return make_pipeline(FunctionTransformer(lambda table: table * by), Counted())

    learners = [Counted(), Counted(C=0.01), Spy(), scaled(1), scaled(0), Counted()]
    changes = {"vendors": None, "data.features": ["x"]}
    assert [
        plan(world(), changes | {"models.today.learner": learner}, cache=True).fits_made for learner in learners
    ] == [6] * 5 + [0]


def test_an_interrupted_run_resumes(cache):
    def interrupt(made, total):
        if made == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        plan(counted(), cache=True, progress=interrupt)
    assert plan(counted(), cache=True).fits_made == 24 - 10


def test_damaged_entries_are_refitted(cache):
    expected = npvs(plan(counted(), cache=True))
    empty, cut, flipped, swapped, other = sql(cache, "SELECT key, value, tag FROM Cache LIMIT 5")
    content = bytearray(flipped[1])
    content[1000] ^= 0x40
    for entry, value, tag in [
        (empty, b"", empty[2]),
        (cut, cut[1][:500], cut[2]),
        (flipped, content, flipped[2]),
        (swapped, other[1], other[2]),
    ]:
        sql(cache, "UPDATE Cache SET value = ?, tag = ? WHERE key = ?", value, tag, entry[0])
    again = plan(counted(), cache=True)
    assert (again.fits_made, npvs(again)) == (4, expected)
    assert plan(counted(), cache=True).fits_made == 0


@pytest.mark.parametrize("damage", ["overwritten", "cut", "a setting", "a column"])
def test_a_damaged_database_is_started_afresh(cache, damage):
    expected = npvs(plan(counted(), cache=True))
    file = cache.folder / "cache.db"
    if damage == "a setting":
        sql(cache, "INSERT INTO Settings VALUES ('disk_unheard_of', 1)")
    elif damage == "a column":
        sql(cache, "ALTER TABLE Cache DROP COLUMN mode")
    else:
        file.write_bytes(file.read_bytes()[:20_000] if damage == "cut" else b"not a database" * 1000)
    again = plan(counted(), cache=True)
    assert (again.fits_made, npvs(again)) == (24, expected)
    assert plan(counted(), cache=True).fits_made == 0


class Trap:
    """Creates a file if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_tampered_database_runs_no_code_and_removes_no_file(cache, tmp_path):
    expected = npvs(plan(counted(), cache=True))
    trap, bystander = pickle.dumps(Trap(tmp_path / "sprung")), tmp_path / "bystander"
    bystander.write_bytes(trap)
    sql(cache, "UPDATE Cache SET mode = 4, value = ? WHERE rowid % 2 = 0", trap)  # diskcache's mode for a pickle
    sql(cache, "UPDATE Cache SET mode = 4, value = NULL, filename = ? WHERE rowid % 2 = 1", str(bystander))
    sql(cache, "INSERT INTO Cache (key, raw) VALUES (?, 0)", trap)
    again = plan(counted(), cache=True)
    assert (again.fits_made, npvs(again)) == (24, expected)
    assert " 0 entries" in command("cache", "clear").stdout
    assert bystander.exists() and not (tmp_path / "sprung").exists()


def test_two_runs_at_once_are_safe(cache):
    with ThreadPoolExecutor(2) as pool:
        one, two = pool.map(lambda _: npvs(plan(counted(), cache=True)), range(2))
    assert one == two == npvs(plan(counted()))
    assert cache.usage()[0] == 24


def test_processes_that_write_at_once_lose_nothing(cache):
    script = """
import sys, numpy
from npvplan.replay.cache import CacheConnection, FitCache
connection = CacheConnection(FitCache.of_user())
for number in range(200):
    connection.put(f"{sys.argv[1]}{number}", numpy.arange(number))
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert cache.usage()[0] == 600


@pytest.mark.skipif(os.name != "posix", reason="reads POSIX permissions")
def test_the_cache_is_private(cache):
    def modes(*_):
        seen.update(stat.S_IMODE(path.stat().st_mode) for path in (cache.folder, *cache.folder.iterdir()))

    seen = set()
    plan(counted(), cache=True, progress=modes)  # SQLite has more files during a run than after it
    modes()
    assert seen == {0o700, 0o600}


def test_the_cap_evicts_the_least_recently_used(cache, monkeypatch):
    monkeypatch.setenv("NPVPLAN_CACHE_MB", "1")
    with closing(CacheConnection(FitCache.of_user())) as connection:
        for number in range(40):
            connection.put(str(number), np.zeros(5000))  # 40 kB
        connection.get("0")
    plan(counted(), cache=True)
    assert 0 < cache.usage()[1] <= 2**20
    assert plan(counted(), cache=True).fits_made == 0
    with closing(CacheConnection(cache)) as connection:
        assert [connection.get(key) is not None for key in ("0", "1", "39")] == [True, False, True]


def test_a_cache_that_cannot_be_written_stops_nothing(cache):
    cache.folder.parent.write_text("a file is in the way")
    assert npvs(plan(counted(), cache=True)) == npvs(plan(counted()))
    assert " 0 entries" in command("cache", "clear").stdout


def test_a_database_that_we_may_not_open_stops_nothing_and_is_left_alone(cache, monkeypatch):
    expected, connect = npvs(plan(counted(), cache=True)), sqlite3.connect
    with monkeypatch.context() as patch:  # permissions would not stop a test that runs as root
        patch.setattr(sqlite3, "connect", lambda path, **options: connect(cache.folder / "absent/cache.db"))
        assert npvs(plan(counted(), cache=True)) == expected
    assert plan(counted(), cache=True).fits_made == 0


@pytest.mark.parametrize("is_readable", [False, True])
def test_a_folder_of_another_user_stops_nothing_and_is_left_alone(cache, monkeypatch, is_readable):
    def refusing(call):
        def guarded(path, *arguments, **options):
            if str(path).startswith(str(cache.folder)):
                raise PermissionError(13, "Permission denied", str(path))
            return call(path, *arguments, **options)

        return guarded

    expected = npvs(plan(counted(), cache=True))
    (cache.folder / "0123.npz").touch()
    with monkeypatch.context() as patch:  # permissions would not stop a test that runs as root
        for name in ("open", "unlink", "mkdir", *(() if is_readable else ("stat", "scandir", "listdir"))):
            patch.setattr(os, name, refusing(getattr(os, name)))
        assert npvs(plan(counted(), cache=True)) == expected
        assert command("cache", "clear").exit_code == 0
    assert (cache.folder / "0123.npz").exists() and plan(counted(), cache=True).fits_made == 0


@pytest.mark.parametrize("remover", ["clear", "a run"])
def test_the_files_of_the_first_release_are_removed(cache, remover):
    cache.folder.mkdir(parents=True)
    old = [cache.folder / "0123.npz", cache.folder / "tmp4567.part"]
    for path in old:
        path.write_bytes(bytes(2**19))
    assert command("cache").stdout == f"{cache.folder}: 2 entries, 1.0 of at most 2,048 MiB.\n"
    if remover == "clear":
        assert command("cache", "clear").stdout == f"{cache.folder}: 0 entries, 0.0 of at most 2,048 MiB.\n"
    else:
        plan(counted(), cache=True)
    assert not any(path.exists() for path in old)
