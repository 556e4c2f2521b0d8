"""Charts of what would change the answer: the ranges in the scenario, the cost factor, the discount and prices."""

from collections import Counter
from string import ascii_uppercase

from matplotlib.colors import ListedColormap, Normalize

from npvplan.advice.ranges import Bound
from npvplan.advice.sensitivity import Winner
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, WIDTH, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.marks import Cells, draw_grid
from npvplan.report.figures.palette import INK, MISTAKES, MODEL, SMALL
from npvplan.report.figures.text import width
from npvplan.report.figures.view import View
from npvplan.report.wording.advice import PASSED_OVER
from npvplan.report.wording.keys import key_name
from npvplan.report.wording.numbers import count, figure, percent
from npvplan.report.wording.ranges import by_swing, flips_of
from npvplan.result import Result

_MOST_RANGES = 10
_MOST_CASES = 12


def tornado(view: View) -> Chart | None:
    """Chart how far each range moves the cost of the choice. It needs a range."""
    if not (ranges := by_swing(view.result.bounds)):
        return None
    shown, signed = sorted(ranges[:_MOST_RANGES], key=lambda bound: -abs(bound.high - bound.low)), view.amounts.signed
    together = [bound for bound in view.result.bounds if not bound.values and len(ranges) > 1]
    middle = signed(view.choice.npv_cost)
    ends = [signed(end) for bound in shown + together for end in (bound.low, bound.high)]

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key("at its low end", MISTAKES), Key("at its high end", MODEL), Key("likely", INK, marker="|")])
        labels = [(key_name(bound.key, view.names), _flip(view, bound)) for bound in shown]
        labels += [("all together", "") for _ in together]
        x = scales.cash([middle, *ends], view.currency, f"{view.amounts.npv_label} of the {view.choice_label}")
        axes = canvas.rows(x, labels)
        for place, bound in enumerate(shown):
            halves = [(signed(bound.low) - middle, MISTAKES), (signed(bound.high) - middle, MODEL)]
            for size, colour in sorted(halves, key=lambda half: -abs(half[0])):
                axes.barh(place + BAR, size, 0.32, middle, color=colour)
        for bound in together:
            size = signed(bound.high - bound.low)
            axes.barh(len(shown) + BAR, size, 0.32, signed(bound.low), color=view.colours[view.choice.id])
        axes.plot([middle] * len(labels), [place + BAR for place in range(len(labels))], "|", color=INK, ms=12)

    flips = sum(bound.flips_at is not None for bound in ranges)
    subject = f"{flips} of {count(len(ranges), 'range')} can flip" if flips else "No single range flips"
    title = f"{subject} the {view.choice_label}"
    if (widest := shown[0]).low != widest.high:
        title += f"; {key_name(widest.key, view.names)} moves its NPV most"
    note = "Ranges reuse the fits made at the likely values. One with no bar leaves this strategy's NPV as it is."
    if len(ranges) > len(shown):
        note += f" {len(shown)} of {len(ranges)} ranges."
    return Chart("tornado", title, note, draw)


def _flip(view: View, bound: Bound) -> str:
    """Name every flip of a range, in the longest form that leaves room for its name."""
    if not (flips := flips_of(bound, view.result.setting)):
        return ""
    forms = f"flips {', '.join(flip.point for flip in flips)}", f"flips at {'; '.join(flip.value for flip in flips)}"
    return next((form for form in forms if width(form, SMALL) < 0.4 * WIDTH), count(len(flips), "flip"))


def winners(view: View) -> Chart | None:
    """Chart the choice at each cost factor, discount and price. It needs a sweep of one of the first two."""
    cases, names_factors = _cases(view.result)
    swept = {winner.price for winner in view.result.winners}
    prices = scales.shown_prices(swept) if view.tested_vendors else [min(swept)]
    if len(cases) < 2:
        return None
    table = [[by_price[price] for price in prices] for by_price in cases.values()]
    wins = Counter(winner.choice for row in table for winner in row)
    letters = {name: _letter(place) for place, (name, _) in enumerate(wins.most_common())}

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key(f"{letter}: {view.name(name)}", view.colours[name]) for name, letter in letters.items()])
        cells = Cells(
            [[letters[w.choice] + ("" if w.lowest == w.choice else "*") for w in row] for row in table],
            [[list(letters).index(winner.choice) for winner in row] for row in table],
            ListedColormap([view.colours[name] for name in letters]),
            Normalize(-0.5, len(letters) - 0.5),
        )
        draw_grid(canvas, list(cases), prices if view.tested_vendors else [], cells)

    title = f"The {view.choice_label} holds in {wins[view.choice.id]} of these {wins.total()} cases"
    note = f"The {view.choice_label} in each case."
    if names_factors:
        note += " At a factor of 5, a miss costs 5 false alarms, in place of your own cost of a miss."
    if any(w.lowest != w.choice for ws in table for w in ws):
        note += f" A star: another is better on paper, but it {PASSED_OVER}."
    return Chart("winners", title, note, draw)


def _cases(result: Result) -> tuple[dict[str, dict[float, Winner]], bool]:
    """Return the winners by price under the name of each case, and whether those names give a cost factor."""
    own = result.by_price.winners
    others: dict[tuple[float | None, float], dict[float, Winner]] = {}
    for winner in result.winners:
        if winner not in own:
            others.setdefault((winner.cost_factor, winner.discount), {})[winner.price] = winner
    for winner in result.winners:
        others.get((winner.cost_factor, winner.discount), {}).setdefault(winner.price, winner)
    names_rates = any(rate != result.setting.discount for _, rate in others)
    names_factors = not names_rates or any(factor != own[0].cost_factor for factor, _ in others)
    cases = {"as planned": {winner.price: winner for winner in own}}
    for factor, rate in scales.evenly_spaced(sorted(others, key=lambda case: (case[0] or 0, case[1])), _MOST_CASES):
        parts = [f"factor {figure(factor or 0)}"] if names_factors else []
        if names_rates:
            parts.append(f"{percent(rate)} a year")
        cases[", ".join(parts)] = others[factor, rate]
    return cases, names_factors


def _letter(place: int) -> str:
    rounds, at = divmod(place, len(ascii_uppercase))
    return f"{ascii_uppercase[at]}{rounds or ''}"
