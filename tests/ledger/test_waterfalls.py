import numpy as np
import pandas as pd
import pytest
from worlds import (
    changed,
    lines,
    near_copies,
    npvs,
    plan,
    records,
    two_vendors,
    waterfall_by_hand,
    with_two_signals,
    world,
)

from npvplan.decision.strategies import NOBODY, Step


def test_the_cheap_vendor_first_and_the_dear_one_after_a_miss():
    found = plan(waterfall_by_hand(with_files=True))
    costs = npvs(found)
    assert (costs["today+cheap"], costs["today+dear"], costs["today+cheap>dear"]) == (4500, 5000, 3000)
    assert lines(found)["today+cheap>dear"].bought == {"cheap": 500, "dear": 500}
    assert (found.verdict.choice, found.verdict.call) == ("today+cheap>dear", "clear")
    assert [step.gain for step in found.verdict.bridge] == [0, 3500, 1500]
    assert {name: vendor.status for name, vendor in found.result.vendors.items()} == {"cheap": "buy", "dear": "buy"}


def test_our_own_table_can_play_both_vendors():
    assert npvs(plan(waterfall_by_hand(with_files=False)))["today+cheap>dear"] == pytest.approx(3000, rel=0.06)


def test_vendors_of_the_same_column_miss_independently():
    history = plan(waterfall_by_hand(with_files=False), {"vendors.dear.finds": 0.5}).study.history
    assert np.mean(history.lookups["cheap"].hit & history.lookups["dear"].hit) == pytest.approx(0.25, abs=0.03)


def test_two_vendors_that_are_worth_something_only_together():
    """The outcome is whether two coins differ, so a greedy rule would ask about neither. Half have little at stake."""
    frame = records(months=5, each=800)
    frame = frame.assign(a=frame["signal"] > 0, b=frame["noise"] > 0, stake=np.where(frame["x"] > 0, 40, 1))
    frame["y"] = (frame["a"] != frame["b"]) * 1
    vendors = {name: {"sells": "features", "columns": name, "explore": 0, "price": {"each": 3}} for name in "ab"}
    costs = {"false_positive": "stake", "false_negative": "stake"}
    found = plan(world(frame) | {"vendors": vendors, "costs": costs, "models": {"today": {"learner": "boosting"}}})
    each = lines(found)
    assert found.verdict.choice in ("today+a>b", "today+b>a")
    assert each["today+a:targeted"].bought == {"a": 0}
    high = (frame["stake"][1600:] == 40).sum()
    assert each["today+a>b"].bought == {"a": high, "b": high}
    assert each["today+a>b"].gain > each["today+a+b"].gain > 0


def naive_npv(found, name, flags=None):
    """Follows one record after another, and adds up each month's mistakes and bills."""
    scenario, backtest, history = found.scenario, found.advisor.backtest, found.study.history
    (strategy,) = (one for one in backtest.grid.strategies if one.id == name)
    forecast, order, first = (
        backtest.forecasts[strategy],
        strategy.policy.targeted_vendors,
        history.timeline.first_scored,
    )
    prices = {vendor: scenario.vendors[vendor].price for vendor in strategy.vendors}

    def net(prospects, step, row, then=0.0):
        price, one = prices[step.vendor], prospects[step]
        return float(one.gain[row]) + then - price.each * (float(one.hit_rate[row]) if price.per == "hit" else 1)

    def following(row):
        past, opening = forecast.precedents, Step(NOBODY, order[0])
        alike = np.flatnonzero(past.steps[opening].segment == forecast.steps[opening].segment[row])
        return np.mean([max(net(past.steps, Step(frozenset(order[:1]), order[1]), one), 0) for one in alike])

    def path(row):
        direct = net(forecast.steps, Step(NOBODY, order[-1]), row)
        if len(order) == 2 and net(forecast.steps, Step(NOBODY, order[0]), row, following(row)) > max(direct, 0):
            return {*order} if net(forecast.steps, Step(frozenset(order[:1]), order[1]), row) > 0 else {order[0]}
        return {order[-1]} if direct > 0 else set()

    total = 0.0
    for month in range(len(history.volume)):
        cash, chances = 0.0, []
        for row in np.flatnonzero(history.timeline.period == month):
            asked = path(row) | {vendor for vendor in order if history.lookups[vendor].explored[first + row]}
            for vendor in asked | strategy.vendors_for_all:
                cash += prices[vendor].each * (prices[vendor].per != "hit" or history.lookups[vendor].hit[first + row])
            chances.append((forecast.predictions[frozenset(asked)].values[first + row, 1], history.scored_outcome[row]))
        for rank, (chance, outcome) in enumerate(sorted(chances, reverse=True)):
            is_flagged = chance > 1 / 6 and (flags is None or rank < flags)
            cash += 10 * (not outcome) if is_flagged else 50 * outcome
        total += cash * found.advisor.comparison.ledger.horizon.discounts[month]
    return total


