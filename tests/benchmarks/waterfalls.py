"""What waterfalls earn on real tables, beside the other strategies and a greedy rule; and how fast a policy runs."""

import pickle
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from common import show, timed, watched
from scipy.special import rel_entr

import npvplan
from npvplan.decision.learners import Learner
from npvplan.decision.sample import Examples, Sample
from npvplan.decision.strategies import NOBODY, subsets

MULTIPLES = (0.25, 0.5, 1)
RATES = 2.0 ** np.arange(-3, 4.5, 0.5)  # that the greedy rule may pay for a nat, in false positives


@dataclass(frozen=True)
class Market:
    name: str
    frame: pd.DataFrame  # the target is `y`
    vendors: list[list[str]]  # the columns that each sells
    miss: float  # the cost of a false negative, in false positives
    prices: list[float] | None = None  # real ones, in false positives

    @property
    def known(self):
        return [column for column in self.frame if column not in ("y", *np.concatenate(self.vendors))]


def market(name, frame, positive, known, vendors, miss, prices=None):
    kept = frame[known + [column for columns in vendors for column in columns]].assign(y=positive.astype(int))
    return Market(name, kept.sample(frac=1, random_state=0).head(20_000).reset_index(drop=True), vendors, miss, prices)


def tuning_markets(data):
    from tables import keel, r_table

    magic, pen = keel("magic"), keel("penbased")
    yield market("magic", magic, magic["y"] == "h", ["x2", "x3", "x4", "x9"], [["x8"], ["x0", "x1"], ["x5", "x6"]], 2)
    points = [[f"x{n}", f"x{n + 1}"] for n in range(0, 16, 2)]
    yield market("pendigits", pen, pen["y"].isin([3, 5, 8]), points[0], [points[2], points[5], points[7]], 3)
    votes = r_table("stevedata/TV16").dropna(subset="votetrump")
    known = ["age", "female", "collegeed", "famincr"]
    yield market("votes", votes, votes["votetrump"] == 1, known, [["ideo"], ["racef", "bornagain", "churchatd"]], 1)
    cards = pd.read_csv(data / "credit_default/UCI_Credit_Card.csv.gz")
    vendors = [["PAY_0"], ["PAY_2", "PAY_3", "PAY_4"], ["PAY_AMT1", "PAY_AMT2", "BILL_AMT1"]]
    yield market("credit default", cards, cards.iloc[:, -1] == 1, ["LIMIT_BAL", "AGE", "EDUCATION"], vendors, 3)


def held_out_markets():
    """No setting was chosen after a look at these."""
    from tables import keel, r_table

    letter, wages = keel("letter"), r_table("stevedata/gss_wages").dropna(subset="realrinc")
    groups = [[f"x{n}" for n in range(start, stop)] for start, stop in ((0, 5), (5, 8), (8, 12), (12, 14), (14, 16))]
    yield market("letter", letter, letter["y"].isin(list("AEIOU")), groups[0], groups[1:], 4)
    vendors = [["prestg10"], ["wrkstat"], ["educcat"]]
    yield market("high earners", wages, wages["realrinc"] > 30_000, ["year", "age", "gender", "childs"], vendors, 3)


def thyroid(data, false_positive=200):
    """The four lab tests at their real prices. A missed diagnosis is taken to cost five false alarms."""
    patients = pd.read_csv(data / "thyroid/ann_thyroid.csv")
    prices, tests = pd.read_csv(data / "thyroid/test_costs.csv", index_col=0)["cost"], ["TSH", "T3", "TT4", "T4U"]
    known = [column for column in prices.index if column not in tests]
    real = (prices[tests] / false_positive).tolist()
    return market("thyroid", patients, patients["class"] != 3, known, [[test] for test in tests], 5, real)


def replayed(one):
    vendors = {f"v{n}": {"sells": "features", "columns": sold, "explore": 0} for n, sold in enumerate(one.vendors)}
    scenario = {
        "discount": 0,
        "free_rivals": False,
        "combine": len(vendors),
        "data": {"file": one.frame, "batches": 8, "warm_up": 2, "target": "y", "features": one.known},
        "costs": {"false_positive": 1, "false_negative": one.miss},
        "models": {"m": {"learner": "boosting"}},
        "vendors": vendors,
    }
    return npvplan.plan(scenario, cache=False)


def best_of(gains):
    """Picks a row on the odd batches and scores it on the even ones, and the other way, so that luck is not picked."""
    gains = np.array([np.zeros(len(gains[0])), *gains])
    halves = gains[:, ::2].sum(axis=1), gains[:, 1::2].sum(axis=1)
    return halves[0][halves[1].argmax()] + halves[1][halves[0].argmax()]


