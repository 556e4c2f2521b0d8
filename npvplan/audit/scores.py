"""Checks for a score that will fare otherwise in use: one that was fitted on these records, or that many lack."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from npvplan.audit.findings import FadingScore, Finding, PartialScore, TooTimidScore
from npvplan.caching import memoized
from npvplan.history.balance import is_rarer
from npvplan.history.history import History
from npvplan.scenario import Scenario

_MOST_RECORDS = 30_000
_LEAST_SCORED = 0.8  # of the records
_FEWEST = 30  # of each class, on each side of a split
_SPLITS = (0.33, 0.5, 0.67, 0.8)  # where the records that a score was fitted on may end
_DROP = 0.15  # in the Gini coefficient, or in a quantity's correlation
_SIGMAS = 4.0
_STEEPEST_CALIBRATION = 1.5
_SUSPECT_GINI = 0.7


def score_findings(history: History, scenario: Scenario) -> Iterator[Finding]:
    """Checks each model's `score`, unless `known_in_time` vouches for it."""
    for name, model in scenario.models.items():
        is_checked = model.score and model.enabled and model.score not in scenario.data.known_in_time
        if is_checked and (finding := _finding(history, str(model.score))):
            yield replace(finding, model=name)


@memoized
def _finding(history: History, column: str) -> Finding | None:
    timeline, values = history.timeline, history.records.features[column]
    if (share := float(values.iloc[: timeline.own].notna().mean())) < _LEAST_SCORED:
        return PartialScore(share=share)
    if values.dtype.kind != "f":
        return None
    rows = np.flatnonzero(values.iloc[: timeline.own].notna())
    rows = rows[:: len(rows) // _MOST_RECORDS + 1]
    score, outcome, batch = values.to_numpy()[rows], history.records.outcome[rows], timeline.batch[rows]
    if has_classes := bool(history.spec.target.class_names):
        outcome = is_rarer(outcome).astype(float)
    drops = []
    for since in np.unique(np.quantile(batch, _SPLITS, method="higher")).tolist():
        early, late = (_skill(score[side], outcome[side], has_classes) for side in (batch < since, batch >= since))
        if early and late and early[0] - late[0] > max(_DROP, _SIGMAS * np.hypot(early[1], late[1])):
            drops.append((late[0] / early[0], since))
    if drops:
        share_left, since = min(drops)
        return FadingScore(since=timeline.calendar.name(since), share_left=share_left)
    return TooTimidScore() if has_classes and _is_too_timid(score, outcome, history.records.weight[rows]) else None


def _skill(score: np.ndarray, outcome: np.ndarray, has_classes: bool) -> tuple[float, float] | None:
    """How well the score ranks the records, from 0 to 1 in either direction, with a standard error."""
    rarer = min(outcome.sum(), (1 - outcome).sum()) if has_classes else len(outcome)
    if rarer < _FEWEST or not np.ptp(score) or not np.ptp(outcome):
        return None
    skill = abs(2 * roc_auc_score(outcome, score) - 1 if has_classes else np.corrcoef(score, outcome)[0, 1])
    return float(skill), float((0.7 if has_classes else 1) * np.sqrt(max(1 - skill**2, 0) / rarer))


def _is_too_timid(score: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> bool:
    """Whether probabilities that are right on average, and rank very well, have a calibration slope far above 1."""
    if score.min() < 0 or score.max() > 1 or (skill := _skill(score, outcome, True)) is None:
        return False
    mean, rate = np.average(score, weights=weight), np.average(outcome, weights=weight)
    if skill[0] < _SUSPECT_GINI or min(abs(mean - rate), abs(1 - mean - rate)) > rate / 4:
        return False
    log_odds = logit(np.clip(score, 1e-4, 1 - 1e-4))[:, None]
    slope = LogisticRegression().fit(log_odds, outcome, weight / weight.mean()).coef_[0, 0]
    return bool(abs(slope) > _STEEPEST_CALIBRATION)
