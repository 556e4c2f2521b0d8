import socket

import pytest
from worlds import plan, records, world

from npvplan import UserError
from npvplan.replay import cluster

distributed = pytest.importorskip("distributed", reason="the `cluster` extra is not installed")


def test_a_cluster_gives_the_same_plan_and_survives_the_loss_of_a_worker():
    scenario = world(records(months=5))
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
    }
    with distributed.LocalCluster(**options) as local:
        lost = []

        def lose_a_worker(made, total):
            if made >= 3 and not lost:
                lost.append(local.workers[0].process.process)
                lost[0].kill()

        spread = plan(scenario, cluster=local.scheduler_address, progress=lose_a_worker)
        assert spread.to_json() == plan(scenario).to_json()
        assert lost[0].exitcode


def test_an_address_that_does_not_answer_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and never listened on
        with pytest.raises(UserError, match=r"no Dask scheduler answers at tcp://127\.0\.0\.1"):
            plan(world(), cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
