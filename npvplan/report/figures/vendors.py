"""What a vendor's data gains at each price, and how often the vendor finds our records."""

from dataclasses import replace

from npvplan.advice.result import VendorAdvice
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import trace
from npvplan.report.figures.palette import DATA, INK, MODEL, MUTED
from npvplan.report.figures.view import View
from npvplan.words import money, percent

_SAFE = "#0a6b4f"


def demand(view: View, name: str) -> Chart | None:
    vendor = view.result.vendors[name]
    if len(vendor.demand) < 2 or not any(point.gain for point in vendor.demand):
        return None
    prices, gains, units = ([getattr(point, part) for point in vendor.demand] for part in ("price", "gain", "units"))
    marks = _marks(view, vendor)
    x = scales.cash([0, *prices, *marks.values()], view.currency, f"Flat price of a {vendor.unit}")
    above = scales.cash([0, *gains], view.currency, f"Gain over {vendor.against}", steps=4)
    below = scales.linear([0, *units], _number, f"{vendor.unit.capitalize()}s bought over the plan", steps=3)

    def draw(canvas: Canvas) -> None:
        canvas.legend(list(marks))
        left = max(above.widest, below.widest, x.widest / 2) + 6
        bare = replace(x, title="")
        for axes, values in ((canvas.plot(bare, above, 90, left), gains), (canvas.plot(x, below, 50, left), units)):
            trace(axes, prices, values, DATA, marker="o", ms=4, clip_on=False)
            for key, price in marks.items():
                axes.axvline(price, color=key.colour, ls=key.line, lw=1.2, clip_on=False)

    note = "The best way to buy at each price, on paper, with the other terms as quoted."
    return Chart(f"demand:{name}", _demand_title(view, name, vendor), note, draw)


def _number(tick: float) -> str:
    return money(tick, short=True).replace(".00", "")


def _top(vendor: VendorAdvice) -> float | None:
    return max((price for price in (vendor.walk_away, vendor.targeted_walk_away) if price is not None), default=None)


def _marks(view: View, vendor: VendorAdvice) -> dict[Key, float]:
    marks = [("safe", vendor.safe_price, _SAFE, "-"), ("quote", vendor.quoted, INK, "--")]
    marks.append(("walk away", _top(vendor), MUTED, ":"))
    return {
        Key(f"{text} {view.cash(at) if text == 'quote' else view.limit(at)}", colour, line, ""): at
        for text, at, colour, line in marks
        if at is not None
    }


def _demand_title(view: View, name: str, vendor: VendorAdvice) -> str:
    top = _top(vendor)
    if top is None:
        return f"On paper, {name} gains up to {view.short(max(point.gain for point in vendor.demand))}"
    if vendor.safe_price is None:
        return f"No price is safe for {name}, though on paper it gains below {view.limit(top)} a {vendor.unit}"
    safe = view.limit(vendor.safe_price)
    return f"{name} is safe up to {safe} a {vendor.unit}, and gains nothing above {view.limit(top)}"


def matches(view: View, name: str) -> Chart | None:
    """Left out where the rate hardly moves."""
    rates = view.result.vendors[name].match_by_batch
    if not rates or max(rates.values()) - min(rates.values()) < 0.1:
        return None

    def draw(canvas: Canvas) -> None:
        axes = canvas.plot(scales.named(list(rates)), scales.shares("Records found"), 110)
        trace(axes, range(len(rates)), list(rates.values()), MODEL, marker="o", ms=4 * (len(rates) < 40), clip_on=False)

    worst = min(rates, key=rates.__getitem__)
    title = f"The match rate of {name} runs from {percent(rates[worst])}, in {worst}, to {percent(max(rates.values()))}"
    return Chart(f"matches:{name}", title, "By batch, the warm-up included.", draw)
