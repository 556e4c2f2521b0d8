"""Compares two cases: the pinned one with the current one, or the scenario's own values with the current ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from npvplan.report.wording.advice import advised
from npvplan.report.wording.numbers import money, to_three_digits
from npvplan.report.wording.terms import VendorTerms
from npvplan.workshop.cases import Case
from npvplan.workshop.controls import Control, ControlPanel, ControlValue


@dataclass(frozen=True)
class Difference:
    """One row of the comparison, with its value in each case already formatted."""

    name: str
    before: str
    after: str
    change: str = ""  # the signed difference between two amounts of money

    def __str__(self) -> str:
        return f"{self.name}: {self.before} → {self.after}"


def changed_assumptions(
    panel: ControlPanel, before: Mapping[str, ControlValue], after: Mapping[str, ControlValue]
) -> list[Difference]:
    """Lists the controls whose values differ. A control that is missing from a side has the scenario's value."""

    def difference(control: Control) -> Difference:
        old, new = (control.format_value(side.get(control.key, control.value)) for side in (before, after))
        return Difference(panel.full_names[control.key], old, new)

    rows = [difference(control) for key, control in panel.controls.items() if key in before or key in after]
    return [row for row in rows if row.before != row.after]


def compare_cases(panel: ControlPanel, pinned: Case, current: Case) -> list[Difference]:
    """Lists the assumptions that differ, and then the gain, the spending and the safe prices in both cases."""
    currency, amounts = current.setting.currency, current.amounts
    old_npv, new_npv = (case.amounts.about(amounts.signed(case.advice.npv_cost)) for case in (pinned, current))
    return [
        *changed_assumptions(panel, pinned.values, current.values),
        Difference(amounts.npv_label, old_npv, new_npv),
        _gain_difference(pinned, current),
        _money_difference("To pay", pinned.spent, current.spent, currency),
        *_safe_price_differences(pinned, current, currency),
        *_claim_differences(pinned, current, currency),
    ]


def _safe_price_differences(pinned: Case, current: Case, currency: str) -> Iterator[Difference]:
    """Yields a row for each vendor that has a safe price in at least one of the cases, in the unit of its quote."""

    def text(terms: VendorTerms | None) -> str:
        if terms is None:
            return "off"
        return "none" if terms.figures.safe is None else f"{terms.limit(terms.figures.safe)} {terms.basis}"

    for vendor in pinned.vendors | current.vendors:
        name = f"Safe price of {current.setting.names.vendor(vendor)}"
        old, new = (
            VendorTerms(c.vendors[vendor], currency) if vendor in c.vendors else None for c in (pinned, current)
        )
        was, now = (terms.figures.safe if terms else None for terms in (old, new))
        if old and new and was is not None and now is not None and old.basis == new.basis:
            change = old.price(abs(now - was)) if old.is_scale else money(abs(now - was), currency)
            before, after = old.limit(was), new.limit(now)
            yield Difference(
                f"{name}, {new.basis}", before, after, _signed(change, now > was) if before != after else ""
            )
        elif was is not None or now is not None:
            yield Difference(name, text(old), text(new))


def _claim_differences(pinned: Case, current: Case, currency: str) -> Iterator[Difference]:
    """Yields a row for the worth of each vendor that has only a claim, and is on in both cases."""
    for name, vendor in current.vendors.items():
        if vendor.is_claimed and (before := pinned.vendors.get(name)):
            label = current.setting.names.vendor(name)
            old, new = (to_three_digits(one.worth) for one in (before, vendor))
            yield _money_difference(f"Worth of {label}, on the vendor's word", old, new, currency)


def _gain_difference(pinned: Case, current: Case) -> Difference:
    """The change is that between the gains as they are shown, and is no more exact than the rougher of them."""
    old, new = (case.amounts.rounded(advised(case.verdict).gain) for case in (pinned, current))
    rougher = max(pinned.amounts, current.amounts, key=lambda amounts: amounts.step)
    change = _signed(rougher.about(abs(new - old)), new > old) if pinned.gain != current.gain else ""
    return Difference("Gain", pinned.gain, current.gain, change)


def _money_difference(name: str, old: float, new: float, currency: str) -> Difference:
    before, after = money(old, currency), money(new, currency)
    return Difference(
        name, before, after, _signed(money(abs(new - old), currency), new > old) if before != after else ""
    )


def _signed(size: str, has_risen: bool) -> str:
    return f"{'+' if has_risen else '-'}{size}"
