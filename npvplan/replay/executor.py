"""Gets each task's result: from memory, from the cache, or by fitting."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import groupby

import joblib
import numpy as np

from npvplan.replay.cache import CacheConnection, FitCache
from npvplan.replay.cluster import Cluster
from npvplan.replay.cores import Cores
from npvplan.replay.tasks import Results, Store, Task

Progress = Callable[[int, int], None]  # fits made so far, and fits to make


@dataclass(frozen=True)
class Executor:
    """The settings that say where fits are made and kept. None of them changes a result."""

    jobs: int | None = None  # the number of cores; None means all
    cache: FitCache | None = None
    cluster: str | None = None  # the address of a Dask scheduler, to use in place of this machine
    progress: Progress | None = None  # it may raise an error to stop the run; finished fits stay cached

    def run(self, tasks: Iterable[Task], store: Store, known: Results) -> tuple[dict[str, np.ndarray], int]:
        """Returns each task's result by its key, and the number of fits that were neither `known` nor cached."""
        with closing(CacheConnection(self.cache)) if self.cache else nullcontext() as cache:
            results, missing = _look_up(tasks, known, cache)
            if missing:
                self._fit(sorted(missing, key=lambda task: (task.wave, -task.seconds)), store, results, cache)
        return results, sum(task.fits for task in missing)

    def _fit(
        self, tasks: list[Task], store: Store, results: dict[str, np.ndarray], cache: CacheConnection | None
    ) -> None:
        """Runs the tasks wave by wave, adding each result to `results` and the cache as it arrives."""
        total, made, lock = sum(task.fits for task in tasks), 0, threading.Lock()
        progress = self.progress or (lambda made, total: None)

        def on_result(task: Task, result: np.ndarray) -> None:
            nonlocal made
            if cache:
                cache.put(task.key, result)
            with lock:
                results[task.key] = result
                made += task.fits
                progress(made, total)

        progress(0, total)
        try:
            with closing(self._runner(tasks, store)) as runner:
                for _, wave in groupby(tasks, key=lambda task: task.wave):
                    runner.run(list(wave), results, on_result)
        finally:
            if cache:
                cache.trim()

    def _runner(self, tasks: list[Task], store: Store) -> Cores | Cluster:
        if self.cluster:
            return Cluster(store, self.cluster)
        return Cores(store, self.jobs or joblib.cpu_count(), tasks)


def _look_up(
    tasks: Iterable[Task], known: Results, cache: CacheConnection | None
) -> tuple[dict[str, np.ndarray], list[Task]]:
    """Returns the results that are in memory or in the cache, and the tasks that must be run for the rest."""
    results: dict[str, np.ndarray] = {}
    missing: dict[str, Task] = {}

    def find(task: Task) -> bool:
        if task.key not in results and task.key not in missing:
            result = known.get(task.key)
            if result is None and cache:
                result = cache.get(task.key)
            if result is None:
                missing[task.key] = task
            else:
                results[task.key] = result
        return task.key in results

    for task in tasks:
        found = find(task)
        for need in task.needs:
            if not found or need.key in known:  # what is in memory stays, for the next change of costs
                find(need)
    return results, list(missing.values())
