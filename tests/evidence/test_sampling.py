"""The chances with which a trial's records are picked, at first and when the trial is extended."""

import numpy as np
import pytest
from worlds import offered, plan, records, world

from npvplan.advice.predictor import best_predictions
from npvplan.evidence.sampling import design_of

FRAME = records()
DRAW = np.random.default_rng(1).random(len(FRAME))
CLAIM = {"sells": "features", "match": "id", "claims": {"auc_gain": 0.03}}


def design_and_history(scenario, changes=None):
    comparison = plan(scenario, changes).advisor.comparison
    decisions = best_predictions(comparison, comparison.choice).decisions
    return design_of(decisions, "v", ("id",)), decisions.spec.history


def claimed(frame=FRAME, **changes):
    return design_and_history(world(frame) | {"vendors": {"v": CLAIM}}, changes)


def test_chances_add_up_to_the_size_and_favour_the_rare_outcome_within_limits():
    design, history = claimed()
    for size in 50, 400, 3000:
        chance = design.chances(size)
        assert chance.sum() == pytest.approx(size) and chance.max() <= 1
        assert chance.min() > 0.15 * chance.mean()
    chance, outcome = design.chances(400), history.records.outcome
    assert chance[outcome == 1].mean() > 2 * chance[outcome == 0].mean()
    assert design.unsent == len(FRAME) and (design.chances(len(FRAME)) == 1).all()


def test_the_variance_is_that_of_a_random_sample_for_equal_chances_and_less_for_ours():
    design, _ = claimed()
    assert design.variance(np.full(len(FRAME), 0.125)) == pytest.approx(8)
    assert 1 < design.variance(design.chances(len(FRAME) // 8)) < 5
    assert design.variance(design.chances(len(FRAME))) == pytest.approx(1)
    assert design.variance(design.chance) == np.inf


@pytest.mark.parametrize("changes", [{"data.weight": "amount"}, {"costs.false_negative": "amount / 2"}], ids=str)
def test_records_that_count_for_more_are_likelier_to_be_picked(changes):
    design, history = claimed(**changes)
    amount = FRAME.set_index("id").loc[history.records.keys["id"], "amount"].to_numpy()
    chance = design.chances(400)
    positive = (history.records.outcome == 1) & (history.timeline.batch >= history.timeline.warm_up)
    assert chance[positive & (amount > 150)].mean() > 1.3 * chance[positive & (amount < 70)].mean()


def test_a_capacity_moves_the_trial_to_where_the_cut_off_then_lies():
    def typical_x(**changes):
        design, history = claimed(**changes)
        return np.average(history.records.features["x"], weights=design.chances(400))

    assert typical_x(capacity=20) > typical_x() + 0.2


def test_draws_follow_the_chances():
    design, history = claimed()
    unit, rng = np.arange(len(FRAME)), np.random.default_rng(0)
    draws = np.array([design.draw(400, unit, history.stratum, rng) for _ in range(400)])
    chance = design.chances(400)
    assert (draws.sum(axis=1) == 400).all()
    assert np.std((draws.mean(axis=0) - chance) / np.sqrt(chance * (1 - chance) / 400)) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("formula", ["when >= '2023-07-01'", "when < '2023-03-01'"])
def test_a_window_of_time_was_certain_and_the_rest_had_no_chance(formula):
    design, _ = design_and_history(offered(FRAME, FRAME.eval(formula), trial={"sent": formula}))
    assert (design.chance == design.sent).all() and design.sent.mean() == 1 / 4
    assert design.variance(design.chance) == pytest.approx(4)
    assert design.chances(300)[~design.sent].sum() == pytest.approx(300)


def test_a_part_that_a_feature_chose_stands_only_for_itself():
    design, _ = design_and_history(offered(FRAME, FRAME["x"] > 1, trial={"sent": "x > 1"}))
    assert (design.chance == design.sent).all()


def test_an_extension_weights_every_kind_of_record_rightly_although_the_earlier_chances_are_unknown():
    first = np.where(FRAME["kind"] == "a", 0.5, 0.05)  # nothing that the design knows of could predict these
    totals = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        sent = rng.random(len(FRAME)) < first
        listed = FRAME.loc[sent, ["id"]].assign(chance=first[sent])
        design, history = design_and_history(offered(FRAME, sent, trial={"file": listed}))
        whole = design.sent | design.draw(600, np.arange(len(FRAME)), history.stratum, rng)
        is_a, weight = (history.records.features["kind"] == "a").to_numpy(), whole / design.chances_to_list(600)
        totals.append([weight[is_a].mean(), weight[~is_a].mean(), (whole / design.chances(600))[is_a].mean()])
    of_a, of_others, uncorrected = np.mean(totals, axis=0)
    assert (of_a, of_others) == pytest.approx((1, 1), abs=0.05) and uncorrected > 1.4
