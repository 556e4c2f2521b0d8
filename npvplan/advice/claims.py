"""What a vendor's claim would be worth on our records, the least claim that pays, and what a trial measured."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from npvplan.advice.claim_pricing import ClaimPricing, SimulatedPurchase
from npvplan.advice.comparison import Comparison
from npvplan.advice.predictor import best_predictions
from npvplan.audit.matching import match_rates
from npvplan.errors import UserError
from npvplan.evidence.accuracy import accuracy_of, measured_gain
from npvplan.evidence.improvement import Side
from npvplan.evidence.paired import Course, Interval, strategies_of
from npvplan.scenario.claims import ClaimMeasure, Claims
from npvplan.scenario.values import Range
from npvplan.scenario.vendors import Vendor

_CURVE_POINTS = 12
_PAST_THE_LAST = 1.25  # the curve runs to this multiple of the high claim, or of the break-even


class Obstacle(StrEnum):
    """Something other than the price that limits what a claim can bring, or what its figures can say."""

    DELIVERS_AFTER_PLAN = "delivers_after_plan"
    FLOORS_UNMET = "floors_unmet"  # no option meets the floors, and the figures do not say whether the data would
    OVER_BUDGET = "over_budget"  # no way of buying fits the budget
    HELD_BY_BUDGET = "held_by_budget"  # the best way of buying does not
    NEEDS_MODEL = "needs_model"  # the data must first make up for a model that we would not otherwise use


@dataclass(frozen=True)
class ClaimPoint:
    """What one size of claim would bring, if it were true."""

    claim: float
    worth: float  # the most to pay in all
    gain: float  # net of the quote, by the best way of buying


@dataclass(frozen=True)
class Measured:
    """What the vendor's data really did, in the terms of its claim."""

    gain: float  # on the records that it matched
    interval: Interval  # at 90%
    match: float | None
    model: str  # on which it was measured
    is_like_for_like: bool  # whether that was beside the same other vendors as the claim


@dataclass(frozen=True)
class ClaimValue:
    """What a vendor's claim would be worth. All but `measured` rests on the vendor's word."""

    measure: ClaimMeasure
    claimed: Range
    match: float
    model: str  # on whose predictions the signal is laid
    accuracy: float  # of those predictions: their out-of-time AUC, or their root mean squared error
    worth: Range  # the most to pay in all, at each end of the claim
    gain: Range  # net of the quote, by the best way of buying
    break_even: float | None  # the least claim that pays for the quote. None if not even perfect data would
    break_even_for_all: float | None  # the same if every record must be looked up
    share_looked_up: float  # by the best way of buying, at the likely claim
    worth_by_shape: Interval | None  # two classes: the least and most that the likely claim is worth, by its shape
    obstacle: Obstacle | None
    curve: list[ClaimPoint]
    measured: Measured | None = None  # given once there is data from the vendor

    @property
    def fits_budget(self) -> bool:
        """Whether any way of buying does."""
        return self.obstacle is not Obstacle.OVER_BUDGET


