import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB
from worlds import by_hand, lines, npvs, plan, records, world

from npvplan import UserError
from npvplan.ledger import returns
from npvplan.ledger.cash import Cash, DiscountSchedule

TIERS = [{"up_to": 2500, "each": 0.28}, {"each": 0.265}]


@pytest.fixture(scope="module")
def yearly():
    """`today+vendor` makes no mistakes, so it costs just what it is billed."""
    return plan(by_hand(), {"vendors.vendor.price": {}})


@pytest.fixture(scope="module")
def monthly():
    frame = by_hand()["data"]["file"]
    return plan(
        by_hand(),
        {"vendors.vendor.price": {}, "data": {"file": frame, "batches": 4, "target": "y", "features": ["one"]}},
    )


def buyer(found, changes):
    return lines(found.what_if(changes))["today+vendor"]


@pytest.mark.parametrize(("timing", "npv"), [("start", 273.55), ("middle", 260.82), ("end", 248.69)])
def test_100_in_each_of_three_years(yearly, timing, npv):
    assert buyer(yearly, {"models.today.running": 100, "timing": timing}).npv_cost == pytest.approx(npv, abs=0.005)


def test_the_rate_is_effective(monthly):
    changes = {"models.today.running": 1000, "discount": "12%", "horizon": 12}
    assert buyer(monthly, changes).npv_cost == pytest.approx(11_398.66, abs=0.005)
    assert buyer(monthly, changes | {"discount": 0}).npv_cost == 12_000


def test_1000_in_month_12(monthly):
    changes = {"vendors.vendor.price.each": 1, "volume": [0] * 12 + [1000], "discount": "12%"}
    assert buyer(monthly, changes).npv_cost == pytest.approx(892.86, abs=0.005)


def test_npv_irr_and_payback_of_an_investment(yearly):
    """2,500 records cost the baseline 50,000 a year, so the net flows are -100,000 and three times 50,000."""
    line = buyer(yearly, {"vendors.vendor.price.setup": 100_000, "volume": 2500, "timing": "end"})
    assert line.gain == pytest.approx(24_342.60, abs=0.005)
    assert (line.irr, line.payback) == (pytest.approx(0.2338, abs=5e-5), 1)


def test_two_irrs_are_none_and_say_why(yearly):
    line = buyer(
        yearly, {"vendors.vendor.price": {"minimum": 132}, "volume": [32 / 20, 362 / 20, 0]}
    )  # -100, 230, -132
    assert (line.irr, line.payback) == (None, None)
    assert "zero at 10% and 20%" in line.irr_note


def test_no_outlay_has_no_irr(yearly):
    line = lines(yearly)["today-retuned"]
    assert (line.irr, line.payback, line.irr_note) == (None, 0, "no IRR: it pays from the start")


@given(st.floats(0.01, 3), st.lists(st.floats(1, 100), min_size=1, max_size=30), st.sampled_from([0, 0.5, 1]))
def test_the_irr_is_the_rate_that_zeroes_the_npv(rate, savings, offset):
    outlay = sum(saving / (1 + rate) ** ((month + 1 + offset) / 12) for month, saving in enumerate(savings))
    saved = Cash(np.array([-outlay] + [0] * len(savings)), np.array([0, *savings]))
    assert returns.internal_rate(saved, DiscountSchedule(len(savings) + 1, 12, 0.1, offset)).rate == pytest.approx(
        rate, rel=1e-6
    )


@pytest.mark.parametrize(
    ("price", "volume", "invoices"),
    [
        ({"tiers": {"kind": "graduated", "steps": TIERS}}, [2500, 2501], [700, 700.265]),
        ({"tiers": {"kind": "volume", "steps": TIERS}}, [2500, 2501], [700, 662.765]),
        ({"each": 2, "included": 100, "minimum": 500}, [50, 400], [500, 600]),
    ],
)
def test_invoices(yearly, price, volume, invoices):
    found = yearly.what_if({"vendors.vendor.price": price, "volume": volume})
    assert [period.data for period in lines(found)["today+vendor"].periods] == pytest.approx(invoices)
    sample = yearly.what_if(
        {"vendors.vendor.price": price | {"setup": 7}, "volume": volume[::-1], "vendors.vendor.buy": "all"}
    )
    assert sample.result.vendors["vendor"].invoice.total == pytest.approx(invoices[1] + 7)


