"""Charts of what a vendor's data gains at each price, and of how often the vendor finds our records."""

from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_line
from npvplan.report.figures.palette import DATA, INK, MODEL, MUTED
from npvplan.report.figures.view import View
from npvplan.report.wording.numbers import percent
from npvplan.result import VendorAdvice

_SAFE = "#0a6b4f"


def demand(view: View, name: str) -> Chart | None:
    """Chart the gain and the units bought at each flat price. It is left out if no price gains anything."""
    vendor = view.result.vendors[name]
    if len(vendor.demand) < 2 or not any(point.gain for point in vendor.demand):
        return None
    prices, gains, units = ([getattr(point, part) for point in vendor.demand] for part in ("price", "gain", "units"))
    marks = _marked_prices(view, vendor)
    x = scales.cash([0, *prices, *marks.values()], view.currency, f"Flat price of a {vendor.unit}")
    above = scales.cash([0, *gains], view.currency, f"Gain over {vendor.against}", steps=4)
    below = scales.quantity([0, *units], f"{vendor.unit.capitalize()}s bought over the plan", steps=3)

    def draw(canvas: Canvas) -> None:
        canvas.legend(list(marks))
        for axes, values in zip(canvas.plots(x, [above, below], [90, 50]), (gains, units), strict=True):
            draw_line(axes, prices, values, DATA, marker="o", ms=4, clip_on=False)
            for key, price in marks.items():
                axes.axvline(price, color=key.colour, ls=key.line, lw=1.2, clip_on=False)

    note = "The best way to buy at each price, on paper, with the other terms as quoted."
    return Chart(f"demand:{name}", _demand_title(view, name, vendor), note, draw)


def _highest_price(vendor: VendorAdvice) -> float | None:
    return max((price for price in (vendor.walk_away, vendor.targeted_walk_away) if price is not None), default=None)


def _marked_prices(view: View, vendor: VendorAdvice) -> dict[Key, float]:
    marks = {}
    if vendor.safe_price is not None:
        marks[Key(f"safe {view.limit(vendor.safe_price)}", _SAFE, "-", "")] = vendor.safe_price
    marks[Key(f"quote {view.cash(vendor.quoted)}", INK, "--", "")] = vendor.quoted
    if (top := _highest_price(vendor)) is not None:
        marks[Key(f"walk away {view.limit(top)}", MUTED, ":", "")] = top
    return marks


def _demand_title(view: View, name: str, vendor: VendorAdvice) -> str:
    top = _highest_price(vendor)
    if top is None:
        return f"On paper, {name} gains up to {view.short(max(point.gain for point in vendor.demand))}"
    if vendor.safe_price is None:
        return f"No price is safe for {name}, though on paper it gains below {view.limit(top)} a {vendor.unit}"
    safe = view.limit(vendor.safe_price)
    return f"{name} is safe up to {safe} a {vendor.unit}, and gains nothing above {view.limit(top)}"


def matches(view: View, name: str) -> Chart | None:
    """Chart the vendor's match rate in each batch. It is left out if the rate moves by less than 10 points."""
    rates = view.result.vendors[name].match_by_batch
    if not rates or max(rates.values()) - min(rates.values()) < 0.1:
        return None

    def draw(canvas: Canvas) -> None:
        axes = canvas.plot(scales.named(list(rates)), scales.shares("Records found"), 110)
        size = 4 if len(rates) < 40 else 0
        draw_line(axes, range(len(rates)), list(rates.values()), MODEL, marker="o", ms=size, clip_on=False)

    worst = min(rates, key=rates.__getitem__)
    title = f"The match rate of {name} runs from {percent(rates[worst])}, in {worst}, to {percent(max(rates.values()))}"
    return Chart(f"matches:{name}", title, "By batch, the warm-up included.", draw)
