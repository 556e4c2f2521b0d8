"""Charts of each strategy's gain, and of where its money goes."""

from matplotlib.axes import Axes

from npvplan.advice.comparison import Exclusion
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.palette import DATA, INK, MISTAKES, MODEL, MUTED
from npvplan.report.figures.view import GAIN_OVER_TODAY, View
from npvplan.result import StrategyResult

_MOST = 10
_COLOURS = (MISTAKES, DATA, MODEL)


def gains(view: View) -> Chart | None:
    """Chart the gains of the leading strategies, with their 90% intervals. It needs two strategies."""
    lines, choice = view.leading(_MOST), view.choice
    if len(lines) < 2:
        return None
    ends = [end for line in lines for end in line.interval]
    reach = max(*ends, *(-line.interval[0] for line in [*lines[:2], choice]))
    x = scales.cash([0, max(min(ends), -reach or min(ends)), max(ends)], view.currency, GAIN_OVER_TODAY)

    def draw(canvas: Canvas) -> None:
        labels = [(_tagged(view, line), view.about(line.gain)) for line in lines]
        axes = canvas.rows(x, labels, lines.index(choice))
        middles = [place + BAR for place in range(len(lines))]
        axes.vlines([0] * len(lines), [y - 0.2 for y in middles], [y + 0.2 for y in middles], color=INK, lw=0.8)
        for y, line in zip(middles, lines, strict=True):
            colour = view.colours[line.id]
            axes.plot(line.interval, [y, y], color=colour, lw=3, alpha=0.55, solid_capstyle="butt")
            face = colour if line.eligible else "white"
            axes.plot(line.gain, y, "o", color=colour, mfc=face, ms=6.5, clip_on=line.gain < x.low)
            _off_scale(axes, x, y, *line.interval)

    note = "Dots are gains, lines their 90% intervals, and the upright mark is no gain."
    if any(not line.eligible for line in lines):
        note += " Hollow dots are not eligible."
    if min(ends) < x.low:
        note += " An arrow runs off the scale."
    return Chart("gains", _gains_title(view), note + _left_out(view, lines), draw)


def _gains_title(view: View) -> str:
    choice, verdict = view.choice, view.result.verdict
    title = f"The {view.choice_label} {view.gains(choice.gain)}"
    if verdict.roadmap:
        return f"{title}; the roadmap {view.gains(verdict.roadmap.gain)}"
    if choice is view.baseline:
        allowed = "" if all(line.eligible for line in view.result.strategies) else "eligible "
        return f"No {allowed}option is shown to do better than carrying on as you are"
    return title if verdict.lowest == choice.id else f"{title}; what others gain beyond that may be luck"


def costs(view: View) -> Chart:
    """Chart what each leading strategy's decisions cost or earn, and what it spends on data and its model."""
    lines, choice = view.leading(_MOST), view.choice
    stacks = [_stack(view, line) for line in lines]
    ends = [start + size for stack in stacks for start, size in stack]
    reach = 2.5 * max(abs(start + size) for line in (choice, view.baseline) for start, size in _stack(view, line))
    shown = [max(min(ends), -reach), min(max(ends), reach)] if reach else ends
    x = scales.cash([0, *shown], view.currency, view.amounts.npv_label)
    parts = ("decisions" if view.amounts.in_profit else "mistakes", "data", "model")

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key(part, colour) for part, colour in zip(parts, _COLOURS, strict=True)])
        labels = [(_tagged(view, line), view.amounts.npv(line.npv_cost)) for line in lines]
        axes = canvas.rows(x, labels, lines.index(choice))
        for place, stack in enumerate(stacks):
            axes.broken_barh(stack, (place + BAR - 0.16, 0.32), facecolors=list(_COLOURS), lw=0)
            reached = [start + size for start, size in stack]
            _off_scale(axes, x, place + BAR, min(reached), max(reached))

    cost = choice.cost
    title = f"Under the {view.choice_label}, {'decisions earn' if cost.misprediction < 0 else 'mistakes cost'} "
    title += view.about(abs(cost.misprediction)) + ("" if cost.paid else ", and nothing else is paid")
    note = "In today's money; the figure on the right is the total."
    if x.low < 0:
        note += f" Bars left of zero are {'costs' if view.amounts.in_profit else 'earnings'}."
    if min(ends) < x.low or max(ends) > x.high:
        note += " An arrow runs off the scale."
    return Chart("costs", title, note, draw)


def _stack(view: View, line: StrategyResult) -> list[tuple[float, float]]:
    """Return the start and the size of each part of a strategy's bar. What is below zero stacks to the left."""
    reached, stack = {True: 0.0, False: 0.0}, []
    for size in map(view.amounts.signed, (line.cost.misprediction, line.cost.data, line.cost.model)):
        stack.append((reached[size < 0], size))
        reached[size < 0] += size
    return stack


def _tagged(view: View, line: StrategyResult) -> str:
    tags = [view.choice_label] if line is view.choice else ["today"] if line is view.baseline else []
    if not line.eligible:
        tags.append("over budget" if line.exclusions == [Exclusion.OVER_BUDGET] else "not eligible")
    return f"{line.shown_as} ({', '.join(tags)})" if tags else line.shown_as


def _off_scale(axes: Axes, x: scales.Scale, y: float, low: float, high: float) -> None:
    if low < x.low or high > x.high:
        axes.plot(x.low if low < x.low else x.high, y, "<" if low < x.low else ">", color=MUTED, ms=6, clip_on=False)


def _left_out(view: View, lines: list[StrategyResult]) -> str:
    total = len(view.result.strategies)
    return f" {len(lines)} of {total:,} strategies." if total > len(lines) else ""
