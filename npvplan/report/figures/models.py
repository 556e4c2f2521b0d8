"""Charts of the most to spend on building a model (the paper's Figure 7), and of how the models fare over time."""

from collections import Counter

from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_dots, draw_line
from npvplan.report.figures.palette import INK
from npvplan.report.figures.view import View
from npvplan.report.wording.numbers import capital

_MARKERS = "osD^v"
_LINES = ("-", "--", "-.", ":", "-")


def max_budget(view: View, name: str) -> Chart | None:
    """Chart the cost against the price of building a model. It is left out if the model is worth nothing."""
    model = view.result.models[name]
    if name == view.baseline.model or not model.max_budget or model.against is None:
        return None
    most, own, rival = model.max_budget, view.result.strategy(model.best), view.result.strategy(model.against)
    builds = [0, 1.3 * max(most, model.build)]
    label, signed = view.names.model(name), view.amounts.signed
    costs = [signed(rival.npv_cost + build - most) for build in builds]
    mine, theirs = view.colours[own.id], view.colours[rival.id]

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key(own.shown_as, mine, "-", ""), Key(f"without it: {rival.shown_as}", theirs, "--", "")])
        estimate = Key(f"your estimate, {view.cash(model.build)}", mine, marker="o")
        canvas.legend([estimate, Key(f"break-even, {view.limit(most)}", INK, marker="D")])
        x = scales.cash(builds, view.currency, f"Cost of building {label}")
        axes = canvas.plot(x, scales.cash(costs, view.currency, view.amounts.npv_label), 130)
        axes.axhline(signed(rival.npv_cost), color=theirs, ls="--")
        draw_line(axes, builds, costs, mine)
        draw_dots(axes, [model.build], [signed(own.npv_cost)], mine, 8)
        draw_dots(axes, [most], [signed(rival.npv_cost)], INK, 6.5, marker="D")

    title = f"{capital(label)} breaks even at a build of {view.limit(most)}"
    note = "Past the break-even, what would be chosen without the model is better. It leaves no margin for chance."
    return Chart(f"max_budget:{name}", title, note, draw)


def aging(view: View) -> Chart | None:
    """Chart each model's cost of mistakes for one record, batch by batch. It needs two scored batches."""
    setting = view.result.setting
    series = {name: view.result.aging[name] for name in view.models}
    seen = [view.amounts.signed(cost) for costs in series.values() for cost in costs if cost is not None]
    if len(setting.batches) < 2 or not seen:
        return None

    def draw(canvas: Canvas) -> None:
        keys = [
            Key(view.name(view.models[name]), view.colours[view.models[name]], *look)
            for name, *look in zip(series, _LINES, _MARKERS, strict=False)
        ]
        canvas.legend(keys)
        y = scales.cash([0, *seen], view.currency, f"{view.decisions_label} for one {view.names.record}")
        axes = canvas.plot(scales.named(setting.batches), y, 140)
        for key, costs in zip(keys, series.values(), strict=True):
            values = [float("nan") if cost is None else view.amounts.signed(cost) for cost in costs]
            axes.plot(values, color=key.colour, ls=key.line, marker=key.marker, ms=3 if len(costs) < 40 else 1, lw=1.2)

    total = len(view.result.aging)
    note = "Each model with no data that it can do without, over the replayed history, undiscounted."
    if total > len(series):
        note += f" {len(series)} of {total} models."
    return Chart("aging", _aging_title(view, series, seen), note, draw)


def _aging_title(view: View, series: dict[str, list[float | None]], seen: list[float]) -> str:
    batches = [costs for costs in zip(*series.values(), strict=True) if None not in costs]
    wins = Counter(
        name
        for costs in batches
        for name, cost in zip(series, costs, strict=True)
        if cost == min(costs) and costs.count(cost) == 1
    )
    if len(series) < 2 or not wins:
        ends = f"from {view.cash(min(seen))} to {view.cash(max(seen))}"
        return f"{view.decisions_label} for one {view.names.record}: {ends}, depending on the batch"
    name, won = wins.most_common(1)[0]
    if 2 * won <= len(batches):
        return f"No model leads steadily: none is the best in more than {won} of {len(batches)} batches"
    return f"The best in {won} of {len(batches)} batches is {view.name(view.models[name])}"
