"""Made-up plans for the tests of the report. Their ids start with "zz", so that one is easy to find in a page."""

from functools import cache

import worlds


def labelled():
    """A scenario in the user's own words: a rule of thumb to retune, a model to build, and three vendors."""
    scenario = worlds.world(worlds.records(months=6, each=400))
    today, (good, junk) = scenario["models"]["today"], scenario["vendors"].values()
    scenario["data"]["report_by"] = ["kind"]
    return scenario | {
        "words": {"record": "application", "flag": "decline", "pass": "approve", "positive": "bad loan"},
        "assume": {"zzloss": {"low": 3, "likely": 50, "high": 80, "label": "the loss on a bad loan"}},
        "costs": {"false_positive": 10, "false_negative": "zzloss"},
        "combine": 1,
        "models": {
            "zzold": today | {"label": "the scorecard", "features": ["kind"]},
            "zznew": {"learner": "logistic", "build": 100, "label": "the new model"},
        },
        "vendors": {
            "zzgood": good | {"label": "the bureau"},
            "zzjunk": junk | {"label": "the horoscope"},
            "zzrows": {"sells": "rows", "amounts": [0.2, 0.5], "price": {"each": 0.1}, "label": "the partner"},
        },
        "sweep": {"cost_factor": [2, 5], "price": [0, 4]},
    }


@cache
def buying():
    return worlds.plan(labelled())


@cache
def earning():
    """The same, where each good loan earns a margin."""
    return worlds.plan(labelled(), {"costs.true_negative": -40, "costs.false_positive": 0})


@cache
def growing():
    """A vendor that pays only once the volume has grown, in the second year, so that the advice is the roadmap."""
    vendor = {"label": "the bureau", "price": {"each": 1, "minimum": 4000}}
    scenario = worlds.monthly_by_hand(vendor=vendor, horizon=24, volume=[100] * 16 + [1000] * 8, currency="GBP")
    return worlds.plan(scenario | {"vendors": {"zzgood": scenario["vendors"]["v"]}, "budget": [50_000, 60_000]})
