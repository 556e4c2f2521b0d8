"""The workshop's controls for a vendor's claim: its size, and the share of look-ups that it says it finds."""

import math
from dataclasses import replace

from npvplan.advice.claims import Claim
from npvplan.errors import UserError
from npvplan.planning.plan import Plan
from npvplan.report.wording.claims import MEASURES, amount
from npvplan.scenario.claims import Claims
from npvplan.workshop.controls import Control, ControlKind, Slider

_LARGEST_CUT = 0.99
_SHORTEST_SLIDER = 0.05


def claim_controls(plan: Plan, name: str, claims: Claims) -> list[Control]:
    """Makes the controls for the likely claim and for the match rate."""
    ends, is_auc = claims.gain, claims.measure == "auc_gain"
    kind, scale = (ControlKind.AMOUNT, 1) if is_auc else (ControlKind.PERCENT, 100)
    break_even = plan.advisor.claims[name].value.break_even if name in plan.advisor.claims else None
    most = _room_in_the_auc(plan, name, claims) if is_auc else _LARGEST_CUT
    slider = Slider.spanning(scale * min(max(2 * ends.high, 1.5 * (break_even or 0), _SHORTEST_SLIDER), most))
    slider = replace(slider, high=min(slider.high, math.floor(scale * most / slider.step) * slider.step))
    low, high = (amount(end, claims.measure) for end in (ends.low, ends.high))
    hint = f"range {low} to {high}" if ends.low < ends.high else ""
    likely, match = (float(f"{value:.12g}") for value in (scale * ends.likely, 100 * claims.match))
    unit = f"{'' if is_auc else '% '}{MEASURES[claims.measure]}"
    return [
        Control(f"vendors.{name}.claims.{claims.measure}", "Claim", kind, likely, slider, unit, hint),
        Control(f"vendors.{name}.claims.match", "Claimed matches", ControlKind.PERCENT, match, Slider(1, 100, 1), "%"),
    ]


def _room_in_the_auc(plan: Plan, name: str, claims: Claims) -> float:
    """The largest gain that would not take the AUC past 1."""
    advisor, vendor = plan.advisor, plan.scenario.vendors[name]
    try:
        return 1 - (advisor.claims.get(name) or Claim.of(advisor.comparison, advisor.advice, name, vendor)).accuracy
    except UserError:  # only a vendor that is off gets this far, and switching it on shows the message
        return claims.gain.high
