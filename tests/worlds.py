"""Made-up records and scenarios for the tests."""

from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

import npvplan
from npvplan.cli import main
from npvplan.scenario import Source, yaml_text


def changed(scenario, changes):
    """The scenario with a new value at each dotted key."""
    return Source.open(scenario).changed(changes).values


def plan(scenario, changes=None, **options):
    return npvplan.plan(changed(scenario, changes or {}), **{"jobs": 1, "cache": False, **options})


def lines(found):
    """Each strategy's result, by its id."""
    return {line.id: line for line in found.advisor.strategies}


def npvs(found):
    return {name: line.npv_cost for name, line in lines(found).items()}


def on_disk(scenario, folder, name="scenario.yaml"):
    """Saves the scenario and its DataFrames, and gives the scenario's path."""
    blocks = {"data": scenario["data"]} | {f"vendors.{key}": v for key, v in scenario.get("vendors", {}).items()}
    files = {}
    for place, (key, block) in enumerate(blocks.items()):
        if isinstance(block.get("file"), pd.DataFrame):
            files[f"{key}.file"] = "data.csv" if key == "data" else f"vendor{place}.csv"
            block["file"].to_csv(Path(folder, files[f"{key}.file"]), index=False)
    path = Path(folder, name)
    path.write_text(yaml_text.write(changed(scenario, files)), encoding="utf-8")
    return path


def command(*arguments, **options):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False, **options)


def by_hand():
    """Four years of 1,000 records, 200 positive in each. Our feature is a constant; the vendor's is the outcome."""
    number = np.arange(4000)
    when = pd.to_datetime([f"{year}-01-01" for year in 2020 + number // 1000])
    positive = (number % 5 == 0).astype(int)
    return {
        "discount": "10%",
        "data": {
            "file": pd.DataFrame({"when": when, "one": 1, "truth": positive, "y": positive}),
            "time": "when",
            "period": "year",
            "warm_up": 1,
            "target": "y",
            "features": ["one"],
        },
        "costs": {"false_positive": 10, "false_negative": 100},
        "models": {"today": {"learner": "tree", "cost_sensitive": "none"}},
        "vendors": {"vendor": {"sells": "features", "columns": ["truth"], "price": {"each": 3, "setup": 5000}}},
    }


def records(seed=0, months=8, each=400, signal=1.5):
    """`x` and `signal` both move the odds of `y` and the quantity `size`; `noise` moves nothing."""
    rng, count = np.random.default_rng(seed), months * each
    starts = pd.date_range("2023-01-01", periods=months, freq="MS").repeat(each)
    x, hidden, noise = rng.normal(size=(3, count))
    return pd.DataFrame(
        {
            "id": [f"r{seed}-{number}" for number in range(count)],
            "when": starts + pd.to_timedelta(rng.integers(28 * 24 * 60, size=count), "min"),
            "x": x.round(4),
            "kind": rng.choice(["a", "b", "c"], count),
            "amount": rng.integers(20, 200, count),
            "signal": hidden.round(4),
            "noise": noise.round(4),
            "size": (10 + x + signal * hidden + rng.normal(size=count)).round(3),
            "y": (rng.random(count) < 1 / (1 + np.exp(1.5 - x - signal * hidden))).astype(int),
        }
    )


def world(frame=None):
    """A small scenario with one learner, a useful vendor and a vendor of noise."""
    return {
        "title": "A made-up world",
        "currency": "USD",
        "discount": 0.1,
        "data": {
            "file": records() if frame is None else frame,
            "time": "when",
            "warm_up": 2,
            "target": "y",
            "features": ["x", "kind"],
        },
        "costs": {"false_positive": 10, "false_negative": 50},
        "models": {"today": {"learner": "logistic", "cost_sensitive": "none"}},
        "vendors": {
            "good": {"sells": "features", "columns": ["signal"], "price": {"each": 0.5, "setup": 200}},
            "junk": {"sells": "features", "columns": ["noise"], "buy": ["all"], "price": {"each": 0.01}},
        },
    }


def monthly_by_hand(months=4, vendor=None, **top):
    """Months of 1,000 records, 200 positive in each. Flagging all costs 8,000 a month, and `truth` is the outcome."""
    number = np.arange(1000 * months)
    when = pd.date_range("2023-01-01", periods=months, freq="MS").repeat(1000)
    positive = (number % 5 == 0).astype(int)
    frame = pd.DataFrame({"id": number, "when": when, "one": 1, "truth": positive, "y": positive})
    data = {"file": frame, "time": "when", "warm_up": 1, "target": "y", "features": ["one"], "known_in_time": "truth"}
    return {
        "discount": 0,
        "data": data,
        "costs": {"false_positive": 10, "false_negative": 100},
        "models": {"today": {"learner": "logistic"}},
        "vendors": {"v": {"sells": "features", "columns": ["truth"], "buy": "all"} | (vendor or {})},
        **top,
    }


def waterfall_by_hand(with_files):
    """`cheap` costs 1 a hit and finds half, whatever the outcome. `dear` costs 5 a look-up and finds all."""
    scenario = monthly_by_hand(2)
    frame = scenario["data"]["file"]
    cheap = {"sells": "features", "explore": 0, "price": {"each": 1, "per": "hit"}}
    dear = {"sells": "features", "explore": 0, "price": {"each": 5}}
    if with_files:
        cheap |= {"file": frame.loc[frame.index // 5 % 2 == 0, ["id", "truth"]], "match": "id", "trial": "all"}
        dear |= {"file": frame[["id", "truth"]], "match": "id"}
    else:
        cheap, dear = cheap | {"columns": "truth", "finds": 0.5}, dear | {"columns": "truth"}
    return scenario | {"vendors": {"cheap": cheap, "dear": dear}}


def offered(frame, sent=None, column="signal", **vendor):
    """A world whose one vendor `v` has a file, with a row for each record that is `sent`."""
    theirs = (frame if sent is None else frame[np.asarray(sent)])[["id", column]]
    offer = {"sells": "features", "file": theirs, "match": "id", "buy": "all", "price": {"each": 0.5}} | vendor
    return world(frame) | {"models": {"today": {"learner": "logistic"}}, "vendors": {"v": offer}}


def kinds(found):
    """The kinds of the audit's findings."""
    return {finding.kind for finding in found.advisor.findings}


def two_vendors(frame=None, cheap=None, dear=None, **top):
    """`cheap` sells a weak column and `dear` a strong one. Both have files, and `cheap` misses three records in ten."""
    frame = with_two_signals() if frame is None else frame
    found = np.random.default_rng(0).random(len(frame)) < 0.7
    terms = {"sells": "features", "match": "id", "trial": "all"}
    vendors = {
        "cheap": terms | {"file": frame.loc[found, ["id", "hint"]], "price": {"each": 0.3}} | (cheap or {}),
        "dear": terms | {"file": frame[["id", "signal"]], "price": {"each": 3}} | (dear or {}),
    }
    return world(frame) | {"models": {"today": {"learner": "logistic"}}, "vendors": vendors} | top


def with_two_signals(seed=0, months=6, each=500):
    """Records in which `hint` is `signal` seen through as much noise again."""
    return records(seed, months, each, signal=2).assign(hint=lambda frame: frame["signal"] + frame["noise"])


def near_copies(seed=0, months=6, each=500):
    """`cheap` sells nearly the same column as `dear`, so `dear` is worth asking only after a miss."""
    frame = with_two_signals(seed, months, each).assign(hint=lambda frame: frame["signal"] + frame["noise"] / 5)
    return two_vendors(frame, dear={"price": {"each": 1.5}})
