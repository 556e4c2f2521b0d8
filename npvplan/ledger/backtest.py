"""What each strategy does with each scored record, and what its mistakes cost. No price or rate affects this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from npvplan.caching import Description, memoized
from npvplan.decision import floors
from npvplan.decision.loss import CostSpec, Loss, TwoClassLoss, loss_of
from npvplan.decision.models import Model
from npvplan.decision.strategies import Grid, Strategy
from npvplan.history.history import History
from npvplan.ledger.blocks import Blocks, blocks_of
from npvplan.replay.forecasts import NOBODY, Asked, Forecast
from npvplan.scenario import Scenario
from npvplan.scenario.schema import Floors

_MOST_FOR_CUT_OFF = 100_000  # of the latest records


@dataclass(frozen=True)
class Capacity:
    """The most flags in a period."""

    flags: float
    volume: float | None  # the records in a period for which that many are meant, if the scenario gives a volume


@dataclass(frozen=True, eq=False)
class DecisionSpec(Description):
    """All that a model's actions, and their costs, depend on besides its predictions."""

    history: History
    costs: CostSpec
    floors: Floors | None
    capacity: Capacity | None
    period: int | None = None  # to cost every record as if it fell in this period

    @classmethod
    def of(cls, scenario: Scenario, history: History) -> "DecisionSpec":
        """Takes from a scenario what its decisions depend on."""
        volume = scenario.volume if isinstance(scenario.volume, float) else None
        capacity = None if scenario.capacity is None else Capacity(scenario.capacity, volume)
        return cls(history, CostSpec.of(scenario), scenario.require, capacity)

    @cached_property
    def loss(self) -> Loss:
        """The loss of the scored records."""
        timeline = self.history.timeline
        return self.loss_of_rows(timeline.scored_rows, timeline.period)

    def loss_of_rows(self, rows: np.ndarray | slice, period: np.ndarray | int) -> Loss:
        """Returns the loss of any records, decided in the given period."""
        return self.costs.loss(self.history, rows, period if self.period is None else self.period)

    @cached_property
    def worst_mistake(self) -> float:
        """The mean cost of the costliest kind of mistake."""
        return self.loss.worst_mistake(self.history.scored_outcome, self.history.scored_weight)


@dataclass(frozen=True, eq=False)
class Decisions(Description):
    """One model's action for each scored record.

    Under a policy that targets vendors, the action depends on which of them were `asked` about the record.
    """

    spec: DecisionSpec
    model: Model
    forecast: Forecast | None

    def in_period(self, period: int) -> "Decisions":
        """Returns the decisions as they would be if every record fell in this period."""
        return replace(self, spec=replace(self.spec, period=period))

    def prediction(self, asked: Asked = NOBODY) -> np.ndarray | None:
        """Returns the predictions for the scored records, if the model makes any."""
        return self.forecast.predictions[asked][self.spec.history.timeline.scored_rows] if self.forecast else None

    def actions(self, asked: Asked = NOBODY) -> np.ndarray:
        """Returns each scored record's action."""
        return self._actions(asked)

    def costs(self, asked: Asked = NOBODY) -> np.ndarray:
        """Returns what each scored record's action cost, for all the real cases that the record stands for."""
        history = self.spec.history
        return self.spec.loss.realised(self.actions(asked), history.scored_outcome) * history.scored_weight

    def saving(self, asked: Asked) -> np.ndarray:
        """Returns what asking these vendors about each scored record really saved."""
        return self.costs() - self.costs(asked)

    @cached_property
    def cost_by_cell(self) -> np.ndarray:
        """The costs before any targeted look-up, summed over each cell of the blocks."""
        return blocks_of(self.spec.history).sums(self.costs())

    @cached_property
    def cost_by_batch(self) -> np.ndarray:
        """The same costs, summed over each scored batch."""
        return blocks_of(self.spec.history).by_batch(self.cost_by_cell)

    @memoized
    def _actions(self, asked: Asked) -> np.ndarray:
        spec, history = self.spec, self.spec.history
        if spec.floors and self.forecast and self.model.acts_by_threshold:
            actions = self._meeting_floors(spec.floors, self.forecast.predictions[asked], asked)
        else:
            scope = history.scope(history.timeline.scored_rows, spec.costs.assume)
            actions = self.model.act(spec.loss, self.prediction(asked), scope, history.class_words)
        if spec.capacity:
            priority = self.model.flag_priority(cast(TwoClassLoss, spec.loss), self.prediction(asked), len(actions))
            actions = _within_capacity(history, spec.capacity, actions, priority)
        return actions if spec.loss.is_quantity else actions.astype(np.int16)

    def _meeting_floors(self, required: Floors, prediction: np.ndarray, asked: Asked) -> np.ndarray:
        """Flags above a cut-off that met the floors on the records whose outcomes were known before the batch."""
        history, timeline = self.spec.history, self.spec.history.timeline
        usable = ~np.isnan(prediction[:, 0]) & history.observed(asked)[: timeline.own]
        parts = []
        for period, batch in enumerate(timeline.scored):
            past = timeline.known_before(batch)
            past = past[usable[past]][-_MOST_FOR_CUT_OFF:]
            rows = np.concatenate([past, timeline.rows_of(batch)])
            margin = cast(TwoClassLoss, self.spec.loss_of_rows(rows, period)).margin(prediction[rows])
            labels = history.records.outcome[past], history.records.weight[past]
            parts.append(margin[len(past) :] > floors.cut_off_for(required, margin[: len(past)], *labels))
        return np.concatenate(parts)


