"""Every strategy's predictions for every scored record, and the fits that each kind of buying policy needs for them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from npvplan.caching import Description
from npvplan.decision.grid import Grid
from npvplan.decision.learners import Learner
from npvplan.decision.loss import CostSpec
from npvplan.decision.models import Model, Training
from npvplan.decision.strategies import BuyForAll, BuyingPolicy, Strategy, Targeted
from npvplan.errors import at_key
from npvplan.history.history import History
from npvplan.replay import targeting
from npvplan.replay.executor import Executor
from npvplan.replay.planner import FitPlanner, FitSpec, OutOfSamplePredictions
from npvplan.replay.splits import TrainingWindow
from npvplan.replay.tasks import Results, Store
from npvplan.scenario import Formula, Scenario

Asked = frozenset[str]  # the targeted vendors that have been asked about a record
NOBODY: Asked = frozenset()


@dataclass(frozen=True, eq=False)
class ForecastSpec(Description):
    """All that a strategy's forecast depends on, besides the history. Equal specs share one forecast."""

    learner: Learner
    training: Training
    policy: BuyingPolicy
    costs: CostSpec | None  # given only if the fits read them, so that new costs refit nothing else
    predicts_warm_up: bool  # a cut-off that meets the floors is first set on the warm-up
    label: str = field(compare=False)  # the strategy to name if a fit fails
    overlay: "Overlay | None" = None  # given if these fits are a second layer, on a trial's records

    @classmethod
    def of_grid(cls, scenario: Scenario, grid: Grid) -> dict[Strategy, "ForecastSpec"]:
        """Returns the spec of each strategy that needs predictions."""
        costs = CostSpec.of(scenario)

        @cache
        def learner(model: Model) -> Learner:
            assert model.training is not None
            with at_key(f"{model.key}.learner"):
                return Learner.of(model.training.learner, model.training.params, scenario.costs, scenario.seed)

        def spec(strategy: Strategy, model: Model, policy: BuyingPolicy) -> "ForecastSpec":
            assert model.training is not None
            training = grid.training_of(strategy, model.training)
            reads_costs = training.uses_costs or policy.targeted_vendors
            meets_floors = scenario.require is not None and model.acts_by_threshold
            fitted = learner(model).for_floors if meets_floors else learner(model)
            return cls(fitted, training, policy, costs if reads_costs else None, meets_floors, strategy.id)

        def on_the_trial(strategy: Strategy, layer: Model) -> "ForecastSpec":
            used = grid.data_used(strategy)
            return spec(strategy, layer, used.keeping(frozenset(used.lookups)))  # bought rows teach the first layer

        specs = {}
        for strategy in grid.by_preference:
            model, first = grid.models[strategy.model], grid.first_layer(strategy)
            own = spec(first, model, grid.data_used(first)) if model.training else None
            if first != strategy and (layer := model.second_layer):
                inputs = model.layer_inputs(scenario.assume)
                overlay = Overlay(
                    grid.overlaid(strategy),
                    own and replace(own, predicts_warm_up=True),
                    inputs,
                    scenario.assume if inputs else {},
                    on_the_trial(first, layer),
                )
                specs[strategy] = replace(on_the_trial(strategy, layer), overlay=overlay)
            elif own:
                specs[strategy] = own
        return specs

    @property
    def acts_on_choices(self) -> bool:
        """Whether the model acts on the estimator's own `predict`, which may have a threshold of its own."""
        return self.training.treatment == "none" and self.learner.chooses

    def fits(self, history: History, policy: BuyingPolicy) -> FitSpec:
        """Returns the fits of this model when it has the columns and the rows that a policy buys."""
        training, costs = self.training, self.costs if self.training.uses_costs else None
        window = TrainingWindow(
            training.retrain_every,
            training.window,
            training.half_life,
            by_period=costs is not None and costs.costs.vary_by_period,
            row_orders=policy.row_orders,
            observed_by=policy.targeted_vendors,
        )
        columns = history.columns(training.features, policy.lookups)
        on_costs = (training.treatment, costs) if costs else None
        return FitSpec(self.learner, columns, window, on_costs, self.predicts_warm_up, self.label)


