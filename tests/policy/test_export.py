import re
import sqlite3

import numpy as np
import pandas as pd
import pytest
from worlds import changed, command, on_disk, plan, two_vendors, with_two_signals

from npvplan.history.table import Table
from npvplan.policy.export import export_of
from npvplan.policy.quoting import comment
from npvplan.policy.rule import Clause, InRange, LookupRule
from npvplan.policy.rule_fitting import MOST_CLAUSES, MOST_CONDITIONS, fitted_rule
from npvplan.policy.rule_tree import RuleSample
from npvplan.policy.share import Keeps, KeptShare
from npvplan.policy.sql_columns import SqlColumns
from npvplan.report.wording import export as wording
from npvplan.scenario import Source
from npvplan.tables import read

TARGETED = "today+bureau:targeted"


def exported(found, name=TARGETED):
    return export_of(found.scenario, found.advisor.backtest, found.policy(name))


def in_sqlite(query, frame):
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("records", database, index=False)
        answer = pd.read_sql(query, database)
    assert list(answer) == [*frame, "look_up"] and len(answer) == len(frame)
    return answer["look_up"].set_axis(frame.index)


def agreed(export, scenario, frame):
    """What the exported file answers in SQLite, which must be what the rule answers in Python."""
    answers = in_sqlite(wording.sql_file(export, scenario), frame).fillna("")
    assert answers.tolist() == export.look_up(frame).fillna("").tolist()
    return answers


def loans(seed=0, months=6, each=2000):
    """A low `score` and a high `signal` both make a default likelier."""
    rng, count = np.random.default_rng(seed), months * each
    x, signal = rng.normal(size=(2, count))
    return pd.DataFrame(
        {
            "id": [f"r{number}" for number in range(count)],
            "when": pd.date_range("2023-01-01", periods=months, freq="MS").repeat(each),
            "score": (650 - 40 * x).round(),
            "amount": (rng.lognormal(7.5, 0.7, count)).round(-1),
            "signal": signal.round(3),
            "y": (rng.random(count) < 1 / (1 + np.exp(2.5 - 1.8 * x - 1.8 * signal))).astype(int),
        }
    )


def lender(frame, **changes):
    bureau = {"sells": "features", "file": frame[["id", "signal"]], "match": "id", "trial": "all", "buy": ["targeted"]}
    scenario = {
        "discount": 0.1,
        "data": {
            "file": frame.drop(columns="signal"),
            "time": "when",
            "warm_up": 2,
            "target": "y",
            "features": ["score"],
        },
        "costs": {"false_positive": 200, "false_negative": "0.5 * amount"},
        "models": {"today": {"score": "score"}},
        "vendors": {"bureau": bureau | {"price": {"each": 30}}},
    }
    return changed(scenario, changes)


@pytest.fixture(scope="module")
def found():
    return plan(lender(loans()))


@pytest.fixture(scope="module")
def export(found):
    return exported(found)


def test_with_a_score_the_sql_keeps_most_of_the_gain_on_fresh_records(found, export):
    fresh, policy = loans(seed=1, each=10_000), found.policy(TARGETED)
    ours = fresh.drop(columns=["signal", "y"])

    def cost(actions):
        return np.where(actions == "flag", 200 * (1 - fresh["y"]), 0.5 * fresh["amount"] * fresh["y"])

    net = cost(policy.decide(ours)) - cost(policy.decide(fresh, asked=["bureau"])) - 30
    asks = agreed(export, found.scenario, ours) == "bureau"
    gain = net[policy.next_lookup(ours).notna()].sum()
    assert net[asks].sum() >= 0.85 * gain and net.sum() < 0.6 * gain  # so buying for all would not pass


def test_the_rule_is_short_and_round_and_reads_what_only_the_costs_read(export):
    conditions = export.rule.conditions
    assert len(export.rule.clauses) <= MOST_CLAUSES and len(conditions) <= MOST_CONDITIONS
    assert {one.column for one in conditions} == {"score", "amount"}
    assert all(
        cut % 1 == 0 and (cut < 1000 or cut % 50 == 0)
        for one in conditions
        for cut in (one.low, one.high)
        if np.isfinite(cut)
    )


