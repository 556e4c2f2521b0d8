"""Runs tasks on this machine's cores: in the calling thread, and in worker processes that are kept between plans.

The workers are those of joblib's loky. `joblib.Parallel` is not used, because it starts two processes or none, cannot
be cancelled, and would leave the caller idle for the seconds in which a new worker imports scikit-learn.
"""

import atexit
import os
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from multiprocessing import resource_tracker
from pathlib import Path

import joblib
import numpy as np
from joblib.externals.loky import ProcessPoolExecutor

from npvplan.replay.tasks import Job, OnResult, Results, Store, Task

_WORTH_A_PROCESS = 1.0  # seconds of fitting, about what a process takes to start
_IDLE_SECONDS = 120  # after which a worker ends, and gives back its memory
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_Fit = Callable[[Job], np.ndarray]


class _Worker:
    """One process, and what it was started with. Make it in a thread of its own, whose signal mask it inherits."""

    def __init__(self) -> None:
        # loky replaces a process that has grown large or sat idle. That loses nothing, so it needs no warning.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="joblib")
        self._started, self._surroundings = time.time(), _surroundings()
        self.pool = ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=_ONE_THREAD)

    @property
    def is_stale(self) -> bool:
        """Whether it might run other code than this process does, as after a learner's file was edited."""
        for module in list(sys.modules.values()):
            with suppress(AttributeError, KeyError, OSError, TypeError):
                file = os.stat(object.__getattribute__(module, "__dict__")["__file__"])  # a lazy module stays unloaded
                if self._started < file.st_mtime <= time.time():
                    return True
        return self._surroundings != _surroundings()


_idle: deque[_Worker] = deque()  # from earlier plans


class Cores:
    """Runs one plan's tasks on at most `jobs` cores. The caller fits too, so it never waits for a worker to start."""

    def __init__(self, store: Store, jobs: int, tasks: list[Task]) -> None:
        self._store = store
        # The guess can be far too low for a user's estimator, so a grid that looks small gets workers if it lasts.
        looks_small = sum(task.seconds for task in tasks) <= _WORTH_A_PROCESS
        self._delay = (0.1 if _idle else _WORTH_A_PROCESS / 2) if looks_small else 0.0
        self._changed = threading.Condition()
        self._waiting: deque[Callable[[_Fit], None]] = deque()
        self._busy = 0
        self._failure: BaseException | None = None
        self._closed = False
        self._workers: dict[_Worker, bool] = {}  # whether each has finished starting
        self._saving = threading.Lock()
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        for _ in range(min(jobs, len(tasks), 4 * joblib.cpu_count()) - 1):
            threading.Thread(target=self._feed, daemon=True).start()

    def run(self, tasks: list[Task], results: Results, on_result: OnResult) -> None:
        """Runs one wave of tasks, and passes each result to `on_result`, perhaps from another thread."""

        def step(task: Task, fit: _Fit) -> None:
            job = task.single_threaded_job(results)
            with task.naming_failure():
                result = fit(job)
            on_result(task, result)

        with self._changed:
            self._waiting.extend(partial(step, task) for task in tasks)
            self._changed.notify_all()
        while self._failure is None and self._work(lambda job: job(self._store)):
            pass
        with self._changed:
            self._changed.wait_for(lambda: not self._busy or self._failure)
        if self._failure:
            raise self._failure

    def close(self) -> None:
        """Keeps the workers for the next plan, unless they are still starting or the run was cut short."""
        with self._changed:
            self._closed, was_cut_short = True, bool(self._busy or self._failure)
            self._waiting.clear()
            self._changed.notify_all()
            workers = dict(self._workers)
        for worker, is_ready in workers.items():
            if is_ready and not was_cut_short:
                with suppress(Exception):  # the process has died, so there is nothing to keep
                    worker.pool.submit(_forget_store).result()
                    _idle.append(worker)
            else:
                worker.pool.shutdown(kill_workers=True)
        with self._saving:
            if self._folder:
                self._folder.cleanup()

    def _work(self, fit: _Fit) -> bool:
        """Runs the next task, and says whether there was one."""
        with self._changed:
            if not self._waiting:
                return False
            step = self._waiting.popleft()
            self._busy += 1
        try:
            step(fit)
        except BaseException as error:
            self._failure = self._failure or error
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()
        return True

    def _feed(self) -> None:
        """Keeps one worker busy, from when it is ready."""
        try:
            with self._changed:
                if self._changed.wait_for(lambda: self._closed, timeout=self._delay):
                    return
                worker = _idle_worker() or _Worker()
                _block_interrupts()  # only now, since making a pool starts loky's own tracker, which may lift the mask
                self._workers[worker], started = False, worker.pool.submit(_start)
            path = self._saved_store()
            started.result()
            self._workers[worker] = True
        except Exception:  # there is no room for a process or for its copy of the data, so the others do its share
            return
        while not self._closed and not self._failure:
            self._work(lambda job: worker.pool.submit(_fit, job, path).result())
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)

    def _saved_store(self) -> Path:
        with self._saving:
            if self._closed:
                raise RuntimeError("the run is over")
            if self._folder is None:
                folder = tempfile.TemporaryDirectory(prefix="npvplan-", ignore_cleanup_errors=True)
                joblib.dump(self._store, Path(folder.name) / "store")
                self._folder = folder
            return Path(self._folder.name) / "store"


def _idle_worker() -> _Worker | None:
    with suppress(IndexError):
        while (worker := _idle.pop()).is_stale:
            worker.pool.shutdown(kill_workers=True)
        return worker
    return None


def _surroundings() -> object:
    return list(sys.path), os.getcwd(), dict(os.environ)


def _block_interrupts() -> None:
    """Makes the workers that this thread starts deaf to Ctrl-C, which then reaches only the process that stops them."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # starting it later would lift the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


# The rest runs in the workers.


def _start() -> None:
    """Imports the learners. A worker has nothing to save, so it need not spend time tidying up at exit."""
    import npvplan.decision.learners  # noqa: F401

    atexit.register(os._exit, 0)


def _fit(job: Job, path: Path) -> np.ndarray:
    return job(_opened(path))


@lru_cache(maxsize=1)
def _opened(path: Path) -> Store:
    return joblib.load(path, mmap_mode="r")


def _forget_store() -> None:
    _opened.cache_clear()
