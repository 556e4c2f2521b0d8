"""What each strategy does with each scored record, and what its mistakes cost. No price or rate affects this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from npvplan.caching import Description, memoized
from npvplan.decision import floors, selection
from npvplan.decision.capacity import Capacity
from npvplan.decision.cut_offs import Tuning
from npvplan.decision.grid import Grid
from npvplan.decision.loss import FLAG, CostSpec, Loss, TwoClassLoss, loss_of
from npvplan.decision.models import Model
from npvplan.decision.strategies import NOBODY, Asked, Strategy
from npvplan.decision.trial_size import trial_size
from npvplan.evi.answers import Predicted
from npvplan.history.history import History
from npvplan.history.trials import trial_of
from npvplan.ledger.blocks import Blocks, blocks_of
from npvplan.ledger.successes import SuccessFee
from npvplan.replay.forecasts import Forecast
from npvplan.scenario import Scenario
from npvplan.scenario.schema import Floors

_MOST_FOR_CUT_OFF = 100_000  # of the latest records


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
        return cls(history, CostSpec.of(scenario), scenario.require, Capacity.of(scenario, history))

    @cached_property
    def loss(self) -> Loss:
        """The loss of the scored records."""
        timeline = self.history.timeline
        return self.loss_of_rows(timeline.scored_rows, timeline.period)

    def loss_of_rows(self, rows: np.ndarray | slice, period: np.ndarray | int) -> Loss:
        """Returns the loss of any records, decided in the given period."""
        return self.costs.loss(self.history, rows, period if self.period is None else self.period)

    @memoized
    def on_trial(self, vendors: frozenset[str]) -> "DecisionSpec":
        """Returns the spec for the records of these vendors' trials, with the same share of them to be flagged."""
        capacity = self.capacity and Capacity(self.capacity.flags, self.capacity.cases_per_period(self.history))
        return replace(self, history=trial_of(self.history, vendors), capacity=capacity)

    @property
    def tuning(self) -> Tuning:
        """What a rule's cut-offs are set on."""
        most_flags = self.capacity.share(self.history) if self.capacity else None
        return Tuning(self.history, self.costs, self.loss_of_rows, self.floors, most_flags)

    @cached_property
    def perfect_by_batch(self) -> np.ndarray:
        """What each scored batch would cost if every outcome were known beforehand."""
        history = self.history
        costs = self.loss.perfect(history.scored_outcome) * history.scored_weight
        return np.bincount(history.timeline.period, costs, len(history.volume))

    @memoized
    def fee_if_flagged(self, fee: SuccessFee) -> np.ndarray:
        """Returns what a fee on success comes to for one case of each scored record, should it be flagged."""
        return fee.if_flagged(self.history, self.costs.assume)

    @cached_property
    def worst_mistake(self) -> float:
        """The mean cost of the costliest kind of mistake."""
        return self.loss.worst_mistake(self.history.scored_outcome, self.history.scored_weight)

    @cached_property
    def worst_case_mistake(self) -> float:
        """The same for one real case, however many a record stands for."""
        return self.loss.worst_mistake(self.history.scored_outcome, np.ones(len(self.history.scored_outcome)))


