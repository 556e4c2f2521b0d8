"""The chances with which our records came to be in a vendor's trial so far (their inclusion probabilities)."""

import numpy as np

from npvplan.history.history import History

_FEWEST_EXPECTED = 5  # records of a trial in a batch. With fewer expected there, luck may explain that it has none


def inclusion_chances(history: History, vendor: str, guide: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the chance of each record that was sent, with 0 for the others, and an estimate of every record's chance.

    As when the trial is priced, its `chance` is scaled so that each stratum adds up, and without one the records of a
    stratum are equally likely. But records outside the trial's stretch of time had no chance at all.

    A list gives no chance for a record that was not sent. The estimate is therefore a straight line in `guide`, which
    has a number for each of our records, fitted within each stratum.
    """
    own, lookups = history.timeline.own, history.lookups[vendor]
    sent = lookups.asked(own)
    if not lookups.is_sampled or _is_fixed_part(history, vendor):
        return sent.astype(float), sent.astype(float)
    given, reached = lookups.coverage.chance, lookups.askable[:own] & _within_reach(history, sent)
    listed, estimate = np.zeros((2, own))
    for stratum in np.unique(history.stratum[sent]):
        members = np.flatnonzero(reached & (history.stratum == stratum))
        drawn = members[sent[members]]
        chance = np.ones(len(drawn)) if given is None else given[drawn]
        listed[drawn] = chance = np.minimum(chance * np.sum(1 / chance) / len(members), 1)
        estimate[members] = _on_line(guide[drawn], chance, guide[members])
    return listed, estimate


def stand_ins(history: History, vendor: str) -> np.ndarray:
    """Marks the records that only stand for the misses of a trial whose list is lost, and may never have been sent."""
    own, lookups, trial = history.timeline.own, history.lookups[vendor], history.spec.vendors[vendor].trial
    is_lost = lookups.is_sampled and trial is not None and trial.share is not None
    return lookups.asked(own) & ~lookups.hit[:own] & is_lost


def _is_fixed_part(history: History, vendor: str) -> bool:
    """Whether the trial was chosen by a formula of our features or costs, so that it is no sample of the rest."""
    spec, trial = history.spec, history.spec.vendors[vendor].trial
    if trial is None or trial.sent is None:
        return False
    steering = set().union(*map(spec.origins, [*spec.features, *spec.cost_columns]))
    return any(spec.origins(name) & steering for name in trial.sent.names)


def _within_reach(history: History, sent: np.ndarray) -> np.ndarray:
    """Marks the records in the trial's stretches of time, which leaves out any batch or end that it clearly skipped."""
    batch, rows = history.timeline.batch[: len(sent)], np.flatnonzero(sent)
    rate = len(rows) / (rows[-1] - rows[0] + 1)
    reached = ((np.bincount(batch, sent) > 0) | (rate * np.bincount(batch) < _FEWEST_EXPECTED))[batch]
    for end in slice(rows[0]), slice(rows[-1] + 1, None):
        if rate * len(reached[end]) >= _FEWEST_EXPECTED:
            reached[end] = False
    return reached


def _on_line(guide: np.ndarray, chance: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Regresses the sent records' chances on their guide, weighted up to all records, and reads the line off `at`."""
    weight = 1 / chance / np.sum(1 / chance)
    centre = weight @ guide
    variance = weight @ (guide - centre) ** 2
    slope = weight @ ((guide - centre) * chance) / variance if variance > 1e-12 * centre**2 else 0.0
    return np.clip(weight @ chance + slope * (at - centre), chance.min(), chance.max())
