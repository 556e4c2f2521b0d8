"""Charts of what a claim would be worth, of what a trial is worth at each size, and of what to find out first."""

from functools import partial

from npvplan.advice.claims import ClaimValue
from npvplan.advice.trials import TrialValue
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_dots, draw_line
from npvplan.report.figures.palette import DATA, INK, MISTAKES, MODEL, MUTED, OTHERS
from npvplan.report.figures.view import View
from npvplan.report.wording.claims import MEASURES, ON_ITS_WORD, amount, claimed
from npvplan.report.wording.finding_out import OF_A_TRIAL, ranked_unknowns, ranking_note
from npvplan.report.wording.numbers import capital, percent, records, roughly
from npvplan.report.wording.trials import DECIDE_NOW

_MOST_UNKNOWNS = 6
_MARKED = "#b4500f"


def claim(view: View, name: str) -> Chart | None:
    """Chart what each size of claim would be worth. The vendor must have `claims`."""
    if (value := view.result.vendors[name].claim) is None:
        return None
    sizes, worths, gains = ([getattr(point, part) for point in value.curve] for part in ("claim", "worth", "gain"))
    ends, least, found, spelt = value.claimed, value.break_even, value.measured, partial(amount, measure=value.measure)
    shown = [*sizes, *(found.interval if found else ())]
    x = scales.linear(shown, spelt, f"The {MEASURES[value.measure]}, on the {view.names.records} matched")
    y = scales.cash([0, *worths, *gains], view.currency, "In today's money, if the claim were true")

    def draw(canvas: Canvas) -> None:
        keys = [Key("worth in all", DATA, "-", ""), Key("gain at the quote", MODEL, "--", "")]
        keys.append(Key(f"claim {spelt(ends.likely)}", DATA, marker="o"))
        if ends.low < ends.high:
            keys.append(Key(f"range {spelt(ends.low)} to {spelt(ends.high)}", MISTAKES))
        if least is not None:
            keys.append(Key(f"break-even {spelt(least)}", MUTED, ":", ""))
        if found:
            keys.append(Key(f"measured {spelt(found.gain)}", _MARKED, "-", "D"))
        canvas.legend(keys)
        axes = canvas.plot(x, y, 130)
        axes.axhline(0, color=OTHERS, lw=0.8)
        draw_line(axes, sizes, worths, DATA, gid="worth")
        draw_line(axes, sizes, gains, MODEL, ls="--", gid="gain")
        draw_dots(axes, [ends.likely], [value.worth.likely], DATA, 7, gid="claim")
        if ends.low < ends.high:
            axes.axvspan(ends.low, ends.high, color=MISTAKES, alpha=0.45, lw=0, zorder=0, gid="range")
        if least is not None:
            axes.axvline(least, color=MUTED, ls=":", lw=1.2, gid="break-even")
        if found:
            draw_line(axes, found.interval, [0, 0], _MARKED, lw=2.5, clip_on=False, gid="interval")
            draw_dots(axes, [found.gain], [0], _MARKED, 6, marker="D", gid="measured")

    note = f"The gain is by the best way of buying, at a match rate of {percent(value.match)}. {ON_ITS_WORD}"
    if found:
        note += " Only the diamond and its 90% interval are measured."
    return Chart(f"claim:{name}", _claim_title(view.names.vendor(name), value), note, draw)


def _claim_title(name: str, value: ClaimValue) -> str:
    if found := value.measured:
        shown = amount(found.gain, value.measure)
        return f"{capital(name)} claimed {claimed(value.claimed.likely, value.measure)}, and its data shows {shown}"
    if value.break_even is None:
        return f"Not even perfect data from {name} would pay for its quote"
    if not value.break_even:
        return f"Any gain from {name} would pay for its quote"
    return f"To pay for its quote, {name} needs {claimed(value.break_even, value.measure)}"


def trial(view: View, name: str) -> Chart | None:
    """Chart the value and the cost of each size of a vendor's trial. It needs a size that could be run."""
    vendor, label = view.result.vendors[name], view.names.vendor(name)
    if vendor.is_claimed:
        return _by_size(view, f"trial:{name}", vendor.trial, f"a trial of {label}", "", ON_ITS_WORD)
    return _by_size(view, f"trial:{name}", vendor.trial, f"a longer trial of {label}", "more")


def longer_history(view: View) -> Chart | None:
    """Chart the same for waiting for more of our own records. It needs a close call between two models."""
    waiting = view.result.verdict.longer_history
    return _by_size(view, "longer_history", waiting, "a wait for more of your own history", "more")


def _by_size(view: View, name: str, value: TrialValue | None, what: str, more: str, caveat: str = "") -> Chart | None:
    if value is None or not value.sizes:
        return None
    sizes, values, costs = ([getattr(size, part) for size in value.sizes] for part in ("records", "value", "cost"))
    x = scales.quantity([0, *sizes], capital(f"{more} {view.names.records}".strip()), steps=5)
    y, best = scales.cash([0, *values, *costs], view.currency, "In today's money"), value.best_option
    best_size = records(best.records if best else 0, view.names, more)

    def draw(canvas: Canvas) -> None:
        marked = Key(f"best: {best_size}" if best else DECIDE_NOW, _MARKED, marker="D")
        canvas.legend([Key("value", DATA, "-", ""), Key("cost", INK, "--", ""), marked])
        axes = canvas.plot(x, y, 130)
        draw_line(axes, sizes, values, DATA, marker="o", ms=4, clip_on=False, gid="value")
        draw_line(axes, sizes, costs, INK, ls="--", marker="o", ms=3, clip_on=False, gid="cost")
        draw_dots(axes, [best.records if best else 0], [best.value if best else 0], _MARKED, 7, marker="D", gid="best")

    spelt = partial(roughly, currency=view.currency)
    title = (
        f"At {best_size}, {what} is worth {spelt(best.value)} and costs {spelt(best.cost)}"
        if best
        else f"At no size does {what} gain enough to be worth its cost"
    )
    return Chart(name, title, f"{OF_A_TRIAL} {caveat}".strip(), draw)


def to_find_out(view: View) -> Chart | None:
    """Chart the value of knowing each unknown exactly. It needs two unknowns, of which one is worth something."""
    if not (ranked := ranked_unknowns(view.result)):
        return None
    shown = ranked[:_MOST_UNKNOWNS]
    values = [value for _, value in shown]

    def draw(canvas: Canvas) -> None:
        x = scales.cash([0, *values], view.currency, "The value of knowing it exactly")
        axes = canvas.rows(x, [(name, roughly(value, view.currency)) for name, value in shown], bold=0)
        axes.barh([place + BAR for place in range(len(shown))], values, 0.32, color=DATA)

    note = ranking_note(view.result)
    if len(ranked) > len(shown):
        note += f" These are the first {len(shown)} of {len(ranked)}."
    return Chart("to_find_out", f"It is worth most to find out {shown[0][0]}", note, draw)
