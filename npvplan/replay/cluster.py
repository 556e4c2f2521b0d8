"""Runs tasks on a Dask cluster. Every worker gets the data once, so losing one loses only its running fits."""

from itertools import islice
from typing import Any

from npvplan.errors import UserError
from npvplan.replay.cores import Finish
from npvplan.replay.tasks import Results, Store, Task, perform

_PATIENCE_SECONDS = 5
_IN_FLIGHT = 256


def connect(address: str) -> Any:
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


class Cluster:
    def __init__(self, store: Store, address: str) -> None:
        self._client = connect(address)
        self._store = self._client.scatter(store, broadcast=True, hash=False)

    def run(self, tasks: list[Task], results: Results, finish: Finish) -> None:
        from distributed import as_completed

        waiting, running, completed = iter(tasks), {}, as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for task in islice(waiting, count):
                future = self._client.submit(perform, task.job(results), self._store, pure=False, priority=task.seconds)
                running[future] = task
                completed.add(future)

        submit(_IN_FLIGHT)
        for future in completed:
            task = running.pop(future)
            try:
                result = future.result()
            except Exception as error:
                raise task.failure(error) from error
            finish(task, result)
            submit(1)

    def close(self) -> None:
        self._client.close()
