"""Whether the value that is predicted for a trial is what running such trials really adds to the decision.

Each world has a vendor whose true gain is known. The trial is picked by npvplan, answered, and handed back to it, and
the verdict that follows is scored by that true gain.
"""

import numpy as np
import pandas as pd
from common import show
from scipy.special import ndtr, ndtri

import npvplan

MONTHS, EACH, HORIZON = 8, 1500, 24
POSITIVES, OURS, ALARM, MISS = 0.15, 1.0, 10, 50  # OURS: how far apart our own feature holds the two classes
CLAIM = {"low": 0, "likely": 0.02, "high": 0.05}


def auc(apart):
    return ndtr(apart / np.sqrt(2))


def apart_for(claim):
    """How far apart a vendor's column must hold the classes, to add so much to the AUC."""
    return np.sqrt(max(2 * ndtri(auc(OURS) + claim) ** 2 - OURS**2, 0))


def true_saving(claim):
    """Over the whole plan, by the binormal model."""

    def cost(apart):
        cut_off = apart / 2 + np.log((1 - POSITIVES) * ALARM / (POSITIVES * MISS)) / apart
        return POSITIVES * MISS * ndtr(cut_off - apart) + (1 - POSITIVES) * ALARM * ndtr(-cut_off)

    return HORIZON * EACH * (cost(OURS) - cost(np.hypot(OURS, apart_for(claim))))


def world(seed, claim, learner):
    rng, count = np.random.default_rng(seed), MONTHS * EACH
    y, starts = rng.random(count) < POSITIVES, pd.date_range("2023-01-01", periods=MONTHS, freq="MS").repeat(EACH)
    when = starts + pd.to_timedelta(rng.integers(28 * 24 * 60, size=count), "min")
    ours = pd.DataFrame({"id": np.arange(count), "when": when, "x": OURS * y + rng.normal(size=count), "y": y})
    theirs = pd.DataFrame({"id": ours["id"], "signal": apart_for(claim) * y + rng.normal(size=count)})
    scenario = {
        "discount": 0,
        "horizon": HORIZON,
        "volume": EACH,
        "data": {"file": ours, "id": "id", "time": "when", "target": "y", "features": ["x"]},
        "costs": {"false_positive": ALARM, "false_negative": MISS},
        "models": {"today": {"learner": learner}},
    }
    return scenario, {"sells": "features", "match": "id", "buy": "all"}, theirs


def planned(scenario, vendor):
    return npvplan.plan(scenario | {"vendors": {"v": vendor}}, jobs=1, cache=False)


def value_of(found, records):
    return next(size.value for size in found.advisor.trials["v"].sizes if size.records == records)


def buys(found):
    return "v" in found.advisor.comparison.choice.vendors


def answered(found, records, vendor, theirs):
    """The plan once a trial of so many more records has come back."""
    sent = found.trial("v", records).sent
    answers = theirs[theirs["id"].isin(sent["id"].astype(int))]
    return found.what_if({"vendors.v": vendor | {"file": answers, "trial": {"file": sent}}})


def first_trials(learner, break_even, sizes, worlds):
    """The true claims are spread over the range as the product takes them to be."""
    bill, shares = true_saving(break_even), (np.arange(worlds) + 0.5) / worlds
    price, figures = {"each": bill / (HORIZON * EACH)}, []
    for seed, claim in enumerate(np.interp(shares, [0, 0.5, 1], list(CLAIM.values()))):
        scenario, vendor, theirs = world(seed, claim, learner)
        found = planned(scenario, vendor | {"claims": {"auc_gain": CLAIM}, "price": price})
        after = (answered(found, records, vendor | {"price": price}, theirs) for records in sizes)
        really = [(true_saving(claim) - bill) * buys(one) for one in after]
        figures.append([[value_of(found, records) for records in sizes], really])
    for records, (predicted, really) in zip(sizes, np.transpose(figures, (2, 1, 0)), strict=True):
        yield row(f"a claim that pays from {break_even}", learner, records, predicted, really)


def longer_trials(learner, first, more, worlds):
    """The true claims are spread evenly from 0 to twice the one that breaks even. Only close calls count."""
    bill, predicted, really = true_saving(0.04), [], []
    for seed, claim in enumerate(0.08 * (np.arange(worlds) + 0.5) / worlds):
        scenario, vendor, theirs = world(10_000 + seed, claim, learner)
        vendor["price"] = {"each": bill / (HORIZON * EACH)}
        before = answered(planned(scenario, vendor | {"claims": {"auc_gain": CLAIM}}), first, vendor, theirs)
        if "v" in before.advisor.trials:
            predicted.append(value_of(before, more))
            really.append((true_saving(claim) - bill) * (buys(answered(before, more, vendor, theirs)) - buys(before)))
    return row(f"a close call after {first:,} records", learner, more, predicted, really)


def row(case, learner, records, predicted, really):
    # Neighbouring worlds have nearly the same truth, so their differences give the error of the mean.
    error = np.sqrt(np.mean(np.diff(really) ** 2) / 2 / len(really))
    means = f"{np.mean(predicted):,.0f}", f"{np.mean(really):,.0f} ± {error:,.0f}"
    return [case, learner, f"{records:,}", len(really), *means, np.mean(predicted) / np.mean(really)]


def main():
    rows = [*first_trials("logistic", 0.01, (500, 2000), 120), *first_trials("logistic", 0.025, (500, 2000), 120)]
    rows += [*first_trials("boosting", 0.01, (1000, 5000), 60), longer_trials("logistic", 1000, 5000, 1500)]
    headers = ["case", "learner", "records", "worlds", "predicted", "really added", "ratio"]
    show("The value of a trial", headers, rows)
