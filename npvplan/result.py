"""The one typed result, which saves to plan.json and loads from it. The terminal, the page and the workbook read it.

Money is a present value unless a field says otherwise, and periods count from 0. A section that holds only figures is
defined beside the code that works it out. The sections here also hold sentences, which are for showing: code that needs
to know why reads the status beside the sentence.
"""

import datetime
import json
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from npvplan.advice.bridge import BridgeStep, Spending
from npvplan.advice.claims import ClaimValue
from npvplan.advice.columns import ColumnValue
from npvplan.advice.comparison import Exclusion
from npvplan.advice.floors import FloorCost, TradeOff
from npvplan.advice.flow import WaterfallFlow
from npvplan.advice.groups import Group
from npvplan.advice.impact import Impact
from npvplan.advice.models import ModelAdvice
from npvplan.advice.positions import VendorStatus
from npvplan.advice.prices import AmountCurve, Demand
from npvplan.advice.ranges import Bound
from npvplan.advice.readings import Question
from npvplan.advice.sensitivity import SweepResult, SweepRow, Winner
from npvplan.advice.targeting import Targeting
from npvplan.advice.to_find_out import Unknown
from npvplan.advice.trials import TrialValue
from npvplan.advice.verdict import Call, MoreData
from npvplan.audit.trials import TrialCoverage
from npvplan.decision.floors import Confusion
from npvplan.errors import UserError, suggest
from npvplan.evidence.paired import Interval
from npvplan.history.history import ClusterKind, FileFacts
from npvplan.ledger.returns import IrrStatus
from npvplan.roadmap.events import EventKind
from npvplan.roadmap.frontier import Frontier, RoadmapStep, Waiting
from npvplan.scenario import CostForm
from npvplan.scenario.names import Names

ROADMAP = "roadmap"  # as `Verdict.advice`
FORMAT = 1  # within a format, a field is never removed or changed, and a new one has a default so that old files load


@dataclass(frozen=True)
class Setting:
    """What a reader needs to know of the scenario in order to read the figures."""

    title: str
    notes: str
    currency: str
    baseline: str
    form: CostForm
    discount: float
    period: str
    per_year: int
    timing: str
    projected: bool
    periods: list[str]  # the name of each period of the plan
    batches: list[str]  # the name of each scored batch
    warm_up: int
    records: int  # scored
    blocks: int
    block_kind: ClusterKind
    budget: list[float] | None  # by plan year
    require: dict[str, float]
    capacity: float | None
    retuned: str | None = None  # the free rival that retunes the baseline, if there is one
    retuned_rule: str | None = None  # if that is a rule: its text, with the cut-offs set on the whole history
    volume: float | None = None  # the mean records in a whole period of the plan
    leaves_out_declined: bool = False  # whether the plan covers only the records that today's rule did not decline
    waterfalls_cut_to: int | None = None  # the most vendors in a waterfall, if a limit left out longer ones
    names: Names = field(default_factory=Names)  # the user's own words
    in_profit: bool = False  # whether today's decisions earn more than they lose, so that the outputs speak of profit


@dataclass(frozen=True)
class Reading:
    """Another way to read an input, under which the answer would be another."""

    question: Question
    key: str  # the scenario key that settles it
    value: str  # what to write there if this reading is the right one, as YAML
    choice: str  # the strategy that is then better
    summary: str  # that strategy, in words
    gain: float | None  # what it then saves against the verdict's choice; None if that is then not eligible
    proven: bool  # whether it would be the choice, and does not only look as if it might pay


@dataclass(frozen=True)
class RoadmapEvent:
    """One thing to do, with its date."""

    period: int
    when: str
    kind: EventKind
    subject: str
    text: str


@dataclass(frozen=True)
class YearSpend:
    """What is spent in one plan year, undiscounted."""

    year: int
    data: float
    model: float
    budget: float | None

    @property
    def total(self) -> float:
        """The spending on data and models together."""
        return self.data + self.model


@dataclass(frozen=True)
class HeldBack:
    """What the budget keeps us from doing."""

    strategy: str  # at which the advice would end if there were no budget
    gain: float  # of that advice over ours
    delays: list[str]  # the vendors with which we would then sign sooner


@dataclass(frozen=True)
class AdvisedRoadmap:
    """The roadmap in brief, where it is materially better than any fixed strategy and so is the advice."""

    summary: str  # its first steps, in words
    next_step: str  # the first one that builds, signs or leaves, with its date
    gain: float  # over the baseline
    interval: Interval  # of the gain, at 90%
    spend_by_year: list[float]  # undiscounted, on data and models
    adds: list[str] = field(default_factory=list)  # what it pays for and the choice does not, in the user's words
    further_interval: Interval | None = None  # of its gain over the choice


