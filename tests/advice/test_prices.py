import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import by_hand, changed, lines, npvs, plan, records, world

TERMS = st.fixed_dictionaries(
    {"each": st.floats(0.1, 5)},
    optional={
        "minimum": st.floats(0, 300),
        "included": st.integers(0, 150),
        "licence": st.floats(0, 500),
        "setup": st.floats(0, 500),
        "rises": st.floats(0, 0.3),
        "term": st.integers(0, 9),
        "lead_time": st.integers(0, 2),
    },
)
PLANS = st.sampled_from(
    [{}, {"horizon": 30}, {"volume": {"start": 500, "growth": 0.5}, "horizon": 14, "timing": "middle"}]
)


@pytest.fixture(scope="module")
def found():
    return plan(world(), {"models.tree": {"learner": "tree", "features": ["x", "size"]}})


def lowest(found, test):
    return min(npv for name, npv in npvs(found).items() if test(name))


@settings(max_examples=20)
@given(TERMS, PLANS)
def test_at_the_walk_away_price_the_two_npvs_are_equal(found, terms, projection):
    quoted = found.what_if({"vendors.good.price": terms, "models.tree.enabled": False, **projection})
    vendor = quoted.advisor.vendor("good")

    def at(each):
        return quoted.what_if({"vendors.good.price.each": each})

    against = lowest(quoted, lambda name: "good" not in name and "junk" not in name)
    assert npvs(quoted)[vendor.against] == pytest.approx(against)
    assert lowest(at(vendor.walk_away), lambda name: name.endswith("+good")) == pytest.approx(against)
    assert lowest(at(vendor.targeted_walk_away), lambda name: "targeted" in name) <= against * (1 + 1e-9)
    if not terms.get("included"):  # with them, it can gain at any price, on the free units alone
        assert lowest(at(1.5 * vendor.targeted_walk_away), lambda name: "targeted" in name) > against
        assert "good" not in at(1.5 * max(vendor.walk_away, vendor.targeted_walk_away)).verdict.choice
    assert "good" in at(vendor.safe_price).verdict.choice


@settings(max_examples=10)
@given(st.floats(0, 5000), st.integers(0, 2), PLANS)
def test_with_max_budget_as_build_the_two_npvs_are_equal(found, build, lead_time, projection):
    priced = found.what_if(
        {"models.tree.build": build, "models.tree.lead_time": lead_time, "vendors.good.price.each": 9, **projection}
    )
    most = priced.result.models["tree"].max_budget
    if most is None:
        most, compare = 0, lambda with_it, without: with_it > without
    else:
        compare = lambda with_it, without: with_it == pytest.approx(without)  # noqa: E731
    built = priced.what_if({"models.tree.build": most})
    with_it, without = (
        lowest(built, lambda name, at=at: name.startswith(at) and "junk" not in name) for at in ("tree", "to")
    )
    assert compare(with_it, without)


@pytest.mark.parametrize("times", [0.001, 7, 1e6])
def test_scaling_all_money_scales_every_figure_and_changes_no_choice(found, times):
    def priced(k):
        money = {"costs.false_positive": 10, "costs.false_negative": 47, "models.tree.build": 3000, "budget": 9000}
        money |= {"vendors.good.price.each": 1.5, "vendors.good.price.setup": 200, "vendors.junk.price.each": 0.01}
        result = found.what_if({key: k * amount for key, amount in money.items()}).result
        good = result.vendors["good"]
        figures = [
            *result.verdict.interval,
            good.walk_away,
            good.targeted_walk_away,
            good.safe_price,
            good.worth,
            result.roadmap.npv_cost,
        ]
        figures += [line.npv_cost for line in result.strategies]
        return [figure / k for figure in figures], (result.verdict.choice, result.verdict.call, result.roadmap.steps)

    (figures, choices), (expected, same) = priced(times), priced(1)
    assert figures == pytest.approx(expected) and choices == same


@pytest.mark.parametrize("learner", ["logistic", "boosting"])
def test_of_two_vendors_of_one_signal_the_cheaper_wins_up_to_the_others_quote(learner):
    def selling(column, each):
        return {"sells": "features", "columns": [column], "buy": "all", "price": {"each": each, "setup": 100}}

    vendors = {"dear": selling("copy", 0.8), "cheap": selling("signal", 0.5)}
    found = plan(
        world(records().assign(copy=lambda table: table["signal"])) | {"vendors": vendors},
        {"models.today.learner": learner},
    )
    assert found.verdict.choice == "today-retuned+cheap"
    assert (found.result.vendors["cheap"].walk_away, found.result.vendors["dear"].walk_away) == pytest.approx(
        (0.8, 0.5)
    )


def test_noise_has_no_safe_price(found):
    junk = found.result.vendors["junk"]
    assert junk.safe_price is None and junk.advice.startswith("No evidence of value")


