"""This module calibrates the gain that a model promises from a look-up against the gain that really follows.

Without it, a model that over-reacts to a field would overstate what the field is worth.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from npvplan.decision.encoding import encode
from npvplan.decision.sample import Sample
from npvplan.evi.donors import DonorPredictions

_SPLIT_EVIDENCE = 20.0  # about the chi-squared that a split must reach to part the donors into groups
_MIN_GROUP = 20  # donors in a group


def delivered_share(
    known: pd.DataFrame, by_donor: DonorPredictions, outcomes: np.ndarray
) -> Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]:
    """Return a function from records to the share of their promised gain that is realised, and its standard error.

    `known` holds the donors' other columns, and `outcomes` their outcomes. `by_donor` holds the predictions for the
    donors as if their fields were missing, each with its own true value first.

    The outcomes of a record's few neighbours would say little. So the share is a ratio estimate over all donors, whom a
    shallow regression tree splits into groups only where their shares clearly differ.
    """
    action, loss = by_donor.action(), by_donor.loss
    promised = by_donor.promised(action, 0)
    realised = loss.realised(action, outcomes) - loss.realised(by_donor.informed(0), outcomes)
    if not (promising := promised > 1e-12 * promised.max()).any():
        return lambda records: (np.zeros(len(records)), np.zeros(len(records)))
    promised, realised = promised[promising], realised[promising]
    share = realised / promised
    levels = {
        name: pd.CategoricalDtype(known[name].dropna().unique())
        for name in known
        if known[name].dtype.kind not in "biufM"
    }

    def sample(frame: pd.DataFrame) -> Sample:
        return Sample.of(
            pd.DataFrame({name: _typed(frame[name], levels.get(name)) for name in known}, index=frame.index)
        )

    encoder, inputs = encode(sample(known[promising]), np.zeros((len(share), 1)), "imputed", seed=0)
    variance = np.average((share - realised.sum() / promised.sum()) ** 2, weights=promised)
    min_gain = _SPLIT_EVIDENCE * variance / len(share) + 1e-9
    tree = DecisionTreeRegressor(
        max_depth=3, min_samples_leaf=_MIN_GROUP, min_impurity_decrease=min_gain, random_state=0
    )
    group = tree.fit(inputs, share, sample_weight=promised).apply(inputs)
    # `group` is (donors,). The next three arrays are indexed by the tree's nodes.
    total = np.maximum(np.bincount(group, promised), 1e-300)
    shares = np.bincount(group, realised) / total
    errors = np.sqrt(np.bincount(group, (realised - shares[group] * promised) ** 2)) / total

    def share_and_error(records: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        groups = tree.apply(encoder(sample(records)))
        return shares[groups], errors[groups]

    return share_and_error


def _typed(column: pd.Series, levels: pd.CategoricalDtype | None) -> pd.Series:
    """Convert a column to a type that a `Sample` takes. Text outside `levels` becomes blank."""
    if levels is not None:
        return pd.Series(pd.Categorical.from_codes(levels.categories.get_indexer(column), dtype=levels), column.index)
    return column if column.dtype.kind == "M" else column.astype(float)
