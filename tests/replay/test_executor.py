"""Fits are shared among the cores, are the same wherever they are made, and leave nothing behind."""

import importlib
import os
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest
from spies import Broken
from worlds import changed, plan, records, world

from npvplan import UserError
from npvplan.decision import builtin, learners
from npvplan.decision.failures import EstimatorError
from npvplan.replay import cores
from npvplan.replay.cache import FitCache
from npvplan.replay.executor import Executor
from npvplan.replay.tasks import FitBugError, Store, Task

STORE = Store({}, np.arange(1000.0), np.ones(1000))
posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals or permissions")


@pytest.fixture(autouse=True)
def temp(tmp_path, monkeypatch):
    """The folder for temporary files, which every run must leave empty."""
    folder = tmp_path / "temp"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    while cores._idle:
        cores._idle.pop().pool.shutdown(kill_workers=True)
    assert not list(folder.iterdir())


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def workers(process=None):
    children = (process or psutil.Process()).children()
    return [
        child
        for child in children
        if child.status() != psutil.STATUS_ZOMBIE and "LokyProcess" in " ".join(child.cmdline())
    ]


def shared(work, count=6, seconds=1.0):
    """Tasks that give their process's id and `work(store)`. Ours waits until a worker has begun one of them."""
    ours, begun = os.getpid(), Path(tempfile.gettempdir()).parent / f"begun-{os.urandom(8).hex()}"

    def job(store):
        if os.getpid() != ours:
            begun.touch()
        for _ in range(4500):
            if begun.exists():
                return np.array([os.getpid(), work(store)])
            time.sleep(0.02)
        raise TimeoutError("no worker began a fit")

    return [Task(str(number), f"task {number}", lambda _: job, 1, seconds) for number in range(count)]


def run(some_tasks, **options):
    """The ids of the other processes that gave results, and the distinct values of all the results."""
    results, made = Executor(**{"jobs": 2, **options}).run(some_tasks, STORE, {})
    assert made == len(results) == len(some_tasks)
    return {int(pid) for pid, _ in results.values()} - {os.getpid()}, {value for _, value in results.values()}


def test_one_core_and_two_give_the_same_plan(monkeypatch):
    made, work = [], cores.Cores._work

    def held(self, fit):
        if threading.current_thread() is threading.main_thread():
            until(lambda: len(made) > 20)  # so the first twenty fits are made in another process
        return work(self, fit)

    scenario = changed(
        world(records(months=5)),
        {"models.boosted": {"learner": "boosting"}, "models.bagged": {"learner": "tree", "cost_sensitive": "metacost"}},
    )
    with monkeypatch.context() as patch:
        patch.setattr(cores.Cores, "_work", held)
        two = plan(scenario, jobs=2, progress=lambda count, total: made.append(count))
        started = workers()
        made.clear()
        again = plan(scenario, jobs=2, progress=lambda count, total: made.append(count))
    assert two.to_json() == again.to_json() == plan(scenario).to_json()
    assert len(started) == 1 and set(workers()) == set(started)


@pytest.mark.parametrize("seconds", [1.0, 0.0], ids=["a fair guess", "a guess that is far too low"])
def test_fits_run_in_other_processes_which_the_next_plan_reuses(seconds):
    first, values = run(shared(lambda store: store.outcome.sum(), seconds=seconds))
    started = {worker.pid for worker in workers()}
    second, _ = run(shared(lambda store: 0, seconds=seconds))
    assert values == {499_500} and len(first) == len(second) == 1
    assert first == second <= started == {worker.pid for worker in workers()}


def test_a_tiny_grid_starts_no_worker(monkeypatch):
    monkeypatch.setattr(cores, "_WORTH_A_PROCESS", 600)  # however busy this machine is
    calls = []
    monkeypatch.setattr(cores, "_idle", [])
    monkeypatch.setattr(cores, "_Worker", lambda: calls.append("started"))
    assert plan(world(), jobs=2).fits_made and not calls


@pytest.mark.skipif(sys.platform != "linux", reason="reads a process's memory maps")
def test_the_store_is_saved_once_in_private_and_idle_workers_let_go_of_it(temp, monkeypatch):
    def mapped(pid):
        return str(temp) in Path(f"/proc/{pid}/maps").read_text()

    saved, dump, ours = [], joblib.dump, os.getpid()
    monkeypatch.setattr(joblib, "dump", lambda store, path: (saved.append(path.parent.stat()), dump(store, path)))
    (worker,), values = run(shared(lambda store: os.getpid() == ours or mapped(os.getpid()), count=20))
    assert values == {True} and [stat.S_IMODE(folder.st_mode) for folder in saved] == [0o700]
    until(lambda: not mapped(worker))


def test_a_job_is_built_from_the_results_of_earlier_waves():
    def total(results):
        value = sum(results[str(number)][1] for number in range(6))
        return lambda store: np.array([os.getpid(), value])

    later = [Task(f"later{number}", "", total, 1, 1.0, wave=1) for number in range(6)]
    assert run(later + shared(lambda store: 7))[1] == {7, 42}


def test_a_failed_fit_names_the_strategy_and_the_batch():
    with pytest.raises(
        UserError, match="the fit of today for Aug 2023 failed: ArithmeticError: out of cheese"
    ) as failure:
        plan(world(), {"models.today.learner": Broken(most=2500), "vendors": None})
    assert isinstance(failure.value.__cause__, ArithmeticError)