@dataclass(frozen=True)
class Verdict:
    """The strategy to take, and how sure that is. Strategies are named by their ids."""

    choice: str  # the best fixed strategy
    call: Call  # of the advice, given the luck of the sample and the user's ranges
    reason: str
    gain: float  # of the choice, over the baseline
    interval: Interval  # of the gain, at 90%
    runner_up: str | None
    lowest: str  # the eligible strategy with the lowest NPV, which may owe that to luck
    more_data: MoreData | None
    compared_with: list[str] = field(default_factory=list)  # the strategies that `reason` sets against the choice
    readings: list[Reading] = field(default_factory=list)  # those that make the call close
    rule: str | None = None  # the rule to use from now on, if the choice is to retune one
    unused_periods: dict[str, int] = field(default_factory=dict)  # by vendor: paid for, but after the horizon
    advice: str | None = None  # the choice, or "roadmap" where that is materially better; None only in an old file
    roadmap: AdvisedRoadmap | None = None  # given if the advice is the roadmap
    material: float | None = None  # the least saving that matters
    p_gain: float | None = None  # the chance that what the advice pays for beats the best free option
    spending: Spending | None = None  # this and `p_gain` are None if the advice pays for nothing new
    bridge: list[BridgeStep] = field(default_factory=list)  # from the baseline to the choice. It adds up to `gain`
    longer_history: TrialValue | None = None  # the value of waiting for more records, if a model is in question
    steps: list[RoadmapEvent] = field(default_factory=list)  # of the advice, whether that is the choice or the roadmap
    years: list[YearSpend] = field(default_factory=list)  # all that the advice spends, on what it keeps or adds
    grounds: list[str] = field(default_factory=list)  # `reason` for a reader who has not seen the scenario
    to_settle: list[str] = field(default_factory=list)  # what to write in the scenario, to settle a doubt
    must_be_settled: bool = False  # whether a doubt about the inputs has to be settled before anything is signed
    held_back: HeldBack | None = None
    floors_needing_it: list[str] = field(default_factory=list)  # those that the best free option misses
    rounded_to: float = 0.0  # the step to which the outputs round an estimate. 0 means not at all


@dataclass(frozen=True)
class CostSplit:
    """The three parts of a strategy's NPV of costs."""

    misprediction: float
    data: float
    model: float

    @property
    def paid(self) -> float:
        """What is spent on data and models."""
        return self.data + self.model


@dataclass(frozen=True)
class PeriodCost:
    """One period's costs, undiscounted. A period past the horizon holds only what a contract still owes."""

    records: float
    misprediction: float
    data: float
    model: float
    upfront: float  # the part of data and model that falls at the period's start, whatever the `timing`
    data_upfront: float  # the part of `upfront` that is data


@dataclass(frozen=True)
class StrategyResult:
    """One strategy's costs, and its gain over the baseline."""

    id: str
    summary: str  # such as "build boosted and buy weather for every record"
    model: str
    npv_cost: float
    cost: CostSplit
    gain: float
    interval: Interval  # of the gain
    p_best: float  # the probability that it truly has the lowest NPV
    feasible: bool  # whether it costs less than the baseline
    eligible: bool  # whether it is within the budget and meets the floors
    excluded: str | None  # why it is not eligible, in words
    irr: float | None
    irr_note: str | None  # why there is no single IRR, in words
    payback: int | None
    bought: dict[str, float]  # the units billed by each vendor over the plan
    precision: float | None
    recall: float | None
    confusion: Confusion | None
    spend_by_year: list[float]  # undiscounted, on data and models
    periods: list[PeriodCost]
    exclusions: list[Exclusion] | None = None  # what `excluded` says; None only in a file too old to hold it
    irr_status: IrrStatus | None = None  # what `irr_note` says
    cross_fitted: bool = False  # whether its vendors' gain comes from cross-fitting inside a trial
    build: str | None = None  # the scenario's model that `model` is, or is a free rival of; None only in an old file
    name: str | None = None  # in the user's words, such as "the boosted model + weather"; None only in an old file

    @property
    def shown_as(self) -> str:
        """What to call it in front of a reader."""
        return self.name or self.id

    @property
    def scenario_model(self) -> str:
        """The key in `Result.models` of the model that the strategy runs on."""
        return self.build or self.model


@dataclass(frozen=True)
class InvoiceLine:
    """One line of an invoice. A fee has no units."""

    text: str
    units: float | None
    each: float | None
    amount: float


