"""Checks for slips in the scenario that show only beside the data: costs of the wrong sign, and ambiguous names."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from npvplan.audit.findings import CheapMistake, Finding, Meaning, TwoMeanings
from npvplan.decision.loss import CostSpec
from npvplan.history.history import History
from npvplan.scenario import Formula, Scenario

_MOST_RECORDS = 5000
_FEW = 0.05  # of the records. If a mistake is the dearer for more, the costs are taken to mean what they say


def cheap_mistakes(history: History, scenario: Scenario) -> Iterator[Finding]:
    """Finds the first mistake that costs less than the right decision on average, and hardly ever costs more.

    A few such records are normal: a fraud may be smaller than the cost of reviewing it.
    """
    timeline, entries = history.timeline, scenario.costs.entries()
    step = len(timeline.period) // _MOST_RECORDS + 1
    rows = np.arange(len(history.records))[timeline.scored_rows][::step]
    scope = history.scope(rows, CostSpec.of(scenario).assume_in(timeline.period[::step]))

    @cache
    def cost(key: str) -> np.ndarray:
        return np.atleast_1d(scope.numbers(entries.get(key, Formula.of(0.0))))

    for right, wrong in scenario.costs.right_and_wrong():
        extra = cost(wrong) - cost(right)
        if extra.mean() < 0 and (extra > 0).mean() < _FEW:
            yield CheapMistake(subject=f"costs.{wrong}", right=f"costs.{right}", saving=-float(extra.mean()))
            return


def ambiguous_names(history: History, scenario: Scenario) -> Iterator[Finding]:
    """Finds each name that a formula reads in one meaning while it also has another."""
    data, scope = scenario.data, history.scope(slice(0), scenario.assume)
    columns = {_folded(header) for header in history.file_columns.headers}
    sent = (vendor.trial.sent for vendor in scenario.vendors.values() if vendor.trial and vendor.trial.sent)
    read = {name for formula in (*history.spec.formulas.values(), *sent) for name in formula.names}
    for name, formula in data.derive.items():
        read.update(used for used in formula.names if used in scenario.assume or used in scope.before(name).derive)
    for name in sorted(read):
        if name in scenario.assume and (name in data.derive or _folded(name) in columns):
            hidden = Meaning.DERIVED if name in data.derive else Meaning.COLUMN
            yield TwoMeanings(subject=name, taken=Meaning.ASSUMPTION, hidden=hidden)
        # A column that is derived from itself, such as `amount: amount / 100`, is meant to take its place.
        elif name in data.derive and _folded(name) in columns - set(map(_folded, scope.origins(name))):
            yield TwoMeanings(subject=name, taken=Meaning.DERIVED, hidden=Meaning.COLUMN)
    priced = (cost for costs in scenario.cost_blocks().values() for cost in costs.entries().values())
    if any("period" in cost.names or "period" in scope.sources(cost) for cost in priced):
        if "period" in data.derive:
            yield TwoMeanings(subject="period", taken=Meaning.BATCH, hidden=Meaning.DERIVED)
        elif "period" in columns - {_folded(data.time or "")}:
            yield TwoMeanings(subject="period", taken=Meaning.BATCH, hidden=Meaning.COLUMN)


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()