def test_a_whole_contract(monthly):
    price = {
        "each": 1,
        "minimum": 150,
        "licence": 1200,
        "setup": 70,
        "history": 9,
        "rises": "10%",
        "term": 15,
        "exit": 999,
        "lead_time": 2,
    }
    line = buyer(monthly, {"vendors.vendor.price": price, "volume": [100] * 13 + [200] * 2})
    # Signed in month 0 and delivered from month 2. The term outlasts the plan by two months, and nobody leaves.
    assert [p.data for p in line.periods] == pytest.approx(
        [70, 0, 9 + 1200 + 150, *[150] * 10, 200, 1320 + 220, 165, 165]
    )
    assert [p.misprediction for p in line.periods] == pytest.approx([2000, 2000] + [0] * 15)


def test_the_baseline_runs_until_a_model_is_ready(yearly):
    model = {"learner": "tree", "build": 900, "running": 40, "retrain_cost": 5, "lead_time": 1}
    found = yearly.what_if(
        {"models.new": model, "models.today.running": 7, "horizon": 4, "vendors.vendor.price": {"each": 1, "setup": 30}}
    )
    line = lines(found)["new+vendor"]
    assert [(p.misprediction, p.data, p.model) for p in line.periods] == [
        (20_000, 0, 907),
        (0, 1030, 40),
        (0, 1000, 45),
        (0, 1000, 45),
    ]
    late = lines(found.what_if({"models.new.lead_time": 9}))
    assert late["new"].npv_cost == pytest.approx(late["today"].npv_cost + 900)


@pytest.mark.parametrize(("every", "costs"), [(1, [0, 5, 5]), (2, [0, 0, 5]), ("never", [0, 0, 0])])
def test_each_refit_after_the_first_is_paid(yearly, every, costs):
    line = buyer(yearly, {"models.today.retrain_cost": 5, "models.today.retrain_every": every})
    assert [period.model for period in line.periods] == costs


def test_volume_grows_by_the_year(monthly):
    line = buyer(monthly, {"volume": {"start": 100, "growth": "21%"}, "horizon": 13})
    assert [line.periods[month].records for month in (0, 6, 12)] == pytest.approx([100, 110, 121])


@pytest.mark.parametrize(("per", "units"), [("lookup", 2400), ("hit", None), ("key", 3 * 6)])
def test_what_a_unit_is(per, units):
    frame = records()
    vendor = {"sells": "features", "file": frame[:0].assign(kind=["a", "b"], z=[3, 4])[["kind", "z"]], "match": "kind"}
    found = plan(world(frame), {"vendors": {"v": vendor | {"price": {"each": 1, "per": per}}}})
    assert lines(found)["today+v"].bought["v"] == (units or (frame["kind"][800:] != "c").sum())


@pytest.mark.parametrize(("timing", "offset"), [("start", 0), ("middle", 0.5), ("end", 1)])
def test_npv_matches_a_naive_loop(timing, offset):
    frame = records().query("when.dt.month != 5")
    model = {"learner": GaussianNB(), "build": 300, "running": 20}
    changes = {"timing": timing, "data.label_delay": "10 days", "data.features": ["x"], "models.today": model}
    found = plan(world(frame), changes | {"costs.false_negative": "20 + amount / 4"})
    expected = 300 + 200
    for period, month in enumerate(range(3, 9)):
        past = frame[[(when + np.timedelta64(10, "D")).month < month for when in frame["when"]]]
        fitted = GaussianNB().fit(past[["x", "signal"]].to_numpy(), past["y"])
        cash = 20 * (month != 5)  # with no horizon, nothing is charged for a month that the history lacks
        for row in frame[frame["when"].dt.month == month].itertuples():
            risk, miss = fitted.predict_proba([[row.x, row.signal]])[0, 1], 20 + row.amount / 4
            flagged = risk * miss > (1 - risk) * 10
            cash += 0.5 + (10 if flagged and not row.y else miss if row.y and not flagged else 0)
        expected += cash / 1.1 ** ((period + offset) / 12)
    assert npvs(found)["today+good"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"budget": [1, 2]}, "lists 2 year.*spans 3"),
        ({"volume": {"start": 1, "growth": "9000%"}, "horizon": 900}, "past any sum"),
    ],
)
def test_a_plan_that_does_not_add_up_is_refused(yearly, changes, message):
    with pytest.raises(UserError, match=message):
        yearly.what_if(changes)
