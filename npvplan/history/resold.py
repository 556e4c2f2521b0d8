"""Finds our own records among a vendor's rows. A model that learnt from them would be scored on what it had seen."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from npvplan.history.joins import shared_key_codes
from npvplan.history.records import Records, row_hashes
from npvplan.history.spec import HistorySpec

_FEWEST_IDS = 10
_MOST_DECIMALS, _SAMPLE = 6, 10_000
_AGREEMENT = 0.95  # of the outcomes, for shared ids to name the same records
_MORE_THAN_CHANCE, _SIGMAS = 1.5, 4.0


def is_ours(theirs: Records, ours: Records, spec: HistorySpec) -> np.ndarray:
    """Tells which of a vendor's rows are records of ours, by their content or by their `id`.

    Neither is proof alone. Different records can have the same few values, and a vendor can number its rows as we do.
    """
    numbers = theirs.features[list(spec.features)].select_dtypes("float")
    decimals = {name: min(_decimals(column), _decimals(ours.features[name])) for name, column in numbers.items()}
    own, other = (_content(records, list(spec.features), decimals) for records in (ours, theirs))
    copied = pd.Index(other).isin(own)
    by_chance = len(other) * (pd.Index(own).duplicated(keep=False).sum() + 1) / (len(own) + 1)
    found = copied & (copied.sum() > _MORE_THAN_CHANCE * by_chance + _SIGMAS * np.sqrt(by_chance))
    if (name := spec.data.id) is None or name not in theirs.keys:
        return found
    own_ids, other_ids = shared_key_codes([(ours.keys[name], theirs.keys[name])])
    place = pd.Series(np.arange(len(ours)), index=own_ids).groupby(level=0).last().drop(-1, errors="ignore")
    twin = place.reindex(other_ids, fill_value=-1).to_numpy()
    shared = np.flatnonzero(twin >= 0)
    if _agree(ours.outcome[twin[shared]], theirs.outcome[shared]):
        found[shared] = True
    return found


def _decimals(column: pd.Series) -> int:
    """The fewest decimals to which a column could have been rounded."""
    values = column.dropna().to_numpy()[:_SAMPLE]
    return next((places for places in range(_MOST_DECIMALS) if (values.round(places) == values).all()), _MOST_DECIMALS)


def _content(records: Records, features: list[str], decimals: dict[Hashable, int]) -> np.ndarray:
    """A digest of each record's features and outcome, with its numbers rounded as the coarser file has them."""
    parts = [records.features[features].round(decimals), pd.Series(records.outcome).round(2)]
    frame = pd.concat(parts, axis=1, ignore_index=True)
    numbers = frame.select_dtypes("float").astype(np.float32) + 0.0  # the sum turns -0.0 into 0.0
    return row_hashes(frame.drop(columns=numbers.columns).join(numbers))


def _agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether two lists of outcomes are nearly the same, both where ours is the commonest one and where it is not."""
    if len(ours) < _FEWEST_IDS:
        return False
    is_usual, same = ours == pd.Series(ours).mode()[0], ours == theirs
    return (~is_usual).sum() > 2 and all(same[part].mean() >= _AGREEMENT for part in (is_usual, ~is_usual))
