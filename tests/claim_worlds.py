"""Small plans with a claim or a trial, for the tests of the outputs that show them."""

from functools import cache

import numpy as np
from worlds import offered, plan, records, world

CLAIM = {"auc_gain": {"low": 0, "likely": 0.04, "high": 0.08}, "match": "80%"}
MISS = {"costs.false_negative": {"low": 30, "likely": 50, "high": 90}}


def only_a_claim(claims=CLAIM, name="v", **top):
    """A world whose one vendor has no data."""
    vendor = {"sells": "features", "claims": claims, "price": {"each": 0.5, "setup": 300}}
    vendors = {name: vendor | {"trial_price": {"setup": 170, "each": 0.03}}}
    models = {"today": {"learner": "logistic"}}
    return world(records(0, 6, 600, signal=0.7)) | {"models": models, "vendors": vendors, "horizon": 36} | top


@cache
def to_try():
    return plan(only_a_claim(), MISS)


@cache
def too_dear():
    return to_try().what_if({"vendors.v.price.setup": 1e6})


@cache
def longer():
    """A close call on a sampled trial, which is worth extending. The vendor also made a claim."""
    frame = records(1, 8, 400, signal=0.7)
    sent = np.random.default_rng(0).random(len(frame)) < 0.3
    terms = {"trial": {"share": 0.3}, "price": {"each": 0.6}, "trial_price": {"each": 0.05}, "claims": CLAIM}
    return plan(offered(frame, sent, **terms) | {"horizon": 36}, MISS)


@cache
def decide_now():
    return longer().what_if({"vendors.v.trial_price.setup": 1e5})
