"""Holding a model to what it really earns, so that one that over-reacts to a field does not oversell it."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from npvplan.decision.encoding import encode
from npvplan.decision.sample import Sample
from npvplan.evi.donors import Guesses

_SPLIT_EVIDENCE = 20.0
_FEWEST = 20


def delivered_share(
    known: pd.DataFrame, guesses: Guesses, outcomes: np.ndarray
) -> Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]:
    """A function from records to the share of the promised gain that comes true, with its standard error.

    `guesses` are the donors' own, as if their fields were missing, each with its own value first. Five neighbours'
    outcomes would say little, so all donors are pooled, and split into groups only where the shares clearly differ.
    """
    action, loss = guesses.action(), guesses.loss
    promised = guesses.promised(action, 0)
    realised = loss.of(action, outcomes) - loss.of(guesses.informed(0), outcomes)
    if not (told := promised > 1e-12 * promised.max()).any():
        return lambda records: (np.zeros(len(records)), np.zeros(len(records)))
    promised, realised = promised[told], realised[told]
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

    encoder, inputs = encode(sample(known[told]), np.zeros((len(share), 1)), "plain", seed=0)
    scatter = np.average((share - realised.sum() / promised.sum()) ** 2, weights=promised)
    least = _SPLIT_EVIDENCE * scatter / len(share) + 1e-9
    tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=_FEWEST, min_impurity_decrease=least, random_state=0)
    group = tree.fit(inputs, share, sample_weight=promised).apply(inputs)
    total = np.maximum(np.bincount(group, promised), 1e-300)
    shares = np.bincount(group, realised) / total
    errors = np.sqrt(np.bincount(group, (realised - shares[group] * promised) ** 2)) / total

    def of(records: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        groups = tree.apply(encoder(sample(records)))
        return shares[groups], errors[groups]

    return of


def _typed(column: pd.Series, levels: pd.CategoricalDtype | None) -> pd.Series:
    if levels is not None:
        return pd.Series(pd.Categorical.from_codes(levels.categories.get_indexer(column), dtype=levels), column.index)
    return column if column.dtype.kind == "M" else column.astype(float)
