"""The one typed result. The terminal, the page, the workbook and plan.json all read it.

Money is a present value unless a field says otherwise. Periods count from 0.
"""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal

FORMAT = 1
Interval = tuple[float, float]


@dataclass(frozen=True)
class MoreData:
    """The further trial data that would settle a close call."""

    batches: int
    records: int


@dataclass(frozen=True)
class Verdict:
    choice: str
    call: Literal["clear", "close"]
    reason: str
    gain: float
    interval: Interval
    runner_up: str | None
    lowest: str
    more_data: MoreData | None


@dataclass(frozen=True)
class CostSplit:
    misprediction: float
    data: float
    model: float

    @property
    def paid(self) -> float:
        return self.data + self.model


@dataclass(frozen=True)
class PeriodCost:
    """Undiscounted. Periods past the horizon have no records, and hold what a contract still owes."""

    records: float
    misprediction: float
    data: float
    model: float
    upfront: float  # the part of data and model that falls at the period's start, whatever the `timing`
    data_upfront: float  # the part of `upfront` that is data


@dataclass(frozen=True)
class Counts:
    true_positive: float
    false_positive: float
    true_negative: float
    false_negative: float


@dataclass(frozen=True)
class StrategyResult:
    id: str
    summary: str  # such as "build boosted and buy weather for every record"
    model: str
    npv_cost: float
    cost: CostSplit
    gain: float
    interval: Interval  # of the gain
    p_best: float
    feasible: bool
    eligible: bool
    excluded: str | None  # why it is not eligible
    irr: float | None
    irr_note: str | None  # why there is no single IRR
    payback: int | None
    bought: dict[str, float]
    precision: float | None
    recall: float | None
    confusion: Counts | None
    spend_by_year: list[float]  # undiscounted, on data and models
    periods: list[PeriodCost]


@dataclass(frozen=True)
class Demand:
    """The best way to buy at a flat unit price. Nothing is bought where no way gains."""

    price: float
    units: float
    gain: float


@dataclass(frozen=True)
class AmountCurve:
    """Rows: the cost of each amount, from 0, at one unit price."""

    price: float
    model: str
    amounts: list[float]
    npv_costs: list[float]
    best: float


@dataclass(frozen=True)
class InvoiceLine:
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
class VendorAdvice:
    sells: str
    unit: str  # look-up, hit, key or row
    advice: str  # one or two sentences, leading with the safe price
    chosen: bool
    match_rate: float | None  # for rows, the share of the largest order that came
    match_by_batch: dict[str, float]
    match_by_outcome: dict[str, float]
    quoted: float  # the mean listed price of a unit, in the first year
    all_in: float | None  # the whole bill over the units, undiscounted
    best: str  # the lowest strategy that buys from the vendor, at the quote
    bill: float  # what that strategy pays the vendor
    against: str
    worth: float
    walk_away: float | None
    targeted_walk_away: float | None
    safe_price: float | None
    demand: list[Demand]
    amounts: list[AmountCurve]
    invoice: Invoice


@dataclass(frozen=True)
class ModelAdvice:
    max_budget: float | None
    build: float
    best: str  # the lowest strategy with the model
    against: str | None  # the lowest without it


@dataclass(frozen=True)
class SharePoint:
    """Undiscounted savings on mistakes over the replay, before the bill."""

    share: float
    targeted: float
    at_random: float


@dataclass(frozen=True)
class Decile:
    """Per record. Decile 1 has the highest expected gain."""

    decile: int
    promised: float
    realised: float


@dataclass(frozen=True)
class Targeting:
    strategy: str
    share_bought: float  # of the records that have something to buy
    saved: float  # undiscounted, over the replay, at that share
    curve: list[SharePoint]
    deciles: list[Decile]


@dataclass(frozen=True)
class SweepRow:
    strategy: str
    cost_factor: float | None
    discount: float
    price: float
    npv_cost: float
    feasible: bool


