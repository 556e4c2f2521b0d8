"""Follows a vendor's hit rate from batch to batch, so that a policy stops asking a vendor that has stopped matching."""

import numpy as np
from scipy.special import xlogy

from npvplan.caching import memoized
from npvplan.history.history import History

_EVIDENCE = 15.0  # the likelihood-ratio statistic from which a change of the rate is taken as real
_LEAST_FALL = 0.2  # a smaller one changes few decisions


@memoized
def fallen_rates(history: History, vendor: str) -> np.ndarray:
    """Returns, before each batch and after the last, the hit rate if it has fallen for good, and otherwise infinity.

    A hit is seen at once, so it need not wait for its outcome. A policy that has stopped asking sees the vendor recover
    only if it explores.
    """
    timeline, lookups, own = history.timeline, history.lookups[vendor], history.timeline.own
    rates = np.full(timeline.count + 1, np.inf)
    if timeline.is_cross_fitted:
        return rates
    asked, hits = (
        np.bincount(timeline.batch[:own], part[:own], timeline.count) for part in (lookups.askable, lookups.hit)
    )
    for batch in range(2, timeline.count + 1):
        rates[batch] = _since_the_fall(asked[:batch], hits[:batch])
    return rates if lookups.explored[timeline.scored_rows].any() else np.minimum.accumulate(rates)


def _since_the_fall(asked: np.ndarray, hits: np.ndarray) -> float:
    """The rate since the latest change point, found by binary segmentation, if that is well under the overall rate."""
    overall, start = hits.sum() / max(asked.sum(), 1), 0
    while len(asked) - start > 1:
        tried, found = np.cumsum(asked[start:]), np.cumsum(hits[start:])
        fit = _log_likelihood(tried, found) + _log_likelihood(tried[-1] - tried, found[-1] - found)
        if 2 * (fit.max() - fit[-1]) < _EVIDENCE:
            break
        start += int(fit.argmax()) + 1
    recent = hits[start:].sum() / max(asked[start:].sum(), 1)
    return recent if recent < (1 - _LEAST_FALL) * overall or (start and not recent) else np.inf


def _log_likelihood(asked: np.ndarray, hits: np.ndarray) -> np.ndarray:
    rate = hits / np.maximum(asked, 1)
    return xlogy(hits, rate) + xlogy(asked - hits, 1 - rate)
