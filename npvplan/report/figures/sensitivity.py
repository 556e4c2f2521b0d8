"""What would change the answer: each range, and each cost factor and price."""

from collections import Counter
from string import ascii_uppercase

from matplotlib.colors import ListedColormap, Normalize

from npvplan.advice.result import Bound, Result, Winner
from npvplan.report.figures import scales
from npvplan.report.figures.canvas import BAR, Canvas, Key
from npvplan.report.figures.chart import Chart
from npvplan.report.figures.grids import Cells, grid, shown_prices
from npvplan.report.figures.palette import INK, MISTAKES, MODEL
from npvplan.report.figures.view import View
from npvplan.words import count, figure, money, percent

_MOST_RANGES = 10
_MOST_CASES = 12


def assumed(key: str, value: float, currency: str) -> str:
    """A value of a range, in its own unit. A named number can be anything."""
    if key.startswith("assume."):
        return figure(value)
    if key.rpartition(".")[2] in ("discount", "growth", "rises", "finds", "explore"):
        return f"{figure(100 * value)}%"
    return figure(value) if key.startswith(("volume", "capacity")) else money(value, currency)


def flip_point(bound: Bound, currency: str) -> str | None:
    """Such as "above $4.04"."""
    if bound.flips_at is None or bound.values is None:
        return None
    return f"{'below' if bound.flips_at < bound.values[1] else 'above'} {assumed(bound.key, bound.flips_at, currency)}"


def by_swing(result: Result) -> list[Bound]:
    """The single ranges: those that flip the choice, then those that move its cost the most."""
    single = [bound for bound in result.bounds if bound.values]
    return sorted(single, key=lambda bound: (bound.flips_at is None, -abs(bound.high - bound.low)))


def tornado(view: View) -> Chart | None:
    if not (ranges := by_swing(view.result)):
        return None
    shown, middle = sorted(ranges[:_MOST_RANGES], key=lambda bound: -abs(bound.high - bound.low)), view.choice.npv_cost
    together = [bound for bound in view.result.bounds if not bound.values and len(ranges) > 1]
    ends = [end for bound in shown + together for end in (bound.low, bound.high)]

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key("at its low end", MISTAKES), Key("at its high end", MODEL), Key("likely", INK, marker="|")])
        labels = [(bound.key, _flip(view, bound)) for bound in shown] + [("all together", "")] * len(together)
        axes = canvas.rows(scales.cash([middle, *ends], view.currency, f"NPV of costs of {view.choice.id}"), labels)
        for place, bound in enumerate(shown):
            halves = sorted([(bound.low - middle, MISTAKES), (bound.high - middle, MODEL)], key=lambda h: -abs(h[0]))
            for size, colour in halves:
                axes.barh(place + BAR, size, 0.32, middle, color=colour)
        for bound in together:
            axes.barh(len(shown) + BAR, bound.high - bound.low, 0.32, bound.low, color=view.colours[view.choice.id])
        axes.plot([middle] * len(labels), [place + BAR for place in range(len(labels))], "|", color=INK, ms=12)

    flips = sum(bound.flips_at is not None for bound in ranges)
    title = (
        f"{flips} of {count(len(ranges), 'range')} can flip the choice" if flips else "No single range flips the choice"
    )
    if (widest := shown[0]).low != widest.high:
        title += f"; {widest.key} moves its cost most"
    note = "Ranges reuse the fits made at the likely values. One with no bar leaves the choice's own cost as it is."
    return Chart("tornado", title, note + f" {len(shown)} of {len(ranges)} ranges." * (len(ranges) > len(shown)), draw)


def _flip(view: View, bound: Bound) -> str:
    point = flip_point(bound, view.currency)
    return f"flips {point}" if point else ""


def winners(view: View) -> Chart | None:
    cases = _cases(view.result)
    swept = {winner.price for winner in view.result.winners}
    prices = shown_prices(swept) if view.result.vendors else [min(swept)]
    if len(cases) < 2:
        return None
    table = [[by_price[price] for price in prices] for by_price in cases.values()]
    wins = Counter(winner.choice for row in table for winner in row)
    letters = {name: _letter(place) for place, (name, _) in enumerate(wins.most_common())}

    def draw(canvas: Canvas) -> None:
        canvas.legend([Key(f"{letter}: {name}", view.colours[name]) for name, letter in letters.items()])
        cells = Cells(
            [[letters[winner.choice] + "*" * (winner.lowest != winner.choice) for winner in row] for row in table],
            [[list(letters).index(winner.choice) for winner in row] for row in table],
            ListedColormap([view.colours[name] for name in letters]),
            Normalize(-0.5, len(letters) - 0.5),
        )
        grid(canvas, list(cases), prices if view.result.vendors else [], cells)

    title = f"{view.choice.id} is the choice in {wins[view.choice.id]} of these {wins.total()} cases"
    note = "The choice in each case."
    if any(name.startswith("factor") for name in cases):
        note += " At a factor of 5, a miss costs 5 false alarms, in place of your own cost of a miss."
    note += " A star: another is lower on paper, but unproven." * any(w.lowest != w.choice for ws in table for w in ws)
    return Chart("winners", title, note, draw)


def _cases(result: Result) -> dict[str, dict[float, Winner]]:
    """The winners by price, as planned and for each other cost factor and discount."""
    own = result.by_price.winners
    others: dict[tuple[float | None, float], dict[float, Winner]] = {}
    for winner in result.winners:
        if winner not in own:
            others.setdefault((winner.cost_factor, winner.discount), {})[winner.price] = winner
    for winner in result.winners:
        others.get((winner.cost_factor, winner.discount), {}).setdefault(winner.price, winner)
    has_factors = any(factor != own[0].cost_factor for factor, _ in others)
    has_rates = any(rate != result.setting.discount for _, rate in others)
    cases = {"as planned": {winner.price: winner for winner in own}}
    for factor, rate in scales.spread(sorted(others, key=lambda case: (case[0] or 0, case[1])), _MOST_CASES):
        parts = [f"factor {figure(factor or 0)}"] * has_factors + [f"{percent(rate)} a year"] * has_rates
        cases[", ".join(parts) or f"factor {figure(factor or 0)}"] = others[factor, rate]
    return cases


def _letter(place: int) -> str:
    rounds, at = divmod(place, len(ascii_uppercase))
    return f"{ascii_uppercase[at]}{rounds or ''}"