@pytest.fixture(scope="module")
def exact():
    return plan(by_hand())


def test_fees_above_its_worth_leave_no_price(exact):
    vendor = exact.what_if({"vendors.vendor.price.setup": 30_000}).result.vendors["vendor"]
    assert (vendor.walk_away, vendor.targeted_walk_away, vendor.safe_price) == (None, None, None)
    assert (vendor.status, vendor.negotiation.unit) == ("too_dear", "setup fee")
    assert vendor.negotiation.walk_away == pytest.approx(5000 * (1 + 1 / 1.1 + 1 / 1.21))
    assert {point.units for point in vendor.demand} == {0}


def test_included_units_can_make_the_price_moot(exact):
    assert "does not matter" in exact.what_if({"vendors.vendor.price.included": 1000}).result.vendors["vendor"].advice


def test_quoted_is_the_mean_price_of_a_unit(exact):
    tiers = {"kind": "graduated", "steps": [{"up_to": 250, "each": 4}, {"each": 2}]}
    assert exact.what_if({"vendors.vendor.price": {"tiers": tiers}}).result.vendors["vendor"].quoted == 2.5


def test_demand_falls_with_the_price(found):
    demand = found.what_if({"models.tree.enabled": False}).result.vendors["good"].demand
    assert demand[0].price == 0 and demand[-1].units == demand[-1].gain == 0
    assert demand[0].units > demand[len(demand) // 2].units > 0


def test_the_best_amount_of_rows_falls_with_the_price():
    ours = records(months=4, each=40, signal=3)
    vendor = {"sells": "rows", "file": records(1, each=900, signal=3), "amounts": [1, 5, 20], "price": {"each": 0.1}}
    changes = {
        "vendors": {"partner": vendor},
        "data.features": ["x", "signal"],
        "models.today": {"learner": "tree"},
        "sweep.price": [0, 100],
        "data.warm_up": 1,
    }
    free, dear = plan(world(ours), changes).result.vendors["partner"].amounts
    assert (free.amounts, free.best > 0, dear.price, dear.best) == ([0, 1, 5, 20], True, 10, 0)


def test_bounds_and_the_value_at_which_the_choice_flips():
    years = 1 + 1 / 1.1 + 1 / 1.21
    ranges = {
        "vendors.vendor.price.each": {"low": 1, "likely": 3, "high": 9},
        "discount": {"low": "0%", "likely": "10%", "high": "25%"},
        "assume.alarm": {"low": 9, "likely": 10, "high": 11},
        "costs.false_positive": "alarm",
        "vendors.vendor.buy": "all",
    }
    found = plan(changed(by_hand(), ranges))
    bounds = {bound.key: bound for bound in found.result.bounds}
    price = bounds["vendors.vendor.price.each"]
    assert (price.low, price.high) == pytest.approx((5000 + 1000 * years, 5000 + 9000 * years))
    assert (price.flips_at, price.flips_to) == (
        pytest.approx(found.result.vendors["vendor"].walk_away, rel=1e-3),
        "today-retuned",
    )
    assert (bounds["discount"].low, bounds["discount"].high) == pytest.approx((14_000, 5000 + 3000 * 2.44))
    assert bounds["assume.alarm"].flips_at is None
    assert (bounds["all"].low, bounds["all"].high) == pytest.approx((5000 + 1000 * 2.44, 5000 + 27_000))


def test_a_range_reaches_costs_through_a_derived_column():
    changes = {
        "vendors": None,
        "assume.rate": {"low": 4, "likely": 5, "high": 6},
        "data.derive.alarm": "2 * rate",
        "costs.false_positive": "alarm",
    }
    found = plan(by_hand(), changes)
    assert found.result.bounds[0].high == pytest.approx(1.2 * lines(found)["today-retuned"].npv_cost)


def test_a_range_that_changes_the_records_gets_no_false_bound():
    changes = {
        "assume.cut": {"low": 9, "likely": 12, "high": 14},
        "data.derive.late": "size > cut",
        "data.target": "late",
        "vendors": None,
    }
    result = plan(world(), changes | {"discount": {"low": "10%", "likely": "50%", "high": "120%"}}).result
    assert [bound.key for bound in result.bounds] == ["discount", "all"]
    assert ("unpriced_range", "assume.cut") in [(finding.kind, finding.subject) for finding in result.audit]


def test_a_dict_may_hold_numpys_values():
    vendor = by_hand()["vendors"]["vendor"] | {"price": {"each": {"low": 1, "likely": np.float32(3), "high": 4}}}
    changes = {
        "vendors": {2024: vendor},
        "data.positive": np.True_,
        "volume": np.array([5, 6]),
        "data.label_delay": np.timedelta64(3, "D"),
    }
    found = plan(by_hand(), changes)
    assert lines(found)["today+2024"].bought == {"2024": 11} and found.result.bounds
    assert "label_delay: 3 days" in found.provenance.scenario
