"""A distinct fit, and the fits that together predict a history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from npvplan.decision.sample import Sample
from npvplan.errors import UserError
from npvplan.history.history import Column

Results = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Store:
    series: dict[Column, pd.Series]
    outcome: np.ndarray
    weight: np.ndarray

    def sample(self, columns: dict[str, Column], rows: np.ndarray) -> Sample:
        return Sample({name: self.series[column] for name, column in columns.items()}, rows)


Job = Callable[[Store], np.ndarray]


@dataclass(frozen=True, eq=False)
class Task:
    key: str
    label: str  # the strategy and the batch
    job: Callable[[Results], Job]
    fits: int
    seconds: float  # a rough guess, to start the longest first
    wave: int = 0  # it reads only the results of earlier waves
    needs: tuple["Task", ...] = ()  # tasks to run for its sake alone

    def failure(self, cause: BaseException) -> UserError:
        return UserError(f"the fit of {self.label} failed: {type(cause).__name__}: {str(cause).strip()[:600]}")


def perform(job: Job, store: Store) -> np.ndarray:
    """On one thread, so that the result is the same however many cores share the jobs."""
    with _thread_pools().limit(limits=1):
        return job(store)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
