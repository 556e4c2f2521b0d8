"""The past outcomes of keys that recur, and the free rivals that are given them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from npvplan.decision.grid import Grid
from npvplan.decision.strategies import NOBODY, Strategy
from npvplan.history import draws, loading
from npvplan.history.keys import NEUTRAL
from npvplan.history.spec import HistorySpec
from npvplan.replay.forecasts import ForecastSpec
from npvplan.report.wording.strategies import summary
from npvplan.scenario import Source, limits
from tests.worlds import changed, command, lines, on_disk, plan, records


def customers(count=60, habit=2.0, each=250):
    """Customers with habits, and a vendor `v` of two random numbers for each."""
    rng, frame = np.random.default_rng(1), records(months=6, each=each)
    who, habits = rng.integers(count, size=len(frame)), habit * rng.normal(size=count)
    odds = frame.x + frame.signal + habits[who] - 1
    frame = frame.assign(who=[f"c{n}" for n in who], y=(rng.random(len(frame)) < expit(odds)).astype(int))
    frame = frame.assign(size=frame["size"] + habits[who], fixed=rng.normal(size=count)[who])
    theirs = pd.DataFrame({"who": [f"c{n}" for n in range(count)], "n1": rng.random(count), "n2": rng.random(count)})
    return {
        "discount": 0.1,
        "data": {"file": frame, "time": "when", "warm_up": 2, "target": "y", "features": ["x"]},
        "costs": {"false_positive": 30, "false_negative": 100},
        "models": {"today": {"learner": "tree"}},
        "vendors": {"v": {"sells": "features", "file": theirs, "match": "who", "buy": "all", "price": {"each": 1}}},
    }


def simulated(column, **more):
    return {"sells": "features", "columns": [column], "buy": "all", "price": {"each": 1}} | more


def loaded(world, changes=None):
    scenario = Source.open(changed(world, changes or {})).scenario()
    history = loading.load(HistorySpec.of(scenario))
    return history, Grid.of(scenario, history), scenario


def habits_of(history):
    return history.recurring_keys[0].values.iloc[:, 0].to_numpy() - (NEUTRAL if history.spec.target.class_names else 0)


def naive(history, row, told, known):
    """One record's column, from the rows that it is `told` of, and all those that are `known`."""
    who, y = history.records.keys["who"].to_numpy(), history.records.outcome
    mean, variance, keyed = y[known].mean(), y[known].var(), known[pd.notna(who[known])]
    groups = pd.Series(y[keyed]).groupby(who[keyed]).agg(["size", "mean"])
    excess = groups["size"] @ (groups["mean"] - y[keyed].mean()) ** 2 / variance - (len(groups) - 1)
    repeats = len(keyed) - (groups["size"] ** 2).sum() / len(keyed) - (len(groups) - 1)
    strength = 1 / np.clip((excess + 5) / (repeats + 50), 0.02, 0.9) - 1
    same = told[who[told] == who[row]]
    shrunk = (y[same].sum() + strength * mean) / (len(same) + strength)
    return logit(shrunk) - logit(mean) if history.spec.target.class_names else shrunk - mean


@pytest.mark.parametrize("changes", [{}, {"data.target": "size", "costs": {"over": 1, "under": 2}}])
def test_the_columns_equal_a_naive_loop(changes):
    world = customers(each=80)
    world["data"]["file"].loc[::17, "who"] = None
    history = loaded(world, {"data.label_delay": "10 days"} | changes)[0]
    timeline, expected = history.timeline, []
    turn = draws.uniform(history.spec.seed, "key order", timeline.first_scored)
    for row, batch in enumerate(timeline.batch):
        known = timeline.known_before(max(batch, timeline.warm_up))
        expected.append(naive(history, row, known[turn[known] < turn[row]] if row < len(turn) else known, known))
    assert habits_of(history) == pytest.approx(expected, abs=1e-9)


def test_an_outcome_that_is_not_yet_known_changes_no_column():
    world, delay = customers(), {"data.label_delay": "20 days"}
    frame = world["data"]["file"]
    altered = frame.assign(y=frame.y.where(frame.when < "2023-04-11", (frame.x > 0) * frame.y))
    before, after = (loaded(world, delay | {"data.file": file})[0] for file in (frame, altered))
    to_may = before.timeline.batch <= 4
    assert np.array_equal(habits_of(before)[to_may], habits_of(after)[to_may])
    assert not np.allclose(habits_of(before)[~to_may], habits_of(after)[~to_may])


def test_random_numbers_do_not_beat_the_rival_but_a_real_signal_does():
    backtest = plan(customers(each=500), {"vendors.real": simulated("signal")}).advisor.backtest
    rows = np.arange(backtest.history.timeline.own)[backtest.history.timeline.scored_rows]
    loss = {
        strategy.id: -np.log(
            made.predictions[NOBODY].values[rows, backtest.history.scored_outcome.astype(int)] + 0.01
        ).mean()
        for strategy, made in backtest.forecasts.items()
    }
    assert loss["today+v"] < loss["today"] - 0.03
    assert loss["today-history+v"] > loss["today-history"] - 0.005
    assert loss["today-history+real"] < loss["today-history"] - 0.01


