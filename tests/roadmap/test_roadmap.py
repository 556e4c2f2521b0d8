"""The roadmap against a brute-force search, whose costs come from a naive loop."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from worlds import by_hand, plan, records, world

from npvplan.roadmap import routes, sequencing


@pytest.fixture(scope="module")
def replayed():
    """Quarters that are all alike, so that nothing is luck. Each column reveals one kind of positive."""
    kind = np.tile(np.repeat(["a", "b", "own", "none"], [60, 40, 40, 260]), 5)
    frame = pd.DataFrame({name: kind == name for name in ("a", "b", "own")} | {"y": kind != "none", "one": 1})
    frame["group"] = np.tile(np.arange(20), 100)
    scenario = {
        "discount": 0.1,
        "free_rivals": False,
        "data": {
            "file": frame,
            "batches": 5,
            "period": "quarter",
            "together": "group",
            "target": "y",
            "features": ["one"],
        },
        "costs": {"false_positive": 100, "false_negative": 10},
        "models": {"old": {"learner": "tree"}, "new": {"learner": "tree", "features": ["own"]}},
        "vendors": {name: {"sells": "features", "columns": [name], "buy": "all"} for name in "ab"},
    }
    return plan(scenario)


def random_case(seed):
    rng = np.random.default_rng(seed)

    def maybe(most):
        return int(rng.integers(most + 1)) if rng.random() < 0.6 else 0

    def quote():
        fees = {
            "minimum": maybe(500),
            "licence": maybe(900),
            "setup": maybe(900),
            "history": maybe(100),
            "exit": maybe(900),
        }
        return fees | {
            "each": rng.uniform(0, 1),
            "included": maybe(100),
            "rises": maybe(60) / 100,
            "term": maybe(6),
            "lead_time": maybe(2),
        }

    periods = 6 if seed % 2 else 4
    return {
        "volume": rng.choice([0, 100, 400, 1500], periods, p=[0.1, 0.3, 0.3, 0.3]).tolist(),
        "budget": [int(amount) for amount in rng.integers(500, 5000, 2)] if rng.random() < 0.6 else None,
        "timing": str(rng.choice(["start", "end"])),
        "models.new": {
            "learner": "tree",
            "features": ["own"],
            "build": maybe(2000),
            "running": maybe(300),
            "lead_time": maybe(2),
            "retrain_cost": maybe(200),
        },
        "vendors.a.price": quote(),
        "vendors.b.price": quote(),
        "vendors.b.enabled": periods == 4,
    }


def naive_cost(case, sequence):
    """The NPV of one strategy in each quarter, or None if it breaks a lead time or the budget."""
    volume, late, model = case["volume"], case["timing"] == "end", case["models.new"]
    spending, npv = [], 0  # (period, amount, is it a running cost?)
    for t, (name, *vendors) in enumerate(sequence):
        missed = 140 - 60 * ("a" in vendors) - 40 * ("b" in vendors) - 40 * (name == "new")
        npv += volume[t] * missed / 400 * 10 / 1.1 ** ((t + late) / 4)
    if used := [t for t, strategy in enumerate(sequence) if strategy[0] == "new"]:
        spending.append((used[0] - model["lead_time"], model["build"], False))
        spending += [(t, model["running"] + model["retrain_cost"] * (t > used[0]), True) for t in used]
    for vendor in "ab":
        if not (used := [t for t, strategy in enumerate(sequence) if vendor in strategy]):
            continue
        price, first = case[f"vendors.{vendor}.price"], used[0]
        spending += [(first - price["lead_time"], price["setup"], False), (first, price["history"], False)]
        for t in range(first, max(used[-1] + 1, first + price["term"])):
            rise = (1 + price["rises"]) ** ((t - first) // 4)
            units = max(volume[t] - price["included"], 0) if t in used else 0
            spending += [
                (t, rise * max(units * price["each"], price["minimum"]), True),
                (t, rise * price["licence"] * ((t - first) % 4 == 0), False),
            ]
        if used[-1] < len(sequence) - 1:
            spending.append((used[-1] + 1, price["exit"], False))
    for year in range(4 * bool(case["budget"])):
        if sum(amount for t, amount, _ in spending if t // 4 == year) > case["budget"][min(year, 1)] + 1e-6:
            return None
    if any(t < 0 for t, _, _ in spending):
        return None
    return npv + sum(amount / 1.1 ** ((t + late * running) / 4) for t, amount, running in spending)


def sequence_of(steps, periods):
    return [tuple([strategy for start, strategy in steps if start <= t][-1].id.split("+")) for t in range(periods)]


@pytest.mark.parametrize("seed", range(40))
def test_the_roadmap_equals_a_brute_force_search(replayed, seed, monkeypatch, capfd):
    case = random_case(seed)
    found = replayed.what_if(case)
    comparison, periods = found.advisor.comparison, len(case["volume"])
    supported = routes.Router(comparison, found.scenario).cheapest(comparison.budget)
    monkeypatch.setattr(routes.Router, "_supported", lambda self, budget: np.ones(len(comparison.strategies), bool))
    route = routes.Router(comparison, found.scenario).cheapest(comparison.budget)
    options = [tuple(strategy.id.split("+")) for strategy in comparison.strategies]
    costs = [cost for sequence in product(options, repeat=periods) if (cost := naive_cost(case, sequence)) is not None]
    assert route.proven and route.account.npv_cost == pytest.approx(min(costs))
    for answer in (route, supported):
        assert naive_cost(case, sequence_of(answer.steps, periods)) == pytest.approx(answer.account.npv_cost)
    assert supported.account.npv_cost <= comparison.npv(comparison.choice) + 1e-6
    assert capfd.readouterr().out == ""


@pytest.fixture(scope="module")
def exact():
    return plan(by_hand(), {"vendors.vendor.buy": "all"})


def test_it_signs_once_the_volume_covers_the_minimum(exact):
    changes = {
        "volume": [500, 1000, 4000, 8000],
        "vendors.vendor.price": {"each": 1, "minimum": 20_000, "setup": 100, "lead_time": 1},
    }
    roadmap = exact.what_if(changes).result.roadmap
    assert [(step.period, step.strategy) for step in roadmap.steps] == [(0, "today-retuned"), (2, "today+vendor")]
    assert [(event.when, event.kind) for event in roadmap.events] == [
        ("now", "switch"),
        ("in 2025", "sign"),
        ("in 2026", "switch"),
    ]
    assert [year.data for year in roadmap.years] == [0, 100, 20_000, 20_000]


def test_a_dump_is_paid_once_and_the_solvers_costs_are_the_ledgers():

    vendor = {
        "sells": "rows",
        "file": records(1, each=3000, signal=3),
        "amounts": [2],
        "delivery": "dump",
        "price": {"each": 0.01},
    }
    changes = {
        "vendors.partner": vendor,
        "vendors.good.price": {"each": 0.4, "rises": 0.5, "licence": 50},
        "horizon": 30,
    }
    router = plan(world(records(each=100, signal=3)), changes).advisor.router
    for strategy in router.comparison.strategies:
        for start in (0, 7):
            late = router.ledger.account_of([*[(0, router.comparison.baseline)][:start], (start, strategy)])
            waited = router.epochs.running(router.comparison.baseline)[:start, 0].sum()
            assert router.epochs.tails(strategy)[start, 0] + waited == pytest.approx(late.npv_cost), strategy.id


def test_the_frontier_says_what_more_money_buys(exact):
    frontier = exact.result.frontier
    gains = {point.budget: point.gain for point in frontier.points}
    assert frontier.enough == 8000 and list(gains) == [0, 2000, 4000, 6000, 8000]
    assert list(gains.values()) == pytest.approx([32_826.45] * 4 + [41_504.13], abs=0.005)


def test_a_solver_that_stops_short_says_so(exact, monkeypatch):
    monkeypatch.setattr(sequencing.Sequencing, "solve", lambda *_: (None, False))
    roadmap = exact.what_if({"horizon": 5}).advisor.roadmap
    assert (roadmap.optimal, [step.strategy for step in roadmap.steps]) == (False, ["today+vendor"])
    assert "stopped short" in roadmap.note


def test_a_long_plan_turns_less_often_and_says_so(exact):
    roadmap = exact.what_if({"horizon": 200}).advisor.roadmap
    assert not roadmap.optimal and "every 3 years" in roadmap.note


def test_a_budget_that_nothing_fits(exact):
    found = exact.what_if({"budget": 5, "models.today.running": 10, "free_rivals": False})
    assert "No option meets the budget" in found.verdict.reason
    assert "No sequence fits the budget" in found.result.roadmap.note
