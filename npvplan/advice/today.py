"""Which of today's records to look up: a fit on the history, a learnt gain, and the vendor's quote."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import cast

import numpy as np
import pandas as pd

from npvplan.data import draws
from npvplan.data.history import History, scope_of
from npvplan.data.records import Records, stacked
from npvplan.decision.learners import Learner
from npvplan.decision.loss import Loss, OverUnderLoss, loss_of
from npvplan.decision.sample import Examples, Sample
from npvplan.errors import UserError, suggest
from npvplan.evi import learnt
from npvplan.ledger.buying import Ladder, Offers
from npvplan.ledger.invoices import Tariff
from npvplan.replay import schedule
from npvplan.scenario import Model, Scenario
from npvplan.words import figure, money, percent

_FEWEST = 30
_SMALLER_UNITS = {"week": (7, "days"), "day": (24, "hours"), "hour": (60, "minutes"), "minute": (60, "seconds")}


@dataclass(frozen=True)
class Ranking:
    vendor: str
    model: str
    currency: str
    records: pd.DataFrame  # best first: record, guess, action, evi, gain, price, net, buy
    finds: float
    bill: float  # expected, for those to buy
    break_even: str


def chosen_model(scenario: Scenario, vendor: str, name: str | None) -> str:
    """Checks the request before any data is read. By default, the baseline, or else the first model that learns."""
    sellers = [known for known, terms in scenario.vendors.items() if terms.sells != "rows" and terms.price.per != "key"]
    if vendor not in sellers:
        raise UserError(
            f"--vendor {vendor}: no vendor of that name sells look-ups by the record. {suggest(vendor, sellers)}"
        )
    learners = [known for known in (scenario.baseline_name, *scenario.models) if scenario.models[known].learns]
    if name is not None and name not in learners:
        raise UserError(f"--model {name}: no model of that name has a learner. {suggest(name, learners)}")
    return name or learners[0]


def rank(history: History, scenario: Scenario, vendor: str, name: str, today: Records, file: str) -> Ranking:
    """The model's probabilities are acted on by `threshold`, so that a look-up gets no credit for a free retuning."""
    lookups, terms, model = history.lookups[vendor], scenario.vendors[vendor], scenario.models[name]
    place = lambda nth: f"{file}, row {today.row[nth]}"  # noqa: E731
    loss = loss_of(scenario.costs, scope_of(today, scenario, slice(None), len(history.volume)), place)
    fields = [column for column in lookups.sold if column in scenario.features_of(model)] if lookups.fills else []
    gaps = today.features[fields].isna().to_numpy() if lookups.fills else np.ones((len(today), 1), dtype=bool)
    asks = np.asarray(gaps.any(axis=1))
    for key in (key for key in terms.match if key in today.keys):
        asks &= today.keys[key].notna().to_numpy()
    try:
        prediction, evi = _Study(history, scenario, vendor, model, today, fields, gaps).appraise(loss)
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"the fit of {name} with {vendor} failed: {type(error).__name__}: {error}") from error
    own = lookups.keyed[: history.timeline.own]
    finds = float(lookups.hit[: len(own)][own].mean()) if own.any() and terms.file else terms.finds
    evi, tariff = evi * asks, Tariff(terms.price)
    billed = np.full(len(today), finds if terms.price.per == "hit" else 1.0)
    buy = _bought(
        Offers(evi * finds, billed, np.ones(len(today)), asks, np.zeros_like(asks), np.arange(len(today))), tariff
    )
    units = np.array(billed @ buy)
    price = float(tariff.each[tariff.step(units)]) * float(billed[0])
    table = _table(scenario, today, loss, prediction).assign(evi=evi, gain=evi * finds, price=price * asks)
    table = table.assign(net=table["gain"] - table["price"], buy=buy).iloc[np.lexsort((-evi, ~asks, ~buy))]
    sentence = _break_even(scenario, loss, price / finds) if finds else "No look-up succeeds, so none pays."
    return Ranking(
        vendor, name, scenario.currency, table.reset_index(drop=True), finds, float(tariff.charge(units)), sentence
    )


def _bought(offers: Offers, tariff: Tariff) -> np.ndarray:
    """Today's records count as one period's."""
    ladder = Ladder.of(offers, np.zeros(len(offers.gain), dtype=int), 1)
    buy = np.zeros(len(offers.gain), dtype=bool)
    buy[ladder.order[: ladder.stops(tariff, np.zeros(1, dtype=int), np.ones(1), np.ones(1))[0]]] = True
    return buy


def _table(scenario: Scenario, today: Records, loss: Loss, prediction: np.ndarray) -> pd.DataFrame:
    costs, action, key = scenario.costs, loss.best(prediction), scenario.data.id
    guess = prediction[:, 0 if costs.is_quantity else 1].astype(float)
    return pd.DataFrame({key: today.keys[key]} if key in today.keys else {"row": today.row}).assign(
        guess=np.array(costs.classes)[prediction.argmax(axis=1)] if costs.form == "actions" else guess,
        action=action if costs.is_quantity else np.array(costs.action_names)[action],
    )


