"""Every strategy's predictions for every scored record, and the fits that each kind of buying policy needs for them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import cast

from npvplan.caching import Description
from npvplan.decision.capacity import Capacity
from npvplan.decision.grid import Grid
from npvplan.decision.learners import Learner
from npvplan.decision.loss import CostSpec
from npvplan.decision.models import Model, Training
from npvplan.decision.strategies import Asked, BuyingPolicy, Step, Strategy, steps_of, subsets
from npvplan.errors import at_key
from npvplan.evi.answers import Predicted
from npvplan.evi.waterfall import Precedents, Prospect
from npvplan.history.history import History
from npvplan.replay.executor import Executor
from npvplan.replay.planner import FitPlanner, FitSpec
from npvplan.replay.splits import TrainingWindow
from npvplan.replay.targeting import AnswerSpec, StepSpec, answers, step_fits
from npvplan.replay.tasks import Results, Store
from npvplan.replay.waterfalls import WaterfallFits
from npvplan.scenario import Formula, Scenario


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
    flag_share: float | None = None  # given if it targets under a capacity: the most flags, as a share of the cases

    @classmethod
    def of_grid(cls, scenario: Scenario, grid: Grid, history: History) -> dict[Strategy, "ForecastSpec"]:
        """Returns the spec of each strategy that needs predictions."""
        costs, capacity = CostSpec.of(scenario), Capacity.of(scenario, history)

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
            share = capacity.share(history) if capacity and policy.targeted_vendors else None
            return cls(fitted, training, policy, costs if reads_costs else None, meets_floors, strategy.id, None, share)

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
            observed_by=tuple(sorted(policy.targeted_vendors)),
        )
        columns = history.columns(training.features, policy.lookups)
        on_costs = (training.treatment, costs) if costs else None
        predicts_warm_up = self.predicts_warm_up or bool(self.policy.targeted_vendors)
        return FitSpec(self.learner, columns, window, on_costs, predicts_warm_up, self.label)

    def answers(self, history: History, asked: Asked) -> AnswerSpec:
        """Returns what predicts a record after these of the targeted vendors have been asked about it."""
        for_all = frozenset(purchase.vendor for purchase in self.policy.for_all.purchases)
        fits = {found: self.fits(history, self.policy.keeping(for_all | found)) for found in subsets(sorted(asked))}
        return AnswerSpec(asked, fits, self.acts_on_choices)

    def steps(self, history: History) -> list[StepSpec]:
        """Returns each step that the policy can take."""
        states = {asked: self.answers(history, asked) for asked in subsets(self.policy.targeted_vendors)}
        terms = self.training.treatment, cast(CostSpec, self.costs), self.flag_share
        return [StepSpec(s, states[s.asked], states[s.reached], *terms) for s in steps_of(self.policy.targeted_vendors)]

    def waterfall(self, planner: FitPlanner) -> WaterfallFits:
        """Adds the tasks of every step that the policy can take."""
        steps = {spec.step: step_fits(planner, spec) for spec in self.steps(planner.history)}
        return WaterfallFits.of(planner, self.policy.targeted_vendors, steps)


@dataclass(frozen=True, eq=False)
class Overlay(Description):
    """What a second layer is fitted on, and the twin without the vendors against which it is measured."""

    vendors: frozenset[str]  # it learns from, and predicts, only the records in all of their trials
    first_layer: ForecastSpec | None  # the model on all our records, whose predictions it takes as columns
    formulas: tuple[Formula, ...]  # further columns, which stand for a rule
    assume: dict[str, float]  # that those may read
    control: ForecastSpec  # the same layer, on the same records, without the vendors


@dataclass(frozen=True, eq=False)
class Forecast:
    """A strategy's out-of-sample predictions, with one row for each of our records.

    A policy that targets vendors has a prediction for each set of them that it may have asked. The warm-up's rows are
    NaN, unless targeting or floors needed them. A second layer's arrays have a row for each record of its trial.
    """

    predictions: dict[Asked, Predicted]
    steps: dict[Step, Prospect] = field(default_factory=dict)  # what each promised, for the scored records alone
    precedents: Precedents | None = None  # of a waterfall
    control: "Forecast | None" = None  # for a second layer: its twin without the vendors


def _planned(planner: FitPlanner, spec: ForecastSpec) -> Callable[[Results], Forecast]:
    """Adds a forecast's tasks, and returns what builds it from their results."""
    order, waterfall = spec.policy.targeted_vendors, spec.waterfall(planner)
    states = {asked: answers(planner, spec.answers(planner.history, asked)) for asked in subsets(order)}
    return lambda results: Forecast({a: one.gather(results) for a, one in states.items()}, *waterfall.gather(results))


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
        self._finishes = {spec: _planned(self._planner, spec) for spec in dict.fromkeys(specs)}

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
        return Replay({spec: finish(results) for spec, finish in self._finishes.items()}, results, made)
