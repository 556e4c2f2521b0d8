"""Reads a scenario's files, checks them against it, and builds its history."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from npvplan.errors import UserError, UserErrors, collecting
from npvplan.history import sent
from npvplan.history.columns import SourceColumns
from npvplan.history.deliveries import deliver
from npvplan.history.flow import Flow, flow_of
from npvplan.history.history import FileFacts, History, LeftOut
from npvplan.history.keys import recurring_keys
from npvplan.history.lookups import look_up
from npvplan.history.order import in_replay_order
from npvplan.history.records import Records, in_order, read_records
from npvplan.history.resold import is_ours
from npvplan.history.simulation import RecordPool, with_simulated_gaps, with_simulated_rows
from npvplan.history.spec import HistorySpec
from npvplan.history.table import Table
from npvplan.history.timeline import Calendar, Timeline, check_warm_up, split_into_batches, warm_up_of
from npvplan.scenario import limits
from npvplan.tables import Sheet, read

Sheets = dict[str | None, Sheet]  # ours under None, and each vendor's under its name


def load(spec: HistorySpec) -> History:
    """Builds the history, or raises all the mistakes that can be found together."""
    errors: list[UserError] = []
    sheets, lists = _read_files(spec, errors), _read_trial_lists(spec, errors)
    if None in sheets:
        with collecting(errors, "data"):
            table = Table(sheets[None], spec.data, spec.assume, is_history=True)
            everything, words = _our_records(table, spec, lists), spec.target.class_words(table)
    errors += _missing_vendor_columns(spec, sheets)
    if errors:
        raise UserErrors(errors)
    roles = {owner or "data": sheet for owner, sheet in sheets.items()} | {f"sent to {v}": s for v, s in lists.items()}
    files = tuple(FileFacts(role, sheet.name, len(sheet), sheet.fingerprint) for role, sheet in roles.items())
    columns = SourceColumns.of(table, everything, spec, sheets)
    del sheets[None], table, roles  # this and the next `del` keep the peak of memory down
    ours = in_order(columns.with_gaps(everything), list(spec.features))
    if not len(ours):
        raise UserError(f"no record has an outcome in {spec.data.target!r}. Check the file.", "data.target")
    ours = in_replay_order(ours, spec)
    calendar, batch = split_into_batches(ours, spec.data)
    flow = flow_of(everything, ours, batch, calendar, spec.data)
    del everything
    ours = ours.take(finished := np.flatnonzero(batch < flow.batches))
    return _history(
        spec, RecordPool(ours, batch[finished], ours.features), calendar, flow, sheets, files, words, columns
    )


def _history(
    spec: HistorySpec,
    pool: RecordPool,
    calendar: Calendar,
    flow: Flow,
    sheets: Sheets,
    files: tuple[FileFacts, ...],
    words: dict[str, int],
    columns: SourceColumns,
) -> History:
    ours, count, pool = pool.records, flow.batches, with_simulated_gaps(spec, pool)
    left_out = LeftOut(real_gaps=len(ours) - len(pool.batch))
    pool, own = with_simulated_rows(spec, pool)
    left_out = replace(left_out, simulated_rows=len(pool.batch) - own)
    errors: list[UserError] = []
    for name, vendor in spec.vendors.items():
        if vendor.sells == "rows" and vendor.file:
            with collecting(errors, f"vendors.{name}.file"):
                theirs = _vendor_rows(sheets[name], spec, ours, calendar)
                resold = is_ours(theirs.records, ours, spec)
                pool.add([name], theirs.take(np.flatnonzero(~resold)))
                left_out.blank_rows[name] = len(sheets[name]) - len(theirs.batch)
                left_out.resold_rows[name] = int(resold.sum())
    known = pool.batch if pool.records.known is None else calendar.batch_of(pool.records.known)
    usable_from = np.maximum(known, pool.batch) + 1
    timeline = Timeline(calendar, pool.batch, usable_from, own, count, warm_up_of(spec.data, count))
    lookups = {}
    for name, vendor in spec.vendors.items():
        if vendor.sells != "rows":
            with collecting(errors, f"vendors.{name}"):
                lookups[name] = look_up(name, spec, pool.records, timeline, sheets.get(name), pool.truth)
    if flow.unfinished:  # a trial of those batches alone would seem to have the wrong keys
        note = f"The records from {calendar.name(count)} on do not count, since their outcomes are not all in."
        errors = [UserError(f"{e} {note}", e.key) if str(e.key).endswith((".match", ".trial")) else e for e in errors]
    with collecting(errors, "data.warm_up"):
        check_warm_up(timeline)
    if errors:
        raise UserErrors(errors)
    deliveries = {
        (name, amount): deliver(
            stock, amount, spec.vendors[name].delivery == "dump", timeline, pool.records.weight, spec.seed
        )
        for name, stock in pool.stocks.items()
        for amount in spec.vendors[name].amounts
    }
    keys = recurring_keys(spec, pool.records, timeline, lookups)
    return History(spec, pool.records, timeline, flow, lookups, deliveries, files, left_out, words, keys, columns)


def _read_like_ours(sheet: Sheet, spec: HistorySpec, ours: Records) -> Records:
    """Reads a file of records like ours. Its mistakes are the file's, so they name no key of the `data` block."""
    try:
        return read_records(Table(sheet, spec.data, spec.assume), spec, ours)
    except UserError as failure:
        raise UserErrors(UserError(str(error)) for error in failure.each()) from None


