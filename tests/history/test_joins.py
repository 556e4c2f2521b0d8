import numpy as np
import pandas as pd
import pytest
from spies import Spy, raw_spy
from worlds import changed, lines, on_disk, plan, records, world

from npvplan import UserError
from npvplan.history.loading import load
from npvplan.history.spec import HistorySpec
from npvplan.scenario import Source


def joined(ours, theirs, tmp_path=None, **terms):
    """What each of our records, all in file order, gets from the vendor."""
    frame = pd.DataFrame(ours).assign(y=lambda table: table.index % 2)
    order = {"time": "when", "period": "day"} if "when" in frame else {"batches": 1}
    scenario = world() | {"data": {"file": frame, "target": "y", "features": [], "warm_up": 1, **order}}
    if "when" not in frame:
        scenario["data"] |= {"file": pd.concat([frame] * 2), "batches": 2}
    scenario["vendors"] = {"v": {"sells": "features", "file": pd.DataFrame(theirs), "match": "key", **terms}}
    history = load(HistorySpec.of(Source.open(on_disk(scenario, tmp_path) if tmp_path else scenario).scenario()))
    values = history.lookups["v"].values[: len(frame)]
    return values.astype(object).where(values.notna(), None).to_dict("list")


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["a", None], ["a", None], [10, None]),
        (["007", "7"], ["7", "007"], [20, 10]),
        (["1234567890123456789", "1234567890123456788"], ["1234567890123456788", "1234567890123456787"], [None, 10]),
        (["NA", "ZA"], ["ZA", "NA"], [20, 10]),
        ([25, 26], [25.0, np.nan], [10, None]),
        (["jfk ", "LGA"], ["JFK", "lga"], [10, 20]),
        (["aB", "ab"], ["Ab", "aB"], [20, None]),
    ],
)
def test_keys_match_as_people_mean_them(ours, theirs, expected, saved, tmp_path):
    assert joined({"key": ours}, {"key": theirs, "value": [10, 20]}, saved and tmp_path) == {"value": expected}


def test_a_key_of_several_columns_under_other_names():
    theirs = {"A": ["x", "x", "y"], "B": [1, 2, 2], "value": [10, 20, 30]}
    assert joined({"a": ["x", "y", "y"], "b": [2, 2, 1]}, theirs, match={"a": "A", "b": "B"}) == {
        "value": [20, 30, None]
    }


DAYS = pd.date_range("2023-01-01", periods=4)
FEED = {
    "key": ["k", "k", "k", "other"],
    "at": DAYS[[2, 1, 2, 0]] + pd.to_timedelta([0, 0, 1, 0], "h"),
    "value": [20, 10, 60, 99],
}


def test_a_record_gets_the_latest_row_known_at_its_own_time():
    assert joined({"when": DAYS, "key": "k"}, FEED, known_at="at") == {"value": [None, 10, 20, 60]}


def test_aggregates_cover_the_rows_known_by_then():
    ways = ["mean", "sum", "count", "min", "max", "median", "nunique"]
    assert joined({"when": DAYS, "key": "k"}, FEED, known_at="at", aggregate=ways) == {
        "value_mean": [None, 10, 15, 30],
        "value_sum": [None, 10, 30, 90],
        "value_count": [None, 1, 2, 3],
        "value_min": [None, 10, 10, 10],
        "value_max": [None, 10, 20, 60],
        "value_median": [None, 10, 15, 20],
        "value_nunique": [None, 1, 2, 3],
    }


def test_the_join_matches_a_naive_loop():
    rng = np.random.default_rng(0)
    ours = {"when": DAYS[0] + pd.to_timedelta(np.arange(150), "h"), "key": rng.integers(9, size=150)}
    theirs = pd.DataFrame(
        {"key": rng.integers(7, size=60), "at": DAYS[0] + pd.to_timedelta(rng.permutation(150)[:60], "h")}
    )
    theirs["value"] = np.arange(60) + 2
    expected = []
    for when, key in zip(*ours.values(), strict=True):
        known = [(row.at, row.value) for row in theirs.itertuples() if row.key == key and row.at <= when]
        expected.append(max(known)[1] if known else None)
    assert joined(ours, theirs, known_at="at") == {"value": expected}


