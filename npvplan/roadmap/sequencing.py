"""The roadmap as a mixed-integer program: one strategy in each epoch, with one-off costs, terms and exits."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from npvplan.decision.strategies import Strategy
from npvplan.ledger.accounts import Step
from npvplan.ledger.ledger import merged
from npvplan.roadmap.epoch_costs import Asset, EpochCosts, ModelBuild, VendorContract
from npvplan.roadmap.program import Program


class Sequencing:
    """Builds the program and solves it. Every variable here is an array with one entry for each epoch."""

    def __init__(self, epochs: EpochCosts, allowed: dict[Strategy, np.ndarray]) -> None:
        """`allowed` says in which epochs each strategy may decide."""
        self._epochs, self._program, self._strategies = epochs, Program(), list(allowed)
        self._runs = self._program.variables(np.array(list(allowed.values())), whole=True)
        self._program.require([(1, self._runs.T)], 1, 1)
        costs = np.array([epochs.running(strategy) for strategy in allowed])
        costs[..., 0] -= np.median(costs[..., 0], axis=0)  # one always runs, so only differences matter
        self._program.charge(self._runs, costs)
        users: dict[Asset, list[int]] = defaultdict(list)
        for place, strategy in enumerate(allowed):
            for asset in epochs.assets(strategy):
                users[asset].append(place)
        for asset, places in users.items():
            self._add_asset(asset, places)

    @property
    def size(self) -> int:
        """The number of variables."""
        return self._program.size

    def solve(self, budget: np.ndarray | None, seconds: float) -> tuple[list[Step] | None, bool]:
        """Returns the cheapest steps, if there are any, and whether the solver proved that."""
        solution = self._program.solve(budget, seconds)
        if solution.values is None:
            return None, solution.proven
        chosen = solution.values[self._runs].argmax(axis=0).tolist()
        steps = zip(self._epochs.starts.tolist(), (self._strategies[place] for place in chosen), strict=True)
        return merged(list(steps)), solution.proven

    def _any_of(self, places: list[int]) -> np.ndarray:
        """A variable that is 1 in the epochs in which one of these strategies runs."""
        if len(places) == 1:
            return self._runs[places[0]]
        used = self._program.variables(self._runs[places].max(axis=0) != Program.NEVER)
        self._program.require([(1, used), (-1, self._runs[places].T)])
        return used

    def _turned_on(self, may: np.ndarray, cause: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """A variable that stays 1 once it is 1. It can turn on only with its `cause`, and is charged `costs` then."""
        program, state = self._program, self._program.variables(np.maximum.accumulate(may), whole=True)
        program.require([(1, state), (-1, _before(state))], 0, np.inf)
        program.require([(1, state), (-1, _before(state)), (-1, cause)], -np.inf, 0)
        program.charge(state, costs)
        program.charge(_before(state), -costs)
        return state

    def _add_asset(self, asset: Asset, places: list[int]) -> None:
        """Charges for an asset when one of the strategies at `places` first runs."""
        costs = self._epochs.assets(self._strategies[places[0]])[asset]
        if not isinstance(asset, VendorContract) and not costs.any():
            return
        used = self._any_of(places)
        if isinstance(asset, VendorContract):  # an incumbent's quote applies only once its current contract has ended
            used = np.where(self._epochs.starts >= self._epochs.ledger.ends_in(asset.vendor), used, Program.NEVER)
            if (used == Program.NEVER).all():
                return
        begun = self._turned_on(used != Program.NEVER, used, costs)
        if isinstance(asset, VendorContract):
            self._add_contract(asset.vendor, places, used, begun)
            return
        program = self._program
        program.require([(1, begun), (-1, used)], 0, np.inf)
        if isinstance(asset, ModelBuild) and (refits := self._epochs.resuming(asset.model)).any():
            back = program.variables(used != Program.NEVER)
            program.require([(1, back), (-1, used), (1, _before(used)), (1, begun), (-1, _before(begun))], 0, np.inf)
            program.charge(back, refits)

    def _add_contract(self, vendor: str, places: list[int], used: np.ndarray, begun: np.ndarray) -> None:
        """Charges a vendor's usage, its recurring fees while it is kept, and its exit fee."""
        epochs, program, kept = self._epochs, self._program, begun
        yearly_fees, period_fees = epochs.staying(vendor)
        if yearly_fees.any() or period_fees.any() or epochs.leaving(vendor).any():
            left = self._turned_on(_before(used) != Program.NEVER, _before(used), epochs.leaving(vendor))
            kept = program.variables(begun != Program.NEVER)
            program.require([(1, kept), (1, left), (-1, begun)])
            program.require([(1, kept[-1:]), (-1, used[-1:])])  # a contract no longer used has to be left
            self._charge_by_age(begun, kept[None], period_fees[None])
            if yearly_fees.any():
                self._charge_renewals(begun, kept, yearly_fees)
        program.require([(1, kept), (-1, used)], 0, np.inf)
        by_usage: dict[object, list[int]] = defaultdict(list)
        for place in places:
            by_usage[epochs.usage_key(self._strategies[place], vendor)].append(place)
        usage = np.array([epochs.usage(epochs.alike(vendor)[key], vendor) for key in by_usage])
        self._charge_by_age(begun, np.array([self._any_of(alike) for alike in by_usage.values()]), usage)

    def _charge_renewals(self, begun: np.ndarray, kept: np.ndarray, yearly_fees: np.ndarray) -> None:
        """Follows each possible beginning through its renewals. A contract is kept only as far as it is renewed."""
        program, index = self._program, np.arange(len(begun))
        due = yearly_fees.any(axis=-1) & (begun != Program.NEVER)[:, None]
        paid = program.variables(due | (np.diag(begun) != Program.NEVER))
        program.charge(paid, yearly_fees)
        program.require([(1, np.diag(paid)), (-1, begun), (1, _before(begun))])
        latest = np.take_along_axis(paid, np.maximum.accumulate(np.where(paid != Program.NEVER, index, 0), axis=1), 1)
        starts, renewals = np.nonzero(np.triu(due, 1))
        if len(starts):
            program.require([(1, paid[starts, renewals]), (-1, latest[starts, renewals - 1])], -np.inf, 0)
        program.require([(1, kept), (-1, latest.T)], -np.inf, 0)

    def _charge_by_age(self, begun: np.ndarray, states: np.ndarray, costs: np.ndarray) -> None:
        """Charges `states` (by state and epoch, at most one on) costs that depend on when the contract began.

        In each epoch the possible beginnings fall into a few groups of equal cost. Each state is split over the
        groups, and a group can take a share only if the contract began in it.
        """
        program, earlier, first = self._program, _before(begun), int(np.argmax(begun != Program.NEVER))
        if costs.shape[1] == 1:
            program.charge(states, costs[:, 0])
            return
        for epoch in range(first, len(begun)):
            groups: dict[bytes, list[list[int]]] = defaultdict(list)
            for key, run in groupby(range(first, epoch + 1), key=lambda start: costs[:, start, epoch].tobytes()):
                groups[key].append(list(run))
            by_group = costs[:, [runs[0][0] for runs in groups.values()], epoch]
            if len(groups) == 1:
                program.charge(states[:, epoch], by_group)
                continue
            shares = program.variables(np.repeat(states[:, epoch, None] != Program.NEVER, len(groups), axis=1))
            program.charge(shares, by_group)
            program.require([(1, shares), (-1, states[:, epoch])])
            ends = np.full((2, len(groups), max(map(len, groups.values()))), Program.NEVER)
            for place, runs in enumerate(groups.values()):
                ends[:, place, : len(runs)] = [begun[run[-1]] for run in runs], [earlier[run[0]] for run in runs]
            program.require([(1, shares.T), (-1, ends[0]), (1, ends[1])], -np.inf, 0)


def _before(by_epoch: np.ndarray) -> np.ndarray:
    """Each epoch's variable from the epoch before."""
    return np.append(Program.NEVER, by_epoch[:-1])
