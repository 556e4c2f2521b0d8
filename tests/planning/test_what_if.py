"""Whichever key of the scenario changes, a what-if equals a plan made from nothing.

The keys come from the schema. A number, a switch or a choice gets its new value by itself, so a new key of such a type
is tested as soon as it is added. Any other key needs a line in BY_HAND.
"""

import zlib
from functools import cache, reduce
from typing import Literal, get_args, get_origin

import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel
from worlds import changed, plan, records

from npvplan.scenario import Scenario
from npvplan.scenario.words import Caption

PLACES = {  # where each block of the schema stands in the scenarios below
    "Scenario": "",
    "Data": "data",
    "File": "data.file",
    "Costs": "costs",
    "ModelBlock": "models.next",
    "Vendor": "vendors.bureau",
    "Trial": "vendors.bureau.trial",
    "CurrentContract": "vendors.bureau.current",
    "Claims": "vendors.bureau.claims",
    "TrialPrice": "vendors.bureau.trial_price",
    "Price": "vendors.bureau.price",
    "Tiers": "vendors.bureau.price.tiers",
    "Tier": "vendors.bureau.price.tiers.steps.0",
    "GrowingVolume": "volume",
    "Floors": "require",
    "Sweep": "sweep",
    "Words": "words",
}


def frame(seed=0):
    table, rng = records(seed, months=5, each=120, signal=2), np.random.default_rng(seed)
    return table.assign(
        customer=rng.integers(150, size=len(table)),
        cases=rng.integers(1, 4, len(table)),
        settled=table["when"] + pd.to_timedelta(rng.integers(25, size=len(table)), "D"),
        other=table["size"] > 11,
        giveaway=table["y"],
    )


def bureau(seed=0):
    table = frame(seed)[["id", "customer", "signal", "noise", "when"]].rename(columns={"when": "reported"})
    return table.assign(late=table["reported"] + pd.to_timedelta(np.arange(len(table)) % 3 - 1, "D"))[30:]


def rich():
    """Small, but with a use for most keys: a rule, costs by record, a targeted vendor, tiers and a projection."""
    quote = {
        "tiers": {"kind": "graduated", "steps": [{"up_to": 30, "each": 1}, {"each": 0.5}]},
        "term": 3,
        "rises": 0.1,
    }
    sells = {"sells": "features", "file": bureau(), "match": "id", "columns": ["signal"], "known_at": "reported"}
    return {
        "discount": 0.1,
        "assume": {"miss": 30},
        "horizon": 14,
        "volume": {"start": 100, "growth": 0.5},
        "data": {
            "file": frame(),
            "time": "when",
            "warm_up": 2,
            "target": "y",
            "derive": {"double": "2 * x"},
            "features": ["double", "kind"],
        },
        "costs": {"false_positive": 10, "false_negative": "miss + amount / 5"},
        "models": {"today": {"decision": "x > 0.5"}, "next": {"learner": "logistic", "build": 50}},
        "vendors": {"bureau": sells | {"price": quote}},
        "sweep": {"price": [1]},
    }


