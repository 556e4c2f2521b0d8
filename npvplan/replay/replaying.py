"""The replay: every strategy's predictions for every scored record."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from npvplan.history.history import History
from npvplan.replay.executor import Executor
from npvplan.replay.planner import Planner, Recipe, Spread
from npvplan.replay.targeting import Targeting, plan_targeting
from npvplan.replay.tasks import Results, Store
from npvplan.scenario import Grid, Scenario, Strategy

_NO_SAY = {"build", "running", "lead_time", "retrain_cost", "learner", "params", "decision"}


@dataclass(frozen=True, eq=False)
class Forecast:
    """One row for each of our records. The warm-up's are NaN, unless `targeted` or `require` asked for folds."""

    prediction: np.ndarray
    looked_up: np.ndarray | None = None  # targeted: the prediction after a look-up
    gain: np.ndarray | None = None  # targeted: EVI times the chance of a hit
    hit_chance: np.ndarray | None = None


Forecasts = dict[Strategy, Forecast]  # a rule needs none


@dataclass(frozen=True)
class Replay:
    forecasts: list[Forecasts]  # one for each scenario asked for
    results: Results
    fits_made: int


@dataclass(frozen=True)
class Workload:
    """The fits that some scenarios over one history need."""

    planner: Planner
    wanted: list[dict[Strategy, Spread | Targeting]]

    @classmethod
    def of(cls, history: History, cases: list[tuple[Scenario, Grid]]) -> "Workload":
        planner = Planner(history)
        return cls(planner, [_wanted(planner, scenario, grid) for scenario, grid in cases])

    @property
    def fits(self) -> int:
        tasks = self.planner.tasks.values()
        return sum({part.key: part.fits for task in tasks for part in (task, *task.needs)}.values())

    def run(self, executor: Executor, known: Results) -> Replay:
        history = self.planner.history
        store = Store(history.series, history.records.outcome, history.records.weight)
        results, made = executor.run(self.planner.tasks.values(), store, known)
        gather = cache(lambda spread: spread.gather(results))
        forecasts = [
            {strategy: _forecast(plan, gather, results) for strategy, plan in wanted.items()} for wanted in self.wanted
        ]
        return Replay(forecasts, results, made)


def _wanted(planner: Planner, scenario: Scenario, grid: Grid) -> dict[Strategy, Spread | Targeting]:
    wanted: dict[Strategy, Spread | Targeting] = {}
    for strategy in grid.by_preference:
        if (model := grid.models[strategy.model]).learns:
            recipe = Recipe.of(planner.history, scenario, strategy, model)
            folds = scenario.require is not None and model.cost_sensitive == "threshold"
            wanted[strategy] = plan_targeting(planner, recipe) if strategy.targeted else planner.spread(recipe, folds)
    return wanted


def _forecast(plan: Spread | Targeting, gather: Callable[[Spread], np.ndarray], results: Results) -> Forecast:
    if isinstance(plan, Spread):
        return Forecast(gather(plan))
    return Forecast(*plan.pair.gather(results), gather(plan.gain) * (plan.hit_chance > 0), plan.hit_chance)


def signature(scenario: Scenario, grid: Grid) -> dict[Strategy, object]:
    """What each strategy's forecast depends on, besides the history."""
    costs = scenario.costs
    always = costs.form, costs.action_names, scenario.require is None
    learners = {
        name: (
            model.learner if isinstance(model.learner, str) else id(model.learner),
            repr(model.params),
            model.model_dump(exclude=_NO_SAY),
            scenario.features_of(model),
        )
        for name, model in grid.models.items()
        if model.learns
    }
    amounts = costs.entries(), scenario.assume
    return {
        s: (always, learners[s.model], amounts if s.targeted or grid.models[s.model].trains_on_costs else None)
        for s in grid.strategies
        if s.model in learners
    }
