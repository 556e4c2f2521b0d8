"""The verdict's first step: does each thing that a strategy adds improve the predictions? No price enters this."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.grid import Grid
from npvplan.decision.strategies import Purchase, Strategy
from npvplan.evidence.improvement import Measure, Side, improvement
from npvplan.evidence.paired import LEVEL
from npvplan.ledger.backtest import Backtest

_SAVING_PER_SCORE = 4  # a vendor cuts the cost of mistakes by one to two times the share by which it cuts the score
_IN_COMPANY = 2.0  # the hurdle for a vendor that shows no signal until another is beside it
_LEFT_BY_THE_KEY = 0.005  # of the score: so much of a customer's habit can escape the key's past outcomes


@dataclass(frozen=True)
class Signal:
    """The test of one addition, by the predictions and actions without it and with it."""

    without: Side
    with_it: Side
    level: float
    is_lookup: bool = False
    allowance: float = 0.0  # the share of an improvement's measure that does not count
    hurdle: float = 1.0  # the multiple of the usual margin of error that it must pass

    @property
    def _is_scorable(self) -> bool:
        return self.without.is_scorable and self.with_it.is_scorable

    def _strength(self, measure: Measure) -> float:
        return improvement(self.without, self.with_it, measure).strength(self.level, self.allowance) / self.hurdle

    @cached_property
    def strength(self) -> float:
        """The improvement as a multiple of what luck could explain, by a proper score or by the cost of mistakes.

        A look-up must improve the predictions, of all the records or of those with the most at stake. A model, or more
        rows, may also earn its place by acting better on predictions that rank no better.
        """
        if not self._is_scorable:
            return self._strength(Measure.REGRET)
        if (by_score := self._strength(Measure.SCORE)) > 1:
            return by_score
        return max(by_score, self._strength(Measure.SCORE_BY_STAKE if self.is_lookup else Measure.REGRET))

    @property
    def is_shown(self) -> bool:
        """Whether the improvement is more than luck explains."""
        return self.strength > 1

    @property
    def most_saved(self) -> float:
        """The largest share of the avoidable cost that it could save, going by the score. Only look-ups have one."""
        if not (self.is_lookup and self._is_scorable):
            return math.inf
        return _SAVING_PER_SCORE * improvement(self.without, self.with_it, Measure.SCORE_BY_STAKE).most_share


@dataclass(frozen=True)
class Addition:
    """Something in a strategy that must show a signal: a new vendor, a dearer model, or a key's past outcomes."""

    vendor: str | None  # None for the model, or for the key
    signal: Signal
    done_without: np.ndarray  # the mask of the strategies that do without it, and add nothing else
    is_key: bool = False


