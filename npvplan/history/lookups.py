"""What a vendor of features or missing values would have answered for each record."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from npvplan.errors import UserError, at_key, listing
from npvplan.history import draws
from npvplan.history.aggregates import aggregated
from npvplan.history.codes import codes_in
from npvplan.history.coverage import Coverage, Matches, strata_of
from npvplan.history.joins import Join, folded, join, key_codes
from npvplan.history.records import Records, stacked
from npvplan.history.spec import HistorySpec
from npvplan.history.table import read_like
from npvplan.history.timeline import Timeline
from npvplan.scenario import VendorData
from npvplan.tables import Sheet

_MANY_OTHER_ROWS = 0.1


@dataclass(frozen=True)
class Lookups:
    """One vendor's answers, with a row for each record of the history."""

    values: pd.DataFrame  # the columns once looked up; a miss leaves them as they were
    sold: dict[str, list[str]]  # each column on sale, and the columns of `values` made from it
    fills_gaps: bool  # whether `values` stand in for our own columns
    simulated: bool  # whether the values come from our own table, since the vendor has no file
    needed: np.ndarray  # whether the record has anything to buy
    hit: np.ndarray  # whether the look-up finds anything. For a record that was not sent it is False, and means nothing
    key: np.ndarray | None  # a number for each distinct match key, and -1 where it is blank
    explored: np.ndarray  # drawn for the random share that `targeted` buys
    coverage: Coverage  # which of our records were sent
    other_same_day: bool | None = None  # the value of `same_day` that the figures do not assume, if it could matter

    @property
    def askable(self) -> np.ndarray:
        """Whether each record's look-up could succeed, as far as we can tell without paying for it."""
        return _askable(self.needed, self.key)

    @property
    def is_sampled(self) -> bool:
        """Whether the vendor's trial left out some of our records."""
        return self.coverage.sent is not None

    def asked(self, own: int) -> np.ndarray:
        """Tells, for each of our `own` records, whether the vendor was asked about it."""
        return self.askable[:own] if self.coverage.sent is None else self.coverage.sent

    def take(self, rows: np.ndarray) -> "Lookups":
        """Returns the answers for some of our records, none of which was left out of the trial."""
        return replace(
            self,
            values=self.values.take(rows).reset_index(drop=True),
            needed=self.needed[rows],
            hit=self.hit[rows],
            key=None if self.key is None else self.key[rows],
            explored=self.explored[rows],
            coverage=Coverage(self.coverage.basis),
        )


def _askable(needed: np.ndarray, key: np.ndarray | None) -> np.ndarray:
    return needed if key is None else needed & (key >= 0)


def match_codes(records: Records, match: Iterable[str]) -> np.ndarray | None:
    """Returns a number for each record's key in these columns, or -1 where it is blank. With no column it is None."""
    columns = [folded(records.keys[name]) for name in match]
    return key_codes(columns) if columns else None


