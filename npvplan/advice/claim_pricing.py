"""Prices a signal of any one strength under a vendor's quote: what it saves, and the best way to buy it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.advice.predictor import BestPredictions
from npvplan.caching import memoized
from npvplan.evidence.claimed_effect import BANDS, Effect, effect_of, signal_of
from npvplan.evidence.claimed_signal import ClaimedSignal
from npvplan.evidence.paired import Course, strategies_of
from npvplan.history.history import History
from npvplan.history.lookups import match_codes
from npvplan.ledger.accounts import Bill
from npvplan.ledger.successes import SuccessFee
from npvplan.ledger.units import distinct_keys
from npvplan.scenario.vendors import Vendor


@dataclass(frozen=True, eq=False)
class SimulatedPurchase:
    """One way to buy a simulated signal. Money is a present value."""

    saving: float  # in the cost of mistakes, against what we would do without the vendor
    bill: Bill
    cost: float  # of that bill
    share: float  # of the records that can be looked up
    is_affordable: bool

    @property
    def gain(self) -> float:
        """The saving, net of the bill."""
        return self.saving - self.cost


@dataclass(frozen=True, eq=False)
class ClaimPricing:
    """Lays a vendor's claimed signal on our best predictions, and buys it for all or only where it pays."""

    comparison: Comparison
    name: str
    vendor: Vendor
    base: BestPredictions
    alternative: Course  # what we would do without the vendor
    match: float  # the share of the look-ups that the vendor says it finds
    revealed: int | None = None  # the class whose records the signal names, if it is not a normal one

    @property
    def history(self) -> History:
        """The records that were replayed."""
        return self.comparison.ledger.history

    @property
    def signal(self) -> ClaimedSignal:
        """The simulated data."""
        return signal_of(self.base.after_lookups, self.revealed)

    def effect(self, strength: float) -> Effect:
        """Returns what one strength of that signal does to the decisions."""
        return effect_of(self.base.after_lookups, strength, self.revealed)

    @cached_property
    def _joined(self) -> Course:
        """What the data would be added to: the alternative, unless that ends in a strategy with no predictions."""
        return self.alternative if strategies_of(self.alternative)[-1] == self.base.strategy else self.base.strategy

    @cached_property
    def askable(self) -> np.ndarray:
        """Whether the vendor could be asked about each scored record."""
        return _askable(self.history, self.name, tuple(self.vendor.match))

    def first_period(self, wait: int = 0) -> int:
        """Returns the period of the first delivery, if we sign after waiting so many."""
        phases, model = self.comparison.account(self._joined).phases, self.base.strategy.model
        built = next(phase.start for phase in phases if phase.strategy.model == model)
        return max(wait + self.vendor.price.lead_time, built, self.comparison.ledger.ends_in(self.name))

    @memoized
    def period_weights(self, wait: int) -> np.ndarray:
        """Returns the discount factor of each period in which the data is used, and 0 for the others."""
        horizon = self.comparison.ledger.horizon
        return horizon.between(self.first_period(wait), len(horizon)) * horizon.discounts

    @memoized
    def for_all(self, strength: float, wait: int = 0) -> SimulatedPurchase:
        """Returns the purchase of a look-up for every record."""
        return self._purchase(strength, wait, BANDS - 1)

    @memoized
    def best(self, strength: float, wait: int = 0) -> SimulatedPurchase:
        """Returns the way to buy that gains most, among those that fit the budget if any does."""
        return max(self._ways(strength, wait), key=lambda way: (way.is_affordable, way.gain))

    def is_held_by_budget(self, strength: float) -> bool:
        """Tells whether a way to buy that does not fit the budget would gain more than the best that does."""
        return max(way.gain for way in self._ways(strength, 0)) > self.best(strength).gain

    def _ways(self, strength: float, wait: int) -> Iterator[SimulatedPurchase]:
        yield self.for_all(strength, wait)
        if "targeted" in self.vendor.ways:
            yield from (self._purchase(strength, wait, last) for last in range(BANDS - 1))

    def _purchase(self, strength: float, wait: int, last_band: int) -> SimulatedPurchase:
        """Buys the bands up to the last, and the explored share of the others."""
        ledger, effect = self.comparison.ledger, self.effect(strength)
        horizon, bought = ledger.horizon, np.where(np.arange(BANDS) <= last_band, 1.0, self.vendor.explore)
        savings, cases = _by_band(effect, self.history, self.name, tuple(self.vendor.match))
        saving = self.match * horizon.projected(bought @ savings) @ self.period_weights(wait)
        bill = ledger.bill_for(self.name, self.first_period(wait), *self._units(effect, bought @ cases))
        by_year = self.comparison.account(self._joined).spend_by_year + horizon.schedule.by_year(bill.cash)
        return SimulatedPurchase(
            float(min(saving, self._avoidable)) - self.shortfall,
            bill,
            horizon.schedule.present(bill.cash),
            float((bought @ cases).sum() / (cases.sum() or 1)),
            bool(horizon.affords(by_year, self.comparison.budget)),
        )

    @cached_property
    def _avoidable(self) -> float:
        """The most that any data could still save, given what the strategy already buys."""
        account = self.comparison.account(self._joined)
        return max(account.schedule.present(account.mistakes) - self.comparison.perfect, 0.0)

    @cached_property
    def shortfall(self) -> float:
        """What the data must first make up, if it needs a model that we would not otherwise use."""
        return max(self.comparison.npv(self._joined) - self.comparison.npv(self.alternative), 0.0)

    def _units(self, effect: Effect, cases: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The units billed in each period for looking up so many cases in each batch, and any fee formula's sums."""
        history, price, projected = self.history, self.vendor.price, self.comparison.ledger.horizon.projected
        if price.per == "key":
            return projected(_keys_by_batch(history, self.name, tuple(self.vendor.match))), None
        if not price.is_on_success:
            return projected(cases * (self.match if price.per == "hit" else 1)), None

        def owed(fee: SuccessFee) -> np.ndarray:
            each = fee.if_found(history, self.base.decisions.spec.costs.assume, self.match * self.askable)
            return projected(history.timeline.by_period(each * effect.flagged * history.scored_weight))

        formula_sums = owed(SuccessFee(self.name, price.fee_formula)) if price.fee_formula else None
        return owed(SuccessFee(self.name)), formula_sums


@memoized
def _askable(history: History, vendor: str, match: tuple[str, ...]) -> np.ndarray:
    rows = history.timeline.scored_rows
    if vendor in history.lookups:
        return history.lookups[vendor].askable[rows]
    key = match_codes(history.records, match)
    return np.ones(len(history.scored_weight), dtype=bool) if key is None else key[rows] >= 0


@memoized
def _keys_by_batch(history: History, vendor: str, match: tuple[str, ...]) -> np.ndarray:
    key, asked, timeline = match_codes(history.records, match), _askable(history, vendor, match), history.timeline
    assert key is not None
    parts = key[timeline.scored_rows], timeline.period, history.scored_weight
    keys, periods, cases = (part[asked] for part in parts)
    return distinct_keys(keys, periods, cases, len(timeline.scored))


@memoized
def _by_band(effect: Effect, history: History, vendor: str, match: tuple[str, ...]) -> list[np.ndarray]:
    """What the look-ups would save if all were hits, and how many cases they are, each as band x scored batch."""
    batches, cases = len(history.timeline.scored), history.scored_weight * _askable(history, vendor, match)
    cell = effect.band.astype(np.intp) * batches + history.timeline.period
    return [np.bincount(cell, part, BANDS * batches).reshape(BANDS, batches) for part in (cases * effect.saving, cases)]
