"""Words the negotiation brief and the counter-offer, as sections that the terminal and the page both lay out."""

from dataclasses import dataclass, field

from npvplan.report.wording.numbers import at_most, joined, money, percent
from npvplan.report.wording.vendors import no_limit
from npvplan.result import Brief, CounterOffer

_PRIVATE = "This brief holds your limits: keep it from the vendor. `--for-vendor` writes a page to send."


@dataclass(frozen=True)
class Section:
    """A heading, with paragraphs and perhaps a table. The first section's heading is the title."""

    heading: str
    text: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def brief_sections(brief: Brief) -> list[Section]:
    """Words the brief, which is for our eyes only."""
    vendor, lead = brief.vendor, [brief.vendor.advice, *filter(None, [brief.current]), *brief.readings]
    if vendor.is_kept_untested:  # its limits and its worth would come from records that cannot show them
        return [Section(f"Negotiating with {brief.name}", [*lead, _PRIVATE]), *_asks(brief)]

    def cash(amount: float) -> str:
        return money(amount, brief.currency)

    def limit(amount: float | None) -> str:
        return no_limit(vendor) if amount is None else at_most(amount, brief.currency)

    prices = [["Safe price: the evidence supports buying", limit(vendor.safe_price)], ["Quoted", cash(vendor.quoted)]]
    prices.append(
        [f"Walk-away price, buying {'rows' if vendor.sells == 'rows' else 'for all'}", limit(vendor.walk_away)]
    )
    if vendor.targeted_walk_away is not None:
        prices.append(["Walk-away price, buying only where it pays", limit(vendor.targeted_walk_away)])
    luck = (
        [] if vendor.safe_price is not None or vendor.walk_away is None else ["Luck alone can give a walk-away price."]
    )
    low, high = map(cash, brief.interval)
    sections = [
        Section(
            f"Negotiating with {brief.name}",
            [*lead, *luck, _PRIVATE],
            ["Price", f"a {vendor.unit}"],
            prices,
        ),
        Section(
            "The whole quote",
            [
                f"On paper, the best use is to {brief.best}. At the quote, the bill is {cash(vendor.bill)} "
                f"in today's money; the most to pay in all is {limit(vendor.worth)}.",
                f"At the quote it gains {cash(brief.gain)} over the best alternative (90% interval {low} to {high}).",
                _discount(brief.break_even_discount),
            ],
        ),
        Section(
            "The best alternative",
            [f"Without {brief.name}: {brief.alternative}. Its NPV of costs is {cash(brief.alternative_cost)}."],
        ),
    ]
    sections += _asks(brief)
    if brief.columns:
        rows = [[c.column, cash(c.alone), " to ".join(map(cash, c.interval)), cash(c.needed)] for c in brief.columns]
        proven = [column.column for column in brief.columns if column.interval[0] > 0]
        text = (
            f"Alone, {joined(proven)} clearly {'cuts' if len(proven) == 1 else 'cut'} the cost of mistakes."
            if proven
            else "No column clearly cuts the cost of mistakes alone."
        )
        sections.append(
            Section(
                "Which columns carry the value",
                [text],
                ["Column", "saves alone", "90% interval", "lost without it"],
                rows,
            )
        )
    if brief.findings:
        sections.append(Section("Raise these", [finding.message for finding in brief.findings]))
    return sections


def _asks(brief: Brief) -> list[Section]:
    rows = [[ask.name.capitalize(), money(ask.worth, brief.currency)] for ask in brief.concessions]
    return [Section("What each concession is worth", [], ["Concession", "worth"], rows)] if rows else []


def _discount(discount: float | None) -> str:
    if discount is None:
        return "No discount breaks even: the alternative is cheaper even if the data is free."
    return (
        f"A discount of {percent(discount)} on the whole quote breaks even."
        if discount
        else "On paper the quote already pays, with no discount."
    )


def offer_sections(offer: CounterOffer) -> list[Section]:
    """Words the counter-offer, which is for the vendor."""
    title = f"Counter-offer to {offer.name}"
    asks = [Section("We also ask for", [f"{ask.capitalize()}." for ask in offer.asks])] if offer.asks else []
    if offer.offered is None:
        text = "We cannot sign at this quote. We would look again at a revised one"
        text += "." if offer.is_renewal else ", with a longer free trial."
        return [Section(title, [text]), *asks]
    rows = [
        [
            f"Step {step}" if len(offer.quoted) > 1 else f"A {offer.unit}",
            *(money(each, offer.currency) for each in prices),
        ]
        for step, prices in enumerate(zip(offer.quoted, offer.offered, strict=True), 1)
    ]
    return [
        Section(
            title,
            [f"Thank you for the {'renewal quote' if offer.is_renewal else 'trial'}. We propose these unit prices."],
            ["Price", "your quote", "our offer"],
            rows,
        ),
        *asks,
    ]
