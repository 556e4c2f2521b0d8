"""All the fits of a replay: first those on our whole history, then the second layers on each trial's records."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from npvplan.decision.strategies import NOBODY
from npvplan.evi.answers import log_odds_columns
from npvplan.history import draws
from npvplan.history.history import History
from npvplan.history.trials import trial_of
from npvplan.replay.executor import Executor
from npvplan.replay.forecasts import Fits, Forecast, ForecastSpec, Overlay, Replay
from npvplan.replay.size import refuse_too_many
from npvplan.replay.tasks import Results
from npvplan.scenario import Formula

_Twins = dict[ForecastSpec, tuple[ForecastSpec, ForecastSpec]]  # a spec as it is fitted, and its control
_Inputs = Callable[[ForecastSpec], np.ndarray]  # a first layer's output, as our records x columns


class Workload:
    """The distinct fits that some forecasts over one history need."""

    def __init__(self, history: History, specs: Iterable[ForecastSpec]) -> None:
        self._history, wanted = history, list(dict.fromkeys(specs))
        self._overlays = {spec: spec.overlay for spec in wanted if spec.overlay}
        first_layers = filter(None, (overlay.first_layer for overlay in self._overlays.values()))
        on_all_records = [*(spec for spec in wanted if not spec.overlay), *first_layers]
        refuse_too_many(history, [*on_all_records, *self._overlays])
        self._first = Fits(history, on_all_records)

    @property
    def fits(self) -> int:
        """How many estimators it would train if nothing were cached."""
        rng, own = draws.generator(0, "stand-ins"), self._history.timeline.own
        layers = self._second_layers(lambda _: rng.random((own, 1)))  # the count does not depend on the values
        return self._first.count + sum(fits.count for fits, _ in layers)

    def run(self, executor: Executor, known: Results) -> Replay:
        """Makes the fits that are not `known` or cached, and builds the forecasts."""
        first = self._first.run(executor, known)
        forecasts, results, made = dict(first.forecasts), dict(first.results), first.fits_made
        for fits, twins in self._second_layers(outputs_of(forecasts)):
            layer = fits.run(_counting_on(executor, made), ChainMap(results, dict(known)))
            for spec, (fitted, control) in twins.items():
                forecasts[spec] = replace(layer.forecasts[fitted], control=layer.forecasts[control])
            results, made = results | dict(layer.results), made + layer.fits_made
        return Replay(forecasts, results, made)

    def _second_layers(self, first_output: _Inputs) -> Iterator[tuple[Fits, _Twins]]:
        for vendors in dict.fromkeys(overlay.vendors for overlay in self._overlays.values()):
            overlays = {spec: overlay for spec, overlay in self._overlays.items() if overlay.vendors == vendors}
            trial, twins = on_one_trial(self._history, overlays, first_output)
            yield Fits(trial, [spec for pair in twins.values() for spec in pair]), twins


def outputs_of(forecasts: Mapping[ForecastSpec, Forecast]) -> _Inputs:
    """Returns what each first layer hands to a second one."""
    return lambda spec: log_odds_columns(forecasts[spec].predictions[NOBODY].values, bool(spec.learner.classes))


def on_one_trial(
    history: History, overlays: dict[ForecastSpec, Overlay], first_output: _Inputs
) -> tuple[History, _Twins]:
    """Adds the first layers' outputs to the features of the trial that the overlays share.

    Returns that trial, and each second layer with its control.
    """
    vendors = next(iter(overlays.values())).vendors
    trial, columns = trial_of(history, vendors), dict[str, pd.Series]()

    def added(values: pd.Series) -> str:
        columns[name := f"(first layer {len(columns) + 1})"] = values
        return name

    @cache
    def of_model(first_layer: ForecastSpec) -> list[str]:
        return [added(pd.Series(column)) for column in first_output(first_layer)[trial.rows].T]

    def of_rule(formulas: tuple[Formula, ...], assume: dict[str, float]) -> list[str]:
        return [added(trial.scope(slice(None), assume).series(formula)) for formula in formulas]

    twins: _Twins = {}
    for spec, overlay in overlays.items():
        names = of_model(overlay.first_layer) if overlay.first_layer else of_rule(overlay.formulas, overlay.assume)
        twins[spec] = _seeing(spec, names), _seeing(overlay.control, names)
    records = replace(trial.records, features=trial.records.features.assign(**columns))
    return replace(trial, records=records), twins


def _seeing(spec: ForecastSpec, columns: list[str]) -> ForecastSpec:
    return replace(spec, training=replace(spec.training, features=(*spec.training.features, *columns)), overlay=None)


def _counting_on(executor: Executor, made_before: int) -> Executor:
    """The executor, with its progress counted on from the fits that have been made already."""
    if (progress := executor.progress) is None:
        return executor
    return replace(executor, progress=lambda made, total: progress(made_before + made, made_before + total))
