"""A grid with too many fits is refused before any is described, and many classes do not multiply the work on costs."""

import numpy as np
import pandas as pd
import pytest
from worlds import plan, records, world

from npvplan import UserError
from npvplan.decision.loss import loss_of
from npvplan.history.formulas import Scope
from npvplan.replay.planner import FitPlanner
from npvplan.scenario import Costs, limits


@pytest.mark.parametrize("setting", [lambda n: {"params": {"max_depth": n}}, lambda n: {"window": n}])
def test_a_grid_past_the_limit_is_refused_before_any_fit_is_planned(monkeypatch, setting):
    monkeypatch.delattr(FitPlanner, "task")
    frame = records(months=6, each=505).assign(when=pd.date_range("2020-01-01", periods=1010).repeat(3))
    models = {f"m{n}": {"learner": "tree", **setting(n)} for n in range(1, 102)}
    with pytest.raises(UserError, match="101,000 fits are more than the limit of 100,000"):
        plan(world(frame) | {"models": models, "vendors": {}}, {"data.period": "day", "data.warm_up": 10})


def test_shared_and_skipped_fits_are_not_counted(monkeypatch):
    """`today` and its retuned rival share 6 fits, and `slow` is fitted twice."""
    changes = {"models.slow": {"learner": "tree", "retrain_every": 3}, "vendors": None}
    monkeypatch.setattr(limits, "FITS", 8)
    assert plan(world(), changes).fits_made == 8
    monkeypatch.setattr(limits, "FITS", 7)
    with pytest.raises(UserError, match="8 fits are more than the limit of 7"):
        plan(world(), changes)


def test_the_costs_of_many_classes_read_a_column_once():
    def column(name):
        reads.append(name)
        return pd.Series([1.0, 10.0])

    reads, classes = [], np.arange(30)
    actions = {f"a{i}": {f"c{j}": f"{i - j} * amount" if i > j else 2 * (j - i) for j in range(30)} for i in range(30)}
    table = loss_of(Costs(actions=actions), Scope(column, 2, {}, {})).table
    over = classes[:, None] - classes
    assert np.array_equal(table, [np.where(over > 0, over * amount, -2 * over) for amount in (1, 10)])
    assert reads == ["amount"]
