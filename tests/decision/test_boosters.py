"""LightGBM, XGBoost and CatBoost fit classes and quantities: silently, seeded, on one thread, and writing no file."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from worlds import by_hand, npvs, plan, records, world

from npvplan import UserError
from npvplan.decision import custom
from npvplan.decision.learners import Learner
from npvplan.decision.sample import Examples, Sample

SMALL = {"n_estimators": 20, "max_depth": 2, "learning_rate": 0.3}
STEMS = ["lightgbm.LGBM", "xgboost.XGB", "catboost.CatBoost"]
THREE_CLASSES = {"actions": {f"say {said}": {true: 5 * (said != true) for true in "lmh"} for said in "lmh"}}
each_booster = pytest.mark.parametrize("stem", STEMS)


@pytest.fixture(autouse=True)
def _silent_and_tidy(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    yield
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir())


def scenario(model, target="y", costs=None):
    frame = records(months=4).assign(band=lambda table: pd.qcut(table["size"], 3, labels=list("lmh")).astype(str))
    frame.loc[::15, "x"] = np.nan
    made = world(frame) | {"models": {"today": {"learner": "linear" if target == "size" else "logistic"}, "new": model}}
    made["data"]["target"], made["costs"] = target, costs or made["costs"]
    del made["vendors"]["junk"]
    return made


@each_booster
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "target", "costs", "treatment"),
    [
        ("Classifier", "y", None, "threshold"),
        ("Classifier", "y", None, "weights"),
        ("Classifier", "band", THREE_CLASSES, "none"),
        ("Regressor", "size", {"squared": 3}, "threshold"),
        ("Regressor", "size", {"over": 2, "under": 9}, "threshold"),
    ],
)
def test_a_booster_does_about_as_well_as_the_true_linear_model(stem, kind, target, costs, treatment):
    model = {"learner": stem + kind, "params": SMALL, "cost_sensitive": treatment}
    found = npvs(plan(scenario(model, target, costs), {"vendors.good.buy": "all"}))
    assert found["new+good"] == pytest.approx(found["today+good"], rel=0.15) and found["new+good"] < found["new"]


@each_booster
def test_the_seed_fixes_a_fit(stem):
    frame = records(months=2)
    sample = Sample.of(frame[["x", "signal", "noise"]])
    params = SMALL | {"subsample": 0.5} | ({"subsample_freq": 1} if stem.startswith("lightgbm") else {})
    first, again, other = (
        Learner(f"{stem}Regressor", params, 0, False, seed).fit(
            Examples(sample, frame["size"].to_numpy(), np.ones(800))
        )(sample)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@each_booster
def test_a_booster_gets_one_thread_and_the_seed_however_it_is_wrapped(stem):
    booster = custom.estimator(f"{stem}Classifier", quantity=False).set_params(**SMALL)
    before, wrapped = booster.get_params(), CalibratedClassifierCV(make_pipeline(StandardScaler(), booster), cv=2)
    inner = custom.configured(custom.estimator(wrapped, False), {}, 7).estimator[-1].get_params()
    threads, seed = ("thread_count", "random_seed") if stem.startswith("catboost") else ("n_jobs", "random_state")
    assert (inner[threads], inner[seed]) == (1, 7)
    found = npvs(plan(scenario({"learner": wrapped, "features": ["x"]}), {"vendors": None}))
    assert found["new"] == pytest.approx(found["today"], rel=0.15) and repr(booster.get_params()) == repr(before)


@pytest.mark.parametrize(
    ("path", "params"),
    [
        ("lightgbm.LGBMClassifier", {"verbosity": -1, "seed": 3, "num_threads": 1, "force_row_wise": True}),
        ("xgboost.XGBClassifier", {"random_state": 3, "n_jobs": 1}),
        ("catboost.CatBoostClassifier", {"verbose": False, "random_state": 3, "allow_writing_files": False}),
    ],
)
def test_the_users_own_settings_win_under_any_of_their_names(path, params):
    model = {"learner": path, "params": SMALL | {"subsample": 0.5} | params}
    first, other = (npvs(plan(scenario(model), {"vendors": None, "seed": seed}))["new"] for seed in (1, 2))
    assert first == other


@each_booster
def test_a_second_run_finds_the_fits_in_the_cache(stem):
    made = scenario({"learner": f"{stem}Classifier", "params": SMALL}) | {"vendors": {}}
    first, again = plan(made, cache=True), plan(made, cache=True)
    assert first.fits_made and not again.fits_made and npvs(first) == npvs(again)


@each_booster
def test_a_constant_column_gives_the_base_rate(stem):
    model = {"learner": f"{stem}Classifier", "params": SMALL}
    found = npvs(plan(by_hand(), {"models.today": model, "vendors": None}))
    assert found["today"] == found["always-flag"]


@each_booster
@pytest.mark.parametrize(
    ("kind", "target", "costs", "wanted"),
    [
        ("Regressor", "y", None, "classifier"),
        ("Ranker", "y", None, "classifier"),
        ("Classifier", "size", {"squared": 1}, "regressor"),
    ],
)
def test_the_wrong_kind_is_refused(stem, kind, target, costs, wanted):
    with pytest.raises(UserError, match=f"{kind} is not a {wanted}, as these costs need"):
        plan(scenario({"learner": stem + kind}, target, costs))
