"""Gets each task's result: from memory, from the cache, or by fitting."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

import joblib
import numpy as np

from npvplan.replay.cache import FitCache
from npvplan.replay.cluster import Cluster
from npvplan.replay.cores import Cores
from npvplan.replay.tasks import Results, Store, Task

Progress = Callable[[int, int], None]  # fits made so far, and fits to make


@dataclass(frozen=True)
class Executor:
    jobs: int | None = None
    cache: FitCache | None = None
    cluster: str | None = None
    progress: Progress | None = None

    def run(self, tasks: Iterable[Task], store: Store, known: Results) -> tuple[dict[str, np.ndarray], int]:
        """The results, and the number of fits that had to be made."""
        results: dict[str, np.ndarray] = {}
        missing = self._missing(tasks, known, results)
        if missing:
            self._fit(sorted(missing, key=lambda task: (task.wave, -task.seconds)), store, results)
        return results, sum(task.fits for task in missing)

    def _missing(self, tasks: Iterable[Task], known: Results, results: dict[str, np.ndarray]) -> list[Task]:
        missing: dict[str, Task] = {}

        def recall(task: Task) -> bool:
            if task.key not in results and task.key not in missing:
                if (found := self._recalled(task, known)) is None:
                    missing[task.key] = task
                else:
                    results[task.key] = found
            return task.key in results

        for task in tasks:
            done = recall(task)
            for need in task.needs:
                if not done or need.key in known:  # what is in memory stays, for the next change of costs
                    recall(need)
        return list(missing.values())

    def _recalled(self, task: Task, known: Results) -> np.ndarray | None:
        if task.key in known:
            return known[task.key]
        return self.cache.get(task.key) if self.cache else None

    def _fit(self, tasks: list[Task], store: Store, results: dict[str, np.ndarray]) -> None:
        total, made, lock = sum(task.fits for task in tasks), 0, threading.Lock()
        progress = self.progress or (lambda made, total: None)

        def finish(task: Task, result: np.ndarray) -> None:
            nonlocal made
            if self.cache:
                self.cache.put(task.key, result)
            with lock:
                results[task.key] = result
                made += task.fits
                progress(made, total)

        progress(0, total)
        try:
            with closing(self._workers(tasks, store)) as workers:
                for _, wave in groupby(tasks, key=lambda task: task.wave):
                    workers.run(list(wave), results, finish)
        finally:
            if self.cache:
                self.cache.trim()

    def _workers(self, tasks: list[Task], store: Store) -> Cores | Cluster:
        if self.cluster:
            return Cluster(store, self.cluster)
        jobs = min(self.jobs or joblib.cpu_count(), len(tasks), 4 * joblib.cpu_count())
        return Cores(store, jobs, sum(task.seconds for task in tasks))
