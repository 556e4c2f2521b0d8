"""The design of a trial: each record's chance of being picked, so that a trial of some size tells us the most."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from npvplan.caching import memoized
from npvplan.history.joins import folded, key_codes
from npvplan.ledger.backtest import Decisions


@dataclass(frozen=True, eq=False)
class Design:
    """Samples our records with chances in proportion to how much each can move the estimate (Neyman allocation).

    Every array has one entry for each of our records, the warm-up included.
    """

    spread: np.ndarray  # of what a look-up may save on the record. It is 0 where the vendor cannot be asked
    sent: np.ndarray  # whether the record is in the vendor's trial already
    chance: np.ndarray  # with which it was picked for that trial, and 0 if there has been none

    @property
    def unsent(self) -> int:
        """How many records could still be sent."""
        return int(np.sum((self.spread > 0) & ~self.sent))

    def chances(self, records: int) -> np.ndarray:
        """Returns each record's chance of being in the whole trial, once so many more have been sent."""
        if records >= self.unsent:
            return (self.spread > 0).astype(float)

        def at(log_scale: float) -> np.ndarray:
            return np.clip(np.exp(log_scale) * self.spread / self.spread.mean(), self.chance, 1)

        return at(brentq(lambda log_scale: at(log_scale).sum() - self.chance.sum() - records, -40, 40, xtol=1e-4))

    def variance(self, chance: np.ndarray) -> float:
        """Returns the variance of a trial's estimate, as a multiple of that of a trial of every record."""
        asked = self.spread > 0
        return float(np.sum(self.spread[asked] ** 2 / chance[asked]) / np.sum(self.spread**2))


@memoized
def design_of(decisions: Decisions, vendor: str, match: tuple[str, ...]) -> Design:
    """Designs a vendor's trial, or its extension, by our best model's decisions. `match` names our key columns."""
    history = decisions.spec.history
    own, lookups = history.timeline.own, history.lookups.get(vendor)
    askable = key_codes([folded(history.records.keys[name]) for name in match])[:own] >= 0 if match else np.ones(own)
    sent = np.zeros(own, dtype=bool) if lookups is None else lookups.asked(own)
    spread = askable / np.sqrt(np.bincount(history.stratum)[history.stratum])
    return Design(spread, sent, np.full(own, sent.mean()))
