"""Works out which of today's records to look up, from fits on the whole history and the vendor's quote."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from npvplan.decision.failures import EstimatorError, reason
from npvplan.decision.grid import Grid
from npvplan.decision.learners import Learner
from npvplan.decision.loss import CostSpec, Loss, loss_of
from npvplan.decision.models import Training, model_of
from npvplan.decision.sample import Examples, Sample
from npvplan.errors import UserError, suggest
from npvplan.evi import learnt
from npvplan.history import draws
from npvplan.history.history import History
from npvplan.history.loading import read_other_records
from npvplan.history.records import Records, stacked
from npvplan.history.table import Table
from npvplan.history.trials import sampled_hit_rate, trial_of
from npvplan.ledger.gain_curve import Candidates, GainCurve
from npvplan.ledger.tariffs import Tariff
from npvplan.replay import splits
from npvplan.scenario import Scenario, feeds
from npvplan.scenario.schema import GrowingVolume
from npvplan.tables import read

_FEWEST = 30  # past records with the vendor's values


@dataclass(frozen=True)
class Ranking:
    """Today's records, from the best look-up to the worst."""

    vendor: str
    model: str
    records: pd.DataFrame  # with the columns: the record's id or row, guess, action, evi, gain, price, net, buy
    loss: Loss
    finds: float  # the probability that a look-up succeeds
    price: float  # expected, of one look-up
    bill: float  # expected, for those to buy
    share_of_period: float  # of a period's included units, tiers and minimum that fall to these records
    shows_no_value: bool  # whether there is something to look up, but no look-up is expected to gain anything


def chosen_model(scenario: Scenario, history: History, vendor: str, name: str | None) -> str:
    """Checks the request, and returns the model to use: the one named, else the baseline, else the first learner."""
    sellers = [
        known for known, terms in scenario.vendors.items() if terms.sells != "rows" and terms.price.can_be_targeted
    ]
    if vendor not in sellers:
        raise UserError(
            f"--vendor {vendor}: no vendor of that name sells look-ups by the record. {suggest(vendor, sellers)}"
        )
    learners = [known for known in (scenario.baseline_name, *scenario.models) if scenario.models[known].learns]
    if name is not None and name not in scenario.models:
        learners += Grid.of(scenario, history).history_rivals.values()
    if name is not None and name not in learners:
        raise UserError(f"--model {name}: no model of that name has a learner. {suggest(name, learners)}")
    if not learners:
        raise UserError("this needs a model with a `learner` or a `score`. Add one.")
    return name or learners[0]


def read_today(path: Path, history: History, vendor: str) -> Records:
    """Reads today's records as the history's file is read. They may lack the outcome, and what the vendor fills in."""
    spec, lookups = history.spec, history.lookups[vendor]
    sheet = read(spec.data.file.model_copy(update={"path": path, "frame": None, "sheet": None}), borrowed=True)
    may_lack = tuple(lookups.sold) if lookups.fills_gaps else ()
    today = read_other_records(sheet, spec, history.records, labelled=False, may_lack=may_lack)
    table = Table(sheet, spec.data, spec.assume)
    for cost in spec.costs.values():
        for name in table.scope.sources(cost):
            if name in history.records.formula_inputs:
                table.raw(name)  # this refuses a file that lacks a column which the costs read
    return today