def test_the_outcomes_that_it_is_measured_on_do_not_shape_the_rule(export):
    frame = loans()
    frame.loc[frame["when"] >= "2023-05-01", "y"] = loans(seed=2)["y"]
    other = exported(plan(lender(frame)))
    assert other.rule == export.rule and other.kept.records == 4000
    assert other.kept.status is Keeps.NO_GAIN_SHOWN and other.kept.share is None


def sample_of(net, **columns):
    return RuleSample({n: pd.Series(c) for n, c in columns.items()}, {}, {"v": net}, {"v": np.ones(len(net), bool)})


def test_a_band_becomes_one_range():
    score, amount = np.random.default_rng(0).uniform([500, 0], [800, 6000], (5000, 2)).T
    net = np.where((score > 590) & (score < 640) & (amount > 2000), 1.0, -1.0)
    (clause,) = fitted_rule(sample_of(net, score=score, amount=amount)).clauses
    assert set(clause.conditions) == {InRange("score", 590, 640, False), InRange("amount", 2000, np.inf, False)}


def test_the_rule_follows_the_money_and_not_the_majority():
    x = np.repeat([0.0, 1.0], 500)
    one_in_ten = np.arange(1000) % 10 == 0
    net = np.where(x == 1, np.where(one_in_ten, 100.0, -1.0), np.where(one_in_ten, -100.0, 1.0))
    assert fitted_rule(sample_of(net, x=x)) == LookupRule((Clause("v", (InRange("x", 1, np.inf, False),)),))


def test_a_rule_that_cannot_follow_the_policy_says_so(tmp_path):
    frame, names = loans(), [f"x{number}" for number in range(12)]
    parts = np.random.default_rng(3).normal(size=(len(frame), 12))
    frame[names] = (
        parts - parts.mean(axis=1, keepdims=True) + (frame[["score"]].to_numpy() - 650) / 40 / 12**0.5
    ).round(3)
    changes = {"data.features": names, "models.today": {"learner": "logistic"}, "costs.false_negative": 600}
    path = on_disk(lender(frame, **changes), tmp_path)
    done = command("export", path, "--jobs", 1, "--strategy", TARGETED, "--out", tmp_path / "rule.sql")
    for text in done.stdout, (tmp_path / "rule.sql").read_text():
        assert int(re.search(r"keeps only (\d+)% of the policy's gain", text)[1]) < 70
        assert "which is under 85%" in text


@pytest.mark.parametrize(
    ("rule_gain", "interval", "said"),
    [
        (95, (0.9, 1.0), r"keeps 95% of the policy's gain \(90% interval 90% to 100%\)\.$"),
        (90, (0.8, 1.0), "keeps 90% .* could be under 85%"),
        (84.9, (0.8, 0.9), "keeps only 84% .* is under 85%"),
        (-20, (-0.9, 0.3), "keeps none of"),
        (95, (0.3, 1.6), "^No share .* too noisy"),
        (131, (1.0, 2.1), "^No share .* too noisy"),
        (95, None, "^No share .* too small"),
    ],
)
def test_a_share_is_given_only_where_it_means_something(found, export, rule_gain, interval, said):
    kept = KeptShare(1000, True, 100, rule_gain, 0.2, 0.2, interval)
    assert re.search(said, wording.gain_lines(type(export)(**vars(export) | {"kept": kept}), found.scenario)[0])


def test_hostile_names_blanks_and_codes_are_read_alike_in_sql():
    frame, rng = loans(), np.random.default_rng(4)
    header, vendor, word = 'the "score"\n--; */ x', "o'brien\n*/ --\x1b[2J", "É'); DROP TABLE records;\n--\x07"
    kind = rng.choice([word, "Plain", "back\\slash"], len(frame))
    frame["amount"] = np.where(kind == word, 2000, 20)
    frame["score"] = frame["score"].mask(rng.random(len(frame)) < 0.1, -9999)
    ours = frame.assign(Kind=kind).drop(columns=["signal", "amount"]).rename(columns={"score": header})
    file = {"path": ours, "missing": [-9999, "unknown"], "rename": {'the "score" --; */ x': "score"}}
    scenario = lender(frame, **{"data.file": file, "costs.false_negative": f"1000 if kind == {word!r} else 10"})
    scenario["vendors"] = {vendor: scenario["vendors"]["bureau"]}
    found = plan(scenario)
    export = exported(found, f"today+{vendor}:targeted")
    later = ours[:900].assign(
        id=["a", None, "", " ", "UNKNOWN", "b"] * 150,
        Kind=[word, f" {word} ", "plain", None, "new", "Unknown", word] * 128 + [word] * 4,
    )
    later.loc[::11, header] = np.nan
    answers = agreed(export, found.scenario, later)
    assert set(answers) == {"", vendor} and set(later["id"][answers != ""]) == {"a", "b"}
    assert {one.column for one in export.rule.conditions} == {"kind", "score"}
    head = wording.sql_file(export, found.scenario).removesuffix(export.query)
    assert all(line.startswith("--") and line.isprintable() and "*/" not in line for line in head.splitlines())


