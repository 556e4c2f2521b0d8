"""Reads which of our records were sent to a vendor, where its `trial` gives a formula or a list of keys."""

import numpy as np
import pandas as pd

from npvplan.errors import UserError, listing
from npvplan.history.joins import folded, key_codes, shared_key_codes
from npvplan.history.table import Table, in_our_zone
from npvplan.scenario import Formula, VendorData
from npvplan.tables import Sheet, keys_of
from npvplan.tables.guard import unguarded

CHANCE = "chance"
DECISION_TIME = "decision_time"  # a list with this column names a key's records of that time, and not all of them


def by_formula(table: Table, sent: Formula) -> np.ndarray:
    """Returns 1 for each row of our file for which the formula is true, and 0 where it is false or blank."""
    is_sent = np.nan_to_num(np.broadcast_to(table.scope.numbers(sent), len(table.sheet))) != 0
    if not is_sent.any():
        raise UserError(f"this trial sends nothing: `{sent.text}` is true for no record of {table.sheet.name}.")
    return is_sent.astype(float)


def by_list(table: Table, vendor: VendorData, listed: Sheet) -> np.ndarray:
    """Returns, for each row of our file, the `chance` that the list gives its key, or 0 if it is not listed."""
    pairs = _paired_keys(table, vendor, listed)
    ours, theirs = shared_key_codes(pairs)
    if not len(rows := np.flatnonzero(theirs >= 0)):
        raise UserError(f"this trial sends nothing: {listed.name} lists no key.")
    if len(unknown := rows[~np.isin(theirs[rows], ours)]):
        keys = listing(" / ".join(str(pair[1].iloc[row]) for pair in pairs) for row in unknown[:4])
        raise UserError(
            f"{listed.name}, row {listed.rows[unknown[0]]}: {len(unknown):,} of the {len(rows):,} keys are not in "
            f"{table.sheet.name} ({keys}). Check how they are spelt, or remove them."
        )
    chance = listed.numbers(CHANCE).to_numpy()[rows] if listed.has(CHANCE) else np.ones(len(rows))
    if len(bad := rows[~((chance > 0) & (chance <= 1))]):
        raise UserError(f"{listed.name}, row {listed.rows[bad[0]]}: `{CHANCE}` must be above 0, and at most 1.")
    by_key = pd.Series(chance).groupby(theirs[rows]).max()
    return by_key.reindex(ours, fill_value=0.0).to_numpy()


def _paired_keys(table: Table, vendor: VendorData, listed: Sheet) -> list[tuple[pd.Series, pd.Series]]:
    """Our column and the list's, for each of the keys by which the list names its records."""
    columns = _key_columns(table, vendor, listed)
    pairs = [(own := table.keys(ours), unguarded(listed.keys(theirs), own)) for ours, theirs in columns.items()]
    has_times = listed.has(DECISION_TIME) and DECISION_TIME not in columns.values()
    if table.data.time and has_times and _recur([own for own, _ in pairs]):
        times = table.times(table.data.time)
        pairs.append((time_keys(times), time_keys(in_our_zone(times, listed.times(DECISION_TIME), DECISION_TIME))))
    return pairs


def _recur(keys: list[pd.Series]) -> bool:
    codes = key_codes(list(map(folded, keys)))
    return bool((np.bincount(codes[codes >= 0]) > 1).any())


def time_keys(times: pd.Series) -> pd.Series:
    """Returns times as categorical keys, in which one moment has one spelling."""
    return keys_of(pd.Series(times.to_numpy(dtype="datetime64[us]")))


def _key_columns(table: Table, vendor: VendorData, listed: Sheet) -> dict[str, str]:
    """Our key columns, each with its header in the list. The record's own `id` is the most exact, so it comes first."""
    record_id = {table.data.id: table.data.id} if table.data.id else {}
    options = [keys for keys in (record_id, {ours: ours for ours in vendor.match}, vendor.match) if keys]
    for keys in options:
        if all(map(listed.has, keys.values())):
            return keys
    wanted = " or ".join(dict.fromkeys(listing(keys.values()) for keys in options))
    raise UserError(f"{listed.name} must name the records by {wanted}, but its columns are {listing(listed.columns)}.")
