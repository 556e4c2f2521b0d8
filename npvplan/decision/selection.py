"""Whether a history looks as if it holds only the records that today's rule or score approved."""

import numpy as np

from npvplan.caching import memoized
from npvplan.history.balance import is_rarer
from npvplan.history.history import History

_NEARLY_ALL = 0.995
_EDGE = 0.05  # of a score's range
_CROWDED_EDGE = 0.025  # of the records. An uncut bell curve has about a tenth of that there
_FEWEST_VALUES = 20


def takes_one_action(actions: np.ndarray) -> bool:
    """Tells whether a rule treats nearly all the records alike, as it does those that it once approved."""
    return bool(np.unique(actions, return_counts=True)[1].max() >= _NEARLY_ALL * len(actions))


@memoized
def is_cut_off(history: History, score: str) -> bool:
    """Tells whether a score ends abruptly on the side of the rarer outcomes, where it would otherwise tail off."""
    column, own = history.records.features[score], history.timeline.own
    if column.dtype.kind != "f" or not history.spec.target.class_names:
        return False
    rows = np.flatnonzero(column.iloc[:own].notna())
    values, outcome = column.to_numpy()[rows], history.stratum[rows]
    if len(np.unique(values)) < _FEWEST_VALUES or not (is_rare := is_rarer(outcome)).any():
        return False
    risk = values if np.median(values[is_rare]) > np.median(values[~is_rare]) else -values
    safest, riskiest = np.quantile(risk, [0.01, 1.0])
    return bool(np.mean(risk >= riskiest - _EDGE * (riskiest - safest)) >= _CROWDED_EDGE)
