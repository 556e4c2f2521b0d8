"""An axis: its ends, and its labelled ticks."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from matplotlib.ticker import MaxNLocator

from npvplan.report.figures.lettering import width
from npvplan.report.figures.palette import SMALL
from npvplan.words import money, percent

Item = TypeVar("Item")
Spelling = Callable[[float], str]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[float] = ()
    labels: Sequence[str] = ()
    title: str = ""

    @property
    def widest(self) -> float:
        return max((width(label, SMALL) for label in self.labels), default=0.0)


def linear(values: Iterable[float], spell: Spelling, title: str = "", steps: int = 5) -> Scale:
    low, high = min(seen := list(values)), max(seen)
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        low, high = min(low, 0), max(high, 0) if low else 1
    margin = 0.04 * (high - low)
    low, high = low - margin * (low != 0), high + margin
    ticks = [float(t) for t in MaxNLocator(steps, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= t <= high]
    ticks = [0.0 if abs(tick) < 1e-9 * (high - low) else tick for tick in ticks]
    return Scale(low, high, ticks, [spell(tick) for tick in ticks], title)


def cash(values: Iterable[float], currency: str, title: str = "", steps: int = 5) -> Scale:
    """Short labels, unless they would round a tick."""
    scale = linear(values, str, title, steps)
    short = all(math.isclose(float(f"{tick:.3g}"), tick, rel_tol=1e-9) for tick in scale.ticks)
    whole = all(abs(tick - round(tick)) < 1e-9 for tick in scale.ticks)
    labels = [money(tick, currency, short) for tick in scale.ticks]
    return Scale(scale.low, scale.high, scale.ticks, [ls.replace(".00", "") if whole else ls for ls in labels], title)


def shares(title: str) -> Scale:
    ticks = [0, 0.25, 0.5, 0.75, 1]
    return Scale(0, 1.03, ticks, [percent(tick) for tick in ticks], title)


def named(names: Sequence[str], title: str = "", room: float = 280) -> Scale:
    """One slot for each name, and as many labels as fit."""
    each = max(width(name, SMALL) for name in names) + 8
    ticks = range(0, len(names), math.ceil(len(names) * each / room))
    return Scale(-0.5, len(names) - 0.5, ticks, [names[at] for at in ticks], title)


def spread(items: Sequence[Item], most: int, keep: Item | None = None) -> list[Item]:
    """At most so many, evenly from the first to the last, with `keep` in place of its nearest."""
    if len(items) <= most:
        return list(items)
    places = [round(step * (len(items) - 1) / (most - 1)) for step in range(most)]
    if keep is not None and keep in items:
        wanted = items.index(keep)
        places[min(range(most), key=lambda at: abs(places[at] - wanted))] = wanted
    return [items[at] for at in places]
