import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from spies import Echo, Spy
from worlds import by_hand, lines, npvs, plan, records, world

from npvplan import UserError
from npvplan.decision import trees
from npvplan.decision.strategies import NOBODY


def two_batches(costs, model, **columns):
    """The same records twice: once to learn from, once to score, undiscounted."""
    frame = pd.concat([pd.DataFrame(columns)] * 2)
    data = {"file": frame, "batches": 2, "warm_up": 1, "target": "y", "features": ["p"] if "p" in columns else []}
    return {"discount": 0, "data": data, "costs": costs, "models": {"today": model}}


def test_the_threshold_is_one_eleventh():
    costs = {"false_positive": 1, "false_negative": 10}
    scenario = two_batches(costs, {"learner": Echo()}, p=[0.05, 0.10, 0.30, 0.95], y=[1, 0, 0, 1])
    backtest = plan(scenario).advisor.backtest
    assert backtest.decisions[backtest.grid.baseline].actions().tolist() == [0, 1, 1, 1]


def test_each_record_has_its_own_threshold():
    costs = {"false_positive": 1, "false_negative": "amount"}
    scenario = two_batches(costs, {"learner": Echo()}, p=[0.1] * 4, amount=[5, 20, 5, 20], y=[1, 1, 0, 0])
    assert npvs(plan(scenario))["today"] == 5 + 0 + 0 + 1


def test_three_false_positives_at_1_and_two_false_negatives_at_5():
    costs = {"false_positive": 1, "false_negative": 5}
    scenario = two_batches(costs, {"decision": "said"}, said=[1, 1, 1, 0, 0, 1, 0], y=[0, 0, 0, 1, 1, 1, 0])
    assert npvs(plan(scenario))["today"] == 13
    assert npvs(plan(scenario, {"costs.true_positive": -4, "costs.true_negative": 0.5}))["today"] == 9.5


@pytest.mark.parametrize("words", [("bad", "good"), ("z", "a"), (True, False), ("Yes", "no")])
def test_the_spelling_of_the_positive_has_no_say(words):
    frame = records()
    worded = frame.assign(y=np.where(frame["y"] == 1, *words))
    assert npvs(plan(world(worded), {"data.positive": words[0]})) == npvs(plan(world(frame)))


@pytest.mark.parametrize(
    ("counts", "precision", "recall"),
    [((6, 4, 8, 2), 0.6, 0.75), ((7, 2, 10, 1), 7 / 9, 0.875), ((8, 1, 11, 0), 8 / 9, 1)],
)
def test_the_primers_tables(counts, precision, recall):
    said, truth = np.repeat(["flag", "flag", "pass", "pass"], counts), np.repeat([1, 0, 0, 1], counts)
    line = lines(
        plan(two_batches({"false_positive": 1, "false_negative": 1}, {"decision": "said"}, said=said, y=truth))
    )["today"]
    assert (line.precision, line.recall) == pytest.approx((precision, recall))
    assert tuple(vars(line.confusion).values()) == counts


def test_cost_factor_micro_and_macro():
    costs = {"false_positive": "alarm", "false_negative": "miss"}
    factor = plan(two_batches(costs, {"decision": 0}, miss=[10, 30], alarm=[1, 10], y=[0, 1])).result.cost_factor
    assert (factor.micro, factor.macro) == pytest.approx((6.5, 40 / 11))


@pytest.mark.parametrize("treatment", ["weights", "metacost"])
@pytest.mark.parametrize(("miss", "flags"), [(30, False), (50, True)])
def test_costs_are_not_counted_twice(treatment, miss, flags):
    """At a rate of 0.2, flagging pays from a miss of 40. A threshold on top of the weights would flag from 20."""
    changes = {"models.today.cost_sensitive": treatment, "costs.false_negative": miss, "vendors": None}
    assert lines(plan(by_hand(), changes))["today"].recall == flags


def test_metacost_bags_relabels_and_refits(fits):
    frame = pd.DataFrame({"p": np.tile([0.05, 0.3, 0.05, 0.3], 25), "y": np.tile([1, 0, 0, 1], 25)})
    model = {"learner": Echo(), "cost_sensitive": "metacost"}
    plan(two_batches({"false_positive": 1, "false_negative": 10}, model, **frame))
    *bags, (inputs, labels, _) = fits
    assert len(bags) == 10 and len({bag[0].tobytes() for bag in bags}) == 10
    assert all(len(bag[1]) == 100 for bag in bags)
    assert labels.tolist() == (inputs[:, 0] > 1 / 11).tolist()


def test_weights_are_the_cost_of_getting_each_record_wrong(fits):
    model = {"learner": Spy(), "cost_sensitive": "weights"}
    plan(two_batches({"false_positive": 2, "false_negative": "p"}, model, p=[6, 10, 6, 10], y=[1, 1, 0, 0]))
    assert fits[0][2] / fits[0][2][-1] == pytest.approx([3, 5, 1, 1])


def test_the_discounted_matrix_changes_no_decision():
    """The paper's CSDT-dyn scales all cells by the discount and adds the data's price to each."""
    scenario = world() | {"vendors": {}, "models": {"today": {"learner": "tree", "cost_sensitive": "metacost"}}}
    fade = "/ (1 + 0.5 * period)"
    cells = {"false_positive": 10, "false_negative": 47, "true_positive": 0, "true_negative": 0}
    plain = plan(scenario, {"costs": cells})
    dynamic = plan(
        scenario, {"costs": {key: f"({cost} + 3) {fade}" for key, cost in cells.items()}, "perspectives.plain": cells}
    )
    assert dynamic.result.perspectives["plain"]["today"] == pytest.approx(npvs(plain)["today"])


