"""Every kind of finding that the audit can make, with the figures that its message needs."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar

from npvplan.decision.strategies import Strategy


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something about the data that a user should know before trusting the plan."""

    kind: ClassVar[str]  # its name in plan.json
    alarm: ClassVar[bool] = True  # False for a plain note on how the data was used
    is_serious: ClassVar[bool] = False  # whether it makes the call close, if it concerns the choice
    doubts_refusal: ClassVar[bool] = False  # whether it makes the call close if its vendor is refused but could pay

    vendors: tuple[str, ...] = ()  # that it concerns, if any
    model: str | None = None  # that it concerns, if any
    subject: str | None = None  # what it is about, if that is not just its vendors or its model

    def undermines(self, strategy: Strategy) -> bool:
        """Tells whether it casts doubt on a strategy. A serious finding about no vendor or model doubts them all."""
        concerns = strategy.vendors.issuperset(self.vendors) and self.model in (None, strategy.model)
        return self.is_serious and concerns

    def excuses(self, strategy: Strategy) -> bool:
        """Tells whether a finding that `doubts_refusal` does not apply to this strategy's refusal."""
        return False


@dataclass(frozen=True, kw_only=True)
class Leak(Finding):
    """One column's values all but give the outcome away."""

    kind, is_serious = "leak", True
    column: str


class LeakingBlanks(Leak):
    """Whether one column is blank all but gives the outcome away."""

    kind = "leaking_blanks"


class PartialLeak(Leak):
    """Some of one column's values leave no doubt of the outcome."""

    kind = "partial_leak"


class OrderedByOutcome(Finding):
    """The place of an undated record in the file gives its outcome away, in all of the file or in a stretch of it."""

    kind, is_serious = "ordered_by_outcome", True


class SortedByColumn(OrderedByOutcome):
    """An undated file is sorted by a column that predicts the outcome. Its subject is the column."""


class TimedByOutcome(OrderedByOutcome):
    """A record's `time` gives its outcome away, as a closing date does. Its subject is the column."""


@dataclass(frozen=True, kw_only=True)
class FewOutcomes(Finding):
    """Too few outcomes are scored for any difference between strategies to be measured."""

    kind, is_serious = "few_outcomes", True
    records: int
    events: int | None  # of those, the ones outside the commonest class. None for a quantity


@dataclass(frozen=True, kw_only=True)
class SpecialCodes(Finding):
    """A column that models see holds numbers far from its others, which they treat as levels of their own."""

    kind, alarm = "special_codes", False
    column: str
    codes: tuple[float, ...]
    share: float


class CodesAsGaps(SpecialCodes):
    """A feature whose gaps are on sale holds special codes, which count as gaps."""


class CodesInDerive(SpecialCodes):
    """A derived column that models see is computed from what look like special codes."""

    kind, alarm, is_serious = "codes_in_derive", True, True


class CodesInMoney(SpecialCodes):
    """A cost, a weight or the quantity to predict is computed from what look like special codes."""

    kind, alarm, is_serious = "codes_in_money", True, True


@dataclass(frozen=True, kw_only=True)
class ResoldRows(Finding):
    """Some of a vendor's rows are records of ours, and were left out."""

    kind = "resold_rows"
    records: int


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


class UnknownOutcomes(BlankOutcomes):
    """Records with no outcome count in the gains and the bills as if they were like the others."""

    kind, alarm = "unknown_outcomes", False


@dataclass(frozen=True, kw_only=True)
class BlanksUnlikeTheRest(Finding):
    """Records with no outcome are said to be like the others, but differ from them in one of our columns."""

    kind, is_serious = "blanks_unlike_the_rest", True
    column: str


class DeclinedRecords(BlankOutcomes):
    """Records with no outcome were turned away by today's rule, and the plan covers only the rest."""

    kind, alarm = "declined_records", False


@dataclass(frozen=True, kw_only=True)
class UnfinishedBatches(Finding):
    """The final batches still wait for outcomes, so they count only for the volume."""

    kind, alarm = "unfinished_batches", False
    first: str
    records: int


@dataclass(frozen=True, kw_only=True)
class FadingScore(Finding):
    """A score ranks the earlier records far better than the later ones, as one does that was fitted on them."""

    kind, is_serious = "fitted_score", True
    since: str
    share_left: float


