import luck
import numpy as np
import pytest
from scipy import stats
from worlds import lines, npvs, plan, records, world


@pytest.fixture(scope="module")
def found():
    return plan(world())


def test_noise_is_often_lowest_and_seldom_chosen():
    outcomes = [luck.outcome(kind, seed, each=300) for kind in luck.KINDS if kind != "a forest" for seed in range(4)]
    assert luck.share(outcomes, "lowest", "noise") >= 0.4
    assert luck.share(outcomes, "choice", "noise") <= 0.05
    assert luck.share(outcomes, "roadmap", "noise") <= 0.05


def test_a_useful_vendor_is_found_and_noise_does_not_ride_along():
    outcomes = [luck.outcome("plain", seed, useful=True, weight=luck.TENTH) for seed in range(10)]
    assert luck.share(outcomes, "choice", "useful") >= 0.9
    assert luck.share(outcomes, "choice", "noise") <= 0.1
    assert luck.coverage(outcomes) >= 0.8


def rules(frame, changes=None):
    """Two rules, undiscounted, and what the second saves on each scored record."""
    models = {"today": {"decision": "x > 1"}, "other": {"decision": "signal > 0"}}
    found = plan(world(frame) | {"models": models, "vendors": {}, "discount": 0}, changes)
    cost = [np.where(flag, 10 * (1 - frame["y"]), 50 * frame["y"]) for flag in (frame["x"] > 1, frame["signal"] > 0)]
    return found, frame.assign(saved=cost[0] - cost[1]).query("when >= '2023-03-01'")


def t_interval(sums):
    return np.array(stats.ttest_1samp(sums, 0).confidence_interval(0.9)) * len(sums)


def test_the_interval_is_the_wider_of_a_t_test_over_days_and_one_over_batches():
    for seed in range(4):
        frame = records(seed, each=28 * 10)
        frame["when"] = frame["when"].dt.to_period("M").dt.start_time + np.tile(np.arange(28), 80).astype("m8[D]")
        found, scored = rules(frame)
        both = [t_interval(scored.groupby(by)["saved"].sum()) for by in ("when", scored["when"].dt.month)]
        assert lines(found)["other"].interval == pytest.approx(max(both, key=np.ptp))


def test_records_that_err_together_count_once():
    frame = records(months=5, each=60)
    frame["when"] = frame["when"].dt.to_period("M").dt.start_time
    found, scored = rules(frame.loc[frame.index.repeat(10)], {"data.together": "id"})
    assert lines(found)["other"].interval == pytest.approx(t_interval(scored.groupby("id")["saved"].sum()))
    assert (
        np.ptp(lines(found.what_if({"data.together": None}))["other"].interval)
        < np.ptp(lines(found)["other"].interval) / 3
    )


def test_a_plain_gain_is_a_clear_call(found):
    verdict = found.verdict
    assert (verdict.choice, verdict.call, verdict.more_data) == ("today-retuned+good", "clear", None)
    assert verdict.interval[0] < verdict.gain < verdict.interval[1]
    assert sum(line.p_best for line in lines(found).values()) == pytest.approx(1)
    assert found.result.audit == []


def test_an_unproven_saving_is_taken_as_a_close_call_that_says_whether_to_find_out_more(found):
    price = 0.9 * found.result.vendors["good"].walk_away
    verdict = found.what_if(
        {"vendors.good.price.each": price, "vendors.good.buy": "all", "vendors.junk.enabled": False}
    ).verdict
    assert (verdict.choice, verdict.call) == ("today-retuned+good", "close") and 0.5 < verdict.p_gain < 0.95
    assert verdict.more_data.records == 400 * verdict.more_data.batches > 0
    assert "A longer trial is not worth its price and the wait over a plan this short" in verdict.reason


def test_a_dearer_model_must_earn_its_cost():
    models = {"today": {"learner": "logistic"}, "same": {"learner": "logistic", "params": {"C": 0.05}}}
    free = plan(world() | {"models": models, "vendors": {}})
    cheaper, dearer = sorted(models, key=npvs(free).get)
    paid = free.what_if({"baseline": dearer, f"models.{cheaper}.build": 0.01}).verdict
    assert (free.verdict.choice, paid.lowest, paid.choice) == (cheaper, cheaper, dearer)
    better = free.what_if({"models.same": {"learner": "logistic", "features": ["x", "signal"], "build": 500}})
    assert better.verdict.choice == "same"


