"""The order in which records with no time are replayed: that of the file, unless they are shuffled."""

import numpy as np
import pandas as pd

from npvplan.errors import UserError
from npvplan.history import draws
from npvplan.history.records import Records, row_hashes
from npvplan.history.spec import HistorySpec

_FEWEST = 10  # changes of outcome that a random order would have, for their absence to mean anything


def in_replay_order(records: Records, spec: HistorySpec) -> Records:
    """Shuffles undated records if the scenario says so, and refuses a file that is sorted by its outcome."""
    if spec.data.shuffle:
        return records.take(_shuffled(records, spec))
    if records.time is None and spec.data.shuffle is None and _is_sorted(records.outcome, spec):
        raise UserError(
            f"the file is sorted by its outcome, {spec.data.target!r}, so each batch would hold other outcomes than "
            "the batches that are learnt from. Give `time`, or put the rows in the order in which they happened. If "
            "that order is lost, set `shuffle: yes`.",
            "data.batches",
        )
    return records


def _is_sorted(outcome: np.ndarray, spec: HistorySpec) -> bool:
    """Whether each class stands in one run, or a quantity only rises or only falls."""
    codes, values = pd.factorize(outcome)
    if len(outcome) - np.bincount(codes).max() < _FEWEST:
        return False
    steps = np.diff(outcome)
    if spec.target.class_names:
        return np.count_nonzero(steps) == len(values) - 1
    return bool((steps >= 0).all() or (steps <= 0).all())


def _shuffled(records: Records, spec: HistorySpec) -> np.ndarray:
    """A random order that does not depend on the file's, and keeps each group of `together` in one stretch."""
    parts = [records.features, records.formula_inputs, records.keys, records.groups]
    content = row_hashes(pd.concat(parts, axis=1, ignore_index=True))
    # What was sent only settles ties, so that a trial comes back to the order that it was picked in.
    order = np.lexsort((row_hashes(records.sent), records.weight, records.outcome, content))
    order = order[draws.generator(spec.seed, "shuffle").permutation(len(order))]
    if not spec.data.together:
        return order
    group = pd.factorize(records.keys[spec.data.together].take(order))[0]
    group = np.where(group < 0, group.max() + 1 + np.arange(len(order)), group)
    return order[np.argsort(draws.uniform(spec.seed, "groups", group.max() + 1)[group], kind="stable")]
