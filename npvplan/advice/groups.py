"""Who bears the mistakes: groups of records, and other parties."""

from dataclasses import dataclass

import numpy as np

from npvplan.advice.comparison import Comparison
from npvplan.decision.floors import Confusion, confusion_cell
from npvplan.decision.loss import Loss
from npvplan.decision.strategies import Strategy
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
        labels = history.records.groups[column].array[history.timeline.scored_rows]
        names = np.array([BLANK, *labels.categories, SMALL], dtype=object)
        codes = labels.codes.astype(np.intp) + 1
        codes = np.where(np.bincount(codes)[codes] < limits.FEWEST_IN_GROUP, len(names) - 1, codes)
        present, member = np.unique(codes, return_inverse=True)
        for strategy in comparison.ranking:
            found += _groups(comparison.ledger, scenario, strategy, column, names[present].tolist(), member)
    return found


def _groups(
    ledger: Ledger, scenario: Scenario, strategy: Strategy, column: str, names: list[str], member: np.ndarray
) -> list[Group]:
    """`member` gives each scored record's group, as an index into `names`."""
    account, loss, outcome = ledger.account(strategy), ledger.backtest.spec.loss, ledger.history.scored_outcome
    cost, cases, bought, wrong = np.zeros((4, len(names)))
    counts = np.zeros((len(names), 4))  # group x cell of the confusion matrix
    for branch in account.discounted_branches():
        cost += np.bincount(member, branch.weight * loss.realised(branch.actions, outcome))
    for branch in account.final_run.plan_branches():
        cases += np.bincount(member, branch.weight)
        bought += np.bincount(member, branch.weight * branch.looked_up)
        if scenario.costs.has_two_classes:
            cells = member * 4 + confusion_cell(branch.actions, outcome)
            counts += np.bincount(cells, branch.weight, counts.size).reshape(-1, 4)
            wrong = counts[:, 3] + counts[:, 1]  # the false negatives and the false positives
        elif (is_mistake := loss.is_mistake(branch.actions, outcome)) is not None:
            wrong += np.bincount(member, branch.weight * is_mistake)
    return [
        Group(
            column,
            name,
            strategy.id,
            records=float(cases[at]),
            misprediction=float(cost[at]),
            mistakes=None if loss.is_quantity else float(wrong[at]),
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

    def cost(loss: Loss, strategy: Strategy) -> float:
        branches, outcome = ledger.account(strategy).discounted_branches(), ledger.history.scored_outcome
        return sum(float(branch.weight @ loss.realised(branch.actions, outcome)) for branch in branches)

    return {
        party: {strategy.id: cost(loss, strategy) for strategy in comparison.strategies}
        for party, loss in perspective_losses(scenario, ledger.history).items()
    }


def preferred_by(comparison: Comparison, costs: dict[str, float]) -> str:
    """Returns the eligible strategy whose mistakes cost a party the least. Of equals, it takes the cheapest for us."""
    ranked = comparison.eligible_ranking or [comparison.baseline]
    least = min(costs[strategy.id] for strategy in ranked)
    return next(strategy.id for strategy in ranked if costs[strategy.id] <= least + 1e-9 * abs(least))
