import numpy as np
import pytest
from worlds import plan, records, world

from npvplan.report.wording.findings import audit_entry


def audit(frame, changes=None):
    found = plan(world(frame), {"vendors.good.buy": "all", "vendors.junk": None, **(changes or {})})
    return [(finding.kind, finding.subject) for finding in map(audit_entry, found.advisor.findings)], found.verdict


def from_file(rows, **terms):
    dated = rows[["id", "when", "signal"]]
    return {"vendors.good.file": dated, "vendors.good.match": "id", "vendors.good.known_at": "when"} | terms


@pytest.mark.parametrize("seed", range(6))
def test_a_clean_trial_raises_no_alarm(seed):
    frame = records(seed, signal=2)
    assert audit(frame, from_file(frame.sample(frac=0.9, random_state=seed)))[0] == []


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        (lambda frame: frame["y"] * frame["amount"], "leak"),
        (lambda frame: frame["y"] + frame["noise"] / 4, "leak"),
        (lambda frame: np.where(frame["y"], "written off", frame["kind"]), "leak"),
        (lambda frame: frame["noise"].where(frame["y"] == 1), "leaking_blanks"),
        (lambda frame: frame["kind"].where((frame["y"] == 1) & (frame["amount"] > 50)), "leaking_blanks"),
    ],
)
@pytest.mark.parametrize("role", ["ours", "theirs", "a cost"])
def test_a_column_that_gives_the_outcome_away(column, kind, role):
    frame = records().assign(late=column)
    changes = {
        "ours": {"data.features": ["x", "late"]},
        "theirs": {"vendors.good.columns": ["signal", "late"]},
        "a cost": {"costs.false_negative": "50 + blank(late)"},
    }
    findings, verdict = audit(frame, changes[role])
    assert (kind, "good.late" if role == "theirs" else "late") in findings
    assert verdict.call == "close"


def test_a_quantity_given_away():
    frame = records().assign(bill=lambda table: 100 * table["size"] + table["noise"])
    changes = {"data.target": "size", "costs": {"squared": 1}, "models.today.learner": "linear"}
    assert audit(frame, changes)[0] == []
    assert audit(frame, changes | {"data.features": ["bill"]})[0] == [("leak", "bill")]


def test_a_leak_at_a_vendor_we_do_not_buy_leaves_the_call_clear():
    findings, verdict = audit(records().assign(signal=lambda table: table["y"]), {"vendors.good.price.each": 99})
    assert (findings, verdict.call) == ([("leak", "good.signal")], "clear")


def test_match_rates():
    frame = records()
    assert audit(frame, from_file(frame[::2]))[0] == [("low_match_rate", "good")]
    assert ("match_rate_by_batch", "good") in audit(
        frame, from_file(frame[(frame.index < 2800) | (frame.index % 2 == 0)])
    )[0]
    findings, verdict = audit(frame, from_file(frame[(frame["y"] == 1) | (frame.index % 5 > 0)]))
    assert (findings, verdict.call) == ([("match_rate_by_outcome", "good")], "close")


def test_a_vendor_with_no_known_at():
    frame = records()
    findings, _ = audit(frame, from_file(frame) | {"vendors.good.known_at": None})
    assert findings == [("no_known_at", "good")]


def test_outcomes_too_recent_to_be_final():
    frame = records()
    frame.loc[(frame["when"] >= "2023-07-01") & (frame["amount"] > 80), "y"] = 0
    findings, verdict = audit(frame)
    assert ("recent_outcomes", "y") in findings and verdict.call == "close"


def test_a_gain_that_rests_on_a_few_records():
    frame = records(signal=1)
    caught = frame[800:].query("y == 1 and x < -0.8").nlargest(3, "signal").index
    frame["miss"] = np.where(frame.index.isin(caught), 9000, 50)
    changes = {"costs.false_negative": "miss", "models.today.cost_sensitive": "none", "free_rivals": False}
    frame.loc[caught, "signal"] = 5
    assert ("few_records", "good") in audit(frame, changes)[0]


def test_a_gain_that_rests_on_one_batch():
    frame = records(each=800, signal=3)
    frame["scale"] = np.where(frame["when"].dt.month == 5, 12, 1)
    assert audit(frame, {"costs": {"false_positive": "10 * scale", "false_negative": "50 * scale"}})[0] == [
        ("one_batch", "good")
    ]


def test_a_strong_column_can_be_vouched_for():
    findings, verdict = audit(records().assign(signal=lambda table: table["y"]), {"data.known_in_time": "signal"})
    assert (findings, verdict.call) == ([], "clear")


def test_a_constant_gives_nothing_away():
    assert audit(records().assign(x=1, y=np.random.default_rng(0).integers(2, size=3200)))[0] == []
