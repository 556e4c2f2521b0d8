"""Labelled records, ours or a vendor's, in the order in which they happened."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from npvplan.errors import UserError, UserErrors, collecting
from npvplan.history.spec import HistorySpec
from npvplan.history.table import Table, in_our_zone, read_like


@dataclass(frozen=True)
class Records:
    """The columns that a scenario uses, sorted by what they are for. Every part has one row for each record."""

    features: pd.DataFrame  # what models may see, and our columns that a simulated vendor sells
    formula_inputs: pd.DataFrame  # the file's columns that costs and rules read
    keys: pd.DataFrame  # what joins, `id` and `together` read
    groups: pd.DataFrame  # `report_by`
    sent: pd.DataFrame  # by vendor whose trial lists its records: each one's chance of being picked, or 0 if unsent
    outcome: np.ndarray
    weight: np.ndarray
    time: pd.Series | None
    known: pd.Series | None  # when the outcome became known
    row: np.ndarray  # in the file

    def __len__(self) -> int:
        return len(self.row)

    def take(self, rows: np.ndarray) -> "Records":
        """Returns the given rows, in the given order."""

        def taken(part: Any) -> Any:
            is_pandas = isinstance(part, pd.Series | pd.DataFrame)
            return part.take(rows).reset_index(drop=True) if is_pandas else None if part is None else part[rows]

        if len(rows) == len(self) and (rows[1:] > rows[:-1]).all():
            return self
        return Records(*(taken(getattr(self, part.name)) for part in fields(self)))

    def followed_by(self, other: "Records") -> "Records":
        """Returns these records with the others below them."""
        return Records(*(stacked(getattr(self, part.name), getattr(other, part.name)) for part in fields(self)))


def stacked(first: Any, second: Any) -> Any:
    """Puts one array, column or table below another. A column that the second table lacks is blank there."""
    if isinstance(first, pd.DataFrame):
        below = {name: second[name] if name in second else first[name][:0].reindex(second.index) for name in first}
        columns = {name: stacked(first[name], below[name]) for name in first}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(first) + len(second)))
    if isinstance(first, pd.Series) and isinstance(first.dtype, pd.CategoricalDtype):
        parts = [part.cat.rename_categories(part.cat.categories.astype("str")) for part in (first, second)]
        return pd.Series(union_categoricals(parts, sort_categories=True), name=first.name)
    if isinstance(first, pd.Series):
        return pd.concat([first, second], ignore_index=True)
    return None if first is None else np.concatenate([first, second])


def read_records(table: Table, spec: HistorySpec, ours: Records | None = None) -> Records:
    """Reads every row of a file, in file order, and reports all its mistakes at once.

    For a vendor's rows, `ours` gives the columns' types.
    """
    data, size, errors = spec.data, len(table.sheet), list[UserError]()

    def frame(names: dict[str, str], read: Callable[[str], pd.Series], optional: bool = False) -> pd.DataFrame:
        columns = {}
        for name, key in names.items():
            with collecting(errors, key):
                if not (optional and ours and not table.has(name)):
                    columns[name] = read(name)
        return pd.DataFrame(columns, index=pd.RangeIndex(size), copy=False)

    def feature(name: str) -> pd.Series:
        return read_like(ours.features[name], table, name) if ours else table.values(name)

    def formula_input(name: str) -> pd.Series:
        return read_like(ours.formula_inputs[name], table.sheet, name) if ours else table.raw(name)

    features = frame(spec.features, feature).join(frame(spec.columns_on_sale, feature, optional=True))
    formula_inputs = frame(spec.formula_columns, formula_input, optional=True)
    keys = frame(spec.key_columns, table.keys, optional=True)
    groups = frame(dict.fromkeys(data.report_by, "data.report_by"), table.labels, optional=True)
    outcome, weight = np.full(size, np.nan), np.ones(size)
    time = known = None
    with collecting(errors, "data.target"):
        outcome = spec.target.read(table)
    with collecting(errors, "data.weight"):
        weight = _weights(table, outcome) if data.weight and (not ours or table.has(data.weight)) else weight
    with collecting(errors, "data.time"):
        time = _times(table, data.time, outcome, ours.time if ours else None) if data.time else None
    with collecting(errors, "data.known_at"):
        known = _known(table, time, outcome)
    if errors:
        raise UserErrors(errors)
    sent, rows = pd.DataFrame(index=pd.RangeIndex(size)), np.asarray(table.sheet.rows)
    return Records(features, formula_inputs, keys, groups, sent, outcome, weight, time, known, rows)


def _weights(table: Table, outcome: np.ndarray) -> np.ndarray:
    weight = table.numbers(name := str(table.data.weight)).to_numpy()
    _refuse(table, ~(weight >= 0) & ~np.isnan(outcome), f"the weight {name!r} is blank or negative. Mend it.")
    return weight


def _times(table: Table, name: str, outcome: np.ndarray, ours: pd.Series | None) -> pd.Series:
    times = table.times(name)
    _refuse(
        table, times.isna().to_numpy() & ~np.isnan(outcome), f"{name!r} is blank. Give it a time, or remove the row."
    )
    return times if ours is None else in_our_zone(ours, times, name)


def _known(table: Table, time: pd.Series | None, outcome: np.ndarray) -> pd.Series | None:
    """When each outcome became known, which is never before the record was decided."""
    data = table.data
    if time is None:
        if data.known_at:
            table.times(data.known_at)
        return None
    if data.known_at:
        known = _times(table, data.known_at, outcome, time)
        return known.where(known > time, time)
    return time + data.label_delay if data.label_delay else time


def _refuse(table: Table, bad: np.ndarray, message: str) -> None:
    if bad.any():
        more = f" So are {bad.sum() - 1:,} more rows." if bad.sum() > 1 else ""
        raise UserError(f"{table.sheet.name}, row {table.sheet.rows[np.argmax(bad)]}: {message}{more}")


def in_order(records: Records, features: list[str]) -> Records:
    """Sorts the records by time, and drops those with no outcome or no weight.

    Records with the same time are sorted by their content, so that the order of the file cannot change a result.
    """
    kept = np.flatnonzero(~np.isnan(records.outcome) & (records.weight > 0))
    if records.time is None:
        return records.take(kept)
    moments = records.time.to_numpy(dtype="datetime64[us]")
    order = kept[np.argsort(moments[kept], kind="stable")]
    same = moments[order][1:] == moments[order][:-1]
    tied = np.append(same, False) | np.insert(same, 0, False)
    if same.any():
        rows = order[tied]
        seen = row_hashes(records.features[features])[rows]
        others = [records.features.drop(columns=features), records.formula_inputs, records.keys, records.groups]
        rest = row_hashes(pd.concat([*others, records.sent], axis=1, ignore_index=True))[rows]
        known = pd.Series(records.known).to_numpy(dtype="datetime64[us]")[rows]
        order[tied] = rows[np.lexsort((rest, known, records.weight[rows], records.outcome[rows], seen, moments[rows]))]
    return records.take(order)


def row_hashes(frame: pd.DataFrame) -> np.ndarray:
    """Returns a 64-bit digest of each row's values, whatever the columns are called."""
    if frame.columns.empty:
        return np.zeros(len(frame), dtype=np.uint64)
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()
