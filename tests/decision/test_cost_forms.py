"""Actions, squared error, and over and under, through the whole pipeline."""

import json

import numpy as np
import pandas as pd
import pytest
from worlds import lines, npvs, plan, records, world

from npvplan import UserError

LENDING = {
    "actions": {
        "approve": {"good": 0, "bad": 100},
        "review": {"good": 10, "bad": 20},
        "decline": {"good": 40, "bad": 0},
    }
}


def loans():
    """Three grades, in which 2, 30 and 90 of each 100 go bad."""
    grades = pd.DataFrame(
        {"grade": np.repeat(["a", "b", "c"], 100), "y": np.repeat(["bad", "good"] * 3, [2, 98, 30, 70, 90, 10])}
    )
    data = {"file": pd.concat([grades] * 5), "batches": 5, "warm_up": 4, "target": "y", "features": ["grade"]}
    return {
        "discount": 0,
        "data": data,
        "costs": LENDING,
        "models": {"today": {"learner": "tree", "cost_sensitive": "none"}},
    }


def test_each_grade_gets_its_cheapest_action():
    more = {
        "models.meta": {"learner": "tree", "cost_sensitive": "metacost"},
        "models.rule": {"decision": "'review' if grade == 'B' else 'approve'"},
    }
    assert npvs(plan(loans(), more)) == {
        "today-retuned": 200 + (700 + 600) + 400,
        "meta": 200 + (700 + 600) + 400,
        "today": 200 + 3000 + 400,  # the likeliest class is never worth a review
        "rule": 200 + 1300 + 9000,
        "always-approve": 122 * 100,
        "always-review": 178 * 10 + 122 * 20,
        "always-decline": 178 * 40,
    }


def test_an_outcome_without_a_cost_is_refused():
    scenario = loans()
    scenario["data"]["file"].iloc[7, 1] = "baad"
    with pytest.raises(UserError, match=r"'baad' in DataFrame, row 9 has no cost. Did you mean 'bad'"):
        plan(scenario)


def tens(costs, treatment="threshold"):
    frame = pd.DataFrame({"one": 1, "y": np.tile(np.arange(1, 11), 100)})
    data = {"file": frame, "batches": 10, "warm_up": 9, "target": "y", "features": ["one"]}
    return {
        "discount": 0,
        "data": data,
        "costs": costs,
        "models": {"today": {"learner": "linear", "cost_sensitive": treatment}},
    }


def test_squared_error_guesses_the_mean():
    assert npvs(plan(tens({"squared": 2}))) == pytest.approx({"today": 2 * 8.25 * 100, "always-mean": 2 * 8.25 * 100})


def test_over_and_under_guess_the_matching_quantile():
    def cost(guess):
        return 10 * sum(max(guess - y, 3 * (y - guess)) for y in range(1, 11))

    costs = npvs(plan(tens({"over": 1, "under": 3}, "none")))
    assert costs == pytest.approx({"today": cost(5.5), "today-retuned": cost(8), "always-quantile": cost(8)}, rel=0.01)


def test_a_vendor_who_knows_only_the_spread_helps_a_quantile_and_not_a_mean():
    frame = records(each=600)
    frame["size"] = np.random.default_rng(3).normal(size=len(frame)) * np.where(frame["signal"] > 0, 10, 1)
    scenario = world(frame) | {"models": {"today": {"learner": "linear"}}}
    changes = {"data.target": "size", "vendors.good.price": {"each": 0.01}}
    assert "good" in plan(scenario, changes | {"costs": {"over": 1, "under": 9}}).verdict.choice
    assert "good" not in plan(scenario, changes | {"costs": {"squared": 1}}).verdict.choice


@pytest.mark.parametrize(
    ("target", "costs"),
    [
        ("size", {"squared": "amount / 20"}),
        ("size", {"over": 5, "under": "amount / 10"}),
        (
            "band",
            {
                "actions": {
                    said: {true: 20 * (said != true) for true in ("low", "mid", "high")}
                    for said in ("low", "mid", "high")
                }
            },
        ),
    ],
)
def test_every_form_finds_the_useful_vendor_and_targets_it(target, costs):
    band = {"band": "'low' if size < 9 else 'mid' if size < 11 else 'high'"}
    changes = {
        "data.derive": band,
        "data.target": target,
        "costs": costs,
        "models.today.learner": "boosting",
        "data.report_by": "kind",
    }
    found = plan(world(records(months=5)), changes)
    assert "good" in found.verdict.choice and "junk" not in found.verdict.choice
    targeted = lines(found)[found.result.targeting["good"].strategy]
    assert targeted.npv_cost < npvs(found)[targeted.model] and targeted.precision is None
    assert json.loads(found.to_json())["cost_factor"] is None


def test_costs_can_change_by_period():
    scenario = world() | {"vendors": {}, "models": {"today": {"decision": 0}}}
    misses = [period.misprediction / 50 for period in lines(plan(scenario))["today"].periods]
    found = plan(scenario, {"costs.false_negative": "50 + 10 * period", "discount": 0, "free_rivals": False})
    assert [p.misprediction for p in lines(found)["today"].periods] == [n * (50 + 10 * t) for t, n in enumerate(misses)]
    assert found.result.roadmap.npv_cost == npvs(found)["today"]
