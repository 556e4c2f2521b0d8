"""Default `boosting` against scikit-learn's tuned threshold, in one replay. The target is a mean ratio of at most 1.

The peer is fitted on the replay's own records, and its decisions go back in as a rule, so one ledger prices both.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from common import machine, show
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import make_scorer
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV

import npvplan
from npvplan.decision.loss import FLAG, PASS, CostSpec

ROOT = Path(__file__).resolve().parents[2]
FLAT = {"false_positive": 1, "false_negative": 5}
SLICED = {"batches": 10, "warm_up": 3}
FOLDS = {  # on which the peer tunes; its default takes them in order, which drift can defeat
    "default": None,
    "shuffled": StratifiedKFold(5, shuffle=True, random_state=0),
}


def flights():
    data = {
        "file": pd.read_csv(ROOT / "scenarios/flights/flights.csv.gz"),
        "target": "late",
        "label_delay": "1 day",
        "features": ["hour", "weekday", "origin", "dest", "distance"],
    }
    return data | monthly("departs"), {"false_positive": 60, "false_negative": "400 + 0.1 * distance"}


def monthly(time):
    return {"time": time, "warm_up": 3, "derive": {"hour": f"hour({time})", "weekday": f"weekday({time})"}}


def sliced(table, target, unused):
    return {"file": table, "target": target, "features": list(table.columns.drop([target, *unused]))} | SLICED


def crimes(file, period):
    table = pd.read_csv(file).rename(columns=lambda header: header.lower().replace(" ", "_"))
    table["date"] = pd.to_datetime(table["date"])
    features = ["primary_type", "location_description", "domestic", "community_area", "hour", "weekday"]
    return {"file": table, "target": "arrest", "features": features, "period": period} | monthly("date")


def tables(folder):
    """Each table's name, `data` and `costs`."""
    yield "flights", *flights()
    credit = pd.read_csv(folder / "credit_default/UCI_Credit_Card.csv.gz")
    yield "credit default", sliced(credit, "default_payment_next_month", ["ID"]), FLAT
    bank = pd.read_csv(folder / "bank_marketing/bank-additional-full.csv.gz", sep=";")
    yield "bank marketing", sliced(bank, "y", ["duration"]), FLAT
    yield "Chicago 2017-19", crimes(folder / "chicago/crimes_2017_2019_sample.csv.gz", "quarter"), FLAT
    yield "Chicago 2022", crimes(folder / "chicago/crimes_2022.csv.gz", "month"), FLAT


def mean_cost(outcome, flags, if_passed, if_flagged):
    return np.where(flags, if_flagged, if_passed).mean()


def peer_flags(plan, folds):
    """The peer's decision on each scored record, in the order of the file."""
    history = plan.study.history
    features, outcome = history.records.features, history.records.outcome.astype(int)
    loss = CostSpec.of(plan.scenario).loss(history, slice(None), period=0)
    if_passed, if_flagged = (loss.realised(np.full(len(outcome), action), outcome) for action in (PASS, FLAG))
    flags = np.zeros(len(outcome), dtype=int)
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = make_scorer(mean_cost, greater_is_better=False).set_score_request(if_passed=True, if_flagged=True)
        peer = TunedThresholdClassifierCV(HistGradientBoostingClassifier(random_state=0), scoring=scorer, cv=folds)
        for batch in history.timeline.scored:
            known, rows = history.timeline.known_before(batch), history.timeline.rows_of(batch)
            peer.fit(features.iloc[known], outcome[known], if_passed=if_passed[known], if_flagged=if_flagged[known])
            flags[rows] = peer.predict(features.iloc[rows])
    return flags[np.argsort(history.records.row)]


def against(plan, table, folds):
    """Our cost over the peer's, and the ends of its 90% interval."""
    table = table.assign(tuned=peer_flags(plan, folds))
    result = plan.what_if({"data.file": table, "models.peer": {"decision": "tuned == 1"}, "baseline": "peer"}).result
    ours, peer = result.strategy("ours"), result.strategy("peer").npv_cost
    high, low = (1 - gain / peer for gain in ours.interval)
    return ours.npv_cost / peer, low, high


def main(data_folder):
    rows, ratios = [], []
    for name, data, costs in tables(Path(data_folder)):
        scenario = {"discount": 0, "data": data, "costs": costs, "models": {"ours": {"learner": "boosting"}}}
        plan = npvplan.plan(scenario, jobs=1, cache=False)
        found = [against(plan, data["file"], folds) for folds in FOLDS.values()]
        ratios.append([ratio for ratio, _, _ in found])
        cells = [f"{ratio:.3f} ({low:.3f} to {high:.3f})" for ratio, low, high in found]
        rows.append([name, f"{plan.advisor.setting.records:,}", *cells])
    show(
        f"Our cost of mistakes over TunedThresholdClassifierCV's, with 90% intervals ({machine()})",
        ["table", "scored records", *(f"peer with {name} folds" for name in FOLDS)],
        [*rows, ["mean", "", *(f"{mean:.3f}" for mean in np.mean(ratios, axis=0))]],
    )


if __name__ == "__main__":
    main(sys.argv[1])
