"""Each distinct fit is made once, and is the same wherever it is made."""

import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import psutil
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from spies import Broken, Counted, Spy
from worlds import changed, npvs, plan, records, world

from npvplan import UserError
from npvplan.replay import cores
from npvplan.replay.cache import FitCache


def counted():
    return changed(world(), {"models.today.learner": Counted(), "vendors.good.buy": "all"})


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NPVPLAN_CACHE_DIR", str(tmp_path / "cache"))
    return FitCache.of_user()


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
        {"capacity": 50},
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


def test_one_core_and_two_give_the_same_plan(monkeypatch):
    sent = []
    monkeypatch.setattr(cores, "_WORTH_A_PROCESS", 0)
    monkeypatch.setattr(cores, "perform", waiting_for(sent, cores.perform))
    scenario = changed(
        world(records(months=5)),
        {"models.boosted": {"learner": "boosting"}, "models.bagged": {"learner": "tree", "cost_sensitive": "metacost"}},
    )
    two = plan(scenario, jobs=2, progress=lambda made, total: sent.append(made))
    monkeypatch.undo()
    assert two.to_json() == plan(scenario).to_json()
    assert not [child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())]


def waiting_for(progress, perform):
    """Holds this process back until the other has made some fits."""

    def held(job, store):
        for _ in range(1200):
            if len(progress) > 20:
                return perform(job, store)
            time.sleep(0.05)
        raise TimeoutError("the second process made no fits")

    return held


def test_a_failed_fit_names_the_strategy_and_the_batch():
    with pytest.raises(
        UserError, match="the fit of today for Aug 2023 failed: ArithmeticError: out of cheese"
    ) as failure:
        plan(world(), {"models.today.learner": Broken(most=2500), "vendors": None})
    assert isinstance(failure.value.__cause__, ArithmeticError)


def test_a_second_run_fits_only_what_is_new(cache):
    frame = records(months=6)
    first = plan(world(frame[:2000]), {"vendors.junk": None}, cache=True)
    assert (
        plan(world(frame[:2000]), {"vendors.junk": None, "vendors.good.price.each": 9}, cache=True).fits_made
        == 0
        < first.fits_made
    )
    assert plan(world(frame[:2000]), cache=True).fits_made == 2 * 3  # alone and beside the other, in three batches
    longer = plan(world(frame), cache=True)
    assert longer.fits_made == 4 + 2 + 2  # one batch: four sets of columns, targeting's pair, and two learnt gains
    assert longer.to_dict() == plan(world(frame)).to_dict()


@pytest.mark.parametrize(("column", "value"), [("x", 40.0), ("kind", "new"), ("y", None), ("signal", 40.0)])
@pytest.mark.parametrize("row", [3, 3199])
def test_a_changed_cell_is_never_served_stale(cache, column, value, row):
    frame = records()
    plan(world(frame), {"vendors.junk": None}, cache=True)
    frame.loc[row, column] = 1 - frame.loc[row, "y"] if value is None else value
    cached, fresh = (
        plan(world(frame), {"vendors.junk": None}, cache=use).advisor.backtest.forecasts for use in (True, False)
    )
    for strategy, forecast in fresh.items():
        np.testing.assert_equal(asdict(cached[strategy]), asdict(forecast))


def test_other_settings_and_other_code_are_other_fits(cache):
    def scaled(by):
        return make_pipeline(FunctionTransformer(lambda table: table * by), Counted())

    learners = [Counted(), Counted(C=0.01), Spy(), scaled(1), scaled(0), Counted()]
    changes = {"vendors": None, "data.features": ["x"]}
    assert [
        plan(world(), changes | {"models.today.learner": learner}, cache=True).fits_made for learner in learners
    ] == [6] * 5 + [0]


def test_an_interrupted_run_resumes(cache):
    def interrupt(made, total):
        if made == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        plan(counted(), cache=True, progress=interrupt)
    assert plan(counted(), cache=True).fits_made == 24 - 10


def test_damaged_entries_are_refitted(cache):
    expected = npvs(plan(counted(), cache=True))
    empty, cut, flipped, swapped, other = (path for path, _ in cache.entries()[:5])
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:500])
    content = bytearray(flipped.read_bytes())
    content[1000] ^= 0x40
    flipped.write_bytes(content)
    swapped.write_bytes(other.read_bytes())
    again = plan(counted(), cache=True)
    assert (again.fits_made, npvs(again)) == (4, expected)


def test_two_runs_at_once_are_safe(cache):
    with ThreadPoolExecutor(2) as pool:
        one, two = pool.map(lambda _: npvs(plan(counted(), cache=True)), range(2))
    assert one == two == npvs(plan(counted()))
    assert len(cache.entries()) == 24


def test_the_cache_is_capped_and_private(cache):
    plan(counted(), cache=True)
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in (cache.folder, *cache.folder.iterdir())} == {0o700, 0o600}
    newest = cache.entries()[-1][0]
    FitCache(cache.folder, most_bytes=10_000).trim()
    assert 0 < cache.size() <= 10_000 and newest.exists()


def test_a_cache_that_cannot_be_written_stops_nothing(cache):
    cache.folder.parent.write_text("a file is in the way")
    assert npvs(plan(counted(), cache=True)) == npvs(plan(counted()))


def test_a_table_or_an_estimator_edited_in_place_is_not_served_stale():
    frame, learner = records(), Counted()
    found = plan(world(frame), {"models.today.learner": learner, "vendors": None})
    before = npvs(found)
    frame.loc[:, "x"], learner.C = 0.0, 1e-9
    assert npvs(found.what_if({"seed": 1})) == before
    assert npvs(found.what_if({"models.today.learner": learner})) != before != npvs(found.what_if({"data.file": frame}))