def test_times_in_two_zones_are_compared_as_moments():
    feed = pd.DataFrame(FEED).assign(at=lambda table: table["at"].dt.tz_localize("America/New_York"))
    assert joined({"when": DAYS.tz_localize("UTC"), "key": "k"}, feed, known_at="at") == {"value": [None, None, 10, 60]}
    with pytest.raises(UserError, match="`timezone`"):
        joined({"when": DAYS, "key": "k"}, feed, known_at="at")


def test_a_join_that_would_multiply_records_shows_keys_from_both_sides():
    with pytest.raises(UserError, match=r"rows 2 and 3: keys repeat \('b'\).*ours: 'a', 'b'.*`aggregate`"):
        joined({"key": ["a", "b"]}, {"key": ["b", "b"], "value": [1, 2]})


def test_a_join_that_matches_nothing_shows_keys_from_both_sides():
    with pytest.raises(UserError, match=r"matches none.*Our keys: 'A-1', 'A-2'. Theirs: 'A1', 'A2'"):
        joined({"key": ["A-1", "A-2"]}, {"key": ["A1", "A2"], "value": [1, 2]})


def test_a_vendor_with_a_file_equals_our_table_playing_it():
    frame = records()
    filed = {"vendors.good.file": frame[["id", "signal"]], "vendors.good.match": "id", "vendors.good.columns": None}
    assert lines(plan(world(frame.drop(columns="signal")), filed)) == lines(plan(world(frame)))


def test_a_vendors_column_does_not_replace_ours_of_the_same_name(fits):
    frame = records(months=3)
    vendor = {
        "sells": "features",
        "file": frame[["id", "noise"]].rename(columns={"noise": "x"}),
        "match": "id",
        "buy": "all",
    }
    plan(world(frame), {"vendors": {"v": vendor}, "models.today.learner": raw_spy()})
    assert sorted(list(inputs) for inputs, _, _ in fits) == [["x", "kind"], ["x", "kind", "v.x"]]


def test_vendors_that_share_a_column_are_never_combined_and_targeted_stands_alone():
    vendors = {"vendors.twin": {"sells": "features", "columns": ["signal"], "buy": "all"}, "free_rivals": False}
    names = {
        "today",
        "today+good",
        "today+good:targeted",
        "today+junk",
        "today+twin",
        "today+good+junk",
        "today+junk+twin",
    }
    assert set(lines(plan(world(), vendors))) == names


def selling_rows(**terms):
    partner = {"sells": "rows", "file": records(1, each=500), "price": {"each": 1}, **terms}
    return changed(
        world(), {"vendors.partner": partner, "vendors.good": None, "models.today.learner": Spy(), "free_rivals": False}
    )


def test_rows_come_before_each_batch_and_are_never_scored(fits):
    line = lines(plan(selling_rows(amounts=[0.5]), {"vendors.junk": None}))["today+partner:0.5"]
    assert [(period.records, period.data) for period in line.periods] == [(400, 200)] * 6
    assert sorted(len(labels) for _, labels, _ in fits) == sorted([*range(800, 3200, 400), *range(1000, 4600, 600)])


def test_a_dump_comes_at_the_start_and_a_shortfall_is_billed_as_delivered():
    found = plan(selling_rows(amounts=[0.25, 2], delivery="dump"))
    assert [period.data for period in lines(found)["today+partner:0.25"].periods] == [600, 0, 0, 0, 0, 0]
    assert lines(found)["today+partner:2"].bought == {"partner": 1000}  # two months of 500 are known by then
    assert [(f.subject, "1,000 of the 4,800" in f.message) for f in found.result.audit] == [("partner:2", True)]


