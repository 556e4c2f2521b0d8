"""Made-up worlds for measuring how often luck fools the verdict. The test runs a few, the benchmark many."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from worlds import npvs, plan

KINDS = (  # a kind's place seeds its worlds, so new kinds go last
    "plain",
    "shocks by day",
    "shocks by month",
    "heavy-tailed costs",
    "rare positives",
    "a forest",
    "recurring customers",
)
CUSTOMERS, HABIT = 150, 2.0  # at half this weight, habits do not let the tree beat logistic regression
STRONG, TENTH = 0.9, 0.66  # weights of the useful column; at the second it saves a tenth of the cost of plain worlds


def noisy_world(kind, seed, each=1000, useful=False, weight=STRONG):
    """Eight monthly batches, two models (one costs a little), and noise from three vendors, almost free.

    With shocks, the odds and one vendor's noise move together by day or by month, but independently of each other.
    Recurring customers each have a habit, and the noise is two numbers for each customer, by which a tree can tell them
    apart.
    """
    rng, count = np.random.default_rng([seed, KINDS.index(kind)]), 8 * each
    month, day = np.repeat(np.arange(8), each), rng.integers(28, size=count)
    x, z, signal, *noise = rng.normal(size=(6, count))
    odds = (-4.8 if kind == "rare positives" else -1.7) + x + 0.5 * z + weight * signal
    if kind.startswith("shocks"):
        cluster = month if kind == "shocks by month" else month * 28 + day
        odds += 0.6 * rng.normal(size=8 * 28)[cluster]
        noise[0] = rng.normal(size=8 * 28)[cluster]
    if kind == "recurring customers":
        customer = rng.integers(CUSTOMERS, size=count)
        odds += HABIT * rng.normal(size=CUSTOMERS)[customer]
    miss = {"heavy-tailed costs": rng.lognormal(2.8, 1.5, count), "rare positives": 500.0}.get(kind, 50.0)
    when = pd.date_range("2023-01-01", periods=8, freq="MS")[month] + pd.to_timedelta(day, "D")
    frame = pd.DataFrame({"when": when, "x": x, "z": z, "miss": miss, "useful": signal})
    frame = frame.assign(y=rng.random(count) < 1 / (1 + np.exp(-odds)), **{f"noise{n}": noise[n] for n in range(3)})
    sold = ["noise0", "noise1", "useful" if useful else "noise2"]
    scenario = {
        "discount": 0.1,
        "seed": seed,
        "data": {"file": frame, "time": "when", "target": "y", "features": ["x", "z"]},
        "costs": {"false_positive": 10, "false_negative": "miss"},
        "models": {
            "today": {"learner": "forest" if kind == "a forest" else "logistic", "cost_sensitive": "none"},
            "tree": {"learner": "tree", "build": 10},
        },
        "vendors": {name: {"sells": "features", "columns": [name], "price": {"each": 0.001}} for name in sold},
    }
    if kind == "recurring customers":
        scenario["data"] |= {"file": frame.assign(id=customer), "together": "id"}
        for name in (name for name in sold if name != "useful"):
            columns = [f"{name}_a", f"{name}_b"]
            file = pd.DataFrame(rng.normal(size=(CUSTOMERS, 2)), columns=columns).assign(id=np.arange(CUSTOMERS))
            scenario["vendors"][name] |= {"file": file, "match": "id", "columns": columns}
    return scenario


@dataclass(frozen=True)
class Outcome:
    choice: str
    lowest: str
    roadmap: str
    gain: float  # of `today-retuned+useful` (or of `today-retuned`) over the baseline
    interval: tuple
    saved: float  # by the useful vendor, as a share of the cost without it
    alarms: int


def outcome(kind, seed, each=1000, useful=False, weight=STRONG):
    found = plan(noisy_world(kind, seed, each, useful, weight))
    name = "today-retuned+useful" if useful else "today-retuned"
    line = next(line for line in found.advisor.strategies if line.id == name)
    steps = " ".join(step.strategy for step in found.advisor.roadmap.steps)
    saved = 1 - line.npv_cost / npvs(found)["today-retuned"]
    alarms = sum(finding.alarm for finding in found.advisor.findings)
    return Outcome(found.verdict.choice, found.verdict.lowest, steps, line.gain, line.interval, saved, alarms)


def share(outcomes, field, word):
    return float(np.mean([word in getattr(found, field) for found in outcomes]))


def coverage(outcomes):
    """How often a world's own interval holds the mean gain across worlds."""
    mean = np.mean([found.gain for found in outcomes])
    return float(np.mean([found.interval[0] <= mean <= found.interval[1] for found in outcomes]))
