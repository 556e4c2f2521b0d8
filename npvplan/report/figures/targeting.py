"""Charts of whether a vendor is best asked about some records only, and of whether we can tell which."""

from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_bars, draw_dots, draw_line
from npvplan.report.figures.palette import INK, MISTAKES, MUTED, OTHERS
from npvplan.report.figures.view import View
from npvplan.report.wording.numbers import percent


def targeting(view: View, vendor: str) -> Chart:
    """Chart the saving against the share of records looked up, with the most promising first and at random."""
    found = view.result.targeting[vendor]
    colour, curve = view.colours[found.strategy], found.curve
    shares, picked = [point.share for point in curve], [point.targeted for point in curve]

    def draw(canvas: Canvas) -> None:
        keys = [Key("most promising first", colour, "-", ""), Key("at random", MUTED, "--", "")]
        canvas.legend([*keys, Key("as bought", INK, marker="o")])
        y = scales.cash([0, found.saved, *picked], view.currency, "Saved on mistakes")
        axes = canvas.plot(scales.shares(f"Share of {asked} looked up"), y)
        draw_line(axes, shares, [point.at_random for point in curve], MUTED, ls="--", lw=1.2)
        draw_line(axes, shares, picked, colour, lw=2)
        draw_dots(axes, [found.share_bought], [found.saved], INK, 7)

    asked = "gaps" if view.result.vendors[vendor].sells == "missing_values" else view.names.records
    title = f"With {view.names.vendor(vendor)} only where it pays, the strategy {_gains(view, found.strategy)}"
    note = (
        f"That is {view.name(found.strategy)}, after its bill, as in the table. It asks about "
        f"{percent(found.share_bought)} of the {asked}. The curve is before the bill, undiscounted, and over the past."
    )
    if found.for_all:
        title += f"; buying for all {_gains(view, found.for_all)}"
        note += " It does not end at buying for all, which learns from every answer and so decides differently."
    return Chart(f"targeting:{vendor}", title, note, draw)


def deciles(view: View, vendor: str) -> Chart:
    """Chart the promised saving beside the realised one, for each tenth of the records."""
    found = view.result.targeting[vendor]
    own, top = view.colours[found.strategy], found.deciles[0]
    colour = MUTED if own == OTHERS else own  # the shared grey is too like the promise's colour
    promised, realised = [tenth.promised for tenth in found.deciles], [tenth.realised for tenth in found.deciles]

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key("promised", MISTAKES), Key("realised", colour)])
        x = scales.named(
            [str(tenth.decile) for tenth in found.deciles], f"Tenths of the {view.names.records}, most promising first"
        )
        axes = canvas.plot(
            x, scales.cash([0, *promised, *realised], view.currency, f"Saved for one {view.names.record}")
        )
        draw_bars(axes, [(promised, MISTAKES), (realised, colour)], 0.8)
        axes.axhline(0, color=MUTED, lw=0.6)

    came = f"saved {view.cash(top.realised)}" if top.realised >= 0 else f"lost {view.cash(-top.realised)}"
    expected = f"was expected to save {view.cash(top.promised)} for each {view.names.record}"
    title = f"For the most promising tenth, {view.names.vendor(vendor)} {expected}, and {came}"
    note = "Each promise was made before the outcome was known. Bars of like height mean that it can be trusted."
    return Chart(f"deciles:{vendor}", title, note, draw)


def _gains(view: View, strategy: str) -> str:
    return view.gains(view.result.strategy(strategy).gain)