def rank(history: History, scenario: Scenario, vendor: str, name: str, today: Records, file: str) -> Ranking:
    """Prices a look-up for each of today's records, which are taken as a sample of one period's.

    The model acts by `threshold` whatever its own treatment, so that a look-up gets no credit for a free retuning.
    """
    lookups, terms, model = (
        history.lookups[vendor],
        scenario.vendors[vendor],
        _training(history, scenario, name, vendor),
    )
    today = _with_past_outcomes(today, history, model)
    assume = CostSpec.of(scenario).assume_in(len(history.volume))
    scope = history.scope_of(today, slice(None), assume, lambda nth: f"{file}, row {today.row[nth]}")
    loss = loss_of(scenario.costs, scope)
    fields = [column for column in lookups.sold if column in model.features] if lookups.fills_gaps else []
    gaps = today.features[fields].isna().to_numpy() if lookups.fills_gaps else np.ones((len(today), 1), dtype=bool)
    askable = np.asarray(gaps.any(axis=1))
    for key in (key for key in terms.match if key in today.keys):
        askable &= today.keys[key].notna().to_numpy()
    try:
        prediction, evi = _TodaysFits(history, scenario, vendor, model, today, fields, gaps).predict(loss)
    except (EstimatorError, MemoryError) as error:
        raise UserError(f"the fit of {name} with {vendor} failed: {reason(error)}") from error
    asked = lookups.askable[: history.timeline.own]
    finds = float(lookups.hit[: len(asked)][asked].mean()) if asked.any() and terms.file else terms.finds
    finds = sampled_hit_rate(history, vendor) if lookups.is_sampled else finds
    evi, tariff, size = evi * askable, Tariff(terms.price), len(today)
    billed = np.full(size, finds if terms.price.per == "hit" else 1.0)
    share = size / max(_period_volume(history, scenario), size) if len(tariff.kinks) else 1.0
    candidates = Candidates(evi * finds, billed, np.ones(size), askable, np.zeros(size, bool), np.arange(size))
    buy = _to_buy(candidates, tariff, share)
    units = np.array(billed @ buy / share)  # in the whole period
    price, name_column = float(tariff.each[tariff.tier(units)]) * float(billed[0]), scenario.data.id
    names = {name_column: today.keys[name_column]} if name_column in today.keys else {"row": today.row}
    table = pd.DataFrame(names).assign(
        guess=loss.shown_prediction(prediction),
        action=loss.shown_actions(loss.best(prediction)),
        evi=evi,
        gain=evi * finds,
        price=price * askable,
        net=evi * finds - price * askable,
        buy=buy,
    )
    table = table.iloc[np.lexsort((-evi, ~askable, ~buy))].reset_index(drop=True)
    shows_no_value = bool(askable.any() and not evi.any())
    return Ranking(vendor, name, table, loss, finds, price, share * float(tariff.charge(units)), share, shows_no_value)


def _period_volume(history: History, scenario: Scenario) -> float:
    """The records in the coming period: the scenario's `volume` if it gives one, and else the real flow."""
    volume = scenario.volume
    if volume is None:
        return history.flow.usual_volume(scenario.per_year)
    if isinstance(volume, GrowingVolume):
        return volume.start
    return volume[0] if isinstance(volume, list) else volume


def _training(history: History, scenario: Scenario, name: str, vendor: str) -> Training:
    """How the model is fitted, without the features that cannot be had until the vendor has been asked."""
    model = model_of(name, scenario, history) if name in scenario.models else Grid.of(scenario, history).models[name]
    if vendor in model.needs or model.training is None:
        raise UserError(f"the model {name!r} needs {vendor} for every record, so it cannot choose. Use --model.")
    kept = (name for name in model.training.features if vendor not in feeds.feeders(scenario, [name], history.sold))
    return replace(model.training, features=tuple(kept))


def _with_past_outcomes(today: Records, history: History, model: Training) -> Records:
    """Today's records, with the columns of each recurring key that the model uses."""
    used = (key for key in history.recurring_keys if not set(model.features).isdisjoint(key.values))
    frames = (key.for_new(today, history.spec, history.records, history.timeline) for key in used)
    return replace(today, features=pd.concat([today.features, *frames], axis=1))


def _to_buy(candidates: Candidates, tariff: Tariff, share_of_period: float) -> np.ndarray:
    curve = GainCurve.of(candidates, np.zeros(len(candidates.gain), dtype=int), 1)
    buy = np.zeros(len(candidates.gain), dtype=bool)
    buy[curve.order[: curve.stops(tariff, np.zeros(1, dtype=int), np.ones(1) / share_of_period, np.ones(1))[0]]] = True
    return buy


