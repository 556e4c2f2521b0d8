"""Builds the controls for a scenario, with sliders that are long enough to reach a different verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from npvplan.planning.plan import Plan
from npvplan.replay.forecasts import ForecastSpec
from npvplan.report.wording.keys import key_name
from npvplan.report.wording.numbers import capital, count, figure, money, percent
from npvplan.report.wording.vendors import FEE_WORDS
from npvplan.scenario import ModelBlock, Vendor
from npvplan.scenario.names import Names
from npvplan.scenario.price import FEES, SUNK_ONCE_STARTED, Due, Price
from npvplan.scenario.schema import GrowingVolume
from npvplan.scenario.values import Range
from npvplan.scenario.words import MONEY
from npvplan.workshop.claims import claim_controls
from npvplan.workshop.controls import Control, ControlGroup, ControlKind, ControlPanel, GroupKind, Slider, way_key

_MOST_COSTS_SHOWN = 9
_WAYS = {"all": "May be bought for all", "targeted": "May be bought only where it pays"}
_COST_PER = {"squared": "unit squared", "over": "unit", "under": "unit"}
_MAX_MULTIPLE = 20  # `suggested_max` is capped at this many times the value, so that the slider keeps fine steps


def build_panel(plan: Plan) -> ControlPanel:
    """Returns the controls for a plan: a group for each vendor, for the costs, for each model and for the plan."""
    builder, scenario = _PanelBuilder(plan), plan.scenario
    vendors = [builder.vendor_group(name, vendor) for name, vendor in scenario.vendors.items()]
    models = [builder.model_group(name, model) for name, model in scenario.models.items()]
    return ControlPanel([*vendors, builder.costs_group(), *models, builder.plan_group()])


def _short_number(value: float) -> str:
    return money(value, short=True) if abs(value) >= 1000 else figure(value)


@dataclass(frozen=True)
class _PanelBuilder:
    """Builds the groups of controls, and sizes their sliders from the plan's results."""

    plan: Plan

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """The scenario's ranges, by dotted key."""
        return self.plan.source.ranges()

    @cached_property
    def written_values(self) -> dict[str, str | float]:
        """The scenario's values as the user wrote them, by dotted key."""
        return self.plan.source.flat()

    @cached_property
    def period_count(self) -> int:
        """The number of periods in the plan."""
        return len(self.plan.advisor.setting.periods)

    @cached_property
    def decisive_amount(self) -> float:
        """An extra cost that is large enough to cancel any strategy's gain, which sizes the sliders for money."""
        strategies = self.plan.advisor.strategies
        return max(1.2 * max(strategy.gain for strategy in strategies), abs(strategies[0].npv_cost) / 20)

    @cached_property
    def mean_volume(self) -> float:
        """The mean number of records in a period."""
        return sum(cost.records for cost in self.plan.advisor.strategies[0].periods) / self.period_count

    @property
    def names(self) -> Names:
        """The user's own words."""
        return self.plan.advisor.setting.names

    @property
    def period(self) -> str:
        """The name of a period, such as "month"."""
        return self.plan.scenario.data.period

    def amount_control(self, key: str, label: str, value: float, suggested_max: float = 0, per: str = "") -> Control:
        """Makes a control for money. Its slider covers three times the value, any range, and `suggested_max`."""
        ends = self.ranges.get(key, Range(value, value, value))
        currency = self.plan.scenario.currency
        unit = (f"{currency} per {per}" if per else currency).strip()
        slider = Slider.spanning(
            3 * value, ends.low, ends.high, min(suggested_max, _MAX_MULTIPLE * abs(value) or suggested_max)
        )
        return Control(key, label, ControlKind.AMOUNT, value, slider, unit, self._range_hint(key), currency=currency)

    def quantity_control(self, key: str, label: str, value: float, unit: str) -> Control:
        """Makes a control for an amount that is not money."""
        return replace(self.amount_control(key, label, value), unit=unit, currency=None)

    def percent_control(
        self, key: str, label: str, share: float, suggested_span: tuple[float, float], unit: str = "% a year"
    ) -> Control:
        """Makes a control for a share, shown in percent. `suggested_span` is in percent too."""
        ends = self.ranges.get(key, Range(share, share, share))
        slider = Slider.spanning(200 * share, 100 * ends.low, 100 * ends.high, *suggested_span)
        return Control(
            key, label, ControlKind.PERCENT, float(f"{100 * share:.12g}"), slider, unit, self._range_hint(key, True)
        )

    def duration_control(self, key: str, label: str, value: int) -> Control:
        """Makes a control for a whole number of periods, such as a lead time."""
        slider = Slider.spanning(2 * value, self.period_count, whole=True)
        return Control(key, label, ControlKind.WHOLE, value, slider, f"{self.period}s")

    def _range_hint(self, key: str, in_percent: bool = False) -> str:
        if (ends := self.ranges.get(key)) is None:
            return ""
        low, high = (percent(end) if in_percent else _short_number(end) for end in (ends.low, ends.high))
        return f"range {low} to {high}"

    def vendor_group(self, name: str, vendor: Vendor) -> ControlGroup:
        """Makes the controls for a vendor's prices and contract terms. Terms that are zero start collapsed."""
        key, price = f"vendors.{name}.price", vendor.price
        advice = self.plan.advisor.vendors_without_curves.get(name)
        worth = 1.2 * advice.worth if advice and advice.worth else self.decisive_amount
        included = Slider.spanning(3 * price.included, 2 * self.mean_volume, whole=True)
        terms = [
            *self._fees(key, price, worth),
            Control(f"{key}.included", "Included", ControlKind.AMOUNT, price.included, included, self._counted(price)),
            self.percent_control(f"{key}.rises", "Price rise", price.rises, (0, 25)),
            self.duration_control(f"{key}.term", "Term", price.term),
            self.duration_control(f"{key}.lead_time", "Lead time", price.lead_time),
        ]
        if vendor.current:  # it is part of the baseline, and what it took to start is sunk
            sunk = {f"{key}.{term}" for term in SUNK_ONCE_STARTED}
            ends = self.duration_control(f"vendors.{name}.current.ends_in", "Contract ends in", vendor.current.ends_in)
            terms = [ends, *(term for term in terms if term.key not in sunk)]
        formula = {f"Fee a {vendor.unit}": price.fee_formula.text} if price.fee_formula else {}
        if formula:  # like a cost's, it is read-only, and it allows no included units
            terms = [term for term in terms if term.key != f"{key}.included"]
        shown = [*(() if formula else self._unit_prices(name, vendor)), *(term for term in terms if term.value)]
        if vendor.is_claimed and vendor.claims:
            shown = [*claim_controls(self.plan, name, vendor.claims), *shown, *self._trial_price(name, vendor)]
        switch = Control(
            f"vendors.{name}.enabled", "Consider", ControlKind.SWITCH, vendor.enabled, refits=not vendor.enabled
        )
        hidden = [term for term in terms if not term.value]
        ways = list(self._ways(name, vendor))
        title = capital(self.names.vendor(name))
        return ControlGroup(title, GroupKind.VENDOR, shown, hidden, None if vendor.current else switch, formula, ways)

    def _trial_price(self, name: str, vendor: Vendor) -> Iterator[Control]:
        """The terms of a first trial, with sliders that can use up what any trial is worth."""
        key, price, trial = f"vendors.{name}.trial_price", vendor.trial_price, self.plan.advisor.trials.get(name)
        most = 1.2 * trial.perfect if trial else 0.0
        records = (trial and trial.best) or self.plan.advisor.setting.records
        yield self.amount_control(f"{key}.setup", "Trial setup", price.setup, most)
        yield self.amount_control(f"{key}.each", "Trial price", price.each, most / records, self.names.record)
        yield self.duration_control(f"{key}.lead_time", "Trial lead time", price.lead_time)

    def _ways(self, name: str, vendor: Vendor) -> Iterator[Control]:
        """A switch for each way to buy, where there is a choice. An incumbent may always be kept for all."""
        if vendor.sells == "rows" or not vendor.price.can_be_targeted:
            return
        for way in ["targeted"] if vendor.current else _WAYS:
            is_on = way in vendor.ways
            yield Control(way_key(name, way), _WAYS[way], ControlKind.SWITCH, is_on, refits=not is_on)

    def _fees(self, key: str, price: Price, worth: float) -> Iterator[Control]:
        """The one-off fees and then the recurring ones, each with a slider that can use up the vendor's `worth`."""
        years = max(self.period_count / self.plan.scenario.per_year, 1)
        recurring = {Due.EACH_YEAR: (years, "year"), Due.EACH_PERIOD: (self.period_count, self.period)}
        for due in [*(due for due in Due if due not in recurring), *recurring]:
            times, per = recurring.get(due, (1, ""))
            for fee in (fee for fee in FEES if FEES[fee] is due):
                yield self.amount_control(f"{key}.{fee}", FEE_WORDS[fee].label, getattr(price, fee), worth / times, per)

    def _unit_prices(self, name: str, vendor: Vendor) -> Iterator[Control]:
        key, advice = f"vendors.{name}.price", self.plan.advisor.vendors_without_curves.get(name)
        limits = [advice.walk_away or 0, advice.safe_price or 0] if advice else [0.0]
        if advice and advice.is_claimed and advice.bill:  # about the price at which the bill would use up its worth
            limits.append(advice.quoted * advice.worth / advice.bill)
        suggested_max = 1.25 * max(*limits, *(step.each for step in vendor.price.unit_tiers))
        if not vendor.price.tiers:
            yield self.amount_control(f"{key}.each", "Unit price", vendor.price.each, suggested_max, vendor.unit)
            return
        for index, step in enumerate(vendor.price.unit_tiers):
            tier_key, tier = f"{key}.tiers.steps.{index}", f"Tier {index + 1}"
            yield self.amount_control(f"{tier_key}.each", f"{tier} price", step.each, suggested_max, vendor.unit)
            if step.up_to is not None:
                slider, unit = Slider.spanning(3 * step.up_to, whole=True), self._counted(vendor.price)
                yield Control(f"{tier_key}.up_to", f"{tier} up to", ControlKind.AMOUNT, step.up_to, slider, unit)

    def _counted(self, price: Price) -> str:
        """What `included` and `up_to` count, which is never thousands."""
        return f"{'units' if price.units_priced == 1 else self.names.records} a {self.period}"

    def model_group(self, name: str, model: ModelBlock) -> ControlGroup:
        """Makes the controls for a model's costs and lead time. The baseline has no switch, as it must stay on."""
        key, each_period = f"models.{name}", self.decisive_amount / self.period_count
        is_baseline = name == self.plan.scenario.baseline_name
        build = self.amount_control(f"{key}.build", "Build", model.build, self.decisive_amount)
        costs = [
            *([build] if model.build or not is_baseline else []),
            self.amount_control(f"{key}.running", "Running", model.running, each_period, self.period),
        ]
        if model.learns and model.retrain_every:
            costs.append(self.amount_control(f"{key}.retrain_cost", "Each refit", model.retrain_cost, each_period))
        if not is_baseline:
            costs.append(self.duration_control(f"{key}.lead_time", "Lead time", model.lead_time))
        shown = [cost for cost in costs if cost.value or cost is costs[0]]
        switch = Control(f"{key}.enabled", "Consider", ControlKind.SWITCH, model.enabled, refits=not model.enabled)
        collapsed = [cost for cost in costs if cost not in shown]
        kind = GroupKind.BASELINE if is_baseline else GroupKind.MODEL
        return ControlGroup(capital(self.names.model(name)), kind, shown, collapsed, None if is_baseline else switch)

    def costs_group(self) -> ControlGroup:
        """Makes the controls for the assumptions and the costs of mistakes. A cost that is a formula is read-only."""
        scenario = self.plan.scenario
        entries = scenario.costs.entries()
        largest_cost = max(abs(cost.number or 0) for cost in entries.values())
        controls = [self._assumption(name, value) for name, value in scenario.assume.items()]
        labels = {key: capital(key_name(f"costs.{key}", self.names)) for key in entries}
        controls += [
            self.amount_control(
                f"costs.{key}", labels[key], cost.number, 0 if cost.number else largest_cost, _COST_PER.get(key, "")
            )
            for key, cost in entries.items()
            if cost.number is not None
        ]
        controls = [replace(control, refits=self._learns_from_costs) for control in controls]
        formulas = {labels[key]: cost.text for key, cost in entries.items() if cost.number is None}
        return ControlGroup(
            "Cost of mistakes", None, controls[:_MOST_COSTS_SHOWN], controls[_MOST_COSTS_SHOWN:], read_only=formulas
        )

    def _assumption(self, name: str, value: float) -> Control:
        key, unit = f"assume.{name}", self.names.units.get(name, "")
        label = capital(key_name(key, self.names))
        written = (self.written_values.get(f"{key}{part}", "") for part in ("", ".value", ".likely"))
        if unit == "%" or any("%" in str(text) for text in written):
            return self.percent_control(key, label, value, (0, 10), "%")
        if unit in (MONEY, self.plan.scenario.currency or MONEY):
            return self.amount_control(key, label, value)
        return self.quantity_control(key, label, value, unit)

    @cached_property
    def _learns_from_costs(self) -> bool:
        specs = ForecastSpec.of_grid(self.plan.scenario, self.plan.advisor.backtest.grid, self.plan.study.history)
        return any(spec.costs is not None for spec in specs.values())

    def plan_group(self) -> ControlGroup:
        """Makes the controls for the discount rate, the horizon, the volume and the budget."""
        discount = self.percent_control("discount", "Discount rate", self.plan.scenario.discount, (0, 30))
        if isinstance(self.plan.scenario.volume, list):
            scale = Control("volume", "Volume", ControlKind.PERCENT, 100, Slider(0, 300, 1), "% of the listed volumes")
            scale = replace(scale, hint=f"the list fixes the horizon at {count(self.period_count, self.period)}")
            return ControlGroup("The plan", None, [discount, scale, *self._budgets()])
        return ControlGroup("The plan", None, [discount, self._horizon(), *self._volumes(), *self._budgets()])

    def _horizon(self) -> Control:
        scenario = self.plan.scenario
        slider = replace(
            Slider.spanning(3 * self.period_count, min(5 * scenario.per_year, 400), whole=True), step=1, low=1
        )
        control = Control("horizon", "Horizon", ControlKind.WHOLE, scenario.horizon, slider, f"{self.period}s")
        return replace(control, placeholder="as replayed", slider_default=len(self.plan.advisor.setting.batches))

    def _volumes(self) -> list[Control]:
        given, unit = self.plan.scenario.volume, f"{self.names.records} a {self.period}"
        growth = given.growth if isinstance(given, GrowingVolume) else 0.0
        rate = self.percent_control("volume.growth", "Growth of volume", growth, (-50, 100))
        if isinstance(given, GrowingVolume):
            return [self.quantity_control("volume.start", "First volume", given.start, unit), rate]
        start = given if isinstance(given, float) else None
        control = self.quantity_control("volume", "Volume", start or self.mean_volume, unit)
        return [replace(control, value=start, placeholder="as replayed", slider_default=self.mean_volume), rate]

    def _budgets(self) -> list[Control]:
        given = self.plan.scenario.budget
        suggested_max = (
            1.2 * max(max(strategy.spend_by_year) for strategy in self.plan.advisor.strategies[:10])
            or self.decisive_amount
        )
        if not isinstance(given, list):
            control = self.amount_control("budget", "Budget", given or 0.0, suggested_max, "year")
            return [
                replace(
                    control, value=given, placeholder="no limit", slider_default=max(suggested_max, 3 * (given or 0))
                )
            ]
        labels = [f"Budget, year {year + 1}{' on' if year + 1 == len(given) else ''}" for year in range(len(given))]
        return [
            self.amount_control(f"budget.{year}", labels[year], amount, suggested_max)
            for year, amount in enumerate(given)
        ]
