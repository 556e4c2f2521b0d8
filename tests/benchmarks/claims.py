"""How near a claim's worth comes to that of a real vendor whose measured gain is the claim."""

import numpy as np
import pandas as pd
from common import show
from tables import held_out_tables, r_table, tuning_tables

import npvplan

HEADERS = ["table", "learner", "ours", "claim", "real worth", "claim's worth", "ratio", "ratio, targeted"]


def public_tables(data):
    """Each is its name, its records with the target `y`, the columns on sale, and its costs."""
    for table in (*tuning_tables(), *held_out_tables()):
        yield table.name, table.frame, table.on_sale, {"false_positive": 1, "false_negative": table.miss}
    cards = pd.read_csv(data / "credit_default/UCI_Credit_Card.csv.gz")
    cards = cards[["LIMIT_BAL", "AGE", "EDUCATION", "PAY_AMT1", "BILL_AMT1", "PAY_0"]].assign(y=cards.iloc[:, -1])
    yield "credit default", cards, ["PAY_0"], {"false_positive": "0.1 * LIMIT_BAL", "false_negative": "0.4 * LIMIT_BAL"}
    patients = pd.read_csv(data / "support2/support2.csv.gz")
    patients = patients[["age", "sex", "dzgroup", "num.co", "scoma", "meanbp"]].assign(y=patients["hospdead"])
    yield "hospital deaths", patients, ["scoma", "meanbp"], {"false_positive": 1, "false_negative": 3}
    wages = r_table("stevedata/gss_wages").dropna(subset=["realrinc", "prestg10"]).sample(20_000, random_state=0)
    wages = wages[["year", "age", "gender", "educcat", "prestg10"]].assign(y=np.log(wages["realrinc"]))
    yield "log income, squared", wages, ["prestg10"], {"squared": 1}
    stones = r_table("ggplot2/diamonds").sample(20_000, random_state=0)
    stones = stones[["carat", "cut", "clarity"]].assign(y=stones["price"])
    yield "diamond prices, over and under", stones, ["clarity"], {"over": 1, "under": 3}


def row(name, frame, on_sale, costs, learner):
    is_quantity = "false_positive" not in costs
    measure, learner = ("error_cut", learner.replace("logistic", "linear")) if is_quantity else ("auc_gain", learner)
    known = [column for column in frame if column not in ("y", *on_sale)]
    real = npvplan.plan(
        {
            "discount": 0,
            "data": {"file": frame, "target": "y", "features": known, "batches": 4, "shuffle": True},
            "costs": costs,
            "models": {"today": {"learner": learner}},
            "vendors": {"v": {"sells": "features", "columns": on_sale, "claims": {measure: 0}}},
        },
        jobs=1,
    )
    vendor = real.advisor.vendor("v", curves=False)
    gain, each = max(vendor.claim.measured.gain, 0), vendor.worth / real.advisor.setting.records
    # At this price, buying for all only breaks even, so any gain comes from targeting.
    priced = real.what_if({"vendors.v.price.each": each})
    claim = priced.what_if({"vendors.v.columns": None, "vendors.v.claims": {measure: gain}}).advisor.claims["v"].value
    targeted = priced.advisor.comparison.npv(priced.advisor.pricings["v"].alternative) - min(
        line.npv_cost for line in priced.advisor.strategies
    )
    ratios = claim.worth.likely / vendor.worth, "" if is_quantity or not targeted else claim.gain.likely / targeted
    return [name, learner, claim.accuracy, gain, f"{vendor.worth:,.0f}", f"{claim.worth.likely:,.0f}", *ratios]


def main(data):
    tables = list(public_tables(data))
    rows = [row(*table, learner) for learner in ("boosting", "logistic") for table in tables]
    show("A claim equal to the measured gain", HEADERS, rows)
