"""Boosting passes over a column that is almost all blank, whichever of its rows a fit or its bins are given."""

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits
from worlds import npvs, plan, records, world

from npvplan.decision import boosting
from npvplan.decision.learners import Learner
from npvplan.decision.sample import Examples, Sample


@pytest.fixture(autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


@pytest.mark.parametrize("filled", [[3], [3, 500]])
@pytest.mark.parametrize(
    "model",
    [
        {"cost_sensitive": "metacost"},
        {"cost_sensitive": "metacost", "params": {"max_iter": 10}},
        {"params": {"early_stopping": True, "validation_fraction": 0.5, "min_samples_leaf": 1, "max_iter": 10}},
    ],
)
def test_one_or_two_filled_cells_do_not_stop_the_run(model, filled):
    frame = records(months=3).assign(rare=lambda table: table["noise"].where(table.index.isin(filled)))
    changes = {"models.today": {"learner": "boosting", **model}, "data.features": ["x", "rare"], "vendors": None}
    costs = npvs(plan(world(frame), changes))
    assert costs["today"] < costs["always-pass"]


@pytest.mark.parametrize(("filled", "weight"), [(1, 1.0), (500, 1e-9)])
def test_the_sample_that_the_bins_come_from_may_hold_none(filled, weight):
    count = 210_000
    x, is_filled = np.arange(count) % 2.0, np.arange(count) < filled
    rare = {f"rare {shift}": np.roll(np.where(is_filled, 1.0, np.nan), shift) for shift in range(5)}
    sample = Sample.of(pd.DataFrame({"x": x, **rare}))
    weights = np.where(np.arange(count) < 600, weight, 1.0)
    learner = Learner("boosting", {"max_iter": 2, "learning_rate": 1.0, "max_features": 1.0}, 0, False, 0)
    assert learner.fit(Examples(sample, x, weights))(sample)[:2, 0] == pytest.approx([0, 1], abs=1e-3)


def test_ignoring_such_a_column_changes_no_prediction(monkeypatch):
    frame = records(months=2).assign(rare=lambda table: table["size"].where(table.index < 8))
    sample = Sample.of(frame[["x", "rare", "signal"]])
    examples, learner = Examples(sample, frame["size"].to_numpy(), np.ones(800)), Learner("boosting", {}, 0, False, 0)
    ignored = learner.fit(examples)(sample)
    monkeypatch.setattr(boosting, "without_sparse_columns", lambda booster, inputs, weight: inputs)
    assert np.array_equal(ignored, learner.fit(examples)(sample))
