"""From the values on the page to changes to the scenario."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from npvplan.errors import UserError, UserErrors, collecting
from npvplan.scenario import limits
from npvplan.scenario.values import ENDS, Range
from npvplan.workshop.controls import Control, Panel, Value

if TYPE_CHECKING:
    from npvplan.planning import Plan

BLOCKS = ("vendors", "models", "costs", "assume", "discount", "horizon", "volume", "budget")


def changes(panel: Panel, values: Mapping[str, Value], plan: "Plan") -> dict[str, Any]:
    """As `what_if` takes them, in the panel's order."""
    ranges, found = plan.source.ranges(), {}
    errors: list[UserError] = []
    for key, control in panel.controls.items():
        if key in values:
            with collecting(errors, key):
                found[key] = _written(control, values[key], ranges.get(key))
    if errors:
        raise UserErrors(errors)
    if isinstance(plan.scenario.volume, list) and "volume" in values:
        found["volume"] = _scaled_volumes(plan.scenario.volume, (values["volume"] or 0) / 100, ranges)
    if "volume" in panel.controls and "volume.growth" in found:
        found["volume"] = {"start": _start(found, plan), "growth": found.pop("volume.growth")}
    if isinstance(plan.scenario.budget, list) and "horizon" in found:
        found["budget"] = _lengthened_budget(found, panel.controls["horizon"], plan)
    return found


def _written(control: Control, value: Value, ends: Range | None) -> Any:
    """A range stays a range, with an end moved out if the value lies beyond it."""
    if control.kind == "switch":
        if not isinstance(value, bool):
            raise UserError("a switch is on or off.")
        return value
    if value is False and control.blank:
        return None
    number = _number(control, value)
    if ends is None:
        return _spelt(control, number)
    scale = 100 if control.kind == "percent" else 1
    moved = min(ends.low * scale, number), number, max(ends.high * scale, number)
    return {end: _spelt(control, at) for end, at in zip(ENDS, moved, strict=True)}


def _number(control: Control, value: Value) -> float:
    if value is None or isinstance(value, bool) or value != value:
        raise UserError("type a number.")
    if abs(value) > limits.AMOUNT:
        raise UserError(f"this is more than the limit of {limits.AMOUNT:g}.")
    if control.kind == "whole" and value != int(value):
        raise UserError(f"use a whole number of {control.unit}.")
    return value


def _spelt(control: Control, number: float) -> float | str:
    return f"{number:.12g}%" if control.kind == "percent" else _tidy(number)


def _tidy(number: float) -> float:
    return int(number) if number == int(number) else number


def _scaled_volumes(volumes: list[float], multiple: float, ranges: Mapping[str, Range]) -> list[Any]:
    if multiple < 0:
        raise UserError("a volume cannot be negative. Use 0 or more.", "volume")
    return [
        {end: _tidy(multiple * getattr(ends, end)) for end in ENDS}
        if (ends := ranges.get(f"volume.{period}"))
        else _tidy(multiple * volume)
        for period, volume in enumerate(volumes)
    ]


def _start(found: Mapping[str, Any], plan: "Plan") -> Any:
    """A steady volume, or the replay's mean, as the start of a growing one."""
    start = found.get("volume", plan.source.values.get("volume"))
    return float(plan.study.history.volume.mean()) if start is None else start


def _lengthened_budget(found: Mapping[str, Any], horizon: Control, plan: "Plan") -> list[Any]:
    """The last listed budget holds for the years that a longer horizon adds."""
    listed = [found.get(f"budget.{year}", amount) for year, amount in enumerate(plan.source.values["budget"])]
    years = math.ceil(min(found["horizon"] or horizon.rest, limits.PERIODS) / plan.scenario.per_year)
    return listed + [listed[-1]] * (years - len(listed))