def test_a_gain_that_the_latest_third_contradicts_is_a_close_call():
    frame = records(months=14, each=600, signal=2.5)
    frame.loc[frame["when"] >= "2023-11-01", "signal"] *= 0.05
    found = plan(world(frame), {"vendors.junk": None, "vendors.good.buy": "all"})
    assert (found.verdict.choice, found.verdict.call) == ("today-retuned+good", "close")
    assert "latest third" in found.verdict.reason
    assert [(finding.kind, finding.subject) for finding in found.result.audit] == [("fading_gain", "good")]


def test_a_strategy_over_budget_is_shown_and_never_chosen(found):
    capped = found.what_if({"budget": 1395})
    line = lines(capped)["today-retuned+good"]
    assert (line.spend_by_year, line.excluded, line.p_best) == ([200 + 0.5 * 2400], "over budget", 0)
    assert capped.verdict.choice == "today-retuned+good:targeted"
    assert found.what_if({"budget": 1400}).verdict.choice == "today-retuned+good"
    assert found.what_if({"budget": 0}).verdict.choice == "today-retuned"


def test_a_floor_moves_the_cut_off_and_has_a_cost(found):
    for name, floor in (("recall", 0.97), ("precision", 0.75)):
        held = found.what_if({"require": {name: floor}})
        assert getattr(lines(found)[found.verdict.choice], name) < floor - 0.05
        assert getattr(lines(held)["today-retuned+good"], name) == pytest.approx(floor, abs=0.04)
        assert lines(held)["always-pass"].excluded == f"under the {name} floor"
        assert held.result.floors[0].cost == pytest.approx(
            npvs(held)[held.verdict.choice] - npvs(found)[found.verdict.choice]
        )


def test_a_floor_already_met_changes_nothing(found):
    assert npvs(found.what_if({"require": {"recall": 0.3}})) == npvs(found)


def test_floors_that_no_strategy_meets_keep_the_baseline_and_say_so(found):
    stuck = found.what_if({"require": {"precision": 0.95, "recall": 0.95}})
    assert (stuck.verdict.choice, [step.strategy for step in stuck.result.roadmap.steps]) == ("today", ["today"])
    assert "No option meets the precision floor of 95% and the recall floor" in stuck.verdict.reason


def test_capacity_keeps_the_flags_with_most_to_gain(found):
    frame = records()
    capped = lines(found.what_if({"capacity": 30, "costs.false_negative": "amount", "discount": 0}))
    counts = capped["today-retuned+good"].confusion
    assert counts.true_positive + counts.false_positive == 6 * 30
    counts = capped["today-retuned+good:targeted"].confusion
    assert counts.true_positive + counts.false_positive == 6 * 30
    assert capped["today-retuned+good"].precision > lines(found)["today-retuned+good"].precision
    dearest = frame[800:].assign(
        rank=lambda t: t.groupby(t["when"].dt.month)["amount"].rank(ascending=False, method="first")
    )
    expected = np.where(dearest["rank"] <= 30, 10 * (1 - dearest["y"]), dearest["amount"] * dearest["y"]).sum()
    assert capped["always-flag"].npv_cost == pytest.approx(expected, rel=0.02)  # equal amounts are drawn by lot
    scaled = lines(found.what_if({"capacity": 300, "volume": 4000}))["always-flag"].confusion
    assert scaled.true_positive + scaled.false_positive == pytest.approx(6 * 300)


def test_perspectives_price_the_same_decisions_for_someone_else(found):
    views = {
        "patient": {"false_positive": 0, "false_negative": 1},
        "insurer": {"false_positive": 1, "false_negative": 0},
    }
    seen = found.what_if({"perspectives": views, "discount": 0})
    for name, line in lines(seen).items():
        assert seen.result.perspectives["patient"][name] == pytest.approx(line.confusion.false_negative)
        assert seen.result.perspectives["insurer"][name] == pytest.approx(line.confusion.false_positive)
    assert seen.result.perspective_choices == {"patient": "always-flag", "insurer": "always-pass"}


@pytest.mark.parametrize(
    "changes", [{}, {"volume": {"start": 100, "growth": 2}, "horizon": 20, "vendors.good.price.included": 50}]
)
def test_groups_add_up_to_the_whole(found, changes):
    split = found.what_if({"data.report_by": ["kind", "id"], **changes})
    for name, line in lines(split).items():
        groups = [group for group in split.result.groups if (group.strategy, group.column) == (name, "kind")]
        assert [group.value for group in groups] == ["a", "b", "c"]
        assert sum(group.misprediction for group in groups) == pytest.approx(line.cost.misprediction)
        assert sum(group.bought for group in groups) == pytest.approx(max(line.bought.values(), default=0))
        assert sum(group.mistakes for group in groups) == pytest.approx(
            line.confusion.false_positive + line.confusion.false_negative
        )
    assert {group.value for group in split.result.groups if group.column == "id"} == {"(small groups)"}