@dataclass(frozen=True, eq=False)
class Overlay(Description):
    """What a second layer is fitted on, and the twin without the vendors against which it is measured."""

    vendors: frozenset[str]  # it learns from, and predicts, only the records in all of their trials
    first_layer: ForecastSpec | None  # the model on all our records, whose predictions it takes as columns
    formulas: tuple[Formula, ...]  # further columns, which stand for a rule
    assume: dict[str, float]  # that those may read
    control: ForecastSpec  # the same layer, on the same records, without the vendors


@dataclass(frozen=True, eq=False)
class ExpectedLookup:
    """What asking one vendor about each record promised, judged only by what was known before the record's batch."""

    gain: np.ndarray  # the EVI times the probability of a hit
    hit_rate: np.ndarray


@dataclass(frozen=True, eq=False)
class Forecast:
    """A strategy's out-of-sample predictions. Every array has one row for each of our records.

    A policy that targets vendors has a prediction for each set of them that it may have asked. The warm-up's rows are
    NaN, unless targeting or floors needed them. A second layer's arrays have a row for each record of its trial.
    """

    predictions: dict[Asked, np.ndarray]
    lookups: dict[str, ExpectedLookup] = field(default_factory=dict)  # by targeted vendor
    control: "Forecast | None" = None  # for a second layer: its twin without the vendors
    choices: dict[Asked, np.ndarray] = field(default_factory=dict)  # if the model acts on these, not on `predictions`


_Gather = Callable[[OutOfSamplePredictions], np.ndarray]
_Finish = Callable[[_Gather, Results], Forecast]  # builds the forecast, once its tasks have results


def _plan_for_all(planner: FitPlanner, spec: ForecastSpec) -> _Finish:
    predictions = planner.predictions(spec.fits(planner.history, spec.policy))

    def finish(gather: _Gather, results: Results) -> Forecast:
        choices = {NOBODY: predictions.choices(results)} if spec.acts_on_choices else {}
        return Forecast({NOBODY: gather(predictions)}, choices=choices)

    return finish


def _plan_targeted(planner: FitPlanner, spec: ForecastSpec) -> _Finish:
    (vendor,), spec = spec.policy.targeted_vendors, replace(spec, predicts_warm_up=True)
    base, rich = (spec.fits(planner.history, policy) for policy in (spec.policy.for_all, spec.policy))
    models = targeting.before_and_after(planner, vendor, base, rich)
    assert spec.costs is not None
    gain, hit_rate, left = targeting.expected_gains(planner, vendor, base, models, spec.training.treatment, spec.costs)

    def finish(gather: _Gather, results: Results) -> Forecast:
        before, after = models.gather(results)
        lookup = ExpectedLookup(gather(gain) * left, hit_rate)
        asked = frozenset([vendor])
        choices = dict(zip((NOBODY, asked), models.choices(results), strict=True)) if spec.acts_on_choices else {}
        return Forecast({NOBODY: before, asked: after}, {vendor: lookup}, choices=choices)

    return finish


_PLANS: Mapping[type[BuyingPolicy], Callable[[FitPlanner, ForecastSpec], _Finish]] = {
    BuyForAll: _plan_for_all,
    Targeted: _plan_targeted,
}


@dataclass(frozen=True)
class Replay:
    """What making some fits gives."""

    forecasts: dict[ForecastSpec, Forecast]
    results: Results  # of every task, so that a later replay can reuse them
    fits_made: int


class Fits:
    """The distinct fits that some forecasts need, all of which are over the same records."""

    def __init__(self, history: History, specs: Iterable[ForecastSpec]) -> None:
        self._planner = FitPlanner(history)
        self._finishes = {spec: _PLANS[type(spec.policy)](self._planner, spec) for spec in dict.fromkeys(specs)}

    @property
    def count(self) -> int:
        """How many estimators it would train if nothing were cached."""
        tasks = self._planner.tasks.values()
        return sum({part.key: part.fits for task in tasks for part in (task, *task.needs)}.values())

    def run(self, executor: Executor, known: Results) -> Replay:
        """Makes the fits that are not `known` or cached, and builds the forecasts."""
        history = self._planner.history
        store = Store(history.series, history.records.outcome, history.records.weight)
        results, made = executor.run(self._planner.tasks.values(), store, known)
        gather = cache(lambda predictions: predictions.gather(results))  # strategies with the same fits share an array
        return Replay({spec: finish(gather, results) for spec, finish in self._finishes.items()}, results, made)
