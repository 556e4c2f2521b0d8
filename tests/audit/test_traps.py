"""Traps in real exports. Each gives the result of a clean file, or a message and no clear call."""

import numpy as np
import pandas as pd
import pytest
from worlds import changed, kinds, lines, npvs, offered, plan, records, world

import npvplan
from npvplan.audit.leaks import LeakKind, gives_away
from npvplan.history.codes import special_codes

UNDATED = {"data.time": None, "data.batches": 8}


def undated(frame, changes=None):
    return plan(offered(frame), UNDATED | (changes or {}))


@pytest.mark.parametrize("ascending", [True, False])
def test_a_file_sorted_by_its_outcome_is_refused(ascending):
    with pytest.raises(npvplan.UserError, match=r"sorted by its outcome, 'y'.*shuffle: yes"):
        undated(records().sort_values("y", ascending=ascending))


def test_a_file_sorted_by_its_quantity_is_refused():
    quantity = {"data.target": "size", "costs": {"squared": 1}, "models.today.learner": "linear"}
    with pytest.raises(npvplan.UserError, match="sorted by its outcome, 'size'"):
        undated(records().sort_values("size"), quantity)


def test_shuffled_records_give_one_result_in_any_order_of_the_file():
    frame = records()
    made, by_outcome = (undated(rows, {"data.shuffle": True}) for rows in (frame, frame.sort_values("y")))
    assert npvs(made) == npvs(by_outcome)
    assert (by_outcome.verdict.choice, by_outcome.verdict.call) == ("today+v", "clear")


def test_shuffling_keeps_a_group_in_one_stretch():
    frame = records().assign(customer=lambda frame: frame.index % 400)
    history = undated(frame, {"data.shuffle": True, "data.together": "customer"}).advisor.comparison.ledger.history
    assert np.count_nonzero(np.diff(history.records.keys["customer"].cat.codes)) == 399


@pytest.mark.parametrize(
    "reorder",
    [
        lambda frame: frame.iloc[np.argsort((frame["y"] == 1) & (frame["amount"] > 110), kind="stable")],
        lambda frame: frame.sort_values("x"),
        lambda frame: frame.sort_values("signal"),
    ],
    ids=["some positives added at the end", "sorted by a predictor", "sorted by the vendor's column"],
)
def test_an_order_that_tells_the_outcome_in_part_is_no_clear_call(reorder):
    found = undated(reorder(records()))
    assert "ordered_by_outcome" in kinds(found)
    assert found.verdict.call == "close"
    assert "ordered_by_outcome" not in kinds(undated(reorder(records()), {"data.shuffle": False}))


def test_a_time_that_follows_from_the_outcome_is_no_clear_call():
    frame = records()
    frame["when"] = frame["when"].mask((frame["y"] == 1) & (frame["amount"] > 110), pd.Timestamp("2023-09-30"))
    found = plan(offered(frame))
    assert ("ordered_by_outcome" in kinds(found), found.verdict.call) == (True, "close")


@pytest.mark.parametrize(
    "late",
    [
        lambda frame: frame["amount"] * ((frame["y"] == 1) & (frame["noise"] > 0)),
        lambda frame: -frame["amount"] * ((frame["y"] == 1) & (frame["noise"] > 1)),
        lambda frame: frame["kind"].mask((frame["y"] == 1) & (frame["noise"] > 0.5), "in collection"),
        lambda frame: frame["amount"] + 500 * ((frame["y"] == 1) & (frame["noise"] > 0)),
        lambda frame: frame["amount"] * ((frame["y"] == 0) & (frame["noise"] > 0.5)),
        lambda frame: frame["amount"] * (frame["noise"] > np.where(frame["y"] == 1, 0, 2.7)),
        lambda frame: frame["kind"].mask((frame["y"] == 0) & (frame["noise"] > 0.3), "paid off"),
        lambda frame: frame["amount"].mask((frame["y"] == 0) & (frame["noise"] > 0.3)),
    ],
    ids=[
        "recovered",
        "a few negative sums",
        "one status",
        "a far tail",
        "only for the negatives",
        "with cures",
        "paid off",
        "blank",
    ],
)
def test_a_column_that_is_pure_in_part_is_no_clear_call(late):
    found = plan(offered(records().assign(late=late)), {"data.features": ["x", "late"]})
    assert ("partial_leak" in kinds(found), found.verdict.call) == (True, "close")


