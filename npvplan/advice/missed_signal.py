"""Whether the built-in boosting finds a signal in a vendor's data that the user's own learners miss."""

import math
from collections.abc import Callable
from dataclasses import replace

from npvplan.decision.grid import Grid
from npvplan.evidence.signal import Signals
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest
from npvplan.scenario import ModelBlock, Scenario

Prober = Callable[[Scenario, Grid], Backtest]
_LEARNER = "boosting"
_LEVEL = 0.005  # stricter than the first test, since every vendor that failed it gets this second chance
_REFITS = 3  # over the whole replay, which keeps these extra fits few
_MOST_RECORDS = 50_000  # that each of them learns from


def boosting_finds_signal(vendor: str, scenario: Scenario, history: History, probe: Prober) -> bool:
    """Replays boosting on all our features, with and without a vendor of look-ups, and tests the difference.

    It is not tried where the scenario has boosting already, or has no features for the vendor to be tested beside.
    """
    has_boosting = any(model.enabled and model.learner == _LEARNER for model in scenario.models.values())
    if has_boosting or vendor not in history.lookups or not scenario.features or not history.timeline.warm_up:
        return False
    timeline = history.timeline
    window = math.ceil(_MOST_RECORDS * timeline.count / timeline.own)
    is_dense = (timeline.edges[1:] > timeline.edges[:-1]).all() and scenario.data.label_delay is None
    model = ModelBlock.model_construct(
        learner=_LEARNER,
        features=scenario.features,
        retrain_every=math.ceil(len(timeline.scored) / _REFITS),
        window=window if window < timeline.count and is_dense and not scenario.data.known_at else None,
    )
    offer = {vendor: scenario.vendors[vendor].model_copy(update={"buy": ["all"]})}
    changes = {"models": {_LEARNER: model}, "baseline": None, "vendors": offer, "require": None, "capacity": None}
    alone = scenario.model_copy(update=changes)
    grid = Grid.of(alone, history)
    tested = grid.history_rivals.get(_LEARNER, _LEARNER)
    grid = replace(grid, strategies=tuple(strategy for strategy in grid.strategies if strategy.model == tested))
    if not (buyers := [strategy for strategy in grid.strategies if strategy.vendors]):
        return False
    signals = Signals(probe(alone, grid), frozenset(), lambda _: True)
    return replace(signals.of_vendor(buyers[0], vendor), level=_LEVEL).is_shown