def test_nothing_ends_a_comment():
    assert comment("a\r\nb\u2028*/*/\0") == r"-- a\r\nb\u2028* / * /\x00"


FILE = pd.DataFrame(
    {
        "a": pd.array([7, 1, None, 0, -3, 5, -99], "Int64"),
        "b": pd.array([2, 0, 4, 0, None, 5, 1], "Int64"),
        "Owner": ["Yes", "no", None, "Y", "FALSE", "true", "no"],
        "town": ["Évry", "paris", " PARIS", None, "n/a", "évry", "Rome"],
        "when": pd.date_range("2023-01-01", periods=7),
    }
)


def columns_with(formula):
    file = {"path": FILE, "missing": [-99, "n/a"]}
    changes = {"data.file": file, "data.derive": {"ratio": "a / b", "d": formula}, "assume": {"k": -2}}
    scenario = Source.open(lender(loans(each=1), **changes)).scenario()
    return SqlColumns(Table(read(scenario.data.file), scenario.data, scenario.assume), {})


@pytest.mark.parametrize(
    "formula",
    [
        *("a / b", "a / 2 > 3", "ratio > 1", "-k * -a - -1", "abs(a / b) + 1", "min(a, b, 3)", "max(a, b)"),
        *("a > 0 or b > 3", "a > 0 and b > 3", "not a", "0 < a <= 5", "blank(a) + blank(town)", "a if b > 1 else k"),
        *("owner", "owner == 'yes'", "town == 'Paris'", "'évry' != town", "'Big' if a > 2 else town"),
    ],
)
def test_a_derived_column_is_spelt_out_as_it_is_computed(formula):
    columns = columns_with(formula)
    wanted = columns.table.values("d")
    got = in_sqlite(f"SELECT r.*, {columns.value('d')} AS look_up FROM records r", FILE)
    assert got.isna().tolist() == wanted.isna().tolist()
    assert got.dropna().tolist() == (wanted if wanted.dtype.kind == "f" else wanted.str.lower()).dropna().tolist()


@pytest.mark.parametrize("formula", ["a / b > 1", "1 / (a / b)", "weekday(when)", "when > '2023-01-03'"])
def test_what_sql_would_compute_otherwise_is_not_spelt(formula):
    assert not columns_with(formula).can_spell("d")


def test_derived_and_yes_no_columns_enter_the_rule_and_a_time_is_left_out():
    frame = loans(months=4).assign(
        secured=lambda frame: np.where(frame.index % 2, "Yes", "No"), points=lambda f: f["score"].astype(int)
    )
    changes = {
        "data.derive": {"grade": "points / 100", "day": "weekday(when)"},
        "data.features": ["grade", "day"],
        "models.today": {"learner": "logistic"},
        "costs.false_negative": "10 if secured else 1000",
    }
    found = plan(lender(frame.drop(columns="score"), **changes))
    export = exported(found)
    assert agreed(export, found.scenario, frame).nunique() == 2
    assert export.left_out == ("day",) and "also reads day" in " ".join(wording.notes(export, found.scenario))
    assert re.search("secured is no", words := wording.rule_lines(export)[0]) and "grade is " in words


def test_a_vendor_of_missing_values_is_asked_only_about_gaps():
    frame = loans(months=4)
    ours = frame.assign(signal=frame["signal"].mask(frame.index % 3 == 0).mask(frame.index % 3 == 1, -9999))
    changes = {"data.file": ours, "data.features": ["score", "signal"], "models.today": {"learner": "logistic"}}
    found = plan(lender(frame, **changes, **{"vendors.bureau.sells": "missing_values"}))
    answers = agreed(exported(found), found.scenario, ours)
    assert set(ours.index[answers == "bureau"] % 3) == {0, 1}