ROWS = {"sells": "rows", "file": frame(1), "amounts": [0.5], "price": {"each": 0.1}}
QUANTITY = {"data.target": "size", "models.next.learner": "linear", "models.today.decision": "10 + x"}
CLASSES = {"keep": {"0": 0, "1": 50}, "check": {"0": 3, "1": 12}, "drop": {"0": 10, "1": 0}}
CLAIMED = {"sells": "features", "claims": {"auc_gain": 0.1}, "price": {"each": 0.5}}
VARIANTS = {
    "rich": {},
    "claimed": {"vendors.bureau": CLAIMED},
    "claimed cut": QUANTITY | {"costs": {"squared": 1}, "vendors.bureau": CLAIMED | {"claims": {"error_cut": 0.2}}},
    "replayed": {"horizon": None, "volume": None},
    "flat price": {"vendors.bureau.price.tiers": None, "vendors.bureau.price.each": 0.5, "volume": None},
    "on success": {"vendors.bureau.price": {"each": "0.02 * cases * miss", "per": "true_positive"}},
    "floors": {"require": {"precision": 0.3, "recall": 0.7}},
    "capacity": {"volume": 100, "capacity": 30},
    "rows": {"vendors.bureau": ROWS},
    "rows and columns": {"vendors.partner": ROWS},
    "own columns": {"vendors.bureau": {"sells": "features", "columns": ["signal"]}},
    "recurring": {
        "data.file": frame().assign(customer=lambda table: table["signal"].round()),
        "vendors.bureau": {"sells": "features", "file": bureau()[["noise"]][:9].assign(customer=range(-4, 5))},
        "vendors.bureau.match": "customer",
    },
    "leak": {"vendors.bureau": {"sells": "features", "columns": ["giveaway"]}},
    "in file order": {"data.time": None, "data.batches": 5, "vendors.bureau.known_at": None},
    "by day": {
        "vendors.bureau.file": bureau().assign(reported=lambda table: table["late"].dt.normalize()),
        "vendors.bureau.same_day": True,
    },
    "squared": QUANTITY | {"costs": {"squared": 1}},
    "over and under": QUANTITY | {"costs": {"over": 1, "under": 3}, "vendors.bureau.buy": "all"},
    "actions": {"costs": {"actions": CLASSES}, "models.today.decision": "'keep'"},
    "sampled": {"vendors.bureau.trial": {"sent": "amount > 2 * miss"}},
    "listed": {"vendors.bureau.trial": {"file": frame()[["id"]][::2]}},
    "a share": {"vendors.bureau.file": bureau()[::3], "vendors.bureau.trial": {"share": 0.4}},
    "two readings": {"vendors.bureau.file": bureau()[::3]},
    "renewal": {"vendors.bureau.current": {"price": {"each": 0.4}, "ends_in": 2}},
    "blanks": {"data.file": frame().assign(y=lambda table: table["y"].mask(table["x"] > 1))},
    "shrinking": {"volume": [400, 400, 400, 0, 0, 0], "horizon": None, "vendors.bureau.price.minimum": 200},
}
BY_HAND = {  # the variant to start from, and the new value; or several such pairs
    "title": ("rich", "Another"),
    "notes": ("rich", "Some."),
    "currency": ("rich", "EUR"),
    "words": ("rich", {"record": "order"}),
    **{f"words.{key}": ("rich", "word") for key in ("record", "records", "flag", "pass", "positive", "positives")},
    "models.next.label": ("rich", "Next year's model"),
    "vendors.bureau.label": ("rich", "The bureau"),
    "baseline": ("rich", "next"),
    "assume": [
        ("rich", {"miss": 80}),
        ("rich", {"miss": {"value": 30, "label": "the cost of a miss"}}),
        ("sampled", {"miss": 50}),
        ("on success", {"miss": 50}),
        ("rich", {"miss": {"low": 10, "likely": 30, "high": 90}}),
    ],
    "horizon": [("rich", 30), ("replayed", 3)],
    "volume": [("rich", 500), ("capacity", 40), ("replayed", [10, 300, 50])],
    "budget": [("rich", 100), ("rich", [5000, 10])],
    "vendors.bureau.use_key": ("recurring", False),
    "data.shuffle": ("in file order", True),
    "vendors.bureau.same_day": ("by day", False),
    "combine": ("rows and columns", 1),
    "require": [("rich", {"recall": 0.9}), ("floors", None)],
    "require.precision": ("floors", 0.7),
    "require.recall": ("floors", 0.95),
    "capacity": [("capacity", 10), ("capacity", None), ("replayed", 10)],
    "perspectives": ("rich", {"them": {"false_positive": "amount", "false_negative": 0}}),
    "data": ("rich", rich()["data"] | {"file": frame(2).assign(id=frame()["id"], when=frame()["when"])}),
    "data.file": ("own columns", frame(2)),
    "data.target": ("rich", "other"),
    "data.positive": ("rich", 0),
    "data.features": ("rich", ["kind"]),
    "data.derive": [("rich", {"double": "abs(x)"}), ("rich", {"double": "min(x, miss / 100)"})],
    "data.time": ("own columns", "settled"),
    "data.period": ("own columns", "week"),
    "data.batches": ("in file order", 4),
    "data.warm_up": ("rich", 3),
    "data.label_delay": ("rich", "20 days"),
    "data.known_at": ("rich", "settled"),
    "data.blank_outcomes": [("blanks", "unknown"), ("blanks", "declined")],
    "data.id": ("rich", "id"),
    "data.weight": ("rich", "cases"),
    "data.together": ("rich", "customer"),
    "data.report_by": ("rich", ["kind"]),
    "data.known_in_time": ("leak", ["giveaway"]),
    "data.unit": ("squared", "days"),
    "costs": ("squared", {"over": 1, "under": 2}),
    "costs.false_positive": [("rich", 25), ("two readings", 25), ("sampled", 25), ("floors", "cases * 5")],
    "costs.false_negative": [("rich", "miss + amount / 2"), ("replayed", "miss * (1 + period)")],
    "costs.true_positive": [("rich", 4), ("claimed", 4)],
    "costs.true_negative": ("rich", -2),
    "costs.actions": ("actions", dict(reversed(CLASSES.items())) | {"check": {"1": 6, "0": 2}}),
    "costs.squared": ("squared", 3),
    "costs.over": ("over and under", 5),
    "costs.under": ("over and under", 0.5),
    "models": ("rich", {"today": {"decision": "x > 1"}, "next": {"learner": "logistic"}}),
    "models.next.learner": ("rich", "tree"),
    "models.next.params": ("rich", {"C": 0.01}),
    "models.next.features": ("rich", ["amount"]),
    "models.next.retrain_every": ("rich", "never"),
    "models.next.window": ("rich", 1),
    "models.next.half_life": ("rich", 0.5),
    "vendors": ("rich", {}),
    "vendors.bureau.file": ("rich", bureau().assign(signal=0.0)),
    "vendors.bureau.amounts": ("rows", [0.2, 1]),
    "vendors.bureau.delivery": ("rows", "dump"),
    "vendors.bureau.match": ("rich", "customer"),
    "vendors.bureau.columns": ("rich", ["noise"]),
    "vendors.bureau.known_at": ("rich", "late"),
    "vendors.bureau.aggregate": ("rich", ["count"]),
    "vendors.bureau.buy": ("rich", ["targeted"]),
    "vendors.bureau.finds": ("rich", 0.5),
    "vendors.bureau.trial": [("sampled", "all"), ("two readings", {"share": 0.4})],
    "vendors.bureau.trial.sent": ("sampled", "amount > 90"),
    "vendors.bureau.trial.file": ("listed", frame()[["id"]][1::2]),
    "vendors.bureau.trial.share": ("a share", 0.6),
    "vendors.bureau.current": [("rich", {"feeds": "x"}), ("renewal", None)],
    "vendors.bureau.current.price": ("renewal", {"each": 2}),
    "vendors.bureau.current.ends_in": ("renewal", 5),
    "vendors.bureau.current.feeds": ("renewal", []),
    "vendors.bureau.claims": ("rich", {"auc_gain": 0.05}),
    "vendors.bureau.claims.auc_gain": ("claimed", {"low": 0, "likely": 0.05, "high": 0.2}),
    "vendors.bureau.claims.error_cut": ("claimed cut", 0.1),
    "vendors.bureau.claims.match": ("claimed", 0.6),
    "vendors.bureau.trial_price": ("claimed", {"setup": 10}),
    "vendors.bureau.trial_price.setup": ("claimed", 10),
    "vendors.bureau.trial_price.each": ("claimed", 0.1),
    "vendors.bureau.trial_price.lead_time": ("claimed", 3),
    "vendors.bureau.price": ("rich", {"licence": 500}),
    "vendors.bureau.price.each": [
        ("flat price", 3),
        ("on success", "0.05 * cases * miss"),
        ("on success", "abs(size)"),
        ("on success", 2),
    ],
    "vendors.bureau.price.per": [("flat price", per) for per in ("thousand", "hit", "key", "true_positive")],
    "vendors.bureau.price.term": ("shrinking", 6),
    "vendors.bureau.price.exit": ("shrinking", 90),
    "vendors.bureau.price.minimum": ("rich", 150),
    "vendors.bureau.price.tiers": ("rich", None),
    "vendors.bureau.price.tiers.steps": ("rich", [{"each": 2}]),
    "sweep": ("rich", None),
    "sweep.cost_factor": ("rich", [2]),
    "sweep.discount": ("rich", [0.5]),
    "sweep.price": ("rich", [0, 3]),
}
TOGETHER = {  # keys that are valid only if others change with them
    "models.next.decision": ("rich", {"models.next": {"decision": "x > 0"}, "vendors": None}),
    "models.next.score": ("rich", {"models.next": {"score": "x"}}),
    "vendors.bureau.sells": ("own columns", {"vendors.bureau": {"sells": "rows"}}),
}
READING = {  # keys of a file on disk: what it is read with at first, and the new value
    "data.file.path": ({"path": "one.csv"}, "two.csv"),
    "data.file.sheet": ({"path": "both.xlsx", "sheet": "one"}, "two"),
    "data.file.date_format": ({"path": "ambiguous.csv", "date_format": "%d/%m/%Y", "decimal": "."}, "%m/%d/%Y"),
    "data.file.decimal": ({"path": "ambiguous.csv", "date_format": "%d/%m/%Y", "decimal": "."}, ","),
    "data.file.timezone": ({"path": "zoned.csv"}, "Pacific/Kiritimati"),
    "data.file.rename": ({"path": "one.csv"}, {"x": "noise", "noise": "x"}),
    "data.file.encoding": ({"path": "accents.csv", "encoding": "utf-8", "missing": ["é"]}, "cp1252"),
    "data.file.header_row": ({"path": "stacked.csv", "header_row": 1}, 102),
    "data.file.missing": ({"path": "one.csv"}, [2]),
    "data.file.text": ({"path": "one.csv"}, ["cases"]),
}
NOT_IN_THE_RESULT = {"data.id", "data.unit", "roadmap_seconds"}