@pytest.mark.parametrize("learner", ["tree", "boosting", "forest"])
def test_each_half_of_an_xor_is_worthless_and_the_pair_wins(learner):
    left, right = np.random.default_rng(0).integers(2, size=(2, 2000))
    frame = pd.DataFrame({"one": 1, "left": left, "right": right, "y": left ^ right})
    scenario = {
        "discount": 0,
        "data": {"file": frame, "batches": 5, "target": "y", "features": ["one"]},
        "costs": {"false_positive": 1, "false_negative": 1},
        "models": {"m": {"learner": learner}},
        "vendors": {
            name: {"sells": "features", "columns": [name], "buy": "all", "price": {"each": 0.05}}
            for name in ("left", "right")
        },
    }
    found = plan(scenario)
    assert found.verdict.choice == "m+left+right"
    assert lines(found)["m+left+right"].cost.misprediction == 0
    assert min(lines(found)[name].cost.misprediction for name in ("m+left", "m+right")) > 0.45 * 1600


@pytest.mark.parametrize("learner", ["tree", "forest", "logistic", "boosting"])
def test_built_in_learners_take_text_and_blanks_and_are_calibrated(learner):
    rng = np.random.default_rng(1)
    shop, level = rng.integers(40, size=6000), rng.normal(size=6000)
    odds = 1 / (1 + np.exp(1 - 2 * (shop % 2) - level))
    frame = pd.DataFrame(
        {"shop": [f"s{n}" for n in shop], "level": level, "empty": np.nan, "y": rng.random(6000) < odds}
    )
    frame.loc[::20, "level"], frame.loc[::25, "shop"] = np.nan, None
    data = {"file": frame, "batches": 3, "warm_up": 2, "target": "y", "features": ["shop", "level", "empty"]}
    found = plan(world() | {"data": data, "vendors": {}, "models": {"today": {"learner": learner}}})
    backtest = found.advisor.backtest
    predicted = backtest.forecasts[backtest.grid.baseline].predictions[NOBODY].values[4000:, 1]
    assert np.mean(np.abs(predicted - odds[4000:])) < 0.08


def test_other_estimators_get_numbers_and_a_pipeline_gets_raw_columns():
    pipeline = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough"), LogisticRegression()
    )
    models = {
        "today": {"learner": "logistic"},
        "piped": {"learner": pipeline},
        "piped weights": {"learner": pipeline, "cost_sensitive": "weights"},
        "no probabilities": {"learner": LinearSVC()},
        "no weights": {"learner": KNeighborsClassifier(101), "cost_sensitive": "weights"},
        "by path": {"learner": "sklearn.linear_model.LogisticRegression", "params": {"C": 5}},
    }
    costs = npvs(plan(world() | {"models": models, "vendors": {}}))
    assert [costs[name] for name in models] == pytest.approx([costs["today"]] * len(models), rel=0.08)


def test_a_history_with_one_class_predicts_that_class():
    frame = pd.DataFrame({"x": range(20), "y": [0] * 10 + [1, 0] * 5})
    data = {"file": frame, "batches": 2, "target": "y", "features": ["x"]}
    assert npvs(plan(world() | {"data": data, "vendors": {}}))["today-retuned"] == 5 * 50


@pytest.mark.parametrize(
    ("rule", "message"),
    [("kind", "is no action"), ("x", "Compare it with a cut-off"), ("gap < 1", "row 805, since it reads a blank")],
)
def test_a_rule_that_gives_no_action_is_refused(rule, message):
    frame = records().assign(gap=lambda table: np.where(table.index == 803, np.nan, 1))
    with pytest.raises(UserError, match=message):
        plan(world(frame), {"models.rule": {"decision": rule}})


def test_a_weight_counts_as_so_many_records():
    frame = records(each=150).assign(cases=lambda table: 1 + 2 * (table["y"] == 0))
    rules = {"models.rule": {"decision": "x > 0"}, "vendors.good.buy": "all"}
    weighted = lines(plan(world(frame), rules | {"data.weight": "cases"}))
    repeated = lines(plan(world(frame.loc[frame.index.repeat(frame["cases"])]), rules))
    assert weighted["rule"].npv_cost == pytest.approx(repeated["rule"].npv_cost)
    assert weighted["today+good"].bought == repeated["today+good"].bought
    assert weighted["today-retuned+good"].npv_cost == pytest.approx(repeated["today-retuned+good"].npv_cost, rel=0.03)


@pytest.mark.parametrize("costs", [{"squared": 1}, {"false_positive": 1, "false_negative": 1}])
def test_a_tree_that_splits_on_a_sample_still_averages_every_example(monkeypatch, costs):
    monkeypatch.setattr(trees, "_MOST_FOR_SPLITS", 2000)
    scenario = two_batches(
        costs, {"learner": "tree"}, p=np.tile([0, 1], 5000), y=np.tile([1, 1] + [0, 1] * 6 + [0, 0] * 3, 500)
    )
    backtest = plan(scenario).advisor.backtest
    assert backtest.forecasts[backtest.grid.baseline].predictions[NOBODY].values[-2:, -1] == pytest.approx(
        [0.1, 0.7], abs=1e-3
    )
