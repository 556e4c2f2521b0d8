"""The plan is for the real volume and the right horizon."""

import numpy as np
import pandas as pd
import pytest
from worlds import changed, kinds, lines, monthly_by_hand, npvs, offered, plan, records


def volume(found):
    return [period.records for period in lines(found)["today"].periods]


def daily(first, last, each=10):
    when = pd.date_range(first, last).repeat(each)
    scenario = monthly_by_hand()
    positive = (np.arange(len(when)) % 5 == 0).astype(int)
    frame = pd.DataFrame({"id": range(len(when)), "when": when, "one": 1, "truth": positive, "y": positive})
    return changed(scenario, {"data.file": frame})


def test_without_a_horizon_a_licence_is_charged_for_the_months_covered():
    found = plan(monthly_by_hand(vendor={"price": {"licence": 48_000, "term": 24}}))
    assert (lines(found)["today+v"].cost.data, found.result.vendors["v"].worth) == pytest.approx((12_000, 24_000))
    assert lines(found.what_if({"vendors.v.price.licence": 96_000}))["today+v"].gain == pytest.approx(0)
    assert not found.verdict.unused_periods


def test_with_a_horizon_the_verdict_mentions_paid_months_that_go_unused():
    found = plan(monthly_by_hand(vendor={"price": {"licence": 48_000}}, horizon=20))
    assert (lines(found)["today+v"].cost.data, found.verdict.unused_periods) == (96_000, {"v": 4})
    assert found.story.scope == (
        "The plan covers 20 months, at 1,000 records a month, and rests on 3,000 past records, from Feb 2023 to "
        "Apr 2023. The cost includes fees for v that cover 4 months after the plan."
    )


@pytest.mark.parametrize("price", [{"licence": 12_000}, {"minimum": 1000}, {"each": 5, "included": 110}])
def test_one_more_day_adds_one_day_of_every_fee(price):
    changes = {"vendors.v.price": price, "models.today.running": 310}
    before, after = (lines(plan(daily("2023-01-01", end), changes))["today+v"] for end in ("2024-04-30", "2024-05-01"))
    assert (after.cost.data - before.cost.data, after.cost.model - before.cost.model) == pytest.approx((1000 / 31, 10))


def test_the_default_volume_is_that_of_the_whole_months_of_the_latest_year():
    scenario = daily("2021-12-20", "2023-03-02")
    frame = scenario["data"]["file"]
    assert volume(plan(scenario, {"horizon": 2})) == pytest.approx([3650 / 12] * 2)
    no_summer = frame[~frame["when"].dt.month.isin([6, 7, 8])]
    assert volume(plan(scenario, {"horizon": 1, "data.file": no_summer})) == pytest.approx([2730 / 9])
    assert volume(plan(daily("2023-01-25", "2023-03-31"), {"horizon": 1})) == [295]


def test_days_with_no_business_count_in_a_daily_volume():
    scenario = daily("2023-01-02", "2023-01-30")
    frame = scenario["data"]["file"].query("when.dt.day_of_week < 5")
    assert volume(plan(scenario, {"data.file": frame, "data.period": "day", "horizon": 1})) == pytest.approx([210 / 29])


@pytest.mark.parametrize("horizon", [None, 6])
def test_records_set_aside_for_a_vendor_of_rows_are_scaled_back_up(horizon):
    scenario = monthly_by_hand(vendor={"price": {"each": 1}}, horizon=horizon)
    found = plan(scenario, {"vendors.more": {"sells": "rows", "amounts": 0.5, "price": {"each": 1}}})
    periods = horizon or 3
    assert volume(found) == pytest.approx([1000] * periods)
    assert lines(found)["today+v"].bought == {"v": 1000 * periods}
    assert lines(found)["today+more:0.5"].bought["more"] == pytest.approx(500 * periods)


def with_blanks(blank, months=4, **changes):
    scenario = monthly_by_hand(months, vendor={"price": {"each": 1, "licence": 60_000}})
    frame = scenario["data"]["file"]
    return changed(scenario, {"data.file": frame.assign(y=frame["y"].mask(blank(frame))), **changes})


def every_other_five(frame):
    return frame.index // 5 % 2 == 0


def test_unknown_outcomes_count_in_gains_and_bills_and_declined_ones_do_not():
    unknown, declined = (
        plan(with_blanks(every_other_five), {"data.blank_outcomes": w}) for w in ("unknown", "declined")
    )
    assert (lines(unknown)["today+v"].gain, lines(unknown)["today+v"].bought["v"]) == pytest.approx((3 * 2000, 3000))
    assert (lines(declined)["today+v"].gain, lines(declined)["today+v"].bought["v"]) == pytest.approx((-4500, 1500))
    assert unknown.verdict.call == declined.verdict.call == "clear"
    assert "declined" in declined.story.scope and "declined" not in unknown.story.scope


