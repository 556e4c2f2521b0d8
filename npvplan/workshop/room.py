"""Works out one case at a time, and remembers the latest."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from npvplan.advice.result import Roadmap, Setting, StrategyResult, VendorAdvice, Verdict
from npvplan.report.story import Story
from npvplan.scenario import Source
from npvplan.workshop.changes import BLOCKS, changes
from npvplan.workshop.controls import Value
from npvplan.workshop.panel import panel

if TYPE_CHECKING:
    from npvplan.planning import Plan

_MOST_KEPT = 6
_SECONDS_TO_CLOSE = 5


class Stopped(Exception):
    """The fits were called off."""


@dataclass(frozen=True)
class Case:
    values: Mapping[str, Value]  # of the controls that were changed
    setting: Setting
    verdict: Verdict
    strategies: list[StrategyResult]
    vendors: dict[str, VendorAdvice]
    roadmap: Roadmap

    @classmethod
    def of(cls, plan: "Plan", values: Mapping[str, Value]) -> "Case":
        advisor = plan.advisor
        with plan.source.locating():
            vendors = advisor.vendors_without_curves
            return cls(values, advisor.setting, plan.verdict, advisor.strategies, vendors, advisor.roadmap)

    @property
    def story(self) -> Story:
        return Story.of(self.setting, self.verdict, self.strategies, self.vendors)


class Room:
    def __init__(self, plan: "Plan") -> None:
        self.first = self._latest = plan
        self.panel = panel(plan)
        self.fitting: tuple[int, int] | None = None  # fits made, and fits to make
        self._opening = Case.of(plan, {})
        self._cases: dict[frozenset[tuple[str, str]], Case] = {}
        self._working = threading.Lock()
        self._stopping = self._closed = False

    def source(self, values: Mapping[str, Value]) -> Source:
        return self.first.source.changed(changes(self.panel, values, self.first))

    def case(self, values: Mapping[str, Value]) -> Case:
        if not values:
            return self._opening
        name = frozenset((key, repr(value)) for key, value in values.items())  # since False == 0
        with self._working:
            self._cases[name] = found = self._cases.pop(name, None) or self._work_out(values)
            if len(self._cases) > _MOST_KEPT:
                del self._cases[next(iter(self._cases))]
            return found

    def stop(self) -> None:
        """Calls off the fits under way, once the next one is made."""
        self._stopping = True

    def close(self) -> None:
        """Gives fits under way a moment to clear their workers away."""
        self._closed = True
        if self._working.acquire(timeout=_SECONDS_TO_CLOSE):
            self._working.release()

    def _work_out(self, values: Mapping[str, Value]) -> Case:
        """From the latest plan, which holds the latest fits. Whole blocks are replaced, so none of its changes stay."""
        wanted, held = self.source(values).values, self._latest.source.values
        blocks: dict[str, Any] = {name: wanted.get(name) for name in BLOCKS if name in wanted or name in held}
        self._stopping = False
        try:
            plan = self._latest.what_if(blocks, self._progress)
        finally:
            self.fitting = None
        case, self._latest = Case.of(plan, values), plan
        return case

    def _progress(self, made: int, total: int) -> None:
        if self._stopping or self._closed:
            raise Stopped
        self.fitting = made, total
