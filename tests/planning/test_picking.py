"""Picking a trial's records, and pricing the answers that come back."""

import numpy as np
import pandas as pd
import pytest
from worlds import changed, command, lines, offered, on_disk, plan, records, world

import npvplan
from npvplan.planning.advisor import Advisor
from npvplan.report import saving
from npvplan.scenario import yaml_text

FRAME = records()
DRAW = np.random.default_rng(1).random(len(FRAME))
FIFTH = DRAW < 0.2
TERMS = {"sells": "features", "buy": "all", "price": {"each": 0.5}}


def claimed(frame=FRAME, match="id", changes=None):
    vendor = TERMS | {"claims": {"auc_gain": 0.03}} | ({"match": match} if match else {})
    scenario = world(frame) | {"models": {"today": {"learner": "logistic"}}, "vendors": {"v": vendor}}
    return changed(scenario, changes or {})


def answered(before, frame, sent):
    """The plan once the vendor has answered for every record of our list."""
    answers = frame.loc[frame["id"].isin(sent["id"]), ["id", "signal"]]
    return before.what_if({"vendors.v": TERMS | {"match": "id", "file": answers, "trial": {"file": sent}}})


def coverage(found):
    return found.study.history.lookups["v"].coverage


def as_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def round_trip(scenario, folder, size=300):
    """Runs the command, answers every row as a vendor would, and adds the lines that the command printed."""
    path = on_disk(scenario, folder)
    done = command("trial", path, "v", "--records", size, "--out", folder / "trial", "--jobs", 1, "--no-cache")
    assert done.exit_code == 0, done.output
    send = as_text(folder / "trial/send.csv")
    answers = send.apply(lambda column: column.str.replace(r"^'(?=[=+\-@])", "", regex=True))
    answers.assign(signal=np.arange(len(send)) % 7).to_csv(folder / "trial/answers.csv", index=False)
    (added := folder / "added.yaml").write_text(done.output[done.output.index("vendors:") :])
    block = npvplan.scenario.Source.open(added).values["vendors"]["v"]
    path.write_text(yaml_text.write(changed(path, {f"vendors.v.{key}": value for key, value in block.items()})))
    history = npvplan.plan(path, jobs=1, cache=False).study.history
    lookups = history.lookups["v"]
    assert (lookups.hit == lookups.coverage.sent).all()
    assert np.sum(1 / lookups.coverage.chance[lookups.hit]) == pytest.approx(lookups.askable.sum(), rel=0.25)
    return send, as_text(folder / "trial/sent.csv"), lookups, done.output


def test_a_picked_trial_is_unbiased_and_as_sure_as_a_random_one_of_twice_the_size():
    found = []
    for seed in range(10):
        frame = records(seed, months=6, each=2000)
        frame["y"] *= np.random.default_rng(seed).random(len(frame)) < 0.35
        before = plan(claimed(frame, changes={"costs.false_negative": 120}))
        lists = frame[["id"]], before.trial("v", 600).sent, frame[["id"]].sample(1200, random_state=seed)
        results = [lines(answered(before, frame, sent))["today+v"] for sent in lists]
        found.append([(line.gain, np.ptp(line.interval)) for line in results])
    (full, _), (picked, picked_width), (_, random_width) = np.mean(found, axis=0)
    assert picked == pytest.approx(full, rel=0.15) and picked_width < random_width


def test_the_vendors_list_holds_only_keys_and_times_in_an_order_that_they_alone_decide():
    trial = plan(claimed()).trial("v", 1000)
    assert list(trial.send) == ["id", "decision_time"] and "chance" in trial.sent
    hidden = trial.send.merge(FRAME, on="id").merge(trial.sent[["id", "chance"]], on="id")
    assert len(hidden) == 1000 and (pd.to_datetime(hidden["decision_time"]) == hidden["when"]).all()
    for name in "y", "x", "chance", "when":
        ranks = hidden[name].rank()
        assert abs(ranks.corr(pd.Series(range(1000)))) < 0.1 and abs(ranks.autocorr()) < 0.1, name
    other = plan(claimed(FRAME.assign(y=1 - FRAME["y"], x=FRAME["noise"])), {"seed": 5}).trial("v", 2000).send["id"]
    ours = trial.send["id"]
    assert len(shared := list(ours[ours.isin(other)])) > 300 and shared == list(other[other.isin(ours)])


