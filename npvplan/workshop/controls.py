"""What the page may change. Nothing else reaches the scenario."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from npvplan.words import figure

Value = float | bool | None  # None is a field with no number in it; False also clears an optional one
Kind = Literal["amount", "whole", "percent", "switch"]


@dataclass(frozen=True)
class Slider:
    low: float
    high: float
    step: float

    @classmethod
    def spanning(cls, *values: float, whole: bool = False) -> "Slider":
        """From 0, or below it, out to the values, in 50 to 500 round steps."""
        low, high = min(0, *values), max(0, *values)
        step = 10.0 ** math.floor(math.log10(((high - low) or 10) / 50))
        step = max(step, 1) if whole else step
        high = high if high > low else 10
        return cls(math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step)


@dataclass(frozen=True)
class Control:
    key: str
    label: str
    kind: Kind
    value: float | bool | None  # in the scenario, and as the page counts it: 10 for 10%
    slider: Slider | None = None
    unit: str = ""
    hint: str = ""
    blank: str = ""  # what an empty field means, where it may be empty
    rest: float = 0.0  # where the slider stands while the field is empty
    refits: bool = False

    def spoken(self, value: Value) -> str:
        if self.kind == "switch":
            return "on" if value else "off"
        if value is None or value is False:
            return self.blank
        return figure(value, 8) + ("%" if self.kind == "percent" else "")


@dataclass(frozen=True)
class Group:
    title: str
    kind: str = ""
    controls: list[Control] = field(default_factory=list)
    more: list[Control] = field(default_factory=list)  # folded away
    switch: Control | None = None
    fixed: dict[str, str] = field(default_factory=dict)  # shown, and not to be changed


@dataclass(frozen=True)
class Panel:
    groups: list[Group]

    @cached_property
    def controls(self) -> dict[str, Control]:
        return {control.key: control for group in self.groups for control in _all_of(group)}

    @cached_property
    def names(self) -> dict[str, str]:
        """What each control is called, away from its group."""
        return {
            control.key: group.title if control is group.switch else _name(group, control)
            for group in self.groups
            for control in _all_of(group)
        }

    def admits(self, values: Mapping[str, Any]) -> bool:
        return all(key in self.controls and isinstance(value, int | float | None) for key, value in values.items())


def _all_of(group: Group) -> list[Control]:
    return [*filter(None, [group.switch]), *group.controls, *group.more]


def _name(group: Group, control: Control) -> str:
    return f"{group.title}, {control.label.lower()}" if group.kind else control.label
