"""What the units used in one period cost, at the first year's prices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.scenario import Price


@dataclass(frozen=True, eq=False)
class Tariff:
    """The usage charge under one quote. Its tiers count only the units beyond those that are included."""

    price: Price

    @cached_property
    def each(self) -> np.ndarray:
        """The price of a single unit in each tier, even where the quote is for a thousand."""
        return np.array([tier.each for tier in self.price.unit_tiers]) / self.price.units_priced

    @cached_property
    def edges(self) -> np.ndarray:
        """The last unit of each tier but the top one."""
        return np.array([tier.up_to for tier in self.price.unit_tiers[:-1]], dtype=float)

    @cached_property
    def _base(self) -> np.ndarray:
        """Within each tier, the charge is this plus the units times the tier's price."""
        if not self.price.tiers or self.price.tiers.kind == "volume":
            return np.zeros(len(self.each))
        return np.append(0, np.cumsum(-np.diff(self.each) * self.edges))

    def billable(self, units: np.ndarray) -> np.ndarray:
        """Returns the units beyond those that are included."""
        return np.maximum(units - self.price.included, 0)

    def tier(self, units: np.ndarray) -> np.ndarray:
        """Returns the index of the tier that so many units reach."""
        # A projected 2,500 units can come out as 2500.0000001.
        return np.searchsorted(self.edges * (1 + 1e-10), self.billable(units)) if len(self.edges) else np.zeros((), int)

    def listed(self, units: np.ndarray) -> np.ndarray:
        """Returns the charge by the price list, before the minimum is applied."""
        tier = self.tier(units)
        return self._base[tier] + self.each[tier] * self.billable(units)

    def charge(self, units: np.ndarray) -> np.ndarray:
        """Returns the charge, which is at least the minimum."""
        return np.maximum(self.listed(units), self.price.minimum)

    def above_minimum(self, units: np.ndarray) -> np.ndarray:
        """Returns the part of the charge above the minimum. The minimum itself is a fee of the contract."""
        return self.charge(units) - self.price.minimum

    def extra_charge(self, units: np.ndarray, more: float) -> np.ndarray:
        """Returns what `more` units add to the charge for `units`."""
        return self.charge(units + more) - self.charge(units)

    def slope(self, units: np.ndarray) -> np.ndarray:
        """Returns the rate at which the charge grows with the units, where so many are used."""
        return self.each[self.tier(units)] * (units >= self.price.included) * (self.listed(units) >= self.price.minimum)

    @cached_property
    def kinks(self) -> np.ndarray:
        """The numbers of units at which the charge may change its slope, or jump."""
        paid = self.each > 0
        covered = (self.price.minimum - self._base[paid]) / self.each[paid] if self.price.minimum else []
        return np.concatenate([[0] if self.price.included else [], self.edges, covered]) + self.price.included

    def by_tier(self, units: float) -> list[tuple[float, float]]:
        """Returns the units billed at each unit price, with that price. Both are as quoted, so may be by thousands."""
        billable, tier = float(self.billable(np.array(units))), int(self.tier(np.array(units)))
        quoted, lot = [step.each for step in self.price.unit_tiers], self.price.units_priced
        if self.price.tiers and self.price.tiers.kind == "graduated":
            counts = np.diff([0, *self.edges[:tier], billable]) / lot
            return list(zip(counts.tolist(), quoted, strict=False))
        return [(billable / lot, quoted[tier])]
