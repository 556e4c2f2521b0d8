"""Made-up worlds for measuring how much of the attainable gain the verdict earns, and the scoring of its choices."""

from collections import defaultdict
from dataclasses import dataclass
from string import digits

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from worlds import lines, plan

from npvplan.advice import groups

LEVELS = (-0.04, -0.01, 0.03, 0.06, 0.10, 0.16)  # the true net gains on offer, as shares of the baseline's cost
SIZES = (250, 1000)  # records a batch
MATERIAL = 0.02  # of the baseline's cost. It is not imported, so that the verdict cannot move its own yardstick
HIDDEN, ECHO = 1.3, 0.35  # the weight of the signal that overlapping vendors share, and what each echo tells of it


@dataclass(frozen=True)
class Kind:
    """The constants that give one kind of world about the gains in `LEVELS`, at 1,000 records a batch."""

    price: float  # for each record, and about 3.5% of the cost of its mistakes
    weights: tuple  # of the useful column, or of the interaction that only the dear model finds, at each level


KINDS = {  # a kind's place seeds its worlds, so new kinds go last
    "plain": Kind(0.2, (0.05, 0.33, 0.53, 0.65, 0.8, 1.02)),
    "boosting": Kind(0.21, (0.05, 0.32, 0.52, 0.65, 0.8, 1.02)),
    "heavy-tailed costs": Kind(0.12, (0.05, 0.37, 0.61, 0.76, 0.93, 1.17)),
    "rare positives": Kind(0.2, (0.09, 0.34, 0.53, 0.64, 0.78, 0.97)),
    "ten vendors": Kind(0.2, (0.05, 0.33, 0.53, 0.65, 0.8, 1.02)),
    "drift": Kind(0.21, (0.05, 0.32, 0.53, 0.65, 0.8, 1.03)),
    "a dear model": Kind(0.19, (0.56, 0.83, 1.06, 1.2, 1.36, 1.58)),
    "overlapping vendors": Kind(0.22, (0.1, 0.38, 0.62, 0.76, 0.91, 1.09)),
}
HELD_OUT = ("drift", "a dear model", "overlapping vendors")  # for judging a finished verdict, and never for tuning one


def world(kind, level, seed, each=1000):
    """Eight monthly batches with shocks by day, in which one offer truly gains about `LEVELS[level]`.

    That offer is the vendor `useful`, or else the model `dear`. Vendors whose names differ only in a number are alike.
    """
    price, weight = KINDS[kind].price, KINDS[kind].weights[level]
    rng, count = np.random.default_rng([seed, level, each, list(KINDS).index(kind)]), 8 * each
    month, day = np.repeat(np.arange(8), each), rng.integers(28, size=count)
    x, z, signal, *noise = rng.normal(size=(13, count))
    odds = (-4.7 if kind == "rare positives" else -1.7) + x + 0.5 * z + 0.4 * rng.normal(size=8 * 28)[month * 28 + day]
    sold = {f"noise{n}": noise[n] for n in range(9 if kind == "ten vendors" else 2)} | {"useful": signal}
    models = {"today": {"learner": "boosting" if kind == "boosting" else "logistic"}}
    if kind == "drift":  # the vendor's weight and the base rate each rise in half of the worlds, and else fall
        fading, shifting = rng.choice([-1, 1], size=(2, 1)) * (month - 4.5)
        odds += weight * (1 + 0.12 * fading) * signal + 0.1 * shifting
    elif kind == "a dear model":
        odds += weight * x * z
        sold, models["dear"] = {}, {"learner": "boosting", "build": price * 6 * each}
    elif kind == "overlapping vendors":  # all ten sell blurred copies of one signal, and nine about break even
        odds += HIDDEN * signal
        told = {f"echo{n}": ECHO for n in range(9)} | {"useful": weight / HIDDEN}
        sold = {name: told[name] * signal + np.sqrt(1 - told[name] ** 2) * noise[n] for n, name in enumerate(told)}
    else:
        odds += weight * signal
    chance = 1 / (1 + np.exp(-odds))
    miss = {"heavy-tailed costs": rng.lognormal(2.8, 1.5, count), "rare positives": 500.0}.get(kind, 50.0)
    when = pd.date_range("2023-01-01", periods=8, freq="MS")[month] + pd.to_timedelta(day, "D")
    frame = pd.DataFrame({"when": when, "x": x, "z": z, "miss": miss, "y": rng.random(count) < chance, **sold})
    frame = frame.assign(flagging=10 * (1 - chance), passing=miss * chance)
    expected = dict.fromkeys(("true_positive", "false_positive"), "flagging")
    expected |= dict.fromkeys(("true_negative", "false_negative"), "passing")
    terms = {"sells": "features", "buy": "all", "price": {"each": price}}
    return {
        "discount": 0.1,
        "seed": seed,
        "combine": 1 if kind == "ten vendors" else 2,
        "data": {"file": frame, "time": "when", "warm_up": 2, "target": "y", "features": ["x", "z"]},
        "costs": {"false_positive": 10, "false_negative": "miss"},
        "perspectives": {"expected": expected},
        "models": models,
        "vendors": {name: terms | {"columns": [name]} for name in sold},
    }


