"""A whole plan that can be checked on paper. Three scored years at 10% discount to 1 + 1/1.1 + 1/1.21."""

import pytest
from worlds import by_hand, lines, plan

YEARS = 1 + 1 / 1.1 + 1 / 1.21


@pytest.fixture(scope="module")
def found():
    return plan(by_hand())


def test_npvs(found):
    expected = {
        "today": 54_710.74,
        "always-pass": 54_710.74,
        "today-retuned": 21_884.30,
        "always-flag": 21_884.30,
        "today+vendor": 13_206.61,
        "today-retuned+vendor": 13_206.61,
        "today+vendor:targeted": 13_206.61,
        "today-retuned+vendor:targeted": 13_206.61,
    }
    assert found.strategies.set_index("id")["npv_cost"].to_dict() == pytest.approx(expected, abs=0.005)


def test_where_the_money_goes(found):
    line = lines(found)["today+vendor:targeted"]
    assert (line.cost.misprediction, line.cost.model, line.bought) == (0, 0, {"vendor": 3000})
    assert [(period.records, period.data) for period in line.periods] == [(1000, 8000), (1000, 3000), (1000, 3000)]
    assert (line.precision, line.recall, line.feasible) == (1, 1, True)
    today = lines(found)["today"]
    assert (today.precision, today.recall, today.feasible) == (None, 0, False)
    assert not lines(found)["always-pass"].feasible


def test_ties_go_to_buying_for_all_with_the_baseline(found):
    verdict = found.verdict
    assert (verdict.lowest, verdict.choice, verdict.runner_up) == ("today+vendor", "today+vendor", "today-retuned")
    assert verdict.gain == pytest.approx(17_000 * YEARS - 5000)
    assert {name: line.p_best for name, line in lines(found).items() if line.p_best} == {"today+vendor": 1}


def test_the_leak_alone_makes_the_call_close(found):
    assert [(finding.kind, finding.subject) for finding in found.result.audit] == [("leak", "vendor.truth")]
    assert found.verdict.call == "close"
    assert "gives the outcome away" in found.verdict.reason


def test_the_vendor_gets_no_credit_for_a_free_change_of_threshold(found):
    vendor = found.result.vendors["vendor"]
    assert vendor.against == "today-retuned"
    assert vendor.walk_away == pytest.approx((8000 * YEARS - 5000) / (1000 * YEARS))
    assert vendor.walk_away == pytest.approx(6.1722, abs=5e-5)
    assert vendor.targeted_walk_away == pytest.approx(6.1722, abs=5e-5)
    assert vendor.worth == pytest.approx(21_884.30, abs=0.005)
    assert vendor.quoted == 3 < vendor.safe_price < vendor.walk_away
    assert found.what_if({"free_rivals": False}).result.vendors["vendor"].walk_away == pytest.approx(18.17, abs=0.005)


def test_the_roadmap_is_the_choice_from_the_start(found):
    assert found.to_dict()["roadmap"]["steps"] == [{"period": 0, "strategy": "today+vendor"}]
    assert found.result.roadmap.npv_cost == pytest.approx(13_206.61, abs=0.005)
    assert found.result.waiting.cost == pytest.approx(20_000 - 3000 - 5000 + 5000 / 1.1)


def test_the_sweep_crosses_cost_factor_discount_and_price(found):
    swept = found.what_if({"sweep": {"cost_factor": [1, 20], "discount": [0, "10%"], "price": [0, 2]}}).result.sweep
    cost = {(row.strategy, row.cost_factor, row.discount, row.price): row.npv_cost for row in swept}
    assert len(cost) == 8 * 8
    assert cost["today", 20, 0, 0] == pytest.approx(3 * 200 * 200)
    assert cost["today-retuned", 1, 0.1, 2] == pytest.approx(200 * 10 * YEARS)  # at equal costs it passes all
    assert cost["today+vendor", 1, 0, 2] == pytest.approx(5000 + 3 * 6000)
    assert cost["today+vendor:targeted", 20, 0, 0] == pytest.approx(5000)


@pytest.mark.parametrize("learner", ["tree", "forest", "logistic", "boosting", "sklearn.tree.ExtraTreeClassifier"])
def test_every_learner_finds_it(learner):
    costs = lines(plan(by_hand(), {"models.today.learner": learner, "data.features": [], "vendors.vendor.buy": "all"}))
    assert costs["today-retuned+vendor"].npv_cost == pytest.approx(13_206.61, abs=0.005)


def test_plan_json_keeps_the_fields_of_format_1(found):
    whole = found.what_if({"discount": {"low": 0, "likely": 0.1, "high": 0.2}, "data.report_by": ["one"]}).to_dict()
    fields = {
        "verdict": "choice call reason gain interval runner_up lowest",
        "strategies": "id npv_cost cost gain interval p_best feasible irr payback bought precision recall periods",
        "vendors": "match_rate quoted against worth walk_away targeted_walk_away safe_price demand",
        "models": "max_budget",
        "sweep": "strategy cost_factor discount price npv_cost feasible",
        "roadmap": "npv_cost steps",
        "bounds": "key low high flips_at",
        "groups": "column value strategy records misprediction bought precision recall",
        "audit": "kind subject message",
    }
    assert (whole["format"], whole["perspectives"]) == (1, {})
    for section, names in fields.items():
        part = list(whole[section].values()) if section in ("vendors", "models") else whole[section]
        assert set(names.split()) <= set(part[0] if isinstance(part, list) else part), section