@pytest.fixture(scope="module")
def waterfall():
    return plan(
        two_vendors(with_two_signals(each=1500)),
        {"costs.false_negative": "amount / 2", "vendors.cheap.price.each": 0.8},
    )


def test_the_first_step_of_a_waterfall_names_either_vendor_or_none(waterfall):
    export, fresh = exported(waterfall, "today+cheap>dear"), with_two_signals(seed=1)
    answers = agreed(export, waterfall.scenario, fresh)
    wanted = waterfall.policy("today+cheap>dear").next_lookup(fresh).fillna("")
    assert set(answers) == set(wanted) == {"", "cheap", "dear"} and (answers == wanted).mean() > 0.7
    assert export.asked_after == ("dear",)


def test_the_stated_gains_are_those_of_running_the_rule_and_the_policy_on_the_last_batch():
    frame, name = with_two_signals(months=4, each=1500), "today+cheap>dear"
    changes = {"vendors.cheap.explore": 0, "vendors.dear.explore": 0, "vendors.cheap.price.per": "hit"}
    scenario, is_last = changed(two_vendors(frame), changes), frame["when"] >= "2023-04-01"
    export, policy = exported(plan(scenario), name), plan(scenario, {"data.file": frame[~is_last]}).policy(name)
    last = frame[is_last].assign(
        hint=lambda rows: rows["hint"].where(rows["id"].isin(scenario["vendors"]["cheap"]["file"]["id"]))
    )

    def cost(records, asked=(), first=None):
        ask = policy.next_lookup(records, asked) if first is None else first
        done = records[ask.isna()]
        total = np.where(policy.decide(done, asked) == "flag", 10 * (1 - done["y"]), 50 * done["y"]).sum()
        for vendor, more in records.groupby(ask):
            total += (0.3 * more["hint"].count() if vendor == "cheap" else 3 * len(more)) + cost(more, (*asked, vendor))
        return total

    without = cost(last, first=pd.Series(None, last.index, dtype="str"))
    assert export.kept.policy_gain == pytest.approx(without - cost(last))
    assert export.kept.rule_gain == pytest.approx(without - cost(last, first=export.look_up(last)))
    assert export.kept.rule_gain != export.kept.policy_gain


@pytest.mark.parametrize(
    "changes",
    [
        {"capacity": 100, "vendors.bureau.buy": ["all", "targeted"]},
        {"vendors.bureau.price": {"each": 60, "included": 200, "minimum": 500}},
        {"vendors.bureau.trial": {"sent": "amount > 1000"}},
        {"models.today": {"decision": "score < 600"}},
    ],
)
def test_limits_quotes_trials_and_rules_are_exported(changes):
    found = plan(lender(frame := loans(months=4), **changes))
    export = exported(found, next(name for name in found.strategies["id"] if name.endswith(":targeted")))
    asks = agreed(export, found.scenario, frame) == "bureau"
    assert 0 < asks.mean() < 1 and export.kept.rule_gain > 0


@pytest.mark.parametrize(("name", "wanted"), [("today+dear", ["dear", "", "dear"]), ("today", ["", "", ""])])
def test_buying_for_all_or_for_none_gives_the_obvious_rule(waterfall, name, wanted):
    export, records = exported(waterfall, name), with_two_signals()[:3].assign(id=["a", None, "b"])
    assert agreed(export, waterfall.scenario, records).tolist() == wanted and export.kept is None


def test_the_command_prints_or_writes_and_overwrites_no_input(tmp_path):
    path = on_disk(lender(loans(months=4, each=1000)), tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    printed = command("export", path, "--jobs", 1).stdout
    refused = command("export", path, "--jobs", 1, "--out", tmp_path / "data.csv")
    assert refused.exit_code == 2 and "one of the inputs" in refused.output
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert printed.startswith("Use bureau when ")
    command("export", path, "--jobs", 1, "--out", tmp_path / "rule.sql")
    written = (tmp_path / "rule.sql").read_text()
    assert written.startswith("-- Use bureau when ") and written.endswith(printed[printed.index("SELECT") :])
