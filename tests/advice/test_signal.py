"""The verdict's first step, and the status that each vendor gets."""

import luck
import numpy as np
import pandas as pd
import pytest
import regret
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from worlds import changed, lines, monthly_by_hand, offered, plan, records, world

from npvplan.decision.scoring import scorer

FRAME = records()


def status(found, vendor="v"):
    return found.advisor.vendor(vendor, curves=False).status


def test_the_score_is_the_log_loss_after_platt_scaling():
    rng = np.random.default_rng(0)
    x, other = rng.normal(size=(2, 3000))
    outcome, weight = (rng.random(3000) < 1 / (1 + np.exp(1 - x - other))).astype(int), rng.integers(1, 4, 3000)
    overconfident = 1 / (1 + np.exp(-2 * x))
    prediction, inputs = np.column_stack([1 - overconfident, overconfident]), np.column_stack([x, other])
    scores = scorer(prediction, outcome, other[:, None], weight, False)(prediction, outcome, other[:, None])
    platt = LogisticRegression(C=1e9, tol=1e-9).fit(inputs, outcome, weight).predict_proba(inputs)
    assert np.average(scores, weights=weight) == pytest.approx(log_loss(outcome, platt, sample_weight=weight), rel=1e-5)


def test_the_score_of_a_mean_is_the_squared_error_about_a_fitted_line():
    mean, other, error = np.random.default_rng(0).normal(size=(3, 500))
    outcome, inputs = 3 + 0.5 * mean + other + error, np.column_stack([np.ones(500), mean, other])
    score = scorer(mean[:, None], outcome, other[:, None], np.ones(500), True)
    assert score(mean[:, None], outcome, other[:, None]).sum() == pytest.approx(np.linalg.lstsq(inputs, outcome)[1][0])


@pytest.mark.parametrize(
    ("target", "costs"),
    [
        ("y", {"false_positive": 10, "false_negative": "amount"}),
        ("size", {"squared": 3}),
        ("size", {"over": 2, "under": 9}),
        ("band", {"actions": {a: {c: 20 * abs(i - j) for j, c in enumerate("lmh")} for i, a in enumerate("xyz")}}),
    ],
)
def test_under_every_form_of_costs_signal_is_bought_and_free_noise_is_not(target, costs):
    frame = FRAME.assign(band=pd.qcut(FRAME["size"], 3, labels=list("lmh")).astype(str))
    learner = "linear" if target == "size" else "logistic"
    changes = {"data.target": target, "costs": costs, "models.today": {"learner": learner}, "vendors.junk.price": None}
    found = plan(world(frame), changes | {"vendors.good.buy": "all"})
    assert (found.verdict.choice, status(found, "good"), status(found, "junk")) == ("today+good", "buy", "no_signal")


def test_a_small_trial_takes_most_of_the_gain_that_is_there():
    earned = regret.score(regret.outcomes("plain", 4, 250))
    assert earned.earned >= 0.8 and earned.buys_noise == 0


def test_noise_that_only_smooths_a_forest_is_not_bought():
    forest = {"learner": "forest", "params": {"n_estimators": 15}, "retrain_every": 3}
    changes = {"models": {"today": forest}, "vendors.noise1": None, "vendors.noise2": None, "vendors.noise0.buy": "all"}
    found = [plan(luck.noisy_world("a forest", seed, 600), changes) for seed in range(3)]
    assert {one.verdict.choice for one in found} == {"today"} and "today+noise0" in {
        one.verdict.lowest for one in found
    }


@pytest.mark.parametrize("seed", range(2))
def test_random_numbers_that_name_the_customer_are_not_bought(seed):
    changes = {"models": {"today": {"learner": "tree"}}, "vendors.noise1": None, "vendors.noise2": None}
    found = plan(luck.noisy_world("recurring customers", seed, 450), changes | {"vendors.noise0.buy": "all"})
    vendor = found.advisor.vendor("noise0")
    assert found.verdict.choice == vendor.against == "today-history" and lines(found)["today+noise0"].gain > 0
    assert vendor.status in ("no_signal", "untested") and vendor.safe_price is None
    assert "today-history" not in lines(found.what_if({"vendors.noise0.use_key": False}))


def test_a_vendor_that_informs_only_on_the_few_records_with_most_at_stake_has_a_signal():
    frame, rng = records(each=600, signal=0), np.random.default_rng(1)
    large = rng.random(len(frame)) < 0.03
    frame = frame.assign(amount=np.where(large, 300, 1), signal=np.where(large, 2.0 * frame["y"] - 1, 0))
    costs = {"false_positive": "amount", "false_negative": "3 * amount"}
    assert status(plan(offered(frame, price={"each": 0.01}), {"costs": costs})) == "buy"


def test_a_copy_of_our_own_column_has_no_signal():
    found = plan(offered(FRAME.assign(copy=FRAME["x"]), column="copy", price={}))
    assert (found.verdict.choice, found.verdict.call, status(found)) == ("today", "clear", "no_signal")


def test_a_signal_that_only_boosting_finds_needs_a_model():
    rng = np.random.default_rng(0)
    frame = FRAME.assign(y=rng.random(len(FRAME)) < 1 / (1 + np.exp(2.5 - FRAME["x"] - 1.5 * FRAME["signal"] ** 2)))
    found = plan(offered(frame))
    assert (found.verdict.choice, status(found)) == ("today", "needs_model")
    assert status(dearer := found.what_if({"vendors.v.price.each": 0.6})) == "needs_model" and dearer.fits_made == 0
    assert found.what_if({"models.new": {"learner": "boosting"}}).verdict.choice == "new+v"