def blocks_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        yield from (block for field in annotation.model_fields.values() for block in blocks_in(field.annotation))
    else:
        yield from (block for argument in get_args(annotation) for block in blocks_in(argument))


FIELDS = {
    f"{PLACES[block.__name__]}.{field.alias or name}".lstrip("."): field
    for block in blocks_in(Scenario)
    if block is not Caption  # which is written under `assume`
    for name, field in block.model_fields.items()
    if not field.exclude
}


@cache
def planned(variant):
    found = plan(rich(), VARIANTS[variant])
    return found, found.to_dict()  # which fills every cache that a what-if could wrongly reuse


def value_at(scenario, key):
    def step(block, name):
        return (
            block[int(name)]
            if isinstance(block, list)
            else block[name]
            if isinstance(block, dict)
            else getattr(block, name)
        )

    return reduce(step, key.split("."), scenario)


def other_values(key):
    """Every other option of a choice, the other side of a switch, or a seeded random number."""
    annotation, now = FIELDS[key].annotation, value_at(planned("rich")[0].scenario, key)
    rng = np.random.default_rng(zlib.crc32(key.encode()))
    if get_origin(annotation) is Literal:
        return [option for option in get_args(annotation) if option != now]
    if isinstance(now, bool):
        return [not now]
    if isinstance(now, int):
        return [now + int(rng.integers(1, 3))]
    assert isinstance(now, float), f"{key} needs a new value in BY_HAND"
    return [now * rng.uniform(1.5, 2) + rng.uniform(0.1, 0.2)]


