"""What to take into one negotiation, and what to hand across the table."""

from collections.abc import Iterator
from dataclasses import dataclass

from npvplan.advice import naming, search
from npvplan.advice.advisor import Advisor
from npvplan.advice.columns import ColumnValue, Replayer, column_values
from npvplan.advice.prices import Haggle
from npvplan.advice.result import Finding, Interval, VendorAdvice
from npvplan.errors import UserError, suggest
from npvplan.scenario import Price

_OPENING = 0.75  # of the safe price, at most


@dataclass(frozen=True)
class Concession:
    name: str
    worth: float


@dataclass(frozen=True)
class Brief:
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
    concessions: list[Concession]
    columns: list[ColumnValue]
    findings: list[Finding]


@dataclass(frozen=True)
class CounterOffer:
    """For the vendor's eyes: only its own quote, and what we ask."""

    name: str
    currency: str
    unit: str
    quoted: list[float]  # the unit price of each step
    offered: list[float] | None  # None if we ask for a longer free trial first
    asks: list[str]


def haggle_with(advisor: Advisor, vendor: str) -> Haggle:
    if vendor not in advisor.haggles:
        raise UserError(f"no strategy buys from a vendor named {vendor!r}. {suggest(vendor, advisor.haggles)}")
    return advisor.haggles[vendor]


def brief(advisor: Advisor, vendor: str, replay: Replayer) -> Brief:
    haggle, standing, scenario = haggle_with(advisor, vendor), advisor.standing, advisor.board.scenario
    gain, interval = standing.gain(haggle.best, haggle.against)
    quoted = _cheapest(haggle, haggle.quote)
    worths = {name: quoted - _cheapest(haggle, price) for name, price in _concessions(haggle)}
    return Brief(
        title=scenario.title,
        currency=scenario.currency,
        name=vendor,
        vendor=advisor.vendor(vendor),
        best=naming.summary(standing.ledger, haggle.best),
        gain=gain,
        interval=interval,
        alternative=naming.summary(standing.ledger, haggle.against),
        alternative_cost=standing.npv(haggle.against),
        break_even_discount=_break_even_discount(haggle),
        concessions=[Concession(name, worths[name]) for name in sorted(worths, key=worths.__getitem__, reverse=True)],
        columns=column_values(haggle, replay),
        findings=[
            f.finding
            for f in advisor.flaws
            if f.finding.subject.startswith((f"{vendor}.", f"{vendor}:")) or f.finding.subject == vendor
        ],
    )


def _cheapest(haggle: Haggle, price: Price) -> float:
    at = haggle.standing.repriced({haggle.vendor: price})
    return min(map(at.npv, [buyer for buyer in haggle.buyers if haggle.free.allows(buyer)] or haggle.buyers))


def _concessions(haggle: Haggle) -> Iterator[tuple[str, Price]]:
    """Those that the quote leaves room for. Which they are depends on the quote alone."""
    quote, scenario = haggle.quote, haggle.standing.ledger.scenario
    is_lookup = scenario.vendors[haggle.vendor].sells != "rows"
    for name, room, change in (
        ("pay per hit", is_lookup and quote.per == "lookup", {"per": "hit"}),
        ("no minimum", quote.minimum, {"minimum": 0.0}),
        ("no setup fee", quote.setup, {"setup": 0.0}),
        ("no fee for the back file", quote.history, {"history": 0.0}),
        ("no licence", quote.licence, {"licence": 0.0}),
        ("a shorter term", quote.term, {"term": 0}),
        ("no yearly rise", quote.rises > 0, {"rises": 0.0}),
    ):
        if room:
            yield name, quote.model_copy(update=change)


def _break_even_discount(haggle: Haggle) -> float | None:
    def pays(multiple: float) -> bool:
        return _cheapest(haggle, haggle.quote.discounted(multiple)) <= haggle.limit

    multiple = search.highest(pays, search.down_from(1.0, even=20, halvings=4), steps=30) if haggle.worth else None
    return None if multiple is None else 1 - multiple


def counter_offer(advisor: Advisor, vendor: str) -> CounterOffer:
    """The offer is the quote less a whole number of tenths, so that no limit of ours can be worked out from it."""
    haggle, scenario = haggle_with(advisor, vendor), advisor.board.scenario
    quoted, offered = [step.each for step in haggle.quote.steps], None
    limit = haggle.quoted if haggle.is_unlimited else haggle.safe_price
    shares = [tenths / 10 for tenths in range(9, 0, -1) if limit and haggle.quoted * tenths / 10 <= _OPENING * limit]
    if shares:
        offered = [each * shares[0] for each in quoted]
    asks = [name for name, _ in _concessions(haggle)]
    return CounterOffer(vendor, scenario.currency, scenario.vendors[vendor].unit, quoted, offered, asks)
