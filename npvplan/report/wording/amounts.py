"""Spells estimated sums of money: rounded to what their intervals support, and as profit where the costs are gains."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from npvplan.evidence.paired import Interval
from npvplan.report.wording.numbers import money
from npvplan.result import Setting, Verdict


def rounding_step(intervals: Iterable[Interval]) -> float:
    """Returns the power of ten of which the narrowest interval's half holds 30 to 300, or 0 if none has a width."""
    halves = [(high - low) / 2 for low, high in intervals if high - low > 1e-6 * max(abs(low), abs(high), 1e-6)]
    return 10.0 ** (math.floor(math.log10(min(halves) / 30))) if halves else 0.0


@dataclass(frozen=True)
class Amounts:
    """One plan's way to spell money. Its estimates share one step, so that each has one value wherever it stands."""

    currency: str
    step: float = 0.0  # to which an estimate is rounded
    in_profit: bool = False

    @classmethod
    def of(cls, setting: Setting, verdict: Verdict) -> "Amounts":
        """Returns the spelling for a plan."""
        return cls(setting.currency, verdict.rounded_to, setting.in_profit)

    def rounded(self, amount: float) -> float:
        """Rounds an estimate to the step. One that would vanish keeps its first digit."""
        if not self.step:
            return amount
        return round(amount / self.step) * self.step or (
            float(f"{amount:.1g}") if abs(amount) > 1e-6 * self.step else 0
        )

    def about(self, amount: float) -> str:
        """Spells an estimate, such as a gain."""
        return money(self.rounded(amount), self.currency)

    def exact(self, amount: float) -> str:
        """Spells a sum that is not an estimate, such as a bill or a budget."""
        return money(amount, self.currency)

    def interval(self, ends: Interval) -> str:
        """Spells the two ends of an interval."""
        step = self.step
        return " to ".join(self.exact(round(end / step) * step if step else end) for end in ends)

    def parts(self, amounts: Iterable[float]) -> list[float]:
        """Rounds the parts of a sum so that they still add up to it, by rounding the running total."""
        totals = map(self.rounded, accumulate(amounts, initial=0.0))
        return [after - before for before, after in pairwise(totals)]

    @property
    def npv_label(self) -> str:
        """What a strategy's NPV is called."""
        return "NPV of profit" if self.in_profit else "NPV of costs"

    def signed(self, cost: float) -> float:
        """Returns a cost as it is shown under `npv_label`."""
        return -cost if self.in_profit else cost

    def npv(self, cost: float) -> str:
        """Spells a strategy's NPV of costs as it is shown under `npv_label`."""
        return self.about(self.signed(cost))

    def change(self, gain: float) -> str:
        """Says what a gain does, as in "saves $5,000" or "earns $5,000 more"."""
        size = self.about(abs(gain))
        if self.in_profit:
            return f"earns {size} {'more' if gain >= 0 else 'less'}"
        return f"saves {size}" if gain >= 0 else f"costs {size} more"
