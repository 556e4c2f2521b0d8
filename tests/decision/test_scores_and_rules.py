"""Today's score is calibrated, today's rule is retuned, and both take vendors on top."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from worlds import kinds, lines, npvs, offered, plan, records, world

from npvplan import UserError
from npvplan.scenario import Formula

FRAME = records(months=8, each=800)


def deciding(rule, frame=FRAME, **changes):
    return plan(world(frame), {"models.today": {"decision": rule}, "vendors": None, **changes})


@pytest.mark.parametrize(
    "score", [FRAME["x"], (680 - 50 * FRAME["x"]).round(), expit(FRAME["x"] - 3), np.exp(FRAME["x"])]
)
def test_a_score_in_any_direction_and_scale_acts_like_a_model_of_what_it_ranks(score):
    changes = {"models": {"today": {"score": "score"}, "fitted": {"learner": "logistic", "features": "x"}}}
    found = npvs(plan(offered(FRAME.assign(score=score)), changes))
    assert found["today"] == pytest.approx(found["fitted"], rel=0.03)
    assert found["today+v"] == pytest.approx(found["fitted+v"], rel=0.05) and found["today+v"] < 0.85 * found["today"]


def test_a_score_of_a_quantity_and_a_grade_in_words():
    frame = FRAME.assign(guess=3 * FRAME["x"], grade=pd.cut(FRAME["x"], [-9, -1, -0.5, 0, 1, 9], labels=list("ABCDE")))
    quantity = {"costs": {"squared": 1}, "data.target": "size", "models.today": {"score": "guess"}, "discount": 0}
    assert npvs(plan(offered(frame), quantity))["today"] == pytest.approx(4800 * (1 + 1.5**2), rel=0.05)
    found = npvs(plan(offered(frame), {"models": {"today": {"score": "grade"}, "exact": {"score": "x"}}}))
    assert found["today"] == pytest.approx(found["exact"], rel=0.04)


def test_a_vendor_that_adds_nothing_to_the_score_brings_up_current():
    found = plan(offered(FRAME.assign(score=FRAME["x"] + 1.5 * FRAME["signal"])), {"models.today": {"score": "score"}})
    assert found.verdict.choice == "today" and "`current`" in found.result.vendors["v"].advice
    assert "`current`" not in plan(offered(FRAME, column="noise")).result.vendors["v"].advice


@pytest.mark.parametrize(("fitted_on", "warns"), [(slice(3200), True), (slice(None), True), (None, False)])
def test_a_score_that_was_fitted_on_these_records_is_audited(fitted_on, warns):
    seen, columns = records(1, each=800) if fitted_on is None else FRAME[fitted_on], ["x", "noise", "amount"]
    forest = RandomForestClassifier(30, min_samples_leaf=5, random_state=0).fit(seen[columns], seen["y"])
    scenario = offered(FRAME.assign(score=forest.predict_proba(FRAME[columns])[:, 1]))
    found = plan(scenario, {"models.today": {"score": "score"}})
    assert ("fitted_score" in kinds(found)) == warns == ("may have been fitted" in found.verdict.reason)
    assert "fitted_score" not in kinds(found.what_if({"data.known_in_time": "score"}))


def test_moving_the_cut_off_is_free_so_nothing_is_built():
    found = deciding("x > 2.5", **{"models.new": {"learner": "logistic", "build": 2000}})
    assert (found.verdict.choice, found.verdict.call) == ("today-retuned", "clear")
    assert f"The rule becomes: {found.verdict.rule}." in repr(found) and found.verdict.rule.startswith("x > -0.")


@pytest.mark.parametrize(
    ("rule", "flags"),
    [
        ("x > 2", lambda frame, cut: frame["x"] > cut),
        ("-2 >= -x", lambda frame, cut: frame["x"] > cut),
        ("kind == 'a' or x > cut", lambda frame, cut: (frame["kind"] == "a") | (frame["x"] > cut)),
    ],
)
def test_each_batch_takes_the_cut_off_that_a_naive_search_of_its_past_finds(rule, flags):
    frame = records(months=5, each=60).assign(x=lambda table: table["x"].round(1))
    month = frame["when"].dt.month

    def cost(rows, cut):
        return np.where(flags(rows, cut), 10 * (1 - rows["y"]), (50 + rows["amount"] / 7) * rows["y"]).sum()

    changes = {"assume": {"cut": 2}, "costs.false_negative": "50 + amount / 7"}
    found = [period.misprediction for period in lines(deciding(rule, frame, **changes))["today-retuned"].periods]
    for batch, mistakes in zip((3, 4, 5), found, strict=True):
        past = {cut: cost(frame[month < batch], cut) for cut in np.arange(-4.05, 4, 0.1)}
        best = [cut for cut in past if past[cut] <= min(past.values()) + 1e-9]
        assert any(mistakes == pytest.approx(cost(frame[month == batch], cut)) for cut in best)


def test_two_cut_offs_are_found_exactly_where_the_outcome_turns():
    score = np.random.default_rng(0).integers(500, 800, len(FRAME))
    frame = FRAME.assign(score=score, y=np.select([score < 560, score <= 700], ["bad", "mixed"], "good"))
    wrong = {"deny": "bad", "review": "mixed", "accept": "good"}
    costs = {"actions": {a: {y: 10 * (y != right) for y in wrong.values()} for a, right in wrong.items()}}
    found = deciding("'deny' if score < 600 else 'review' if score <= 650 else 'accept'", frame, costs=costs)
    assert found.verdict.rule == "'deny' if score < 560 else 'review' if score <= 700 else 'accept'"
    assert npvs(found)["today-retuned"] == 0


def test_a_retuned_rule_keeps_to_the_floors_and_the_capacity():
    assert lines(deciding("x > 2", require={"precision": 0.5}))["today-retuned"].precision == pytest.approx(
        0.5, abs=0.04
    )
    capped = deciding("x > 2", capacity=80)
    assert float(capped.verdict.rule.split()[-1]) == pytest.approx(FRAME["x"].quantile(0.9), abs=0.05)


def test_a_new_cut_off_that_leads_to_a_blank_falls_back_on_todays_action():
    frame = FRAME.assign(other=FRAME["noise"].where(FRAME["x"] <= -2))
    assert npvs(found := deciding("x > -2 or other > 9", frame))["today-retuned"] <= npvs(found)["today"] * 1.01


@pytest.mark.parametrize("rule", ["kind == 'a'", "x > noise", "when > '2023-05-01'", "1"])
def test_a_rule_with_no_cut_off_has_no_retuned_rival(rule):
    assert "today-retuned" not in npvs(deciding(rule)) and not Formula.parse(rule).with_cut_offs_named({})[1]


def test_a_users_own_model_keeps_the_name_of_the_rival():
    found = deciding("x > 2", **{"models.today-retuned": {"decision": "x > 2"}})
    assert npvs(found)["today-retuned"] == npvs(found)["today"]


def test_a_vendor_on_a_retuned_rule_gets_no_credit_for_acting_by_each_records_costs():
    changes = {"models.today": {"decision": "x > 2"}, "costs.false_negative": "amount * amount / 300"}
    useful, noise = (plan(offered(FRAME, column=c, price={"each": 0.01}), changes) for c in ("signal", "noise"))
    assert (useful.verdict.choice, noise.verdict.choice) == ("today-retuned+v", "today-retuned")
    assert noise.advisor.pricings["v"].worth < 0.02 * npvs(noise)["today-retuned"]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"score": "scor"}, "models.today.score: .* no column named 'scor'"),
        ({"score": "y"}, "is the target"),
        ({"score": "x", "learner": "tree"}, "only one of them"),
        ({"score": "x", "features": ["kind"]}, "a `score` is only calibrated. Remove `features`"),
    ],
)
def test_mistakes_in_a_score(model, message):
    with pytest.raises(UserError, match=message):
        plan(offered(FRAME), {"models.today": model})


@pytest.mark.parametrize("code", [9999, 0, -1])
def test_a_code_for_no_score_counts_as_a_blank(code):
    score, none = (680 - 50 * FRAME["x"]).round(), FRAME.index % 50 == 0
    coded, blank = (offered(FRAME.assign(score=score.mask(none, value))) for value in (code, np.nan))
    assert npvs(plan(coded, {"models.today": {"score": "score"}})) == npvs(
        plan(blank, {"models.today": {"score": "score"}})
    )


def test_a_challenger_that_ran_in_shadow_for_a_while_gets_no_clear_no():
    frame = FRAME.assign(shadow=(FRAME["x"] + 1.5 * FRAME["signal"]).where(FRAME["when"] >= "2023-08-01"))
    found = plan(
        world(frame), {"models": {"today": {"score": "x"}, "new": {"score": "shadow", "build": 500}}, "vendors": None}
    )
    assert found.verdict.call == "close"
    assert "Only 12% of the records have a value for the new score" in found.verdict.reason


def test_a_score_meets_a_floor_that_lies_where_its_curve_is_flat():
    rng = np.random.default_rng(0)
    for seed in range(4):
        frame = records(seed, months=12, each=500)
        frame["y"] = (rng.random(len(frame)) < np.where(frame["x"] > 1, 0.7, 0.12 + 0.005 * frame["x"])).astype(int)
        line = lines(plan(world(frame), {"models.today": {"score": "x"}, "vendors": None, "require": {"recall": 0.75}}))
        assert line["today"].recall == pytest.approx(0.75, abs=0.03)


def test_a_vendor_that_no_model_can_use_is_not_refused_in_silence():
    gaps = {"sells": "missing_values", "columns": "noise"}
    changes = {"models.today": {"score": "x"}, "data.features": "noise", "vendors.v": gaps}
    found = plan(offered(FRAME.assign(noise=FRAME["noise"].mask(FRAME.index % 3 == 0))), changes)
    assert found.verdict.call == "close" and "No model can use what v sells" in found.verdict.reason


def test_retuning_passes_over_warm_up_records_that_have_no_action_or_no_cost():
    in_january = FRAME["when"] < "2023-02-01"
    holed = FRAME.assign(x=FRAME["x"].mask(in_january & (FRAME["kind"] == "a")))
    holed["amount"] = FRAME["amount"].mask(in_january & (FRAME["kind"] != "a"))
    found = deciding("x > 2", holed, **{"costs.false_negative": "amount"})
    without = deciding("x > 2", FRAME[~in_january], **{"costs.false_negative": "amount", "data.warm_up": 1})
    assert npvs(found) == npvs(without)
