"""The report's chapter on vendors: the prices to negotiate with, the evidence, and targeted buying."""

from collections.abc import Iterator

from npvplan.advice.limits import EACH
from npvplan.report.page import finding_out
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import (
    Card,
    CardRow,
    HtmlTable,
    PageElement,
    Paragraph,
    Subsection,
    TableRow,
    Tag,
    Tone,
    folded,
)
from npvplan.report.wording.numbers import as_typed, capital, figure, money, percent
from npvplan.report.wording.terms import MEANINGS, invoice_basis
from npvplan.result import VendorAdvice

_SELLS = {"rows": "more rows", "features": "more columns", "missing_values": "values for your gaps"}


def vendors_chapter(context: ReportContext) -> list[PageElement]:
    """Gives each vendor in the plan its prices and its first invoice, and each other vendor a few lines."""
    is_buying = any(vendor.is_in_plan(context.result.verdict) for vendor in context.tested_vendors.values())
    subsections = [_vendor_subsection(context, name, vendor) for name, vendor in context.vendors.items()]
    return [Paragraph(MEANINGS, "note") if is_buying else None, *subsections]


def _vendor_subsection(context: ReportContext, name: str, vendor: VendorAdvice) -> Subsection:
    heading, is_in_plan = capital(context.names.vendor(name)), vendor.is_in_plan(context.result.verdict)
    tone: Tone = "good" if is_in_plan and not vendor.is_kept_untested else "warn"
    tags = [Tag(context.terms(name).status, tone), Tag(f"sells {_SELLS[vendor.sells]}")]
    if vendor.is_claimed:
        return Subsection(heading, finding_out.claimed_vendor(context, name), [*tags, Tag("only a claim")])
    cards, evidence = CardRow(list(_price_cards(context, name))), _evidence(context, name)
    if is_in_plan:  # the first page has the advice
        invoice = _invoice_table(context, name)
        return Subsection(heading, [cards, folded("The evidence, and the first invoice", *evidence, invoice)], tags)
    advice = Paragraph(vendor.in_brief or vendor.advice)
    return Subsection(heading, [advice, folded("The evidence", cards, *evidence)], tags)


def _evidence(context: ReportContext, name: str) -> list[PageElement]:
    """Says how a vendor is best used and what it found, and draws the curves that say more than luck would."""
    vendor, kinds = context.result.vendors[name], ["matches", "claim"]
    if context.shows_signal(name):
        kinds.append("amounts" if vendor.amounts else "demand")
        if _is_targeted(context, name):
            kinds += ["targeting", "deciles"]
    use = " ".join(filter(None, [_best_use(context, name), _ways_to_break_even(context, name)]))
    return [Paragraph(use), _match_rates(context, vendor), *context.side_by_side(*(f"{kind}:{name}" for kind in kinds))]


def _is_targeted(context: ReportContext, name: str) -> bool:
    """Tells whether the figures of targeting are for a vendor and a model that the advice uses."""
    found = context.result.targeting.get(name)
    if found is None or not context.result.vendors[name].is_in_plan(context.result.verdict):
        return False
    return context.result.strategy(found.strategy).scenario_model in context.advised_models


def _best_use(context: ReportContext, name: str) -> str:
    vendor = context.result.vendors[name]
    best = context.result.strategy(vendor.best)
    exclusion = f" ({best.excluded})" if best.excluded else ""
    lead = "Bought from the start instead" if context.only_roadmap_signs(name) else "At the quote"
    return (
        f"{lead}, its best use on paper is to {best.summary}{exclusion}, for a bill of {context.cash(vendor.bill)} in "
        f"today's money. The {context.choice_label} without it is {context.name(vendor.against)}."
    )


def _ways_to_break_even(context: ReportContext, name: str) -> str | None:
    """Explains a walk-away price that only targeting reaches, by giving the lower one of buying for all."""
    vendor, figures = context.result.vendors[name], context.terms(name).figures
    if figures.key != EACH or context.only_roadmap_signs(name) or vendor.walk_away is None:
        return None
    if figures.walk_away is None or figures.walk_away <= 1.001 * vendor.walk_away or not vendor.targeted_walk_away:
        return None
    return (
        f"Buying for all breaks even at {context.limit(vendor.walk_away)} a {vendor.unit}. From there to the "
        "walk-away price, it gains only if you buy where it pays."
    )


