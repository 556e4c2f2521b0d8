"""The report's parts on what to find out: a vendor for which there is only a claim, and the ranking of the unknowns."""

from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import Card, CardRow, PageElement, Paragraph, in_two_columns
from npvplan.report.wording.finding_out import claim_figures


def claim_and_trial_charts(context: ReportContext, name: str) -> list[PageElement]:
    """Returns the charts of a vendor's claim and of its trial, with None for one that does not apply."""
    return [context.charts.get(f"{kind}:{name}") for kind in ("claim", "trial")]


def claimed_vendor(context: ReportContext, name: str) -> list[PageElement]:
    """Shows the advice, the quote, and what the claim and its trial are worth. Nothing here was measured."""
    terms, vendor = context.terms(name), context.result.vendors[name]
    assert vendor.claim and vendor.trial
    quote = Card("Quote", terms.price(terms.figures.quote), terms.basis)
    cards = [Card(*figure) for figure in claim_figures(vendor.claim, vendor.trial, context.currency)]
    joins = f"Its data would join this strategy: {context.result.strategy(vendor.best).summary}."
    return [
        Paragraph(vendor.advice, "strong"),
        CardRow([quote, *cards]),
        Paragraph(f"{joins} It has no safe or walk-away price until it has been tried."),
        *in_two_columns(*claim_and_trial_charts(context, name)),
    ]


def finding_out_chapter(context: ReportContext) -> list[PageElement]:
    """Ranks the unknowns, and shows what it is worth to wait for more history."""
    return in_two_columns(context.charts.get("to_find_out"), context.charts.get("longer_history"))
