"""From a scenario's files to its history."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from npvplan.data import draws
from npvplan.data.deliveries import deliver
from npvplan.data.formulas import Scope
from npvplan.data.gaps import imitate_gaps
from npvplan.data.hindsight import hindsight
from npvplan.data.history import FileFacts, History, LeftOut
from npvplan.data.lookups import look_up
from npvplan.data.outcomes import class_words
from npvplan.data.reading import Sheet, read
from npvplan.data.records import Needs, Records, in_order, read_records, stacked
from npvplan.data.table import Table
from npvplan.data.timeline import Calendar, Timeline, lay_out, warm_up_of
from npvplan.errors import UserError, UserErrors, at_key, collecting
from npvplan.scenario import Purchase, Scenario, limits


@dataclass
class _Pool:
    """Our records, and the vendors' rows as they are added below."""

    records: Records
    batch: np.ndarray
    truth: pd.DataFrame  # the features before gaps were made in them
    stocks: dict[str, np.ndarray] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "_Pool":
        return _Pool(self.records.take(rows), self.batch[rows], self.truth.take(rows).reset_index(drop=True))

    def add(self, vendors: list[str], other: "_Pool") -> None:
        self.stocks |= dict.fromkeys(vendors, np.arange(len(other.batch)) + len(self.batch))
        self.records, self.truth = self.records.followed_by(other.records), stacked(self.truth, other.truth)
        self.batch = np.concatenate([self.batch, other.batch])


def load(scenario: Scenario) -> History:
    errors: list[UserError] = []
    sheets = _read_files(scenario, errors)
    if "data" in sheets:
        with collecting(errors, "data"):
            table = Table(sheets["data"], scenario, is_history=True)
            everything, words = _our_records(table), class_words(table)
    errors += _vendor_columns(scenario, sheets)
    if errors:
        raise UserErrors(errors)
    files = tuple(
        FileFacts(key.removeprefix("vendors."), sheet.name, len(sheet), sheet.fingerprint)
        for key, sheet in sheets.items()
    )
    del sheets["data"], table
    ours = in_order(everything, scenario)
    if not len(ours):
        raise UserError(f"no record has an outcome in {scenario.data.target!r}. Check the file.", "data.target")
    left_out = LeftOut(blank_outcomes=int(np.isnan(everything.outcome).sum()))
    del everything
    return _history(scenario, ours, sheets, files, left_out, words)


def _history(
    scenario: Scenario,
    ours: Records,
    sheets: dict[str, Sheet],
    files: tuple[FileFacts, ...],
    left_out: LeftOut,
    words: dict[str, int],
) -> History:
    calendar, batch = lay_out(ours, scenario)
    count = int(batch[-1]) + 1
    pool = _with_gaps(scenario, _Pool(ours, batch, ours.features))
    left_out = replace(left_out, real_gaps=len(ours) - len(pool.batch))
    pool, own = _with_played_rows(scenario, pool)
    left_out = replace(left_out, played_rows=len(pool.batch) - own)
    errors: list[UserError] = []
    for name, vendor in scenario.vendors.items():
        if vendor.sells == "rows" and vendor.file:
            with collecting(errors, f"vendors.{name}.file"):
                table = Table(sheets[f"vendors.{name}"], scenario)
                pool.add([name], theirs := _vendor_rows(table, ours, calendar, f"vendors.{name}.file"))
                left_out.blank_rows[name] = len(table.sheet) - len(theirs.batch)
    lookups = {}
    for name, vendor in scenario.vendors.items():
        if vendor.sells != "rows":
            with collecting(errors, f"vendors.{name}"):
                lookups[name] = look_up(name, scenario, pool.records, sheets.get(f"vendors.{name}"), pool.truth)
    if errors:
        raise UserErrors(errors)
    known = pool.batch if pool.records.known is None else calendar.batch_of(pool.records.known)
    timeline = Timeline(
        calendar, pool.batch, np.maximum(known, pool.batch) + 1, own, count, warm_up_of(scenario, count)
    )
    if own - timeline.first_scored < 2:
        raise UserError("too few records are left to score after the warm-up. Use a smaller one.", "data.warm_up")
    deliveries = {
        Purchase(name, amount): deliver(
            stock, amount, scenario.vendors[name].delivery == "dump", timeline, pool.records.weight, scenario.seed
        )
        for name, stock in pool.stocks.items()
        for amount in scenario.vendors[name].amounts
    }
    return History(
        pool.records, timeline, lookups, deliveries, files, left_out, words, scenario.data.together, scenario.seed
    )


