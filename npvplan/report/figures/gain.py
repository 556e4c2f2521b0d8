"""Charts of where the gain comes from, and of how sure the gain of the spending is."""

from itertools import accumulate

from npvplan.advice.bridge import QUANTILES, BridgeKind
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_dots, draw_line
from npvplan.report.figures.palette import DATA, INK, MISTAKES, MODEL, MUTED, OTHERS
from npvplan.report.figures.view import View
from npvplan.report.wording.advice import step_name
from npvplan.report.wording.numbers import probability

_COLOURS = {BridgeKind.FREE: MISTAKES, BridgeKind.MODEL: OTHERS, BridgeKind.VENDOR: DATA}


def bridge(view: View) -> Chart | None:
    """Chart the steps from the baseline to the choice, end to end. It is left out if none of them changes the cost."""
    verdict = view.result.verdict
    steps = verdict.bridge
    if not any(step.gain for step in steps):
        return None
    starts = list(accumulate((step.gain for step in steps[:-1]), initial=0.0))
    bars = [
        (step_name(step), start, step.gain, step.interval, _COLOURS[step.kind])
        for step, start in zip(steps, starts, strict=True)
    ]
    bars.append((f"in all: {verdict.choice}", 0.0, verdict.gain, verdict.interval, view.colours[verdict.choice]))
    ends = [start + end for _, start, _, interval, _ in bars for end in (0, *interval)]

    def draw(canvas: Canvas) -> None:
        labels = [(name, view.short(gain)) for name, _, gain, _, _ in bars]
        axes = canvas.rows(scales.cash(ends, view.currency, f"Gain over {view.baseline.id}"), labels, len(steps))
        for place, (_, start, gain, interval, colour) in enumerate(bars):
            axes.barh(place + BAR, gain, 0.34, start, color=colour)
            axes.plot([start + end for end in interval], [place + BAR] * 2, color=INK, lw=1, marker="|", ms=5)

    free = sum(step.gain for step in steps if step.kind is BridgeKind.FREE)
    title = f"The {view.choice_label} {'gains' if verdict.gain >= 0 else 'loses'} {view.short(abs(verdict.gain))}"
    if all(step.kind is BridgeKind.FREE for step in steps):
        title += ", with nothing new to pay for"
    else:
        title += f"; free changes alone gain {view.short(free) if free else 'nothing'}"
    note = "Each bar starts where the last one ended, and is net of its own cost. Lines are 90% intervals of one step."
    if verdict.roadmap:
        note += f" The advice is the roadmap, which gains {view.short(verdict.roadmap.gain - verdict.gain)} more."
    return Chart("bridge", title, note, draw)


def gain_distribution(view: View) -> Chart | None:
    """Chart the chance that the spending gains more than each amount. It needs advice that pays for something new."""
    spending, p_gain = view.result.verdict.spending, view.result.verdict.p_gain
    if spending is None or p_gain is None:
        return None
    gains = spending.quantiles
    x = scales.cash([0, *gains], view.currency, f"Gain over {spending.against}, net of the spending")

    def draw(canvas: Canvas) -> None:
        canvas.legend(
            [Key("no gain", MUTED, ":", ""), Key(f"chance of a gain: {probability(p_gain)}", INK, marker="o")]
        )
        axes = canvas.plot(x, scales.shares("Chance of gaining more than this"), 120)
        axes.axvline(0, color=MUTED, ls=":", lw=1.2, clip_on=False)
        amounts, chances = [x.low, gains[0], *gains, gains[-1], x.high], [1, 1, *(1 - QUANTILES), 0, 0]
        draw_line(axes, amounts, chances, MODEL, clip_on=False)
        draw_dots(axes, [0], [p_gain], INK, 7)

    # Each quantile is the middle of a hundredth, so these means are the 5th and the 95th percentiles.
    low, high = (view.short(sum(pair) / 2) for pair in (gains[4:6], gains[-6:-4]))
    spread = f"it gains {low} in every case" if gains[0] == gains[-1] else f"it gains {low} to {high}, 9 times in 10"
    title = f"The chance that the spending pays is {probability(p_gain)}; {spread}"
    note = (
        "Against the best free option. It draws the luck of the sample and your own ranges together, where the 90% "
        "intervals allow for luck alone."
    )
    return Chart("gain_distribution", title, note, draw)