def test_each_learner_gains_a_rival_with_its_build_and_its_policies():
    models = {"today": {"learner": "tree", "cost_sensitive": "none"}, "new": {"learner": "logistic", "build": 900}}
    grid = loaded(customers(), {"models": models, "vendors.v.buy": ["all", "targeted"]})[1]
    assert grid.history_rivals == {name: f"{name}-history" for name in ("today", "today-retuned", "new")}
    assert (grid.recurring, grid.key_names) == ({"v"}, ("who",))
    assert list(map(grid.build_of, grid.history_rivals.values())) == ["today", "today", "new"]
    assert grid.model_costs["new-history"] == grid.model_costs["new"]
    for strategy in (strategy for strategy in grid.strategies if strategy.model in grid.history_rivals):
        assert grid.place[Strategy(grid.history_rivals[strategy.model], strategy.policy)] > grid.place[strategy]


@pytest.mark.parametrize(
    ("world", "changes"),
    [
        ({}, {"vendors.v.use_key": False}),
        ({}, {"vendors.v.use_key": False, "data.together": "who", "vendors.w": simulated("fixed")}),
        ({}, {"vendors.v.enabled": False}),
        ({}, {"free_rivals": False}),
        ({"habit": 0.0}, {}),
        ({"count": 40_000}, {}),
        ({}, {"data.together": "who", "vendors": {"v": simulated("signal")}}),
    ],
)
def test_there_is_no_rival_for_a_key_that_is_forbidden_or_says_nothing(world, changes):
    grid = loaded(customers(**world), changes)[1]
    assert (grid.history_rivals, grid.recurring, grid.key_names) == ({}, set(), ())


def test_a_simulated_vendor_has_the_key_within_which_it_is_constant():
    vendors = {"v": simulated("fixed"), "real": simulated("signal")}
    assert loaded(customers(), {"data.together": "who", "vendors": vendors})[1].recurring == {"v"}


@pytest.mark.parametrize(("count", "has_rival"), [(10, False), (60, True)])
def test_a_model_that_sees_a_key_of_few_levels_needs_no_rival(count, has_rival):
    assert bool(loaded(customers(count), {"data.features": ["x", "who"]})[1].history_rivals) == has_rival


def test_a_name_that_is_taken_is_avoided():
    grid = loaded(customers(), {"models.today-history": {"learner": "logistic"}})[1]
    assert grid.history_rivals == {"today": "today-key-history", "today-history": "today-history-history"}


@pytest.mark.parametrize(("limit", "left"), [(8, {"today-history", "today-history+v"}), (7, set())])
def test_the_rivals_give_way_to_the_limit_on_strategies(monkeypatch, limit, left):
    monkeypatch.setattr(limits, "STRATEGIES", limit)
    grid = loaded(customers(), {"vendors.real": simulated("signal")})[1]
    assert {strategy.id for strategy in grid.strategies if strategy.model == "today-history"} == left
    assert bool(grid.history_rivals) == bool(left)


def test_both_second_layers_of_a_retuned_rule_see_the_key():
    history, grid, scenario = loaded(customers(), {"models.today": {"decision": "x > 1"}})
    (spec,) = ForecastSpec.of_grid(scenario, grid, history).values()
    assert spec.training.features == spec.overlay.control.training.features == tuple(history.recurring_keys[0].values)
    assert (grid.history_rivals, grid.key_names) == ({}, ("who",))


THREE_CLASSES = {"actions": {"go": {"a": 0, "b": 5, "c": 9}, "stop": {"a": 6, "b": 2, "c": 0}}}


@pytest.mark.parametrize(
    "changes",
    [
        {"models.today": {"learner": "logistic", "window": 2, "cost_sensitive": "metacost"}},
        {"models.today": {"score": "x"}, "vendors.v.buy": ["targeted"]},
        {"models.today.learner": make_pipeline(StandardScaler(), LogisticRegression())},
        {"vendors.v.trial": {"sent": "noise > 0.3"}},
        {"vendors.v.current": {"price": {"each": 1}}},
        {"vendors.more": {"sells": "rows", "price": {"each": 0.1}}},
        {"data.target": "band", "costs": THREE_CLASSES},
    ],
)
def test_the_rival_is_better_with_every_kind_of_fit(changes):
    world = customers(20)
    world["data"]["file"]["band"] = pd.qcut(world["data"]["file"]["size"], 3, labels=["a", "b", "c"]).astype(str)
    found = lines(plan(world, changes))
    assert found["today-history"].npv_cost < found["today"].npv_cost


def test_a_new_price_makes_no_fit_and_the_rival_is_put_into_words():
    found = plan(customers(), {"models.new": {"learner": "logistic", "build": 900}})
    assert found.what_if({"vendors.v.price.each": 3}).fits_made == 0
    ledger, scenario = found.advisor.comparison.ledger, found.advisor.scenario
    assert summary(Strategy("today-history"), ledger, scenario) == "keep today's model, adding each who's past outcomes"
    assert summary(Strategy("new-history"), ledger, scenario) == "build the new model with each who's past outcomes"


def test_evi_gives_new_records_the_past_outcomes_of_the_whole_history(tmp_path):
    world = changed(customers(20), {"models.today.learner": "logistic"})
    rates = world["data"]["file"].groupby("who").y.mean()
    today = pd.DataFrame({"who": [rates.idxmin(), "stranger", rates.idxmax()], "x": 0.0})
    today.to_csv(new := tmp_path / "today.csv", index=False)
    options = "--vendor", "v", "--model", "today-history", "--out", tmp_path / "out.csv"
    assert command("evi", on_disk(world, tmp_path), new, *options).exit_code == 0
    assert pd.read_csv(tmp_path / "out.csv").sort_values("guess").row.is_monotonic_increasing
    today[["x"]].to_csv(new, index=False)
    assert "lack 'who'" in command("evi", tmp_path / "scenario.yaml", new, *options).output
