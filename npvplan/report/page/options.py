"""The report's chapters that compare the strategies and the models, and follow a waterfall's steps."""

from npvplan.advice.models import ModelAdvice
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import HtmlTable, PageElement, Paragraph, TableRow, folded
from npvplan.report.wording.numbers import records
from npvplan.report.wording.waterfall import HEADERS, WaterfallWords


def options_chapter(context: ReportContext) -> list[PageElement]:
    """Compares the leading strategies in a table, with their details and the other strategies in folds."""
    strategies, tables = context.result.strategies, context.tables
    shown = tables.shortlisted(strategies)
    hidden = [strategy for strategy in strategies if strategy not in shown]
    parts = (
        "what the decisions earn, less data and models" if context.amounts.in_profit else "mistakes, data and models"
    )
    lead = (
        f"{_replayed(context)} The {context.amounts.npv_label} counts {parts} over {context.duration}, in today's "
        "money. The gain is against carrying on as you are."
    )
    # Without ranges there is no chapter on them, to hold the chance of a gain.
    charts = context.side_by_side("gains", "costs", *([] if context.result.bounds else ["gain_distribution"]))
    others = [tables.gains(hidden), tables.returns(hidden), tables.mistakes(hidden)] if hidden else []
    return [
        Paragraph(lead),
        tables.gains(shown, total=len(strategies)),
        folded("Their costs, returns and mistakes", tables.returns(shown), tables.mistakes(shown), *charts),
        folded(f"The other {len(hidden):,} of {len(strategies):,} strategies", *others),
    ]


def _replayed(context: ReportContext) -> str:
    """Says how many records were replayed, and how many every other count in the report is for, if that differs."""
    replayed, names = context.result.setting.records, context.names
    text = f"We replayed {records(replayed, names, 'past')} through each strategy, using only what was known then."
    planned = round(sum(period.records for period in context.baseline.periods))
    if planned == replayed:
        return text
    return f"{text} They stand for the plan's {records(planned, names)}, to which all counts and sums are scaled."


def waterfall_chapter(context: ReportContext) -> list[PageElement]:
    """Follows the records down the choice, or else down the best waterfall that is an option."""
    result = context.result
    if result.waterfall is None:
        return []
    words = WaterfallWords(result.waterfall, result.setting, result.verdict)
    *steps, (name, *totals) = words.rows
    rows = [*(TableRow(step, cells) for step, *cells in steps), TableRow(name, totals, highlighted=True)]
    lead = (
        "A waterfall asks vendors in turn. It takes each step only where that is expected to pay, given what the "
        "earlier vendors answered, or that they had no hit."
    )
    return [
        Paragraph(f"{lead} {words.lead}"),
        HtmlTable("", HEADERS, rows, words.note),
        folded("The steps, in figures", *context.side_by_side("flow", "flow_money")),
    ]


def models_chapter(context: ReportContext) -> list[PageElement]:
    """Gives the most to spend on each model other than the baseline's, and shows how the models age."""
    candidates = {name: model for name, model in context.result.models.items() if name != context.baseline.model}
    ranked = sorted(
        candidates,
        key=lambda name: (name not in context.advised_models, context.result.strategy(candidates[name].best).npv_cost),
    )
    rows = [_model_row(context, name, candidates[name]) for name in ranked]
    headers = ["Model", "Your estimate of the build", "Most to spend on it", "Best use", "Choice without it"]
    note = (
        "The most to spend is the build at which the model's best use breaks even with what would be chosen without "
        "it. Both are fixed strategies, from the same options as the verdict, and running costs are counted."
    )
    if context.result.setting.budget:
        note += " It leaves aside whether a dearer build would fit the budget."
    if not all(model.has_signal for model in candidates.values()):
        note += " A model that predicts no better than a free one is not worth building."
    budgets = [f"max_budget:{name}" for name in ranked if name in context.advised_models]
    table = HtmlTable("", headers, rows, note, text_columns=[3, 4]) if rows else None
    return [table, *context.side_by_side(*budgets, "aging")]


def _model_row(context: ReportContext, name: str, model: ModelAdvice) -> TableRow:
    max_budget = context.limit(model.max_budget) if model.max_budget is not None else "not worth it, even free"
    if model.max_budget is None and (model.against is None or not context.result.strategy(model.best).eligible):
        max_budget = "not eligible" if model.against else "no eligible rival"
    if not model.has_signal:
        max_budget = "nothing: no signal"
    best = context.result.strategy(model.best)
    best_use = f"{best.shown_as} ({best.excluded})" if best.excluded else best.shown_as
    cells = [context.cash(model.build), max_budget, best_use, context.name(model.against) if model.against else ""]
    colour, is_advised = context.colours.get(name, ""), name in context.advised_models
    return TableRow(context.names.model(name), cells, colour=colour, highlighted=is_advised)
