"""Gaps whose true values we know, for a vendor of missing values that has no file."""

from dataclasses import replace

import numpy as np
import pandas as pd

from npvplan.errors import UserError, listing
from npvplan.history import draws
from npvplan.history.records import Records


def imitate_gaps(
    records: Records, batch: np.ndarray, sources: dict[str, set[str]], seed: int
) -> tuple[Records, np.ndarray, pd.DataFrame]:
    """The complete records with gaps like the real ones made in them, their batches, and their true features.

    It goes batch by batch, so that no later batch has a say, and each keeps its weight and its share of gaps.
    `sources` gives the file's columns behind each of those on sale: rules and costs see the gaps in them too.
    """
    columns = list(sources)
    gaps = records.features[columns].isna().to_numpy()
    complete = ~gaps.any(axis=1)
    made, weight = np.zeros_like(gaps), records.weight.copy()
    for rows in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(batch)) + 1):
        whole, holed = rows[complete[rows]], rows[~complete[rows]]
        if not len(whole):
            raise UserError(
                f"no record of batch {batch[rows[0]] + 1} has all of {listing(columns)}, so none can play the vendor. "
                "Sell fewer columns, use longer batches, or give the vendor's `file`."
            )
        chance = draws.generator(seed, f"gaps {batch[rows[0]]}")
        chosen = chance.choice(whole, round(len(whole) * len(holed) / len(rows)), replace=False)
        made[chosen] = gaps[chance.choice(holed, len(chosen))] if len(chosen) else False
        weight[whole] *= weight[rows].sum() / weight[whole].sum()
    kept = np.flatnonzero(complete)
    rest = replace(records, weight=weight).take(kept)
    masked = {column: rest.features[column].mask(made[kept, place]) for place, column in enumerate(columns)}
    hidden = {name: [name.strip().casefold() in sources[column] for column in columns] for name in rest.facts}
    facts = {name: rest.facts[name].mask(made[kept][:, which].any(axis=1)) for name, which in hidden.items()}
    return (
        replace(rest, features=rest.features.assign(**masked), facts=rest.facts.assign(**facts)),
        batch[kept],
        rest.features,
    )