@dataclass(frozen=True, eq=False)
class Claim:
    """One vendor's claim. Figures are worked out at the signal's own strengths, and interpolated between them."""

    pricing: ClaimPricing
    claims: Claims
    accuracy: float

    @classmethod
    def of(cls, comparison: Comparison, advice: Course, name: str, vendor: Vendor) -> "Claim":
        """Sets a claim against our best predictions without the vendor, and refuses one that cannot be true."""
        alternative = advice if vendor.is_claimed else comparison.best_without(name)
        base = best_predictions(comparison, strategies_of(alternative)[-1], name)
        claims, key = vendor.claims, f"vendors.{name}.claims"
        assert claims is not None
        if base is None:
            message = "a claim is a gain over our own predictions, and no model makes any without this vendor."
            raise UserError(f"{message} Add a `learner` with `cost_sensitive: threshold`.", key)
        if (ours := accuracy_of(Side(base.after_lookups))) is None:
            raise UserError("the scored records all have one outcome, so they have no AUC. Add more history.", key)
        if claims.auc_gain and ours.value + claims.auc_gain.high > 1 + 1e-9:
            room = int(1000 * (1 - ours.value)) / 1000
            raise UserError(
                f"the model {base.strategy.model!r} already has an AUC of {ours.value:.3f}, so a gain of "
                f"{claims.auc_gain.high:g} would take it past 1. Claim at most {room:g}.",
                f"{key}.auc_gain",
            )
        return cls(ClaimPricing(comparison, name, vendor, base, alternative, claims.match), claims, ours.value)

    def _ladder(self, is_enough: Callable[[float, float], bool]) -> tuple[list[float], list[float]]:
        """The strengths and their claims, from the weakest up to the first that is enough."""
        signal, strengths, claims = self.pricing.signal, [0.0], [0.0]
        for strength in signal.STRENGTHS[1:]:
            if is_enough(strengths[-1], claims[-1]):
                break
            if (claim := signal.claim(strength)) > claims[-1]:  # on few records, the weakest may add nothing
                strengths.append(strength)
                claims.append(claim)
        return strengths, claims

    def at(self, claims: np.ndarray, figure: Callable[[float], float]) -> np.ndarray:
        """Returns a figure at each of some claims, given what it is at any strength of the signal."""
        strengths, known = self._ladder(lambda _, claim: claim >= claims.max())
        return np.interp(claims, known, list(map(figure, strengths)))

    def worth(self, claims: np.ndarray) -> np.ndarray:
        """Returns the most to pay in all, if each of these claims were true."""
        return np.maximum(self.at(claims, lambda strength: self.pricing.for_all(strength).saving), 0)

    def gain(self, claims: np.ndarray, wait: int = 0) -> np.ndarray:
        """Returns what the best way of buying would gain at the quote, after waiting so many periods to sign."""
        return self.at(claims, lambda strength: self.pricing.best(strength, wait).gain)

    @cached_property
    def _likely_strength(self) -> float:
        """The strength that is nearest to the likely claim."""
        strengths, claims = self._ladder(lambda _, claim: claim >= self.claims.gain.likely)
        return strengths[int(np.argmin(np.abs(np.array(claims) - self.claims.gain.likely)))]

    @property
    def likely_purchase(self) -> SimulatedPurchase:
        """The best way of buying at that strength."""
        return self.pricing.best(self._likely_strength)

    @cached_property
    def obstacle(self) -> Obstacle | None:
        """The gravest one, if there is any."""
        pricing = self.pricing
        if not pricing.period_weights(0).any():
            return Obstacle.DELIVERS_AFTER_PLAN
        if pricing.comparison.floors_missed(strategies_of(pricing.alternative)[-1]):
            return Obstacle.FLOORS_UNMET
        if not self.likely_purchase.is_affordable:
            return Obstacle.OVER_BUDGET
        if pricing.is_held_by_budget(self._likely_strength):
            return Obstacle.HELD_BY_BUDGET
        return Obstacle.NEEDS_MODEL if pricing.shortfall > pricing.comparison.material else None

    def _worth_by_shape(self, likely: np.ndarray) -> Interval | None:
        """A gain in AUC may come from anywhere. At the extremes, the data names only positives, or only negatives."""
        if not self.pricing.base.decisions.spec.costs.costs.has_two_classes:
            return None
        shapes = [self, *(replace(self, pricing=replace(self.pricing, revealed=one)) for one in (0, 1))]
        worths = [float(shape.worth(likely)[0]) for shape in shapes]
        return min(worths), max(worths)

    @property
    def likely_bill(self) -> float:
        """The present value of what the best way of buying would pay, at the likely claim."""
        return float(self.at(np.array([self.claims.gain.likely]), lambda strength: self.pricing.best(strength).cost)[0])

    def _break_even(self, purchase: Callable[[float], SimulatedPurchase]) -> float | None:
        strengths, claims = self._ladder(lambda strength, _: purchase(strength).gain >= 0)
        gains = [purchase(strength).gain for strength in strengths[-2:]]
        pays = gains[-1] >= 0 and purchase(strengths[-1]).is_affordable and self.pricing.period_weights(0).any()
        return float(np.interp(0, gains, claims[-2:])) if pays else None

    @cached_property
    def value(self) -> ClaimValue:
        """Every figure of the claim."""
        pricing, claimed = self.pricing, self.claims.gain
        ends, break_even = np.array([claimed.low, claimed.likely, claimed.high]), self._break_even(pricing.best)
        most = 1 - self.accuracy if self.claims.auc_gain else 1.0
        top = min(_PAST_THE_LAST * max(claimed.high, break_even or 0.0) or most, most)
        points = np.unique([*np.linspace(0, top, _CURVE_POINTS + 1), *ends, break_even or 0.0])
        return ClaimValue(
            measure=self.claims.measure,
            claimed=claimed,
            match=self.claims.match,
            model=pricing.base.strategy.model,
            accuracy=self.accuracy,
            worth=Range(*self.worth(ends).tolist()),
            gain=Range(*self.gain(ends).tolist()),
            break_even=break_even,
            break_even_for_all=self._break_even(pricing.for_all),
            share_looked_up=float(self.at(ends[1:2], lambda strength: pricing.best(strength).share)[0]),
            worth_by_shape=self._worth_by_shape(ends[1:2]),
            obstacle=self.obstacle,
            curve=list(map(ClaimPoint, points.tolist(), self.worth(points).tolist(), self.gain(points).tolist())),
            measured=None if pricing.vendor.is_claimed else self._measured(),
        )

    def _measured(self) -> Measured | None:
        """Measures the vendor as the signal test does, on the claim's own model if that takes it."""
        comparison, name, base = self.pricing.comparison, self.pricing.name, self.pricing.base.strategy
        buyers, beside = [s for s in comparison.ranking if name in s.vendors], base.vendors | {name}
        for buyer in sorted(
            buyers, key=lambda s: (s.model != base.model, s.vendors != beside, s.vendors_for_all != beside)
        ):
            signal = comparison.signals.of_vendor(buyer, name)
            if (history := signal.with_it.history) is not signal.without.history:
                continue
            hit = history.lookups[name].hit[history.timeline.scored_rows]
            if found := measured_gain(signal.without, signal.with_it, hit):
                is_alike = (
                    buyer.vendors == beside and signal.with_it.decisions is comparison.ledger.backtest.decisions[buyer]
                )
                rate = match_rates(comparison.ledger.history, name).overall
                return Measured(*found, rate, buyer.model, is_alike or beside == {name})
        return None
