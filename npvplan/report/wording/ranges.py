"""Words for the user's ranges, and for the values at which they change the choice."""

from typing import NamedTuple

from npvplan.advice.ranges import Bound
from npvplan.report.wording.numbers import figure, money
from npvplan.result import Result


class FlipWords(NamedTuple):
    """One change of the choice, as it is met on the way out from a range's likely value."""

    side: str  # "below" or "above"
    value: str
    choice: str  # on that side of the value

    @property
    def point(self) -> str:
        """Where the choice changes, such as "above $4.04"."""
        return f"{self.side} {self.value}"


def assumed(key: str, value: float, currency: str) -> str:
    """Writes a value of a range in the unit that its scenario key implies. A number under `assume` has no unit."""
    if key.startswith("assume."):
        return figure(value)
    if key.rpartition(".")[2] in ("discount", "growth", "rises", "finds", "explore"):
        return f"{figure(100 * value)}%"
    return figure(value) if key.startswith(("volume", "capacity")) else money(value, currency)


def flips_of(bound: Bound, currency: str) -> list[FlipWords]:
    """Returns every flip of a range, from its low end. An old file holds only the nearest."""
    if bound.values is None:
        return []
    likely = bound.values[1]
    found = [(flip.at, flip.below if flip.at < likely else flip.above) for flip in bound.flips]
    if not found and bound.flips_at is not None and bound.flips_to:
        found = [(bound.flips_at, bound.flips_to)]
    return [FlipWords("below" if at < likely else "above", assumed(bound.key, at, currency), to) for at, to in found]


def by_swing(result: Result) -> list[Bound]:
    """Returns the single ranges, first those that flip the choice, and then by how far they move its cost."""
    single = [bound for bound in result.bounds if bound.values]
    return sorted(single, key=lambda bound: (bound.flips_at is None, -abs(bound.high - bound.low)))