def look_up(
    name: str, spec: HistorySpec, records: Records, timeline: Timeline, sheet: Sheet | None, truth: pd.DataFrame
) -> Lookups:
    """Works out a vendor's answer for every record, from its file or else from our own table.

    `truth` holds our features as they were before any gaps were simulated in them.
    """
    vendor, at = spec.vendors[name], f"vendors.{name}"
    fills_gaps = vendor.sells == "missing_values"
    with at_key(f"{at}.columns"):
        columns = _columns_sold(vendor, spec, sheet)
        if sheet is None:
            rows = None
            made = {column: {column: truth[column]} for column in columns}
            hit = truth[columns].notna().any(axis=1).to_numpy() | (not columns)
        else:
            rows = join(records, sheet, vendor, at)
            made, hit = _from_file(records, sheet, vendor, columns, rows), rows.found >= 0
    parts = {part: column for parts in made.values() for part, column in parts.items()}
    values = pd.DataFrame(parts, index=pd.RangeIndex(len(records)), copy=False)
    needed, own = np.ones(len(records), dtype=bool), timeline.own
    if fills_gaps:
        gaps = records.features[columns].isna()
        needed, hit = gaps.any(axis=1).to_numpy(), (gaps & values.notna()).any(axis=1).to_numpy()
    key = match_codes(records, vendor.match)
    askable, strata = _askable(needed, key), strata_of(records.outcome, timeline, not spec.target.class_names)
    hit = hit & askable
    with at_key(f"{at}.trial"):
        coverage = Matches(records, timeline, askable[:own], hit[:own], strata).coverage(name, vendor.trial, spec.seed)
    hit &= (
        draws.uniform(spec.seed, f"finds {sorted(columns)}{_among_sellers(name, columns, spec)}", len(records))
        < vendor.finds
    )
    if coverage.sent is not None:
        hit &= np.pad(coverage.sent, (0, len(records) - own))
    values = values if hit.all() else values.where(pd.Series(hit), axis=0)
    if fills_gaps:
        values = pd.DataFrame({column: filled(records.features[column], values[column]) for column in columns})
    explored = needed & (draws.uniform(spec.seed, "explore", len(records)) < vendor.explore)
    sold = {column: list(parts) for column, parts in made.items()}
    other = _other_same_day(rows, strata) if rows else None
    return Lookups(values, sold, fills_gaps, sheet is None, needed, hit, key, explored, coverage, other)


def _among_sellers(name: str, columns: list[str], spec: HistorySpec) -> str:
    """Tells a vendor from those before it that may sell the same columns, so that they miss independently."""
    earlier = list(spec.vendors.values())[: list(spec.vendors).index(name)]
    same = sum(other.finds < 1 and sorted(other.columns or columns) == sorted(columns) for other in earlier)
    return f" {same}" if same else ""


def _other_same_day(rows: Join, strata: np.ndarray) -> bool | None:
    """The other reading of rows dated by day, if it gives another row to a good part of some outcome's records."""
    if rows.other_row is None:
        return None
    share = np.bincount(strata, rows.other_row[: len(strata)]) / np.maximum(np.bincount(strata), 1)
    return not rows.same_day if share.max() >= _MANY_OTHER_ROWS else None


def _columns_sold(vendor: VendorData, spec: HistorySpec, sheet: Sheet | None) -> list[str]:
    columns = vendor.columns
    if sheet is not None and not columns:
        taken = [*vendor.match.values(), *filter(None, [vendor.known_at])]
        folded = {name.strip().casefold() for name in taken}
        columns = [column for column in sheet.columns if column and column.casefold() not in folded]
        if vendor.sells == "missing_values":
            columns = [column for column in spec.features if sheet.has(column) and sheet.header(column) in columns]
        if not columns:
            raise UserError(f"{sheet.name} has no column to sell besides its keys. Check `file` and `match`.")
    if vendor.sells == "missing_values" and (strange := [c for c in columns if c not in spec.features]):
        raise UserError(f"no model sees {listing(strange)}, so there is no gap to fill. Add it to `data.features`.")
    return columns


def _from_file(
    records: Records, sheet: Sheet, vendor: VendorData, columns: list[str], rows: Join
) -> dict[str, dict[str, pd.Series]]:
    """For each column on sale, the columns made from it. Special codes count in no aggregate, and fill no gap."""
    made = {}
    for name in columns:
        column = (
            read_like(records.features[name], sheet, name) if vendor.sells == "missing_values" else sheet.values(name)
        )
        if (vendor.aggregate or vendor.sells == "missing_values") and (codes := codes_in(column, spelt_as_codes=True)):
            column = codes.blanked(column)
        if vendor.aggregate:
            made[name] = {f"{name}_{way}": part for way, part in aggregated(column, rows, vendor.aggregate).items()}
        else:
            made[name] = {name: rows.pick(column.take(rows.order))}
    return made


def filled(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    """Returns our column, with their values in its gaps."""
    place = np.arange(len(ours))
    return stacked(ours, theirs).take(np.where(ours.isna(), place + len(ours), place)).reset_index(drop=True)
