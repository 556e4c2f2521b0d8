"""Random mixtures of trials, scores, rules, incumbents and blank outcomes give results that agree with themselves."""

import pickle

import numpy as np
import pandas as pd
import pytest
from worlds import changed, plan, records, world

from npvplan import Result
from npvplan.report.wording.brief import brief_sections

FORMS = [
    {},
    {"costs.false_negative": "amount / 2", "capacity": 40},
    {"require": {"recall": 0.8}},
    {"costs": {"squared": 1}, "data.target": "size"},
    {"costs": {"over": 1, "under": 3}, "data.target": "size"},
    {"costs": {"actions": {"keep": {"0": 0, "1": 50}, "check": {"0": 4, "1": 15}, "drop": {"0": 12, "1": 0}}}},
]
PRICES = [
    {"each": 0.3},
    {"each": 4, "per": "hit", "exit": 90},
    {"licence": 900, "term": 14, "setup": 300, "lead_time": 1, "rises": 0.1},
    {"each": 0.2, "minimum": 60, "included": 20},
]


def mixture(seed):
    rng = np.random.default_rng(seed)

    def any_of(*options):
        return options[rng.integers(len(options))]

    frame = records(seed, months=any_of(4, 7), each=any_of(60, 250)).eval("score = x + signal\nmore = size + noise")
    form, month, draw = any_of(*FORMS), frame["when"].dt.month, rng.random(len(frame))
    is_quantity, target = "data.target" in form, form.get("data.target", "y")
    answers = ("12", "8") if is_quantity else ("'drop'", "'keep'") if "costs" in form else ("1", "0")

    def vendor(column):
        sent = any_of(draw < 2, draw < 0.45, draw > 0.6, month <= 2, month >= 3, (frame["y"] == 1) | (draw < 0.2))
        terms = {"sells": "features", "file": frame.loc[sent, ["id", column]], "match": "id", "price": any_of(*PRICES)}
        return terms | any_of({}, {"trial": {"file": frame.loc[sent, ["id"]]}})

    learner = {"learner": any_of("tree", "linear" if is_quantity else "logistic")}
    blank = any_of(draw > 2, draw > 2, frame["score"] > 1.5, (month == month.max()) & (draw < 0.5))
    changes = {
        "data.file": frame.assign(w=rng.integers(1, 4, len(frame)), **{target: frame[target].mask(blank)}),
        "data.features": ["x", "kind", "score"],
        "data.warm_up": any_of(1, 2),
        "data.report_by": "kind",
        "data.weight": any_of(None, "w"),
        "data.together": any_of(None, None, "amount"),
        "data.blank_outcomes": any_of(None, "unknown", "declined"),
        "models": {
            "today": any_of(learner, {"score": "score"}, {"decision": "{} if score > 1 else {}".format(*answers)}),
            "new": learner | {"build": 200, "lead_time": any_of(0, 1, 3)},
        },
        "vendors": {"b": vendor("signal"), "c": vendor("more")} | any_of({}, {}, {"r": {"sells": "rows"}}),
        "horizon": any_of(None, 15),
        "budget": any_of(None, None, 1500),
        "sweep": {"price": [0, 1]},
    }
    current = {"price": any_of(*PRICES), "ends_in": any_of(0, 1, 4), "feeds": any_of(["score"], [])}
    return changed(world(frame), changes | form | {"vendors.b.current": any_of(None, current, current)})


@pytest.mark.parametrize("seed", [*range(10), 38, 221])
def test_a_mixture_agrees_with_itself(seed, tmp_path):
    found = plan(mixture(seed))
    result, roadmap, ledger = found.result, found.result.roadmap, found.advisor.comparison.ledger
    found.save(tmp_path)
    assert Result.load(tmp_path) == result
    choice = result.strategy(result.verdict.choice)
    assert choice.eligible or not any(line.eligible for line in result.strategies)
    assert roadmap.gain_over_choice >= -1e-6 or found.scenario.budget
    assert sum(step.gain for step in result.verdict.bridge) == pytest.approx(result.verdict.gain, abs=1e-6)
    perfect = ledger.horizon.projected(ledger.backtest.spec.perfect_by_batch).sum()
    for line in result.strategies:
        assert sum(period.misprediction for period in line.periods) >= perfect - 1e-6
        groups = [group for group in result.groups if group.strategy == line.id]
        assert sum(group.misprediction for group in groups) == pytest.approx(line.cost.misprediction)
    for name, vendor in result.vendors.items():
        limit = max(vendor.walk_away or 0, vendor.targeted_walk_away or 0)
        assert (vendor.safe_price or 0) <= limit and brief_sections(found.negotiate(name))
        if not result.verdict.roadmap:
            assert vendor.chosen == (vendor.status in ("buy", "renew") or vendor.is_kept_untested)
        signs = any((event.kind, event.subject) == ("sign", name) for event in roadmap.events)
        assert not signs or vendor.status in ("buy", "later") or found.scenario.vendors[name].current
        terms = vendor.negotiation
        figures = [x for x in (terms.opening, terms.target, terms.safe, terms.walk_away) if x is not None]
        assert figures == sorted(figures)
        assert result.verdict.call == "close" or vendor.status != "untested" or vendor.chosen


@pytest.mark.parametrize("seed", range(8))
def test_the_policy_of_a_mixtures_longest_strategy_answers_alike_in_any_company(seed):
    scenario = mixture(seed)
    found, frame = plan(scenario), scenario["data"]["file"][:60]
    policy = pickle.loads(pickle.dumps(found.policy(max(found.strategies["id"], key=lambda id: (">" in id, len(id))))))
    for count in range(len(policy.vendors) + 1):
        asked = policy.vendors[:count]
        whole, part = policy.explain(frame, asked), policy.explain(frame[7:9], asked)
        pd.testing.assert_frame_equal(part, whole[7:9])
        assert set(policy.next_lookup(frame, asked).dropna()) <= set(policy.vendors[count:])
