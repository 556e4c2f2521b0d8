"""The user's ranges: the strategies at other values of them, where the choice flips, and how they widen a gain."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from npvplan.advice import search
from npvplan.advice.comparison import Comparison
from npvplan.audit.findings import UnpricedRange
from npvplan.caching import memoized
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import Course
from npvplan.evidence.simulation import DRAWS, RangeDraws, luck
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest
from npvplan.scenario import Scenario, Source
from npvplan.scenario.values import Range

_SCAN = 6  # steps from a range's likely value to one of its ends, in the search for flips
_BENDS = 3  # steps to an end at which a range is priced, if it changes the decisions. It divides `_SCAN`
_HALVINGS = 14
_MOST_FLIPS_IN_A_STEP = 3


@dataclass(frozen=True)
class Flip:
    """A value of a range at which the choice changes."""

    at: float
    below: str  # the choice just below it
    above: str


@dataclass(frozen=True)
class Bound:
    """The choice's NPV at each end of a range. Under `all`, every range is at its cheaper end, then at its dearer."""

    key: str
    low: float
    high: float
    flips_at: float | None  # the value nearest to the likely one at which the choice is another
    flips_to: str | None
    values: tuple[float, float, float] | None  # the range itself
    flips: list[Flip] = field(default_factory=list)  # all of them, from the low end
    choice_at_low: str | None = None
    choice_at_high: str | None = None
    loses_at: list[float] = field(default_factory=list)  # the ends at which the best free option beats the advice


def unpriced_ranges(history: History, source: Source) -> list[UnpricedRange]:
    """Returns the ranges that change the records themselves, which the fits at their likely values cannot price."""
    keys = (f"assume.{name}" for name in history.spec.record_assumptions)
    return [UnpricedRange(subject=key) for key in keys if key in source.ranges()]