@posix
@pytest.mark.parametrize("fate", ["an error", "no memory", "killed"])
def test_a_failure_in_a_worker_names_its_task_and_does_not_harm_the_next_plan(fate):
    def work(store):
        if os.getpid() != ours and fate == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if os.getpid() != ours:
            raise EstimatorError("ArithmeticError") if fate == "an error" else MemoryError
        return 3

    ours = os.getpid()
    with pytest.raises(
        UserError, match=r"the fit of task \d failed: (ArithmeticError|MemoryError|TerminatedWorkerError)"
    ):
        run(shared(work))
    assert run(shared(lambda store: 4))[0]


def bug(*arguments):
    raise IndexError("one too far")


@pytest.mark.parametrize(
    ("model", "module", "name"),
    [
        ({"learner": "tree"}, builtin, "train"),
        ({"learner": "tree", "params": {"max_depth": 3}}, learners, "encode"),
        ({"learner": "sklearn.naive_bayes.GaussianNB"}, learners, "encode"),
    ],
)
def test_a_bug_of_ours_in_a_fit_is_not_the_users_mistake(monkeypatch, model, module, name):
    monkeypatch.setattr(module, name, bug)
    with pytest.raises(FitBugError, match="IndexError: one too far") as failure:
        plan(world(), {"models.today": model, "vendors": None})
    shown = "".join(traceback.format_exception(failure.value))
    assert "in bug" in shown and "The fit of today for" in shown and not isinstance(failure.value, UserError)


def test_a_bug_of_ours_in_a_worker_keeps_its_traceback():
    def work(store):
        return 3 if os.getpid() == ours else store.outcome[1000]

    ours = os.getpid()
    with pytest.raises(FitBugError, match="IndexError") as failure:
        run(shared(work))
    assert "in work" in "".join(traceback.format_exception(failure.value))


def test_a_setting_that_a_built_in_learner_refuses_is_the_users_mistake():
    with pytest.raises(UserError, match=r"the fit of today for .* failed: InvalidParameterError: The 'max_depth'"):
        plan(world(), {"models.today": {"learner": "tree", "params": {"max_depth": -1}}, "vendors": None})


@pytest.mark.parametrize("error", [KeyboardInterrupt, LookupError])
def test_progress_can_stop_a_run_and_finished_fits_stay_cached(error, tmp_path):
    def stop(made, total):
        if made:
            stopped.touch()
            raise error

    def work(store):
        while os.getpid() == ours and not stopped.exists():  # so it is a worker's result that stops the run
            time.sleep(0.02)
        return 1

    ours, stopped, cache = os.getpid(), tmp_path / "stopped", FitCache(tmp_path / "fits")
    some_tasks = shared(work, count=30)
    with pytest.raises(error):
        run(some_tasks, cache=cache, progress=stop)
    assert 30 - Executor(1, cache).run(some_tasks, STORE, {})[1] in (1, 2)


def test_two_plans_at_once_from_threads_even_if_one_fails():
    def fail(store):
        raise ArithmeticError

    with ThreadPoolExecutor(3) as threads:
        failing, *others = (threads.submit(run, shared(work)) for work in (fail, lambda store: 1, lambda store: 2))
        assert isinstance(failing.exception(), FitBugError)
        assert [other.result()[1] for other in others] == [{1}, {2}]


def test_an_estimator_may_use_joblib_itself():
    def work(store):
        return sum(joblib.Parallel(2)(joblib.delayed(abs)(number) for number in (-1, -2)))

    assert run(shared(work))[1] == {3}


def test_reused_workers_never_run_stale_code(tmp_path, monkeypatch):
    def write(folder, value):
        folder.mkdir(exist_ok=True)
        (folder / "edited_learner.py").write_text(f"def work(store):\n    return {value}\n")

    write(tmp_path / "one", 1)
    write(tmp_path / "other", 333)
    monkeypatch.syspath_prepend(tmp_path / "one")
    module = importlib.import_module("edited_learner")
    try:
        assert run(shared(module.work))[1] == {1}
        write(tmp_path / "one", 22)
        assert run(shared(importlib.reload(module).work))[1] == {22}
        monkeypatch.syspath_prepend(tmp_path / "other")
        assert run(shared(importlib.reload(module).work))[1] == {333}
    finally:
        del sys.modules["edited_learner"]


def test_workers_follow_the_working_directory(tmp_path, monkeypatch):
    run(shared(lambda store: 0))
    monkeypatch.chdir(tmp_path)
    assert run(shared(lambda store: Path.cwd() == tmp_path))[1] == {True}


SCRIPT = """
import signal, sys, time
from test_executor import run, shared

for value in (1, 2):
    class Learner:
        def fit(self, store):
            return value
    assert run(shared(Learner().fit))[1] == {value}

signal.signal(signal.SIGTERM, signal.default_int_handler)  # as the commands do
try:
    if sys.argv[1] == "fitting":
        run(shared(lambda store: (print("ready", flush=True), time.sleep(3600))))
    print("ready", flush=True)
    time.sleep(3600)
except KeyboardInterrupt:
    pass
"""


@posix
@pytest.mark.parametrize(
    ("state", "name", "send"),
    [
        ("fitting", "SIGINT", "killpg"),
        ("fitting", "SIGTERM", "kill"),
        ("fitting", "SIGTERM", "killpg"),
        ("idle", "SIGINT", "killpg"),
    ],
)
def test_a_script_with_its_own_learner_leaves_nothing_after_a_signal(state, name, send, temp):
    folders = os.pathsep.join(map(str, Path(__file__).parents[:2]))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    environment = os.environ | {"TMPDIR": str(temp), "PYTHONPATH": folders}
    with psutil.Popen([sys.executable, "-c", SCRIPT, state], env=environment, **options) as process:
        assert process.stdout.readline().startswith("ready")
        children = process.children()
        assert workers(process)
        getattr(os, send)(process.pid, getattr(signal, name))
        errors = process.communicate(timeout=60)[1]
    assert errors == ""
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=3)[1])
