"""Who bears the mistakes: groups of records, and other parties."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.caching import memoized
from npvplan.decision.floors import Confusion, confusion_cell
from npvplan.decision.strategies import Strategy
from npvplan.history.history import History
from npvplan.ledger.backtest import perspective_losses
from npvplan.ledger.ledger import Ledger
from npvplan.scenario import Scenario, limits

BLANK = "(blank)"
SMALL = "(small groups)"


@dataclass(frozen=True)
class Group:
    """How one strategy treats the records that share one value of a `report_by` column, over the whole plan."""

    column: str
    value: str
    strategy: str
    records: float
    misprediction: float  # the cost of its mistakes
    mistakes: float | None  # the number of wrong actions; None for a quantity
    bought: float  # the number of records looked up
    share_bought: float
    precision: float | None
    recall: float | None


def by_group(comparison: Comparison, scenario: Scenario) -> list[Group]:
    """Returns every group's figures under every strategy. Groups too small to hide a single record are pooled."""
    history, found = comparison.ledger.history, []
    for column in scenario.data.report_by:
        names = np.array([BLANK, *history.records.groups[column].array.categories, SMALL], dtype=object)
        records = np.bincount(_codes(history, column), minlength=len(names))
        pooled = np.where(records < limits.FEWEST_IN_GROUP, len(names) - 1, np.arange(len(names)))
        present = np.unique(pooled[records > 0])
        place = np.minimum(np.searchsorted(present, pooled), len(present) - 1)
        for strategy in comparison.ranking:
            found += _groups(comparison.ledger, scenario, strategy, column, names[present].tolist(), place)
    return found


@memoized
def _codes(history: History, column: str) -> np.ndarray:
    """A number for each scored record's value in a `report_by` column, which is 0 for a blank."""
    return history.records.groups[column].array.codes[history.timeline.scored_rows].astype(np.intp) + 1


def _groups(
    ledger: Ledger, scenario: Scenario, strategy: Strategy, column: str, names: list[str], place: np.ndarray
) -> list[Group]:
    """`place` gives each code's group, as an index into `names`."""
    account, size = ledger.account(strategy), len(names)
    cost, cases, bought, wrong = np.zeros((4, size))
    counts = np.zeros((size, 4))  # group x cell of the confusion matrix
    for branch in account.discounted_branches():
        cost += np.bincount(place[_codes(branch.spec.history, column)], branch.costs(), size)
    for branch in account.final_run.plan_branches():
        member, outcome = place[_codes(branch.spec.history, column)], branch.spec.history.scored_outcome
        cases += np.bincount(member, branch.weight, size)
        bought += np.bincount(member, branch.weight * branch.looked_up, size)
        if scenario.costs.has_two_classes:
            cells = member * 4 + confusion_cell(branch.actions, outcome)
            counts += np.bincount(cells, branch.weight, counts.size).reshape(-1, 4)
            wrong = counts[:, 3] + counts[:, 1]  # the false negatives and the false positives
        elif (is_mistake := branch.spec.loss.is_mistake(branch.actions, outcome)) is not None:
            wrong += np.bincount(member, branch.weight * is_mistake, size)
    # A count that is estimated from a trial can stray out of its range in a small group.
    counts, wrong, bought = np.maximum(counts, 0), np.clip(wrong, 0, cases), np.minimum(bought, cases)
    return [
        Group(
            column,
            name,
            strategy.id,
            records=float(cases[at]),
            misprediction=float(cost[at]),
            mistakes=None if scenario.costs.is_quantity else float(wrong[at]),
            bought=float(bought[at]),
            share_bought=float(bought[at] / cases[at]) if cases[at] else 0.0,
            precision=(confusion := Confusion(*counts[at].tolist())).precision,
            recall=confusion.recall,
        )
        for at, name in enumerate(names)
    ]


def perspectives(comparison: Comparison, scenario: Scenario) -> dict[str, dict[str, float]]:
    """Returns, for each other party, what each strategy's mistakes cost it, as a present value."""
    ledger = comparison.ledger
    losses = cache(lambda history: perspective_losses(scenario, history))  # a trial has its own records

    def cost(party: str, strategy: Strategy) -> float:
        branches = ledger.account(strategy).discounted_branches()
        return sum(float(branch.costs(losses(branch.spec.history)[party]).sum()) for branch in branches)

    return {party: {s.id: cost(party, s) for s in comparison.strategies} for party in scenario.perspectives}


def preferred_by(comparison: Comparison, costs: dict[str, float]) -> str:
    """Returns the eligible strategy whose mistakes cost a party the least. Of equals, it takes the cheapest for us."""
    ranked = comparison.eligible_ranking or [comparison.baseline]
    least = min(costs[strategy.id] for strategy in ranked)
    return next(strategy.id for strategy in ranked if costs[strategy.id] <= least + 1e-9 * abs(least))