@dataclass(frozen=True, eq=False)
class Signals:
    """The signal tests of every strategy in a backtest."""

    backtest: Backtest
    free_models: frozenset[str]  # those that cost no more than the baseline's
    meets_floors: Callable[[Strategy], bool]

    @property
    def grid(self) -> Grid:
        """The grid of strategies."""
        return self.backtest.grid

    @memoized
    def unshown(self, strategy: Strategy) -> tuple[Addition, ...]:
        """Returns a strategy's additions that show no signal."""
        return tuple(addition for addition in self._additions(strategy) if not addition.signal.is_shown)

    def _additions(self, strategy: Strategy) -> Iterator[Addition]:
        grid, at_hand = self.grid, strategy.vendors | self.grid.incumbents
        for vendor in sorted(strategy.vendors - grid.incumbents):
            yield Addition(vendor, self.of_vendor(strategy, vendor), grid.within(at_hand - {vendor}))
        if strategy.model not in self.free_models and (signal := self.of_model(strategy)):
            yield Addition(None, signal, grid.within(at_hand) & self.with_free_model)
        if (parent := grid.parent_of(strategy.model)) != strategy.model:
            plain = replace(strategy, model=parent)
            signal = self._between(self._tested(parent, strategy), self._tested(strategy.model, strategy), LEVEL)
            yield Addition(None, signal, np.arange(len(grid.place)) == grid.place[plain], is_key=True)

    @cached_property
    def with_free_model(self) -> np.ndarray:
        """The mask of the strategies whose model costs no more than the baseline's."""
        return np.array([strategy.model in self.free_models for strategy in self.grid.by_preference])

    @cached_property
    def _by_purchases(self) -> dict[tuple[str, frozenset[Purchase]], Strategy]:
        return {(s.model, frozenset(s.policy.purchases)): s for s in reversed(self.grid.by_preference)}

    def _tested(self, model: str, like: Strategy) -> Strategy:
        """A model's strategy with the same data as another, bought for all where it may be, or else with no data."""
        return self._by_purchases.get((model, frozenset(like.policy.purchases))) or self.grid.plainest(model)

    def _side(self, strategy: Strategy) -> Side:
        return Side(self.backtest.decisions[strategy], frozenset(strategy.policy.targeted_vendors))

    @memoized
    def of_vendor(self, strategy: Strategy, vendor: str) -> Signal:
        """Tests what a vendor adds to a strategy's model and its other data.

        Where the vendor's key recurs, even random numbers tell one customer from another. So both sides are then given
        the key's past outcomes. Each partner gives a vendor one more chance to pass by luck, so one that fails alone
        must pass by a wider margin. One that passes alone need add nothing to the rest of a waterfall, since it may
        spare their bills.
        """
        grid = self.grid
        model = grid.history_rivals.get(strategy.model, strategy.model) if vendor in grid.recurring else strategy.model
        alone = strategy.keeping(grid.incumbents | {vendor})
        if len(strategy.policy.targeted_vendors) > 1 and vendor in strategy.policy.targeted_vendors:
            only_step = self.of_vendor(strategy.keeping(strategy.vendors_for_all | {vendor}), vendor)
            if only_step.is_shown:
                return only_step
        choices = self._tested(model, strategy), self._tested(model, alone), strategy
        tested = next(choice for choice in choices if vendor in choice.vendors)
        tested = tested if vendor in grid.overlaid(tested) else grid.first_layer(tested)
        if vendor in tested.policy.targeted_vendors:
            without = Side(self.backtest.decisions[tested], frozenset(tested.policy.targeted_vendors) - {vendor})
        elif grid.overlaid(tested) == {vendor}:
            without = Side(self.backtest.controls[tested])
        else:
            without = self._side(tested.keeping(tested.vendors - {vendor}))
        is_lookup, training = vendor in self.backtest.history.lookups, grid.models[tested.model].training
        ours = grid.training_of(tested, training).features if is_lookup and training else ()
        sides = replace(without, beside=ours), replace(self._side(tested), beside=ours)
        allowance = _LEFT_BY_THE_KEY if vendor in grid.recurring and grid.key_names else 0.0
        signal = Signal(*sides, LEVEL / len(grid.vendors), is_lookup, allowance)
        if alone == strategy or (by_itself := self.of_vendor(alone, vendor)).is_shown:
            return signal
        if without.history is not signal.with_it.history:
            return by_itself  # the two sides learnt from different records, which could pass for a signal
        return replace(signal, hurdle=_IN_COMPANY)

    @memoized
    def of_model(self, strategy: Strategy) -> Signal | None:
        """Tests a strategy's model against the free model that errs least with the same data, if there is one.

        A free model that is ready later, or that needs an incumbent which the strategy drops, cannot stand in for it.
        """
        grid, own = self.grid, self._tested(strategy.model, strategy)
        build, costs = grid.build_of(own.model), grid.model_costs
        others = (name for name in grid.models if name in self.free_models and grid.build_of(name) != build)
        in_time = (name for name in others if costs[name].lead_time <= costs[own.model].lead_time)
        rivals = (self._tested(name, own) for name in in_time if grid.models[name].needs <= strategy.vendors_for_all)
        if (rival := min(filter(self.meets_floors, rivals), key=self._regret, default=None)) is None:
            return None
        return self._between(rival, own, LEVEL / max(len(set(map(grid.build_of, grid.models)) - self.free_models), 1))

    def _between(self, rival: Strategy, own: Strategy, level: float) -> Signal:
        """Tests one model against another. A trial holds few records, so their first layers may speak for them."""
        pairs = [(rival, own)]
        firsts = self.grid.first_layer(rival), self.grid.first_layer(own)
        if firsts[0].vendors == firsts[1].vendors:
            pairs.insert(0, firsts)
        signals = (Signal(self._side(one), self._side(other), level) for one, other in dict.fromkeys(pairs))
        return max(signals, key=lambda signal: signal.strength)

    @memoized
    def _regret(self, strategy: Strategy) -> float:
        """The mean avoidable cost of a case, if every look-up is made."""
        own = self._side(strategy).mean(Measure.REGRET)
        if (control := self.backtest.controls.get(strategy)) is None:
            return own
        return self._regret(self.grid.first_layer(strategy)) + own - Side(control).mean(Measure.REGRET)
