"""Finding each record's row in a vendor's file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.errors import UserError, at_key, listing
from npvplan.history.records import Records
from npvplan.history.table import on_clock
from npvplan.scenario import Vendor
from npvplan.tables import Sheet


@dataclass(frozen=True)
class Join:
    order: np.ndarray  # the vendor's usable rows, by key and then by when they could be had
    key: np.ndarray  # of each row in `order`
    found: np.ndarray  # for each record, the place in `order` of its latest row, or -1

    def pick(self, ordered: pd.Series) -> pd.Series:
        """A column that follows `order`, laid out by record, with blanks at the misses."""
        return pd.Series(ordered.array.take(self.found, allow_fill=True))


def key_codes(columns: list[pd.Series]) -> np.ndarray:
    """One number for each distinct key, and -1 where any part of it is blank."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        codes = pd.factorize(codes * (len(column.cat.categories) + 1) + column.cat.codes.to_numpy() + 1)[0]
    return np.where(np.any([column.isna() for column in columns], axis=0), -1, codes)


def folded(keys: pd.Series) -> pd.Series:
    """With the keys that differ only in case made one."""
    codes, names = pd.factorize(keys.cat.categories.astype("str").str.casefold())
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[keys.cat.codes.to_numpy()], names))


def join(records: Records, sheet: Sheet, vendor: Vendor, at: str) -> Join:
    with at_key(f"{at}.match"):
        pairs = [(records.keys[ours], sheet.keys(theirs)) for ours, theirs in vendor.match.items()]
    codes = key_codes([_in_one_column(ours, theirs) for ours, theirs in pairs])
    ours, theirs = codes[: len(records)], codes[len(records) :]
    with at_key(f"{at}.known_at"):
        asked, known = _moments(records, sheet, vendor, theirs >= 0)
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
    if (found < 0).all():
        late = np.isin(ours, key).any()
        raise UserError(
            f"{sheet.name} matches none of our records{', as no row was known in time' if late else ''}. Our keys: "
            f"{_shown(pairs, 0, ours >= 0)}. Theirs: {_shown(pairs, 1, theirs >= 0)}. "
            f"Check `{'known_at' if late else 'match'}`.",
            f"{at}.match",
        )
    return Join(order, key, found)


def _in_one_column(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    """Our keys, then theirs. Case is ignored, unless the vendor tells keys apart by it."""
    words = [side.cat.categories.astype("str") for side in (ours, theirs)]
    if words[1].str.casefold().is_unique:
        words = [side.str.casefold() for side in words]
    codes, names = pd.factorize(words[0].append(words[1]))
    own, other = np.append(codes[: len(words[0])], -1), np.append(codes[len(words[0]) :], -1)
    both = np.concatenate([own[ours.cat.codes.to_numpy()], other[theirs.cat.codes.to_numpy()]])
    return pd.Series(pd.Categorical.from_codes(both, pd.RangeIndex(len(names))))


def _moments(records: Records, sheet: Sheet, vendor: Vendor, keyed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When each record was decided, and when each of the vendor's rows could first be had."""
    if not vendor.known_at or records.time is None:
        return np.zeros(len(records), dtype=np.int64), np.zeros(len(sheet), dtype=np.int64)
    known = on_clock(records.time, sheet.times(vendor.known_at), vendor.known_at)
    if (blank := known.isna().to_numpy() & keyed).any():
        row = sheet.rows[np.argmax(blank)]
        raise UserError(f"{sheet.name}, row {row}: {vendor.known_at!r} is blank. Give it a time, or remove the row.")
    asked, had = (times.to_numpy(dtype="datetime64[us]").view(np.int64) for times in (records.time, known))
    return asked, had


def _latest(ours: np.ndarray, asked: np.ndarray, key: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The last of the sorted rows that has the record's key and was known when the record was decided."""
    if not len(key):
        return np.full(len(ours), -1)
    moments = np.unique(known)
    span = len(moments) + 1
    rows = key * span + np.searchsorted(moments, known, side="right")
    place = np.searchsorted(rows, ours * span + np.searchsorted(moments, asked, side="right"), side="right") - 1
    return np.where((place >= 0) & (key[place] == ours), place, -1)


def _shown(pairs: list[tuple[pd.Series, pd.Series]], side: int, rows: np.ndarray) -> str:
    keys = pd.concat([pair[side].iloc[rows][:1000] for pair in pairs], axis=1).drop_duplicates().head(4)
    return listing(" / ".join(map(str, key)) for key in keys.itertuples(index=False)) or "none"
