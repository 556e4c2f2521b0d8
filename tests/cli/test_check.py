"""What `check` says of trials, incumbents and the volume. The world has 400 records in each of 8 months."""

import re

import numpy as np
import pytest
from worlds import changed, command, on_disk, records, world


@pytest.fixture
def check(tmp_path):
    def printed(changes=None, frame=None):
        scenario = world(frame)
        del scenario["vendors"]["junk"]
        done = command("check", on_disk(changed(scenario, changes or {}), tmp_path))
        assert done.exit_code == 0, done.stderr
        return done.stdout

    return printed


def vendor(rows):
    return {"vendors.good": {"sells": "features", "file": rows[["id", "signal"]], "match": "id"}}


@pytest.mark.parametrize(
    ("changes", "how"), [({}, "which is assumed, since it has no `trial`"), ({"vendors.good.trial": "all"}, "as its")]
)
def test_a_whole_trial_is_assumed_or_declared(changes, how, check):
    assert f"Sent: all 3,200 records that it could be asked about, from Jan 2023 to Aug 2023, {how}" in check(changes)


def test_the_match_rate_is_among_those_sent_and_the_size_is_said_once(check):
    frame = records().assign(in_test=np.arange(3200) % 2)
    found = frame[frame.in_test == 1].iloc[np.arange(1600) % 10 > 0]
    said = check(vendor(found) | {"vendors.good.trial": {"sent": "in_test == 1"}}, frame)
    assert "Sent: a sample, from Jan 2023 to Aug 2023, as its `trial` says." in said
    assert "Match rate: 90% of those sent." in said and "is not cross-fitted" in said
    assert said.count("1,600 records (50%)") == 1


def test_assumed_dates_and_cross_fitting_are_said_once(check):
    said = check(vendor(records().iloc[:800]))
    assert said.count("from Jan 2023 to Feb 2023") == said.count("cross-fitted") == said.count("800 records") == 1
    assert "Match rate: 100% of those sent." in said


def test_a_low_match_rate_is_said_once(check):
    said = check(vendor(records().iloc[::4]) | {"vendors.good.trial": "all"})
    assert "Only 25% of the look-ups" in said and "Match rate" not in said


@pytest.mark.parametrize(
    ("current", "text"),
    [
        ({"ends_in": 3}, "ends in 3 months. It feeds 'x'. Without it, today's score cannot run.\n"),
        ({"feeds": []}, "can end now. It feeds none of our columns.\n"),
    ],
)
def test_an_incumbent_is_marked_with_what_it_feeds(current, text, check):
    said = check({"models.today": {"score": "x"}, "vendors.good.current": current})
    assert f"good:\n  Current: its contract {text}" in said


def test_a_vendor_of_rows_has_no_trial(check):
    said = check({"vendors.good": {"sells": "rows", "amounts": [0.5]}})
    assert "It can deliver 100% of the largest order." in said and "Sent:" not in said
    assert "Real volume: 400 records a month" in said  # although half of them play the vendor


def test_final_batches_count_only_for_the_volume(check):
    frame = records()
    frame.loc[2400:, "y"] = np.where(frame.y[2400:] == 1, 1, np.nan)
    said = check({"volume": 1000}, frame)
    assert re.findall(r"(\w+) 2023 +volume only +(\d+)", said) == [("Jul", "400"), ("Aug", "400")]
    assert "2,400 records in 6 batches are replayed." in said
    assert "Real volume: 400 records a month" in said and "The plan uses your `volume` instead." in said


@pytest.mark.parametrize(
    ("reading", "text"),
    [("unknown", r"400 records a month [\w ]+\."), ("declined", "300 records a month .* taken as declined")],
)
def test_the_volume_counts_unknown_outcomes_and_not_declined_ones(reading, text, check):
    frame = records()
    frame["y"] = frame.y.where(frame.index % 4 > 0)
    assert re.search(f"Real volume: {text}", check({"data.blank_outcomes": reading}, frame))