@dataclass(frozen=True)
class Invoice:
    """The first period's bill, undiscounted, with the fees paid on signing."""

    strategy: str
    period: int
    lines: list[InvoiceLine]
    total: float


@dataclass(frozen=True)
class Negotiation:
    """Where to open, what to aim for and when to stop, in the unit that carries most of the bill.

    The other terms stay as quoted, and each limit assumes the best way of buying at that price. A figure is None where
    it does not exist, and the rest are in the order `opening <= target <= safe <= walk_away`.
    """

    unit: str  # such as "look-up", "thousand look-ups", "licence year" or "scale on all tiers"
    quote: float  # 1 for a scale
    opening: float | None
    target: float | None
    safe: float | None  # up to here, the gain is proven at every price
    walk_away: float | None  # above this, buying loses on average, or does not fit the budget
    key: str  # what the figures are: "each", a "scale" on every unit price, or the key of a fee such as "licence"


@dataclass(frozen=True)
class RoadmapDeal:
    """A vendor's worth and bill where the roadmap is the advice, and signs later than the choice would, or alone."""

    worth: float
    bill: float


@dataclass(frozen=True)
class VendorAdvice:
    """What to pay one vendor. Outside `negotiation`, a limit is a flat unit price, with other terms as quoted."""

    sells: str
    unit: str  # look-up, hit, key, row, a thousand of them, or true positive
    advice: str  # a few sentences: what to do, and the limits or the reason why there are none
    chosen: bool
    match_rate: float | None  # for rows, the share of the largest order that came
    match_by_batch: dict[str, float]
    match_by_outcome: dict[str, float]
    quoted: float  # the mean listed price of a unit, in the first year
    all_in: float | None  # the whole bill over the units, undiscounted
    best: str  # the best strategy that buys from the vendor, at the quote
    bill: float  # what that strategy pays the vendor
    against: str  # what would be chosen without the vendor
    worth: float  # the most to pay in all
    walk_away: float | None
    targeted_walk_away: float | None
    safe_price: float | None  # up to here, the choice buys at every price and its gain is proven
    demand: list[Demand]
    amounts: list[AmountCurve]
    invoice: Invoice
    status: VendorStatus | None = None  # None only in a file too old to hold it
    coverage: TrialCoverage | None = None  # what its trial covered
    negotiation: Negotiation | None = None  # likewise
    claim: ClaimValue | None = None  # given if the vendor has `claims`
    trial: TrialValue | None = None  # given if there is only a claim, or if the vendor is in question in a close call
    is_claimed: bool = False  # whether there is only a claim. `best` is then the strategy that the data would join
    in_brief: str | None = None  # `advice` for a reader who has not seen the scenario; None only in an old file
    to_settle: str | None = None  # the rest of `advice`: what to write in the scenario for a better answer
    on_roadmap: RoadmapDeal | None = None  # if given, it stands in the outputs for `worth` and `bill`
    is_bridged: bool = False  # whether the choice renews it only until a new model is ready

    def is_in_plan(self, verdict: Verdict) -> bool:
        """Tells whether the advice buys from the vendor, now or later."""
        if verdict.roadmap is None:
            return self.chosen or self.is_bridged
        return self.is_kept_untested or self.status in (VendorStatus.BUY, VendorStatus.LATER, VendorStatus.RENEW)

    @property
    def is_kept_untested(self) -> bool:
        """Whether it is an incumbent about which the plan can say nothing, so that its `worth` means little."""
        return self.chosen and self.status is VendorStatus.UNTESTED


@dataclass(frozen=True)
class Roadmap:
    """The cheapest sequence of strategies, priced as the verdict is."""

    npv_cost: float
    steps: list[RoadmapStep]
    gain: float  # over keeping the baseline
    gain_over_choice: float  # over taking the verdict's choice from the start
    optimal: bool
    note: str | None  # why it may not be the cheapest
    events: list[RoadmapEvent]
    years: list[YearSpend]
    periods: list[PeriodCost]


@dataclass(frozen=True)
class AuditEntry:
    """One finding of the audit."""

    kind: str
    subject: str
    message: str
    alarm: bool = True  # False for a plain note on how the data was used


@dataclass(frozen=True)
class CostFactor:
    """The cost of a miss over that of a false alarm: the mean of the records' ratios, and the ratio of the sums."""

    micro: float | None
    macro: float | None