def test_a_column_that_holds_the_quantity_for_some_records_is_found():
    frame = records()
    settled = frame["size"].where(frame["noise"] > 0.5, 0.0)
    assert gives_away(settled, frame["size"].to_numpy(), is_quantity=True) is LeakKind.SOME_VALUES


@pytest.mark.parametrize("strength", [1, 2, 3, 4, 5])
def test_a_strong_honest_predictor_is_not_pure_in_part(strength):
    for seed in range(5):
        frame = records(seed, signal=strength)
        for column in frame["signal"], frame["signal"].clip(lower=0), frame["signal"].round(1):
            assert gives_away(column, frame["y"].to_numpy(), is_quantity=False) is None


def alerts(day_only, decisions_by_day=False, **vendor):
    """Each record is decided at 09:00. Most positives raise an alert at 17:00, which comes too late."""
    frame = records()
    day = frame["when"].dt.normalize()
    raised = frame[((frame["y"] == 1) & (frame["noise"] > -0.5)) | (frame["noise"] > 2)]
    theirs = pd.concat(
        [
            frame[["id"]].assign(at=pd.Timestamp("2022-06-01 17:00"), alerts=0),
            raised[["id"]].assign(at=day + pd.Timedelta("17h"), alerts=1),
        ]
    )
    theirs["at"] = theirs["at"].dt.normalize() if day_only else theirs["at"]
    frame["when"] = day if decisions_by_day else day + pd.Timedelta("9h")
    return plan(offered(frame, file=theirs, known_at="at", **vendor), {"data.known_in_time": ["alerts"]})


def test_a_row_dated_by_day_is_not_known_to_a_decision_within_that_day():
    timed, by_day = alerts(day_only=False), alerts(day_only=True)
    assert npvs(by_day) == npvs(timed)
    assert (timed.verdict.choice, timed.verdict.call, by_day.verdict.call) == ("today", "clear", "close")
    assert "vendors.v.same_day" in by_day.verdict.reason


@pytest.mark.parametrize("decisions_by_day", [False, True])
@pytest.mark.parametrize(("same_day", "choice"), [(False, "today"), (True, "today+v")])
def test_same_day_settles_it(same_day, choice, decisions_by_day):
    verdict = alerts(True, decisions_by_day, same_day=same_day).verdict
    assert (verdict.choice, verdict.call) == (choice, "clear")


def test_days_on_both_sides_have_two_readings():
    verdict = alerts(day_only=True, decisions_by_day=True).verdict
    assert (verdict.choice, verdict.call) == ("today+v", "close")
    assert "vendors.v.same_day" in verdict.reason


def test_a_file_made_as_of_each_decision():
    frame = records()
    theirs = frame[["id", "signal"]].assign(at=frame["when"].dt.normalize())
    with pytest.raises(npvplan.UserError, match="same_day: yes"):
        plan(offered(frame[frame["when"] > theirs["at"]], file=theirs, known_at="at"))
    assert plan(offered(frame.assign(when=theirs["at"]), file=theirs, known_at="at")).verdict.call == "clear"


def scores(size=2000):
    return np.random.default_rng(0).normal(680, 50, size).round()


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (scores(), [-9999]),
        (scores(), [-9999, -9998, 9999]),
        (scores(), [0]),
        (scores(), [-1, 999]),
        (-scores() * 10, [365243]),
        (np.arange(2000) % 4, [99]),
        (np.random.default_rng(0).lognormal(10, 1, 2000), [-999]),
        (np.random.default_rng(0).lognormal(0, 2, 2000), []),
        (np.random.default_rng(0).poisson(0.2, 2000), []),
        (np.maximum(scores() - 700, 0), []),
        (np.minimum(scores() + 250, 999), []),
        (np.arange(2000) % 2, []),
    ],
)
def test_special_codes_are_told_from_real_values(real, codes):
    assert special_codes(np.concatenate([real, np.repeat(codes, 50), [np.nan]])) == tuple(codes)


def coded(code, where=lambda frame: frame["noise"] > 1.6):
    return records().assign(signal=lambda frame: (680 + 50 * frame["signal"]).round().mask(where(frame), code))