def test_the_draw_repeats_for_us_but_not_for_someone_who_knows_only_the_seed():
    ours, again = (set(plan(claimed()).trial("v", 300).send["id"]) for _ in range(2))
    nearly = FRAME.assign(y=FRAME["y"].mask(FRAME.index == FRAME["when"].idxmax(), 1 - FRAME["y"]))
    assert ours == again and len(ours & set(plan(claimed(nearly)).trial("v", 300).send["id"])) < 100


NUMBERS = np.arange(len(FRAME))
SPELLINGS = {
    "leading zeros": [f"{number:06}" for number in NUMBERS],
    "long numbers": [f"9{number:021}" for number in NUMBERS],
    "letter case": [f"aB{number}x" for number in NUMBERS],
    "commas and quotes": [f'Åsa, "{number}"' for number in NUMBERS],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_keys_are_written_as_the_file_spells_them(spelling, tmp_path):
    send, sent, lookups, _ = round_trip(claimed(FRAME.assign(id=SPELLINGS[spelling])), tmp_path)
    assert set(send["id"]) == set(sent["id"]) <= set(SPELLINGS[spelling]) and lookups.hit.sum() == 300


def test_keys_that_are_declared_as_text_stay_text_in_the_lines_to_add(tmp_path):
    on_disk(claimed(FRAME.assign(id=[f"{number}.0" for number in NUMBERS])), tmp_path)
    scenario = claimed(changes={"data.file": {"path": "data.csv", "text": ["id"]}})
    send, _, lookups, _ = round_trip(scenario, tmp_path)
    assert send["id"].str.endswith(".0").all() and lookups.hit.sum() == 300


def test_a_key_like_a_formula_stays_text_and_reads_back(tmp_path):
    keys = [f"{'=+-@k'[number % 5]}A{number}" for number in NUMBERS]
    send, sent, lookups, said = round_trip(claimed(FRAME.assign(id=keys)), tmp_path)
    assert set(send["id"].str[0]) == set(sent["id"].str[0]) == {"'", "k"}
    assert lookups.hit.sum() == 300 and "apostrophe" in said


@pytest.mark.parametrize("record_id", [None, "id", "customer"])
@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_a_key_that_recurs_marks_only_the_records_that_were_picked(record_id, zone, tmp_path):
    frame = FRAME.assign(customer=[f"c{number % 500}" for number in NUMBERS])
    frame["when"] = frame["when"].dt.tz_localize("UTC").dt.tz_convert(zone) if zone else frame["when"]
    scenario = claimed(frame, {"customer": "client"}, {"data.id": record_id} if record_id else None)
    send, sent, lookups, _ = round_trip(scenario, tmp_path)
    assert list(send) == ["client", "decision_time"] and lookups.hit.sum() == 300
    assert list(sent) == (["id", "chance"] if record_id == "id" else ["customer", "decision_time", "chance"])


def test_an_id_that_recurs_and_is_one_of_several_keys(tmp_path):
    frame = FRAME.assign(customer=[f"c{number % 50}" for number in NUMBERS], when=FRAME["when"].dt.normalize())
    _, sent, lookups, _ = round_trip(claimed(frame, ["customer", "kind"], {"data.id": "customer"}), tmp_path)
    assert list(sent) == ["customer", "decision_time", "chance"] and lookups.hit.sum() == pytest.approx(300, abs=5)


def test_records_that_share_a_key_and_a_day_are_picked_together(tmp_path):
    frame = FRAME.assign(when=FRAME["when"].dt.normalize())
    send, sent, lookups, said = round_trip(claimed(frame, "kind"), tmp_path, 600)
    assert lookups.hit.sum() == pytest.approx(600, abs=20) and len(send) == len(sent) < 200
    assert send["decision_time"].str.fullmatch(r"2023-\d\d-\d\d").all() and "Your models also use kind" in said


def test_without_times_all_the_records_of_a_key_are_picked_together(tmp_path):
    frame = FRAME.assign(customer=[f"{'cC'[number // 800 % 2]}{number % 800}" for number in NUMBERS])
    send, _, lookups, _ = round_trip(claimed(frame, "customer", {"data.time": None, "data.batches": 8}), tmp_path, 400)
    assert list(send) == ["customer"] and lookups.hit.sum() == 400


def test_records_with_no_key_or_no_outcome_are_not_sent(tmp_path):
    frame = FRAME.assign(id=FRAME["id"].mask(DRAW < 0.2), y=FRAME["y"].mask(DRAW > 0.8))
    send, *_ = round_trip(claimed(frame, None, {"data.id": "id", "data.blank_outcomes": "unknown"}), tmp_path)
    assert len(send) == 300 and set(send["id"]) <= set(frame.dropna()["id"])


GRADES = {name: {other: int(other != name) for other in "abc"} for name in "abc"}
QUANTITY = {"data.target": "size", "models.today.learner": "linear", "vendors.v.claims": {"error_cut": 0.1}}
OTHER_PROBLEMS = {
    "weights": {"data.weight": "amount"},
    "many classes": {"data.target": "grade", "costs": {"actions": GRADES}},
    "squared error": QUANTITY | {"costs": {"squared": 1}},
    "over and under": QUANTITY | {"costs": {"over": 1, "under": 4}},
}


@pytest.mark.parametrize("problem", OTHER_PROBLEMS)
def test_other_kinds_of_problem(problem, tmp_path):
    frame = FRAME.assign(grade=pd.cut(FRAME["size"], [-99, 10, 13, 99], labels=list("abc")))
    assert round_trip(claimed(frame, changes=OTHER_PROBLEMS[problem]), tmp_path, 600)[2].hit.sum() == 600


LATE = FRAME["when"] >= "2023-07-01"
BY_OUTCOME = np.where(FRAME["y"], 0.5, 0.1)
EARLIER = {
    "a list": (FIFTH, {"file": FRAME.loc[FIFTH, ["id"]]}),
    "chances": (BY_OUTCOME > DRAW, {"file": FRAME[["id"]].assign(chance=BY_OUTCOME)[BY_OUTCOME > DRAW]}),
    "a formula": (FIFTH, {"sent": "tested == 1"}),
    "a window": (LATE, {"sent": "when >= '2023-07-01'"}),
    "a share": (FIFTH, {"share": 0.2}),
}


@pytest.mark.parametrize("form", EARLIER)
def test_a_trial_is_extended(form):
    (sent, declared), frame = EARLIER[form], FRAME.assign(tested=FIFTH.astype(int))
    before = plan(offered(frame, sent, trial=declared))
    trial, earlier = before.trial("v", 500), set(frame.loc[np.asarray(sent), "id"])
    assert len(trial.send) == 500 and not earlier & set(trial.send["id"])
    assert set(trial.sent["id"]) >= earlier | set(trial.send["id"])
    listed = trial.sent.merge(frame, on="id")
    for part in "y == 1", "y == 0", "when >= '2023-07-01'", "when < '2023-07-01'":
        assert (1 / listed.query(part)["chance"]).sum() == pytest.approx(len(frame.query(part)), rel=0.1), part
    assert coverage(answered(before, frame, trial.sent)).sent.sum() == len(trial.sent)


def test_too_few_records_beside_a_window_of_time_bring_a_warning():
    before = plan(offered(FRAME, LATE, trial=EARLIER["a window"][1]))
    assert ["wider interval" in repr(before.trial("v", size)) for size in (50, 1000)] == [True, False]


def test_extending_a_trial_whose_list_is_lost_keeps_the_hit_rate():
    frame = records(months=6, each=3000)
    sent, findable = np.random.default_rng(2).random((2, len(frame))) < [[0.4], [0.5]]
    trial = plan(offered(frame, sent & findable, trial={"share": 0.4})).trial("v", 8000)
    listed = frame.assign(hit=findable & (sent | frame["id"].isin(trial.send["id"]))).merge(trial.sent, on="id")
    assert np.average(listed["hit"], weights=1 / listed["chance"]) == pytest.approx(0.5, abs=0.02)


def test_an_answer_that_we_hold_is_not_asked_for_again():
    frame = FRAME.assign(customer=NUMBERS % 800)
    answers = frame.loc[FIFTH, ["customer", "signal"]].drop_duplicates("customer")
    scenario = offered(frame, file=answers, match="customer", trial={"file": frame.loc[FIFTH, ["id"]]})
    trial = plan(scenario, {"data.id": "id"}).trial("v", 500)
    needed = set(frame.loc[frame["id"].isin(trial.sent["id"]), "customer"]) - set(answers["customer"])
    assert sorted(trial.send["customer"].astype(int)) == sorted(needed)


def test_a_vendor_of_missing_values_is_sent_only_records_with_gaps():
    frame = FRAME.assign(x=FRAME["x"].mask(NUMBERS % 2 == 0))
    offer = {"sells": "missing_values", "file": FRAME.loc[FIFTH, ["id", "x"]], "trial": EARLIER["a list"][1]}
    before = plan(offered(frame, **offer))
    trial = before.trial("v", 300)
    assert set(trial.sent["id"]) <= set(frame.loc[frame["x"].isna(), "id"])
    answers = FRAME.loc[FRAME["id"].isin(trial.sent["id"]), ["id", "x"]]
    after = before.what_if({"vendors.v.file": answers, "vendors.v.trial": {"file": trial.sent}})
    assert coverage(after).sent.sum() == coverage(before).sent.sum() + 300


@pytest.mark.parametrize("changes", [{}, {"data.target": "size", "costs": {"squared": 1}}], ids=["classes", "quantity"])
def test_with_only_a_rule_the_outcomes_guide_the_trial(changes):
    rule = {"models": {"today": {"decision": "11 if x > 0 else 9" if changes else "x > 0"}}}
    trial = plan(offered(FRAME, FIFTH, trial=EARLIER["a list"][1]) | rule, changes).trial("v", 400)
    telling = (FRAME["size"] - 10 - np.sign(FRAME["x"])).abs() if changes else FRAME["y"]
    assert telling[FRAME["id"].isin(trial.send["id"])].mean() > 1.3 * telling.mean()


UNDATED = {"data.time": None, "data.batches": 8}
DAYS = FRAME.assign(when=FRAME["when"].dt.normalize(), tested=FIFTH.astype(int))
BY_KIND = pd.DataFrame({"kind": list("abc"), "signal": [1, 2, 3]})
REFUSED = {
    "has only 3,200 with an outcome": (claimed(), "v", 3201),
    "that v has not been sent": (offered(FRAME, FIFTH, trial=EARLIER["a list"][1]), "v", 3000),
    "sells rows": (world() | {"vendors": {"v": {"sells": "rows"}}}, "v", 100),
    "no vendor named 'w'": (claimed(), "w", 100),
    "too small to price": (claimed(), "v", 19),
    "Give a whole number": (claimed(), "v", 0.2),
    "already covers every record": (offered(FRAME, trial="all"), "v", 100),
    "If it covered only some": (offered(FRAME, FIFTH), "v", 100),
    "only guessed from its matches": (offered(FRAME, LATE), "v", 100),
    "Give it a `match`, or give `data.id`": (claimed(match=None), "v", 100),
    "can only be picked together": (claimed(match="kind", changes=UNDATED), "v", 1000),
    "cannot tell some records": (offered(DAYS, file=BY_KIND, match="kind", trial={"sent": "tested == 1"}), "v", 100),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_trial_that_cannot_be_picked_is_refused(message):
    scenario, vendor, size = REFUSED[message]
    found = plan(scenario)
    with pytest.raises(npvplan.UserError, match=message):
        found.trial(vendor, size)


def test_without_a_size_the_best_one_is_picked(monkeypatch):
    found, sizes = plan(claimed()), iter([250, 5000, None])
    monkeypatch.setattr(Advisor, "best_trial_size", lambda *_: next(sizes), raising=False)
    assert len(found.trial("v").send) == 250
    everything = found.trial("v")
    assert (everything.sent["chance"] == 1).sum() == len(FRAME) and "all that the history has" in repr(everything)
    with pytest.raises(npvplan.UserError, match=r"no trial of v is worth its price.*--records N"):
        found.trial("v")


@pytest.mark.parametrize("name", ["send.csv", "sent.csv"])
def test_a_list_is_never_overwritten(name, tmp_path):
    path, out = on_disk(claimed(), tmp_path), tmp_path / "trial"
    out.mkdir()
    (out / name).write_text("earlier")
    done = command("trial", path, "v", "--records", 100, "--out", out)
    assert done.exit_code == 2 and f"{name} is there already" in done.output
    with pytest.raises(npvplan.UserError, match="is there already"):
        plan(claimed()).trial("v", 100).save(out)
    with pytest.raises(npvplan.UserError, match="cannot be made"):
        saving.create_all(out, {"send.csv": b"new", "sent.csv": b"new"})
    assert {file.name: file.read_text() for file in out.iterdir()} == {name: "earlier"}


def test_a_failure_leaves_neither_list(tmp_path, monkeypatch):
    trial, replace = plan(claimed()).trial("v", 100), saving.os.replace

    def full_disk(source, target):
        if target.name == "sent.csv":
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(saving.os, "replace", full_disk)
    with pytest.raises(npvplan.UserError, match="No space left"):
        trial.save(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_vendor_may_echo_the_guarded_keys_of_send_csv():
    frame = FRAME.assign(id=[f"+44{number}x" for number in NUMBERS])
    answers = frame[["id", "signal"]].assign(id="'" + frame["id"])
    assert plan(offered(frame, file=answers)).study.history.lookups["v"].hit.all()
