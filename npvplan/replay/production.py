"""Takes the replay one step past the history, and keeps those fits, so that a strategy can run on new records."""

from collections import ChainMap
from dataclasses import dataclass, replace
from functools import reduce
from typing import cast

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.strategies import Step
from npvplan.evi.fitted import FittedForecast, FittedLearner, FittedStep
from npvplan.evi.waterfall import SEGMENTS, Precedents, Prospect, in_segments
from npvplan.history.history import History
from npvplan.replay import fingerprints, workload
from npvplan.replay.executor import Executor
from npvplan.replay.forecasts import Forecast, ForecastSpec
from npvplan.replay.planner import FitPlanner, FitSpec, ModelFit
from npvplan.replay.splits import after_the_history
from npvplan.replay.targeting import StepFits
from npvplan.replay.tasks import Results, Store, on_one_thread
from npvplan.replay.waterfalls import SegmentFit, WaterfallFits


@dataclass(frozen=True)
class Production:
    """One strategy's fits on the whole history, and its replay."""

    forecast: Forecast
    fitted: FittedForecast
    first_layer: FittedLearner | None = None  # if `fitted` is a second layer on top of a learner
    layer_columns: tuple[str, ...] = ()  # under which a second layer reads what the first gives it


def for_production(history: History, spec: ForecastSpec, executor: Executor, known: Results) -> Production:
    """Fits a strategy on the whole history. Its replay comes first, from `known` and the cache where it can."""
    replay = workload.Workload(history, [spec]).run(executor, known)
    results, forecast = ChainMap(dict(replay.results), dict(known)), replay.forecasts[spec]
    if (overlay := spec.overlay) is None:
        return Production(forecast, _FinalFits(FitPlanner(history), spec, results).forecast())
    trial, twins = workload.on_one_trial(history, {spec: overlay}, workload.outputs_of(replay.forecasts))
    layer, first = twins[spec][0], overlay.first_layer
    return Production(
        forecast,
        _FinalFits(FitPlanner(trial), layer, results).forecast(),
        _FinalFits(FitPlanner(history), first, results).learner(first.fits(history, first.policy)) if first else None,
        layer.training.features[len(spec.training.features) :],
    )


@dataclass(frozen=True, eq=False)
class _FinalFits:
    """Makes each fit that the replay would make before one more batch."""

    planner: FitPlanner
    spec: ForecastSpec
    results: Results  # of the replay

    @property
    def _store(self) -> Store:
        history = self.planner.history
        return Store(history.series, history.records.outcome, history.records.weight)

    def forecast(self) -> FittedForecast:
        """Fits the model with each set of the targeted vendors, and the gain of each step."""
        spec, order = self.spec, self.spec.policy.targeted_vendors
        answers = spec.answers(self.planner.history, frozenset(order))
        (_, base), *others = answers.fits.items()
        informed = {found: (self.learner(fits), self.learner(answers.control(found))) for found, fits in others}
        parts = order, spec.training.treatment, bool(spec.learner.classes), self.learner(base), informed
        return FittedForecast(*parts, *self._steps(spec.waterfall(self.planner)))

    @memoized
    def learner(self, fits: FitSpec) -> FittedLearner:
        """Fits one model."""
        split = after_the_history(self.planner.history, fits.window)
        task = self.planner.task(fits, fingerprints.of_learner(fits.learner), split)
        with task.naming_failure():
            needed = {need.key: need.single_threaded_job({})(self._store) for need in task.needs}
            predictor = on_one_thread(cast(ModelFit, task.job(needed)).fitted, self._store)
        return FittedLearner(predictor, fits.columns, fits.with_choice, self.spec.acts_on_choices)

    def _steps(self, waterfall: WaterfallFits) -> tuple[dict[Step, FittedStep], Precedents | None]:
        history, steps = self.planner.history, {step: self._step(fits) for step, fits in waterfall.steps.items()}
        if not waterfall.followed:
            return steps, None
        period, store = len(history.timeline.scored), self._store
        samples = (fits.precedents(after_the_history(history, fits.window)) for fits in waterfall.steps.values())
        rows = reduce(np.intersect1d, samples)
        standing = {step: fits.standing(rows, period, self.results) for step, fits in waterfall.steps.items()}
        past: dict[Step, Prospect] = {}
        for step, fits in waterfall.steps.items():
            gain = steps[step].gain(standing[step].records(store))
            past[step] = steps[step].hit_rates.prospect(gain, fits.before.pattern[rows], fits.askable[rows])
        weight = history.fit_weight(rows, history.timeline.count)
        for step in waterfall.followed:
            fit = SegmentFit.of(waterfall.order, step, standing[step].position(), past, weight)
            segments = fit.fitted()
            steps[step], past[step] = (
                replace(steps[step], segments=segments),
                in_segments(past[step], segments(fit.inputs)),
            )
        return steps, Precedents(past, weight, np.zeros(len(rows), dtype=int), SEGMENTS)

    def _step(self, fits: StepFits) -> FittedStep:
        split = after_the_history(fits.history, fits.window)
        fit = fits.fit(split, self.results)
        hit_rates = fits.hit_rates(split, fits.history.timeline.count)
        return FittedStep(on_one_thread(fit.fitted, self._store), fit.past.columns, hit_rates, None)
