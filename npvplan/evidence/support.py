"""Which strategies the evidence supports: what they add shows a signal, and what they drop is shown not to pay."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.grid import Grid
from npvplan.decision.strategies import Strategy
from npvplan.evidence.paired import PairedTest
from npvplan.evidence.signal import Signals

TIE = 1e-9  # NPVs that differ by less than this share are equal


@dataclass(frozen=True, eq=False)
class SupportTest:
    """Finds the options among the eligible strategies, and those of them that may be chosen.

    The tables are strategy x span, with strategies in the grid's order of preference. The verdict judges one span, the
    whole plan. The roadmap judges many at once, one from each period to the end.
    """

    grid: Grid
    npv: np.ndarray
    model_cost: np.ndarray
    eligible: np.ndarray
    signals: Signals
    paired: PairedTest
    scale: np.ndarray  # each span's margin of error, as a multiple of that in `paired`

    @cached_property
    def _rounding(self) -> np.ndarray:
        return 1e-13 * np.abs(self.npv).max(axis=0)

    @cached_property
    def options(self) -> np.ndarray:
        """The eligible strategies that pass the signal test. All advice is chosen among these."""
        return _options(self.signals, self.eligible.astype(bool).tobytes())

    def tolerance(self, npv: np.ndarray | float) -> np.ndarray:
        """Returns, for each span, the difference from an NPV that still counts as a tie."""
        return TIE * np.abs(npv) + self._rounding

    def lowest(self, among: np.ndarray) -> np.ndarray:
        """Returns, for each span, the index of the cheapest of the marked strategies, or -1 if none is marked."""
        npv = np.where(among, self.npv, np.inf)
        least = npv.min(axis=0)
        return np.where(np.isfinite(least), (npv <= least + self.tolerance(least)).argmax(axis=0), -1)

    def rivals(self, strategy: Strategy) -> Iterator[tuple[str | None, np.ndarray]]:
        """Yields each change that a strategy makes, with the cheapest option in each span that does without it.

        That is each vendor that it adds, each incumbent that it drops or cuts down, and (as None) a costlier model.
        """
        grid, at_hand = self.grid, strategy.vendors | self.grid.incumbents
        for vendor in (purchase.vendor for purchase in strategy.policy.purchases):
            if vendor not in grid.incumbents:
                yield vendor, self.lowest(self.options & grid.within(at_hand - {vendor})[:, None])
        yield from self._keeping_incumbents(strategy)
        cost = self.model_cost[grid.place[strategy]] * (1 - TIE)
        costlier = cost > self.model_cost[grid.place[grid.baseline]]
        if costlier.any():
            cheaper = (self.model_cost < cost) & grid.within(at_hand)[:, None]
            yield None, self.lowest(self.options & cheaper & costlier)

    def _keeping_incumbents(self, strategy: Strategy) -> Iterator[tuple[str, np.ndarray]]:
        grid, at_hand = self.grid, strategy.vendors | self.grid.incumbents
        for vendor in sorted(grid.incumbents - strategy.vendors_for_all):
            yield vendor, self.lowest(self.options & (grid.within(at_hand) & grid.buying_for_all(vendor))[:, None])

    def supported(self, strategy: Strategy) -> np.ndarray:
        """Tells for each span whether the strategy is an option, and beats keeping each incumbent that it drops.

        An incumbent is not cancelled on a test that is too small to be conclusive, so that takes more than luck.
        """
        held = self.options[self.grid.place[strategy]]
        for _, rivals in self._keeping_incumbents(strategy) if held.any() else ():
            held = held & self._beats(strategy, rivals)
        return held

    def _beats(self, strategy: Strategy, rivals: np.ndarray) -> np.ndarray:
        """Tells for each span whether the strategy leads that span's rival, given by index, by more than luck does."""
        own = self.npv[self.grid.place[strategy]]
        lead = self.npv[rivals, np.arange(len(rivals))] - own - self.tolerance(own)
        needed = np.zeros(len(rivals))
        for rival in set(rivals[(lead > 0) & (rivals >= 0)].tolist()):
            needed[rivals == rival] = self.paired.lead_needed(strategy, self.grid.by_preference[rival])
        return (rivals < 0) | (lead > needed * self.scale)


@memoized
def _options(signals: Signals, packed: bytes) -> np.ndarray:
    """An addition needs no signal if no eligible strategy does without it, as when only one model meets a floor.

    `packed` holds the table of who is eligible. It seldom changes with a price, so a search works this out once.
    """
    eligible = np.frombuffer(packed, dtype=bool).reshape(len(signals.grid.place), -1)
    options = eligible.copy()
    for held, strategy in zip(options, signals.grid.by_preference, strict=True):
        for addition in signals.unshown(strategy) if held.any() else ():
            held &= ~eligible[addition.done_without].any(axis=0)
    return options
