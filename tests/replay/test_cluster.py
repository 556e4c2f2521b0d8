"""Fits on a Dask cluster give the same plan, even if a worker is lost."""

import socket
import time

import numpy as np
import pytest
from worlds import plan, records, world

from npvplan import UserError
from npvplan.decision.failures import blaming_the_estimator
from npvplan.replay import cluster
from npvplan.replay.executor import Executor
from npvplan.replay.tasks import FitBugError, Store, Task

distributed = pytest.importorskip("distributed", reason="the `cluster` extra is not installed")


@pytest.fixture
def local():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
    }
    with distributed.LocalCluster(**options) as started:
        yield started


def test_a_cluster_gives_the_same_plan_and_survives_the_loss_of_a_worker(local):
    scenario, lost = world(records(months=5)), []

    def lose_a_worker(made, total):
        if made >= 3 and not lost:
            lost.append(local.workers[0].process.process)
            lost[0].kill()

    spread = plan(scenario, cluster=local.scheduler_address, progress=lose_a_worker)
    assert spread.to_json() == plan(scenario).to_json()
    assert lost[0].exitcode


def test_a_run_survives_the_loss_of_the_only_worker_that_holds_the_store(local):
    def holders():
        (store,) = (task for task in list(local.scheduler.tasks.values()) if task.type and "Store" in task.type)
        return [worker.name for worker in list(store.who_has)]

    def lose_the_holder(made, total):
        if made == 4:  # between the waves no task needs the store, so the memory manager drops the spare copy
            deadline = time.monotonic() + 60
            while len(holders()) > 1 and time.monotonic() < deadline:
                time.sleep(0.1)
            (name,) = holders()
            lost.append(local.workers[name].process.process)
            lost[0].kill()

    lost = []
    tasks = [Task(str(number), "", lambda _: lambda store: store.outcome, 1, 1, number // 4) for number in range(8)]
    executor = Executor(cluster=local.scheduler_address, progress=lose_the_holder)
    results, _ = executor.run(tasks, Store({}, np.arange(3), np.ones(3)), {})
    assert [list(result) for result in results.values()] == [[0, 1, 2]] * 8 and lost[0].exitcode


def test_a_failed_fit_on_a_cluster_names_the_strategy_and_keeps_its_cause(local):
    def job(store):
        with blaming_the_estimator():
            return 1 / 0

    task = Task("key", "today for May", lambda _: job, 1, 1)
    with pytest.raises(UserError, match="the fit of today for May failed: ZeroDivisionError") as failure:
        Executor(cluster=local.scheduler_address).run([task], Store({}, np.arange(3), np.ones(3)), {})
    assert isinstance(failure.value.__cause__, ZeroDivisionError)
    task = Task("key", "today for May", lambda _: lambda store: 1 / 0, 1, 1)
    with pytest.raises(FitBugError, match="ZeroDivisionError"):
        Executor(cluster=local.scheduler_address).run([task], Store({}, np.arange(3), np.ones(3)), {})


def test_an_address_that_does_not_answer_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and never listened on
        with pytest.raises(UserError, match=r"no Dask scheduler answers at tcp://127\.0\.0\.1"):
            plan(world(), cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