def information_gains(found):
    """For each set of vendors and one more: each scored record's expected information gain, learnt on the warm-up."""
    backtest, history = found.advisor.backtest, found.study.history
    longest = max(backtest.grid.strategies, key=lambda strategy: len(strategy.policy.targeted_vendors))
    order, first, features = longest.policy.targeted_vendors, history.timeline.first_scored, found.scenario.features
    chances = {asked: one.values.clip(1e-4) for asked, one in backtest.forecasts[longest].predictions.items()}
    expected = {}
    for asked in subsets(order):
        columns = {name: history.series[column] for name, column in history.columns(features, asked).items()}
        everyone = Sample(columns, np.arange(history.timeline.own)).beside(chances[asked][:, 1:])
        for vendor in set(order) - asked:
            nats = rel_entr(chances[asked | {vendor}], chances[asked]).sum(axis=1)[:first].astype(float)
            learner = Learner("boosting", {"max_iter": 40}, classes=0, quantiles=False, seed=0)
            predict = learner.fit(Examples(everyone.take(slice(first)), nats, np.ones(first)))
            expected[asked, vendor] = predict(everyone.take(slice(first, None)))[:, 0]
    return order, expected, {asked: backtest.decisions[longest].saving(asked) for asked in subsets(order)}


def greedy(order, expected, saving, prices, rate, period):
    """Asks whichever vendor's information, at this rate, most exceeds its price, until none does."""
    gain, waiting = np.zeros(len(period)), [(NOBODY, np.arange(len(period)))]
    while waiting:
        asked, rows = waiting.pop()
        gain[rows] = saving[asked][rows] - sum(prices[vendor] for vendor in asked)
        left = [vendor for vendor in order if vendor not in asked]
        nets = [np.zeros(len(rows)), *(rate * expected[asked, vendor][rows] - prices[vendor] for vendor in left)]
        waiting += [(asked | {v}, rows[np.argmax(nets, axis=0) == at]) for at, v in enumerate(left, 1)]
    return np.bincount(period, gain)


def earnings(one):
    """The net gain of each family of strategies, summed over the prices, as a share of the cost with no vendor."""
    found = replayed(one)
    cost, period = found.strategies.set_index("id")["npv_cost"], found.study.history.timeline.period
    alone = {vendor: max(cost["m"] - cost[f"m+{vendor}"], 0) / len(period) for vendor in found.scenario.vendors}
    quotes = [dict(zip(alone, one.prices, strict=True))] if one.prices else []
    quotes = quotes or [{vendor: multiple * gain for vendor, gain in alone.items()} for multiple in MULTIPLES]
    information, earned = information_gains(found), np.zeros(4)
    for prices in quotes:
        ledger = found.what_if({f"vendors.{v}.price.each": p for v, p in prices.items()}).advisor.comparison.ledger
        by_length = {0: [], 1: [], 2: []}
        for strategy in ledger.grid.strategies:
            saved = (ledger.baseline.cash - ledger.account(strategy).cash).running[: len(ledger.horizon)]
            by_length[min(len(strategy.policy.targeted_vendors), 2)].append(saved)
        by_rate = [greedy(*information, prices, rate, period) for rate in RATES]
        earned += list(map(best_of, (by_length[2], by_length[0], by_length[0] + by_length[1], by_rate)))
    return earned / cost["m"] / len(quotes)


def row(name, vendors, earned):
    return [name, vendors, *(f"{share:.1%}" for share in earned), *(earned[0] / earned[1:]).tolist()]


def wide_records(count, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(count, 22))).add_prefix("x")
    return frame.assign(y=frame["x0"] + frame["x20"] + frame["x21"] + rng.logistic(size=count) > 1)


def score_a_million(path):
    policy, today = pickle.loads(Path(path).read_bytes()), wide_records(1_000_000, seed=1)
    print(timed(lambda: policy.next_lookup(today))[1])
    for call in policy.next_lookup, lambda one: policy.decide(one, ["v0", "v1"]):
        print(1000 * np.median([timed(lambda call=call, at=at: call(today[at : at + 1]))[1] for at in range(200)]))


def speed():
    found = replayed(Market("", wide_records(40_000, seed=0), [["x20"], ["x21"]], 5))
    policy = found.what_if({"vendors.v0.price.each": 0.05, "vendors.v1.price.each": 0.05}).policy("m+v0>v1")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "policy.pkl")).write_bytes(pickle.dumps(policy))
        output, _, peak = watched([__file__, "million", path])
    headers = ["a million records, seconds", "one `next_lookup`, ms", "one `decide`, ms", "peak GiB"]
    show("A waterfall's policy on 20 columns", headers, [[*map(float, output.split()), peak]])


def main(data):
    rows = []
    for title, markets in (("tuning", tuning_markets(data)), ("held out", held_out_markets())):
        each = [(one, earnings(one)) for one in markets]
        rows += [row(one.name, len(one.vendors), earned) for one, earned in each]
        rows.append(row(f"**{title}, mean**", "", np.mean([earned for _, earned in each], axis=0)))
    rows.append(row("thyroid, at its real prices", 4, earnings(thyroid(data))))
    headers = ["table", "vendors", "waterfall", "best set for all", "best other", "greedy"]
    show("Waterfalls", [*headers, "over the best set", "over the best other", "over greedy"], rows)
    speed()


if __name__ == "__main__":
    score_a_million(sys.argv[2]) if sys.argv[1] == "million" else main(Path(sys.argv[1]))
