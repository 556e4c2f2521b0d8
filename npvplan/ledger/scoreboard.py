"""What each strategy does with each scored record, and what its mistakes cost. No price or rate has a say here."""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from npvplan.decision import floors
from npvplan.decision.loss import FLAG, Loss, TwoClassLoss, loss_of
from npvplan.decision.rules import follow
from npvplan.decision.treatments import act
from npvplan.errors import at_key
from npvplan.history.history import History
from npvplan.ledger.blocks import Blocks
from npvplan.ledger.buying import Ladder, Offers, running_total
from npvplan.ledger.usage import Usage, usage_of
from npvplan.memo import Memo
from npvplan.replay.replaying import Forecasts
from npvplan.scenario import Costs, Grid, Purchase, Scenario, Strategy

_MOST_FOR_CUT_OFF = 100_000  # the latest records


@dataclass(frozen=True, eq=False)
class Rewards:
    """What really followed each look-up on a ladder, as running totals."""

    saved: np.ndarray
    billed: np.ndarray


@dataclass(frozen=True, eq=False)
class Scoreboard:
    history: History
    scenario: Scenario
    grid: Grid
    forecasts: Forecasts
    period: int | None = None  # to cost every record as if it fell in this period
    by_costs: Memo = field(default_factory=Memo)
    by_forecasts: Memo = field(default_factory=Memo)

    def following(self, scenario: Scenario, grid: Grid) -> "Scoreboard":
        """The same forecasts under another scenario, keeping the sums that it leaves as they are."""
        same = _acts_on(scenario) == _acts_on(self.scenario)
        return replace(self, scenario=scenario, grid=grid, by_costs=self.by_costs if same else Memo())

    def in_period(self, period: int) -> "Scoreboard":
        return replace(self, period=period, by_costs=Memo())

    def rehearse(self) -> None:
        """Works out every cost and rule, which needs no forecast, so that a mistake in one is refused early."""
        for key, costs in self.scenario.cost_blocks().items():
            self.loss_by(costs, key)
        for name, model in self.scenario.models.items():
            if model.decision and model.enabled:
                self.actions(Strategy(name))

    @property
    def blocks(self) -> Blocks:
        return self.by_forecasts.get("blocks", lambda: Blocks.of(self.history))

    @property
    def loss(self) -> Loss:
        return self.by_costs.get("loss", lambda: self.loss_by(self.scenario.costs, "costs"))

    @property
    def dear_mistake(self) -> float:
        history = self.history
        return self.by_costs.get("dear", lambda: self.loss.dear_mistake(history.scored_outcome, history.scored_weight))

    def loss_by(self, costs: Costs, key: str) -> Loss:
        rows = self.history.timeline.scored_rows
        return self._loss(costs, key, rows, self.history.timeline.period if self.period is None else self.period)

    def _loss(self, costs: Costs, key: str, rows: np.ndarray | slice, period: np.ndarray | int) -> Loss:
        scope = self.history.scope(self.scenario, rows, period)
        return loss_of(costs, scope, self.history.place(rows), key, like=self.scenario.costs)

    def actions(self, strategy: Strategy, looked_up: bool = False) -> np.ndarray:
        """For a targeted strategy: before its look-ups, or after one for every record."""
        return self.by_costs.get(("actions", strategy, looked_up), lambda: self._actions(strategy, looked_up))

    def mistakes(self, strategy: Strategy, looked_up: bool = False) -> np.ndarray:
        """Each record's cost, for all the cases that it stands for."""
        return self.loss.of(self.actions(strategy, looked_up), self.history.scored_outcome) * self.history.scored_weight

    def cells(self, strategy: Strategy) -> np.ndarray:
        return self.by_costs.get(("cells", strategy), lambda: self.blocks.sums(self.mistakes(strategy)))

    def by_batch(self, strategy: Strategy) -> np.ndarray:
        return self.by_costs.get(("batches", strategy), lambda: self.blocks.by_batch(self.cells(strategy)))

    def usage(self, strategy: Strategy, purchase: Purchase, scenario: Scenario) -> Usage:
        rows = tuple(bought for bought in strategy.purchases if bought.amount is not None)
        key = ("usage", purchase, rows, scenario.vendors[purchase.vendor].price.per)
        return self.by_forecasts.get(key, lambda: usage_of(self.history, scenario, purchase, rows))

    def ladder(self, strategy: Strategy, per: str, pooled: bool) -> tuple[Ladder, Rewards]:
        key = ("ladder", strategy, per, pooled)
        ladder = self.by_forecasts.get(key, lambda: self._ladder(strategy, per, pooled))
        return ladder, self.by_costs.get(key, lambda: self._rewards(strategy, per, ladder))

    def _ladder(self, strategy: Strategy, per: str, pooled: bool) -> Ladder:
        history, forecast = self.history, self.forecasts[strategy]
        rows, lookups = history.timeline.scored_rows, history.lookups[strategy.purchases[0].vendor]
        assert forecast.gain is not None and forecast.hit_chance is not None
        gain = forecast.gain[rows].astype(float)
        billed = forecast.hit_chance[rows].astype(float) if per == "hit" else np.ones(len(gain))
        offers = Offers(gain, billed, history.scored_weight, lookups.keyed[rows], lookups.explored[rows], history.luck)
        if pooled:
            return Ladder.of(offers, np.zeros(len(gain), dtype=int), 1)
        return Ladder.of(offers, history.timeline.period, len(history.volume))

    def _rewards(self, strategy: Strategy, per: str, ladder: Ladder) -> Rewards:
        history = self.history
        hit = history.lookups[strategy.purchases[0].vendor].hit[history.timeline.scored_rows]
        saved = self.mistakes(strategy) - self.mistakes(strategy, looked_up=True)
        billed = history.scored_weight * hit if per == "hit" else history.scored_weight
        return Rewards(running_total(saved[ladder.order]), running_total(billed[ladder.order]))

    def _actions(self, strategy: Strategy, looked_up: bool) -> np.ndarray:
        model, rows = self.grid.models[strategy.model], self.history.timeline.scored_rows
        prediction = None
        if model.decision:
            with at_key(f"models.{strategy.model}.decision"):
                scope, place = self.history.scope(self.scenario, rows), self.history.place(rows)
                actions = follow(model.decision, scope, self.scenario.costs, self.history.class_words, place)
        else:
            forecast = self.forecasts[strategy]
            prediction = cast(np.ndarray, forecast.looked_up) if looked_up else forecast.prediction
            if self.scenario.require and model.cost_sensitive == "threshold":
                actions = self._above_floors(strategy, prediction, looked_up)
            else:
                actions = act(model.cost_sensitive, self.loss, prediction[rows])
        if self.scenario.capacity is not None:
            actions = self._within_capacity(actions, None if prediction is None else prediction[rows], strategy)
        return actions if self.scenario.costs.is_quantity else actions.astype(np.int16)

    def _above_floors(self, strategy: Strategy, prediction: np.ndarray, looked_up: bool) -> np.ndarray:
        """Flags above a cut-off that met the floors on the records whose outcomes were known before the batch."""
        history, timeline, floors_asked = self.history, self.history.timeline, self.scenario.require
        assert floors_asked is not None
        usable = ~np.isnan(prediction[:, 0])
        if looked_up:
            usable &= history.had(strategy.purchases[0].vendor)[: timeline.own]
        parts = []
        for period, batch in enumerate(timeline.scored):
            past = timeline.known_before(batch)
            past = past[usable[past]][-_MOST_FOR_CUT_OFF:]
            rows = np.concatenate([past, timeline.rows_of(batch)])
            loss = self._loss(self.scenario.costs, "costs", rows, period if self.period is None else self.period)
            lean = floors.lean(cast(TwoClassLoss, loss), prediction[rows])
            answers = history.records.outcome[past], history.records.weight[past]
            parts.append(lean[len(past) :] > floors.cut_off_for(floors_asked, lean[: len(past)], *answers))
        return np.concatenate(parts)

    def _within_capacity(self, actions: np.ndarray, prediction: np.ndarray | None, strategy: Strategy) -> np.ndarray:
        history, loss, volume = self.history, cast(TwoClassLoss, self.loss), self.scenario.volume
        if prediction is None:  # a rule gives no chances, so the dearest misses go first
            gain = loss.advantage(np.tile([0.0, 1.0], (len(actions), 1)))
        elif self.grid.models[strategy.model].trains_on_costs:
            gain = loss.stake() * (prediction[:, FLAG] - 0.5)
        else:
            gain = loss.advantage(prediction)
        kept = history.timeline.own / (history.timeline.own + history.left_out.played_rows)
        shares = history.volume / volume if isinstance(volume, float) and volume else np.full(len(history.volume), kept)
        cuts = history.timeline.edges[history.timeline.warm_up + 1 : -1] - history.timeline.first_scored
        batches = (np.split(column, cuts) for column in (actions, gain, history.luck, history.scored_weight))
        parts, spare = [], 0.0
        for flags, gains, luck, weight, share in zip(*batches, shares, strict=True):
            room = share * cast(float, self.scenario.capacity) + spare
            parts.append(floors.within_capacity(flags, gains, luck, weight, room))
            # Where a record stands for many, room for part of one is carried over, lest it be lost in every batch.
            spare = room - weight @ parts[-1] if volume and (parts[-1] != flags).any() else 0.0
        return np.concatenate(parts)


def _acts_on(scenario: Scenario) -> Any:
    rules = {name: model.decision for name, model in scenario.models.items()}
    capacity = None if scenario.capacity is None else (scenario.capacity, scenario.volume)
    return scenario.costs.entries(), scenario.assume, scenario.require, rules, capacity
