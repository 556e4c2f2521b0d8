"""Charts of where the gain comes from, and of how sure the gain of the spending is."""

from itertools import accumulate
from typing import NamedTuple

from npvplan.advice.bridge import QUANTILES, BridgeKind
from npvplan.evidence.paired import Interval
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_dots, draw_line
from npvplan.report.figures.palette import DATA, INK, MISTAKES, MODEL, MUTED, OTHERS
from npvplan.report.figures.view import GAIN_OVER_TODAY, View
from npvplan.report.wording.advice import advised, later_steps, step_name
from npvplan.report.wording.numbers import capital, probability

_COLOURS = {BridgeKind.FREE: MISTAKES, BridgeKind.MODEL: OTHERS, BridgeKind.VENDOR: DATA}


class _Bar(NamedTuple):
    label: str
    gain: float
    interval: Interval | None
    colour: str


def bridge(view: View) -> Chart | None:
    """Chart the steps from the baseline to the advice, end to end. It is left out if none of them changes the cost."""
    verdict, advice = view.result.verdict, advised(view.result.verdict)
    taken = [step for step in verdict.bridge if step.gain or step.kind is not BridgeKind.FREE]
    steps = [
        _Bar(capital(step_name(step, view.names)), step.gain, step.interval, _COLOURS[step.kind]) for step in taken
    ]
    if verdict.bridge and verdict.roadmap:
        steps.append(
            _Bar(later_steps(verdict.roadmap), advice.gain - verdict.gain, verdict.roadmap.further_interval, MUTED)
        )
    if not any(step.gain for step in steps):
        return None
    bars = [*steps, _Bar("In all", advice.gain, advice.interval, view.colours[verdict.choice])]
    starts = [*accumulate((step.gain for step in steps[:-1]), initial=0.0), 0.0]
    shown = [*view.amounts.parts(step.gain for step in steps), view.amounts.rounded(advice.gain)]
    ends = [start + end for start, bar in zip(starts, bars, strict=True) for end in (0, *(bar.interval or [bar.gain]))]

    def draw(canvas: Canvas) -> None:
        labels = [(bar.label, view.cash(gain)) for bar, gain in zip(bars, shown, strict=True)]
        axes = canvas.rows(scales.cash(ends, view.currency, GAIN_OVER_TODAY), labels, len(steps))
        for place, (start, bar) in enumerate(zip(starts, bars, strict=True)):
            axes.barh(place + BAR, bar.gain, 0.34, start, color=bar.colour)
            if bar.interval:
                axes.plot([start + end for end in bar.interval], [place + BAR] * 2, color=INK, lw=1, marker="|", ms=5)

    title = f"Where the {'gain' if advice.gain >= 0 else 'loss'} comes from"
    return Chart("bridge", title, "Each step is net of its own cost. Lines are 90% intervals.", draw)


def gain_distribution(view: View) -> Chart | None:
    """Chart the chance that the spending gains more than each amount. It needs advice that pays for something new."""
    spending, p_gain = view.result.verdict.spending, view.result.verdict.p_gain
    if spending is None or p_gain is None:
        return None
    gains = spending.quantiles
    x = scales.cash([0, *gains], view.currency, "Gain beyond the free changes, net of the spending")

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
    low, high = (view.about(sum(pair) / 2) for pair in (gains[4:6], gains[-6:-4]))
    spread = f"it gains {low} in every case" if gains[0] == gains[-1] else f"it gains {low} to {high}, 9 times in 10"
    title = f"The chance that the spending pays is {probability(p_gain)}; {spread}"
    note = "It allows for the luck of the sample and your own ranges together. The 90% intervals allow for luck alone."
    return Chart("gain_distribution", title, note, draw)