@dataclass(frozen=True)
class _Study:
    """The history's records that have the vendor's values, with today's gaps made in them."""

    history: History
    scenario: Scenario
    vendor: str
    model: Model
    today: Records
    fields: list[str]
    gaps: np.ndarray

    def appraise(self, loss: Loss) -> tuple[np.ndarray, np.ndarray]:
        """Today's predictions and EVI."""
        history, scenario, model, lookups = self.history, self.scenario, self.model, self.history.lookups[self.vendor]
        course = schedule.Course(1, model.window, model.half_life, by_period=False)
        past = schedule.learnt_from(history, course, len(history.volume) + 1)
        told = (lookups.values[self.fields].notna().all(axis=1).to_numpy() if lookups.fills else lookups.hit)[past]
        if told.sum() < _FEWEST:
            raise UserError(
                f"only {told.sum()} past records have the values of {self.vendor}. It takes {_FEWEST} to learn from."
            )
        columns = history.columns(scenario.features_of(model), [self.vendor])
        rich = {name: history.series[column] for name, column in columns.items()}
        base, now = self._without(rich), np.arange(len(self.today)) + len(history.records)
        weight = schedule.faded(history, course, past)
        weight = history.records.weight[past] if weight is None else weight
        learner = Learner.of(model, scenario.costs, scenario.seed)
        examples = Examples(Sample(base, past), history.records.outcome[past], weight)
        prediction = learner.fit(examples)(Sample(base, now))
        if lookups.fills and (whole := ~self.gaps.any(axis=1)).any():
            both = {name: stacked(column, self.today.features[name]) for name, column in rich.items()}
            prediction[whole] = learner.fit(Examples(Sample(both, past), examples.outcome, weight))(
                Sample(both, now[whole])
            )
        fold = draws.deal(scenario.seed, "folds", history.clumps(slice(history.timeline.own))[1][past], schedule.FOLDS)
        before = _held_out(learner.fit, examples, fold)[told]
        after = _held_out(learner.fit, Examples(Sample(rich, past), examples.outcome, weight), fold)[told]
        past_loss = loss_of(
            scenario.costs, history.scope(scenario, past[told], len(history.volume)), history.place(past[told])
        )
        cases = learnt.Cases(Sample(base, past[told]), past_loss, before, "threshold")
        estimate = learnt.learn(learnt.Evidence(cases, after, examples.outcome[told], weight[told]), scenario.seed)
        return prediction, estimate(learnt.Cases(Sample(base, now), loss, prediction, "threshold")).astype(float)

    def _without(self, rich: dict[str, pd.Series]) -> dict[str, pd.Series]:
        """The columns before a look-up, for the history and then for today."""
        size, patterns = len(self.history.records), self.gaps[self.gaps.any(axis=1)]
        columns = {name: rich[name] for name in self.scenario.features_of(self.model)}
        if self.fields and len(patterns):
            drawn = patterns[draws.generator(self.scenario.seed, "today").integers(len(patterns), size=size)]
            columns |= {name: columns[name].mask(drawn[:, at]) for at, name in enumerate(self.fields)}
        return {name: stacked(column, self.today.features[name]) for name, column in columns.items()}


def _held_out(
    fit: Callable[[Examples], Callable[[Sample], np.ndarray]], examples: Examples, fold: np.ndarray
) -> np.ndarray:
    places = [np.flatnonzero(fold == held) for held in np.unique(fold)]
    parts = [fit(examples.take(fold != fold[rows[0]]))(examples.sample.take(rows)) for rows in places]
    return np.concatenate(parts)[np.argsort(np.concatenate(places))]


def _break_even(scenario: Scenario, loss: Loss, evi: float) -> str:
    """The least EVI that pays, in the outcome's own units, for a record of median stake."""
    stake, costs = float(np.median(loss.stake())), scenario.costs
    typical = "" if len(loss.table) == 1 else " (at the median cost of a mistake)"
    if costs.form == "actions" or not stake:
        return f"Look up when knowing would save more than {money(evi, scenario.currency)} on average."
    if costs.form == "two_classes":
        move = percent(evi / stake)
        return f"Look up when the chance would move past the threshold by more than {move} on average{typical}."
    if costs.form == "squared":
        spread = math.sqrt(evi / stake)
    else:  # as if the prediction's moves were normal
        level = float(np.clip(np.median(cast(OverUnderLoss, loss).level()), 1e-6, 1 - 1e-6))
        spread = evi / (stake * NormalDist().pdf(NormalDist().inv_cdf(level)))
    unit = scenario.data.unit or next((f"{u}s" for u in _SMALLER_UNITS if f"{u}s" in scenario.data.target.lower()), "")
    if spread < 1 and unit.rstrip("s") in _SMALLER_UNITS:
        times, unit = _SMALLER_UNITS[unit.rstrip("s")]
        spread *= times
    unit = unit or f"in {scenario.data.target}"
    return f"Look up when the prediction could move by more than {figure(spread, 2)} {unit}{typical}."
