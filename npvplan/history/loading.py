"""From a scenario's files to its history."""

from dataclasses import replace

import numpy as np

from npvplan.errors import UserError, UserErrors, collecting
from npvplan.history.deliveries import deliver
from npvplan.history.hindsight import hindsight
from npvplan.history.history import FileFacts, History, LeftOut
from npvplan.history.lookups import look_up
from npvplan.history.outcomes import class_words
from npvplan.history.pool import Pool, vendor_rows, with_gaps, with_played_rows
from npvplan.history.records import Records, in_order, read_records
from npvplan.history.table import Table
from npvplan.history.timeline import Timeline, lay_out, warm_up_of
from npvplan.scenario import Purchase, Scenario, limits
from npvplan.tables import Sheet, read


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
    pool = with_gaps(scenario, Pool(ours, batch, ours.features))
    left_out = replace(left_out, real_gaps=len(ours) - len(pool.batch))
    pool, own = with_played_rows(scenario, pool)
    left_out = replace(left_out, played_rows=len(pool.batch) - own)
    errors: list[UserError] = []
    for name, vendor in scenario.vendors.items():
        if vendor.sells == "rows" and vendor.file:
            with collecting(errors, f"vendors.{name}.file"):
                table = Table(sheets[f"vendors.{name}"], scenario)
                pool.add([name], theirs := vendor_rows(table, ours, calendar, f"vendors.{name}.file"))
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