def _within_capacity(history: History, capacity: Capacity, actions: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """Keeps, in each batch, the flags of highest priority that fit that batch's share of the capacity."""
    timeline = history.timeline
    kept = timeline.own / (timeline.own + history.left_out.simulated_rows)
    shares = history.volume / capacity.volume if capacity.volume else np.full(len(history.volume), kept)
    cuts = timeline.edges[timeline.warm_up + 1 : -1] - timeline.first_scored
    batches = (np.split(column, cuts) for column in (actions, priority, history.tie_breaker, history.scored_weight))
    parts, spare = [], 0.0
    for flags, gain, tie_breaker, weight, share in zip(*batches, shares, strict=True):
        room = share * capacity.flags + spare
        parts.append(floors.within_capacity(flags, gain, tie_breaker, weight, room))
        # Where a record stands for many cases, room for part of one is carried over, or every batch would lose it.
        spare = room - weight @ parts[-1] if capacity.volume and (parts[-1] != flags).any() else 0.0
    return np.concatenate(parts)


@dataclass(frozen=True, eq=False)
class Backtest:
    """Every strategy's decisions on the scored records, under one scenario's costs and limits."""

    spec: DecisionSpec
    grid: Grid
    decisions: dict[Strategy, Decisions]

    @classmethod
    def of(
        cls, spec: DecisionSpec, grid: Grid, forecasts: Mapping[Strategy, Forecast], earlier: Iterable["Backtest"] = ()
    ) -> "Backtest":
        """Pairs each strategy with its forecast. Decisions that an `earlier` backtest has made are not made again."""
        alike = [backtest for backtest in earlier if backtest.spec == spec]
        spec = alike[0].spec if alike else spec
        made = {decisions: decisions for backtest in alike for decisions in backtest.decisions.values()}
        wanted = {s: Decisions(spec, grid.models[s.model], forecasts.get(s)) for s in grid.strategies}
        return cls(spec, grid, {strategy: made.get(decisions, decisions) for strategy, decisions in wanted.items()})

    def with_scenario(self, scenario: Scenario) -> "Backtest":
        """Returns the decisions that the same forecasts give under a scenario with other figures. It refits nothing."""
        spec, grid = DecisionSpec.of(scenario, self.history), Grid.of(scenario, self.history)
        return Backtest.of(spec, grid, self.forecasts, [self])

    @property
    def history(self) -> History:
        """The records that were replayed."""
        return self.spec.history

    @property
    def blocks(self) -> Blocks:
        """The blocks of scored records that the statistics are summed over."""
        return blocks_of(self.history)

    @property
    def forecasts(self) -> dict[Strategy, Forecast]:
        """The forecast of each strategy that has one."""
        return {strategy: made.forecast for strategy, made in self.decisions.items() if made.forecast}


def perspective_losses(scenario: Scenario, history: History) -> dict[str, Loss]:
    """Returns each other party's loss on the scored records, with actions and classes in the order of ours."""
    timeline = history.timeline
    scope = history.scope(timeline.scored_rows, CostSpec.of(scenario).assume_in(timeline.period))
    return {
        name: loss_of(costs, scope, f"perspectives.{name}", ordered_like=scenario.costs)
        for name, costs in scenario.perspectives.items()
    }


def validate_costs(scenario: Scenario, history: History, grid: Grid) -> None:
    """Evaluates every cost and every rule. That needs no fit, so a mistake in one can be refused early."""
    spec = DecisionSpec.of(scenario, history)
    _ = spec.loss, perspective_losses(scenario, history)
    for name, model in grid.models.items():
        if not model.training and name not in grid.constants:
            Decisions(spec, model, None).actions()
