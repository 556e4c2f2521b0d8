"""One table of all that can be learnt from: our records, and vendors' rows, real or played by ours."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from npvplan.errors import UserError, UserErrors, at_key
from npvplan.history import draws
from npvplan.history.gaps import imitate_gaps
from npvplan.history.needs import origins
from npvplan.history.records import Records, in_order, read_records, stacked
from npvplan.history.table import Table
from npvplan.history.timeline import Calendar
from npvplan.scenario import Scenario


@dataclass
class Pool:
    """Our records, and the vendors' rows as they are added below."""

    records: Records
    batch: np.ndarray
    truth: pd.DataFrame  # the features before gaps were made in them
    stocks: dict[str, np.ndarray] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "Pool":
        return Pool(self.records.take(rows), self.batch[rows], self.truth.take(rows).reset_index(drop=True))

    def add(self, vendors: list[str], other: "Pool") -> None:
        self.stocks |= dict.fromkeys(vendors, np.arange(len(other.batch)) + len(self.batch))
        self.records, self.truth = self.records.followed_by(other.records), stacked(self.truth, other.truth)
        self.batch = np.concatenate([self.batch, other.batch])


def with_gaps(scenario: Scenario, pool: Pool) -> Pool:
    played = scenario.played("missing_values")
    if not played:
        return pool
    sources = {column: origins(scenario, column) for name in played for column in scenario.vendors[name].columns}
    with at_key(f"vendors.{played[0]}.columns"):
        for feature, column in product(scenario.features, sources):
            if feature != column and origins(scenario, feature) & sources[column]:
                raise UserError(
                    f"the feature {feature!r} would show what a made-up gap in {column!r} hides, since one column "
                    "is behind both. Leave one of them out, or give the vendor's `file`."
                )
        return Pool(*imitate_gaps(pool.records, pool.batch, sources, scenario.seed))


def with_played_rows(scenario: Scenario, pool: Pool) -> tuple[Pool, int]:
    """Sets a random half of our records aside for the vendors of rows that have no file. Also gives how many stay."""
    played = scenario.played("rows")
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


def vendor_rows(table: Table, ours: Records, calendar: Calendar, key: str) -> Pool:
    try:
        records = in_order(read_records(table, ours), table.scenario)
    except UserError as failure:
        raise UserErrors(UserError(str(error), key) for error in failure.each()) from None
    batch = np.full(len(records), -1) if records.time is None else calendar.batch_of(records.time)
    return Pool(records, batch, records.features)
