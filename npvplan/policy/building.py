"""Builds a strategy's `Policy` from its fits on the whole history, with thresholds set for the planned volume."""

from dataclasses import replace

import numpy as np

from npvplan.decision.capacity import cut_off_for_share
from npvplan.decision.grid import Grid
from npvplan.decision.loss import FLAG
from npvplan.decision.strategies import NOBODY, Step, Strategy, subsets
from npvplan.evi.fitted import FittedForecast
from npvplan.history.history import History
from npvplan.ledger.backtest import Backtest, Decisions, DecisionSpec
from npvplan.ledger.horizon import Horizon
from npvplan.ledger.tariffs import Tariff
from npvplan.ledger.waterfalls import descent_of
from npvplan.policy.estimator import Acting, AskingTerms, Layer, Policy, columns_read
from npvplan.policy.reading import RecordLayout
from npvplan.replay.executor import Executor
from npvplan.replay.forecasts import ForecastSpec
from npvplan.replay.production import for_production
from npvplan.replay.tasks import Results
from npvplan.scenario import Scenario


def policy_of(
    scenario: Scenario, history: History, grid: Grid, strategy: Strategy, executor: Executor, known: Results
) -> Policy:
    """Fits one strategy of the grid. `known` holds the results of fits that have been made already."""
    alone = replace(grid, strategies=(strategy,))
    spec = ForecastSpec.of_grid(scenario, alone, history).get(strategy)
    production = for_production(history, spec, executor, known) if spec else None
    forecasts = {strategy: production.forecast} if production else {}
    decisions = Backtest.of(DecisionSpec.of(scenario, history), alone, forecasts).decisions[strategy]
    fitted, layer = production.fitted if production else None, None
    if spec and spec.overlay and production:
        layer = Layer(production.layer_columns, production.first_layer, spec.overlay.formulas)
    used = grid.data_used(strategy)
    vendors = [*used.for_all.lookups, *used.targeted_vendors]
    terms, path = _terms(scenario, history, decisions, strategy, fitted)
    return Policy(
        strategy.id,
        tuple(vendors),
        terms,
        RecordLayout.of(history, scenario.assume, vendors, columns_read(fitted, layer)),
        fitted,
        layer,
        _acting(scenario, history, decisions, strategy, path),
    )


def planned_volume(scenario: Scenario, history: History) -> float:
    """Returns the records in the coming period: the plan's own, or else the real flow."""
    if scenario.is_projected:
        return float(Horizon.of(scenario, history).volume[0])
    return history.flow.usual_volume(scenario.per_year)


def _latest(history: History) -> np.ndarray:
    """The scored records of the latest third of the batches, whose fits are the most like those on the whole."""
    timeline = history.timeline
    first = timeline.filled[0 if timeline.is_cross_fitted else -max(len(timeline.filled) // 3, 1)]
    return np.arange(timeline.edges[first], timeline.own) - timeline.first_scored


def _terms(
    scenario: Scenario, history: History, decisions: Decisions, strategy: Strategy, fitted: FittedForecast | None
) -> tuple[dict[str, AskingTerms], np.ndarray]:
    """Each targeted vendor's threshold, and the path that each of the latest records takes under them."""
    rows, order = _latest(decisions.spec.history), strategy.policy.targeted_vendors
    if not order or fitted is None:
        return {}, np.zeros(len(rows), dtype=int)
    tariffs = {vendor: Tariff(scenario.vendors[vendor].price) for vendor in order}
    descent = descent_of(decisions, strategy, tariffs).take(rows)
    scale = np.array([planned_volume(scenario, history) / descent.weight.sum()])
    found = descent.thresholds(tariffs, scale, {}, pooled=True)
    path, terms = descent.paths(found), {}
    for at, (vendor, tariff) in enumerate(tariffs.items()):
        bills_hits, rate = vendor in descent.bills_hits, descent.steps[Step(NOBODY, vendor)].hit_rate
        units = scale[0] * (descent.weight * (rate if bills_hits else 1.0)) @ (path >> at & 1)
        mean_price = float(tariff.charge(units) / units if units else tariff.each[0])
        rates, threshold = fitted.steps[Step(NOBODY, vendor)].hit_rates, float(found[vendor][0])
        hit_rate = float(rates.by_pattern[0] * rates.left)
        terms[vendor] = AskingTerms(threshold, bills_hits, vendor in descent.has_kinks, mean_price, hit_rate)
    return terms, path


def _acting(scenario: Scenario, history: History, decisions: Decisions, strategy: Strategy, path: np.ndarray) -> Acting:
    spec, states = decisions.spec, subsets(strategy.policy.targeted_vendors)
    timeline, cut_offs, least = spec.history.timeline, {}, 0.0
    if decisions.meets_floors:
        cut_offs = {s: decisions.floor_cut_off(s, timeline.count, np.full(timeline.own, np.nan)) for s in states}
    if spec.capacity:
        rows = _latest(spec.history)
        priority = np.array([(decisions.priority(s) * (decisions.wanted(s) == FLAG))[rows] for s in states])
        weight, share = spec.history.scored_weight[rows], spec.capacity.share(spec.history)
        least = cut_off_for_share(priority[path, np.arange(len(rows))], weight, share)
    period, settings = 0 if scenario.is_projected else len(history.volume), decisions.model.final_settings(spec.tuning)
    model = replace(decisions.model)  # a copy, without what has been memoized on it
    return Acting(model, scenario.costs, period, settings, history.class_words, cut_offs, least)