@pytest.mark.parametrize("name", ["today+dear:targeted", "today+cheap>dear", "today+dear>cheap"])
@pytest.mark.parametrize("flags", [None, 100])
def test_a_naive_loop_gives_the_same_npv(name, flags):
    found = plan(two_vendors(with_two_signals(each=300), cheap={"price": {"each": 0.4, "per": "hit"}}, capacity=flags))
    assert 0 < lines(found)[name].bought["dear"] < 1200
    assert npvs(found)[name] == pytest.approx(naive_npv(found, name, flags), rel=1e-4)


def test_a_vendor_that_cannot_be_targeted_is_asked_about_all_before_the_other():
    found = plan(two_vendors(with_two_signals(each=300), cheap={"price": {"each": 0.1, "per": "key"}}))
    assert npvs(found)["today+cheap+dear:targeted"] == pytest.approx(naive_npv(found, "today+cheap+dear:targeted"))


@pytest.fixture(scope="module")
def priced():
    return plan(near_copies())


def test_the_waterfall_beats_every_other_way_to_buy(priced):
    assert priced.verdict.choice == "today+cheap>dear"
    assert "ask cheap, then dear" in lines(priced)["today+cheap>dear"].summary


def test_a_new_price_makes_no_fit_and_moves_both_steps(priced):
    dearer = priced.what_if({"vendors.cheap.price.each": 1.2})
    before, after = (lines(one)["today+cheap>dear"].bought for one in (priced, dearer))
    assert dearer.fits_made == 0
    assert after["cheap"] < before["cheap"] and after["dear"] > before["dear"]


def test_a_first_vendor_that_is_too_dear_is_skipped(priced):
    found = priced.what_if({"vendors.cheap.price.each": 1000, "vendors.cheap.explore": 0, "vendors.dear.explore": 0})
    assert npvs(found)["today+cheap>dear"] == pytest.approx(npvs(found)["today+dear:targeted"])
    assert found.verdict.choice in ("today+dear", "today+dear:targeted")


@pytest.mark.parametrize("plan_keys", [{}, {"horizon": 12, "volume": 500}])
@pytest.mark.parametrize("vendor", ["cheap", "dear"])
@pytest.mark.parametrize("price", [{"each": 100, "included": 120}, {"each": 100, "minimum": 12_000}])
def test_units_that_are_paid_for_anyway_are_used_up(priced, price, vendor, plan_keys):
    comparison = priced.what_if({f"vendors.{vendor}.price": price} | plan_keys).advisor.comparison
    (strategy,) = (one for one in comparison.strategies if one.id == "today+cheap>dear")
    units = comparison.ledger.account(strategy).bills[vendor].units
    assert units == pytest.approx(120, abs=1.01 if vendor == "cheap" else 4)


@pytest.mark.parametrize(
    "changes",
    [
        {"horizon": 30, "volume": {"start": 500, "growth": 0.3}, "vendors.dear.price": {"each": 2, "included": 50}},
        {"horizon": 30, "vendors.cheap.price.rises": 0.5, "vendors.dear.price.lead_time": 3},
        {"costs.false_negative": "amount / 2", "horizon": 6, "capacity": 150},
        {"require": {"recall": 0.9}},
    ],
)
def test_the_branches_add_up_to_the_account(priced, changes):
    comparison = priced.what_if(changes).advisor.comparison
    (strategy,) = (one for one in comparison.strategies if one.id == "today+cheap>dear")
    run, horizon = comparison.ledger.account(strategy).final_run, comparison.ledger.horizon
    branches = run.plan_branches()
    assert sum(branch.weight.sum() for branch in branches) == pytest.approx(horizon.volume.sum())
    assert sum(b.weight.sum() for b in branches if "dear" in b.asked) == pytest.approx(run.units["dear"].sum())
    if "capacity" in changes:
        assert sum(branch.weight @ branch.actions for branch in branches) == pytest.approx(150 * 6)
    else:
        assert sum(branch.costs().sum() for branch in branches) == pytest.approx(run.mistakes.sum())


