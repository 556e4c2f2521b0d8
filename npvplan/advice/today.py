"""Which of today's records to look up: a fit on the history, a learnt gain, and the vendor's quote."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import cast

import numpy as np
import pandas as pd

from npvplan.decision.loss import Loss, OverUnderLoss, loss_of
from npvplan.errors import UserError, suggest
from npvplan.history.history import History, scope_of
from npvplan.history.records import Records
from npvplan.ledger.buying import Ladder, Offers
from npvplan.ledger.invoices import Tariff
from npvplan.replay.today import Practice
from npvplan.scenario import Scenario
from npvplan.words import figure, money, percent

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
    scope = scope_of(today, scenario, slice(None), len(history.volume))
    loss = loss_of(scenario.costs, scope, lambda nth: f"{file}, row {today.row[nth]}")
    fields = [column for column in lookups.sold if column in scenario.features_of(model)] if lookups.fills else []
    gaps = today.features[fields].isna().to_numpy() if lookups.fills else np.ones((len(today), 1), dtype=bool)
    asks = np.asarray(gaps.any(axis=1))
    for key in (key for key in terms.match if key in today.keys):
        asks &= today.keys[key].notna().to_numpy()
    try:
        prediction, evi = Practice(history, scenario, vendor, model, today, fields, gaps).appraise(loss)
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
    if asks.any() and not evi.any():
        sentence = "The history holds no evidence that this look-up improves the decision, so none is worth its price."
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