def test_a_trial_too_small_to_show_a_gain_that_matters_is_untested_and_close():
    found = plan(offered(records(3, months=6, each=40, signal=0.6), price={"each": 0.05}), {"horizon": 12})
    assert (found.verdict.choice, found.verdict.call, status(found)) == ("today", "close", "untested")
    assert found.advisor.vendor("v").negotiation.walk_away is None


def test_each_refusal_names_its_real_reason():
    found = plan(monthly_by_hand(vendor={"price": {"each": 3}}, horizon=3))
    twin = {"sells": "features", "columns": "truth", "buy": "all", "price": {"each": 2}}
    cases = {
        "buy": {},
        "too_dear": {"vendors.v.price.each": 9},
        "over_budget": {"budget": 100},
        "redundant": {"vendors.other": twin},
        "later": {"vendors.v.price.lead_time": 3},
    }
    vendors = {name: found.what_if(changes).result.vendors["v"] for name, changes in cases.items()}
    assert {name: vendor.status for name, vendor in vendors.items()} == {name: name for name in cases}
    assert [round(vendor.worth) for vendor in vendors.values()] == [24_000, 24_000, 24_000, 6000, 0]
    assert len({vendor.advice.partition(".")[0] for vendor in vendors.values()}) == len(cases)
    assert vendors["over_budget"].negotiation.walk_away == pytest.approx(100 / 3000)


def test_a_model_that_only_acts_better_has_a_signal():
    models = {"today": {"learner": "logistic", "cost_sensitive": "none"}, "new": {"learner": "logistic", "build": 100}}
    assert plan(changed(world(), {"models": models, "vendors": None, "free_rivals": False})).verdict.choice == "new"


def test_all_advice_rests_on_the_same_options():
    models = {"today": {"learner": "logistic"}, "same": {"learner": "logistic", "params": {"C": 0.05}}}
    free = plan(world() | {"models": models, "vendors": {}})
    cheaper, dearer = (line.id for line in free.advisor.strategies if line.id in models)
    junk = world()["vendors"]["junk"] | {"price": {}}
    result = free.what_if({"baseline": dearer, f"models.{cheaper}.build": 0.01, "vendors": {"junk": junk}}).result
    assert result.verdict.choice == result.vendors["junk"].against == dearer != result.verdict.lowest
    assert [step.strategy for step in result.roadmap.steps] == [dearer]
    assert (result.models[cheaper].max_budget, result.models[cheaper].has_signal) == (0, False)


def test_the_history_rival_suits_an_estimator_that_refuses_negative_numbers():
    frame = luck.noisy_world("recurring customers", 0, 150)["data"]["file"].assign(x=lambda table: table["x"].abs())
    theirs = pd.DataFrame({"id": range(luck.CUSTOMERS), "number": np.arange(luck.CUSTOMERS) % 7})
    changes = {"models.today.learner": "sklearn.naive_bayes.MultinomialNB", "data.features": "x"}
    assert "today-history+v" in lines(plan(offered(frame, column="x"), changes | {"vendors.v.file": theirs}))


def test_vendors_that_are_worth_something_only_together_have_a_signal():
    frame = FRAME.assign(
        y=(FRAME["signal"] > 0.5) & (FRAME["noise"] > 0) | (FRAME["signal"] < -0.5) & (FRAME["noise"] < 0)
    )
    changes = {"models.today": {"learner": "boosting", "retrain_every": 3}, "vendors.good.buy": "all"}
    found = plan(world(frame), changes)
    assert found.verdict.choice == "today+good+junk" and status(found, "junk") == "buy"


def test_without_free_rivals_buying_on_a_recurring_key_is_a_close_call():
    theirs = pd.DataFrame({"id": range(-20, 20), "habit": range(-20, 20)})
    changes = {"free_rivals": False, "vendors.v.file": theirs}
    verdict = plan(offered(FRAME.assign(id=(4 * FRAME["signal"]).round().astype(int))), changes).verdict
    assert (verdict.choice, verdict.call) == ("today+v", "close") and "`use_key: no`" in verdict.reason


def test_noise_cannot_lift_a_strategy_over_a_floor():
    changes = {"require.recall": 0.1, "models.today.cost_sensitive": "none", "free_rivals": False}
    found = plan(offered(records(2), column="noise"), changes)
    recall = {name: line.recall for name, line in lines(found).items()}
    assert recall["today+v"] > recall["today"]
    for floor in np.arange(recall["today"] + 0.02, recall["today+v"] + 0.05, 0.002):
        eligible = {name: line.eligible for name, line in lines(found.what_if({"require.recall": floor})).items()}
        assert eligible["today"] or not eligible["today+v"]


def test_noise_gets_no_credit_for_cancelling_an_incumbent():
    old = {"sells": "features", "columns": "amount", "buy": "all", "current": {"price": {"each": 0.02}}}
    changes = {"vendors.old": old, "horizon": 12, "data.features": "x"}
    result = plan(offered(FRAME, column="noise"), changes).result
    assert result.vendors["old"].chosen and "old" in result.vendors["v"].best
