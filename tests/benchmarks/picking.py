"""How sure a picked trial is, against random ones, from picking the records to pricing the vendor's answers."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from threadpoolctl import threadpool_limits
from trials import ALMOST_FREE, HELD_OUT, real_tables

import npvplan

BATCHES, WARM_UP, EACH = 8, 2, 2500
SIZE = 1000
TIMES = 2  # the random trial is so many times the size of the picked one
FLAT = {"false_positive": 10, "false_negative": 50}
KINDS = {  # the log odds of a positive at the mean, or None for a quantity, and the costs
    "16% positives": (-2.2, FLAT),
    "6% positives": (-3.55, {"false_positive": 10, "false_negative": 150}),
    "16%, costs vary by record": (-2.2, {"false_positive": "0.1 * amount", "false_negative": "0.5 * amount"}),
    "a quantity": (None, {"squared": 1}),
}
OFFER = {"sells": "features", "match": "key", "buy": ["all"], "price": {"each": ALMOST_FREE}}
FULL, PICKED, RANDOM = "full", "picked", "random"


@dataclass(frozen=True)
class World:
    frame: pd.DataFrame  # with the outcome `y`
    known: list[str]
    on_sale: list[str]
    costs: dict
    timing: dict
    seed: int


def made_up(kind, seed):
    (intercept, costs), rng, count = KINDS[kind], np.random.default_rng(seed), BATCHES * EACH
    x, z, useful, error = rng.normal(size=(4, count))
    months = pd.date_range("2023-01-01", periods=BATCHES, freq="MS").repeat(EACH)
    when = months + pd.to_timedelta(rng.integers(28, size=count), "D")
    score = x + 0.5 * z + 0.9 * useful
    y = score + 1.5 * error if intercept is None else rng.random(count) < 1 / (1 + np.exp(-intercept - score))
    columns = {"when": when, "x": x, "z": z, "useful": useful, "amount": rng.lognormal(4.3, 0.8, count), "y": y}
    return World(pd.DataFrame(columns), ["x", "z"], ["useful"], costs, {"time": "when"}, seed)


def shuffled(table, known, on_sale, seed):
    frame = table.iloc[np.random.default_rng(seed).permutation(len(table))].reset_index(drop=True)
    return World(frame, known, on_sale, FLAT, {"batches": BATCHES}, seed)


class Purchase:
    """A world's plan on the vendor's claim, and the plans once the vendor has answered for some records."""

    def __init__(self, world):
        self.frame, self.on_sale = world.frame.assign(key=np.arange(len(world.frame))), world.on_sale
        is_quantity = "squared" in world.costs
        ours = self.frame.drop(columns=world.on_sale)
        scenario = {
            "discount": 0.1,
            "seed": world.seed,
            "data": {"file": ours, "target": "y", "features": world.known, "warm_up": WARM_UP, **world.timing},
            "costs": world.costs,
            "models": {"m": {"learner": "linear" if is_quantity else "logistic"}},
            "vendors": {"v": OFFER | {"claims": {"error_cut" if is_quantity else "auc_gain": 0.02}}},
        }
        self.claimed = npvplan.plan(scenario, jobs=1, cache=False)

    def answered(self, sent):
        answers = self.frame.loc[sent["key"].astype(int), ["key", *self.on_sale]]
        return self.claimed.what_if({"vendors.v": OFFER | {"file": answers, "trial": {"file": sent}}})

    def gain(self, sent):
        """The gain of buying for all, and the ends of its interval."""
        line = next(line for line in self.answered(sent).advisor.strategies if line.id == "m+v")
        return line.gain, *line.interval


def gains(world):
    purchase = Purchase(world)
    keys = purchase.frame[["key"]]
    at_random = keys.sample(TIMES * SIZE, random_state=world.seed)
    lists = {FULL: keys, PICKED: purchase.claimed.trial("v", SIZE).sent, RANDOM: at_random}
    return {name: purchase.gain(sent) for name, sent in lists.items()}


def extended_gains(world):
    purchase = Purchase(world)
    keys = purchase.frame[["key"]]
    earlier = {
        f"{SIZE // 2} picked": purchase.claimed.trial("v", SIZE // 2).sent,
        f"{SIZE:,} random": keys.sample(SIZE, random_state=world.seed),
        "the last month": keys[-EACH:],
    }
    lists = {FULL: keys} | {name: purchase.answered(sent).trial("v", SIZE).sent for name, sent in earlier.items()}
    return {name: purchase.gain(sent) for name, sent in lists.items()}


def bias(trial, full):
    """Each holds the gain and the two ends of its interval, by world. The truth is the full file's mean gain."""
    error = np.std(trial[0] - full[0], ddof=1) / np.sqrt(len(full[0]))
    return f"{trial[0].mean() / full[0].mean():.2f} ± {error / full[0].mean():.2f}"


def covered(trial, full):
    return f"{np.mean((trial[1] <= full[0].mean()) & (full[0].mean() <= trial[2])):.0%}"


def row(title, worlds):
    """What a picked record is worth in random ones, taking a random trial's variance to fall as 1 / its size."""
    full, picked, random = (np.array([world[name] for world in worlds]).T for name in (FULL, PICKED, RANDOM))
    resampled = np.random.default_rng(0).integers(len(worlds), size=(2000, len(worlds)))
    of_random, of_picked = ((trial[0] - full[0].mean()) ** 2 for trial in (random, picked))
    low, high = np.quantile(TIMES * of_random[resampled].mean(axis=1) / of_picked[resampled].mean(axis=1), [0.05, 0.95])
    by_error = f"{TIMES * of_random.mean() / of_picked.mean():.1f} ({low:.1f} to {high:.1f})"
    by_width = TIMES * np.mean((random[2] - random[1]) ** 2) / np.mean((picked[2] - picked[1]) ** 2)
    checks = [check(trial, full) for check in (bias, covered) for trial in (picked, random)]
    return [title, len(worlds), by_error, f"{by_width:.1f}", *checks]


def show_extended(worlds):
    found = {name: np.array([world[name] for world in worlds]).T for name in worlds[0]}
    full = found.pop(FULL)
    rows = [[name, len(worlds), bias(trial, full), covered(trial, full)] for name, trial in found.items()]
    show(f"Trials extended by {SIZE:,} picked records", ["earlier trial", "runs", "gain / full", "covers"], rows)


def main(folder, worlds=100, shuffles=30):
    headers = ["world", "runs", "worth, by error", "worth, by interval", "picked / full", "random / full"]
    headers += ["picked covers", "random covers"]
    seeds = range(HELD_OUT, HELD_OUT + worlds)
    with threadpool_limits(1):
        rows = [row(kind, [gains(made_up(kind, seed)) for seed in seeds]) for kind in KINDS]
        show(f"{SIZE:,} picked records against {TIMES * SIZE:,} random ones, in made-up worlds", headers, rows)
        rows = [
            row(name, [gains(shuffled(*table, seed)) for seed in range(shuffles)])
            for name, *table in real_tables(folder)
        ]
        show("The same in shuffles of real tables", headers, rows)
        show_extended([extended_gains(made_up(next(iter(KINDS)), seed)) for seed in seeds[: worlds // 2]])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
