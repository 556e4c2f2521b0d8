"""Every section of the result, each worked out when first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from npvplan.advice import bearers, bounds, models, naming, strategies, sweeps, trade_offs, vendors
from npvplan.advice.audit import Flaw, gains, trial
from npvplan.advice.prices import Haggle
from npvplan.advice.result import (
    FORMAT,
    CostFactor,
    PriceSweep,
    Result,
    Roadmap,
    Setting,
    StrategyResult,
    VendorAdvice,
    Verdict,
)
from npvplan.advice.roadmap import frontier, telling
from npvplan.advice.roadmap.routes import Route, Router
from npvplan.advice.standing import Standing
from npvplan.advice.targeting import targeting
from npvplan.advice.verdict import verdict
from npvplan.decision.loss import TwoClassLoss
from npvplan.ledger.book import Ledger
from npvplan.ledger.scoreboard import Scoreboard
from npvplan.scenario import Source


@dataclass(frozen=True, eq=False)
class Advisor:
    source: Source
    board: Scoreboard
    by_cost_factor: Callable[[], dict[float, Scoreboard]]  # for the sweep; these may need fits of their own

    @cached_property
    def standing(self) -> Standing:
        return Standing.of(Ledger.of(self.board))

    @cached_property
    def flaws(self) -> list[Flaw]:
        found = trial.flaws(self.board.history, self.board.scenario) + gains.flaws(self.standing)
        return sorted(found, key=lambda flaw: (not flaw.undermines(self.standing.choice), not flaw.finding.alarm))

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.standing, self.flaws)

    @cached_property
    def strategies(self) -> list[StrategyResult]:
        return strategies.compared(self.standing)

    @cached_property
    def haggles(self) -> dict[str, Haggle]:
        offered = [name for name in self.board.scenario.vendors if name in self.standing.field.vendors]
        return {name: Haggle(self.standing, name) for name in offered}

    @cached_property
    def vendors(self) -> dict[str, VendorAdvice]:
        return {name: self.vendor(name) for name in self.haggles}

    @cached_property
    def vendors_without_curves(self) -> dict[str, VendorAdvice]:
        """Quicker, with `demand` and `amounts` left empty."""
        return {name: vendors.advised(haggle, curves=False) for name, haggle in self.haggles.items()}

    def vendor(self, name: str) -> VendorAdvice:
        return vendors.advised(self.haggles[name])

    @cached_property
    def _router(self) -> Router:
        return Router(self.standing)

    @cached_property
    def _route(self) -> Route:
        return self._router.cheapest(self.standing.budget)

    @cached_property
    def roadmap(self) -> Roadmap:
        return telling.roadmap(self._router, self._route)

    @cached_property
    def cost_factor(self) -> CostFactor | None:
        if self.board.scenario.costs.form != "two_classes":
            return None
        return CostFactor(*cast(TwoClassLoss, self.board.loss).cost_factors(self.board.history.scored_weight))

    @cached_property
    def setting(self) -> Setting:
        scenario, ledger, timeline = self.board.scenario, self.standing.ledger, self.board.history.timeline
        budget, years = ledger.horizon.budget, ledger.horizon.clock.year[len(ledger.horizon) - 1] + 1
        return Setting(
            title=scenario.title,
            notes=scenario.notes,
            currency=scenario.currency,
            baseline=ledger.grid.baseline.id,
            form=scenario.costs.form,
            discount=scenario.discount,
            period=scenario.data.period,
            per_year=scenario.per_year,
            timing=scenario.timing,
            projected=scenario.is_projected,
            periods=naming.periods(ledger),
            batches=[timeline.calendar.name(batch) for batch in timeline.scored],
            warm_up=timeline.warm_up,
            records=timeline.own - timeline.first_scored,
            blocks=self.board.blocks.count,
            block_kind=self.board.blocks.kind,
            budget=None if budget is None else budget[:years].tolist(),
            require={name: level for name, level in scenario.require or () if level},
            capacity=scenario.capacity,
        )

    @cached_property
    def result(self) -> Result:
        standing, scenario = self.standing, self.board.scenario
        boards: dict[float | None, Scoreboard] = {**self.by_cost_factor()}  # type: ignore[dict-item]
        own_factor = self.cost_factor.macro if self.cost_factor else None
        sweep, winners = sweeps.swept(boards or {own_factor: self.board})
        is_own = not boards and not scenario.sweep.discount and 1 in scenario.sweep.price
        targeted = {name: targeting(standing, name) for name in self.haggles}
        perspectives = bearers.perspectives(standing)
        return Result(
            format=FORMAT,
            setting=self.setting,
            verdict=self.verdict,
            cost_factor=self.cost_factor,
            strategies=self.strategies,
            vendors=self.vendors,
            models={name: models.advised(standing, name) for name, model in scenario.models.items() if model.enabled},
            targeting={name: found for name, found in targeted.items() if found},
            sweep=sweep,
            winners=winners,
            by_price=PriceSweep(sweep, winners) if is_own else sweeps.by_price(standing, own_factor),
            roadmap=self.roadmap,
            waiting=frontier.waiting(self._router, self._route),
            frontier=frontier.frontier(self._router, self._route),
            bounds=bounds.bounds(standing, self.source),
            aging=models.aging(standing),
            floors=trade_offs.floor_costs(standing),
            trade_off=trade_offs.trade_off(standing),
            groups=bearers.groups(standing),
            perspectives=perspectives,
            perspective_choices={name: bearers.favourite(standing, costs) for name, costs in perspectives.items()},
            audit=[flaw.finding for flaw in self.flaws] + bounds.unpriced(scenario, self.source),
        )
