"""Runs tasks on a Dask cluster.

This uses Dask's own client, because joblib's Dask backend is worse for users. When Dask gives up on a task that keeps
killing its worker, `Parallel` (as of joblib 1.6) is never told and waits for ever. The backend also scatters large
arguments, and Dask cannot restore scattered data that is lost with a worker.
"""

import operator
import pickle
from itertools import islice
from typing import Any

from npvplan.errors import UserError
from npvplan.replay.tasks import OnResult, Results, Store, Task

_PATIENCE_SECONDS = 5
_IN_FLIGHT = 256


class Cluster:
    """Runs one plan's tasks on the workers of the Dask scheduler at `address`."""

    def __init__(self, store: Store, address: str) -> None:
        self._client = _connect(address)
        import dask

        # Dask's memory manager soon drops all but one copy of scattered data. The store is therefore the result of a
        # task, which the scheduler can run again if the workers that hold it are lost.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            self._store = self._client.submit(pickle.loads, pickle.dumps(store, protocol=5), pure=False)

    def run(self, tasks: list[Task], results: Results, on_result: OnResult) -> None:
        """Runs one wave of tasks, and passes each result to `on_result`."""
        from distributed import as_completed

        waiting, running, completed = iter(tasks), {}, as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for task in islice(waiting, count):
                job = task.single_threaded_job(results)
                future = self._client.submit(operator.call, job, self._store, pure=False, priority=task.seconds)
                running[future] = task
                completed.add(future)

        submit(_IN_FLIGHT)
        for future in completed:
            task = running.pop(future)
            with task.naming_failure():
                result = future.result()
            on_result(task, result)
            submit(1)

    def close(self) -> None:
        """Disconnects, which makes the cluster forget the store and any unfinished tasks."""
        self._client.close()


def _connect(address: str) -> Any:
    """Returns a client of a scheduler that has at least one worker."""
    try:
        from distributed import Client
    except ImportError:
        raise UserError('--cluster needs Dask. Install the extra: pip install ".[cluster]" in a clone.') from None
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise UserError(
            f"no Dask scheduler answers at {address}. Check the address, such as tcp://host:8786."
        ) from None
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
    except TimeoutError:
        client.close()
        raise UserError(f"the Dask scheduler at {address} has no workers. Start one with `dask worker`.") from None
    return client
