"""What every buying policy promises through its one interface, and what the core allows a baseline to be."""

from dataclasses import replace

import numpy as np
import pytest
from worlds import by_hand, plan, records, world

from npvplan.advice.comparison import Comparison
from npvplan.scenario import Price

YEARS = 1 + 1 / 1.1 + 1 / 1.21


@pytest.mark.parametrize("changes", [{}, {"horizon": 15, "volume": {"start": 90, "growth": 2}}])
def test_a_runs_branches_add_up_to_its_mistakes_and_its_units(changes):
    ledger = plan(world(records(each=150)), changes | {"vendors.good.price.each": 2}).advisor.comparison.ledger
    loss, outcome = ledger.backtest.spec.loss, ledger.history.scored_outcome
    weights = np.random.default_rng(0).random(len(ledger.horizon))
    assert len({type(strategy.policy) for strategy in ledger.grid.strategies}) == 2
    for strategy in ledger.grid.strategies:
        run = ledger.run(strategy)
        branches = run.branches(weights)
        assert sum(branch.weight.sum() for branch in branches) == pytest.approx(ledger.horizon.volume @ weights)
        costs = sum(branch.weight @ loss.realised(branch.actions, outcome) for branch in branches)
        assert costs == pytest.approx(run.mistakes @ weights)
        for units in run.units.values():
            assert sum((branch.weight * branch.looked_up).sum() for branch in branches) == pytest.approx(
                units @ weights
            )


def test_a_baseline_may_buy():
    """The vendor costs 3,000 a year and 5,000 at the start, and without it the mistakes cost 8,000 a year."""
    found = plan(by_hand(), {"models.late": {"learner": "tree", "lead_time": 1}})
    backtest, by_id = found.advisor.backtest, {s.id: s for s in found.advisor.backtest.grid.strategies}
    buying = replace(backtest, grid=replace(backtest.grid, baseline=by_id["today+vendor"]))
    comparison = Comparison.of(found.scenario, buying)
    assert comparison.gain(by_id["today-retuned"], comparison.baseline)[0] == pytest.approx(5000 - 5000 * YEARS)
    assert comparison.rivals(comparison.baseline) == {}
    waiting = 8000 * (YEARS - 1) + 5000  # `late` buys nothing itself, but the baseline does while it is built
    assert comparison.npv(by_id["late"]) == pytest.approx(waiting + 3000)
    assert comparison.repriced({"vendor": Price(each=9, setup=5000)}).npv(by_id["late"]) == pytest.approx(
        waiting + 9000
    )
