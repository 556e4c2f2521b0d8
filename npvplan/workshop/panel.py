"""The controls that a scenario calls for, with sliders long enough to reach a different answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from npvplan.scenario import Model, Vendor
from npvplan.scenario.schema import GrowingVolume
from npvplan.scenario.values import Range
from npvplan.words import figure, money, percent
from npvplan.workshop.controls import Control, Group, Panel, Slider

if TYPE_CHECKING:
    from npvplan.planning import Plan

_MOST_COSTS_SHOWN = 9
_FURTHEST = 20  # times a value, so that its slider keeps fine steps
_FEES = {"setup": "Setup", "history": "Back file", "exit": "Exit fee"}


def panel(plan: "Plan") -> Panel:
    maker, scenario = _Maker(plan), plan.scenario
    vendors = [maker.vendor(name, vendor) for name, vendor in scenario.vendors.items()]
    models = [maker.model(name, model) for name, model in scenario.models.items()]
    return Panel([*vendors, maker.costs(), *models, maker.outlook()])


def _brief(value: float) -> str:
    return money(value, short=True) if abs(value) >= 1000 else figure(value)


@dataclass(frozen=True)
class _Maker:
    plan: "Plan"

    @cached_property
    def ranges(self) -> dict[str, Range]:
        return self.plan.source.ranges()

    @cached_property
    def written(self) -> dict[str, str | float]:
        return self.plan.source.flat()

    @cached_property
    def periods(self) -> int:
        return len(self.plan.advisor.setting.periods)

    @cached_property
    def stake(self) -> float:
        """About the sum that would overturn any strategy's gain."""
        lines = self.plan.advisor.strategies
        return max(1.2 * max(line.gain for line in lines), abs(lines[0].npv_cost) / 20)

    @cached_property
    def volume(self) -> float:
        return sum(cost.records for cost in self.plan.advisor.strategies[0].periods) / self.periods

    @property
    def period(self) -> str:
        return self.plan.scenario.data.period

    def amount(self, key: str, label: str, value: float, reach: float = 0, per: str = "") -> Control:
        ends = self.ranges.get(key, Range(value, value, value))
        unit = f"{self.plan.scenario.currency} {per and f'a {per}'}".strip()
        slider = Slider.spanning(3 * value, ends.low, ends.high, min(reach, _FURTHEST * abs(value) or reach))
        return Control(key, label, "amount", value, slider, unit, self._range_hint(key))

    def percent(
        self, key: str, label: str, share: float, reach: tuple[float, float], unit: str = "% a year"
    ) -> Control:
        ends = self.ranges.get(key, Range(share, share, share))
        slider = Slider.spanning(200 * share, 100 * ends.low, 100 * ends.high, *reach)
        return Control(key, label, "percent", float(f"{100 * share:.12g}"), slider, unit, self._range_hint(key, True))

    def wait(self, key: str, label: str, value: int) -> Control:
        slider = Slider.spanning(2 * value, self.periods, whole=True)
        return Control(key, label, "whole", value, slider, f"{self.period}s")

    def _range_hint(self, key: str, in_percent: bool = False) -> str:
        if (ends := self.ranges.get(key)) is None:
            return ""
        low, high = (percent(end) if in_percent else _brief(end) for end in (ends.low, ends.high))
        return f"range {low} to {high}"

    def vendor(self, name: str, vendor: Vendor) -> Group:
        key, price, per_year = f"vendors.{name}.price", vendor.price, self.plan.scenario.per_year
        advice = self.plan.advisor.vendors_without_curves.get(name)
        worth = 1.2 * advice.worth if advice and advice.worth else self.stake
        yearly = worth / max(self.periods / per_year, 1)
        included = Slider.spanning(3 * price.included, 2 * self.volume, whole=True)
        terms = [
            *(self.amount(f"{key}.{fee}", label, getattr(price, fee), worth) for fee, label in _FEES.items()),
            self.amount(f"{key}.licence", "Licence", price.licence, yearly, "year"),
            self.amount(f"{key}.minimum", "Minimum", price.minimum, worth / self.periods, self.period),
            Control(f"{key}.included", "Included", "amount", price.included, included, f"units a {self.period}"),
            self.percent(f"{key}.rises", "Price rise", price.rises, (0, 25)),
            self.wait(f"{key}.term", "Term", price.term),
            self.wait(f"{key}.lead_time", "Lead time", price.lead_time),
        ]
        shown = [*self._unit_prices(name, vendor), *(term for term in terms if term.value)]
        switch = Control(f"vendors.{name}.enabled", "Consider", "switch", vendor.enabled, refits=not vendor.enabled)
        return Group(name, "vendor", shown, [term for term in terms if not term.value], switch)

    def _unit_prices(self, name: str, vendor: Vendor) -> Iterator[Control]:
        key, advice = f"vendors.{name}.price", self.plan.advisor.vendors_without_curves.get(name)
        limits = (advice.walk_away or 0, advice.safe_price or 0) if advice else (0,)
        reach = 1.25 * max(*limits, *(step.each for step in vendor.price.steps))
        if not vendor.price.tiers:
            yield self.amount(f"{key}.each", "Unit price", vendor.price.each, reach, vendor.unit)
            return
        for place, step in enumerate(vendor.price.steps):
            at, tier = f"{key}.tiers.steps.{place}", f"Tier {place + 1}"
            yield self.amount(f"{at}.each", f"{tier} price", step.each, reach, vendor.unit)
            if step.up_to is not None:
                slider = Slider.spanning(3 * step.up_to, whole=True)
                yield Control(f"{at}.up_to", f"{tier} up to", "amount", step.up_to, slider, f"units a {self.period}")

    def model(self, name: str, model: Model) -> Group:
        key, each_period = f"models.{name}", self.stake / self.periods
        is_baseline = name == self.plan.scenario.baseline_name
        build = self.amount(f"{key}.build", "Build", model.build, self.stake)
        costs = [
            *([build] if model.build or not is_baseline else []),
            self.amount(f"{key}.running", "Running", model.running, each_period, self.period),
        ]
        if model.learns and model.retrain_every:
            costs.append(self.amount(f"{key}.retrain_cost", "Each refit", model.retrain_cost, each_period))
        if not is_baseline:
            costs.append(self.wait(f"{key}.lead_time", "Lead time", model.lead_time))
        shown = [cost for cost in costs if cost.value or cost is costs[0]]
        switch = Control(f"{key}.enabled", "Consider", "switch", model.enabled, refits=not model.enabled)
        more = [cost for cost in costs if cost not in shown]
        return Group(name, "baseline" if is_baseline else "model", shown, more, None if is_baseline else switch)

    def costs(self) -> Group:
        scenario = self.plan.scenario
        entries = scenario.costs.entries()
        usual = max(abs(cost.number or 0) for cost in entries.values())
        controls = [self._assumption(name, value) for name, value in scenario.assume.items()]
        controls += [
            self.amount(f"costs.{key}", self._cost_names[key], cost.number, 0 if cost.number else usual)
            for key, cost in entries.items()
            if cost.number is not None
        ]
        controls = [replace(control, refits=self._learns_from_costs) for control in controls]
        formulas = {self._cost_names[key]: cost.text for key, cost in entries.items() if cost.number is None}
        return Group("Cost of mistakes", "", controls[:_MOST_COSTS_SHOWN], controls[_MOST_COSTS_SHOWN:], fixed=formulas)

    def _assumption(self, name: str, value: float) -> Control:
        key = f"assume.{name}"
        if "%" in str(self.written.get(key, self.written.get(f"{key}.likely"))):
            return self.percent(key, name, value, (0, 10), "%")
        return replace(self.amount(key, name, value), unit="")

    @cached_property
    def _cost_names(self) -> dict[str, str]:
        costs = self.plan.scenario.costs
        quantities = {"squared": "Error, per unit squared", "over": "Too high, per unit", "under": "Too low, per unit"}
        actions = {f"actions.{a}.{y}": f"{a}, when {y}" for a, row in costs.actions.items() for y in row}
        return {key: key.replace("_", " ").capitalize() for key in costs.entries()} | quantities | actions

    @cached_property
    def _learns_from_costs(self) -> bool:
        grid = self.plan.advisor.standing.ledger.grid
        return any(strategy.targeted or grid.models[strategy.model].trains_on_costs for strategy in grid.strategies)

    def outlook(self) -> Group:
        discount = self.percent("discount", "Discount rate", self.plan.scenario.discount, (0, 30))
        if isinstance(self.plan.scenario.volume, list):
            scale = Control("volume", "Volume", "percent", 100, Slider(0, 300, 1), "% of the listed volumes")
            fixed = {"Horizon": f"the {self.periods} listed {self.period}s"}
            return Group("The plan", "", [discount, scale, *self._budgets()], fixed=fixed)
        return Group("The plan", "", [discount, self._horizon(), *self._volumes(), *self._budgets()])

    def _horizon(self) -> Control:
        scenario = self.plan.scenario
        slider = replace(Slider.spanning(3 * self.periods, min(5 * scenario.per_year, 400), whole=True), step=1, low=1)
        control = Control("horizon", "Horizon", "whole", scenario.horizon, slider, f"{self.period}s")
        return replace(control, blank="as replayed", rest=len(self.plan.advisor.setting.batches))

    def _volumes(self) -> list[Control]:
        given, unit = self.plan.scenario.volume, f"a {self.period}"
        growth = given.growth if isinstance(given, GrowingVolume) else 0.0
        rate = self.percent("volume.growth", "Growth of volume", growth, (-50, 100))
        if isinstance(given, GrowingVolume):
            return [replace(self.amount("volume.start", "First volume", given.start), unit=unit), rate]
        start = given if isinstance(given, float) else None
        control = self.amount("volume", "Volume", start or self.volume)
        return [replace(control, value=start, unit=unit, blank="as replayed", rest=self.volume), rate]

    def _budgets(self) -> list[Control]:
        given = self.plan.scenario.budget
        reach = 1.2 * max(max(line.spend_by_year) for line in self.plan.advisor.strategies[:10]) or self.stake
        if not isinstance(given, list):
            control = self.amount("budget", "Budget", given or 0.0, reach, "year")
            return [replace(control, value=given, blank="no limit", rest=max(reach, 3 * (given or 0)))]
        labels = [f"Budget, year {year + 1}{' on' * (year + 1 == len(given))}" for year in range(len(given))]
        return [self.amount(f"budget.{year}", labels[year], amount, reach) for year, amount in enumerate(given)]
