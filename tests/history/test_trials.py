"""A trial on some of the records is measured on those, and stands for all of them."""

import numpy as np
import pandas as pd
import pytest
from spies import raw_spy
from worlds import changed, command, kinds, lines, monthly_by_hand, npvs, offered, on_disk, plan, records

from npvplan import UserError

FRAME = records(months=12, each=500)
DRAW = np.random.default_rng(1).random(len(FRAME))
FIFTH, MONTH = DRAW < 0.2, FRAME["when"].dt.month.to_numpy()
BY_OUTCOME = (FRAME["y"] == 1).to_numpy() | (DRAW < 0.1)


def listing(sent, **columns):
    return {"file": FRAME.loc[sent, ["id"]].assign(**columns)}


def worth(found, vendor="v"):
    return found.advisor.pricings[vendor].worth


def a_quarter_by_hand(**vendor):
    scenario = monthly_by_hand(vendor={"match": "id", "price": {"each": 3}} | vendor)
    frame = scenario["data"]["file"]
    sent = frame[(frame.index // 5) % 4 == 0] if vendor.get("trial") == "all" else frame.sample(1000, random_state=0)
    return changed(scenario, {"vendors.v.file": sent[["id", "truth"]]})


def test_a_quarter_that_is_a_sample_is_billed_and_gains_for_all():
    found = plan(a_quarter_by_hand(trial={"share": "25%"}))
    line = lines(found)["today+v"]
    assert (line.bought["v"], line.cost.misprediction, line.gain) == pytest.approx((3000, 0, 3 * 5000), abs=1e-6)
    assert (found.verdict.choice, found.verdict.call, found.result.vendors["v"].match_rate) == ("today+v", "clear", 1)


def test_a_quarter_that_is_all_the_vendor_has_loses():
    found = plan(a_quarter_by_hand(trial="all"))
    line = lines(found)["today+v"]
    assert (line.cost.misprediction, line.gain) == pytest.approx((3 * 6000, 3 * -1000))
    assert (found.verdict.choice, found.verdict.call, found.result.vendors["v"].match_rate) == ("today", "clear", 0.25)


def test_a_quarter_that_is_not_declared_gives_both_answers():
    found = plan(a_quarter_by_hand())
    (reading,) = found.verdict.readings
    assert (found.verdict.choice, found.verdict.call, found.result.vendors["v"].status) == (
        "today",
        "close",
        "untested",
    )
    assert (reading.key, reading.value, reading.choice) == ("vendors.v.trial", "{share: 25%}", "today+v")
    assert reading.gain == pytest.approx(3 * 5000)
    assert all(part in found.verdict.reason for part in ("buy nothing", "buy v for every record", "`vendors.v.trial`"))
    assert found.negotiate("v").readings[0] in found.verdict.reason


def test_the_forms_of_a_trial_agree():
    frame = FRAME.assign(tested=FIFTH.astype(int))
    forms = [{"sent": "tested == 1"}, listing(FIFTH), listing(FIFTH, chance=0.2), {"share": FIFTH.mean()}]
    first, *others = (npvs(plan(offered(frame, FIFTH, trial=form))) for form in forms)
    from_our_table = {"sells": "features", "columns": "signal", "buy": "all", "price": {"each": 0.5}, "trial": forms[0]}
    others.append(npvs(plan(offered(frame), {"vendors.v": from_our_table})))
    assert all(other == pytest.approx(first) for other in others)


@pytest.mark.parametrize(
    ("sent", "cross_fitted"),
    [(FIFTH, False), (MONTH >= 10, False), (MONTH <= 2, True), (MONTH == 12, True), (BY_OUTCOME, False)],
    ids=["a fifth", "the last quarter", "the warm-up", "the last month", "by outcome"],
)
def test_a_trial_gives_about_the_worth_of_the_whole_file(sent, cross_fitted):
    whole, found = plan(offered(FRAME)), plan(offered(FRAME, sent, trial=listing(sent)))
    line, coverage = lines(found)["today+v"], found.result.vendors["v"].coverage
    assert worth(found) == pytest.approx(worth(whole), rel=0.3) and line.bought == lines(whole)["today+v"].bought
    assert np.ptp(line.interval) > np.ptp(lines(whole)["today+v"].interval)
    assert line.cross_fitted == coverage.cross_fitted == ("cross_fitted" in kinds(found)) == cross_fitted
    assert coverage.records == sent.sum() and npvs(found)["today"] == npvs(whole)["today"]


@pytest.mark.parametrize(
    "changes",
    [
        {"costs": {"squared": 1}, "data.target": "size", "models.today.learner": "linear"},
        {"costs": {"over": 1, "under": 4}, "data.target": "size", "models.today.learner": "linear"},
        {"costs": {"actions": {"keep": {"0": 0, "1": 50}, "check": {"0": 4, "1": 15}, "drop": {"0": 12, "1": 0}}}},
        {"costs.false_negative": "amount / 2 * (1 + period / 10)"},
        {"capacity": 100},
        {"require": {"recall": 0.9}},
        {"models.today.cost_sensitive": "weights"},
        {"vendors.v.buy": "targeted"},
        {"horizon": 24, "data.label_delay": "20 days", "data.together": "amount", "models.today.window": 3},
    ],
    ids=["squared", "over and under", "actions", "by period", "capacity", "floors", "weights", "targeted", "projected"],
)
@pytest.mark.parametrize("sent", [DRAW < 0.4, MONTH <= 3], ids=["walking forward", "cross-fitted"])
def test_every_form_of_costs_and_way_of_buying(changes, sent):
    changes = changes | {"data.report_by": "kind", "data.warm_up": 3}
    whole, found = plan(offered(FRAME), changes), plan(offered(FRAME, sent, trial=listing(sent)), changes)
    assert worth(found) == pytest.approx(worth(whole), rel=0.3)
    best = found.result.strategy(found.result.vendors["v"].best)
    groups = [group for group in found.result.groups if group.strategy == best.id]
    assert sum(group.misprediction for group in groups) == pytest.approx(best.cost.misprediction, rel=0.02)
    assert sum(group.bought for group in groups) == pytest.approx(best.bought["v"])


def test_a_trial_of_missing_values_and_a_bill_per_hit():
    rng = np.random.default_rng(2)
    ours = FRAME.assign(signal=FRAME["signal"].mask(rng.random(len(FRAME)) < 0.5))
    found_by_vendor, worths = rng.random(len(FRAME)) < 0.8, []
    changes = {"data.file": ours, "data.features": ["x", "signal"], "vendors.v.price.per": "hit"}
    for sent in ((third == DRAW * 3 // 1) for third in range(3)):
        found = plan(offered(FRAME, found_by_vendor & sent, sells="missing_values", trial=listing(sent)), changes)
        rate = found.result.vendors["v"].match_rate
        assert rate == pytest.approx(0.8, abs=0.04)
        assert lines(found)["today+v"].bought["v"] == pytest.approx(rate * ours["signal"][MONTH > 2].isna().sum())
        worths.append(worth(found))
    whole = plan(offered(FRAME, found_by_vendor, sells="missing_values"), changes)
    assert np.mean(worths) == pytest.approx(worth(whole), rel=0.25)


def test_a_record_that_was_not_sent_enters_no_fit_with_the_vendor_and_both_layers_get_the_same_rows(fits):
    plan(
        offered(FRAME, BY_OUTCOME, trial=listing(BY_OUTCOME)), {"models.today.learner": raw_spy(), "data.features": "x"}
    )
    layers = [fit for fit in fits if len(fit[0].columns) > 1]
    rich, control = ([fit for fit in layers if ("signal" in fit[0]) is has] for has in (True, False))
    assert len(rich) == 10 and not any(inputs["signal"].isna().any() for inputs, _, _ in rich)
    assert sorted(inputs["x"].sum() for inputs, _, _ in rich) == sorted(inputs["x"].sum() for inputs, _, _ in control)
    _, labels, weight = min(rich, key=lambda fit: len(fit[1]))
    assert np.average(labels, weights=weight) == pytest.approx(FRAME["y"][MONTH <= 2].mean())


@pytest.mark.parametrize("trial", ["listed", "with chances", "a share", "not declared"])
def test_noise_is_not_bought_from_all_the_positives_and_a_tenth_of_the_rest(trial):
    forms = {
        "listed": listing(BY_OUTCOME),
        "with chances": listing(BY_OUTCOME, chance=np.where(FRAME["y"][BY_OUTCOME], 1, 0.1)),
        "a share": {"share": "40%"},
    }
    found = plan(offered(FRAME, BY_OUTCOME, "noise", trial=forms.get(trial), price={"each": 0.01}))
    assert found.verdict.choice == "today" and worth(found) < 0.03 * npvs(found)["today"]


def test_chances_undo_a_sample_that_favours_some_records():
    chance = np.where(np.abs(FRAME["x"]) > 1, 0.9, 0.15)
    sent = chance > DRAW
    unweighted = plan(
        offered(FRAME.assign(far=np.abs(FRAME["x"])), sent, trial=listing(sent)), {"data.features": ["x", "far"]}
    )
    weighted = unweighted.what_if({"vendors.v.trial": listing(sent, chance=chance[sent])})
    assert "unlike_the_rest" in kinds(unweighted) - kinds(weighted) and unweighted.verdict.call == "close"
    scored = weighted.advisor.backtest.decisions[weighted.advisor.pricings["v"].best].spec.history
    far = scored.records.features["far"][scored.timeline.scored_rows] > 1
    assert np.average(far, weights=scored.scored_weight) == pytest.approx((FRAME["x"].abs() > 1).mean(), abs=0.03)


@pytest.mark.parametrize(
    "sent", [DRAW < 0.001, DRAW < 0.01, FIFTH, DRAW < 0.45, MONTH == 1, MONTH == 7, MONTH % 6 == 0]
)
def test_a_valuable_vendor_with_an_undeclared_trial_never_gets_a_clear_no(sent):
    verdict = plan(offered(FRAME, sent, price={"each": 1})).verdict
    assert verdict.choice == "today+v" or verdict.call == "close"


def test_a_poor_vendor_of_noise_is_refused_without_a_second_reading():
    found = plan(offered(FRAME, FIFTH, "noise"))
    assert (found.verdict.choice, found.verdict.call, found.verdict.readings) == ("today", "clear", [])


def test_matches_that_stop_early_have_two_readings():
    found = plan(offered(FRAME, MONTH <= 4, price={"each": 1}))
    assert (found.verdict.choice, found.result.vendors["v"].coverage.last) == ("today+v", "Apr 2023")
    assert [(reading.value, reading.choice) for reading in found.verdict.readings] == [("all", "today")]


def test_a_trial_that_is_too_small_for_the_learner_cannot_refuse_a_vendor():
    sent = DRAW < 0.04
    found = plan(offered(FRAME, sent, "noise", trial=listing(sent)), {"models.today.learner": "boosting"})
    assert (found.verdict.choice, found.verdict.call, found.result.vendors["v"].status) == (
        "today",
        "close",
        "untested",
    )
    assert "too small for today" in found.verdict.reason and "No evidence" not in found.result.vendors["v"].advice
    assert found.what_if({"vendors.v.price.each": 500}).verdict.call == "clear"


@pytest.mark.parametrize(("second", "together"), [(DRAW > 0.5, False), (DRAW < 0.3, True), (MONTH % 2 == 0, True)])
def test_two_trials_are_combined_only_where_they_overlap(second, together):
    frame, first = FRAME.assign(more=FRAME["x"]), DRAW < 0.5
    other = offered(frame, second, "more", trial=listing(second), price={"each": 0.1})["vendors"]["v"]
    changes = {"vendors.w": other, "data.features": "kind", "vendors.v.price.each": 0.1}
    found = plan(offered(frame, first, trial=listing(first)), changes)
    assert ("today+v+w" in lines(found), "trials_apart" in kinds(found)) == (together, not together)
    assert (found.verdict.choice, found.verdict.call) == (("today+v+w", "clear") if together else ("today+v", "close"))


def test_the_brief_values_the_columns_of_a_trial():
    theirs = FRAME.loc[FIFTH, ["id", "signal", "noise"]]
    found = plan(offered(FRAME, file=theirs, trial=listing(FIFTH)))
    useful, useless = found.negotiate("v").columns
    assert useful.column == "signal" and useful.alone == pytest.approx(worth(found), rel=0.15)
    assert useless.interval[0] < 0 < useless.interval[1]


@pytest.mark.parametrize(
    ("trial", "message"),
    [
        ({"file": pd.DataFrame({"id": ["r0-1", "nobody"]})}, r"trial.file: .*1 of the 2 keys are not in .*'nobody'"),
        ({"file": pd.DataFrame({"key": ["r0-1"]})}, "must name the records by 'id'"),
        (listing(FIFTH, chance=20), "`chance` must be above 0, and at most 1"),
        ({"sent": "amount < 0"}, "trial.sent: this trial sends nothing"),
        ({"sent": "tested == 1"}, "trial.sent: .* no column named 'tested'"),
        ({"share": 0}, "this trial sends nothing"),
        ({"share": "5%"}, "matches 20% of the records, far more than the 5% that were sent"),
        ({"sent": "y == 1"}, "2 or more of each common outcome"),
        (listing(~FIFTH), "none of the .* records that this trial sent has a match"),
        ({"shares": 0.2}, "no key named 'shares' here. Did you mean 'share'"),
        ({"share": 0.2, "sent": "amount > 0"}, "exactly one of"),
        ("some", "a trial is `all`"),
    ],
)
def test_a_trial_that_cannot_be_right_is_refused(trial, message):
    with pytest.raises(UserError, match=message):
        plan(offered(FRAME, FIFTH, trial=trial))


@pytest.mark.parametrize("seed", range(6))
def test_an_unlucky_sample_of_a_vendor_with_a_signal_gives_no_clear_no_unless_the_price_is_out_of_reach(seed):
    frame = records(seed, months=12, each=500)
    found = plan(offered(frame, DRAW < 0.06, price={"each": 1.5}))
    assert (found.verdict.choice, found.verdict.call) == ("today", "close")
    assert found.what_if({"vendors.v.price.each": 30}).verdict.call == "clear"


@pytest.mark.parametrize(
    ("largest", "changes", "column"),
    [
        ((FRAME["y"] == 1) & (FRAME["amount"] > 160), {"costs.false_negative": "amount"}, "amount"),
        (
            FRAME["size"] > 13.5,
            {"costs": {"squared": 1}, "data.target": "size", "models.today.learner": "linear"},
            "size",
        ),
    ],
)
def test_a_trial_that_holds_all_the_largest_losses_is_unlike_the_rest(largest, changes, column):
    found, fair = (plan(offered(FRAME, sent, trial=listing(sent)), changes) for sent in (FIFTH | largest, FIFTH))
    assert found.verdict.call == "close" and f"differ from the rest in {column!r}" in found.verdict.reason
    assert "unlike_the_rest" not in kinds(fair)


def test_a_trial_of_records_that_have_no_outcome_yet_says_so():
    frame = FRAME.assign(y=FRAME["y"].mask(MONTH > 10))
    with pytest.raises(UserError, match="from Nov 2023 on do not count, since their outcomes are not all in"):
        plan(offered(frame, MONTH == 12))


@pytest.mark.parametrize("today", [{"learner": "logistic"}, {"score": "x"}])
def test_todays_look_ups_are_ranked_from_the_records_that_were_sent(today, tmp_path):
    def ranked(sent, column):
        trial = {"sent": "picked == 1"}
        scenario = offered(FRAME.assign(picked=sent * 1), sent, column, trial=trial) | {"models": {"today": today}}
        done = command("evi", on_disk(scenario, tmp_path), tmp_path / "today.csv", "--vendor", "v", "--out", out)
        assert done.exit_code == 0, done.output
        return pd.read_csv(out)

    out = tmp_path / "ranked.csv"
    records(9, months=1)[["id", "when", "x", "kind"]].to_csv(tmp_path / "today.csv", index=False)
    whole, sampled, noise = ranked(DRAW < 2, "signal"), ranked(BY_OUTCOME, "signal"), ranked(BY_OUTCOME, "noise")
    assert sampled["gain"].mean() == pytest.approx(whole["gain"].mean(), rel=0.3)
    assert noise["gain"].mean() < 0.05 * whole["gain"].mean()
