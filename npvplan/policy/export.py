"""Exports a strategy's first look-up as a short rule, with its SQL and the share of the gain that it keeps."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.decision.strategies import Strategy
from npvplan.errors import UserError
from npvplan.history import draws
from npvplan.history.history import History
from npvplan.history.table import Table
from npvplan.ledger.backtest import Backtest
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.waterfalls import descent_of
from npvplan.policy.building import planned_volume
from npvplan.policy.estimator import Policy
from npvplan.policy.quoting import NoSqlError, can_be_quoted
from npvplan.policy.reading import NewRecords, RecordLayout
from npvplan.policy.rule import Clause, LookupRule
from npvplan.policy.rule_fitting import fitted_rule
from npvplan.policy.rule_tree import RuleSample
from npvplan.policy.share import FirstSteps, KeptShare
from npvplan.policy.sql import select
from npvplan.policy.sql_columns import SqlColumns
from npvplan.scenario import Formula, Scenario
from npvplan.tables import read

_MOST_RECORDS = 30_000  # that a rule is fitted on
_MOST_WORDS, _FEWEST_WITH_WORD = 12, 10  # a condition may list only a column's commonest words


@dataclass(frozen=True, eq=False)
class Export:
    """A strategy's first look-up as a rule."""

    strategy: Strategy
    rule: LookupRule
    query: str
    layout: RecordLayout
    kept: KeptShare | None  # None if the rule is exact, since the first look-up is for all the records or for none
    asked_before: tuple[str, ...]  # the incumbents whose data the records already hold
    asked_after: tuple[str, ...]  # the vendors that may follow the rule's look-up
    yes_no: frozenset[str]  # those of the rule's columns in which 1 means yes
    left_out: tuple[str, ...]  # the columns that the policy reads, and that the rule could not

    def look_up(self, records: pd.DataFrame) -> pd.Series:
        """Applies the rule to records that are read as a policy reads them. The query gives the same answers."""
        new = NewRecords(self.layout, records, ())
        scope = new.scope()
        names = {condition.column for condition in self.rule.conditions}
        columns = {n: new.feature(n) if n in self.layout.features else scope.series(Formula.naming(n)) for n in names}
        askable = {vendor: new.askable(vendor) for vendor in self.rule.vendors}
        return pd.Series(self.rule.look_up(columns, askable, len(records)), records.index, "str", "look_up")


def export_of(scenario: Scenario, backtest: Backtest, policy: Policy) -> Export:
    """Exports a policy that was fitted for one of the backtest's strategies."""
    history, strategy = backtest.history, next(s for s in backtest.grid.strategies if s.id == policy.strategy)
    sql = SqlColumns(Table(read(scenario.data.file), scenario.data, scenario.assume), history.file_columns.gap_codes)
    vendors = list(policy.vendors) or strategy.policy.lookups
    layout = RecordLayout.of(history, scenario.assume, vendors, {(None, name) for name in history.spec.features})
    for_all, left_out, kept = [vendor for vendor in vendors if vendor not in policy.thresholds], [], None
    if for_all or not vendors:
        rule, after = LookupRule(tuple(map(Clause, for_all))), vendors[1:]
    else:
        steps, names = _first_steps(scenario, backtest, strategy, policy), _columns_read(scenario, history, policy)
        left_out = [name for name in names if not sql.can_spell(name)]
        columns = {name: _scored(name, steps, scenario) for name in names if name not in left_out}
        askable = {vendor: np.isfinite(net) for vendor, net in steps.nets.items()}
        rule = fitted_rule(_earlier_sample(steps, columns, askable, scenario.seed))
        kept = steps.kept_by(rule.look_up(columns, askable, len(steps.descent.weight)))
        after = vendors[min(map(vendors.index, rule.vendors), default=len(vendors)) + 1 :]
    try:
        query = select(rule, sql, layout.vendors)
    except NoSqlError as error:
        raise UserError(
            f"{error.args[0]!r} cannot be quoted so that every database reads it alike. Change it."
        ) from None
    before = tuple(vendor for vendor in strategy.policy.lookups if vendor not in vendors)
    numbers = (one.column for one in rule.conditions if sql.table.values(one.column).dtype.kind == "f")
    yes_no = frozenset(filter(sql.is_yes_no, numbers))
    return Export(strategy, rule, query, layout, kept, before, tuple(after), yes_no, tuple(left_out))


def _first_steps(scenario: Scenario, backtest: Backtest, strategy: Strategy, policy: Policy) -> FirstSteps:
    tariffs = {vendor: Tariff(scenario.vendors[vendor].price) for vendor in policy.thresholds}
    thresholds = {vendor: np.array([threshold]) for vendor, threshold in policy.thresholds.items()}
    decisions, volume = backtest.decisions[strategy], planned_volume(scenario, backtest.history)
    return FirstSteps(decisions, descent_of(decisions, strategy, tariffs), thresholds, tariffs, volume)


def _columns_read(scenario: Scenario, history: History, policy: Policy) -> list[str]:
    """Our own columns that the policy's models and costs read. A recurring key's past outcomes are not among them."""
    formulas = [*scenario.costs.entries().values(), *(policy.layer.formulas if policy.layer else ())]
    named = (name for formula in formulas for name in formula.names if name not in scenario.assume)
    known = {*scenario.data.derive, *history.spec.formula_columns}
    names = [*policy.layout.features, *(name for name in named if name in known), *history.spec.cost_columns]
    return list(dict.fromkeys(names))


def _scored(name: str, steps: FirstSteps, scenario: Scenario) -> pd.Series:
    """A column of the scored records, as it stood before any look-up."""
    history = steps.decisions.spec.history
    if name in history.spec.features:
        return history.records.features[name].iloc[history.timeline.scored_rows]
    return history.scope(history.timeline.scored_rows, scenario.assume).series(Formula.naming(name))


def _earlier_sample(
    steps: FirstSteps, columns: dict[str, pd.Series], askable: dict[str, np.ndarray], seed: int
) -> RuleSample:
    """The records before those that are held out, with what the policy expected of them. It holds no outcome."""
    rows = np.flatnonzero(np.any(list(askable.values()), axis=0)[: steps.first_held_out])
    rows = np.sort(draws.generator(seed, "rule").permutation(rows)[:_MOST_RECORDS])
    taken = {name: column.iloc[rows] for name, column in columns.items()}
    words = {name: _common_words(column) for name, column in taken.items() if column.dtype.kind != "f"}
    net = {vendor: (np.where(askable[vendor], n, 0) * steps.descent.weight)[rows] for vendor, n in steps.nets.items()}
    return RuleSample(taken, words, net, {vendor: marks[rows] for vendor, marks in askable.items()})


def _common_words(column: pd.Series) -> list[str]:
    """The commonest words that can be quoted, each in its commonest spelling."""
    counts, spelling = Counter[str](), dict[str, str]()
    for word, count in column.value_counts().items():
        counts[spelling.setdefault(str(word).lower(), str(word))] += count
    common = (word for word, count in counts.most_common(_MOST_WORDS) if count >= _FEWEST_WITH_WORD)
    return list(filter(can_be_quoted, common))
