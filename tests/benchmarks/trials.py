"""How well a sampled trial prices a vendor, on made-up worlds and real tables, and what happens if it is undeclared."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from threadpoolctl import threadpool_limits

import npvplan

BATCHES, WARM_UP, EACH = 12, 3, 800
FULL = "the full file"
ALMOST_FREE = 0.001
FAIR = 0.5  # about half of what the useful column saves on a made-up record
HELD_OUT = 1000  # the first seed of the worlds that no setting was chosen on
UNDECLARED_SHARES = (0.02, 0.05, 0.2, 0.4)


@dataclass(frozen=True)
class World:
    """Records in order, with the outcome `y`, a `batch`, a column of `noise`, and a uniform `draw` to sample by."""

    frame: pd.DataFrame
    known: list[str]
    on_sale: list[str]
    learner: str
    timing: dict
    seed: int

    @classmethod
    def of(cls, frame, rng, *rest):
        count = len(frame)
        order = {"key": np.arange(count), "batch": np.arange(count) * BATCHES // count}
        return cls(frame.assign(**order, noise=rng.normal(size=count), draw=rng.random(count)), *rest)


@dataclass(frozen=True)
class Outcome:
    worth: float
    gain: float  # of buying for all, over the same model without the vendor
    interval: tuple
    bought: bool
    clear: bool
    small_trial: bool


def made_up(seed):
    """The plain world of `verdicts`, over a year."""
    rng, count = np.random.default_rng(seed), BATCHES * EACH
    x, z, useful = rng.normal(size=(3, count))
    months = pd.date_range("2023-01-01", periods=BATCHES, freq="MS").repeat(EACH)
    when = (months + pd.to_timedelta(rng.integers(28, size=count), "D")).sort_values()
    y = rng.random(count) < 1 / (1 + np.exp(1.7 - x - 0.5 * z - 0.9 * useful))
    frame = pd.DataFrame({"when": when, "x": x, "z": z, "useful": useful, "y": y})
    return World.of(frame, rng, ["x", "z"], ["useful"], "logistic", {"time": "when"}, seed)


def real_tables(folder):
    """Each table's name, its records, our columns and the vendor's."""
    credit = pd.read_csv(folder / "credit_default/UCI_Credit_Card.csv.gz")
    credit = credit.drop(columns="ID").rename(columns={"default_payment_next_month": "y"})
    arrears = [f"PAY_{month}" for month in (0, 2, 3, 4, 5, 6)]
    yield "credit default", credit, list(credit.columns.drop(["y", *arrears])), arrears
    support = pd.read_csv(folder / "support2/support2.csv.gz").rename(columns={"hospdead": "y"})
    known = ["age", "sex", "race", "dzgroup", "num.co", "diabetes", "dementia", "ca", "hday"]
    measured = ["scoma", "meanbp", "hrt", "resp", "temp", "wblc", "pafi", "alb", "bili", "crea", "sod", "ph"]
    yield "SUPPORT", support[["y", *known, *measured]], known, measured


def shuffled(table, known, on_sale, seed):
    rng = np.random.default_rng(seed)
    frame = table.iloc[rng.permutation(len(table))].reset_index(drop=True)
    return World.of(frame, rng, known, on_sale, "boosting", {"batches": BATCHES}, seed)


def declared_trials(frame):
    return {
        FULL: frame["draw"] < 1,
        "a random fifth": frame["draw"] < 0.2,
        "the last quarter": frame["batch"] >= BATCHES - BATCHES // 4,
        "the warm-up": frame["batch"] < WARM_UP,
        "all positives, a tenth of the rest": (frame["y"] == 1) | (frame["draw"] < 0.1),
    }


def undeclared_trials(world):
    """The one month is each of the twelve in turn."""
    at_random = {f"a random {share:.0%}": world.frame["draw"] < share for share in UNDECLARED_SHARES}
    return at_random | {"one month": world.frame["batch"] == world.seed % BATCHES}


def vendor(world, columns, sent, each, declared):
    """A vendor whose file holds only the records that were sent."""
    rows = world.frame.loc[sent, ["key", *columns]]
    trial = {"trial": {"file": rows[["key"]]}} if declared else {}
    return {"sells": "features", "file": rows, "match": "key", "buy": ["all"], "price": {"each": each}, **trial}


def outcomes(world, vendors):
    """Plans with each vendor alone, so that none shares the significance level or competes in `worth`."""
    ours = world.frame.drop(columns=[*world.on_sale, "noise", "draw", "batch"])
    scenario = {
        "discount": 0.1,
        "seed": world.seed,
        "data": {"file": ours, "target": "y", "features": world.known, "warm_up": WARM_UP, **world.timing},
        "costs": {"false_positive": 10, "false_negative": 50},
        "models": {"m": {"learner": world.learner}},
    }
    found, plan = {}, None
    for name, one in vendors.items():
        change = {"vendors": {"v": one}}
        plan = plan.what_if(change) if plan else npvplan.plan(scenario | change, jobs=1, cache=False)
        line = next(line for line in plan.advisor.strategies if line.id == "m+v")
        found[name] = Outcome(
            plan.advisor.pricings["v"].worth,
            line.gain,
            line.interval,
            bought=plan.verdict.choice == "m+v",
            clear=plan.verdict.call == "clear",
            small_trial=any(finding.kind == "small_trial" for finding in plan.advisor.findings),
        )
    return found


def declared(world):
    """The outcome of each trial, for the useful vendor and for noise, both almost free."""
    vendors = {
        (name, kind): vendor(world, columns, sent, ALMOST_FREE, declared=True)
        for name, sent in declared_trials(world.frame).items()
        for kind, columns in (("useful", world.on_sale), ("noise", ["noise"]))
    }
    return outcomes(world, vendors)


def undeclared(world):
    """The outcome of each trial of the useful vendor, and of noise that matches a fifth, at a fair price."""
    sold = {f"useful, {name}": (world.on_sale, sent) for name, sent in undeclared_trials(world).items()}
    sold["noise, matching 20%"] = ["noise"], world.frame["draw"] < 0.2
    vendors = {name: vendor(world, *offer, FAIR, declared=False) for name, offer in sold.items()}
    vendors["the same, almost free"] = vendor(world, *sold["noise, matching 20%"], ALMOST_FREE, declared=False)
    return outcomes(world, vendors)


def share(marks):
    return f"{np.mean(list(marks)):.0%}"


def show_declared(title, worlds):
    full = [world[FULL, "useful"] for world in worlds]
    full_worth, truth = np.array([one.worth for one in full]), np.mean([one.gain for one in full])
    rows = []
    for name in dict.fromkeys(name for name, _ in worlds[0]):
        useful, noise = ([world[name, kind] for world in worlds] for kind in ("useful", "noise"))
        worth = np.array([one.worth for one in useful])
        ratio = worth.mean() / full_worth.mean()
        error = np.std(worth - ratio * full_worth, ddof=1) / np.sqrt(len(worlds)) / full_worth.mean()
        rows.append(
            [
                name,
                f"{ratio:.2f}" + (f" ± {error:.2f}" if name != FULL else ""),
                share(one.interval[0] <= truth <= one.interval[1] for one in useful),
                share(one.bought for one in useful),
                share(one.bought for one in noise),
                share(one.small_trial for one in useful),
                share(not one.bought and one.clear for one in useful),
            ]
        )
    headers = ["trial", "worth / full file's", "coverage", "useful bought", "noise bought", "`small_trial`", "clear no"]
    show(f"{title}: the full file gains {truth:,.0f}", headers, rows)


def show_undeclared(title, worlds):
    rows = []
    for name in worlds[0]:
        calls = [(world[name].bought, world[name].clear) for world in worlds]
        rows.append([name, *(calls.count((bought, clear)) for bought in (True, False) for clear in (True, False))])
    show(title, ["vendor", "clear yes", "close yes", "clear no", "close no"], rows)


def main(folder, worlds=100, undeclared_worlds=72, shuffles=6):
    with threadpool_limits(1):
        show_declared(f"Trials in {worlds} made-up worlds", [declared(made_up(seed)) for seed in range(worlds)])
        found = [undeclared(made_up(first + seed)) for first in (0, HELD_OUT) for seed in range(undeclared_worlds)]
        show_undeclared(f"Undeclared trials in {len(found)} made-up worlds", found)
        for name, *table in real_tables(folder):
            found = [declared(shuffled(*table, seed)) for seed in range(shuffles)]
            show_declared(f"Trials in {shuffles} shuffles of {name}", found)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
