"""A vendor that we already buy from: renew, cut down, switch, add or cancel."""

from itertools import product

import numpy as np
import pytest
from worlds import changed, lines, monthly_by_hand, npvs, offered, plan, records

from npvplan import UserError
from npvplan.ledger.ledger import merged
from npvplan.report.wording.brief import brief_sections

FRAME = records(months=8, each=800).assign(score=lambda table: table["x"] + 1.5 * table["signal"])


def by_hand(now=None, renewal=9, ends_in=2, **top):
    current = {"price": {"each": 5} | (now or {}), "ends_in": ends_in}
    price = renewal if isinstance(renewal, dict | None) else {"each": renewal}
    return monthly_by_hand(vendor={"current": current, "price": price}, **{"horizon": 6} | top)


def lender(frame=FRAME, **vendor):
    """Today's score is built on the bureau's `signal`."""
    bureau = {"sells": "features", "columns": "signal", "current": {"price": {"each": 0.5}, "ends_in": 3}} | vendor
    return offered(frame) | {"horizon": 24, "models": {"today": {"score": "score"}}, "vendors": {"bureau": bureau}}


def events(found):
    return [
        (event.period, event.kind, event.subject) for event in found.advisor.roadmap.events if event.kind != "switch"
    ]


def test_a_renewal_that_costs_more_than_it_saves_is_cancelled_when_the_contract_ends():
    found = plan(by_hand())
    spent = {name: [p.misprediction + p.data for p in line.periods] for name, line in lines(found).items()}
    assert spent["today"] == pytest.approx([5000] * 2 + [8000] * 4)
    assert spent["today+v"] == pytest.approx([5000] * 2 + [9000] * 4)
    assert (found.advisor.setting.baseline, found.verdict.choice, found.verdict.gain) == ("today+v", "today", 4000)
    assert found.story.decision == "Keep today's model and cancel v when its contract ends." and events(found) == [
        (2, "leave", "v")
    ]
    vendor = found.result.vendors["v"]
    assert (vendor.status, vendor.walk_away, vendor.worth) == ("cancel", pytest.approx(8), pytest.approx(4 * 8000))
    assert 7 < vendor.safe_price < 8 and found.negotiate("v").break_even_discount == pytest.approx(1 / 9, abs=1e-6)
    assert found.result.roadmap.npv_cost == pytest.approx(npvs(found)["today"])


def test_the_renewal_is_by_default_at_the_current_price_and_setup_is_sunk():
    found = plan(by_hand({"setup": 9000, "history": 9000, "lead_time": 3, "minimum": 5500}, renewal=None))
    assert (found.verdict.choice, found.result.vendors["v"].status) == ("today+v", "renew")
    assert npvs(found)["today+v"] == 6 * 5500 and events(found) == [(2, "renew", "v")]
    assert npvs(found.what_if({"vendors.v.price.each": 1}))["today+v"] == 6 * 5500


@pytest.mark.parametrize(("ends_in", "licences"), [(3, 0), (12, 1), (15, 1), (24, 2)])
def test_every_strategy_owes_the_current_contract_but_not_a_licence_that_is_already_paid(ends_in, licences):
    found = plan(by_hand({"licence": 1200, "exit": 70}, ends_in=ends_in, horizon=30))
    owed = 5000 * ends_in + 1200 * licences
    assert lines(found)["always-pass"].cost.data == lines(found)["today"].cost.data == pytest.approx(owed + 70)
    assert lines(found)["today+v"].cost.data == pytest.approx(owed + 9000 * (30 - ends_in))


def test_a_contract_that_outlasts_the_plan_leaves_nothing_to_decide():
    result = plan(by_hand(ends_in=8)).result
    assert (result.verdict.choice, result.vendors["v"].status, result.vendors["v"].walk_away) == (
        "today+v",
        "untested",
        None,
    )
    assert result.roadmap.npv_cost == 30_000 and "`horizon`" in result.vendors["v"].advice


