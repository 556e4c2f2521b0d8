"""Runs tasks on this machine. This process is one of the workers, so a small grid never waits for others to start."""

import signal
import tempfile
import threading
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from joblib.externals.loky import ProcessPoolExecutor

from npvplan.replay.tasks import Job, Results, Store, Task, perform

Finish = Callable[[Task, np.ndarray], None]
_WORTH_A_PROCESS = 1.0  # seconds of work, about what one takes to start
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Cores:
    def __init__(self, store: Store, jobs: int, seconds: float) -> None:
        self._store = store
        self._delay = 0.0 if seconds > _WORTH_A_PROCESS else _WORTH_A_PROCESS / 2
        self._changed = threading.Condition()
        self._waiting: deque[Callable[[Callable[[Job], np.ndarray]], None]] = deque()
        self._busy = 0
        self._failure: BaseException | None = None
        self._closed = False
        self._pools: list[Any] = []
        self._saving = threading.Lock()
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        for _ in range(jobs - 1):
            threading.Thread(target=self._feed, daemon=True).start()

    def run(self, tasks: list[Task], results: Results, finish: Finish) -> None:
        def step(task: Task) -> Callable[[Callable[[Job], np.ndarray]], None]:
            def through(worker: Callable[[Job], np.ndarray]) -> None:
                job = task.job(results)
                try:
                    result = worker(job)
                except Exception as error:
                    raise task.failure(error) from error
                finish(task, result)

            return through

        with self._changed:
            self._waiting.extend(map(step, tasks))
            self._changed.notify_all()
        while self._failure is None and self._work(lambda job: perform(job, self._store)):
            pass
        with self._changed:
            self._changed.wait_for(lambda: not self._busy or self._failure)
        if self._failure:
            raise self._failure

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._waiting.clear()
            self._changed.notify_all()
        for pool in self._pools:
            pool.shutdown(kill_workers=True)
        with self._saving:
            if self._folder:
                self._folder.cleanup()

    def _work(self, worker: Callable[[Job], np.ndarray]) -> bool:
        with self._changed:
            if not self._waiting:
                return False
            step = self._waiting.popleft()
            self._busy += 1
        try:
            step(worker)
        except Exception as error:
            self._failure = self._failure or error
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()
        return True

    def _feed(self) -> None:
        """Starts one more process, and keeps it busy from when it is ready."""
        try:
            with self._changed:
                if self._changed.wait_for(lambda: self._closed, timeout=self._delay):
                    return
                pool, started = self._start()
            path = self._saved()
            started.result()
        except Exception:  # no room for a process or its copy of the data: the others do its share
            return
        while not self._closed and not self._failure:
            self._work(lambda job: pool.submit(_perform_from, job, path).result())
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)

    def _start(self) -> tuple[Any, Future[None]]:
        # The pool replaces a process that has grown large or sat idle. That loses nothing, so it needs no warning.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="joblib")
        pool = ProcessPoolExecutor(1, timeout=30, env=_ONE_THREAD)
        self._pools.append(pool)
        if hasattr(signal, "pthread_sigmask"):
            # The process inherits the mask, so Ctrl-C reaches us alone, and we stop it. Starting a tracker lifts it.
            resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        return pool, pool.submit(_ready)

    def _saved(self) -> Path:
        with self._saving:
            if self._closed:
                raise RuntimeError("the run is over")
            if self._folder is None:
                folder = tempfile.TemporaryDirectory(prefix="npvplan-", ignore_cleanup_errors=True)
                joblib.dump(self._store, Path(folder.name) / "store")
                self._folder = folder
            return Path(self._folder.name) / "store"


def _ready() -> None:
    """Unpickling this function imports the learners."""


def _perform_from(job: Job, path: Path) -> np.ndarray:
    return perform(job, _opened(path))


@cache
def _opened(path: Path) -> Store:
    return joblib.load(path, mmap_mode="r")
