"""The types that describe the page's controls. The page can change nothing in the scenario that has no control."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property

from npvplan.report.wording.numbers import as_typed, count, figure

FieldContent = str | float | bool  # what the page sends: the text as it was typed, a slider's number, or a switch
ControlValue = float | bool | None  # what that means. None is an optional field that was left empty


def way_key(vendor: str, way: str) -> str:
    """Returns the key of the switch for one entry of a vendor's `buy`. The scenario itself has no such key."""
    return f"vendors.{vendor}.buy.{way}"


class ControlKind(StrEnum):
    """What a control accepts: any number, a whole number, a percentage, or on and off."""

    AMOUNT = auto()
    WHOLE = auto()
    PERCENT = auto()
    SWITCH = auto()


class GroupKind(StrEnum):
    """What a group of controls belongs to. The value is shown beside the group's title."""

    VENDOR = auto()
    MODEL = auto()
    BASELINE = auto()


@dataclass(frozen=True)
class Slider:
    """The minimum, maximum and step of a range input."""

    low: float
    high: float
    step: float

    @classmethod
    def spanning(cls, *values: float, whole: bool = False) -> "Slider":
        """Returns a slider that covers 0 and all the values, in about 50 to 500 steps of a power of ten."""
        low, high = min(0, *values), max(0, *values)
        step = 10.0 ** math.floor(math.log10(((high - low) or 10) / 50))
        step = max(step, 1) if whole else step
        high = high if high > low else 10
        return cls(math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step)


@dataclass(frozen=True)
class Control:
    """An input for one value of the scenario: either a number field with a slider, or a switch."""

    key: str  # the dotted key in the scenario
    label: str
    kind: ControlKind
    value: ControlValue  # the scenario's value, in the page's units: 10 for 10%
    slider: Slider | None = None
    unit: str = ""
    hint: str = ""
    placeholder: str = ""  # what an empty field means, where it may be empty
    slider_default: float = 0.0  # where the slider stands while the field is empty
    refits: bool = False  # whether a change may need new fits
    currency: str | None = None  # None if the value is not money

    def format_value(self, value: ControlValue) -> str:
        """Formats a value of this control for display, such as "8%", "$2.50", "off" or "no limit"."""
        if self.kind is ControlKind.SWITCH:
            return "on" if value else "off"
        if value is None:
            return self.placeholder
        if self.currency is not None:
            return f"{'-' if value < 0 else ''}{as_typed(abs(value), self.currency)}"
        if self.kind is ControlKind.WHOLE:
            return count(value, self.unit.removesuffix("s"))
        return figure(value, 8) + ("%" if self.kind is ControlKind.PERCENT else "")


@dataclass(frozen=True)
class ControlGroup:
    """The controls that appear under one heading, such as those of one vendor."""

    title: str
    kind: GroupKind | None = None  # None for the costs of mistakes and for the plan as a whole
    controls: list[Control] = field(default_factory=list)
    collapsed: list[Control] = field(default_factory=list)  # hidden until "More" is opened
    switch: Control | None = None  # turns the vendor or model on or off
    read_only: dict[str, str] = field(default_factory=dict)  # formulas, which cannot be edited, by label
    ways: list[Control] = field(default_factory=list)  # a switch for each way in which a vendor may be bought


@dataclass(frozen=True)
class ControlPanel:
    """All the controls on the page, in groups."""

    groups: list[ControlGroup]

    @cached_property
    def controls(self) -> dict[str, Control]:
        """Every control by its key, in the order of the page."""
        return {control.key: control for group in self.groups for control in _controls_in(group)}

    @cached_property
    def full_names(self) -> dict[str, str]:
        """A name for each control that makes sense outside its group, such as "Weather, unit price", by key."""
        return {
            control.key: group.title if control is group.switch else _full_name(group, control)
            for group in self.groups
            for control in _controls_in(group)
        }

    def in_use(self, fields: Mapping[str, FieldContent]) -> list[Control]:
        """Returns every control, except that a group which is switched off has only its switch."""
        controls = []
        for group in self.groups:
            if group.switch and not fields.get(group.switch.key, group.switch.value):
                controls.append(group.switch)
            else:
                controls += _controls_in(group)
        return controls


def _controls_in(group: ControlGroup) -> list[Control]:
    return [*filter(None, [group.switch]), *group.controls, *group.ways, *group.collapsed]


def _full_name(group: ControlGroup, control: Control) -> str:
    return f"{group.title}, {control.label.lower()}" if group.kind else control.label