def _read_files(scenario: Scenario, errors: list[UserError]) -> dict[str, Sheet]:
    sheets = {}
    for key, file in scenario.files().items():
        with collecting(errors, f"{key}.file"):
            sheets[key] = read(file)
    return sheets


def _our_records(table: Table) -> Records:
    errors: list[UserError] = []
    for name in table.scenario.data.derive:
        with collecting(errors, f"data.derive.{name}"):
            table.values(name)
    errors += hindsight(table)
    scope = replace(table.scope, assume={"period": 0.0, **table.scenario.assume})
    for key, formula in table.scenario.formulas().items():
        with collecting(errors, key):
            if all(name in scope.assume or table.has(name) for name in formula.names):
                scope.value(formula)
    with collecting(errors, "data"):
        records = read_records(table)
        for name, groups in records.groups.items():
            large = int((groups.value_counts() >= limits.FEWEST_IN_GROUP).sum())
            limits.at_most(large, limits.GROUPS, f"groups of {name!r}", "Make bands with `derive`.", "data.report_by")
    if errors:
        raise UserErrors(errors)
    return records


def _vendor_columns(scenario: Scenario, sheets: dict[str, Sheet]) -> list[UserError]:
    errors: list[UserError] = []
    for name, vendor in scenario.vendors.items():
        if (sheet := sheets.get(f"vendors.{name}")) is None:
            continue
        named = {"match": vendor.match.values(), "columns": vendor.columns, "known_at": filter(None, [vendor.known_at])}
        for key, columns in named.items():
            for column in columns:
                with collecting(errors, f"vendors.{name}.{key}"):
                    sheet.header(column)
    return errors


def _with_gaps(scenario: Scenario, pool: _Pool) -> _Pool:
    played = {name: v for name, v in scenario.vendors.items() if v.sells == "missing_values" and not v.file}
    if not played:
        return pool
    columns = list(dict.fromkeys(column for vendor in played.values() for column in vendor.columns))
    with at_key(f"vendors.{next(iter(played))}.columns"):
        return _Pool(*imitate_gaps(pool.records, pool.batch, columns, scenario.seed))


def _with_played_rows(scenario: Scenario, pool: _Pool) -> tuple[_Pool, int]:
    """Sets a random half of our records aside for the vendors of rows that have no file. Also gives how many stay."""
    played = [name for name, vendor in scenario.vendors.items() if vendor.sells == "rows" and not vendor.file]
    if not played:
        return pool, len(pool.batch)
    group = np.arange(len(pool.batch))
    if scenario.data.together:
        group = pd.factorize(pool.records.keys[scenario.data.together], use_na_sentinel=False)[0]
    # Of each two neighbours one goes, which halves every batch and lets no later record have a say.
    theirs = (draws.uniform(scenario.seed, "half", len(group))[group // 2] < 0.5) == (group % 2 == 0)
    ours = pool.take(np.flatnonzero(~theirs))
    own = len(ours.batch)
    ours.add(played, pool.take(np.flatnonzero(theirs)))
    return ours, own


def _vendor_rows(table: Table, ours: Records, calendar: Calendar, key: str) -> _Pool:
    try:
        records = in_order(read_records(table, ours), table.scenario)
    except UserError as failure:
        raise UserErrors(UserError(str(error), key) for error in failure.each()) from None
    batch = np.full(len(records), -1) if records.time is None else calendar.batch_of(records.time)
    return _Pool(records, batch, records.features)


def signature(scenario: Scenario) -> object:
    """Equal for two scenarios only if they load the same history from the same files."""
    scope = Scope(pd.Series, 0, scenario.data.derive, scenario.assume)
    needs, data = Needs.of(scenario, scope.sources), scenario.data
    read_by = [*needs.features, *needs.on_sale, *needs.keys, *data.report_by, data.target, data.weight, data.time]
    derived = [source for name in read_by if name in data.derive for source in scope.sources(data.derive[name])]
    return (
        data.model_dump(exclude={"derive", "unit"}),
        data.derive,
        [list(part) for part in (needs.features, needs.on_sale, needs.facts, needs.keys)],
        {name: value for name, value in scenario.assume.items() if name in derived},
        [(name, vendor.model_dump(exclude={"price", "buy", "enabled"})) for name, vendor in scenario.vendors.items()],
        [id(file.frame) for file in scenario.files().values()],
        [scope.sources(cost) for cost in scenario.costs.entries().values() if cost.names],
        scenario.costs.is_quantity,
        scenario.costs.classes,
        scenario.seed,
    )