def test_blank_outcomes_that_are_not_declared_have_two_readings():
    found = plan(with_blanks(every_other_five))
    assert (found.verdict.choice, found.verdict.call) == ("today", "close")
    assert [(r.key, r.value, r.choice) for r in found.verdict.readings] == [
        ("data.blank_outcomes", "unknown", "today+v")
    ]
    cheap = found.what_if({"vendors.v.price.licence": 0})
    assert (cheap.verdict.choice, cheap.verdict.call, cheap.fits_made) == ("today+v", "clear", 0)


def test_final_batches_that_wait_for_outcomes_count_only_for_the_volume():
    scenario = with_blanks(
        lambda frame: (frame.index >= 4000) & ((frame["y"] == 0) | (frame.index >= 5000)), 6, horizon=1
    )
    frame = scenario["data"]["file"]
    found = plan(scenario, {"data.file": pd.concat([frame, frame[5000:].assign(id=-1 - frame.index[5000:])])})
    assert found.advisor.setting.batches == ["Feb 2023", "Mar 2023", "Apr 2023"] and not found.verdict.readings
    assert volume(found) == pytest.approx([7000 / 6]) and npvs(found)["today"] == pytest.approx(8 * 7000 / 6)
    assert kinds(found) == {"unfinished_batches"}


def test_a_short_history_leads_with_the_answer_for_a_longer_plan():
    found = plan(monthly_by_hand(vendor={"price": {"setup": 40_000}}))
    (reading,) = found.verdict.readings
    assert (found.verdict.choice, found.verdict.call, reading.key) == ("today", "close", "horizon")
    assert reading.gain == pytest.approx(12 * 8000 - 40_000)
    assert found.story.decision.startswith("Over 1 or 3 years, keep today's model and buy v for every record.")
    for change in {"horizon": 3}, {"vendors.v.price.setup": 200_000}:  # with the second, one year and three disagree
        assert found.what_if(change).verdict.call == "clear"


def test_a_key_is_billed_for_the_cases_of_its_one_record_but_once_if_it_recurs():
    scenario = monthly_by_hand(vendor={"match": "id", "price": {"each": 1, "per": "key"}})
    frame = scenario["data"]["file"].assign(w=10)
    for keys, units in (frame["id"], 30_000), (frame["id"] % 50, 150):
        found = plan(scenario, {"data.file": frame.assign(id=keys), "data.weight": "w"})
        assert lines(found)["today+v"].bought == {"v": units}


@pytest.mark.parametrize("changes", [{}, {"horizon": 6}, {"volume": 9000}])
def test_weighted_records_use_the_whole_capacity(changes):
    found = plan(offered(records().assign(w=50)), {"data.weight": "w", "capacity": 40, **changes})
    counts = lines(found)["today"].confusion
    assert counts.true_positive + counts.false_positive == pytest.approx(6 * 40)
    assert lines(found.what_if({"discount": 0}))["today"].cost.misprediction == pytest.approx(
        10 * counts.false_positive + 50 * counts.false_negative
    )


def test_a_blank_key_is_billed_under_no_way_of_buying():
    frame = records()
    ours = frame.assign(id=frame["id"].mask(frame.index % 4 == 0))
    found = plan(offered(frame, buy=["all", "targeted"], explore=1), {"data.file": ours})
    assert lines(found)["today+v"].bought == lines(found)["today+v:targeted"].bought == {"v": 1800}


@pytest.mark.parametrize(("late_blanks", "last_scored"), [("x > 0", "Aug 2023"), ("x > 1 or y == 0", "May 2023")])
def test_a_stricter_rule_is_not_taken_for_a_wait(late_blanks, last_scored):
    frame = records()
    blank = frame.eval("x > 1") | (frame.eval(late_blanks) & (frame["when"] >= "2023-06-01"))
    found = plan(offered(frame.assign(y=frame["y"].mask(blank))), {"data.blank_outcomes": "declined"})
    assert found.advisor.setting.batches[-1] == last_scored


@pytest.mark.parametrize(("blank", "call"), [("x > 1", "close"), ("noise > 1", "clear")])
def test_unknown_outcomes_must_resemble_the_rest(blank, call):
    frame = records()
    found = plan(offered(frame.assign(y=frame["y"].mask(frame.eval(blank)))), {"data.blank_outcomes": "unknown"})
    assert found.verdict.call == call and ("differ from the rest in 'x'" in found.verdict.reason) == (call == "close")
