"""empulse's side of peers.py. empulse is AGPL, so this runs in an environment of its own, and shares only files.

For each table that empulse ships, writes NAME.features.parquet, NAME.facts.parquet (outcome, fold and the four costs)
and NAME.flags.parquet (each model's decision on each record, from the fit that left out the record's fold).
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from empulse import datasets, models
from empulse.metrics import Cost, Metric
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
COSTS = ["tp_cost", "fp_cost", "tn_cost", "fn_cost"]


def lending(cl, fp_cost):
    return {"fp_cost": fp_cost, "fn_cost": 0.75 * cl}


def calling(balance):
    return {"tp_cost": 1.0, "fp_cost": 1.0, "fn_cost": np.maximum(0.02463333 * 0.25 * balance, 1.0)}


TABLES = {  # each with its documented costs, at their defaults
    "TV churn": (datasets.load_churn_tv_subscriptions, dict),
    "PAKDD credit": (datasets.load_credit_scoring_pakdd, lending),
    "bank upsell": (datasets.load_upsell_bank_telemarketing, calling),
    "VUB credit": (datasets.load_vub_credit_scoring, lending),
}
MODELS = {
    "CSLogit": models.CSLogitClassifier,
    "CSTree": lambda: models.CSTreeClassifier(random_state=0),
    "CSBagging": lambda: models.CSBaggingClassifier(random_state=0),
    "CSForest": lambda: models.CSForestClassifier(random_state=0),
    "CSBoost": models.CSBoostClassifier,
    "CSThreshold": lambda: models.CSThresholdClassifier(HistGradientBoostingClassifier(random_state=0), random_state=0),
}


def facts_of(table, costs):
    facts = pd.DataFrame({"outcome": table.target.to_numpy(int), "fold": 0} | dict.fromkeys(COSTS, 0.0))
    facts = facts.assign(**costs(**table.instance_costs))
    for fold, (_, held) in enumerate(FOLDS.split(facts, facts.outcome)):
        facts.loc[held, "fold"] = fold
    for flag, (if_positive, if_negative) in enumerate([("fn_cost", "tn_cost"), ("tp_cost", "fp_cost")]):
        theirs = Metric(table.cost_matrix, Cost())(table.target, np.full(len(facts), flag), **table.instance_costs)
        np.testing.assert_allclose(facts[if_positive].where(facts.outcome == 1, facts[if_negative]).mean(), theirs)
    return facts


def worth_flagging(chance, tp_cost, fp_cost, tn_cost, fn_cost):
    return chance * (fn_cost - tp_cost) > (1 - chance) * (fp_cost - tn_cost)


def flags_of(features, facts):
    flags = defaultdict(lambda: np.zeros(len(facts), dtype=bool))
    text = list(features.select_dtypes(exclude="number"))
    for fold in range(FOLDS.n_splits):
        held = (facts.fold == fold).to_numpy()
        encoder = make_pipeline(
            make_column_transformer((TargetEncoder(cv=FOLDS), text), remainder="passthrough"), StandardScaler()
        )
        outcome = facts.outcome[~held].to_numpy()
        seen, unseen = encoder.fit_transform(features[~held], outcome), encoder.transform(features[held])
        seen_costs, unseen_costs = ({cost: facts[cost][rows].to_numpy() for cost in COSTS} for rows in (~held, held))
        for name, fresh in MODELS.items():
            if name == "CSThreshold":  # the only one that takes the costs of the records that it decides
                flags[name][held] = fresh().fit(seen, outcome).predict(unseen, **unseen_costs)
                continue
            model = fresh().fit(seen, outcome, **seen_costs)
            flags[name][held] = model.predict(unseen)
            if name == "CSForest":  # as its documentation advises where costs differ by record
                flags["CSForest, thresholded"][held] = worth_flagging(model.predict_proba(unseen)[:, 1], **unseen_costs)
    return pd.DataFrame(flags)


def main(folder):
    for name, (load, costs) in TABLES.items():
        table = load(backend=pd)
        facts = facts_of(table, costs)
        for part, frame in {"features": table.data, "facts": facts, "flags": flags_of(table.data, facts)}.items():
            frame.to_parquet(folder / f"{name}.{part}.parquet", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