@with_config(ConfigDict(ser_json_inf_nan="constants"))  # so that a value that is not a number never passes for null
@dataclass(frozen=True)
class Result:
    """Everything that a plan found, as typed, frozen values. It is what plan.json holds.

    Get one from `Plan.result`, or from a saved plan with `Result.load`. The page "Commands and Python" of the docs
    lists the main fields of each section.

    Examples
    --------
    >>> import npvplan
    >>> result = npvplan.plan("scenarios/hospital/hospital.yaml").result
    >>> result.vendors["phone"].chosen
    True
    """

    format: int
    setting: Setting
    verdict: Verdict
    cost_factor: CostFactor | None
    strategies: list[StrategyResult]  # from the lowest `npv_cost`
    vendors: dict[str, VendorAdvice]
    models: dict[str, ModelAdvice]
    targeting: dict[str, Targeting]
    sweep: list[SweepRow]
    winners: list[Winner]
    by_price: SweepResult  # at the scenario's own costs and rate, which the sweep's lists may leave out
    roadmap: Roadmap
    waiting: Waiting
    frontier: Frontier
    bounds: list[Bound]
    aging: dict[str, list[float | None]]  # each model's undiscounted cost of mistakes per record, by scored batch
    floors: list[FloorCost]
    trade_off: TradeOff | None
    groups: list[Group]
    perspectives: dict[str, dict[str, float]]
    perspective_choices: dict[str, str]  # the eligible strategy whose mistakes cost each party the least
    audit: list[AuditEntry]
    waterfall: WaterfallFlow | None = None  # of the choice, or else of the best waterfall that is an option
    to_find_out: list[Unknown] = field(default_factory=list)  # from the one that is worth most
    impact: Impact | None = None  # of the advice on the decisions. A quantity has none
    accuracy: dict[str, float] = field(default_factory=dict)  # of the leading strategies: AUC, or a quantity's RMSE

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Result":
        """Reads a saved result. It needs neither the data nor the scenario, and fits nothing.

        Parameters
        ----------
        path : str or path
            A plan.json, or the folder that holds one.

        Returns
        -------
        Result
            A result equal to the one that was saved. A field that the file is too old to hold has its default.

        Raises
        ------
        UserError
            If the file cannot be read, is not a plan, or is in a later format.

        Examples
        --------
        >>> import npvplan
        >>> plan = npvplan.plan("scenarios/hospital/hospital.yaml")
        >>> plan.save("reports/hospital")
        >>> npvplan.Result.load("reports/hospital/plan.json") == plan.result
        True
        """
        path = Path(path, "plan.json") if Path(path).is_dir() else Path(path)
        try:
            values = json.loads(path.read_bytes())
        except OSError as error:
            raise UserError(f"{path}: the plan cannot be read: {error.strerror}. Check the path.") from None
        except (ValueError, RecursionError):
            raise UserError(f"{path}: this is not JSON. Name a plan.json that `npvplan run` wrote.") from None
        if isinstance(values, dict) and isinstance(written := values.get("format"), int) and written > FORMAT:
            raise UserError(f"{path}: this is in format {written}, and this npvplan reads {FORMAT}. Upgrade npvplan.")
        try:
            return _adapter().validate_python(values)
        except ValidationError as failure:
            first = failure.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the top level"
            raise UserError(
                f"{path}: this is not a whole plan. At {place}: {first['msg']}. Run its scenario again."
            ) from None

    def strategy(self, name: str) -> StrategyResult:
        """Finds one strategy's figures.

        Parameters
        ----------
        name : str
            The strategy's id, such as `verdict.choice`.

        Returns
        -------
        StrategyResult

        Examples
        --------
        >>> import npvplan
        >>> result = npvplan.plan("scenarios/hospital/hospital.yaml").result
        >>> result.strategy(result.verdict.choice).summary
        "keep today's model and buy phone calls only where it pays"
        """
        for strategy in self.strategies:
            if strategy.id == name:
                return strategy
        raise UserError(f"there is no strategy named {name!r}. {suggest(name, (line.id for line in self.strategies))}")


def as_json_values(result: Result) -> dict[str, Any]:
    """Returns a result as the dicts, lists, text and numbers of JSON."""
    return _adapter().dump_python(result, mode="json", warnings="error")


@cache
def _adapter() -> TypeAdapter[Result]:
    return TypeAdapter(Result)


@dataclass(frozen=True)
class Provenance:
    """What made a result. It stays out of plan.json, which is the same however the data was saved."""

    version: str
    scenario: str  # as YAML, with any changes, and files by their bare names
    assumptions: dict[str, str | float]  # the scenario's values, by dotted key
    files: tuple[FileFacts, ...]


@dataclass(frozen=True)
class Concession:
    """A change to one term of a quote, and what it would save us. For what we give, the figures are 0 or less."""

    name: str
    worth: float  # at the quote
    at_target: float | None = None  # the same at the price to aim for, if there is one
    in_unit: float | None = None  # how much more than that price it is worth paying, in the negotiated unit