def test_the_vendor_behind_todays_score_is_valued_by_what_is_lost_without_it():
    found = plan(lender(), {"models.plain": {"learner": "logistic", "features": ["x", "score"]}})
    assert {"today", "today+bureau:targeted"}.isdisjoint(npvs(found)) and "plain+bureau:targeted" in npvs(found)
    assert found.result.vendors["bureau"].status == "renew" and found.result.vendors["bureau"].against == "plain"
    alone = plan(offered(FRAME), {"data.features": "x", "horizon": 24})
    assert lines(found)["plain"].periods[-1].misprediction == lines(alone)["today"].periods[-1].misprediction


@pytest.mark.parametrize(
    ("renewal", "challenger", "choice", "status"),
    [
        (0.2, None, "today+bureau", "renew"),
        (3, None, "plain+bureau:targeted", "renew"),
        (90, None, "plain", "cancel"),
        (2.5, "copy", "plain+other", "cancel"),
        (0.2, "noise", "today+bureau+other", "renew"),
    ],
    ids=["renew", "cut down", "cancel", "switch", "add"],
)
def test_the_five_answers(renewal, challenger, choice, status):
    frame = FRAME.assign(copy=FRAME["signal"], noise=FRAME["noise"] + 1.5 * FRAME["y"])
    changes = {"models.plain": {"learner": "logistic", "features": "x", "build": 1000}}
    if challenger:
        changes["vendors.other"] = {"sells": "features", "columns": challenger, "buy": "all", "price": {"each": 0.1}}
    found = plan(lender(frame, price={"each": renewal}, explore=0.02), changes)
    assert (found.verdict.choice, found.result.vendors["bureau"].status) == (choice, status)
    assert found.result.roadmap.steps[-1].strategy == choice and brief_sections(found.negotiate("bureau"))


def test_an_incumbent_is_not_cancelled_on_a_lead_that_luck_explains():
    found = plan(lender(), {"models.plain": {"learner": "logistic", "features": "x"}, "vendors.bureau.buy": "all"})
    vendor = found.result.vendors["bureau"]
    dearer = found.what_if({"vendors.bureau.price.each": 1.02 * vendor.walk_away})
    assert (dearer.verdict.lowest, dearer.verdict.call) == ("plain", "close") and "bureau" in dearer.verdict.choice
    assert "too thin to cancel" in dearer.result.vendors["bureau"].advice and vendor.safe_price < vendor.walk_away


@pytest.mark.parametrize("declared", ["declined", None])
def test_a_valuable_incumbent_is_kept_where_declined_applicants_have_no_outcome(declared):
    declined = FRAME["score"] > 0
    scenario = lender(FRAME.assign(y=FRAME["y"].mask(declined)), price={"each": 2})
    found = plan(scenario, {"models.today": {"decision": "score > 0"}, "data.blank_outcomes": declared})
    vendor = found.result.vendors["bureau"]
    assert (vendor.status, vendor.chosen, vendor.walk_away, found.verdict.call) == ("untested", True, None, "close")
    assert lines(found)["always-pass"].gain > 0 and lines(found)["always-pass"].exclusions == ["drops_untested"]
    assert all("bureau" in step.strategy for step in found.result.roadmap.steps)
    assert lines(found)["today+bureau"].bought["bureau"] == pytest.approx(24 * 800, rel=0.03)
    assert "most to pay" not in str(brief_sections(found.negotiate("bureau")))
    assert bool(found.verdict.readings) == (declared is None)


def test_an_incumbent_whose_data_covers_too_few_records_is_kept():
    few = np.arange(len(FRAME)) % 100 == 0
    scenario = offered(FRAME, few, "noise", trial={"share": "1%"}, current={"price": {"each": 3}}, price=None)
    result = plan(scenario).result
    assert (result.verdict.choice, result.verdict.call, result.vendors["v"].status) == ("today+v", "close", "untested")