@pytest.mark.parametrize("delivery", ["batches", "dump"])
def test_bought_rows_are_looked_up_and_billed_like_our_own(delivery):
    line = lines(plan(selling_rows(amounts=[0.25], delivery=delivery)))["today+junk+partner:0.25"]
    assert line.bought == {"junk": 3000, "partner": 600}


def test_without_a_file_half_of_our_records_play_the_vendor_for_all_strategies():
    found = lines(plan(selling_rows(file=None, amounts=[0.5])))
    assert [period.records for period in found["today"].periods] == [400] * 6
    assert found["today+partner:0.5"].bought == {"partner": 1200}


def gappy():
    frame = records()
    terms = {"sells": "missing_values", "columns": ["signal"], "price": {"each": 1}}
    ours = frame.assign(signal=frame["signal"].mask(frame.index % 4 == 0))
    return frame, changed(world(ours), {"data.features": ["x", "signal"], "vendors": {"phone": terms}})


def test_only_gaps_are_looked_up_and_filled():
    frame, scenario = gappy()
    wrong_where_we_know = frame[["id", "signal"]].assign(signal=frame["signal"].where(frame.index % 4 == 0, 99))
    filled = lines(plan(scenario, {"vendors.phone.file": wrong_where_we_know, "vendors.phone.match": "id"}))[
        "today+phone"
    ]
    whole = lines(plan(scenario, {"data.file": frame, "vendors": None}))["today"]
    assert filled.bought == {"phone": 600}
    assert filled.cost.misprediction == whole.cost.misprediction


def test_without_a_file_gaps_are_made_at_random_and_counts_scaled_back_up():
    found = plan(gappy()[1], {"vendors.phone.finds": 0.7, "vendors.phone.price.per": "hit"})
    line = lines(found)["today+phone"]
    assert [period.records for period in line.periods] == pytest.approx([400] * 6)
    assert line.bought["phone"] == pytest.approx(0.7 * 600, rel=0.08)
    assert found.result.vendors["phone"].match_rate == pytest.approx(0.7, abs=0.05)
    assert [finding.kind for finding in found.result.audit] == ["random_gaps"]


def test_undated_rows_are_as_old_as_their_delivery(fits):
    plan(
        selling_rows(amounts=[0.5]),
        {"vendors.junk": None, "data.time": None, "data.batches": 8, "models.today.window": 2},
    )
    assert sorted(len(labels) for _, labels, _ in fits) == [800] * 6 + [1000] + [1200] * 5


def test_rules_and_derived_columns_do_not_see_through_made_gaps():
    scenario, rule = gappy()[1], {"models.rule": {"decision": "blank(signal)"}}
    counts = lines(plan(scenario, rule))["rule"].confusion
    assert counts.true_positive + counts.false_positive == pytest.approx(600)
    with pytest.raises(UserError, match="'twice' would show what a made-up gap in 'signal' hides"):
        plan(scenario, {"data.derive.twice": "2 * signal", "data.features": ["signal", "twice"]})


def test_a_vendor_that_is_switched_off_sets_nothing_aside():
    found = plan(selling_rows(file=None, amounts=[0.5]))
    assert lines(found.what_if({"vendors.partner.enabled": False}))["today"].periods[0].records == 400


@pytest.mark.parametrize("horizon", [1, 60])
def test_a_dump_is_billed_for_the_rows_that_were_learnt_from(horizon):
    assert lines(plan(selling_rows(amounts=[2], delivery="dump"), {"horizon": horizon}))["today+partner:2"].bought == {
        "partner": 1000
    }


def test_a_key_is_billed_once_whatever_its_case():
    frame = records().assign(airport=lambda table: np.where(table.index % 2, "JFK", "jfk"))
    vendor = {
        "sells": "features",
        "file": pd.DataFrame({"airport": ["JFK"], "z": 1}),
        "match": "airport",
        "price": {"per": "key"},
    }
    assert lines(plan(world(frame), {"vendors": {"v": vendor}}))["today+v"].bought == {"v": 6}
