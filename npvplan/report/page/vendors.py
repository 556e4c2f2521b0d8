"""The report's chapters on vendors: the prices to negotiate with, the evidence, and targeted buying."""

from collections.abc import Iterator

from npvplan.advice.positions import VendorStatus
from npvplan.report.page.context import ReportContext, safe_price_basis
from npvplan.report.page.elements import (
    Card,
    CardRow,
    Collapsible,
    HtmlTable,
    PageElement,
    Paragraph,
    Subsection,
    TableRow,
    Tag,
    Tone,
    in_two_columns,
)
from npvplan.report.wording.numbers import count, figure, percent
from npvplan.result import VendorAdvice
from npvplan.roadmap.events import EventKind

_MOST_TARGETED = 3
_SELLS = {"rows": "more records", "features": "more columns", "missing_values": "values for your gaps"}


def vendors_chapter(context: ReportContext) -> list[PageElement]:
    """Gives each vendor a subsection with the advice, the prices, the match rates and the first invoice."""
    if not context.vendors:
        return []
    lead = (
        "The safe price is the highest at which the evidence supports buying. "
        "A walk-away price only breaks even on paper, and luck alone can give one."
    )
    return [Paragraph(lead), *(_vendor_subsection(context, name, vendor) for name, vendor in context.vendors.items())]


def _vendor_subsection(context: ReportContext, name: str, vendor: VendorAdvice) -> Subsection:
    charts = [context.charts.get(f"{kind}:{name}") for kind in ("demand", "amounts", "matches")]
    best = context.result.strategy(vendor.best)
    exclusion = f" ({best.excluded})" if best.excluded else ""
    best_use = (
        f"At the quote, its best use on paper is to {best.summary}{exclusion}, "
        f"for a bill of {context.cash(vendor.bill)} in today's money. The best option without it is {vendor.against}."
    )
    if context.choice.id not in (vendor.best, vendor.against):
        best_use += f" The verdict is {context.choice.id}."
    elements: list[PageElement] = [
        Paragraph(vendor.advice, "strong"),
        CardRow(list(_price_cards(context, vendor))),
        Paragraph(best_use),
        _match_rates(vendor),
    ]
    tags = [_status_tag(context, name), Tag(f"sells {_SELLS[vendor.sells]}")]
    return Subsection(name, [*elements, *in_two_columns(*charts, _invoice_table(context, vendor))], tags)


def _status_tag(context: ReportContext, name: str) -> Tag:
    """Says whether to buy from the vendor now, later in the roadmap, or not at all."""
    if status := context.vendors[name].status:
        return Tag(status, "good" if status in (VendorStatus.BUY, VendorStatus.RENEW) else "warn")
    signings = (
        event.when for event in context.result.roadmap.events if (event.kind, event.subject) == (EventKind.SIGN, name)
    )
    return next((Tag(f"the roadmap signs {when}") for when in signings), Tag("not now"))


def price_without_a_limit(vendor: VendorAdvice) -> str:
    """Stands on a card for a safe price that does not exist."""
    if vendor.status in (VendorStatus.UNTESTED, VendorStatus.RENEW):
        return "Not known"
    return "As quoted" if vendor.chosen else "None"


def _price_cards(context: ReportContext, vendor: VendorAdvice) -> Iterator[Card]:
    unit, is_proven = f"a {vendor.unit}", vendor.safe_price is not None or vendor.chosen
    tone: Tone = "good" if vendor.chosen else "warn"
    if vendor.safe_price is not None:
        yield Card("Safe price", context.limit(vendor.safe_price), safe_price_basis(vendor), tone)
    else:
        yield Card("Safe price", price_without_a_limit(vendor), "", tone)
    has_fees = vendor.all_in is not None and context.cash(vendor.all_in) != context.cash(vendor.quoted)
    quote_note = f"{unit}; {context.cash(vendor.all_in or 0)} with all fees" if has_fees else unit
    yield Card("Quote", context.cash(vendor.quoted), quote_note)
    caveat = "" if is_proven else ", on paper only"
    if vendor.walk_away is not None:
        how = "at the best amount" if vendor.sells == "rows" else "buying for all"
        yield Card("Walk away at", context.limit(vendor.walk_away), f"{unit}, {how}{caveat}")
    if vendor.targeted_walk_away is not None:
        yield Card(
            "Walk away at", context.limit(vendor.targeted_walk_away), f"{unit}, buying only where it pays{caveat}"
        )
    if not vendor.is_kept_untested:
        yield Card(
            "Worth in all", context.limit(vendor.worth), f"over {context.duration}{caveat if vendor.worth else ''}"
        )


def _match_rates(vendor: VendorAdvice) -> Paragraph | None:
    if vendor.match_rate is None:
        return None
    if vendor.sells == "rows":
        return Paragraph(f"It delivered {percent(vendor.match_rate)} of the largest order.")
    records = "the records" if not vendor.coverage or vendor.coverage.share == 1 else "the records that were sent"
    subgroup_rates = [*vendor.match_by_batch.values(), *vendor.match_by_outcome.values()]
    if all(percent(rate) == percent(vendor.match_rate) for rate in subgroup_rates):
        return Paragraph(f"It found {percent(vendor.match_rate)} of {records}, in every batch and for every outcome.")
    outcomes = "; ".join(f"{outcome} {percent(rate)}" for outcome, rate in vendor.match_by_outcome.items())
    low, high = (percent(end(vendor.match_by_batch.values())) for end in (min, max))
    return Paragraph(
        f"It found {percent(vendor.match_rate)} of {records}. By batch: {low} to {high}. By outcome: {outcomes}."
    )


def _invoice_table(context: ReportContext, vendor: VendorAdvice) -> HtmlTable:
    invoice, periods = vendor.invoice, context.result.setting.periods
    rows = [
        TableRow(
            line.text,
            [
                "" if line.units is None else figure(line.units),
                "" if line.each is None else context.cash(line.each),
                context.cash(line.amount),
            ],
        )
        for line in invoice.lines
    ]
    when = f", {periods[invoice.period]}" if invoice.period < len(periods) else ""
    note = f"Under {invoice.strategy}. Check it against the vendor's own."
    if any(line.units and line.units % 1 for line in invoice.lines):
        note += " Units are averages, shown rounded."
    total = TableRow("Total", ["", "", context.cash(invoice.total)], highlighted=True)
    return HtmlTable(f"The first invoice{when}", ["Item", "Units", "Each", "Amount"], [*rows, total], note)


def targeting_chapter(context: ReportContext) -> list[PageElement]:
    """Shows, for each vendor that can be targeted, the gain from buying only for the records where it pays."""
    result, subsections = context.result, []
    for name in filter(result.targeting.__contains__, context.vendors):
        vendor, targeting = result.vendors[name], result.targeting[name]
        text = f"Under {targeting.strategy}."
        if vendor.safe_price is None and not vendor.chosen:
            text += " No price is safe for this vendor, so do not act on these figures alone."
        charts = in_two_columns(context.charts[f"targeting:{name}"], context.charts[f"deciles:{name}"])
        subsections.append(Subsection(name, [Paragraph(text), *charts]))
    if not subsections:
        return []
    lead = (
        "A look-up pays only where it could change the decision. Before each batch, we estimate that gain "
        "for every record, and buy where it is likely to cover the price."
    )
    shown, hidden = subsections[:_MOST_TARGETED], subsections[_MOST_TARGETED:]
    return [Paragraph(lead), *shown, Collapsible(count(len(hidden), "more vendor"), hidden) if hidden else None]