@dataclass(frozen=True)
class BuyingWay:
    """The best way to buy, from where the one before it ends up to a figure in the negotiated unit."""

    up_to: float
    summary: str


@dataclass(frozen=True)
class QuotedTier:
    """One tier of a quote."""

    volume: str  # in words
    each: float


@dataclass(frozen=True)
class Brief:
    """What to take into one negotiation. It holds our limits, so it is not for the vendor.

    If `vendor.is_claimed`, the thing to negotiate is `vendor.trial`. Then `gain`, `bill` and `worth` rest on the
    vendor's word, `interval` is the gain at the two ends of the claim, `best` is the strategy that the data would join,
    and no `break_even_discount` is worked out.
    """

    title: str
    currency: str
    name: str
    vendor: VendorAdvice
    best: str  # the best use of the vendor, in words
    gain: float  # of that use over the alternative, at the quote
    interval: Interval
    alternative: str  # in words
    alternative_cost: float
    break_even_discount: float | None  # on the whole quote; 0 if it already pays, None if even a gift does not
    concessions: list[Concession]  # the asks that would save something
    columns: list[ColumnValue]
    findings: list[AuditEntry]
    current: str | None = None  # for an incumbent: its current contract, in words
    readings: list[str] = field(default_factory=list)  # other readings of the inputs that change the advice, in words
    is_priced: bool = True  # False if the data does not show what the vendor is worth, so that the figures are luck
    instead: str | None = None  # what to do, if there is no figure to open with
    has_alternative: bool = True  # False if `alternative` is not eligible: ignore the gain, the worth and the discount
    bill: float | None = None  # what `best` pays the vendor. If only the roadmap signs, `best` is the roadmap
    worth: float | None = None  # the most to pay in all, against `alternative`
    ways: list[BuyingWay] = field(default_factory=list)  # from a price of 0 to the walk-away
    tiers: list[QuotedTier] = field(default_factory=list)
    formula: str | None = None  # the quote's fee formula
    fits_budget: bool = True  # whether `best` does, at the quote
    budget_sets_walk_away: bool = False
    leaves_roadmap_aside: bool = False  # whether the figures are for fixed strategies, though the advice is the roadmap
    to_give: list[Concession] = field(default_factory=list)  # what we could offer in return
    chips: list[str] = field(default_factory=list)  # the counter-offer's asks that would save us nothing
    target_saves: float | None = None  # what the price to aim for saves against the quote
    names: Names = field(default_factory=Names)  # the user's own words
    keeps_included_units: bool = False  # whether, past the walk-away, the plan still signs for the included units alone
    leaves_budget_aside: bool = (
        False  # whether the limits hold the roadmap's dates, which the budget may then not allow
    )
    doubt: str | None = None  # the verdict's grounds, if the call is close
    period: str = "period"  # such as "month"
    trial_asks: list[str] = field(default_factory=list)  # what to ask of the trial, if `vendor.trial` advises one
    rounded_to: float = 0.0  # as in `Verdict`
    in_profit: bool = False  # as in `Setting`

    @property
    def shown_as(self) -> str:
        """What to call the vendor in front of our own people."""
        return self.names.vendor(self.name)


@dataclass(frozen=True)
class OfferTerm:
    """One term of a quote as it was typed, with our offer beside it."""

    name: str
    quoted: str
    offered: str | None  # None if we make no offer


@dataclass(frozen=True)
class CounterOffer:
    """What to hand to the vendor. It holds only the vendor's own quote, and what we ask."""

    name: str
    currency: str
    unit: str
    quoted: list[float]  # the unit price of each tier; under a formula, the mean fee
    offered: list[float] | None  # None if we name no price
    asks: list[str]
    is_renewal: bool = False
    date: datetime.date | None = None
    key: str | None = None  # what `opening` is, as in `Negotiation.key`
    opening: float | None = None  # the brief's opening. If it is for a fee, `offered` equals `quoted`
    terms: list[OfferTerm] = field(default_factory=list)  # every term of the quote
    start: str | None = None  # when we would sign, in words, if that is not now
    trial_records: int | None = None  # the records that we propose to send, if a trial comes before any contract
    trial_asks: list[str] = field(default_factory=list)  # what we ask of that trial
    trial_lasts: str | None = None  # how long it runs, in words, if it has to wait for new records
    is_first_trial: bool = False  # whether we have seen none of the vendor's data
    is_open_to_a_trial: bool = True  # False if a trial was valued, and is not worth its cost
    record_nouns: tuple[str, str] = ("record", "records")  # of the user's words, only these may reach the vendor
