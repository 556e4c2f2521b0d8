import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from worlds import changed, command, near_copies, on_disk, plan, two_vendors, with_two_signals

import npvplan

FRAME = with_two_signals(months=5, each=400).assign(
    gappy=lambda frame: frame["signal"].mask(frame["amount"] > 90), who=lambda frame: frame.index % 150
)
LAST = FRAME["when"] >= "2023-05-01"
OURS = ["id", "when", "x", "kind", "amount", "gappy", "who"]
NO_EXPLORING = {"vendors.cheap.explore": 0, "vendors.dear.explore": 0}
QUANTITY = {"data.target": "size", "models.today.learner": "linear"}
GAPS = {
    "data.features": ["x", "gappy"],
    "vendors.dear.sells": "missing_values",
    "vendors.dear.file": FRAME[["id"]].assign(gappy=FRAME["signal"]),
}


def run(policy, scenario, records):
    """Does what production does: asks each vendor in turn, and then decides."""
    asked, actions = pd.Series([()] * len(records), records.index), pd.Series(None, records.index, dtype=object)
    waiting = [((), records)]
    while waiting:
        so_far, some = waiting.pop()
        ask = policy.next_lookup(some, asked=so_far)
        done = some[ask.isna()]
        actions[done.index], asked[done.index] = (
            policy.decide(done, so_far),
            pd.Series([so_far] * len(done), done.index),
        )
        for vendor, more in some.groupby(ask):
            answers = scenario["vendors"][vendor]["file"].set_index("id").reindex(more["id"]).set_axis(more.index)
            waiting.append(((*so_far, vendor), more.assign(**answers)))
    return asked.map(frozenset), actions


def replayed(found, name):
    """The vendors that the replay asked about each record of the last batch, and its action, by the record's id."""
    comparison = found.advisor.comparison
    (strategy,) = (one for one in comparison.strategies if one.id == name)
    run = comparison.ledger.run(strategy).replayed
    history, asked, actions = run.history, {}, {}
    ids = history.records.keys["id"].to_numpy()[history.timeline.scored_rows]
    for branch in run.branches(np.eye(len(run.horizon))[-1]):
        for row in np.flatnonzero(branch.weight):
            asked[ids[row]] = branch.asked | strategy.vendors_for_all
            actions[ids[row]] = run.decisions.spec.loss.shown_actions(branch.actions)[row]
    today = FRAME["id"][LAST]
    return today.map(asked), today.map(actions)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("today+cheap>dear", {}),
        ("today+dear>cheap", {"vendors.cheap.price.per": "hit", "costs.false_negative": "amount / 2"}),
        ("today+cheap>dear", {"models.today": {"learner": "boosting", "half_life": 2, "window": 3}}),
        ("today+cheap>dear", QUANTITY | {"costs": {"over": "amount / 60", "under": "amount / 30"}}),
        ("today+cheap>dear", GAPS),
        ("today+cheap>dear", {"require": {"recall": 0.95}}),
        ("today+dear:targeted", {"models.today.cost_sensitive": "metacost"}),
        ("today+dear:targeted", {"models.today": {"learner": "sklearn.svm.LinearSVC", "cost_sensitive": "none"}}),
        ("today+dear:targeted", {"models.today": {"score": "x"}}),
        ("today-retuned+cheap>dear", {"models.today": {"decision": "x > 1"}}),
        ("today-retuned", {"models.today": {"decision": "x > 1"}}),
        ("today+cheap+dear", {"data.derive": {"big": "amount > 100 and kind == 'a'"}, "data.features": ["x", "big"]}),
        ("always-flag", {}),
    ],
)
def test_the_policy_from_the_history_before_a_batch_makes_its_replayed_decisions(name, changes):
    scenario = changed(two_vendors(FRAME), NO_EXPLORING | changes)
    policy = pickle.loads(pickle.dumps(plan(scenario, {"data.file": FRAME[~LAST]}).policy(name)))
    (asked, actions), (replay_asked, replay_actions) = (
        run(policy, scenario, FRAME.loc[LAST, OURS]),
        replayed(plan(scenario), name),
    )
    assert asked.tolist() == replay_asked.tolist()
    assert actions.tolist() == (
        pytest.approx(replay_actions.tolist()) if "data.target" in changes else replay_actions.tolist()
    )
    assert asked.nunique() > 1 or not policy.thresholds


@pytest.fixture(scope="module")
def found():
    return plan(two_vendors(FRAME), {"costs.false_negative": "amount / 2"})


@pytest.fixture(scope="module")
def policy(found):
    return found.policy("today+cheap>dear")


@pytest.mark.parametrize("asked", [(), ("cheap",)])
def test_one_record_at_a_time_gives_the_same_answers_as_a_file(policy, asked):
    records = FRAME[:40].assign(
        kind=["a", "Total", None, "7"] * 10, hint=lambda frame: frame["hint"].mask(frame["x"] > 0.5)
    )
    records.loc[3, ["x", "hint"]] = np.nan
    singly = pd.concat([policy.explain(records.loc[[row]], asked) for row in records.index])
    pd.testing.assert_frame_equal(singly, policy.explain(records, asked))
    assert singly["buy"].nunique() == 2
    assert singly["vendor"].where(singly["buy"]).equals(policy.next_lookup(records, asked).rename("vendor"))


def test_no_records_get_no_answers(policy):
    assert policy.next_lookup(FRAME[:0]).empty and policy.decide(FRAME[:0]).empty
    assert list(policy.explain(FRAME[:0])) == list(policy.explain(FRAME[:1]))


