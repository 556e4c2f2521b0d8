"""The report's chapters that compare the strategies and the models, and follow a waterfall's steps."""

from npvplan.advice.models import ModelAdvice
from npvplan.report.page.context import ReportContext
from npvplan.report.page.elements import Collapsible, HtmlTable, PageElement, Paragraph, TableRow, in_two_columns
from npvplan.report.wording.numbers import count, joined, sentence
from npvplan.report.wording.waterfall import HEADERS, WaterfallWords

_MOST_BUDGET_CHARTS = 3


def options_chapter(context: ReportContext) -> list[PageElement]:
    """Compares the leading strategies in charts and tables, with the others in a collapsed section."""
    result, tables, charts = context.result, context.tables, context.charts
    strategies, shown = result.strategies, tables.shortlisted(result.strategies)
    hidden = [strategy for strategy in strategies if strategy not in shown]
    lead = (
        f"We replayed {count(result.setting.records, 'past record')} through each strategy, using only what was known "
        f"at the time. The NPV of costs adds up mistakes, data and models over {context.duration}, in today's money; "
        f"lower is better. The gain is what a strategy saves against {context.baseline.id}, which is what you do now."
    )
    hidden_tables = [tables.gains(hidden), tables.mistakes(hidden)]
    return [
        Paragraph(lead),
        *in_two_columns(charts.get("gains"), charts.get("costs")),
        tables.gains(shown, total=len(strategies)),
        tables.mistakes(shown),
        Collapsible(f"The other {len(hidden):,} of {len(strategies):,} strategies", hidden_tables) if hidden else None,
        *in_two_columns(charts.get("heatmap"), _legend_table(context)),
    ]


def _legend_table(context: ReportContext) -> HtmlTable:
    """Explains in words what each leading strategy's name stands for."""
    rows = [context.tables.row(strategy, [sentence(strategy.summary)]) for strategy in context.leading(10)]
    return HtmlTable("What the names mean", ["Strategy", "What you would do"], rows, text_columns=[1])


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
        *in_two_columns(context.charts["flow"], context.charts["flow_money"]),
        HtmlTable("", HEADERS, rows, words.note),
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
    if no_signal := [name for name in ranked if not candidates[name].has_signal]:
        note += f" No build is worth paying for where a model predicts no better than a free one: {joined(no_signal)}."
    budget_charts = [chart for name in ranked if (chart := context.charts.get(f"max_budget:{name}"))]
    return [
        HtmlTable("", headers, rows, note, text_columns=[3, 4]) if rows else None,
        *in_two_columns(*budget_charts[:_MOST_BUDGET_CHARTS], context.charts.get("aging")),
    ]


def _model_row(context: ReportContext, name: str, model: ModelAdvice) -> TableRow:
    max_budget = context.limit(model.max_budget) if model.max_budget is not None else "not worth it, even free"
    if model.max_budget is None and (model.against is None or not context.result.strategy(model.best).eligible):
        max_budget = "not eligible" if model.against else "no eligible rival"
    if not model.has_signal:
        max_budget = "nothing: no signal"
    excluded = context.result.strategy(model.best).excluded
    best_use = f"{model.best} ({excluded})" if excluded else model.best
    cells = [context.cash(model.build), max_budget, best_use, model.against or ""]
    return TableRow(name, cells, colour=context.colours.get(name, ""), highlighted=name in context.advised_models)
