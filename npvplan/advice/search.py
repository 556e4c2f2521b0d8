"""Searches along a price. Nothing here assumes that the answer changes only once."""

from collections.abc import Callable, Iterable


def edge(holds: Callable[[float], bool], inside: float, outside: float, steps: int) -> tuple[float, float]:
    """Narrows a point at which `holds` is true and one at which it is false towards each other."""
    for _ in range(steps):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside, outside


def highest(holds: Callable[[float], bool], candidates: Iterable[float], steps: int) -> float | None:
    """The highest candidate that holds, pushed up towards the next one."""
    above = None
    for candidate in sorted(set(candidates), reverse=True):
        if holds(candidate):
            return candidate if above is None else edge(holds, candidate, above, steps)[0]
        above = candidate
    return None


def down_from(top: float, even: int, halvings: int) -> list[float]:
    """Even steps down from `top`, then halvings of the last, then 0."""
    return [top * step / even for step in range(even + 1)] + [top / even / 2**times for times in range(1, halvings + 1)]
