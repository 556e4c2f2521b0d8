"""The scales of axes: where each starts and ends, where its ticks go, and how they are written."""

import math
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, Locator, MaxNLocator, MultipleLocator, NullLocator

from npvplan.report.figures.palette import SMALL
from npvplan.report.figures.text import printable, width
from npvplan.report.wording.numbers import money, percent

Item = TypeVar("Item")

_MOST_PRICES = 7
_ROOM_FOR_NAMES = 280  # points


@dataclass(frozen=True)
class Scale:
    """The ends of an axis, the locator that places its ticks, the function that writes a tick, and its title."""

    low: float
    high: float
    locator: Locator = field(default_factory=NullLocator)
    label: Callable[[float], str] = str
    title: str = ""

    def apply(self, axis: Axis) -> None:
        """Give the axis these ticks. It gets a copy of the locator, because a locator serves only one axis."""
        axis.set_major_locator(copy(self.locator))
        axis.set_major_formatter(FuncFormatter(partial(_tick_label, self.label)))


def linear(values: Iterable[float], label: Callable[[float], str], title: str = "", steps: int = 5) -> Scale:
    """Return a scale that holds the values with a small margin, cut into at most `steps` round steps."""
    low, high = min(seen := list(values)), max(seen)
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        low, high = min(low, 0), max(high, 0) if low else 1
    margin = 0.04 * (high - low)
    return Scale(low - margin if low else 0, high + margin, MaxNLocator(steps, steps=[1, 2, 5, 10]), label, title)


def cash(values: Iterable[float], currency: str, title: str = "", steps: int = 5) -> Scale:
    """Return a scale of money. Its labels are short, such as "$1.2M", unless that would round one of them."""
    scale = linear(values, str, title, steps)
    ticks = [tick for tick in scale.locator.tick_values(scale.low, scale.high) if scale.low <= tick <= scale.high]
    short = all(math.isclose(float(f"{tick:.3g}"), tick, rel_tol=1e-9) for tick in ticks)
    whole = all(abs(tick - round(tick)) < 1e-9 for tick in ticks)
    return replace(scale, label=partial(_whole_money if whole else money, currency=currency, short=short))


def quantity(values: Iterable[float], title: str, steps: int) -> Scale:
    """Return a scale of counts with short labels, such as "20k"."""
    return linear(values, partial(_whole_money, currency="", short=True), title, steps)


def shares(title: str) -> Scale:
    """Return a scale from 0% to 100%."""
    return Scale(0, 1.03, MultipleLocator(0.25), percent, title)


def named(names: Sequence[str], title: str = "") -> Scale:
    """Return a scale with a name at each whole number from 0. It labels as many of them as fit."""
    step = math.ceil(len(names) * (max(width(name, SMALL) for name in names) + 8) / _ROOM_FOR_NAMES)
    return Scale(-0.5, len(names) - 0.5, FixedLocator(range(0, len(names), step)), partial(_name_at, names), title)


def evenly_spaced(items: Sequence[Item], most: int, keep: Item | None = None) -> list[Item]:
    """Pick at most `most` items, evenly from the first to the last. `keep` replaces the pick nearest to it."""
    if len(items) <= most:
        return list(items)
    places = [round(step * (len(items) - 1) / (most - 1)) for step in range(most)]
    if keep is not None and keep in items:
        wanted = items.index(keep)
        places[min(range(most), key=lambda at: abs(places[at] - wanted))] = wanted
    return [items[at] for at in places]


def shown_prices(multiples: set[float]) -> list[float]:
    """Pick the multiples of the quoted price that a figure has room for. The quote itself is always kept."""
    return evenly_spaced(sorted(multiples), _MOST_PRICES, keep=1.0)


def _tick_label(label: Callable[[float], str], tick: float, _position: int | None) -> str:
    return printable(label(tick))


def _whole_money(amount: float, currency: str, short: bool) -> str:
    return money(amount, currency, short).replace(".00", "")


def _name_at(names: Sequence[str], tick: float) -> str:
    return names[round(tick)] if 0 <= round(tick) < len(names) else ""