def _vendor_rows(sheet: Sheet, spec: HistorySpec, ours: Records, calendar: Calendar) -> RecordPool:
    records = in_order(_read_like_ours(sheet, spec, ours), list(spec.features))
    batch = np.full(len(records), -1) if records.time is None else calendar.batch_of(records.time)
    return RecordPool(records, batch, records.features)


def _read_files(spec: HistorySpec, errors: list[UserError]) -> Sheets:
    sheets = {}
    for owner, file in spec.files.items():
        with collecting(errors, "data.file" if owner is None else f"vendors.{owner}.file"):
            sheets[owner] = read(file)
    return sheets


def _read_trial_lists(spec: HistorySpec, errors: list[UserError]) -> dict[str, Sheet]:
    lists = {}
    for name, vendor in spec.vendors.items():
        if vendor.trial and vendor.trial.file:
            with collecting(errors, f"vendors.{name}.trial.file"):
                lists[name] = read(vendor.trial.file)
    return lists


def _sent(table: Table, spec: HistorySpec, lists: dict[str, Sheet], errors: list[UserError]) -> dict[str, np.ndarray]:
    marks = {}
    for name, vendor in spec.vendors.items():
        if vendor.trial and vendor.trial.sent:
            with collecting(errors, f"vendors.{name}.trial.sent"):
                marks[name] = sent.by_formula(table, vendor.trial.sent)
        elif name in lists:
            with collecting(errors, f"vendors.{name}.trial.file"):
                marks[name] = sent.by_list(table, vendor, lists[name])
    return marks


def _our_records(table: Table, spec: HistorySpec, lists: dict[str, Sheet]) -> Records:
    errors: list[UserError] = []
    for name in spec.data.derive:
        with collecting(errors, f"data.derive.{name}"):
            table.values(name)
    for name, key in spec.fed.items():
        with collecting(errors, key):
            table.values(name)
    errors += _target_leaks(table, spec)
    marks = _sent(table, spec, lists, errors)
    scope = replace(table.scope, assume={"period": 0.0, **spec.assume})
    for key, formula in spec.formulas.items():
        with collecting(errors, key):
            if all(name in scope.assume or table.has(name) for name in formula.names):
                scope.value(formula)
    with collecting(errors, "data"):
        records = read_records(table, spec)
        for name, groups in records.groups.items():
            large = int((groups.value_counts() >= limits.FEWEST_IN_GROUP).sum())
            limits.at_most(large, limits.GROUPS, f"groups of {name!r}", "Make bands with `derive`.", "data.report_by")
    if errors:
        raise UserErrors(errors)
    return replace(records, sent=pd.DataFrame(marks, index=records.sent.index))


def _target_leaks(table: Table, spec: HistorySpec) -> Iterator[UserError]:
    """Refuses features and costs that read the outcome itself. Costs count because they steer each decision."""
    target, behind_target = spec.data.target, spec.origins(spec.data.target)
    for name, key in spec.features.items():
        if name == target or (target not in spec.data.derive and spec.origins(name) & behind_target):
            yield UserError(f"{name!r} is the target, or is derived from it, so no model may see it. Remove it.", key)
    unknown = behind_target.difference(*map(spec.origins, spec.features))
    for key, cost in spec.costs.items():
        for name in table.scope.sources(cost):
            if name.strip().casefold() in unknown and name not in spec.assume:
                yield UserError(
                    f"this cost reads {name!r}, from which the outcome comes, so each decision would be made with "
                    "hindsight. Use what is known beforehand, such as an average, or price it under `perspectives`. "
                    "If it is known beforehand, list it in `data.features`.",
                    key,
                )


def _missing_vendor_columns(spec: HistorySpec, sheets: Sheets) -> list[UserError]:
    errors: list[UserError] = []
    for name, vendor in spec.vendors.items():
        if (sheet := sheets.get(name)) is None:
            continue
        named = {"match": vendor.match.values(), "columns": vendor.columns, "known_at": filter(None, [vendor.known_at])}
        for key, columns in named.items():
            for column in columns:
                with collecting(errors, f"vendors.{name}.{key}"):
                    sheet.header(column)
    return errors
