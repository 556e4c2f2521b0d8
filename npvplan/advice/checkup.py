"""What `npvplan check` finds, without a fit."""

from dataclasses import dataclass

import numpy as np

from npvplan.advice.audit import matching, trial
from npvplan.advice.result import Finding
from npvplan.decision.learners import Learner
from npvplan.errors import UserError, UserErrors, collecting
from npvplan.history import loading
from npvplan.history.history import History
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.scoreboard import Scoreboard
from npvplan.replay.replaying import Workload
from npvplan.scenario import Scenario, Source
from npvplan.scenario.salvage import salvaged


@dataclass(frozen=True)
class Batch:
    name: str
    records: int
    mean: float | None  # the share of positives, or the mean quantity
    warm_up: bool


@dataclass(frozen=True)
class Checkup:
    title: str
    form: str
    batches: list[Batch]
    classes: dict[str, float]  # each one's share
    match_rates: dict[str, float | None]
    findings: list[Finding]
    strategies: int
    fits: int


def check(source: Source) -> Checkup:
    """Raises every mistake that can be found, at once."""
    scenario, errors = salvaged(source)
    history = None
    if scenario:
        for name, model in scenario.models.items():
            with collecting(errors, f"models.{name}.learner"):
                if model.learns:
                    Learner.of(model, scenario.costs, scenario.seed)
        with collecting(errors, "data"):
            history = loading.load(scenario)
    if scenario and history:
        with collecting(errors, "horizon"):
            Horizon.of(scenario, history)
        with collecting(errors, "costs"):
            Scoreboard(history, scenario, history.grid(scenario), {}).rehearse()
    with source.locating():
        if errors or not scenario or not history:
            raise UserErrors(errors or [UserError("the scenario cannot be read.")])
        return _described(source.scenario(), history)


def _described(scenario: Scenario, history: History) -> Checkup:
    timeline, costs = history.timeline, scenario.costs
    batch, outcome, weight = (
        part[: timeline.own] for part in (timeline.batch, history.records.outcome, history.records.weight)
    )
    records, cases, sums = (np.bincount(batch, by, timeline.count) for by in (None, weight, weight * outcome))
    means = [
        total / size if size and costs.form != "actions" else None for total, size in zip(sums, cases, strict=True)
    ]
    names = costs.class_names
    grid = history.grid(scenario)
    cases_asked = [(case, grid) for case in (scenario, *map(scenario.at_factor, scenario.sweep.cost_factor))]
    return Checkup(
        title=scenario.title,
        form=costs.form,
        batches=[
            Batch(timeline.calendar.name(at), int(records[at]), means[at], at < timeline.warm_up)
            for at in range(timeline.count)
        ],
        classes={name: float(weight[outcome == at].sum() / weight.sum()) for at, name in enumerate(names)},
        match_rates={
            name: matching.rates(history, scenario, name).overall
            for name, terms in scenario.vendors.items()
            if terms.enabled
        },
        findings=[flaw.finding for flaw in trial.flaws(history, scenario)],
        strategies=len(grid.strategies),
        fits=Workload.of(history, cases_asked).fits,
    )