@dataclass(frozen=True, eq=False)
class Ranges:
    """Prices the strategies at other values of the ranges. It reuses the fits at the likely values, and makes none."""

    comparison: Comparison
    source: Source
    revalued: Callable[[Scenario], Backtest]  # the same forecasts under other figures, kept for later what-ifs

    @cached_property
    def by_key(self) -> dict[str, Range]:
        """The ranges that can move our own costs."""
        skipped = {finding.subject for finding in unpriced_ranges(self.comparison.ledger.history, self.source)}
        found = self.source.ranges().items()
        return {key: ends for key, ends in found if key not in skipped and not key.startswith(self._unread)}

    @cached_property
    def _unread(self) -> tuple[str, ...]:
        """The beginnings of the keys that no strategy's cost reads: other parties' costs, claims and trials."""
        ledger = self.comparison.ledger
        claimed = (f"vendors.{name}." for name in ledger.tariffs if name not in ledger.history.spec.vendors)
        blocks = (f"vendors.{name}.{block}." for name in ledger.tariffs for block in ("claims", "trial_price"))
        return "perspectives.", *claimed, *blocks

    def at(self, values: Mapping[str, float], is_kept: bool = False) -> Comparison:
        """Returns the comparison with some ranges at these values, and the rest at their likely ones."""
        # The scenario takes a rate above 1 only if it is written as a percentage.
        written = {k: f"{100 * v!r}%" if k.endswith(("discount", "rises")) else v for k, v in values.items()}
        scenario = self.source.changed(written).scenario()
        for name, vendor in scenario.vendors.items():
            if not vendor.current and all(key.startswith(f"vendors.{name}.price.") for key in values):
                return self.comparison.repriced({name: vendor.price})
        return Comparison.of(scenario, self.revalued(scenario)) if is_kept else self.comparison.with_scenario(scenario)

    @memoized
    def _kept(self, key: str, value: float) -> Comparison:
        return self.comparison if value == self.by_key[key].likely else self.at({key: value}, is_kept=True)

    @cached_property
    def ends(self) -> dict[str, tuple[Comparison, Comparison]]:
        """The comparison at each range's low end, and at its high end."""
        return {key: (self._kept(key, ends.low), self._kept(key, ends.high)) for key, ends in self.by_key.items()}

    def _scan(self, key: str, end: float) -> list[float]:
        return np.linspace(self.by_key[key].likely, end, _SCAN + 1).tolist()

    @memoized
    def _knots(self, key: str, end: float) -> list[float]:
        """The values on the way to an end between which figures are interpolated.

        Data is worth most at middling costs, so the ends alone would miss it where a range changes the decisions.
        """
        bends = self._kept(key, end).ledger.backtest.spec != self.comparison.ledger.backtest.spec
        return self._scan(key, end)[_SCAN // _BENDS :: _SCAN // _BENDS] if bends else [end]

    @cached_property
    def _draws(self) -> RangeDraws:
        return RangeDraws.of(len(self.by_key))

    def _shifts(self, figure: Callable[[Comparison], float]) -> np.ndarray:
        """How far each range moves a figure, as range x draw."""
        likely, shifts = figure(self.comparison), np.zeros((len(self.by_key), DRAWS))
        for place, (key, ends) in enumerate(self.by_key.items()):
            knots = (self._knots(key, end) for end in (ends.low, ends.high))
            sides = [[figure(self._kept(key, value)) - likely for value in side] for side in knots]
            shifts[place] = self._draws.shift(place, sides)
        return shifts

    @cached_property
    def _stakes(self) -> np.ndarray:
        """The avoidable cost in each draw, as a multiple of that at the likely values. Luck grows with it."""
        shift = self._shifts(lambda at: at.material).sum(axis=0)
        return np.maximum(1 + shift / (self.comparison.material or np.inf), 0)

    def gain_shifts(self, course: Course, over: Course) -> np.ndarray:
        """Returns range x draw: how far each range moves what one course of action saves against another."""
        return self._shifts(lambda at: at.npv(over) - at.npv(course))

    def luck(self, course: Course, over: Course) -> np.ndarray:
        """Returns the draws of the sample's luck in that saving."""
        paired = self.comparison.paired
        return paired.half_width(course, over) * luck(paired.observations(course, over)) * self._stakes

    def gains(self, course: Course, over: Course) -> np.ndarray:
        """Returns the draws of that saving, given both the luck of the sample and the ranges."""
        gain = self.comparison.npv(over) - self.comparison.npv(course)
        return gain + self.luck(course, over) + self.gain_shifts(course, over).sum(axis=0)

    @memoized
    def affords(self, course: Course) -> np.ndarray:
        """Tells for each draw whether a course of action stays within the budget."""
        if self.comparison.budget is None or not self.by_key:
            return np.full(DRAWS, self.comparison.affords(course))

        def overspend(at: Comparison) -> float:
            assert at.budget is not None
            return float(np.max(at.account(course).spend_by_year - at.budget * (1 + 1e-9)))

        return overspend(self.comparison) + self._shifts(overspend).sum(axis=0) <= 1e-9

    def bounds(self, advice: Course) -> list[Bound]:
        """Prices the choice at the ends of each range and of all together, and finds where it flips."""
        choice, found, cheaper, dearer = self.comparison.choice, [], {}, {}
        for key, ends in self.by_key.items():
            low, high = (end.npv(choice) for end in self.ends[key])
            cheaper[key], dearer[key] = (ends.low, ends.high) if low <= high else (ends.high, ends.low)
            down, up = (list(self._flips(key, end)) for end in (ends.low, ends.high))
            flips = [*(Flip(at, to, since) for at, since, to in reversed(down)), *(Flip(*flip) for flip in up)]
            nearest = min([*down[:1], *up[:1]], key=lambda flip: abs(flip[0] - ends.likely), default=(None,) * 3)
            at_low, at_high = (end.choice.id for end in self.ends[key])
            values = ends.low, ends.likely, ends.high
            losing = [end for end, at in zip(values[::2], self.ends[key], strict=True) if _loses(at, advice)]
            found.append(Bound(key, low, high, nearest[0], nearest[2], values, flips, at_low, at_high, losing))
        if found:
            least, most = self.at(cheaper), self.at(dearer)
            found.append(
                Bound("all", least.npv(choice), most.npv(choice), None, None, None, [], least.choice.id, most.choice.id)
            )
        return found

    def _at_value(self, key: str, value: float) -> Comparison:
        ends = self.by_key[key]
        is_kept = value in (ends.likely, *self._knots(key, ends.low), *self._knots(key, ends.high))
        return self._kept(key, value) if is_kept else self.at({key: value})

    @memoized
    def _choice_at(self, key: str, value: float) -> Strategy:
        return self._at_value(key, value).choice

    def _flips(self, key: str, end: float) -> Iterator[tuple[float, str, str]]:
        """Each value at which the choice changes on the way from the likely value to an end, from what and to what."""
        for near, far in pairwise(self._scan(key, end)):
            found = 0
            while (since := self._choice_at(key, near)) != self._choice_at(key, far):
                found += 1
                near = self._next_flip(key, near, far, is_last=found == _MOST_FLIPS_IN_A_STEP)
                yield near, since.id, self._choice_at(key, near).id

    def _next_flip(self, key: str, near: float, far: float, is_last: bool) -> float:
        """A value just past a flip. Near a tie the choice can flicker, so the last flip is to the choice at `far`."""
        since, target = self._choice_at(key, near), self._choice_at(key, far)

        def still_leads(value: float) -> bool:
            at = self._at_value(key, value)
            return at.npv(since) <= at.npv(target)

        def is_before(value: float) -> bool:
            return self._choice_at(key, value) != target if is_last else self._choice_at(key, value) == since

        # As a rule the choice flips where the two NPVs cross, and that is found without pricing every other strategy.
        before, after = search.bisect(still_leads, near, far, _HALVINGS)
        return (
            after if is_before(before) and not is_before(after) else search.bisect(is_before, near, far, _HALVINGS)[1]
        )


def _loses(at: Comparison, advice: Course) -> bool:
    free = at.npv(at.best_free)
    return at.is_eligible(at.best_free) and at.npv(advice) > free + at.tolerance(free)