@pytest.mark.parametrize("seed", range(8))
def test_the_roadmap_is_the_cheapest_of_all_sequences(seed):
    rng = np.random.default_rng(seed)
    now = {"exit": int(rng.integers(2) * 4000), "licence": 500}
    renewal = {
        "each": int(rng.integers(2, 7)),
        "minimum": 4000,
        "term": int(rng.integers(3)),
        "exit": 300,
        "rises": 0.1,
    }
    volume = rng.choice([100, 3000], 6).tolist()
    found = plan(by_hand(now, renewal, ends_in := int(rng.integers(3)), volume=volume, free_rivals=False, discount=0.1))
    ledger = found.advisor.router.ledger
    allowed = found.advisor.router._allowed(None, 0, found.advisor.router.keeping_choice(None))
    routes = (
        merged(list(enumerate([ledger.grid.baseline] * ends_in + list(rest))))
        for rest in product(allowed, repeat=6 - ends_in)
    )
    assert found.advisor.roadmap.npv_cost == pytest.approx(min(ledger.account_of(steps).npv_cost for steps in routes))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vendors.bureau.current.feeds": "scor"}, "current.feeds: .* no column named 'scor'. Did you mean 'score'"),
        ({"models.today": {"decision": "score > 0 or x > 2"}}, "`feeds` is missing, and today's rule reads several"),
        ({"vendors.bureau.current.feeds": "y"}, "is the target"),
        ({"vendors.bureau.enabled": False}, "part of the baseline"),
        (
            {"vendors.bureau.columns": None, "vendors.bureau.current.feeds": []},
            "nothing says what this vendor supplies",
        ),
    ],
)
def test_mistakes_in_a_current_contract(changes, message):
    with pytest.raises(UserError, match=message):
        plan(changed(lender(), changes))


def test_a_column_derived_from_a_fed_one_is_fed_too():
    changes = {"data.derive": {"high": "score > 1"}, "models.plain": {"learner": "logistic", "features": ["x", "high"]}}
    found = plan(lender(columns=None), changes)
    assert npvs(found)["plain"] > npvs(found)["plain+bureau"]
    without = found.what_if({"models.plain.features": "x"})
    assert lines(found)["plain"].periods[-1] == lines(without)["plain"].periods[-1]


@pytest.mark.parametrize("today", [{"decision": "score > 0"}, {"score": "score"}])
def test_an_incumbent_is_not_cancelled_on_a_file_of_approved_records_alone(today):
    changes = {"models": {"today": today, "plain": {"learner": "logistic", "features": "x"}}}
    found = plan(lender(FRAME.query("score <= 0"), price={"each": 2}), changes)
    assert (found.verdict.call, found.result.vendors["bureau"].is_kept_untested) == ("close", True)
    assert "only the records that today's decision approved" in found.verdict.reason
    assert "bureau" in found.what_if({"data.blank_outcomes": "declined"}).verdict.choice
    assert "bureau" not in found.what_if({"data.blank_outcomes": "unknown"}).verdict.choice


def test_a_contract_that_ends_before_the_new_model_is_ready_is_renewed_until_then():
    changes = {"models.new": {"learner": "logistic", "lead_time": 4}, "models.today.running": 900, "free_rivals": False}
    found = plan(by_hand(renewal={"each": 9, "licence": 100}, horizon=20), changes)
    vendor = found.result.vendors["v"]
    assert (
        found.story.decision == "Switch to the new model and cancel v after renewing it until the new model is ready."
    )
    assert vendor.advice.startswith("Renew for as short a term") and found.counter_offer("v").offered
    assert lines(found)["new"].cost.data == 2 * 5000 + 2 * 9000 + 100 and not found.verdict.unused_periods
    tied = npvs(found.what_if({"vendors.v.price.each": vendor.walk_away}))
    assert tied["new+v"] == pytest.approx(tied["new"]) and vendor.walk_away == pytest.approx(8 - 100 / 16_000)


def test_our_columns_that_an_incumbents_file_holds_too_are_lost_with_it():
    found = plan(offered(FRAME, current={"price": {"each": 0.5}}), {"data.features": ["x", "signal"]})
    assert (
        found.verdict.choice == "today+v"
        and npvs(found)["today"] == npvs(plan(offered(FRAME), {"data.features": "x"}))["today"]
    )


def test_an_incumbent_whose_few_matches_may_be_a_sample_is_kept_until_the_trial_is_declared():
    found = plan(offered(FRAME, np.arange(len(FRAME)) % 10 == 0, current={"price": {"each": 0.5}}))
    assert found.result.vendors["v"].is_kept_untested and found.verdict.call == "close"
    assert found.what_if({"vendors.v.trial": "all"}).result.vendors["v"].status == "cancel"
    assert found.what_if({"vendors.v.trial": {"share": "10%"}}).result.vendors["v"].status == "renew"
