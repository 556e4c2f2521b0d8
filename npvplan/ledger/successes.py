"""What a vendor that is paid per true positive is owed for each record, should the record be flagged."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from npvplan.errors import UserError, at_key
from npvplan.history.history import History
from npvplan.history.trials import TrialHistory, sampled_hit_rate
from npvplan.scenario import Formula


@dataclass(frozen=True)
class SuccessFee:
    """A vendor's fee for a true positive, before `each` multiplies it. Without a formula it is 1, so it counts them."""

    vendor: str
    formula: Formula | None = None

    def if_flagged(self, history: History, assume: Mapping[str, float]) -> np.ndarray:
        """Returns the fee for flagging one case of each scored record. It is 0 unless that is a positive and a hit."""
        return self.if_found(history, assume, _found(history, self.vendor)[history.timeline.scored_rows])

    def if_found(self, history: History, assume: Mapping[str, float], found: np.ndarray) -> np.ndarray:
        """Returns the same, given each scored record's chance of being a hit."""
        rows, owed = history.timeline.scored_rows, (history.scored_outcome == 1) * found
        if self.formula is None:
            return owed
        scope = history.scope(rows, {**assume, "period": history.timeline.period.astype(float)})
        with at_key(f"vendors.{self.vendor}.price.each"):
            fee = np.where(owed > 0, scope.numbers(self.formula), 0.0)
            if not (has_value := np.abs(fee) < 1e30).all():
                raise UserError(
                    f"this fee has no value for {scope.record_name(int(np.argmin(has_value)))}: it reads a blank, or "
                    "divides by zero. Mend the record, or write `a if blank(column) else b`."
                )
            if (fee < 0).any():
                record = scope.record_name(int(np.argmax(fee < 0)))
                raise UserError(f"this fee is negative for {record}. Mend the record, or write `max(0, ...)`.")
        return owed * fee


def _found(history: History, vendor: str) -> np.ndarray:
    """Whether the vendor has a hit for each of our records. For a positive that was not sent, it is the chance."""
    if isinstance(history, TrialHistory):
        return _found(history.whole, vendor)[history.rows]
    lookups, own = history.lookups[vendor], history.timeline.own
    chance = sampled_hit_rate(history, vendor, outcome=1) if lookups.is_sampled else 0.0
    return lookups.askable[:own] * np.where(lookups.asked(own), lookups.hit[:own], chance)
