"""What a vendor's claim would be worth, against answers that are known beforehand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from worlds import command, monthly_by_hand, npvs, offered, on_disk, plan, records, two_vendors, world

from npvplan.errors import UserError
from npvplan.evidence.accuracy import accuracy

RANGE = {"low": 0, "likely": 0.03, "high": 0.06}


def by_hand(claim, match=1, price=None, **vendor):
    """Three scored months, in each of which flagging all costs 8,000. Our AUC is a half."""
    terms = {"sells": "features", "buy": "all", "claims": {"auc_gain": claim, "match": match}, "price": price}
    return monthly_by_hand() | {"vendors": {"v": terms | vendor}}


def claiming(claims, frame=None, **vendor):
    terms = {"sells": "features", "claims": claims, "price": {"each": 0.5}} | vendor
    return world(frame) | {"models": {"today": {"learner": "logistic"}}, "vendors": {"v": terms}, "horizon": 24}


def vendor_of(scenario, changes=None):
    return plan(scenario, changes).advisor.vendors["v"]


def saved_by_a_normal_signal(auc):
    """The binormal model: 200 positives at 100 and 800 negatives at 10, with the cut-off where flagging breaks even."""
    apart = np.sqrt(2) * norm.ppf(auc)
    cut_off = apart / 2 + np.log(8000 / 20000) / apart
    return 3 * (8000 - 20000 * norm.cdf(cut_off - apart) - 8000 * norm.sf(cut_off))


@pytest.mark.parametrize("claim", [0.2, 0.3, 0.4, 0.5])
def test_a_claim_is_worth_what_the_binormal_model_says(claim):
    expected = saved_by_a_normal_signal(min(0.5 + claim, 1 - 1e-12))
    assert vendor_of(by_hand(claim)).claim.worth.likely == pytest.approx(expected, abs=0.01 * 24_000)


def test_a_vendor_that_matches_half_is_worth_half():
    assert vendor_of(by_hand(0.5, match=0.5)).worth == pytest.approx(12_000, rel=0.002)


@pytest.mark.parametrize(
    ("price", "bill"),
    [
        ({"each": 3, "setup": 500}, 9_500),
        ({"each": 3, "per": "hit"}, 4_500),
        ({"each": 150, "per": "thousand"}, 450),
        ({"each": 2, "per": "true_positive"}, 600),
        ({"each": "2 * one + 1", "per": "true_positive"}, 900),
        ({"each": 3, "per": "key"}, 9_000),
        ({"licence": 48_000}, 12_000),
        ({"each": 3, "lead_time": 1}, 6_000),
    ],
)
def test_a_claim_is_billed_by_the_quote(price, bill):
    vendor = vendor_of(by_hand(0.5, match=0.5, price=price), {"vendors.v.match": "id"})
    months = 3 - price.get("lead_time", 0)
    assert vendor.bill == pytest.approx(bill, rel=0.002)
    assert vendor.claim.gain.likely == pytest.approx(4_000 * months - bill, abs=30)


def test_the_least_claim_that_pays_is_worth_just_the_bill():
    found = plan(by_hand(0.1, price={"each": 2}))
    least = found.advisor.vendors["v"].claim.break_even
    assert saved_by_a_normal_signal(0.5 + least) == pytest.approx(6_000, rel=0.04)
    there = found.what_if({"vendors.v.claims.auc_gain": least})
    assert (there.advisor.vendors["v"].worth, there.fits_made) == (pytest.approx(6_000), 0)
    dear = vendor_of(by_hand(0.5, price={"each": 9}))
    assert (dear.claim.break_even, dear.status) == (None, "too_dear") and "Not even perfect data" in dear.advice


@pytest.mark.parametrize(("costs", "share"), [({"squared": 2}, 0.19), ({"over": 1, "under": 3}, 0.1)])
def test_a_tenth_off_the_errors_of_a_quantity(costs, share):
    changes = {"data.target": "size", "costs": costs, "models.today.learner": "linear"}
    found = plan(claiming({"error_cut": "10%", "match": "70%"}), changes)
    assert found.advisor.vendors["v"].worth == pytest.approx(0.7 * share * npvs(found)["today"], rel=1e-4)


def many_classes(frame):
    costs = {"actions": {a: {c: 0 if a == c else 10 + 20 * (c == "2") for c in "012"} for a in "012"}}
    return {"data.file": frame.assign(y=np.digitize(frame["size"], [9, 11])), "costs": costs}


@pytest.mark.parametrize(
    "changes",
    [
        lambda _: {},
        lambda _: {"costs.false_negative": "amount / 2"},
        lambda _: {"capacity": 300, "horizon": None},
        lambda _: {"require": {"recall": 0.9}},
        many_classes,
    ],
    ids=["plain", "costs by record", "capacity", "floor", "many classes"],
)
def test_a_claim_equal_to_the_measured_gain_is_worth_about_what_the_data_is(changes):
    frame = records(1, months=6, each=2000, signal=1)
    real = plan(offered(frame, claims={"auc_gain": 0.01}), changes(frame))
    vendor = real.advisor.vendors["v"]
    claimed = real.what_if({"vendors.v.claims.auc_gain": vendor.claim.measured.gain}).advisor.vendors["v"]
    assert claimed.claim.worth.likely == pytest.approx(vendor.worth, rel=0.2)
    assert vendor.status == "buy" and "beats the claim" in vendor.advice and "within luck" in claimed.advice


def test_the_measured_gain_is_that_on_the_matched_records():
    frame = records(2, months=6, each=800)
    found = plan(offered(frame, frame["amount"] > 70, trial="all", claims={"auc_gain": 0.3, "match": 0.9}))
    backtest, vendor = found.advisor.backtest, found.advisor.vendors["v"]
    history, made = backtest.history, {s.id: made for s, made in backtest.decisions.items()}
    hit = history.lookups["v"].hit[history.timeline.scored_rows]
    aucs = [
        roc_auc_score(history.scored_outcome[hit], made[name].prediction()[hit, 1]) for name in ("today", "today+v")
    ]
    measured = vendor.claim.measured
    assert measured.gain == pytest.approx(aucs[1] - aucs[0]) and measured.match == pytest.approx(0.72, abs=0.02)
    assert measured.interval[0] < measured.gain < measured.interval[1] < 0.3 and "falls short" in vendor.advice


@pytest.mark.parametrize("seed", range(3))
def test_the_auc_and_its_error_agree_with_a_jackknife(seed):
    rng = np.random.default_rng(seed)
    outcome, weight = rng.integers(2, size=150), rng.integers(1, 3, 150).astype(float)
    score = (outcome + rng.normal(size=150)).round(1)
    found = accuracy(np.column_stack([-score, score]), outcome, weight, False)
    assert found.value == pytest.approx(roc_auc_score(outcome, score, sample_weight=weight))
    for left_out in range(0, 150, 15):
        without = roc_auc_score(outcome, score, sample_weight=weight * (np.arange(150) != left_out))
        assert found.influence[left_out] == pytest.approx(found.value - without, rel=0.05)


def test_a_claim_changes_no_strategy_and_always_says_whose_word_it_is():
    plain = plan(world())
    found = plain.what_if({"vendors.v": claiming({"auc_gain": RANGE})["vendors"]["v"]})
    vendor = found.result.vendors["v"]
    assert (found.verdict, npvs(found), found.fits_made) == (plain.verdict, npvs(plain), 0)
    assert found.result.bounds == [] and found.result.audit == plain.result.audit
    assert vendor.is_claimed and not vendor.chosen and vendor.safe_price is None and "vendor's word" in vendor.advice
    assert "v" not in found.what_if({"vendors.v.enabled": False}).result.vendors


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_rises_and_holds_the_three_claims_and_the_break_even(seed):
    claim = vendor_of(claiming({"auc_gain": RANGE}, records(seed))).claim
    curve = pd.DataFrame(map(vars, claim.curve)).set_index("claim")
    assert curve["worth"].is_monotonic_increasing and (curve["gain"] <= curve["worth"]).all()
    assert curve.loc[list(RANGE.values()), "worth"].tolist() == [0, claim.worth.likely, claim.worth.high]
    assert curve.loc[claim.break_even, "gain"] == pytest.approx(0, abs=1e-6)
    assert claim.break_even < claim.break_even_for_all and claim.share_looked_up < 1


def test_a_claim_must_also_pay_for_a_model_that_only_it_would_need():
    models = {"today": {"decision": "x > 0"}, "next": {"learner": "logistic"}}
    free, dear = (
        vendor_of(claiming({"auc_gain": 0.2}), {"models": models, "models.next.build": build}).worth
        for build in (20_000, 23_000)
    )
    assert free - dear == pytest.approx(3_000)


def test_a_claim_that_the_budget_cannot_buy_is_not_worth_a_trial():
    vendor = vendor_of(claiming({"auc_gain": 0.1}, price={"setup": 900}), {"budget": 500})
    assert (vendor.status, vendor.trial.best) == ("too_dear", None) and "budget" in vendor.advice


def test_the_shape_of_a_claim_bounds_its_worth():
    """A gain of 0.1 is a fifth of the way to 1. Naming a fifth of the negatives spares their false alarms, while naming
    a fifth of the positives changes nothing, since the rest must still be flagged."""
    vendor = vendor_of(by_hand(0.1))
    assert vendor.claim.worth_by_shape == pytest.approx((0, 4_800), abs=50)
    assert "picks out the positives or clears the rest" in vendor.advice


def test_a_claim_is_laid_on_top_of_a_targeted_vendor():
    claim = {"sells": "features", "claims": {"auc_gain": 0.02}}
    found = plan(two_vendors(), {"vendors.cheap": None, "vendors.dear.buy": "targeted", "vendors.v": claim})
    result = found.result
    assert result.verdict.choice == "today+dear:targeted"
    assert (
        result.vendors["v"].claim.accuracy >= result.accuracy[result.verdict.choice] > result.accuracy["today"] + 0.05
    )
    before = found.advisor.claims["v"].pricing.signal
    assert found.what_if({"vendors.dear.price.each": 2}).advisor.claims["v"].pricing.signal is before


def test_a_claim_is_measured_beside_the_same_vendors_as_it_is_valued():
    changes = {"vendors.cheap.buy": "all", "vendors.dear.claims": {"auc_gain": 0.01}, "vendors.dear.price.each": 50}
    beside, alone = (plan(two_vendors(combine=most), changes).advisor.vendors["dear"] for most in (2, 1))
    assert beside.claim.measured.is_like_for_like and beside.claim.measured.gain < 0.7 * alone.claim.measured.gain
    assert not alone.claim.measured.is_like_for_like and "beats the claim" not in alone.advice


def test_where_the_roadmap_is_the_advice_it_is_the_alternative_to_a_claim():
    growing = {"volume": [100] * 3 + [2000] * 3, "vendors.w": by_hand(0)["vendors"]["v"]}
    found = plan(monthly_by_hand(vendor={"price": {"minimum": 5000}}), growing)
    brief = found.negotiate("w")
    assert found.verdict.advice == "roadmap" and brief.alternative_cost == pytest.approx(found.result.roadmap.npv_cost)


@pytest.mark.parametrize(
    ("changes", "obstacle", "words"),
    [
        ({"vendors.v.price.lead_time": 30}, "delivers_after_plan", "only after the plan"),
        ({"require": {"precision": 0.95, "recall": 0.95}}, "floors_unmet", "No option meets your floors"),
        ({"budget": 1000}, "held_by_budget", "The budget allows only some"),
        ({"budget": 3000, "vendors.v.trial_price": {"setup": 3500}}, None, "the budget has only $3,000"),
    ],
)
def test_what_stands_in_the_way_of_a_claim_is_named(changes, obstacle, words):
    vendor = vendor_of(claiming({"auc_gain": 0.15}), changes)
    assert vendor.claim.obstacle == obstacle and words in vendor.advice and "costs nothing" not in vendor.advice
    assert (vendor.claim.break_even or 0) <= (vendor.claim.break_even_for_all or 1)


def test_the_outcome_is_never_sent_as_a_key():
    with pytest.raises(UserError, match="'y' would tell the vendor"):
        plan(claiming({"auc_gain": 0.02}, match=["id", "y"])).trial("v", 200)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"vendors.v.claims.auc_gain": RANGE | {"high": 0.4}},
            r"auc_gain: .* AUC of 0\.\d+, so a gain of 0.4 .* past 1",
        ),
        ({"vendors.v.claims.auc_gain": 3}, "Write three points of AUC as 0.03"),
        ({"vendors.v.claims.auc_gain": -0.1}, "negative"),
        ({"vendors.v.claims": {"match": 0.5}}, "exactly one of"),
        ({"vendors.v.claims": {"error_cut": 0.1}}, "the outcome is a class, so the claim is `auc_gain`"),
        ({"vendors.v.claims.match": 0}, "matches nothing"),
        ({"vendors.v.sells": "rows"}, "a vendor of rows takes no `claims`"),
        ({"vendors.v.trial": "all"}, "`trial` needs the vendor's data"),
        ({"vendors.v.finds": 0.5}, "claims.match"),
        ({"vendors.v.match": "nobody"}, "vendors.v.match: .*nobody"),
        ({"vendors.v.current": {"feeds": "x"}}, "Give its `file`"),
        ({"models": {"today": {"decision": "x > 0"}}}, "a rule makes none"),
    ],
)
def test_a_claim_that_cannot_be_valued_is_refused(changes, message):
    with pytest.raises(UserError, match=message):
        plan(claiming({"auc_gain": 0.02}), changes)


def test_check_and_evi_know_a_claimed_vendor(tmp_path):
    path = on_disk(claiming({"auc_gain": 0.02}), tmp_path)
    assert "valued on its `claims`" in command("check", path).output
    done = command("evi", path, tmp_path / "data.csv", "--vendor", "v")
    assert done.exit_code == 2 and "only a claim" in done.output