@dataclass(frozen=True, eq=False)
class Decisions(Description):
    """One model's action for each scored record.

    Under a policy that targets vendors, the action depends on which of them were `asked` about the record.
    """

    spec: DecisionSpec
    model: Model
    forecast: Forecast | None
    as_replayed: "Decisions | None" = field(default=None, compare=False)  # if these are `in_period`, their source

    def in_period(self, period: int) -> "Decisions":
        """Returns the decisions as they would be if every record fell in this period."""
        return replace(self, spec=replace(self.spec, period=period), as_replayed=self)

    def prediction(self, asked: Asked = NOBODY) -> np.ndarray | None:
        """Returns the predictions for the scored records, if the model makes any."""
        rows = self.spec.history.timeline.scored_rows
        return self.forecast.predictions[asked].values[rows] if self.forecast else None

    def actions(self, asked: Asked = NOBODY) -> np.ndarray:
        """Returns each scored record's action."""
        return self._decided(asked)[0]

    def part_flagged(self, asked: Asked = NOBODY) -> np.ndarray | None:
        """Returns the share of each passed record's cases that are flagged after all, to fill the capacity, if any."""
        return self._decided(asked)[1]

    def costs(self, asked: Asked = NOBODY) -> np.ndarray:
        """Returns what each scored record's action cost, for all the real cases that the record stands for."""
        return self.costs_of(*self._decided(asked))

    def costs_of(self, actions: np.ndarray, part: np.ndarray | None) -> np.ndarray:
        """Returns the same for any actions, with the part of each passed record that is flagged after all."""
        history, loss = self.spec.history, self.spec.loss
        costs = loss.realised(actions, history.scored_outcome)
        if part is not None:
            costs = costs + part * (loss.realised(np.full_like(actions, FLAG), history.scored_outcome) - costs)
        return costs * history.scored_weight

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

    @cached_property
    def tuned_rule(self) -> str | None:
        """The text of the rule to use from now on, if the model is a rule that sets its own cut-offs."""
        return self.model.tuned_rule(self.spec.tuning)

    @cached_property
    def _settings(self) -> dict[str, np.ndarray]:
        """The numbers that the model set itself, for each scored record."""
        if self.as_replayed:
            return self.as_replayed._settings
        period = self.spec.history.timeline.period
        return {name: by_batch[period] for name, by_batch in self.model.settings(self.spec.tuning).items()}

    @memoized
    def _decided(self, asked: Asked) -> tuple[np.ndarray, np.ndarray | None]:
        return (
            self.capped(self.wanted(asked), self.priority(asked)) if self.spec.capacity else (self.wanted(asked), None)
        )

    @memoized
    def wanted(self, asked: Asked) -> np.ndarray:
        """Returns each scored record's action, before any capacity holds the flags back."""
        if self.meets_floors:
            return self._meeting_floors(asked).astype(np.int16)
        if self.forecast:
            return _acted_on(self.spec, self.model, self.forecast.predictions[asked])
        return _actions(self.spec, self.model, None, self._settings)

    def priority(self, asked: Asked) -> np.ndarray:
        """Returns how much each scored record is expected to gain by a flag."""
        records = len(self.spec.history.scored_weight)
        return self.model.flag_priority(cast(TwoClassLoss, self.spec.loss), self.prediction(asked), records)

    def capped(self, actions: np.ndarray, priority: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Returns the actions within the capacity, and the share of each passed record's cases that fill it up."""
        part, whole = np.modf(cast(Capacity, self.spec.capacity).kept(self.spec.history, actions, priority))
        return whole.astype(np.int16), part if part.any() else None

    @property
    def meets_floors(self) -> bool:
        """Whether it moves its cut-off to meet floors on precision or recall."""
        return bool(self.spec.floors and self.forecast and self.model.acts_by_threshold)

    def _meeting_floors(self, asked: Asked) -> np.ndarray:
        """Flags above a cut-off that met the floors on the records whose outcomes were known before the batch."""
        timeline, margin = self.spec.history.timeline, np.full(self.spec.history.timeline.own, np.nan)
        parts = []
        for batch in timeline.scored:
            cut_off = self.floor_cut_off(asked, batch, margin)
            parts.append(margin[timeline.rows_of(batch)] > cut_off)
        return np.concatenate(parts)

    def floor_cut_off(self, asked: Asked, batch: int, margin: np.ndarray) -> float:
        """Returns the margin above which flags would have met the floors, on what was known before a batch.

        `margin` holds that of each of our records, or NaN. Those of the batch and its past are filled in.
        """
        assert self.forecast is not None and self.spec.floors is not None
        history, prediction = self.spec.history, self.forecast.predictions[asked].values
        timeline, past = history.timeline, history.timeline.known_before(batch)
        past = past[self._informed(asked)[past]][-_MOST_FOR_CUT_OFF:]
        rows = np.concatenate([past, timeline.rows_of(batch)]) if batch < timeline.count else past
        rows = rows if self.spec.costs.costs.vary_by_period else rows[np.isnan(margin[rows])]
        if len(rows):
            loss = cast(TwoClassLoss, self.spec.loss_of_rows(rows, batch - timeline.warm_up))
            margin[rows] = loss.margin(prediction[rows])
        labels = history.records.outcome[past], history.fit_weight(past, batch)
        return floors.cut_off_for(self.spec.floors, margin[past], *labels)

    @memoized
    def _informed(self, asked: Asked) -> np.ndarray:
        """Whether each of our records has a prediction from these vendors that the policy may learn from."""
        assert self.forecast is not None
        is_predicted = ~np.isnan(self.forecast.predictions[asked].values[:, 0])
        return is_predicted & self.spec.history.observed(asked)[: len(is_predicted)]


def _actions(
    spec: DecisionSpec, model: Model, acted_on: np.ndarray | None, settings: dict[str, np.ndarray]
) -> np.ndarray:
    history = spec.history
    scope = history.scope(history.timeline.scored_rows, spec.costs.assume | settings)
    actions = model.act(spec.loss, acted_on, scope, history.class_words)
    return actions if spec.loss.is_quantity else actions.astype(np.int16)


@memoized
def _acted_on(spec: DecisionSpec, model: Model, predicted: Predicted) -> np.ndarray:
    """A model's policies share the predictions of each set of vendors, and so these actions."""
    return _actions(spec, model, predicted.acted_on[spec.history.timeline.scored_rows], {})


@dataclass(frozen=True, eq=False)
class Backtest:
    """Every strategy's decisions on the scored records, under one scenario's costs and limits."""

    spec: DecisionSpec
    grid: Grid
    decisions: dict[Strategy, Decisions]  # for a strategy with overlaid vendors, those of its second layer
    controls: dict[Strategy, Decisions]  # for such a strategy, those of the second layer without the vendors

    @classmethod
    def of(
        cls, spec: DecisionSpec, grid: Grid, forecasts: Mapping[Strategy, Forecast], earlier: Iterable["Backtest"] = ()
    ) -> "Backtest":
        """Pairs each strategy with its forecast. Decisions that an `earlier` backtest has made are not made again."""
        alike = [backtest for backtest in earlier if backtest.spec == spec]
        spec = alike[0].spec if alike else spec
        made = {d: d for backtest in alike for d in (*backtest.decisions.values(), *backtest.controls.values())}
        decisions, controls = {}, {}
        for strategy in grid.strategies:
            model, forecast = grid.models[strategy.model], forecasts.get(strategy)
            if forecast and forecast.control and (layer := model.second_layer):
                wanted = Decisions(spec.on_trial(grid.overlaid(strategy)), layer, forecast)
                control = replace(wanted, forecast=forecast.control)
                controls[strategy] = made.setdefault(control, control)
            else:
                wanted = Decisions(spec, model, forecast)
            decisions[strategy] = made.setdefault(wanted, wanted)
        return cls(spec, grid, decisions, controls)

    def with_scenario(self, scenario: Scenario, earlier: Iterable["Backtest"] = ()) -> "Backtest":
        """Returns the decisions that the same forecasts give under a scenario with other figures. It refits nothing."""
        spec, grid = DecisionSpec.of(scenario, self.history), Grid.of(scenario, self.history)
        return Backtest.of(spec, grid, self.forecasts, [self, *earlier])

    @property
    def history(self) -> History:
        """The records that were replayed."""
        return self.spec.history

    @property
    def blocks(self) -> Blocks:
        """The blocks of scored records that the statistics are summed over."""
        return blocks_of(self.history)

    @cached_property
    def unjudged_incumbents(self) -> frozenset[str]:
        """The incumbents that the history cannot test, and which must therefore be kept as they are."""
        grid, history = self.grid, self.history

        def has_too_few(vendor: str) -> bool:
            if vendor in grid.sampled:
                return grid.baseline.model in trial_size(grid, history, vendor).too_small_for
            return bool(history.lookups[vendor].coverage.other_readings)  # its few matches may be only a sample

        return self.incumbents_behind_declines.union(filter(has_too_few, grid.data_used(grid.baseline).lookups))

    @cached_property
    def incumbents_behind_declines(self) -> frozenset[str]:
        """The incumbents behind today's decision, if it may have declined records, which are blank or left out.

        Their value lies in whom they turned away, which the records that are left cannot show.
        """
        grid, history = self.grid, self.history
        today, declared = grid.models[grid.baseline.model], history.spec.data.blank_outcomes
        behind_today = grid.incumbents if today.training else today.needs
        if declared is not None or history.flow.declined.any():
            return frozenset() if declared == "unknown" else behind_today
        if not today.needs:
            return frozenset()
        if today.training:
            return today.needs if selection.is_cut_off(history, today.training.features[0]) else frozenset()
        return today.needs if selection.takes_one_action(self.decisions[grid.baseline].actions()) else frozenset()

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
    """Evaluates every cost, fee and rule. That needs no fit, so a mistake in one can be refused early."""
    spec = DecisionSpec.of(scenario, history)
    _ = spec.loss, perspective_losses(scenario, history)
    for name, vendor in scenario.vendors_with_data.items():
        if vendor.enabled and vendor.price.fee_formula:
            spec.fee_if_flagged(SuccessFee(name, vendor.price.fee_formula))
    for name, model in grid.models.items():
        if not model.training and name not in (*grid.constants, grid.retuned):
            Decisions(spec, model, None).actions()
