"""Who bears the mistakes: groups of records, and other parties."""

from typing import cast

import numpy as np

from npvplan.advice.result import Group
from npvplan.advice.standing import Standing
from npvplan.decision.floors import Confusion, confusion_cell
from npvplan.decision.loss import ClassLoss
from npvplan.ledger import records
from npvplan.ledger.book import Ledger
from npvplan.scenario import Strategy, limits

BLANK = "(blank)"
SMALL = "(small groups)"


def groups(standing: Standing) -> list[Group]:
    history, found = standing.ledger.board.history, []
    for column in standing.ledger.scenario.data.report_by:
        labels = history.records.groups[column].array[history.timeline.scored_rows]
        names = np.array([BLANK, *labels.categories, SMALL], dtype=object)
        codes = labels.codes.astype(np.intp) + 1
        codes = np.where(np.bincount(codes)[codes] < limits.FEWEST_IN_GROUP, len(names) - 1, codes)
        present, member = np.unique(codes, return_inverse=True)
        for strategy in standing.ranking:
            found += _groups(standing.ledger, strategy, column, names[present].tolist(), member)
    return found


def _groups(ledger: Ledger, strategy: Strategy, column: str, names: list[str], member: np.ndarray) -> list[Group]:
    history, loss, costs = ledger.board.history, ledger.board.loss, ledger.scenario.costs
    outcome, rows = history.scored_outcome, history.timeline.scored_rows
    asks = np.zeros(len(member), dtype=bool)
    for vendor in strategy.vendors & set(history.lookups):
        asks |= history.lookups[vendor].asks[rows]
    cost, cases, bought, wrong = np.zeros((4, len(names)))
    counts = np.zeros((len(names), 4))
    for part in records.present_exposures(ledger, ledger.account(strategy)):
        cost += np.bincount(member, part.weight * loss.of(part.actions, outcome))
    for part in records.own_exposures(ledger, strategy):
        cases += np.bincount(member, part.weight)
        bought += np.bincount(member, part.weight * (part.looked_up if strategy.targeted else asks))
        if costs.form == "two_classes":
            counts += np.bincount(member * 4 + confusion_cell(part.actions, outcome), part.weight, counts.size).reshape(
                -1, 4
            )
            wrong = counts[:, 1] + counts[:, 2]
        elif costs.form == "actions":
            least = loss.of(cast(ClassLoss, loss).right(outcome), outcome)
            wrong += np.bincount(member, part.weight * (loss.of(part.actions, outcome) > least))
    return [
        Group(
            column,
            name,
            strategy.id,
            records=float(cases[at]),
            misprediction=float(cost[at]),
            mistakes=None if costs.is_quantity else float(wrong[at]),
            bought=float(bought[at]),
            share_bought=float(bought[at] / cases[at]) if cases[at] else 0.0,
            precision=(confusion := Confusion(*counts[at].tolist())).precision,
            recall=confusion.recall,
        )
        for at, name in enumerate(names)
    ]


def perspectives(standing: Standing) -> dict[str, dict[str, float]]:
    ledger, outcome = standing.ledger, standing.ledger.board.history.scored_outcome
    losses = {
        name: ledger.board.loss_by(costs, f"perspectives.{name}")
        for name, costs in ledger.scenario.perspectives.items()
    }
    return {
        name: {
            strategy.id: sum(
                float(part.weight @ loss.of(part.actions, outcome))
                for part in records.present_exposures(ledger, ledger.account(strategy))
            )
            for strategy in standing.strategies
        }
        for name, loss in losses.items()
    }


def favourite(standing: Standing, costs: dict[str, float]) -> str:
    """The eligible strategy whose mistakes cost a party the least. We pay the bills, so of equals, our cheapest."""
    ranked = [strategy for strategy in standing.ranking if standing.allows(strategy)] or [standing.baseline]
    least = min(costs[strategy.id] for strategy in ranked)
    return next(strategy.id for strategy in ranked if costs[strategy.id] <= least + 1e-9 * abs(least))
