"""A pinned case beside the current one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from npvplan.words import at_most, money
from npvplan.workshop.controls import Control, Panel, Value
from npvplan.workshop.room import Case

_SAFE_PRICE = "Safe price of "


@dataclass(frozen=True)
class Difference:
    name: str
    before: str
    after: str
    change: str = ""
    kind: Literal["assumption", "names", "money"] = "money"


def assumptions(panel: Panel, before: Mapping[str, Value], after: Mapping[str, Value]) -> list[Difference]:
    def difference(control: Control) -> Difference:
        old, new = (control.spoken(side.get(control.key, control.value)) for side in (before, after))
        return Difference(panel.names[control.key], old, new, kind="assumption")

    rows = [difference(control) for key, control in panel.controls.items() if key in before or key in after]
    return [row for row in rows if row.before != row.after]


def compared(panel: Panel, pinned: Case, current: Case) -> list[Difference]:
    """The assumptions that differ, then the answers. A vendor with no safe price in either case is left out."""
    before, after = _figures(pinned), _figures(current)
    priced = [name for name in before | after if before.get(name) is not None or after.get(name) is not None]
    return [
        *assumptions(panel, pinned.values, current.values),
        Difference("Choice", _choice(pinned), _choice(current), kind="names"),
        *(_in_money(name, before, after, current.setting.currency) for name in priced),
    ]


def _choice(case: Case) -> str:
    return f"{case.verdict.choice} ({case.verdict.call} call)"


def _figures(case: Case) -> dict[str, float | None]:
    choice = next(line for line in case.strategies if line.id == case.verdict.choice)
    figures = {"NPV of its costs": choice.npv_cost, "Its gain": choice.gain, "Gain of the roadmap": case.roadmap.gain}
    return {**figures, **{_SAFE_PRICE + name: vendor.safe_price for name, vendor in case.vendors.items()}}


def _in_money(
    name: str, before: Mapping[str, float | None], after: Mapping[str, float | None], currency: str
) -> Difference:
    spell = at_most if name.startswith(_SAFE_PRICE) else money

    def spelt(figures: Mapping[str, float | None]) -> str:
        amount = figures.get(name)
        return spell(amount, currency) if amount is not None else "none" if name in figures else "off"

    old, new = before.get(name), after.get(name)
    if old is None or new is None or spelt(before) == spelt(after):
        return Difference(name, spelt(before), spelt(after))
    return Difference(name, spelt(before), spelt(after), "+" * (new > old) + money(new - old, currency))
