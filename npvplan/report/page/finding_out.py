"""The report's parts on what to find out: a vendor for which there is only a claim, and the ranking of the unknowns."""

from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import Card, CardRow, LabelledList, PageElement, Paragraph, Tag, folded
from npvplan.report.wording.finding_out import claim_figures, to_try
from npvplan.report.wording.numbers import capital


def claimed_vendor(context: ReportContext, name: str) -> list[PageElement]:
    """Shows the advice, the quote, and what the claim and its trial are worth. Nothing here was measured."""
    terms, vendor = context.terms(name), context.result.vendors[name]
    assert vendor.claim and vendor.trial
    quote = Card("Quote", terms.price(terms.figures.quote), terms.basis)
    cards = [Card(*figure) for figure in claim_figures(vendor.claim, vendor.trial, context.currency, context.names)]
    joins = f"Its data would join this strategy: {context.result.strategy(vendor.best).summary}."
    details = [
        CardRow([quote, *cards]),
        Paragraph(f"{joins} It has no safe or walk-away price until it has been tried."),
        *context.side_by_side(f"claim:{name}"),
    ]
    advice = Paragraph(vendor.in_brief or vendor.advice)
    return [advice, *details] if name in to_try(context.vendors) else [advice, folded("The claim", *details)]


def finding_out_chapter(context: ReportContext) -> list[PageElement]:
    """Lists what to settle in the scenario, ranks the unknowns, and shows each trial that is worth its cost."""
    verdict, vendors = context.result.verdict, context.vendors
    to_settle = [(Tag("In the scenario"), text) for text in verdict.to_settle]
    to_settle += [(Tag(capital(context.names.vendor(name))), v.to_settle) for name, v in vendors.items() if v.to_settle]
    charts = context.side_by_side("to_find_out", *_paying_trials(context))
    return [LabelledList(to_settle) if to_settle else None, *charts]


def is_worth_acting_on(context: ReportContext) -> bool:
    """Tells whether there is a doubt to settle, a trial that is worth its cost, or an unknown that matters."""
    result = context.result
    matters = any(unknown.value > (result.verdict.material or 0) for unknown in result.to_find_out)
    doubts = [*result.verdict.to_settle, *(vendor.to_settle for vendor in result.vendors.values())]
    return matters or any(doubts) or bool(_paying_trials(context))


def _paying_trials(context: ReportContext) -> list[str]:
    """Names the chart of each trial that is worth its cost."""
    trials = {f"trial:{name}": vendor.trial for name, vendor in context.vendors.items()}
    trials["longer_history"] = context.result.verdict.longer_history
    return [name for name, trial in trials.items() if trial and trial.best_option]