def test_the_pickle_runs_in_another_process_and_holds_no_record(policy, tmp_path):
    saved = pickle.dumps(policy)
    assert FRAME["id"][0].encode() not in saved and FRAME["x"].to_numpy()[:1].tobytes() not in saved
    (tmp_path / "policy.pkl").write_bytes(saved)
    FRAME[:50].to_csv(tmp_path / "today.csv")
    code = "import pandas as p; print(p.read_pickle('policy.pkl').next_lookup(p.read_csv('today.csv')).tolist())"
    said = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert said.strip() == str(policy.next_lookup(FRAME[:50]).tolist())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda policy: policy.next_lookup(FRAME.drop(columns="kind")), "has no column named 'kind'"),
        (lambda policy: policy.decide(FRAME.drop(columns="amount")), "has no column named 'amount'"),
        (lambda policy: policy.decide(FRAME.drop(columns="hint"), ["cheap"]), "'hint', which cheap sells"),
        (lambda policy: policy.next_lookup(FRAME, ["chaep"]), "`asked` names 'chaep'"),
        (lambda policy: policy.next_lookup(FRAME.assign(x="high")), "'x'"),
        (lambda policy: policy.next_lookup(FRAME.to_dict()), "must be a DataFrame"),
    ],
)
def test_records_that_cannot_be_read_get_a_clear_error(policy, call, message):
    with pytest.raises(npvplan.UserError, match=message):
        call(policy)


def test_a_vendor_that_is_bought_for_all_must_be_asked_first(found):
    policy, records = found.policy("today+dear"), FRAME[:3].assign(id=["a", None, "b"])
    assert policy.next_lookup(records).fillna("").tolist() == ["dear", "", "dear"]
    with pytest.raises(npvplan.UserError, match=r"asked=\['dear'\]"):
        policy.decide(records)
    with pytest.raises(npvplan.UserError, match="no strategy named 'today\\+deer'"):
        found.policy("today+deer")


def test_the_threshold_spends_the_included_units_at_the_planned_volume(found):
    price = {
        "vendors.dear.price": {"each": 1000, "included": 300},
        "volume": 2000,
        "horizon": 12,
        "vendors.dear.explore": 0,
    }
    policy = found.what_if(price).policy("today+dear:targeted")
    assert policy.next_lookup(with_two_signals(seed=5, months=4)).notna().sum() == pytest.approx(300, rel=0.3)


def test_a_capacity_sets_the_least_priority_of_a_flag(found):
    policy = found.what_if({"capacity": 40}).policy("today+cheap>dear")
    scenario = two_vendors(later := with_two_signals(seed=5, months=4))
    assert (run(policy, scenario, later.drop(columns=["signal", "hint"]))[1] == "flag").mean() == pytest.approx(
        0.1, rel=0.3
    )


def test_a_sampled_trial_gives_a_policy_that_gains_on_new_records():
    policy = plan(near_copies(), {"vendors.dear.trial": {"sent": "amount > 100"}}).policy("today+cheap>dear")
    later = (scenario := near_copies(seed=5, months=4))["data"]["file"]
    asked, actions = run(policy, scenario, later.drop(columns=["signal", "hint"]))

    def cost(flags):
        return np.where(flags == "flag", 10 * (1 - later["y"]), 50 * later["y"]).sum()

    bill = sum(0.3 * ("cheap" in path) + 1.5 * ("dear" in path) for path in asked)
    assert cost(actions) + bill < 0.85 * cost(policy.decide(later))


def test_evi_follows_the_choice_step_by_step(tmp_path):
    path, out = on_disk(near_copies(), tmp_path), tmp_path / "out.csv"
    policy = npvplan.plan(path, jobs=1).policy()
    FRAME[:200].drop(columns="signal").to_csv(today := tmp_path / "today.csv", index=False)
    for asked in (), ("cheap",):
        done = command("evi", path, today, "--jobs", 1, "--out", out, *(f"--asked={name}" for name in asked))
        ranked, wanted = pd.read_csv(out).sort_values("row"), policy.next_lookup(FRAME[:200], asked)
        assert ranked["vendor"].where(ranked["buy"]).fillna("").tolist() == wanted.fillna("").tolist()
        assert f"Look up {(wanted == 'dear').sum()} of 200 records at dear." in done.stdout
    assert "The strategy is today+cheap>dear" in done.stdout


def test_codes_that_lost_their_leading_zeros_are_known_again():
    frame = FRAME.assign(kind=np.where(FRAME["signal"] > 0, "06", np.where(FRAME["x"] > 0, "08B", "11")))
    policy, some = plan(two_vendors(frame), {"vendors": None}).policy("today"), frame[frame["kind"] != "08B"]
    pd.testing.assert_frame_equal(policy.explain(some.astype({"kind": int})), policy.explain(some))


def test_a_vendor_that_fills_two_columns_must_answer_beside_them():
    frame = FRAME.assign(hint=FRAME["hint"].mask(FRAME["x"] > 0))
    answers = FRAME[["id", "hint"]].assign(gappy=FRAME["signal"])
    changes = GAPS | {"data.features": ["x", "gappy", "hint"], "vendors.cheap": None, "vendors.dear.file": answers}
    policy = plan(two_vendors(frame), changes).policy("today+dear:targeted")
    with pytest.raises(npvplan.UserError, match=r"add 'dear\.gappy', 'dear\.hint'"):
        policy.decide(frame, ["dear"])
    missed = frame.assign(**{"dear.gappy": np.nan, "dear.hint": np.nan})
    assert policy.decide(missed, ["dear"]).equals(policy.decide(frame))