def _price_cards(context: ReportContext, name: str) -> Iterator[Card]:
    terms = context.terms(name)
    vendor, figures, basis = terms.vendor, terms.figures, terms.basis
    yield Card("Quote", terms.price(figures.quote), _quote_note(context, name))
    for label, value in (("Open at", figures.opening), ("Aim for", figures.target)):
        if value is not None:
            yield Card(label, terms.price(value), basis)
    if figures.safe is not None:
        tone: Tone = "good" if figures.quote <= figures.safe else "warn"
        yield Card("Safe price", terms.limit(figures.safe), basis, tone)
    elif figures.walk_away is not None:
        yield Card("Safe price", "Not proven", "the gain is only an expected one", "warn")
    if figures.walk_away is not None:
        yield Card("Walk away above", terms.limit(figures.walk_away), basis)
    if not vendor.is_kept_untested and not context.only_roadmap_signs(name):
        caveat = ", on paper only" if vendor.worth and figures.walk_away is None and not vendor.chosen else ""
        yield Card("Worth in all", context.limit(vendor.worth), f"over {context.duration}{caveat}")


def _quote_note(context: ReportContext, name: str) -> str:
    """Says what the quote is for, and what a unit comes to once every fee is spread over the units."""
    terms, vendor = context.terms(name), context.result.vendors[name]
    is_as_quoted = terms.figures.key == EACH and context.cash(vendor.all_in or 0) == context.cash(vendor.quoted)
    if vendor.all_in is None or is_as_quoted or context.only_roadmap_signs(name):
        return terms.basis
    return f"{terms.basis}; with all fees, a mean of {context.cash(vendor.all_in)} a {vendor.unit}"


def _match_rates(context: ReportContext, vendor: VendorAdvice) -> Paragraph | None:
    if vendor.match_rate is None:
        return None
    if vendor.sells == "rows":
        return Paragraph(f"It delivered {percent(vendor.match_rate)} of the largest order.")
    sent = "" if not vendor.coverage or vendor.coverage.share == 1 else " that were sent"
    records = f"the {context.names.records}{sent}"
    subgroup_rates = [*vendor.match_by_batch.values(), *vendor.match_by_outcome.values()]
    if all(percent(rate) == percent(vendor.match_rate) for rate in subgroup_rates):
        return Paragraph(f"It found {percent(vendor.match_rate)} of {records}, in every batch and for every outcome.")
    outcomes = "; ".join(f"{outcome} {percent(rate)}" for outcome, rate in vendor.match_by_outcome.items())
    low, high = (percent(end(vendor.match_by_batch.values())) for end in (min, max))
    return Paragraph(
        f"It found {percent(vendor.match_rate)} of {records}. By batch: {low} to {high}. By outcome: {outcomes}."
    )


def _invoice_table(context: ReportContext, name: str) -> HtmlTable:
    invoice, periods = context.result.vendors[name].invoice, context.result.setting.periods
    rows = [
        TableRow(
            line.text,
            [
                "" if line.units is None else figure(line.units),
                "" if line.each is None else _unit_price(line.each, context.currency),
                context.cash(line.amount),
            ],
        )
        for line in invoice.lines
    ]
    when = f", {periods[invoice.period]}" if invoice.period < len(periods) else ""
    note = f"{invoice_basis(context.result, name)} Check it against the vendor's own."
    if any(line.units and line.units % 1 for line in invoice.lines):
        note += " Units are averages, shown rounded."
    total = TableRow("Total", ["", "", context.cash(invoice.total)], highlighted=True)
    return HtmlTable(f"The first invoice{when}", ["Item", "Units", "Each", "Amount"], [*rows, total], note)


def _unit_price(each: float, currency: str) -> str:
    """Spells a price as it was typed, unless it has so many digits that it must have been worked out."""
    return as_typed(each, currency) if float(f"{each:.8g}") == each else money(each, currency)
