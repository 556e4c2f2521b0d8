"""Every kind of finding that the audit can make, with the figures that its message needs."""

from dataclasses import dataclass
from typing import ClassVar

from npvplan.decision.strategies import Strategy


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something about the data that a user should know before trusting the plan."""

    kind: ClassVar[str]  # its name in plan.json
    alarm: ClassVar[bool] = True  # False for a plain note on how the data was used
    is_serious: ClassVar[bool] = False  # whether it makes the call close, if it concerns the choice

    vendors: tuple[str, ...] = ()  # that it concerns, if any
    model: str | None = None  # that it concerns, if any
    subject: str | None = None  # what it is about, if that is not just its vendors or its model

    def undermines(self, strategy: Strategy) -> bool:
        """Tells whether it casts doubt on a strategy. A serious finding about no vendor or model doubts them all."""
        concerns = strategy.vendors.issuperset(self.vendors) and self.model in (None, strategy.model)
        return self.is_serious and concerns


@dataclass(frozen=True, kw_only=True)
class Leak(Finding):
    """One column's values all but give the outcome away."""

    kind, is_serious = "leak", True
    column: str


class LeakingBlanks(Leak):
    """Whether one column is blank all but gives the outcome away."""

    kind = "leaking_blanks"


@dataclass(frozen=True, kw_only=True)
class RecentOutcomes(Finding):
    """Positives drop sharply in the last batches, as they do when outcomes take time to show."""

    kind, is_serious = "recent_outcomes", True
    usual_rate: float
    recent_rate: float
    batches: int
    period: str


@dataclass(frozen=True, kw_only=True)
class BlankOutcomes(Finding):
    """Records of ours, or rows of a vendor's, were left out because they have no outcome."""

    kind = "blank_outcomes"
    records: int


@dataclass(frozen=True, kw_only=True)
class RowsSetAside(Finding):
    """Half of our records were set aside to simulate vendors of rows."""

    kind, alarm = "set_aside", False
    records: int


@dataclass(frozen=True, kw_only=True)
class RandomGaps(Finding):
    """Records with real gaps were set aside, and random gaps made, to simulate vendors of missing values."""

    kind, alarm = "random_gaps", False
    records: int


@dataclass(frozen=True, kw_only=True)
class UndeliveredRows(Finding):
    """A vendor had fewer rows with a known outcome than were ordered."""

    kind = "undelivered_rows"
    delivered: float
    ordered: float


class NothingToBuy(Finding):
    """A vendor of missing values has no gap to fill."""

    kind = "nothing_to_buy"


@dataclass(frozen=True, kw_only=True)
class LowMatchRate(Finding):
    """A vendor finds few of our records."""

    kind = "low_match_rate"
    rate: float


@dataclass(frozen=True, kw_only=True)
class MatchRateByBatch(Finding):
    """A vendor's match rate differs between batches by more than luck explains."""

    kind = "match_rate_by_batch"
    worst: str
    worst_rate: float
    best: str
    best_rate: float


class MatchRateByOutcome(MatchRateByBatch):
    """A vendor's match rate depends on the outcome, as it does in a file put together afterwards."""

    kind, is_serious = "match_rate_by_outcome", True


class NoKnownAt(Finding):
    """A vendor's rows are undated, although our records are dated."""

    kind = "no_known_at"


@dataclass(frozen=True, kw_only=True)
class FewRecords(Finding):
    """A few outsized records bring half of a gain or more."""

    kind, is_serious = "few_records", True
    records: int
    share: float


@dataclass(frozen=True, kw_only=True)
class OneBatch(Finding):
    """One batch brings most of a gain."""

    kind, is_serious = "one_batch", True
    batch: str
    share: float


@dataclass(frozen=True, kw_only=True)
class FadingGain(Finding):
    """A gain is much smaller in the latest third of the batches than before."""

    kind, is_serious = "fading_gain", True
    share_left: float  # 0 if it is gone


class UnpricedRange(Finding):
    """A range changes the records themselves, so the fits at its likely value cannot price its ends."""

    kind, alarm = "unpriced_range", False
