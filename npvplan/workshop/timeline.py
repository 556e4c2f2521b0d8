"""The dated steps of a case's advice, each marked if it stands elsewhere in the case beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from npvplan.report.wording.numbers import count
from npvplan.report.wording.story import dated
from npvplan.result import RoadmapEvent, Setting


@dataclass(frozen=True)
class TimelineStep:
    """One step of the advice."""

    when: str  # empty if the step before it has the same date
    text: str
    mark: str  # such as "6 months later", or empty if the step has not moved


def timeline(steps: Sequence[RoadmapEvent], setting: Setting, marks: Sequence[str] = ()) -> list[TimelineStep]:
    """Words each step as the story does, with its mark if there are any."""
    rows = []
    for place, step in enumerate(steps):
        [(when, text)] = dated([step], setting)
        shares_date = place > 0 and steps[place - 1].period == step.period
        rows.append(TimelineStep("" if shares_date else when, text, marks[place] if marks else ""))
    return rows


def step_marks(
    before: Sequence[RoadmapEvent], after: Sequence[RoadmapEvent], period: str
) -> tuple[list[str], list[str]]:
    """Returns a mark for each step of the pinned case, and one for each step of the case on show."""
    old, new = ["dropped"] * len(before), ["new"] * len(after)
    for first, second in _same_steps(before, after):
        shift = after[second].period - before[first].period
        old[first] = "moved" if shift else ""
        new[second] = f"{count(abs(shift), period)} {'later' if shift > 0 else 'earlier'}" if shift else ""
    return old, new


def _same_steps(before: Sequence[RoadmapEvent], after: Sequence[RoadmapEvent]) -> list[tuple[int, int]]:
    """Pairs the places of steps that do the same thing. Where one is done twice, the nearest in time are paired."""
    candidates = sorted(
        (abs(old.period - new.period), first, second)
        for first, old in enumerate(before)
        for second, new in enumerate(after)
        if (old.kind, old.subject) == (new.kind, new.subject)
    )
    pairs: dict[int, int] = {}
    for _, first, second in candidates:
        if first not in pairs and second not in pairs.values():
            pairs[first] = second
    return list(pairs.items())
