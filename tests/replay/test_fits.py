"""Each distinct fit is made once."""

import pytest
from spies import Counted
from worlds import changed, npvs, plan, records, world


def counted():
    return changed(world(), {"models.today.learner": Counted(), "vendors.good.buy": "all"})


def test_strategies_and_cost_factors_share_their_fits(fits):
    found = plan(counted(), {"sweep.cost_factor": [1, 2, 5], "models.same": {"learner": Counted(), "build": 5}})
    assert found.result.sweep and len(fits) == found.fits_made == 4 * 6  # four sets of columns, six batches


def test_metacost_shares_its_bags_across_cost_factors(fits):
    changes = {"models.today.cost_sensitive": "metacost", "vendors": None, "sweep.cost_factor": [2, 3, 5]}
    assert plan(counted(), changes).fits_made == len(fits) == 6 * (10 + 3)  # our own factor is 5


@pytest.mark.parametrize(
    "change",
    [
        {"vendors.good.price": {"each": 3, "minimum": 50, "per": "hit", "term": 9, "lead_time": 1}},
        {"discount": "30%", "timing": "end"},
        {"budget": 500},
        {"volume": 9000, "horizon": 24},
        {"models.meta.build": 900, "models.meta.lead_time": 2},
        {"assume.miss.low": 1, "assume.miss.high": 500},
        {"vendors.junk.enabled": False, "models.meta.enabled": False},
    ],
)
def test_money_makes_no_fit(costly, fits, change):
    after = costly.what_if(change)
    assert after.to_dict() != costly.to_dict()
    assert (after.fits_made, fits) == (0, [])


@pytest.fixture(scope="module")
def costly():
    changes = {
        "data.file": records(months=5, each=200),
        "vendors.good.buy": ["all", "targeted"],
        "models.meta": {"learner": Counted(), "cost_sensitive": "weights"},
        "assume.miss": {"low": 30, "likely": 50, "high": 80},
        "costs.false_negative": "miss",
    }
    return plan(counted(), changes)


def test_new_costs_refit_only_what_trains_on_them(fits):
    before = plan(counted(), {"models.meta": {"learner": Counted(), "cost_sensitive": "weights"}})
    fits.clear()
    before.what_if({"costs.false_negative": 70})
    assert len(fits) == 4 * 6 and all(weights is not None for _, _, weights in fits)


@pytest.mark.parametrize(
    "change",
    [
        {"assume.miss": 20},
        {"data.features": ["x"]},
        {"data.warm_up": 3},
        {"vendors.good.finds": 0.5},
        {"vendors.good.explore": 0.3},
        {"vendors.good.columns": ["amount"]},
        {"models.today.params": {"C": 0.001}},
        {"models.today.cost_sensitive": "metacost"},
        {"data.derive.x": "x * miss", "assume.miss": 0.01},
        {"data.positive": 0},
        {"require.recall": 0.95},
        {"seed": 4},
        {"data.file": records(5, months=5, each=200)},
    ],
)
def test_a_what_if_equals_a_fresh_plan(costly, change):
    fresh = plan(costly.source.values, change)
    assert (costly.what_if(change).advisor.strategies) == fresh.advisor.strategies != costly.advisor.strategies


def test_a_table_or_an_estimator_edited_in_place_is_not_served_stale():
    frame, learner = records(), Counted()
    found = plan(world(frame), {"models.today.learner": learner, "vendors": None})
    before = npvs(found)
    frame.loc[:, "x"], learner.C = 0.0, 1e-9
    assert npvs(found.what_if({"seed": 1})) == before
    assert npvs(found.what_if({"models.today.learner": learner})) != before != npvs(found.what_if({"data.file": frame}))


def test_a_capacity_refits_only_the_gains_by_which_look_ups_are_targeted(costly):
    targeted = [line for line in costly.advisor.strategies if line.id.endswith(":targeted")]
    assert 0 < costly.what_if({"capacity": 50}).fits_made <= len(targeted) * len(costly.study.history.volume)
    assert costly.what_if({"capacity": 50, "vendors.good.buy": "all"}).fits_made == 0
