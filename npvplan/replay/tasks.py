"""A distinct fit, and the fits that together predict a history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from npvplan.errors import UserError
from npvplan.replay.jobs import Job

Results = Mapping[str, np.ndarray]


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


@dataclass(frozen=True, eq=False)
class Spread:
    """Tasks, each with the rows that it predicts."""

    parts: tuple[tuple[Task, np.ndarray], ...]
    size: int

    @property
    def tasks(self) -> list[Task]:
        return [task for task, _ in self.parts]

    def keys_up_to(self, row: int) -> list[str]:
        return [task.key for task, rows in self.parts if rows[0] <= row]

    def gather(self, results: Results) -> np.ndarray:
        """One row for each of our records; NaN where nothing was predicted."""
        shape = results[self.parts[0][0].key].shape[1:]
        whole = np.full((self.size, *shape), np.nan, dtype=np.float32)
        for task, rows in self.parts:
            whole[rows] = results[task.key]
        return whole