@dataclass(frozen=True)
class _TodaysFits:
    """Learns from the past records that have the vendor's values, after making gaps like today's in them."""

    history: History
    scenario: Scenario
    vendor: str
    model: Training
    today: Records
    fields: list[str]  # those of the model's columns whose gaps the vendor fills
    gaps: np.ndarray  # today's record x field

    def predict(self, loss: Loss) -> tuple[np.ndarray, np.ndarray]:
        """Returns the prediction and the EVI of each of today's records."""
        history, scenario, model, lookups = self.history, self.scenario, self.model, self.history.lookups[self.vendor]
        window = splits.TrainingWindow(1, model.window, model.half_life)
        past = splits.training_rows(history, window, len(history.volume) + 1)
        has_values = lookups.values[self.fields].notna().all(axis=1).to_numpy() if lookups.fills_gaps else lookups.hit
        if (count := has_values[past].sum()) < _FEWEST:
            raise UserError(
                f"only {count} past records have the values of {self.vendor}. It takes {_FEWEST} to learn from."
            )
        columns = history.columns(model.features, [self.vendor])
        rich = {name: history.series[column] for name, column in columns.items()}
        base, now = self._before_lookup(rich), np.arange(len(self.today)) + len(history.records)
        weight = splits.training_weights(history, window, past, len(history.volume) + 1)
        weight = history.records.weight[past] if weight is None else weight
        learner = Learner.of(model.learner, model.params, scenario.costs, scenario.seed)
        examples = Examples(Sample(base, past), history.records.outcome[past], weight)
        prediction = learner.fit(examples)(Sample(base, now))
        if lookups.is_sampled:  # from here on, a record that was not sent would pass for a miss
            trial, up = trial_of(history, frozenset([self.vendor])), np.zeros(len(history.records))
            up[trial.rows] = trial.population_weight / history.records.weight[trial.rows]
            examples = replace(examples, weight=weight * up[past]).take(up[past] > 0)
            past, weight = examples.sample.rows, examples.weight
        known = has_values[past]
        if lookups.fills_gaps and (whole := ~self.gaps.any(axis=1)).any():
            both = {name: stacked(column, self.today.features[name]) for name, column in rich.items()}
            predict = learner.fit(Examples(Sample(both, past), examples.outcome, weight))
            prediction[whole] = predict(Sample(both, now[whole]))
        fold = draws.group_folds(scenario.seed, history.clusters(slice(history.timeline.own))[1][past], splits.FOLDS)
        before = _cross_predict(learner.fit, examples, fold)[known]
        after = _cross_predict(learner.fit, Examples(Sample(rich, past), examples.outcome, weight), fold)[known]
        past_loss = CostSpec.of(scenario).loss(history, past[known], len(history.volume))
        records = learnt.BeforeLookup(Sample(base, past[known]), past_loss, before, "threshold")
        gain = learnt.learn(learnt.PastLookups(records, after, examples.outcome[known], weight[known]), scenario.seed)
        return prediction, gain(learnt.BeforeLookup(Sample(base, now), loss, prediction, "threshold")).astype(float)

    def _before_lookup(self, rich: dict[str, pd.Series]) -> dict[str, pd.Series]:
        """The model's columns before a look-up, for the history and then for today."""
        size, patterns = len(self.history.records), self.gaps[self.gaps.any(axis=1)]
        columns = {name: rich[name] for name in self.model.features}
        if self.fields and len(patterns):
            drawn = patterns[draws.generator(self.scenario.seed, "today").integers(len(patterns), size=size)]
            columns |= {name: columns[name].mask(drawn[:, at]) for at, name in enumerate(self.fields)}
        return {name: stacked(column, self.today.features[name]) for name, column in columns.items()}


def _cross_predict(
    fit: Callable[[Examples], Callable[[Sample], np.ndarray]], examples: Examples, fold: np.ndarray
) -> np.ndarray:
    """Predicts each fold of the examples from a fit on the other folds."""
    places = [np.flatnonzero(fold == held) for held in np.unique(fold)]
    parts = [fit(examples.take(fold != fold[rows[0]]))(examples.sample.take(rows)) for rows in places]
    return np.concatenate(parts)[np.argsort(np.concatenate(places))]
