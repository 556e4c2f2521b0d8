"""The report's chapters on vendors: the prices to negotiate with, the evidence, and targeted buying."""

from collections.abc import Iterator

from npvplan.advice.limits import EACH
from npvplan.report.page import finding_out
from npvplan.report.page.context import ReportContext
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
from npvplan.report.wording.numbers import as_typed, count, figure, money, percent
from npvplan.report.wording.terms import MEANINGS, invoice_basis
from npvplan.result import VendorAdvice

_MOST_TARGETED = 3
_SELLS = {"rows": "more records", "features": "more columns", "missing_values": "values for your gaps"}


def vendors_chapter(context: ReportContext) -> list[PageElement]:
    """Gives each vendor a subsection with the advice, the prices, the match rates and the first invoice."""
    meanings = Paragraph(MEANINGS) if context.tested_vendors else None
    return [meanings, *(_vendor_subsection(context, name, v) for name, v in context.vendors.items())]


def _vendor_subsection(context: ReportContext, name: str, vendor: VendorAdvice) -> Subsection:
    tone: Tone = "good" if vendor.is_in_plan(context.result.verdict) and not vendor.is_kept_untested else "warn"
    tags = [Tag(context.terms(name).status, tone), Tag(f"sells {_SELLS[vendor.sells]}")]
    if vendor.is_claimed:
        return Subsection(name, finding_out.claimed_vendor(context, name), [*tags, Tag("only a claim")])
    charts: list[PageElement] = [context.charts.get(f"{kind}:{name}") for kind in ("demand", "amounts", "matches")]
    charts += finding_out.claim_and_trial_charts(context, name)
    elements: list[PageElement] = [
        Paragraph(vendor.advice, "strong"),
        CardRow(list(_price_cards(context, name))),
        Paragraph(" ".join(filter(None, [_best_use(context, name), _ways_to_break_even(context, name)]))),
        _match_rates(vendor),
    ]
    return Subsection(name, [*elements, *in_two_columns(*charts, _invoice_table(context, name))], tags)


def _best_use(context: ReportContext, name: str) -> str:
    vendor = context.result.vendors[name]
    best = context.result.strategy(vendor.best)
    exclusion = f" ({best.excluded})" if best.excluded else ""
    lead = "Bought from the start instead" if context.only_roadmap_signs(name) else "At the quote"
    text = (
        f"{lead}, its best use on paper is to {best.summary}{exclusion}, for a bill of {context.cash(vendor.bill)} in "
        f"today's money. The {context.choice_label} without it is {vendor.against}."
    )
    if context.choice.id not in (vendor.best, vendor.against):
        text += f" With every vendor on offer, it is {context.choice.id}."
    return text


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
        yield Card("Safe price", "None", "the gain is too unsure", "warn")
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


def targeting_chapter(context: ReportContext) -> list[PageElement]:
    """Shows, for each vendor that can be targeted, the gain from buying only for the records where it pays."""
    result, subsections = context.result, []
    for name in filter(result.targeting.__contains__, context.vendors):
        vendor, targeting = result.vendors[name], result.targeting[name]
        text = f"Under {targeting.strategy}."
        if result.waterfall and any(step.vendor == name for step in result.waterfall.steps):
            text += f" As a step of {result.waterfall.strategy}, it is asked about other records than here."
        if context.terms(name).figures.safe is None and not vendor.is_in_plan(result.verdict):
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
