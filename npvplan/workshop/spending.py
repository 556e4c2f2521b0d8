"""What a case's advice spends in each year, against its budget."""

from collections.abc import Iterable
from dataclasses import dataclass

from npvplan.report.wording.story import span
from npvplan.result import YearSpend
from npvplan.workshop.cases import Case

_TRACK = 99  # percent of the track's width, which leaves room for the budget's mark at its end


@dataclass(frozen=True)
class SpendingBar:
    """One year's bar. Positions are percentages of the track's width."""

    year: str
    is_after_plan: bool
    spent: str
    budget: str | None
    width: float
    budget_at: float | None


def largest_amount(cases: Iterable[Case]) -> float:
    """Returns the largest spending or budget of any year, so that cases side by side share one scale."""
    return max((max(year.total, year.budget or 0) for case in cases for year in case.verdict.years), default=0)


def spending_bars(case: Case, scale: float) -> list[SpendingBar]:
    """Returns a bar for each year in which the plan runs or still owes something. `scale` fills the track."""

    def position(amount: float) -> float:
        return round(_TRACK * amount / (scale or 1), 2)

    def bar(year: YearSpend) -> SpendingBar:
        return SpendingBar(
            year=f"Year {year.year + 1}",
            is_after_plan=year.year * case.setting.per_year >= len(case.setting.periods),
            spent=case.amounts.exact(year.total),
            budget=None if year.budget is None else case.amounts.exact(year.budget),
            width=position(year.total),
            budget_at=None if year.budget is None else position(year.budget),
        )

    return [bar(year) for year in case.verdict.years]


def owed_after_the_plan(case: Case) -> str | None:
    """Says how much of the spending falls after the horizon, if any does."""
    owed = sum(period.data + period.model for period in case.advice.periods[len(case.setting.periods) :])
    return f"Of this, {case.amounts.exact(owed)} is owed after the plan's {span(case.setting)}." if owed else None
