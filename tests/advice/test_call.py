"""How sure the advice is, within the user's ranges too; the bridge; and the roadmap as the advice."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import lines, monthly_by_hand, offered, plan, records, world

from npvplan.evidence.simulation import RangeDraws


@pytest.fixture(scope="module")
def exact():
    """Flagging all costs 8,000 a month, and the vendor prevents every mistake for 3,000."""
    return plan(monthly_by_hand(vendor={"price": {"each": 3}}, horizon=1))


@pytest.fixture(scope="module")
def found():
    return plan(world(), {"models.tree": {"learner": "tree", "features": ["x", "size"], "build": 500}})


def ranged(low, likely, high):
    return {"low": low, "likely": likely, "high": high}


def test_a_range_is_drawn_half_below_its_likely_value_and_half_above():
    draws = RangeDraws.of(2)
    first, second = (3 + draws.shift(place, [[-2], [6]]) for place in range(2))
    assert np.quantile(first, [0, 0.25, 0.5, 0.75, 1]) == pytest.approx([1, 2, 3, 6, 9], abs=0.01)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.01


def test_the_bridge_from_passing_everything(exact):
    verdict = exact.what_if({"models.today.cost_sensitive": "none"}).verdict
    assert [(step.step, step.gain) for step in verdict.bridge] == [("free", 12_000), ("v", 5000)]
    spending = verdict.spending
    assert (spending.free_gain, spending.cost, spending.gain, verdict.p_gain) == (12_000, 3000, 5000, 1)
    assert verdict.material == pytest.approx(0.02 * 20_000)


def test_return_and_payback_are_those_of_the_spending(exact):
    changes = {"models.today.cost_sensitive": "none", "vendors.v.price.setup": 14_000, "horizon": 12, "timing": "end"}
    found = exact.what_if(changes)
    monthly = (1 + found.verdict.spending.irr) ** (1 / 12)
    assert sum(5000 / monthly**month for month in range(1, 13)) == pytest.approx(14_000)
    assert (found.verdict.spending.payback, lines(found)[found.verdict.choice].payback) == (2, 0)


def test_a_choice_that_pays_for_nothing_has_no_chance_of_paying(exact):
    verdict = exact.what_if({"vendors.v.price.each": 20}).verdict
    assert (verdict.p_gain, verdict.spending, [step.gain for step in verdict.bridge]) == (None, None, [0])


def test_the_users_own_range_makes_the_call_close(exact):
    assert exact.what_if({"vendors.v.price.each": ranged(1, 3, 7)}).verdict.call == "clear"
    verdict = (wide := exact.what_if({"vendors.v.price.each": ranged(1, 3, 15)})).verdict
    assert (verdict.choice, verdict.call, verdict.more_data, wide.fits_made) == ("today+v", "close", None, 0)
    assert "`vendors.v.price.each`" in verdict.reason
    assert verdict.p_gain == pytest.approx(1 - (15 - 8) / (15 - 3) / 2, abs=0.01)  # the price is under 8
    assert verdict.spending.quantiles[24] == pytest.approx(8000 - 1000 * 9.1, abs=150)


def test_ranges_count_together_where_none_would_alone(exact):
    price, alarm = {"vendors.v.price.each": ranged(6, 6, 7.8)}, {"costs.false_positive": ranged(7.8, 10, 10)}
    assert [exact.what_if(changes).verdict.call for changes in (price, alarm, price | alarm)] == [
        "clear",
        "clear",
        "close",
    ]


def test_a_range_that_crosses_the_budget_makes_the_call_close(exact):
    assert "goes over the budget" in exact.what_if({"budget": ranged(2000, 3100, 9000)}).verdict.reason
    verdict = exact.what_if({"budget": ranged(1000, 2900, 9000)}).verdict
    assert (verdict.choice, verdict.call) == ("today", "close") and "`budget`" in verdict.reason


def test_every_flip_of_a_range_is_shown_with_the_choice_at_each_end(exact):
    changes = {"costs.false_positive": ranged(1, 10, 40), "costs.false_negative": "300 - 7 * alarm"}
    changes |= {"assume.alarm": changes["costs.false_positive"], "costs.false_positive": "alarm"}
    bound = exact.what_if(changes | {"vendors.v.price.each": 6}).result.bounds[0]
    # Without the vendor, the cost is the lesser of 800 x alarm and 200 x (300 - 7 x alarm).
    assert [(flip.at, flip.below, flip.above) for flip in bound.flips] == [
        (pytest.approx(7.5, abs=0.01), "today", "today+v"),
        (pytest.approx(270 / 7, abs=0.01), "today+v", "today"),
    ]
    assert (bound.choice_at_low, bound.choice_at_high, bound.flips_at) == ("today", "today", bound.flips[0].at)


CHANGES = st.fixed_dictionaries(
    {"vendors.good.price.each": st.floats(0, 6), "models.tree.build": st.floats(0, 9000)},
    optional={
        "vendors.good.price.licence": st.floats(0, 9000),
        "vendors.good.price.lead_time": st.integers(0, 3),
        "models.tree.lead_time": st.integers(0, 3),
        "horizon": st.integers(6, 20),
        "budget": st.floats(0, 9000),
    },
)


@settings(max_examples=15)
@given(CHANGES)
def test_the_bridge_adds_up_and_one_plan_has_one_figure(found, changes):
    advisor = found.what_if(changes).advisor
    verdict, roadmap = advisor.verdict, advisor.roadmap
    assert sum(step.gain for step in verdict.bridge) == pytest.approx(verdict.gain, abs=1e-6)
    assert (verdict.bridge[0].step, verdict.bridge[-1].strategy) == ("free", verdict.choice)
    assert (
        roadmap.gain - verdict.gain == pytest.approx(roadmap.gain_over_choice, abs=1e-6)
        and roadmap.gain_over_choice > -1e-6
    )
    assert verdict.advice == ("roadmap" if roadmap.gain_over_choice > verdict.material else verdict.choice)
    if len(roadmap.steps) == 1:
        assert roadmap.gain == pytest.approx(verdict.gain)
    if verdict.spending:
        assert verdict.spending.free_gain + verdict.spending.gain == pytest.approx((verdict.roadmap or verdict).gain)


@pytest.fixture(scope="module")
def small():
    return plan(offered(records(3, each=100, signal=1.0), buy=["all", "targeted"]))


@settings(max_examples=8)
@given(st.floats(0.1, 4), st.sampled_from([-500, 37, 10_000]))
def test_a_constant_added_to_every_cost_changes_no_call(small, each, constant):
    def figures(added):
        cells = {"false_positive": 10, "false_negative": 47, "true_positive": 0, "true_negative": 0}
        found = small.what_if({"costs": {k: v + added for k, v in cells.items()}, "vendors.v.price.each": each})
        verdict, vendor = found.verdict, found.advisor.vendor("v", curves=False)
        return (verdict.choice, verdict.call, verdict.reason, vendor.status), (verdict.gain, verdict.material)

    (words, amounts), (same_words, same_amounts) = figures(constant), figures(0)
    assert words == same_words and amounts == pytest.approx(same_amounts, abs=1e-4)


def test_a_materially_better_roadmap_is_the_advice(exact):
    found = exact.what_if({"horizon": 24, "budget": [0, 40_000]})
    verdict, vendor = found.verdict, found.result.vendors["v"]
    assert (verdict.choice, verdict.advice, verdict.gain, verdict.call) == ("today", "roadmap", 0, "clear")
    assert (verdict.roadmap.gain, verdict.roadmap.spend_by_year) == (pytest.approx(60_000), [0, 36_000])
    assert verdict.roadmap.next_step.startswith("in May 2024, sign for v") and "May 2024" in found.story.decision
    assert (verdict.spending.cost, verdict.spending.gain) == pytest.approx((36_000, 60_000))
    assert (vendor.status, vendor.negotiation.walk_away, vendor.invoice.period) == ("later", pytest.approx(8), 12)


def test_a_roadmap_signs_no_noise_under_a_tight_budget(found):
    tight = found.what_if({"horizon": 24, "budget": [50, 100], "vendors.junk.price.each": 0.0001})
    assert not any("junk" in step.strategy for step in tight.advisor.roadmap.steps)


def test_a_vendor_that_the_roadmap_signs_later_than_the_choice_is_invoiced_and_limited_from_then(exact):
    changes = {"horizon": 12, "volume": [100] * 4 + [1000] * 8, "vendors.v.price": {"each": 1, "minimum": 3000}}
    vendor = exact.what_if(changes).result.vendors["v"]
    assert (vendor.chosen, vendor.status, vendor.invoice.period) == (True, "later", 4)
    assert vendor.negotiation.walk_away == pytest.approx(8)


def test_a_gain_in_the_middle_of_a_range_makes_the_call_close(exact):
    """The vendor costs 6,000, and saves the lesser of 800 x alarm and 200 x (300 - 7 x alarm)."""
    changes = {
        "assume": {"alarm": ranged(1, 41, 42)},
        "costs": {"false_positive": "alarm", "false_negative": "300 - 7 * alarm"},
    }
    found = exact.what_if(changes | {"vendors.v.price.each": 6})
    bound = found.result.bounds[0]
    assert (found.verdict.choice, bound.choice_at_low, bound.choice_at_high) == ("today",) * 3
    assert found.verdict.call == "close" and "`assume.alarm`" in found.verdict.reason
    assert found.negotiate("v").doubt.endswith("That turns most on alarm.")
