"""The strategies side by side, and what each model may cost."""

from npvplan.advice.result import ModelAdvice
from npvplan.report.page.blocks import Block, Fold, Row, Table, Text, pairs
from npvplan.report.page.material import Material
from npvplan.words import count, joined, sentence

_MOST_BUDGET_CHARTS = 3


def compared(view: Material) -> list[Block]:
    result, comparison, charts = view.result, view.comparison, view.charts
    every, lines = result.strategies, comparison.leading(result.strategies)
    rest = [line for line in every if line not in lines]
    lead = (
        f"We replayed {count(result.setting.records, 'past record')} through each strategy, using only what was known "
        f"at the time. The NPV of costs adds up mistakes, data and models over {view.span}, in today's money; "
        f"lower is better. The gain is what a strategy saves against {view.baseline.id}, which is what you do now."
    )
    others = [comparison.gains(rest), comparison.mistakes(rest)]
    return [
        Text(lead),
        *pairs(charts.get("gains"), charts.get("costs")),
        comparison.gains(lines, of=len(every)),
        comparison.mistakes(lines),
        Fold(f"The other {len(rest):,} of {len(every):,} strategies", others) if rest else None,
        *pairs(charts.get("heatmap"), _key(view)),
    ]


def _key(view: Material) -> Table:
    rows = [view.comparison.row(line, [sentence(line.summary)]) for line in view.leading(10)]
    return Table("What the names mean", ["Strategy", "What you would do"], rows, words=["What you would do"])


def models(view: Material) -> list[Block]:
    found = {name: model for name, model in view.result.models.items() if name != view.baseline.model}
    ranked = sorted(
        found, key=lambda name: (name != view.choice.model, view.result.strategy(found[name].best).npv_cost)
    )
    rows = [_model_row(view, name, found[name]) for name in ranked]
    headers = ["Model", "Your estimate of the build", "Most to spend on it", "Best use on paper", "Against"]
    unproven = [name for name in ranked if found[name].max_budget and name != view.choice.model]
    note = "The most to spend is a break-even on paper, with running costs already counted."
    note += f" The verdict does not take up {joined(unproven[:5], 'or')}." * bool(unproven)
    budgets = [chart for name in ranked if (chart := view.charts.get(f"max_budget:{name}"))]
    return [
        Table("", headers, rows, note, words=headers[3:]) if rows else None,
        *pairs(*budgets[:_MOST_BUDGET_CHARTS], view.charts.get("aging")),
    ]


def _model_row(view: Material, name: str, model: ModelAdvice) -> Row:
    most = view.limit(model.max_budget) if model.max_budget is not None else "not worth it, even free"
    if model.max_budget is None and (model.against is None or not view.result.strategy(model.best).eligible):
        most = "not eligible" if model.against else "no eligible rival"
    excluded = view.result.strategy(model.best).excluded
    cells = [view.cash(model.build), most, model.best + f" ({excluded})" * bool(excluded), model.against or ""]
    return Row(name, cells, colour=view.colours.get(name, ""), chosen=name == view.choice.model)
