"""A plan, and what-ifs on it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from npvplan import __version__
from npvplan.advice import negotiation
from npvplan.advice.advisor import Advisor
from npvplan.advice.result import Result, Verdict, plain
from npvplan.errors import UserError, suggest
from npvplan.replay.cache import FitCache
from npvplan.replay.executor import Executor, Progress
from npvplan.report import saving
from npvplan.report.provenance import Provenance
from npvplan.report.story import Story
from npvplan.scenario import Scenario, Source
from npvplan.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plan(
    scenario: str | PathLike[str] | Mapping[str, Any],
    jobs: int | None = None,
    cache: bool = True,
    *,
    cluster: str | None = None,
    allow_import: tuple[str, ...] | list[str] = (),
    progress: Progress | None = None,
) -> "Plan":
    """Replays a scenario, given as a path or a dict. In a dict, `file` may be a DataFrame and `learner` an estimator.

    A mistake in the scenario or its data raises `npvplan.UserError`, a ValueError.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise UserError(f"jobs is {jobs}. Use 1 or more, or leave it out for all cores.")
    executor = Executor(None if jobs == -1 else jobs, FitCache.of_user() if cache else None, cluster, progress)
    return Plan.of(Source.open(scenario, tuple(allow_import)), executor)


class Plan:
    def __init__(self, source: Source, scenario: Scenario, study: Study, with_sweep: bool) -> None:
        """`with_sweep` makes the sweep's fits now, with the others. Otherwise they wait until the sweep is read."""
        self.source, self.scenario, self.study = source, scenario, study
        factors = scenario.sweep.cost_factor
        swept = [scenario.at_factor(factor) for factor in factors]
        with source.locating():
            board = study.boards([scenario, *(swept if with_sweep else ())])[0]
            self.advisor = Advisor(source, board, lambda: dict(zip(factors, study.boards(swept), strict=True)))
            self.verdict: Verdict = self.advisor.verdict

    @classmethod
    def of(cls, source: Source, executor: Executor, with_sweep: bool = True) -> "Plan":
        scenario = source.scenario()
        with source.locating():
            study = Study.of(scenario, executor)
        return cls(source, scenario, study, with_sweep)

    def what_if(self, changes: Mapping[str, Any], progress: Progress | None = None) -> "Plan":
        """A new plan with a new value at each dotted key (None removes one). It refits only what the changes need."""
        source = self.source.changed(changes)
        scenario = source.scenario()
        reread = any("file" in key.split(".") for key in changes)
        executor = replace(self.study.executor, progress=progress or self.study.executor.progress)
        with source.locating():
            study = self.study.following(scenario, executor, reread)
        return Plan(source, scenario, study, with_sweep=False)

    @property
    def fits_made(self) -> int:
        """The fits that this plan could not take from memory or the cache."""
        return self.study.fits_made

    @cached_property
    def result(self) -> Result:
        with self.source.locating():
            return self.advisor.result

    def to_dict(self) -> dict[str, Any]:
        """What plan.json holds."""
        return plain(self.result)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)

    def negotiate(self, vendor: str) -> negotiation.Brief:
        """The brief for one negotiation. Valuing the vendor's columns takes more fits."""
        with self.source.locating():
            return negotiation.brief(self.advisor, vendor, self.study.aside)

    def counter_offer(self, vendor: str) -> negotiation.CounterOffer:
        return negotiation.counter_offer(self.advisor, vendor)

    @property
    def story(self) -> Story:
        """The verdict in plain sentences."""
        return Story.of(
            self.advisor.setting, self.verdict, self.advisor.strategies, self.advisor.vendors_without_curves
        )

    @property
    def provenance(self) -> Provenance:
        return Provenance(__version__, self.source.text(), self.source.flat(), self.study.history.files)

    @property
    def inputs(self) -> list[Path]:
        return [Path(self.source.name), *(file.path for file in self.scenario.files().values())]

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes report.html, plan.xlsx and plan.json: all of them, or none."""
        from npvplan.report.page import report_page
        from npvplan.report.workbook import workbook

        files = {
            "report.html": report_page(self.result, self.provenance).encode(),
            "plan.xlsx": workbook(self.result, self.provenance),
            "plan.json": self.to_json().encode() + b"\n",
        }
        saving.save(Path(folder), files, self.inputs)

    @property
    def figures(self) -> list[str]:
        """The names of the figures that this plan has."""
        from npvplan.report.figures import catalogue

        return list(catalogue(self.result))

    def figure(self, name: str) -> "Figure":
        from npvplan.report.figures import catalogue

        if name not in (known := catalogue(self.result)):
            raise UserError(f"this plan has no figure named {name!r}. {suggest(name, known)}")
        return known[name]()

    def __repr__(self) -> str:
        return " ".join(self.story.sentences)

    def _repr_html_(self) -> str:
        from npvplan.report.page import notebook_html

        return notebook_html(self.story, self.advisor.setting, self.verdict, self.advisor.strategies)

    @property
    def strategies(self) -> pd.DataFrame:
        """One row for each strategy, from the lowest `npv_cost`."""
        columns = ("p_best", "feasible", "eligible", "irr", "payback", "precision", "recall", "bought")
        return pd.DataFrame(
            {
                "id": line.id,
                "npv_cost": line.npv_cost,
                "gain": line.gain,
                "low": line.interval[0],
                "high": line.interval[1],
            }
            | asdict(line.cost)
            | {column: getattr(line, column) for column in columns}
            for line in self.advisor.strategies
        )
