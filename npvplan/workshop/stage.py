"""What the whole room sees at once: the verdict, the timeline and the spending, with the pinned case beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

from npvplan.report.wording.story import span
from npvplan.workshop.cases import Case
from npvplan.workshop.spending import SpendingBar, largest_amount, owed_after_the_plan, spending_bars
from npvplan.workshop.timeline import TimelineStep, step_marks, timeline


@dataclass(frozen=True)
class StageColumn:
    """One case on the stage."""

    case: Case
    is_pinned: bool
    steps: list[TimelineStep]
    bars: list[SpendingBar]
    owed: str | None

    @property
    def span(self) -> str:
        """How long the case's plan is."""
        return span(self.case.setting)


def stage_columns(case: Case, pinned: Case | None) -> list[StageColumn]:
    """Returns the column of the case on show, and then that of the pinned case if there is one."""
    scale = largest_amount(filter(None, (case, pinned)))

    def column(of: Case, is_pinned: bool, marks: Sequence[str] = ()) -> StageColumn:
        steps = timeline(of.verdict.steps, of.setting, marks)
        return StageColumn(of, is_pinned, steps, spending_bars(of, scale), owed_after_the_plan(of))

    if pinned is None:
        return [column(case, False)]
    old, new = step_marks(pinned.verdict.steps, case.verdict.steps, case.setting.period)
    return [column(case, False, new), column(pinned, True, old)]
