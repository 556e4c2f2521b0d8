"""Charts of what a vendor's data gains at each price, and of how often the vendor finds our records."""

from npvplan.advice.limits import EACH, SCALE
from npvplan.advice.positions import VendorStatus
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import draw_line
from npvplan.report.figures.palette import DATA, INK, MODEL, MUTED
from npvplan.report.figures.view import View
from npvplan.report.wording.numbers import capital, percent
from npvplan.report.wording.vendors import plural

_SAFE = "#0a6b4f"


def demand(view: View, name: str) -> Chart | None:
    """Chart the gain and the units bought at each flat price. It is left out if no price gains anything."""
    vendor = view.result.vendors[name]
    if len(vendor.demand) < 2 or not any(point.gain for point in vendor.demand):
        return None
    prices, gains, units = ([getattr(point, part) for point in vendor.demand] for part in ("price", "gain", "units"))
    safe, top = _flat_limits(view, name)
    marks = _marked_prices(view, name, safe, top)
    x = scales.cash([0, *prices, *marks.values()], view.currency, f"Flat price of a {vendor.unit}")
    above = scales.cash([0, *gains], view.currency, f"Gain over the {view.choice_label} without it", steps=4)
    counted = plural(vendor.unit.removeprefix("thousand "))  # the units are single ones, however they are priced
    below = scales.quantity([0, *units], f"{counted.capitalize()} bought over the plan", steps=3)

    def draw(canvas: Canvas) -> None:
        if marks:
            canvas.legend(list(marks))
        for axes, values in zip(canvas.plots(x, [above, below], [90, 50]), (gains, units), strict=True):
            draw_line(axes, prices, values, DATA, marker="o", ms=4, clip_on=False)
            for key, price in marks.items():
                axes.axvline(price, color=key.colour, ls=key.line, lw=1.2, clip_on=False)

    note = "The best fixed way to buy at each price, on paper, with the other terms as quoted."
    if view.terms(name).is_scale:
        note += " One flat price stands in for the quote's tiers or formula, whose mean is marked."
    if view.only_roadmap_signs(name):
        note += " The limits above are for the roadmap's dates instead."
    return Chart(f"demand:{name}", _demand_title(view, name, safe, top), note, draw)


def _flat_limits(view: View, name: str) -> tuple[float | None, float | None]:
    """Return the safe and walk-away prices of a unit, if the negotiation has limits that these curves can show."""
    terms = view.terms(name)
    if terms.figures.walk_away is None or view.only_roadmap_signs(name):
        return None, None
    if terms.figures.key == EACH:
        return terms.figures.safe, terms.figures.walk_away
    return terms.vendor.safe_price, terms.flat_walk_away


def _marked_prices(view: View, name: str, safe: float | None, top: float | None) -> dict[Key, float]:
    marks, terms = {}, view.terms(name)
    if safe is not None:
        marks[Key(f"safe {view.limit(safe)}", _SAFE, "-", "")] = safe
    if terms.figures.key == EACH:
        marks[Key(f"quote {terms.price(terms.figures.quote)}", INK, "--", "")] = terms.figures.quote
    elif quoted := terms.vendor.quoted:
        marks[Key(f"{'mean ' if terms.is_scale else ''}quote {view.cash(quoted)}", INK, "--", "")] = quoted
    if top is not None:
        marks[Key(f"walk away {view.limit(top)}", MUTED, ":", "")] = top
    return marks


def _demand_title(view: View, name: str, safe: float | None, top: float | None) -> str:
    vendor, figures = view.result.vendors[name], view.terms(name).figures
    label = view.names.vendor(name)
    if top is None:
        most = view.about(max(point.gain for point in vendor.demand))
        if view.only_roadmap_signs(name):
            return f"Bought from the start, {label} would gain up to {most}"
        luck = ", which luck can explain" if vendor.status is VendorStatus.NO_SIGNAL else ""
        return f"On paper, {label} gains up to {most}{luck}"
    lead = {EACH: "", SCALE: "At one flat price, "}.get(figures.key, "On top of its fees, ")
    if safe is None:
        return capital(f"{lead}{label} breaks even at {view.limit(top)} a {vendor.unit}, though that is not proven")
    return capital(f"{lead}{label} is safe up to {view.limit(safe)} a {vendor.unit}; walk away above {view.limit(top)}")


def matches(view: View, name: str) -> Chart | None:
    """Chart the vendor's match rate in each batch. It is left out if the rate moves by less than 10 points."""
    rates = view.result.vendors[name].match_by_batch
    if not rates or max(rates.values()) - min(rates.values()) < 0.1:
        return None

    def draw(canvas: Canvas) -> None:
        axes = canvas.plot(scales.named(list(rates)), scales.shares(f"{capital(view.names.records)} found"), 110)
        size = 4 if len(rates) < 40 else 0
        draw_line(axes, range(len(rates)), list(rates.values()), MODEL, marker="o", ms=size, clip_on=False)

    worst = min(rates, key=rates.__getitem__)
    ends = f"from {percent(rates[worst])}, in {worst}, to {percent(max(rates.values()))}"
    title = f"The match rate of {view.names.vendor(name)} runs {ends}"
    return Chart(f"matches:{name}", title, "By batch, the warm-up included.", draw)
