"""The chart of the flow down a waterfall."""

from npvplan.advice.flow import WaterfallFlow
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.palette import DATA, MISTAKES, MODEL, OTHERS
from npvplan.report.figures.view import View
from npvplan.report.wording.numbers import capital, percent
from npvplan.report.wording.waterfall import WaterfallWords, whole

_THICKNESS = 0.36


def flow(view: View) -> Chart | None:
    """Chart how many records reach each step, are asked and are hits. It needs a waterfall that is an option."""
    if (found := view.result.waterfall) is None:
        return None

    def draw(canvas: Canvas) -> None:
        keys = [Key("hit", MODEL), Key("asked, no hit", DATA), Key("reaches it, not asked", MISTAKES)]
        canvas.legend(keys)
        labels = [
            (row[0], f"{whole(step.asked)} asked, of {whole(step.reached)}")
            for row, step in zip(_table(view, found), found.steps, strict=False)
        ]
        x = scales.quantity([0, found.records], f"{capital(view.names.records)} over the plan", 5)
        axes = canvas.rows(x, labels, height=36)
        for place, step in enumerate(found.steps):
            for key, size in reversed(list(zip(keys, (step.hits, step.asked, step.reached), strict=True))):
                axes.barh(place + BAR, size, _THICKNESS, color=key.colour)

    first, last = (percent(step.asked / (found.records or 1)) for step in (found.steps[0], found.steps[-1]))
    title = f"The first vendor is asked about {first} of the {view.names.records}, and the last about {last}"
    note = f"Each bar is the {view.names.records} that reach a step: from an earlier vendor, or directly."
    return Chart("flow", title, note, draw)


def flow_money(view: View) -> Chart | None:
    """Chart what each step of the same waterfall costs and saves."""
    if (found := view.result.waterfall) is None:
        return None
    amounts = [0, *(amount for step in found.steps for amount in (step.cost, step.saved))]
    *steps, (*_, cost, saved, _) = _table(view, found)

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key("costs", OTHERS), Key("saves on mistakes", MODEL)])
        labels = [(label, f"costs {costs}, saves {saves}") for label, *_, costs, saves, _ in steps]
        axes = canvas.rows(scales.cash(amounts, view.currency, "Over the plan, in today's money"), labels, height=36)
        for place, step in enumerate(found.steps):
            axes.barh(place + BAR - _THICKNESS / 4, step.cost, _THICKNESS / 2, color=OTHERS)
            axes.barh(place + BAR + _THICKNESS / 4, step.saved, _THICKNESS / 2, color=MODEL)

    title = f"The steps cost {cost} in all, and save {saved}"
    note = "A step's saving comes on top of those before it. An early step may also pay by sparing a later one's bill."
    return Chart("flow_money", title, note, draw)


def _table(view: View, found: WaterfallFlow) -> list[list[str]]:
    """Return the rows of the waterfall's table, so that the charts name and round each step as it does."""
    return WaterfallWords(found, view.result.setting, view.result.verdict).rows