@dataclass(frozen=True)
class Winner:
    cost_factor: float | None
    discount: float
    price: float
    choice: str
    lowest: str


@dataclass(frozen=True)
class PriceSweep:
    """At the scenario's own costs and discount, which the sweep's lists may leave out. It always holds the quote."""

    rows: list[SweepRow]
    winners: list[Winner]


@dataclass(frozen=True)
class RoadmapStep:
    period: int
    strategy: str


@dataclass(frozen=True)
class Event:
    period: int
    when: str
    kind: Literal["build", "sign", "switch", "leave"]
    subject: str
    text: str


@dataclass(frozen=True)
class YearSpend:
    """Undiscounted."""

    year: int
    data: float
    model: float
    budget: float | None

    @property
    def total(self) -> float:
        return self.data + self.model


@dataclass(frozen=True)
class Roadmap:
    """On each strategy's mean per record, so its figures can differ from those of single batches."""

    npv_cost: float
    steps: list[RoadmapStep]
    gain: float  # over keeping the baseline
    gain_over_choice: float  # over taking `choice` from the start
    optimal: bool
    note: str | None  # why it may not be the cheapest
    events: list[Event]
    years: list[YearSpend]
    periods: list[PeriodCost]


@dataclass(frozen=True)
class Waiting:
    periods: int
    cost: float | None  # None where the plan is too short to wait in, or the baseline is under a floor
    optimal: bool


@dataclass(frozen=True)
class FrontierPoint:
    budget: float  # a year
    npv_cost: float
    gain: float
    steps: list[RoadmapStep]
    optimal: bool


@dataclass(frozen=True)
class Frontier:
    points: list[FrontierPoint]
    enough: float  # the yearly budget past which more money does not help


@dataclass(frozen=True)
class Bound:
    """The choice's NPV at each end of a range. Under `all`, every range is at its cheaper end, then at its dearer."""

    key: str
    low: float
    high: float
    flips_at: float | None
    flips_to: str | None
    values: tuple[float, float, float] | None  # the range itself


@dataclass(frozen=True)
class Group:
    column: str
    value: str
    strategy: str
    records: float
    misprediction: float
    mistakes: float | None  # wrong actions; None for a quantity
    bought: float  # records looked up
    share_bought: float
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class FloorCost:
    floor: str
    level: float
    cost: float | None  # what the choice would save without this floor; None if no strategy meets the floors
    choice_without: str


@dataclass(frozen=True)
class TradeOff:
    strategy: str
    precision: list[float]
    recall: list[float]


@dataclass(frozen=True)
class Finding:
    kind: str
    subject: str
    message: str
    alarm: bool = True  # False for a plain note on how the data was used


@dataclass(frozen=True)
class CostFactor:
    micro: float | None
    macro: float | None


@dataclass(frozen=True)
class Setting:
    title: str
    notes: str
    currency: str
    baseline: str
    form: str  # two_classes, actions, squared or over_under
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
    block_kind: str  # groups, days or records
    budget: list[float] | None  # by plan year
    require: dict[str, float]
    capacity: float | None


@dataclass(frozen=True)
class Result:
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
    by_price: PriceSweep
    roadmap: Roadmap
    waiting: Waiting
    frontier: Frontier
    bounds: list[Bound]
    aging: dict[str, list[float | None]]  # each model's undiscounted cost of mistakes per record, by scored batch
    floors: list[FloorCost]
    trade_off: TradeOff | None
    groups: list[Group]
    perspectives: dict[str, dict[str, float]]
    perspective_choices: dict[str, str]  # the eligible strategy whose mistakes cost each the least
    audit: list[Finding]

    def strategy(self, name: str) -> StrategyResult:
        return next(strategy for strategy in self.strategies if strategy.id == name)


def plain(value: Any) -> Any:
    """A result, or any part of it, as the dicts, lists and numbers of JSON."""
    if value is None or type(value) in (str, float, int, bool):
        return value
    if is_dataclass(value):
        return {part.name: plain(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value.item()
