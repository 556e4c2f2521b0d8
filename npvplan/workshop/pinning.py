"""Compares two cases: the pinned one with the current one, or the scenario's own values with the current ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from npvplan.report.wording.numbers import at_most, money
from npvplan.workshop.cases import Case
from npvplan.workshop.controls import Control, ControlPanel, ControlValue


class DifferenceKind(StrEnum):
    """What a row of the comparison holds. The value is the row's CSS class."""

    ASSUMPTION = auto()
    STRATEGY = "names"
    MONEY = auto()


@dataclass(frozen=True)
class Difference:
    """One row of the comparison, with its value in each case already formatted."""

    name: str
    before: str
    after: str
    change: str = ""  # the signed difference between two amounts of money
    kind: DifferenceKind = DifferenceKind.MONEY


def changed_assumptions(
    panel: ControlPanel, before: Mapping[str, ControlValue], after: Mapping[str, ControlValue]
) -> list[Difference]:
    """Lists the controls whose values differ. A control that is missing from a side has the scenario's value."""

    def difference(control: Control) -> Difference:
        old, new = (control.format_value(side.get(control.key, control.value)) for side in (before, after))
        return Difference(panel.full_names[control.key], old, new, kind=DifferenceKind.ASSUMPTION)

    rows = [difference(control) for key, control in panel.controls.items() if key in before or key in after]
    return [row for row in rows if row.before != row.after]


def compare_cases(panel: ControlPanel, pinned: Case, current: Case) -> list[Difference]:
    """Lists the assumptions that differ, and then the choice, the gains and the safe prices in both cases."""
    currency = current.setting.currency
    return [
        *changed_assumptions(panel, pinned.values, current.values),
        Difference("Choice", _choice_text(pinned), _choice_text(current), kind=DifferenceKind.STRATEGY),
        _money_difference("NPV of its costs", pinned.choice.npv_cost, current.choice.npv_cost, currency),
        _money_difference("Its gain", pinned.choice.gain, current.choice.gain, currency),
        _money_difference("Gain of the roadmap", pinned.roadmap.gain, current.roadmap.gain, currency),
        *_safe_price_differences(pinned, current, currency),
    ]


def _choice_text(case: Case) -> str:
    return f"{case.verdict.choice} ({case.verdict.call} call)"


def _safe_price_differences(pinned: Case, current: Case, currency: str) -> list[Difference]:
    """Returns a row for each vendor that has a safe price in at least one of the cases."""

    def price(case: Case, vendor: str) -> float | None:
        return case.vendors[vendor].safe_price if vendor in case.vendors else None

    def text(case: Case, vendor: str) -> str:
        if vendor not in case.vendors:
            return "off"
        return "none" if (amount := price(case, vendor)) is None else at_most(amount, currency)

    rows = []
    for vendor in pinned.vendors | current.vendors:
        name, old, new = f"Safe price of {vendor}", price(pinned, vendor), price(current, vendor)
        if old is not None and new is not None:
            rows.append(_money_difference(name, old, new, currency, at_most))
        elif old is not None or new is not None:
            rows.append(Difference(name, text(pinned, vendor), text(current, vendor)))
    return rows


def _money_difference(
    name: str, old: float, new: float, currency: str, formatter: Callable[[float, str], str] = money
) -> Difference:
    before, after = formatter(old, currency), formatter(new, currency)
    if before == after:
        return Difference(name, before, after)
    sign = "+" if new > old else ""
    return Difference(name, before, after, sign + money(new - old, currency))
