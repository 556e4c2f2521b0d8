"""A cold grid on the flights beside a plain scikit-learn loop, and a short grid on one core and on two."""

import json
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from common import show, timed, watched
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import npvplan

FLIGHTS = Path(__file__).parents[2] / "scenarios/flights"
FACTORS = (1, 2, 5, 10, 20, 50)
OURS = ["hour", "weekday", "distance", "JFK", "LGA"]
VENDORS = {"air": ["temp", "dewp", "humid", "pressure"], "sky": ["wind_speed", "precip", "visib"]}
TREE = DecisionTreeClassifier(min_samples_leaf=50, random_state=0)
PLAIN = {
    "tree": (TREE, "none"),
    "logistic": (LogisticRegression(), "threshold"),
    "boosting": (HistGradientBoostingClassifier(random_state=0), "threshold"),
    "metacost": (TREE, "metacost"),
}


def flights():
    """As scaled numbers with no blanks, so that every estimator can take them as they are."""
    weather = pd.read_csv(FLIGHTS / "weather.csv.gz", parse_dates=["published"]).sort_values("published")
    table = pd.read_csv(FLIGHTS / "flights.csv.gz", parse_dates=["departs"])
    table = pd.merge_asof(table, weather, left_on="departs", right_on="published", by="origin")
    table = table.assign(hour=table["departs"].dt.hour, weekday=table["departs"].dt.day_of_week).join(
        pd.get_dummies(table["origin"])
    )
    numbers = table[[*OURS, *VENDORS["air"], *VENDORS["sky"]]].astype(float)
    return (
        ((numbers - numbers.mean()) / numbers.std())
        .fillna(0)
        .assign(departs=table["departs"], late=table["late"] == "yes")
    )


def planned(table, built_in):
    models = {
        name: {"learner": name.replace("metacost", "tree") if built_in else estimator, "cost_sensitive": treatment}
        for name, (estimator, treatment) in PLAIN.items()
    }
    scenario = {
        "discount": 0,
        "free_rivals": False,
        "data": {"file": table, "time": "departs", "warm_up": 3, "target": "late", "features": OURS},
        "costs": {"false_positive": 1, "false_negative": 5},
        "models": models,
        "vendors": {name: {"sells": "features", "columns": columns, "buy": "all"} for name, columns in VENDORS.items()},
        "sweep": {"cost_factor": list(FACTORS), "price": [1]},
    }
    return pd.DataFrame(npvplan.plan(scenario, cache=False).to_dict()["sweep"])


def costs(name, inputs, labels, train, test, factors):
    """One batch's cost at each factor, making each fit that they need once."""
    estimator, treatment = PLAIN[name]
    past, answers = inputs[train], labels[train]
    if treatment == "metacost":
        bags = np.random.default_rng(0).integers(len(answers), size=(10, len(answers)))
        risk = np.mean(
            [clone(estimator).fit(past[bag], answers[bag]).predict_proba(past)[:, 1] for bag in bags], axis=0
        )
        flags = [clone(estimator).fit(past, risk > 1 / (1 + factor)).predict(inputs[test]) for factor in factors]
    else:
        risk = clone(estimator).fit(past, answers).predict_proba(inputs[test])[:, 1]
        flags = [risk > (0.5 if treatment == "none" else 1 / (1 + factor)) for factor in factors]
    return [
        np.where(flag, ~labels[test], factor * labels[test]).sum() for flag, factor in zip(flags, factors, strict=True)
    ]


def looped(table, factor_groups):
    month, labels = table["departs"].dt.month.to_numpy(), table["late"].to_numpy()
    sets = [table[OURS + more].to_numpy() for more in ([], *VENDORS.values(), VENDORS["air"] + VENDORS["sky"])]
    cells = list(product(PLAIN, sets, range(12, 3, -1), factor_groups))
    found = Parallel(n_jobs=-1)(
        delayed(costs)(name, inputs, labels, month < at, month == at, factors) for name, inputs, at, factors in cells
    )
    return pd.Series([sum(cost) for cost in found]).groupby([cell[0] for cell in cells]).sum()


def short_plans(jobs):
    """Prints the seconds of fitting in each of four plans, made one after another in this process."""
    scenario = {
        "discount": 0,
        "free_rivals": False,
        "data": {"file": flights(), "time": "departs", "warm_up": 3, "target": "late", "features": OURS},
        "costs": {"false_positive": 1, "false_negative": 5},
        "models": {"tree": {"learner": "tree"}, "boosting": {"learner": "boosting"}},
        "vendors": {name: {"sells": "features", "columns": columns, "buy": "all"} for name, columns in VENDORS.items()},
    }

    def fitting():
        moments = []
        npvplan.plan(scenario, jobs=jobs, cache=False, progress=lambda *_: moments.append(time.perf_counter()))
        return moments[-1] - moments[0]

    print(json.dumps([fitting() for _ in range(4)]))


def short_grid():
    """Each number of cores gets a new process, so that its first plan has to start the workers."""
    rows = []
    for jobs in (1, 2):
        first, *later = json.loads(watched([__file__, jobs])[0])
        rows.append([jobs, first, min(later)])
    rows.append(["speed-up", rows[0][1] / rows[1][1], rows[0][2] / rows[1][2]])
    show("A short grid: seconds of fitting", ["cores", "first plan", "later plans"], rows)


def main():
    short_grid()
    table = flights()
    looped(table[::20], [FACTORS[:1]])  # the loop's workers start before its clock does; ours do not
    _, loop = timed(lambda: looped(table, [(factor,) for factor in FACTORS]))
    plain, distinct = timed(lambda: looped(table, [FACTORS]), repeats=2)
    _, same = timed(lambda: planned(table, built_in=False), repeats=2)
    sweep, built_in = timed(lambda: planned(table, built_in=True), repeats=2)
    runs = {"a loop that fits once per cell": loop, "its distinct fits alone": distinct}
    runs |= {"npvplan, same estimators": same, "npvplan, built-in learners": built_in}
    rows = [[name, seconds, loop / seconds, seconds / distinct] for name, seconds in runs.items()]
    show(
        "A cold grid: 4 models, 2 vendors, 6 cost factors, 9 batches",
        ["run", "seconds", "times faster than the loop", "over the distinct fits"],
        rows,
    )
    ours = sweep.groupby(sweep["strategy"].str.partition("+")[0])["npv_cost"].sum()
    ratios = [*(float(ours[name] / plain[name]) for name in PLAIN), float(ours.sum() / plain.sum())]
    show("Cost of mistakes: built-in over plain", [*PLAIN, "all"], [ratios])


if __name__ == "__main__":
    short_plans(int(sys.argv[1])) if sys.argv[1:] else main()
