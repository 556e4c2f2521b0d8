"""The figures to negotiate by: in the unit of the quote, in order, and the same whatever is quoted."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import lines, monthly_by_hand, offered, plan, records, world

FEES = {
    "minimum": st.floats(0, 300),
    "included": st.integers(0, 380),
    "licence": st.floats(0, 20_000),
    "setup": st.floats(0, 2000),
    "rises": st.floats(0, 0.3),
}
TIERS = st.builds(
    lambda kind, edge, first, second: {"kind": kind, "steps": [{"up_to": edge, "each": first}, {"each": second}]},
    st.sampled_from(["graduated", "volume"]),
    st.integers(20, 450),
    st.floats(0.1, 6),
    st.floats(0.1, 6),
)
QUOTES = st.fixed_dictionaries({"each": st.floats(0.1, 8)}, optional=FEES) | st.fixed_dictionaries(
    {"tiers": TIERS}, optional=FEES
)
PLANS = st.sampled_from([{"horizon": 12}, {}, {"horizon": 12, "budget": 6000}, {"vendors.good.buy": "all"}])


@pytest.fixture(scope="module")
def found():
    return plan(world(), {"vendors.junk": None})


@pytest.fixture(scope="module")
def exact():
    return plan(monthly_by_hand())


def with_figure(quote, key, value):
    if key != "scale":
        return {name: term for name, term in quote.items() if (name, key) != ("tiers", "each")} | {key: value}
    steps = [step | {"each": step["each"] * value} for step in quote["tiers"]["steps"]]
    return quote | {"tiers": quote["tiers"] | {"steps": steps}}


@settings(max_examples=25)
@given(QUOTES, PLANS, st.floats(0.3, 3), st.randoms(use_true_random=False))
def test_the_limits_are_in_order_hold_still_and_the_verdict_buys_up_to_the_safe_one(found, quote, rest, times, random):
    def at(price):
        return found.what_if({"vendors.good.price": price, **rest}).advisor

    advisor = at(quote)
    vendor = advisor.vendor("good", curves=False)
    terms = vendor.negotiation
    figures = [figure for figure in (terms.opening, terms.target, terms.safe, terms.walk_away) if figure is not None]
    assert figures == sorted(figures) and (terms.opening is None or terms.target < terms.quote)
    assert vendor.status not in ("buy", "later") or terms.opening is not None
    if vendor.safe_price is not None:
        assert vendor.safe_price <= max(vendor.walk_away or 0, vendor.targeted_walk_away or 0)
    if advisor.negotiators["good"].position.signs_by_roadmap:
        return
    for key, safe in ("each", vendor.safe_price), (terms.key, terms.safe):
        for share in (1, random.random(), random.random()) if safe is not None else ():
            assert "good" in at(with_figure(quote, key, share * safe)).comparison.choice.vendors
    requoted = at(with_figure(quote, terms.key, times * terms.quote))
    other = requoted.vendor("good", curves=False)
    if other.negotiation.key == terms.key and not requoted.negotiators["good"].position.signs_by_roadmap:
        scale = times if terms.key == "scale" else 1
        again = [(limit or 0) * scale for limit in (other.negotiation.safe, other.negotiation.walk_away)]
        assert again == pytest.approx([terms.safe or 0, terms.walk_away or 0], rel=1e-4)
    if terms.key in ("each", "scale"):
        assert other.safe_price == pytest.approx(vendor.safe_price)


def test_at_the_safe_price_the_interval_just_reaches_zero_and_at_the_walk_away_the_choice_flips(found):
    for_all = found.what_if({"vendors.good.buy": "all"})
    terms = for_all.result.vendors["good"].negotiation

    def at(each):
        return for_all.what_if({"vendors.good.price.each": each}).verdict

    assert at(terms.safe).spending.interval[0] == pytest.approx(0, abs=1)
    assert at(terms.safe).p_gain == pytest.approx(0.95, abs=0.001)
    buys = ["good" in at(each).choice for each in terms.walk_away * np.array([0.5, 0.9, 0.999, 1.001, 1.1])]
    assert buys == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("price", "unit", "quote", "walk_away"),
    [
        ({"licence": 48_000}, "licence year", 48_000, 96_000),
        ({"licence": 48_000, "each": 1}, "licence year", 48_000, 84_000),
        ({"licence": 12_000, "each": 2}, "look-up", 2, 7),
        ({"each": 150, "per": "thousand"}, "thousand look-ups", 150, 8000),
        ({"each": 2, "per": "true_positive"}, "true positive", 2, 40),
        ({"each": "4 * one", "per": "true_positive"}, "scale on the fee", 1, 10),
        ({"minimum": 500}, "minimum per month", 500, 8000),
        ({"setup": 6000}, "setup fee", 6000, 24_000),
        (
            {"tiers": {"kind": "graduated", "steps": [{"up_to": 500, "each": 3}, {"each": 1}]}},
            "scale on all tiers",
            1,
            4,
        ),
    ],
)
def test_the_unit_is_the_one_that_carries_most_of_the_bill(exact, price, unit, quote, walk_away):
    terms = exact.what_if({"vendors.v.price": price}).result.vendors["v"].negotiation
    assert (terms.unit, terms.quote, terms.walk_away) == (unit, quote, pytest.approx(walk_away))
    assert (terms.opening, terms.target) == pytest.approx((0.8 * quote, 0.9 * quote))


def test_a_licence_is_charged_and_limited_for_the_months_that_the_plan_covers(exact):
    found = exact.what_if({"vendors.v.price": {"licence": 48_000}})
    assert lines(found)["today+v"].cost.data == pytest.approx(12_000)
    assert "walk away above 96,000; the quote is 48,000" in found.result.vendors["v"].advice


def test_no_look_up_is_worth_more_than_a_mistake_because_the_included_units_nearly_suffice():
    found = plan(world(records(each=175)), {"vendors.junk": None, "vendors.good.price": {"each": 3, "included": 172}})
    vendor = found.result.vendors["good"]
    limits = vendor.walk_away, vendor.targeted_walk_away, vendor.safe_price, vendor.negotiation.walk_away
    assert vendor.status == "buy" and max(limit or 0 for limit in limits) < 50 and "included units" in vendor.advice


@pytest.mark.parametrize(("each", "shown"), [(149.5, "149.50"), (1.255, "1.255"), (0.0004, "0.0004"), (1200, "1,200")])
def test_the_quote_is_given_as_typed(exact, each, shown):
    assert exact.what_if({"vendors.v.price.each": each}).result.vendors["v"].advice.endswith(f"the quote is {shown}.")


@pytest.mark.parametrize("changes", [{"budget": 0}, {"vendors.v.price.lead_time": 9, "vendors.v.price.setup": 500}])
def test_a_vendor_that_no_price_would_get_bought_has_no_limits(exact, changes):
    vendor = exact.what_if({"vendors.v.price.each": 0.5, "horizon": 6} | changes).result.vendors["v"]
    assert (vendor.safe_price, vendor.negotiation.opening, vendor.negotiation.walk_away) == (None, None, None)


@pytest.mark.parametrize("seed", range(4))
def test_on_a_small_trial_the_verdict_stops_buying_at_about_the_walk_away_and_does_not_start_again(seed):
    frame = records(seed, each=500, signal=0.8)
    sent = np.random.default_rng(seed).random(len(frame)) < 0.2
    found = plan(offered(frame, sent, buy=["all", "targeted"], trial={"share": 0.2}, explore=0), {"horizon": 12})
    limit = found.advisor.vendor("v", curves=False).negotiation.walk_away

    def buys(each):
        return bool(found.what_if({"vendors.v.price.each": each}).advisor.comparison.choice.vendors)

    assert not any(map(buys, (limit or 0.1) * np.geomspace(1.2, 12, 12)))
    assert limit is None or np.mean([buys(each) for each in limit * np.linspace(0.1, 0.85, 8)]) > 0.8


def test_the_advice_says_when_the_budget_or_the_included_units_set_the_limit(exact, found):
    capped = exact.what_if({"vendors.v.price.each": 1, "horizon": 12, "budget": 24_000}).result.vendors["v"]
    assert capped.negotiation.walk_away == pytest.approx(2) and "it would break even at 8.00" in capped.advice
    included = found.what_if({"vendors.good.price": {"each": 1, "included": 100}}).result.vendors["good"]
    assert "use only the included units above" in included.advice


def test_a_vendor_that_the_budget_allows_only_briefly_is_over_budget(exact):
    vendor = exact.what_if({"vendors.v.price.each": 7.9, "horizon": 12, "budget": 8000}).result.vendors["v"]
    assert vendor.status in ("over_budget", "later") and "signs now" not in vendor.advice
