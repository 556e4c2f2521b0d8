"""Plans the scenario under each set of values that the page sends, and caches the recent outcomes."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace

from npvplan.advice.flow import WaterfallFlow
from npvplan.errors import UserError
from npvplan.planning.plan import Plan
from npvplan.report.wording.advice import advised
from npvplan.report.wording.amounts import Amounts
from npvplan.report.wording.story import Story
from npvplan.result import Roadmap, Setting, StrategyResult, VendorAdvice, Verdict
from npvplan.scenario import Source
from npvplan.workshop.changes import scenario_changes
from npvplan.workshop.controls import ControlValue
from npvplan.workshop.panel import build_panel

AS_WRITTEN = "As written"  # the name of the case that changes nothing
MOST_CASES = 8  # that the room can name
_CACHE_SIZE = MOST_CASES + 6
_SECONDS_TO_CLOSE = 5


class FitsCancelled(Exception):
    """Raised from the progress callback to abandon fits that are no longer wanted."""


@dataclass(frozen=True)
class Case:
    """One set of changed values, with the parts of the resulting plan that the page shows."""

    values: Mapping[str, ControlValue]  # of the controls that were changed
    setting: Setting
    verdict: Verdict
    strategies: list[StrategyResult]
    vendors: dict[str, VendorAdvice]
    roadmap: Roadmap
    waterfall: WaterfallFlow | None
    story: Story
    name: str | None = None

    @classmethod
    def of(cls, plan: Plan, values: Mapping[str, ControlValue]) -> "Case":
        """Computes a case from a plan to which `values` have already been applied."""
        advisor = plan.advisor
        with plan.source.locating():
            vendors = advisor.vendors_without_curves
            sections = advisor.strategies, vendors, advisor.roadmap, advisor.waterfall
            return cls(values, advisor.setting, plan.verdict, *sections, plan.story)

    @property
    def choice(self) -> StrategyResult:
        """The result of the chosen strategy."""
        return next(strategy for strategy in self.strategies if strategy.id == self.verdict.choice)

    @property
    def advice(self) -> Roadmap | StrategyResult:
        """The roadmap if that is the advice, or else the chosen strategy."""
        return self.roadmap if self.verdict.roadmap else self.choice

    @property
    def amounts(self) -> Amounts:
        """How this case spells money."""
        return Amounts.of(self.setting, self.verdict)

    @property
    def gain(self) -> str:
        """What the advice gains over carrying on as today."""
        return self.amounts.about(advised(self.verdict).gain)

    @property
    def interval(self) -> str:
        """The 90% interval of the gain."""
        return self.amounts.interval(advised(self.verdict).interval)

    @property
    def spent(self) -> float:
        """All that the advice spends, undiscounted."""
        return sum(year.total for year in self.verdict.years)

    def named(self, name: str | None) -> "Case":
        """Returns the same case under a name."""
        return replace(self, name=name)


class CaseEvaluator:
    """Turns control values into cases, one at a time. The server's threads share one evaluator."""

    def __init__(self, plan: Plan) -> None:
        self.original_plan = self._latest_plan = plan
        self.panel = build_panel(plan)
        self.fit_progress: tuple[int, int] | None = None  # fits made and fits in all, while fitting
        self._original_case = Case.of(plan, {}).named(AS_WRITTEN)
        self._recent_cases: dict[frozenset[tuple[str, ControlValue]], Case] = {}
        self._lock = threading.Lock()
        self._cancelled = self._closed = False

    def source(self, values: Mapping[str, ControlValue]) -> Source:
        """Returns the original scenario with the values applied."""
        return self.original_plan.source.changed(scenario_changes(self.panel, values, self.original_plan))

    def case(self, values: Mapping[str, ControlValue]) -> Case:
        """Returns the case for these values, from the cache if it is recent. This may need new fits."""
        if not values:
            return self._original_case
        cache_key = frozenset(values.items())
        with self._lock:
            self._recent_cases[cache_key] = case = self._recent_cases.pop(cache_key, None) or self._evaluate(values)
            if len(self._recent_cases) > _CACHE_SIZE:
                del self._recent_cases[next(iter(self._recent_cases))]
            return case

    def mistakes(self, values: Mapping[str, ControlValue]) -> list[UserError]:
        """Returns the mistakes in these values that can be found without a new fit."""
        try:
            with self._lock:
                Case.of(self._latest_plan.with_source(self.source(values), _refuse_fits), values)
        except UserError as failure:
            return failure.each()
        except FitsCancelled:
            pass
        return []

    def separate_plan(self, values: Mapping[str, ControlValue]) -> Plan:
        """Returns a plan for slow work, which holds up no case. Only closing the workshop cancels its fits."""
        return self._latest_plan.with_source(self.source(values), self._stop_if_closed)

    def cancel_fits(self) -> None:
        """Makes the evaluation under way raise FitsCancelled as soon as its next fit is done."""
        self._cancelled = True

    def close(self) -> None:
        """Cancels this and any later fitting, and waits a few seconds for its workers to shut down."""
        self._closed = True
        if self._lock.acquire(timeout=_SECONDS_TO_CLOSE):
            self._lock.release()

    def _evaluate(self, values: Mapping[str, ControlValue]) -> Case:
        """Plans a new case, starting from the latest plan so as to reuse its fits."""
        source, self._cancelled = self.source(values), False
        try:
            plan = self._latest_plan.with_source(source, self._on_progress)
        finally:
            self.fit_progress = None
        case, self._latest_plan = Case.of(plan, values), plan
        return case

    def _on_progress(self, made: int, total: int) -> None:
        self._stop_if_closed(made, total)
        if self._cancelled:
            raise FitsCancelled
        self.fit_progress = made, total

    def _stop_if_closed(self, made: int, total: int) -> None:
        if self._closed:
            raise FitsCancelled


def _refuse_fits(made: int, total: int) -> None:
    raise FitsCancelled