@pytest.mark.parametrize("learner", ["logistic", "sklearn.naive_bayes.GaussianNB"])
@pytest.mark.parametrize("code", [-9999, 0, 99999999])
def test_a_special_code_is_worth_what_a_blank_is(code, learner):
    with_code, with_blank = (plan(offered(coded(one)), {"models.today.learner": learner}) for one in (code, np.nan))
    assert npvs(with_code) == pytest.approx(npvs(with_blank))
    assert kinds(with_code) - kinds(with_blank) == {"special_codes"}


def test_a_code_that_first_comes_after_the_training_is_a_blank():
    def late(frame):
        return (frame["noise"] > 1) & (frame["when"] >= "2023-08-01")

    assert npvs(plan(offered(coded(-9999, late)))) == pytest.approx(npvs(plan(offered(coded(np.nan, late)))))


def test_two_codes_keep_their_own_meanings():
    frame = coded(-9999)
    apart = frame.assign(signal=frame["signal"].mask((frame["signal"] < 0) & (frame["y"] == 1), -9998))
    one, two = (npvs(plan(offered(rows)))["today+v"] for rows in (frame, apart))
    assert two < 0.95 * one


def test_a_code_counts_in_no_aggregate():
    frame = coded(np.nan, lambda frame: frame["noise"] > 9)
    theirs = frame[["id", "signal"]]
    padded = pd.concat([theirs, theirs[::3].assign(signal=-9999)])
    assert npvs(plan(offered(frame, file=padded, aggregate="mean"))) == npvs(plan(offered(frame, aggregate="mean")))


def test_money_computed_from_a_code_is_no_clear_call():
    frame = records().assign(amount=lambda frame: frame["amount"].mask(frame["noise"] > 2, 9999))
    scenario = changed(offered(frame), {"costs.false_negative": "amount / 2"})
    found = plan(scenario)
    assert ("codes_in_money" in kinds(found), found.verdict.call) == (True, "close")
    assert plan(scenario, {"data.file": {"path": frame, "missing": []}}).verdict.call == "clear"


def test_codes_that_are_listed_as_missing_are_blanks():
    frame = coded(-7, lambda frame: frame["noise"] > 1)
    listed = offered(frame, file={"path": frame[["id", "signal"]], "missing": [-7]})
    assert npvs(plan(listed)) == npvs(plan(offered(frame.replace({"signal": {-7: np.nan}}))))


def rows_offered(theirs, changes=None):
    vendor = {"sells": "rows", "file": theirs, "amounts": [3], "price": {"each": 0.01}}
    memorising = {"models.today": {"learner": "sklearn.tree.DecisionTreeClassifier"}, "vendors": {"r": vendor}}
    return plan(world(), UNDATED | memorising | (changes or {}))


@pytest.mark.parametrize(
    ("ours", "changes"),
    [
        (lambda frame: frame, {}),
        (lambda frame: frame.assign(id="theirs"), {}),
        (lambda frame: frame.assign(x=frame["x"] + 0.01), {"data.id": "id"}),
    ],
    ids=["copied", "renamed", "restated"],
)
def test_our_own_records_among_a_vendors_rows_are_left_out(ours, changes):
    new, changes = records(seed=1), changes | {"data.features": ["x", "kind", "amount", "noise"]}
    mixed, clean = (rows_offered(rows, changes) for rows in (pd.concat([new, ours(records())]), new))
    assert npvs(mixed) == npvs(clean)
    assert kinds(mixed) - kinds(clean) == {"resold_rows"}


@pytest.mark.parametrize("features", [["kind"], ["kind", "amount"], ["x", "kind"]])
def test_rows_that_share_values_or_numbers_with_ours_by_chance_are_kept(features):
    theirs = records(seed=1).assign(id=records()["id"])
    assert "resold_rows" not in kinds(rows_offered(theirs, {"data.id": "id", "data.features": features}))


@pytest.mark.parametrize(
    "outcome", [lambda frame: frame["y"].where(frame.index % 80 == 0), lambda frame: (frame.index % 400 == 0) * 1]
)
def test_too_few_outcomes_are_no_clear_call(outcome):
    found = plan(world(records().assign(y=outcome)), {"vendors": {}})
    assert ("few_outcomes" in kinds(found), found.verdict.call) == (True, "close")


