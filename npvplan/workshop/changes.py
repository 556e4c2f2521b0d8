"""Turns the values of the page's controls into changes to the scenario."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from npvplan.errors import UserError
from npvplan.planning.plan import Plan
from npvplan.scenario import limits
from npvplan.scenario.values import ENDS, Range
from npvplan.scenario.vendors import Way
from npvplan.workshop.controls import Control, ControlKind, ControlPanel, ControlValue, way_key


def scenario_changes(panel: ControlPanel, values: Mapping[str, ControlValue], plan: Plan) -> dict[str, Any]:
    """Returns the changes by dotted key, as `Plan.what_if` takes them."""
    ranges = plan.source.ranges()
    changes = {key: _scenario_value(panel.controls[key], value, ranges.get(key)) for key, value in values.items()}
    changes = _with_ways_listed(changes, plan)
    if isinstance(plan.scenario.volume, list) and "volume" in values:
        changes["volume"] = _scaled_volumes(plan.scenario.volume, (values["volume"] or 0) / 100, ranges)
    if "volume" in panel.controls and "volume.growth" in changes:
        changes["volume"] = {"start": _starting_volume(changes, plan), "growth": changes.pop("volume.growth")}
    if isinstance(plan.scenario.budget, list) and "horizon" in changes:
        changes["budget"] = _lengthened_budget(changes, panel.controls["horizon"], plan)
    return changes


def _with_ways_listed(changes: Mapping[str, Any], plan: Plan) -> dict[str, Any]:
    """Replaces the switches for a vendor's ways to buy with its `buy` list."""
    listed = dict(changes)
    for name, vendor in plan.scenario.vendors.items():
        keys = {way: way_key(name, way) for way in get_args(Way)}
        if switched := [key for key in keys.values() if key in listed]:
            ways = [way for way, key in keys.items() if listed.pop(key, way in vendor.ways)]
            if not ways and not vendor.current:
                raise UserError("leave one way to buy on, or turn the vendor off.", switched[-1])
            listed[f"vendors.{name}.buy"] = ways or ["all"]
    return listed


def _scenario_value(control: Control, value: ControlValue, ends: Range | None) -> Any:
    """Converts a control's value for the scenario. A range stays a range, widened if the value lies outside it."""
    if control.kind is ControlKind.SWITCH or value is None:
        return value
    if ends is None:
        return _as_written(control, value)
    scale = 100 if control.kind is ControlKind.PERCENT else 1
    widened = min(ends.low * scale, value), value, max(ends.high * scale, value)
    return {end: _as_written(control, amount) for end, amount in zip(ENDS, widened, strict=True)}


def _as_written(control: Control, number: float) -> float | str:
    return f"{number:.12g}%" if control.kind is ControlKind.PERCENT else _int_if_whole(number)


def _int_if_whole(number: float) -> float:
    return int(number) if number == int(number) else number


def _scaled_volumes(volumes: list[float], multiple: float, ranges: Mapping[str, Range]) -> list[Any]:
    if multiple < 0:
        raise UserError("a volume cannot be negative. Use 0 or more.", "volume")
    return [
        {end: _int_if_whole(multiple * getattr(ends, end)) for end in ENDS}
        if (ends := ranges.get(f"volume.{period}"))
        else _int_if_whole(multiple * volume)
        for period, volume in enumerate(volumes)
    ]


def _starting_volume(changes: Mapping[str, Any], plan: Plan) -> Any:
    """Returns the volume from which growth starts: the steady volume if there is one, or else the history's mean."""
    start = changes.get("volume", plan.source.values.get("volume"))
    return float(plan.study.history.volume.mean()) if start is None else start


def _lengthened_budget(changes: Mapping[str, Any], horizon: Control, plan: Plan) -> list[Any]:
    """Returns the yearly budgets, with the last one repeated for any years that a longer horizon adds."""
    listed = [changes.get(f"budget.{year}", amount) for year, amount in enumerate(plan.source.values["budget"])]
    years = math.ceil(min(changes["horizon"] or horizon.slider_default, limits.PERIODS) / plan.scenario.per_year)
    return listed + [listed[-1]] * (years - len(listed))