ACTIONS = {"approve": {0: 0, 1: 50}, "review": {0: 4, 1: 15}, "decline": {0: 10, 1: 0}}


@pytest.mark.parametrize(
    "changes",
    [
        {"costs": {"actions": ACTIONS}},
        {"costs": {"squared": "amount / 150"}, "data.target": "size", "models.today.learner": "linear"},
        {
            "costs": {"over": "amount / 60", "under": "amount / 30"},
            "data.target": "size",
            "models.today.learner": "linear",
        },
        {"models.today": {"decision": "x > 1"}},
        {"vendors.dear.trial": {"sent": "amount > 100"}},
    ],
    ids=["actions", "squared", "over and under", "a rule", "a sampled trial"],
)
def test_a_waterfall_beats_either_vendor_alone(changes):
    found = plan(near_copies(), changes)
    each, model = lines(found), "today-retuned" if "models.today" in changes else "today"
    alone = max(each[f"{model}+{vendor}:targeted"].gain for vendor in ("cheap", "dear"))
    assert each[f"{model}+cheap>dear"].gain > alone > 0
    assert found.to_dict()["verdict"]["choice"] == found.verdict.choice


def test_targeting_under_a_capacity_beats_buying_for_all():
    each = lines(plan(two_vendors(dear={"price": {"each": 1.5}}, capacity=60)))
    assert each["today+dear:targeted"].gain > 1.2 * each["today+dear"].gain > 0


def many_vendors(count, combine):
    frame = records(months=3, each=60)
    frame = pd.concat([frame, pd.DataFrame({f"c{n}": frame["noise"] + n for n in range(count)})], axis=1)
    vendors = {f"v{n}": {"sells": "features", "columns": f"c{n}"} for n in range(count)}
    return changed(world(frame), {"vendors": vendors, "combine": combine, "free_rivals": False})


@pytest.mark.parametrize(
    ("count", "combine", "lengths"), [(3, 1, {}), (3, 3, {2: 6, 3: 6}), (5, 3, {2: 20}), (9, 2, {})]
)
def test_waterfalls_stay_within_combine_and_their_limit(count, combine, lengths):
    from npvplan.decision.grid import Grid
    from npvplan.history import loading
    from npvplan.history.spec import HistorySpec
    from npvplan.scenario import Source

    scenario = Source.open(many_vendors(count, combine)).scenario()
    grid = Grid.of(scenario, loading.load(HistorySpec.of(scenario)))
    found = pd.Series([len(strategy.policy.targeted_vendors) for strategy in grid.strategies]).value_counts()
    assert found[found.index > 1].to_dict() == lengths


def test_a_cheap_vendor_can_spare_an_incumbents_bill_without_adding_to_its_signal():
    found = plan(waterfall_by_hand(with_files=True), {"vendors.dear.current": {"ends_in": 0}})
    assert (found.verdict.choice, found.verdict.gain) == ("today+cheap>dear", 2000)


def test_no_floor_is_met_by_a_vendor_that_is_asked_only_at_random():
    free = plan(near_copies(), {"vendors.dear.explore": 0.5, "vendors.dear.price.each": 100})
    for precision in np.arange(0.56, 0.72, 0.01):
        each = lines(free.what_if({"require": {"precision": precision, "recall": 0.8}}))
        assert each["today+cheap>dear"].eligible <= each["today+cheap:targeted"].eligible
        assert each["today+dear:targeted"].eligible <= each["today"].eligible


def test_the_limit_for_units_past_the_included_ones_is_under_the_dearest_mistake():
    quote = {"each": 3, "included": 60, "minimum": 100}
    terms = plan(near_copies(), {"vendors.dear.price": quote, "horizon": 12, "capacity": 100}).result.vendors["dear"]
    assert 3 < terms.targeted_walk_away < 50
