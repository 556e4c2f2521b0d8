"""Charts of which mistakes are made, and of which groups bear them."""

from npvplan.advice.groups import Group
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_dots, draw_line
from npvplan.report.figures.palette import MUTED
from npvplan.report.figures.view import View
from npvplan.report.wording.numbers import percent
from npvplan.result import Result

_MOST_GROUPS = 8


def trade_off(view: View) -> Chart | None:
    """Chart precision against recall, with the choice, the baseline and any floors. It needs two classes."""
    curve, floors = view.result.trade_off, view.result.setting.require
    if curve is None:
        return None
    names = dict.fromkeys([view.choice.id, curve.strategy, view.baseline.id])
    lines = [view.result.strategy(name) for name in names]
    points = {
        Key(line.shown_as, view.colours[line.id], marker=marker): (line.recall, line.precision)
        for line, marker in zip(lines, "oDs", strict=False)
        if line.recall is not None and line.precision is not None
    }
    colour, words = view.colours[curve.strategy], view.names

    def draw(canvas: Canvas) -> None:
        limits = [Key("your floors", MUTED, "--", "")] if floors else []
        canvas.legend([*points, Key(f"{view.name(curve.strategy)} at other cut-offs", colour, "-", ""), *limits])
        x = scales.shares(f"Recall: {words.positives} caught")
        y = scales.shares(f"Precision: {words.positives} among those that you {words.flag}")
        axes = canvas.plot(x, y)
        draw_line(axes, curve.recall, curve.precision, colour, marker="." if len(curve.recall) < 12 else "")
        for key, (recall, precision) in points.items():
            draw_dots(axes, [recall], [precision], key.colour, 7.5, marker=key.marker)
        for floor, level in floors.items():
            (axes.axvline if floor == "recall" else axes.axhline)(level, color=MUTED, ls="--", lw=1)

    choice = view.choice
    title = f"Under the {view.choice_label}, you {words.flag} nothing"
    if choice.precision is not None and choice.recall is not None:
        title = (
            f"The {view.choice_label} catches {percent(choice.recall)} of the {words.positives}, "
            f"which are {percent(choice.precision)} of those that you {words.flag}"
        )
    return Chart("trade_off", title, "Catching more means more false alarms. Your costs set the balance.", draw)


def before_and_after(result: Result, column: str) -> list[tuple[Group, Group]]:
    """Pair each group under the baseline with itself under the choice. The largest sum under the choice is first."""
    before, after = (
        [group for group in result.groups if (group.column, group.strategy) == (column, strategy)]
        for strategy in (result.setting.baseline, result.verdict.choice)
    )
    return sorted(zip(before, after, strict=True), key=lambda pair: -abs(pair[1].misprediction))


def groups(view: View, column: str) -> Chart:
    """Chart the cost of mistakes for the largest groups of a `report_by` column, before and after the choice."""
    every = before_and_after(view.result, column)
    pairs, names = every[:_MOST_GROUPS], list(dict.fromkeys([view.baseline.id, view.choice.id]))
    costs = [[view.amounts.signed(group.misprediction) for group in pair[: len(names)]] for pair in pairs]

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key(view.name(name), view.colours[name]) for name in names])
        x = scales.cash([0, *(cost for row in costs for cost in row)], view.currency, view.decisions_label)
        labels = [(pair[0].value, " → ".join(map(view.about, row))) for pair, row in zip(pairs, costs, strict=True)]
        axes, thick = canvas.rows(x, labels, height=33), 0.38 / len(names)
        for at, name in enumerate(names):
            places = [place + 0.53 + (at + 0.5) * thick for place in range(len(pairs))]
            axes.barh(places, [row[at] for row in costs], thick * 0.9, color=view.colours[name])

    worse = sum(
        after.misprediction - before.misprediction > 1e-9 * abs(before.misprediction) for before, after in every
    )
    title = f"By {column}, {'decisions earn' if pairs[0][1].misprediction < 0 else 'mistakes cost'} most for "
    title += pairs[0][0].value
    if len(names) > 1:
        title += f"; {worse} of {len(every):,} groups do worse than today" if worse else "; no group is worse off"
    note = "In today's money. A small group's figures are mostly chance."
    if len(every) > len(pairs):
        note += f" The {len(pairs)} largest of {len(every):,}."
    return Chart(f"groups:{column}", title, note, draw)