def cases_of(key):
    if key in TOGETHER:
        return [TOGETHER[key]]
    if key in BY_HAND:
        pairs = BY_HAND[key] if isinstance(BY_HAND[key], list) else [BY_HAND[key]]
        return [(variant, {key: value}) for variant, value in pairs]
    return [("rich", {key: value}) for value in other_values(key)]


def test_the_tables_here_name_real_keys():
    assert len(FIELDS) > 90 and {*BY_HAND, *TOGETHER, *READING, *NOT_IN_THE_RESULT} <= set(FIELDS)


@pytest.mark.parametrize("key", [key for key in FIELDS if key not in READING])
def test_a_what_if_equals_a_fresh_plan(key):
    for variant, changes in cases_of(key):
        before, result = planned(variant)
        fresh = plan(before.source.values, changes).to_dict()
        assert before.what_if(changes).to_dict() == fresh
        assert (fresh == result) == (key in NOT_IN_THE_RESULT), "a change with no effect cannot show stale work"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, one = tmp_path_factory.mktemp("files"), frame()
    one.to_csv(folder / "one.csv", index=False)
    frame(2).to_csv(folder / "two.csv", index=False)
    one.assign(when=one["when"].dt.tz_localize("UTC") + pd.Timedelta("3D")).to_csv(folder / "zoned.csv", index=False)
    one.assign(cases=one["cases"].astype(str).replace("2", "é")).to_csv(folder / "accents.csv", index=False)
    (folder / "stacked.csv").write_text(frame(2)[:100].to_csv(index=False) + one.to_csv(index=False))
    ambiguous = one[["kind", "cases", "y"]].assign(
        when=[f"{1 + row % 5:02}/{month:02}/2023" for row, month in enumerate(one["when"].dt.month)],
        amount=[f"1.{amount:03}" for amount in one["amount"]],
        **(one[["x", "signal"]] * 9).round().astype(int),
    )
    ambiguous.to_csv(folder / "ambiguous.csv", index=False, sep=";")
    with pd.ExcelWriter(folder / "both.xlsx") as book:
        one.to_excel(book, sheet_name="one", index=False)
        frame(2).to_excel(book, sheet_name="two", index=False)
    return folder


