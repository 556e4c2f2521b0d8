"""A task is one distinct fit. The planner describes it, and the executor runs it on a store of data."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from npvplan.decision.failures import EstimatorError, reason
from npvplan.decision.sample import Sample
from npvplan.errors import UserError
from npvplan.history.history import Column

Made = TypeVar("Made")
Results = Mapping[str, np.ndarray]  # by the key of the task


@dataclass(frozen=True)
class Store:
    """The columns, outcomes and weights of all the records. A worker gets it once, and jobs name rows in it."""

    series: dict[Column, pd.Series]
    outcome: np.ndarray
    weight: np.ndarray

    def sample(self, columns: dict[str, Column], rows: np.ndarray) -> Sample:
        """Returns these rows of these columns, under the names that the learner will see."""
        return Sample({name: self.series[column] for name, column in columns.items()}, rows)


Job = Callable[[Store], np.ndarray]


class FitBugError(RuntimeError):
    """A fault in npvplan's own code inside a fit. It is no mistake of the user's, so it ends in a traceback."""


@dataclass(frozen=True, eq=False)
class Task:
    """One unit of fitting, whose result is an array that can be cached."""

    key: str  # a digest of everything that the result depends on
    label: str  # the strategy and the batch
    job: Callable[[Results], Job]  # builds the work from the results of earlier waves
    fits: int  # the number of models that the job fits
    seconds: float  # a rough guess, to start the longest first
    wave: int = 0  # it reads only the results of earlier waves
    needs: tuple["Task", ...] = ()  # tasks to run for its sake alone

    def single_threaded_job(self, results: Results) -> Job:
        """Builds the job, held to one thread so that its result is the same however many cores share the tasks."""
        return partial(on_one_thread, self.job(results))

    @contextmanager
    def naming_failure(self) -> Iterator[None]:
        """Turns an error inside the block into one that names the strategy and the batch, and keeps its cause.

        It is a `UserError` if the user's estimator failed, or the machine did, as when a worker is killed.
        """
        try:
            yield
        except FitBugError as error:
            error.add_note(f"The fit of {self.label} met a fault in npvplan. Please report it, with this traceback.")
            raise
        except Exception as error:
            cause = error.__cause__ if isinstance(error, EstimatorError) else None
            raise UserError(f"the fit of {self.label} failed: {reason(error)}") from cause or error


OnResult = Callable[[Task, np.ndarray], None]  # is called once for each task, as it finishes


def on_one_thread(job: Callable[[Store], Made], store: Store) -> Made:
    """Runs a job. A fault of ours is marked here, where it can still be told from one in reaching the worker."""
    try:
        with _thread_pools().limit(limits=1):
            return job(store)
    except (EstimatorError, UserError, MemoryError):
        raise
    except Exception as error:
        raise FitBugError(reason(error)) from error


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
