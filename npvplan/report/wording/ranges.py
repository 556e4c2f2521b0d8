"""Words for the user's ranges, and for the values at which they change the choice."""

from collections.abc import Iterable
from typing import NamedTuple

from npvplan.advice.ranges import Bound
from npvplan.report.wording.keys import key_value
from npvplan.result import Setting


class FlipWords(NamedTuple):
    """One change of the choice, as it is met on the way out from a range's likely value."""

    side: str  # "below" or "above"
    value: str
    choice: str  # on that side of the value

    @property
    def point(self) -> str:
        """Where the choice changes, such as "above $4.04"."""
        return f"{self.side} {self.value}"


def flips_of(bound: Bound, setting: Setting) -> list[FlipWords]:
    """Returns every flip of a range, from its low end. An old file holds only the nearest."""
    if bound.values is None:
        return []
    likely = bound.values[1]
    found = [(flip.at, flip.below if flip.at < likely else flip.above) for flip in bound.flips]
    if not found and bound.flips_at is not None and bound.flips_to:
        found = [(bound.flips_at, bound.flips_to)]
    spelt = (key_value(bound.key, at, setting.names, setting.currency) for at, _ in found)
    return [
        FlipWords("below" if at < likely else "above", text, to) for (at, to), text in zip(found, spelt, strict=True)
    ]


def by_swing(bounds: Iterable[Bound]) -> list[Bound]:
    """Returns the single ranges, first those that flip the choice, and then by how far they move its cost."""
    single = [bound for bound in bounds if bound.values]
    return sorted(single, key=lambda bound: (bound.flips_at is None, -abs(bound.high - bound.low)))
