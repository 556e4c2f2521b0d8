"""This module finds each record's row in a vendor's file, with an as-of (point-in-time) join."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.errors import UserError, at_key, listing
from npvplan.history.records import Records
from npvplan.history.same_day import DayOrder
from npvplan.scenario import VendorData
from npvplan.tables import Sheet
from npvplan.tables.guard import unguarded


@dataclass(frozen=True)
class Join:
    """The result of an as-of join: the vendor row that each of our records would have got when it was decided."""

    order: np.ndarray  # the vendor's usable rows, sorted by key and then by when they became known
    key: np.ndarray  # the key code of each row in `order`
    found: np.ndarray  # for each record, the position in `order` of its latest row, or -1
    same_day: bool = True  # whether a row dated by day counted as known to that day's decisions
    other_row: np.ndarray | None = None  # whether each record would get another row if that were read the other way

    def pick(self, ordered: pd.Series) -> pd.Series:
        """Turn one value for each row of `order` into one value for each record, blank where no row matched."""
        return pd.Series(ordered.array.take(self.found, allow_fill=True))


def key_codes(columns: list[pd.Series]) -> np.ndarray:
    """Give each row a code for its combination of the categorical columns, or -1 where any of them is blank."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        codes = pd.factorize(codes * (len(column.cat.categories) + 1) + column.cat.codes.to_numpy() + 1)[0]
    return np.where(np.any([column.isna() for column in columns], axis=0), -1, codes)


def shared_key_codes(pairs: list[tuple[pd.Series, pd.Series]]) -> tuple[np.ndarray, np.ndarray]:
    """Give our rows and another file's rows codes that are equal where every pair of key columns matches."""
    codes, ours = key_codes([_in_one_column(*pair) for pair in pairs]), len(pairs[0][0])
    return codes[:ours], codes[ours:]


def folded(keys: pd.Series) -> pd.Series:
    """Return the categorical keys case-folded, so that keys that differ only in case become one."""
    codes, names = pd.factorize(keys.cat.categories.astype("str").str.casefold())
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[keys.cat.codes.to_numpy()], names))


def join(records: Records, sheet: Sheet, vendor: VendorData, at: str) -> Join:
    """Match each record with the latest row of the vendor's `sheet` that has its key and was known in time.

    `at` is the vendor's key in the scenario, for error messages. A `UserError` is raised if no record matches, or if
    rows repeat a key and a time and the vendor has no `aggregate` to combine them.
    """
    with at_key(f"{at}.match"):
        pairs = [(records.keys[ours], sheet.keys(theirs)) for ours, theirs in vendor.match.items()]
    pairs = [(ours, unguarded(theirs, ours)) for ours, theirs in pairs]  # a vendor may echo the keys of send.csv
    ours, theirs = shared_key_codes(pairs)
    with at_key(f"{at}.known_at"):
        days = _day_order(records, sheet, vendor, theirs >= 0)
        same_day = (days is None or days.default) if vendor.same_day is None else vendor.same_day
        untimed = np.zeros(len(records), dtype=np.int64), np.zeros(len(sheet), dtype=np.int64)
        asked, known = days.moments(vendor.same_day) if days else untimed
    usable = np.flatnonzero(theirs >= 0)
    order = usable[np.lexsort((known[usable], theirs[usable]))]
    key, known = theirs[order], known[order]
    repeated = np.flatnonzero((key[1:] == key[:-1]) & (known[1:] == known[:-1]))
    if len(repeated) and not vendor.aggregate:
        first, second = sheet.rows[order[repeated[0] : repeated[0] + 2]]
        raise UserError(
            f"{sheet.name}, rows {first} and {second}: keys repeat ({_shown(pairs, 1, order[repeated])}), which would "
            f"multiply our records (ours: {_shown(pairs, 0, ours >= 0)}). Add a column to `match`, or give "
            f"`aggregate`{'' if vendor.known_at else ' or `known_at`'}.",
            f"{at}.match",
        )
    found = _latest(ours, asked, key, known)
    other = found
    if days and vendor.same_day is None and days.rows_are_by_day:
        asked, known = days.moments(not same_day)
        other = _latest(ours, asked, key, known[order])
    if (found < 0).all() and (other >= 0).any():
        raise UserError(
            f"{sheet.name} dates its rows by day, and each is of the same day as the decision that needs it. Our "
            "decisions have a time of day, so a row may have come after them. If the rows were known in time, set "
            "`same_day: yes`. Otherwise ask the vendor for their times.",
            f"{at}.known_at",
        )
    if (found < 0).all():
        late = np.isin(ours, key).any()
        raise UserError(
            f"{sheet.name} matches none of our records{', as no row was known in time' if late else ''}. Our keys: "
            f"{_shown(pairs, 0, ours >= 0)}. Theirs: {_shown(pairs, 1, theirs >= 0)}. "
            f"Check `{'known_at' if late else 'match'}`.",
            f"{at}.match",
        )
    # A file whose matches nearly all need the day of the decision was made as of each decision, and has one reading.
    has_other_reading = (other >= 0).sum() > (found >= 0).sum() / 2
    return Join(order, key, found, same_day, (other != found) if has_other_reading else None)