def units_by_month(found, strategy):
    comparison = found.advisor.comparison
    (one,) = (each for each in comparison.strategies if each.id == strategy)
    return comparison.ledger.account(one).bills["v"].units


@pytest.mark.parametrize("explore", [0, 0.05])
def test_targeting_stops_asking_a_vendor_that_has_stopped_matching(explore):
    frame = records(months=12)
    found = plan(offered(frame, frame["when"] < "2023-06-01", trial="all", buy="targeted", explore=explore))
    units = units_by_month(found, "today+v:targeted")
    assert units[:4].min() > 150
    assert units[4:].max() <= 400 * explore * 2


def test_targeting_asks_again_once_exploring_finds_that_the_vendor_is_back():
    frame = records(months=12)
    found = plan(offered(frame, ~frame["when"].dt.month.isin([5, 6]), trial="all", buy="targeted"))
    units = units_by_month(found, "today+v:targeted")
    assert units[3:5].max() < 40 < 150 < units[5:].min()


def test_blank_keys_are_billed_alike_for_all_and_targeted():
    frame = records()
    scenario = offered(frame, buy=["all", "targeted"], explore=1)
    found = lines(plan(scenario, {"data.file": frame.assign(id=frame["id"].where(frame.index % 2 == 0))}))
    assert found["today+v"].cost.data == pytest.approx(found["today+v:targeted"].cost.data)
    assert found["today+v"].cost.data < 200 + 0.5 * 1300


def test_our_own_records_are_known_when_they_come_back_rounded():
    theirs = pd.concat([records(seed=1), records()]).round({"x": 2})
    found = rows_offered(theirs, {"data.features": ["x", "kind", "amount"]})
    assert found.study.history.left_out.resold_rows["r"] == pytest.approx(3200, rel=0.02)


@pytest.mark.parametrize(
    ("spelt", "zone"),
    [
        (lambda day: day.dt.tz_localize("America/Chicago").map(pd.Timestamp.isoformat), None),
        (lambda day: day.dt.strftime("%Y-%m-%dT00:00:00Z"), None),
        (lambda day: day.dt.strftime("%Y-%m-%dT00:00:00Z"), "America/Chicago"),
        (lambda day: day.dt.tz_localize("Asia/Tokyo"), None),
    ],
)
def test_a_day_that_is_written_as_some_zones_midnight_is_still_a_day(spelt, zone):
    frame = records(months=4)
    day = frame["when"].dt.normalize()
    theirs = pd.concat([frame[["id"]].assign(at=at, signal=z) for at, z in ((day - pd.Timedelta("9D"), 0), (day, 1))])
    file = {"path": theirs.assign(at=spelt(theirs["at"])), **({"timezone": zone} if zone else {})}
    frame["when"] = (day + pd.Timedelta("22h")).dt.tz_localize("America/Chicago")
    for same_day in False, True:
        history = plan(offered(frame, file=file, known_at="at", same_day=same_day)).study.history
        assert set(history.lookups["v"].values["signal"]) == {same_day}


def test_a_code_that_passes_through_derive_is_no_clear_call():
    frame = records().assign(x=lambda frame: frame["x"].mask(frame["noise"] > 2, -9999))

    def findings(formula):
        return kinds(plan(offered(frame), {"data.derive": {"both": formula}, "data.features": ["both"]}))

    assert "codes_in_derive" in findings("x + amount / 100")
    assert "codes_in_derive" not in findings("0 if x == -9999 else x")


def test_other_values_under_missing_do_not_vouch_for_a_code():
    frame = records().assign(amount=lambda frame: frame["amount"].mask(frame["noise"] > 2, 9999))
    changes = {"costs.false_negative": "amount / 2", "data.file": {"path": frame, "missing": ["unknown"]}}
    assert "codes_in_money" in kinds(plan(offered(frame), changes))


def test_a_code_is_a_gap_that_a_vendor_can_fill():
    def found(code):
        frame, theirs = coded(code, lambda frame: frame["noise"] > 0), coded(0, lambda frame: frame["noise"] > 9)
        scenario = offered(frame, sells="missing_values", file=theirs[["id", "signal"]])
        return plan(scenario, {"data.features": ["x", "signal"]})

    assert npvs(found(-9999)) == pytest.approx(npvs(found(np.nan)))
    assert found(-9999).verdict.choice == "today+v"