class TooTimidScore(Finding):
    """A score's probabilities are far less extreme than the outcomes, as they are on a model's own training records."""

    kind, is_serious = "fitted_score", True


@dataclass(frozen=True, kw_only=True)
class PartialScore(Finding):
    """A score is blank for many records, as it is if it ran in shadow, and is priced as if it always would be."""

    kind = "partial_score"
    share: float  # of the records that have it

    def undermines(self, strategy: Strategy) -> bool:
        """It makes its own model look worse, and so doubts the choice of any other."""
        return strategy.model != self.model


class UncheckedKey(Finding):
    """A vendor's key recurs, and `free_rivals: no` leaves out the rival that shows what the key alone is worth."""

    kind, is_serious = "unchecked_key", True


@dataclass(frozen=True, kw_only=True)
class CheapMistake(Finding):
    """A mistake, whose key is the subject, costs less than the right decision, as it does if a sign is reversed."""

    kind, is_serious = "cheap_mistake", True
    right: str  # the key of the right decision
    saving: float  # on average


class Meaning(Enum):
    """What a name in a formula can stand for."""

    COLUMN = auto()
    DERIVED = auto()
    ASSUMPTION = auto()
    BATCH = auto()


@dataclass(frozen=True, kw_only=True)
class TwoMeanings(Finding):
    """A formula reads a name, which is the subject, in one of its two meanings."""

    kind, is_serious = "two_meanings", True
    taken: Meaning
    hidden: Meaning


class UnusedVendor(Finding):
    """No model can use what a vendor sells, so it was not tested. Its subject is the vendor."""

    kind, is_serious = "unused_vendor", True


@dataclass(frozen=True, kw_only=True)
class SampledTrial(Finding):
    """A vendor's gain is measured on the records that were sent, and weighted up to the whole."""

    kind, alarm = "sampled_trial", False
    records: int
    share: float
    by_chance: bool = False  # whether the trial gave each record's probability of being picked


@dataclass(frozen=True, kw_only=True)
class TrialDatesAssumed(Finding):
    """A vendor has no match at one end of the history, so those records count as not sent."""

    kind = "trial_dates_assumed"
    first: str
    last: str


class TrialDrawnByOutcome(Finding):
    """A vendor's matches depend so much on the outcome that they count as a sample which was drawn by outcome."""

    kind, is_serious = "trial_drawn_by_outcome", True


class CrossFittedTrial(Finding):
    """A trial is too short to walk forward in, so each part of it is predicted from the others."""

    kind, alarm = "cross_fitted", False


@dataclass(frozen=True, kw_only=True)
class SmallTrial(Finding):
    """A trial has too few records for some models to learn what the vendor's columns are worth."""

    kind, doubts_refusal = "small_trial", True
    events: int
    needed: int  # by the most demanding of those models
    counted: str  # what an event is, in the plural
    models: tuple[str, ...] = ()
    enough_for: tuple[str, ...] = ()  # the other models that take the vendor

    def excuses(self, strategy: Strategy) -> bool:
        """A strategy is excused if its own model had enough, or if it takes no vendor and another model had."""
        return bool(self.enough_for) and strategy.model not in self.models


@dataclass(frozen=True, kw_only=True)
class TooFewMatches(Finding):
    """A vendor matches so few records that, if they are a sample, nothing can be learnt from it."""

    kind, doubts_refusal = "small_trial", True
    records: int


@dataclass(frozen=True, kw_only=True)
class SentUnlikeTheRest(Finding):
    """The records that were sent differ from the others in one of our columns, even once they are weighted."""

    kind, is_serious, doubts_refusal = "unlike_the_rest", True, True
    column: str


class TrialsApart(Finding):
    """Two vendors' trials share too few records to price both together, or to compare them on the same ones."""

    kind, doubts_refusal = "trials_apart", True


class NearFloor(Finding):
    """The choice is just under a floor, and its subject, a much cheaper strategy, is excluded for little more."""

    kind, is_serious = "near_floor", True


class UnjudgedIncumbent(Finding):
    """Dropping an incumbent looks cheaper, but only on records that cannot show its value."""

    kind, is_serious = "unjudged_incumbent", True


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
    is_declared: bool = False  # whether the scenario says which records were sent
    bills_misses: bool = True  # whether its quote charges for a look-up that finds nothing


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