def _in_one_column(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    """Stack our keys above theirs in one column. Case is ignored, unless the vendor tells keys apart by it."""
    words = [side.cat.categories.astype("str") for side in (ours, theirs)]
    if words[1].str.casefold().is_unique:
        words = [side.str.casefold() for side in words]
    codes, names = pd.factorize(words[0].append(words[1]))
    own, other = np.append(codes[: len(words[0])], -1), np.append(codes[len(words[0]) :], -1)
    both = np.concatenate([own[ours.cat.codes.to_numpy()], other[theirs.cat.codes.to_numpy()]])
    return pd.Series(pd.Categorical.from_codes(both, pd.RangeIndex(len(names))))


def _day_order(records: Records, sheet: Sheet, vendor: VendorData, keyed: np.ndarray) -> DayOrder | None:
    """Return the times on both sides, or None if one has none, so that every row is known in time.

    `keyed` marks the vendor rows that have a key.
    """
    if not vendor.known_at or records.time is None:
        return None
    known = sheet.times(vendor.known_at)
    if (blank := known.isna().to_numpy() & keyed).any():
        row = sheet.rows[np.argmax(blank)]
        raise UserError(f"{sheet.name}, row {row}: {vendor.known_at!r} is blank. Give it a time, or remove the row.")
    return DayOrder(records.time, known, vendor.known_at, sheet.midnights(vendor.known_at))


def _latest(ours: np.ndarray, asked: np.ndarray, key: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Find the last vendor row that has each record's key and was known when the record was decided, or -1.

    `ours` and `asked` hold each record's key code and time, and `key` and `known` hold each vendor row's. The vendor's
    rows must have no blank key (-1), or pandas would match them with our blank keys.
    """
    # merge_asof needs both sides in time order. Of rows that tie it takes the last, so the sort must be stable.
    records = pd.DataFrame({"key": ours, "time": asked}).sort_values("time", kind="stable")
    rows = pd.DataFrame({"key": key, "time": known}).sort_values("time", kind="stable").reset_index(names="position")
    found = np.empty(len(ours), dtype=np.int64)
    found[records.index] = pd.merge_asof(records, rows, on="time", by="key")["position"].fillna(-1)
    return found


def _shown(pairs: list[tuple[pd.Series, pd.Series]], side: int, rows: np.ndarray) -> str:
    """List a few of the keys in `rows` for an error message. `side` is 0 for our keys and 1 for the vendor's."""
    keys = pd.concat([pair[side].iloc[rows][:1000] for pair in pairs], axis=1).drop_duplicates().head(4)
    return listing(" / ".join(map(str, key)) for key in keys.itertuples(index=False)) or "none"
