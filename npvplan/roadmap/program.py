"""A thin layer over SciPy's mixed-integer solver, in which variables and constraints are made in arrays."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

Term = tuple[float, np.ndarray]  # a coefficient, and variables with one row (or one entry) for each constraint
_OPTIMAL, _INFEASIBLE = 0, 2


@dataclass(frozen=True)
class Solution:
    """The value of each variable, if the solver found any."""

    values: np.ndarray | None
    proven: bool  # that it is the best, or that there is none


class Program:
    """Variables from 0 to 1, each with a cost that is a present value followed by the spending in each year."""

    NEVER = 0  # a variable that is always 0

    def __init__(self) -> None:
        self._upper = [np.zeros(1)]
        self._whole = [np.zeros(1)]
        self.size = 1
        self._charges: list[tuple[np.ndarray, np.ndarray]] = []
        self._entries: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._sides: list[np.ndarray] = []
        self._rows = 0

    def variables(self, allowed: np.ndarray, whole: bool = False) -> np.ndarray:
        """Returns the index of a new variable wherever `allowed` is true, and NEVER elsewhere."""
        count = int(np.count_nonzero(allowed))
        made = np.full(allowed.shape, self.NEVER)
        made[allowed] = np.arange(count) + self.size
        self.size += count
        self._upper.append(np.ones(count))
        self._whole.append(np.full(count, whole))
        return made

    def charge(self, variables: np.ndarray, costs: np.ndarray) -> None:
        """Adds costs to variables."""
        self._charges.append((variables.ravel(), costs.reshape(variables.size, -1)))

    def require(self, terms: list[Term], low: float = 0.0, high: float = 0.0) -> None:
        """Adds constraints that hold the sum of the terms between `low` and `high`."""
        count = len(terms[0][1])
        for coefficient, variables in terms:
            columns = variables.reshape(count, -1)
            rows = np.broadcast_to(np.arange(count)[:, None] + self._rows, columns.shape)
            real = columns != self.NEVER
            self._entries.append((np.full(real.sum(), coefficient), rows[real], columns[real]))
        self._sides.append(np.tile([low, high], (count, 1)))
        self._rows += count

    def solve(self, budget: np.ndarray | None, seconds: float) -> Solution:
        """Minimises the present value, with each year's spending within the budget, for at most so many seconds."""
        costs = np.zeros((self.size, self._charges[0][1].shape[1]))
        for variables, amounts in self._charges:
            np.add.at(costs, variables, amounts)
        costs[self.NEVER] = 0
        values, rows, columns = map(np.concatenate, zip(*self._entries, strict=True))
        matrix = coo_array((values, (rows, columns)), shape=(self._rows, self.size))
        constraints = [LinearConstraint(matrix.tocsr(), *np.concatenate(self._sides).T)]
        if budget is not None:
            unit = np.maximum(np.abs(costs[:, 1:]).max(axis=0) / 1e3, 1e-300)
            constraints.append(
                LinearConstraint((costs[:, 1:] / unit).T, -np.inf, np.minimum(budget, unit * 1e12) / unit)
            )
        found = milp(
            costs[:, 0] * 1e5 / (np.abs(costs[:, 0]).max() or 1),  # the solver's tolerances are absolute
            constraints=constraints,
            integrality=np.concatenate(self._whole),
            bounds=Bounds(0, np.concatenate(self._upper)),
            options={"mip_rel_gap": 1e-9, "time_limit": seconds},
        )
        return Solution(found.x, found.status in (_OPTIMAL, _INFEASIBLE))
