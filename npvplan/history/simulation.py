"""Simulates vendors of rows and of missing values from our own table, where they have given no file."""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd

from npvplan.errors import UserError, at_key, listing
from npvplan.history import draws
from npvplan.history.records import Records, stacked
from npvplan.history.spec import HistorySpec


@dataclass
class RecordPool:
    """All the records that can be learnt from, while they are being put together: ours, then each vendor's rows."""

    records: Records
    batch: np.ndarray
    truth: pd.DataFrame  # the features before gaps were simulated in them
    stocks: dict[str, np.ndarray] = field(default_factory=dict)  # the rows that each vendor of rows can deliver

    def take(self, rows: np.ndarray) -> "RecordPool":
        """Returns a pool of the given rows."""
        return RecordPool(self.records.take(rows), self.batch[rows], self.truth.take(rows).reset_index(drop=True))

    def add(self, vendors: list[str], other: "RecordPool") -> None:
        """Appends other records, as the stock of these vendors."""
        self.stocks |= dict.fromkeys(vendors, np.arange(len(other.batch)) + len(self.batch))
        self.records, self.truth = self.records.followed_by(other.records), stacked(self.truth, other.truth)
        self.batch = np.concatenate([self.batch, other.batch])


def with_simulated_rows(spec: HistorySpec, pool: RecordPool) -> tuple[RecordPool, int]:
    """Sets a random half of our records aside for the vendors of rows that have no file.

    Returns the new pool, and how many of its records are still ours.
    """
    if not (vendors := spec.simulated("rows")):
        return pool, len(pool.batch)
    group = np.arange(len(pool.batch))
    if spec.data.together:
        group = pd.factorize(pool.records.keys[spec.data.together], use_na_sentinel=False)[0]
    # One of each two neighbouring groups is set aside. That halves every batch, and later records cannot change it.
    theirs = (draws.uniform(spec.seed, "half", len(group))[group // 2] < 0.5) == (group % 2 == 0)
    ours = pool.take(np.flatnonzero(~theirs))
    own = len(ours.batch)
    ours.add(vendors, pool.take(np.flatnonzero(theirs)))
    return ours, own


def with_simulated_gaps(spec: HistorySpec, pool: RecordPool) -> RecordPool:
    """Keeps the complete records, and hides values in them for the vendors of missing values that have no file."""
    if not (vendors := spec.simulated("missing_values")):
        return pool
    sources = {column: spec.origins(column) for name in vendors for column in spec.vendors[name].columns}
    with at_key(f"vendors.{vendors[0]}.columns"):
        for feature, column in product(spec.features, sources):
            if feature != column and spec.origins(feature) & sources[column]:
                raise UserError(
                    f"the feature {feature!r} would show what a made-up gap in {column!r} hides, since one column "
                    "is behind both. Leave one of them out, or give the vendor's `file`."
                )
        return _hide_values(pool.records, pool.batch, sources, spec.seed)


def _hide_values(records: Records, batch: np.ndarray, sources: dict[str, set[str]], seed: int) -> RecordPool:
    """Copies the real patterns of gaps onto complete records, whose true values we know.

    It goes batch by batch, so that each keeps its total weight and its share of gaps, and no later batch affects it.
    `sources` gives the file's columns behind each column on sale, since rules and costs must see those gaps too.
    """
    columns = list(sources)
    gaps = records.features[columns].isna().to_numpy()  # record x column
    complete = ~gaps.any(axis=1)
    hidden, weight = np.zeros_like(gaps), records.weight.copy()
    for rows in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(batch)) + 1):
        whole, gapped = rows[complete[rows]], rows[~complete[rows]]
        if not len(whole):
            raise UserError(
                f"no record of batch {batch[rows[0]] + 1} has all of {listing(columns)}, so none can stand in for the "
                "vendor's answers. Sell fewer columns, use longer batches, or give the vendor's `file`."
            )
        rng = draws.generator(seed, f"gaps {batch[rows[0]]}")
        chosen = rng.choice(whole, round(len(whole) * len(gapped) / len(rows)), replace=False)
        hidden[chosen] = gaps[rng.choice(gapped, len(chosen))] if len(chosen) else False
        weight[whole] *= weight[rows].sum() / weight[whole].sum()
    kept = np.flatnonzero(complete)
    rest, hidden = replace(records, weight=weight).take(kept), hidden[kept]
    features = {column: rest.features[column].mask(hidden[:, place]) for place, column in enumerate(columns)}
    inputs = {}
    for name in rest.formula_inputs:
        feeds = [name.strip().casefold() in sources[column] for column in columns]
        inputs[name] = rest.formula_inputs[name].mask(hidden[:, feeds].any(axis=1))
    masked = replace(
        rest, features=rest.features.assign(**features), formula_inputs=rest.formula_inputs.assign(**inputs)
    )
    return RecordPool(masked, batch[kept], rest.features)
