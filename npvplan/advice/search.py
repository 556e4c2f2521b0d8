"""Searches along a price or another figure for where an answer changes. It may change more than once."""

from collections.abc import Callable, Iterable


def bisect(holds: Callable[[float], bool], inside: float, outside: float, steps: int) -> tuple[float, float]:
    """Moves a point at which `holds` is true and one at which it is false towards each other, and returns both."""
    for _ in range(steps):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside, outside


def highest(holds: Callable[[float], bool], candidates: Iterable[float], steps: int) -> float | None:
    """Returns the highest candidate at which `holds` is true, moved up by bisection towards the next one."""
    above = None
    for candidate in sorted(set(candidates), reverse=True):
        if holds(candidate):
            return candidate if above is None else bisect(holds, candidate, above, steps)[0]
        above = candidate
    return None


def down_from(top: float, even: int, halvings: int) -> list[float]:
    """Returns candidates from `top` down to 0: even steps, and then halvings of the smallest step."""
    return [top * step / even for step in range(even + 1)] + [top / even / 2**times for times in range(1, halvings + 1)]
