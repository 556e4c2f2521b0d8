"""Counts a replay's fits without describing each of them, so that a grid with too many is refused at once."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from npvplan.history.history import History
from npvplan.history.trials import trial_of
from npvplan.replay.forecasts import ForecastSpec
from npvplan.replay.planner import TOO_MANY_FITS
from npvplan.replay.splits import TrainingWindow, walk_forward
from npvplan.scenario import limits


def refuse_too_many(history: History, specs: list[ForecastSpec]) -> None:
    """Raises a UserError if these forecasts need more fits than the limit.

    Strategies share a series of fits if its learner, columns and window are the same. Two series that differ are both
    counted whole, although some of their fits may turn out to be equal.
    """
    series = dict(entry for spec in specs for entry in _series(history, spec))
    if len(series) * len(history.timeline.scored) <= limits.FITS:
        return

    @cache
    def splits(records: History, window: TrainingWindow) -> int:
        return len(walk_forward(records, window))

    # How far back a model looks has almost no bearing on how often it is refitted.
    count = sum(splits(records, replace(window, length=None, half_life=None)) for records, window in series.values())
    limits.at_most(count, limits.FITS, "fits", TOO_MANY_FITS)


def _series(history: History, spec: ForecastSpec) -> Iterator[tuple[object, tuple[History, TrainingWindow]]]:
    """Yields each walk-forward series of fits behind a forecast: what identifies it, its records and its window."""
    overlay, parts = spec.overlay, [spec]
    if overlay:
        history, parts = trial_of(history, overlay.vendors), [spec, overlay.control]
    inputs = overlay and (overlay.vendors, overlay.first_layer, overlay.formulas)
    for part in parts:
        answers = part.answers(history, frozenset(part.policy.targeted_vendors))
        fits = [*answers.fits.values(), *map(answers.control, answers.fits)]
        for step in part.steps(history):
            yield (inputs, step), (history, step.after.fits[step.step.reached].window)
        for fit in fits:
            yield (inputs, replace(fit, predicts_warm_up=False)), (history, fit.window)