@dataclass(frozen=True)
class Outcome:
    """What one world's plan said, and what its decisions were worth."""

    level: int
    gains: dict  # of each strategy over the baseline, as the plan measured them
    expected: dict  # the same, with each outcome replaced by its known probability
    pays_for: dict  # each strategy's vendors, and its model if that costs anything
    material: float
    choice: str
    lowest: str
    clear: bool
    asks_for_data: bool
    p_gain: float | None


def outcome(kind, level, seed, each=1000):
    found = plan(world(kind, level, seed, each))
    verdict, strategies = found.verdict, lines(found)
    mistakes = groups.perspectives(found.advisor.comparison, found.advisor.scenario)["expected"]
    return Outcome(
        level,
        gains={name: line.gain for name, line in strategies.items()},
        expected={name: mistakes["today"] - mistakes[name] - line.cost.paid for name, line in strategies.items()},
        pays_for={name: frozenset(name.split("+")[0 if line.cost.model else 1 :]) for name, line in strategies.items()},
        material=MATERIAL * strategies["today"].npv_cost,
        choice=verdict.choice,
        lowest=verdict.lowest,
        clear=verdict.call == "clear",
        asks_for_data=verdict.more_data is not None,
        p_gain=getattr(verdict, "p_gain", None),
    )


def outcomes(kind, seeds, each=1000, jobs=1):
    """Plans so many worlds at each level. The truth needs at least two."""
    wanted = [(level, seed) for level in range(len(LEVELS)) for seed in range(seeds)]
    return Parallel(n_jobs=jobs)(delayed(outcome)(kind, level, seed, each) for level, seed in wanted)


def _pool(name):
    """Gives one key to the strategies that differ only in which of several alike vendors they buy from."""
    return tuple(sorted(part.rstrip(digits) for part in name.split("+")))


def truths(found):
    """For each outcome of one kind and size, each strategy's true gain: its mean in the other worlds of that level."""
    pooled = []
    for one in found:
        pools = defaultdict(list)
        for name, gain in one.expected.items():
            pools[_pool(name)].append(gain)
        pooled.append({pool: np.mean(gains) for pool, gains in pools.items()})
    truth = []
    for one, own in zip(found, pooled, strict=True):
        others = [means for other, means in zip(found, pooled, strict=True) if other.level == one.level]
        if len(others) < 2:
            raise ValueError("the truth comes from the other worlds of a level, so each level needs at least two.")
        mean = {pool: np.mean([means[pool] for means in others if means is not own]) for pool in own}
        truth.append({name: float(mean[_pool(name)]) for name in one.expected})
    return truth


def true_levels(found):
    """The true net gain at each level, as a share of the baseline's cost, for checking the constants in `KINDS`."""
    shares = []
    for level in range(len(LEVELS)):
        worlds = [one for one in found if one.level == level]
        gain = sum(one.expected["dear" if "dear" in one.expected else "today+useful"] for one in worlds)
        shares.append(gain / sum(one.material / MATERIAL for one in worlds))
    return shares


@dataclass(frozen=True)
class Score:
    """How the verdict did over the worlds of one kind and size. A share of no worlds is None."""

    earned: float  # by the choice, as a share of what the truly best strategy would earn
    earned_by_lowest: float
    buys_noise: float
    clear: float
    clear_and_wrong: float  # of all worlds: the truly best strategy pays for other things and is materially better
    clear_at_top: float  # of the worlds at the highest level
    passed_over: int  # the worlds in which the choice is not the lowest, and truly earns materially less than it
    passed_over_close: float | None  # of those worlds
    passed_over_asks: float | None


def _share(flags):
    return float(np.mean(flags)) if flags else None


def _is_wrong(one, truth):
    best = max(truth, key=truth.get)
    return one.pays_for[best] != one.pays_for[one.choice] and truth[best] - truth[one.choice] > one.material


def score(found):
    """Scores the outcomes of one kind and size."""
    judged = list(zip(found, truths(found), strict=True))
    attainable = sum(max(0, *truth.values()) for _, truth in judged)
    passed_over = [one for one, truth in judged if truth[one.lowest] - truth[one.choice] > one.material]
    return Score(
        earned=sum(truth[one.choice] for one, truth in judged) / attainable,
        earned_by_lowest=sum(truth[one.lowest] for one, truth in judged) / attainable,
        buys_noise=_share(["noise" in one.choice for one in found]),
        clear=_share([one.clear for one in found]),
        clear_and_wrong=_share([one.clear and _is_wrong(one, truth) for one, truth in judged]),
        clear_at_top=_share([one.clear for one in found if one.level == len(LEVELS) - 1]),
        passed_over=len(passed_over),
        passed_over_close=_share([not one.clear for one in passed_over]),
        passed_over_asks=_share([one.asks_for_data for one in passed_over]),
    )