@pytest.mark.parametrize("key", READING)
def test_a_file_read_another_way_equals_a_fresh_plan(key, folder, monkeypatch):
    monkeypatch.chdir(folder)
    file, value = READING[key]
    before = plan(rich(), VARIANTS["own columns"] | {"data.file": file, "data.features": ["double", "cases"]})
    result, fresh = before.to_dict(), plan(before.source.values, {key: value}).to_dict()
    whole_block = {"data": changed(before.source.values, {key: value})["data"]}  # which does not force a new reading
    assert before.what_if({key: value}).to_dict() == before.what_if(whole_block).to_dict() == fresh != result


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_what_ifs_equals_a_fresh_plan(seed):
    keys = [
        key for key in FIELDS if key.count(".") and key not in READING and not key.endswith(("tiers", "steps", "price"))
    ]
    steps = [changes for key in keys for variant, changes in cases_of(key) if variant == "rich"]
    steps = [
        changes for changes in steps if not changes.keys() & {"models.next", "data.known_at", "models.next.enabled"}
    ]
    found = planned("rich")[0]
    for step in np.random.default_rng(seed).choice(len(steps), 8, replace=False):
        found = found.what_if(steps[step])
        assert found.advisor.roadmap
    assert found.to_dict() == plan(found.source.values).to_dict()


@pytest.mark.parametrize(
    "changes",
    [{"costs.false_negative": "miss + amount / 9", "assume.miss": 5}, {"models.today.decision": "x > 2"}],
)
def test_a_new_number_in_a_formula_reads_no_file(changes):
    before = planned("rich")[0]
    assert before.what_if(changes).study.history is before.study.history


def test_a_new_price_makes_no_decision_again():
    before = planned("rich")[0]
    after = before.what_if({"vendors.bureau.price.setup": 5, "discount": 0.3}).advisor.backtest
    assert all(after.decisions[strategy] is made for strategy, made in before.advisor.backtest.decisions.items())


def test_a_what_if_finds_the_mistake_that_a_fresh_plan_finds():
    before = plan(
        rich(), {"models.today.decision": "kind == 'a'", "data.file": frame().replace({"kind": {"b": "bravo"}})}
    )
    with pytest.raises(ValueError, match="never holds 'brave'"):
        before.what_if({"models.today.decision": "kind == 'brave'"})
