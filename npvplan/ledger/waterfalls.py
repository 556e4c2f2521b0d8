"""Runs a waterfall, or any targeting under a capacity, by following each record to the vendors that it is sent to."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.loss import FLAG
from npvplan.decision.strategies import Asked, Strategy, asked_on
from npvplan.ledger.backtest import Decisions
from npvplan.ledger.blocks import blocks_of
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.policies import Branch, DirectRun, Projection, Rises, owed
from npvplan.ledger.successes import SuccessFee
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.thresholds import Descent, Thresholds
from npvplan.ledger.units import units_if_asked

_MOST_THRESHOLDS = 6  # for one vendor over a projected plan


@dataclass(frozen=True, eq=False)
class _Paths:
    """The way that each scored record takes under one set of thresholds."""

    order: tuple[str, ...]
    path: np.ndarray  # the vendors asked, as one bit for each

    @cached_property
    def places(self) -> np.ndarray:
        """Each record's place in a flattened table of path x record."""
        return self.path.astype(np.intp) * len(self.path) + np.arange(len(self.path))

    def pick(self, table: np.ndarray) -> np.ndarray:
        """Takes each record's entry from a table of path x record."""
        return table.ravel().take(self.places)

    def decided(self, made: Decisions) -> tuple[np.ndarray, np.ndarray | None]:
        """Each record's action and part flagged. Under a capacity, all compete for the flags with what they know."""
        actions = self.pick(_by_path(made, self.order, Decisions.wanted))
        if not made.spec.capacity:
            return actions, None
        return made.capped(actions, self.pick(_by_path(made, self.order, Decisions.priority)))

    def costs(self, made: Decisions) -> np.ndarray:
        """What each record's action cost."""
        return made.costs_of(*self.decided(made))


@memoized
def _by_path(made: Decisions, order: tuple[str, ...], figure: Callable[[Decisions, Asked], np.ndarray]) -> np.ndarray:
    return np.array([figure(made, asked_on(order, path)) for path in range(1 << len(order))])


@dataclass(frozen=True, eq=False)
class WaterfallRun(DirectRun):
    """Asking vendors in turn. It keeps only the thresholds, since the records' paths are large and quick to redo."""

    descent: Descent
    thresholds: list[Thresholds]  # each distinct set
    set_of: np.ndarray  # the set that each period uses

    @classmethod
    def of(cls, projection: Projection, strategy: Strategy, tariffs: Mapping[str, Tariff], rises: Rises) -> DirectRun:
        """Sets each period's thresholds at that period's prices, and follows the records down."""
        horizon, decisions = projection.horizon, projection.backtest.decisions[strategy]
        descent = descent_of(decisions, strategy, tariffs)
        scale = (horizon.scale if horizon.pooled else 1) * horizon.to_whole_period
        thresholds, set_of = _distinct(descent.thresholds(tariffs, scale, rises, horizon.pooled), horizon)
        run = cls(decisions, horizon, np.zeros(0), {}, {}, descent, thresholds, set_of)
        sets = list(map(_hashable, thresholds))
        mistakes = projection.by_period(
            decisions, lambda made: run._projected([_totals(descent, made, s)[0] for s in sets])
        )
        units = {v: run._projected([_totals(descent, decisions, s)[1][v] for s in sets]) for v in descent.order}
        return replace(run, mistakes=mistakes, units=units | projection.units_beside(strategy, tariffs))

    def _paths(self) -> Iterator[_Paths]:
        return (_Paths(self.descent.order, self.descent.paths(thresholds)) for thresholds in self.thresholds)

    def _projected(self, by_set: list[np.ndarray]) -> np.ndarray:
        """Turns sums over each scored batch, under each set of thresholds, into sums over each period."""
        if self.horizon.pooled:
            return self.horizon.scale * np.array([sums.sum() for sums in by_set])[self.set_of]
        return by_set[0]

    def _summed(self, by_set: list[np.ndarray]) -> np.ndarray:
        """Does the same for a figure of each record."""
        return self._projected(list(map(self.history.timeline.by_period, by_set)))

    def _weighted(self, period_weights: np.ndarray) -> Iterator[tuple[_Paths, np.ndarray]]:
        """Each set of paths, with what each record counts for under it in a weighted sum over the periods."""
        for nth, paths in enumerate(self._paths()):
            yield paths, self.horizon.batch_weights(period_weights * (self.set_of == nth))[self.history.timeline.period]

    def branches(self, period_weights: np.ndarray) -> list[Branch]:
        """Returns a branch for each set of vendors that may be asked. Under a capacity, its flags are one more."""
        decisions, order, cases = self.decisions, self.descent.order, self.history.scored_weight
        weights = np.zeros((2, 1 << len(order), len(cases)))  # (as wanted, or passed for want of room) x path x record
        for paths, counts in self._weighted(period_weights):
            kept = np.ones(len(cases))
            if decisions.spec.capacity:
                actions, part = paths.decided(decisions)
                is_wanted = paths.pick(_by_path(decisions, order, Decisions.wanted)) == FLAG
                kept = np.where(is_wanted, actions + (0 if part is None else part), 1.0)
                weights[1].ravel()[paths.places] += counts * cases * (1 - kept)
            weights[0].ravel()[paths.places] += counts * cases * kept
        found = []
        for path in range(1 << len(order)):
            asked, actions = asked_on(order, path), _by_path(decisions, order, Decisions.wanted)[path]
            found.append(Branch(decisions.spec, asked, actions, weights[0, path], looked_up=bool(asked)))
            if decisions.spec.capacity:
                found.append(replace(found[-1], actions=np.zeros_like(actions), weight=weights[1, path]))
        return found

    def record_costs(self) -> np.ndarray:
        """Mixes each record's costs on its paths, by how often it takes each over the plan."""
        shares = np.bincount(self.set_of, self.horizon.volume + 1e-300)
        return np.average([paths.costs(self.decisions) for paths in self._paths()], axis=0, weights=shares)

    def weighted_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Adds what each record's look-ups cost to the cost of its mistakes."""
        total = np.zeros(len(self.history.scored_weight))
        for paths, counts in self._weighted(period_weights):
            costs, units = realised(self.decisions, self.descent, paths.path)
            total += counts * sum((unit_prices[vendor] * billed for vendor, billed in units.items()), costs)
        return total

    def cell_costs(self, period_weights: np.ndarray, unit_prices: Mapping[str, float]) -> np.ndarray:
        """Sums the same over each cell of the blocks."""
        return blocks_of(self.history).sums(self.weighted_costs(period_weights, unit_prices))

    def _successes_of(self, made: Decisions, fee: SuccessFee) -> np.ndarray:
        """The fee is another vendor's, and the look-ups change which records it is owed for."""
        return self._summed([owed(made, fee, *paths.decided(made)) for paths in self._paths()])

    def mistakes_with(self, projection: Projection, answering: Asked) -> np.ndarray:
        """Takes the other vendors off each record's path. Under a capacity, the flags are then shared out again."""
        kept = sum(1 << at for at, vendor in enumerate(self.descent.order) if vendor in answering)
        paths = [_Paths(one.order, one.path & kept) for one in self._paths()]
        return projection.by_period(self.decisions, lambda made: self._summed([one.costs(made) for one in paths]))

    def highest_price(self, vendor: str) -> float:
        """Returns the most that any step to the vendor could be worth, for each billed unit."""
        return self.descent.highest_prices[vendor]


