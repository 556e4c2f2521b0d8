"""Floors and capacity, where they meet lead times, weights and scaled volumes."""

import numpy as np
import pytest
from worlds import by_hand, kinds, lines, monthly_by_hand, plan

FLOORS = {"require": {"precision": 0.9, "recall": 0.9}, "vendors.vendor.buy": "all"}


def with_columns(**columns):
    scenario = by_hand()
    scenario["data"]["file"] = scenario["data"]["file"].assign(**columns)
    return scenario


def test_a_vendor_who_never_delivers_meets_no_floor():
    found = plan(by_hand(), FLOORS | {"vendors.vendor.price.lead_time": 3})
    assert found.verdict.choice == "today" and "No option meets" in found.verdict.reason
    assert lines(found)["today-retuned+vendor"].precision == 0.2


def test_waiting_under_a_floor_is_no_way_to_save():
    found = plan(
        by_hand(), FLOORS | {"vendors.vendor.price.each": 30, "models.late": {"learner": "tree", "lead_time": 2}}
    )
    assert found.verdict.choice == "today+vendor"
    assert lines(found)["late+vendor"].excluded == "under a floor until it is ready"
    assert [step.strategy for step in found.result.roadmap.steps] == ["today+vendor"]
    assert plan(by_hand(), FLOORS | {"vendors.vendor.price.lead_time": 1}).verdict.choice.endswith("+vendor")


def test_the_only_vendor_to_meet_a_floor_has_no_walk_away_price():
    result = plan(by_hand(), FLOORS | {"vendors.vendor.price.each": 30}).result
    vendor = result.vendors["vendor"]
    assert (vendor.chosen, vendor.safe_price, vendor.walk_away, result.waiting.cost) == (True, None, None, None)
    assert vendor.advice.startswith("Buy it. Only options with this vendor")


def test_sampled_negatives_do_not_blunt_the_evidence_on_positives():
    scenario = with_columns(
        some=lambda table: table["y"] * (table.index % 25 < 15), cases=lambda table: np.where(table["y"], 1, 1000)
    )
    rule = {"data.weight": "cases", "models.today": {"decision": "some"}, "vendors": None, "require": {"recall": 0.85}}
    assert lines(plan(scenario, rule))["today"].excluded == "under the recall floor"
    vendor = {"sells": "features", "columns": ["some"], "buy": "all", "price": {"setup": 5000}}
    assert (
        plan(scenario, {"data.weight": "cases", "vendors.vendor": vendor, "costs.false_positive": 0.05}).verdict.choice
        == "today+vendor"
    )


def test_capacity_is_scaled_with_the_records():
    halved = lines(plan(by_hand(), {"capacity": 100, "vendors.more": {"sells": "rows"}}))
    assert halved["today+vendor"].recall == pytest.approx(0.5, abs=0.02)
    thin = lines(plan(by_hand(), {"capacity": 1700, "volume": 1e6}))["today+vendor"]
    assert thin.confusion.true_positive == pytest.approx(3 * 1700)  # in records that stand for 1,000 each


def test_a_floor_that_parts_two_like_strategies_by_a_hair_makes_a_close_call():
    """Flagging all has a precision of 20%. The dear vendor clears a few negatives, which lifts that to 20.7%."""
    scenario = monthly_by_hand(vendor={"columns": ["cleared"], "price": {"each": 2}}, require={"precision": 0.215})
    frame = scenario["data"]["file"]
    frame["cleared"] = (frame.index % 30 == 1) * 1
    found = plan(scenario, {"data.known_in_time": "cleared", "models.today.learner": "tree", "require.recall": 0.99})
    assert (found.verdict.choice, found.verdict.call) == ("today+v", "close")
    assert "near_floor" in kinds(found)
