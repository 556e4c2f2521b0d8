"""What every buying policy promises through its one interface, and what the core allows a baseline to be."""

from dataclasses import replace

import numpy as np
import pytest
from worlds import by_hand, plan, records, world

from npvplan.advice.comparison import Comparison
from npvplan.scenario import Price
from npvplan.scenario.price import FEES, Due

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


@pytest.mark.parametrize("fee", FEES)
def test_each_fee_is_charged_when_it_is_due_and_waived_in_the_vendors_worth(fee):
    found = plan(by_hand(), {"vendors.vendor.price": {fee: 100, "lead_time": 1}, "vendors.vendor.buy": "all"})
    ledger, by_id = found.advisor.comparison.ledger, {s.id: s for s in found.advisor.backtest.grid.strategies}
    account = ledger.account_of([(0, by_id["today"]), (1, by_id["today+vendor"]), (2, by_id["today"])])
    period = {Due.ON_SIGNING: 0, Due.ON_LEAVING: 2}.get(FEES[fee], 1)
    assert account.data.total.tolist() == [100 * (at == period) for at in range(3)]
    assert found.result.vendors["vendor"].worth == pytest.approx(8000 * (YEARS - 1))