def realised(made: Decisions, descent: Descent, path: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Returns what each scored record's action cost on its path, and the units that each vendor billed for it."""
    units = {
        vendor: (path >> at & 1) * units_if_asked(made.spec.history, vendor, vendor in descent.bills_hits)
        for at, vendor in enumerate(descent.order)
    }
    return _Paths(descent.order, path).costs(made), units


def _hashable(thresholds: Thresholds) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(each[:1] if (each == each[0]).all() else each) for each in thresholds.values())


@memoized
def _totals(
    descent: Descent, made: Decisions, thresholds: tuple[tuple[float, ...], ...]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each scored batch's mistakes and units. They serve every what-if that leaves the unit prices as they were."""
    path = descent.paths(dict(zip(descent.order, map(np.array, thresholds), strict=True)))
    (costs, units), summed = realised(made, descent, path), made.spec.history.timeline.by_period
    return summed(costs), {vendor: summed(each) for vendor, each in units.items()}


def descent_of(decisions: Decisions, strategy: Strategy, tariffs: Mapping[str, Tariff]) -> Descent:
    """Returns the scored records of a strategy that targets vendors. It reads only the shape of their quotes."""
    order = strategy.policy.targeted_vendors
    bills_hits = frozenset(vendor for vendor in order if tariffs[vendor].price.per == "hit")
    return _descent(decisions, order, bills_hits, frozenset(v for v in order if len(tariffs[v].kinks)))


@memoized
def _descent(made: Decisions, order: tuple[str, ...], bills_hits: frozenset[str], has_kinks: frozenset[str]) -> Descent:
    history, forecast, rows = made.spec.history, made.forecast, made.spec.history.timeline.scored_rows
    assert forecast is not None
    explored = np.zeros(len(history.scored_weight), dtype=np.uint8)
    for at, lookups in enumerate(map(history.lookups.__getitem__, order)):
        explored[(lookups.explored & lookups.askable)[rows]] |= 1 << at
    records = history.scored_weight, history.timeline.period, explored, history.tie_breaker
    return Descent(order, forecast.steps, forecast.precedents, bills_hits, *records, has_kinks)


def _distinct(by_period: Thresholds, horizon: Horizon) -> tuple[list[Thresholds], np.ndarray]:
    """The sets of thresholds to follow the records under, and the set that each period uses.

    In a projected plan every period takes all the records. A growing volume gives each its own threshold, so these
    are rounded down to a few.
    """
    if not horizon.pooled:
        return [by_period], np.zeros(len(horizon), dtype=int)
    rounded = []
    for each in by_period.values():
        levels = np.unique(each)
        levels = levels[:: -(-len(levels) // _MOST_THRESHOLDS)]
        rounded.append(levels[np.searchsorted(levels, each, side="right") - 1])
    sets, set_of = np.unique(np.column_stack(rounded), axis=0, return_inverse=True)
    return [dict(zip(by_period, each[:, None], strict=True)) for each in sets], set_of.ravel()
