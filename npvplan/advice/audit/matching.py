"""How often a vendor finds our records: overall, by batch and by outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.special import chdtrc

from npvplan.advice.audit import Flaw, any_buyer
from npvplan.advice.result import Finding
from npvplan.history.history import History
from npvplan.scenario import Purchase, Scenario
from npvplan.words import percent

_LOW = 0.8  # of what `finds` leads one to expect
_GAP = {"batch": 0.2, "outcome": 0.1}
_BY_CHANCE = 1e-4
_FEWEST = 30


@dataclass(frozen=True)
class Rates:
    overall: float | None
    by_batch: dict[str, float] = field(default_factory=dict)
    by_outcome: dict[str, float] = field(default_factory=dict)
    uneven: dict[str, tuple[str, str]] = field(default_factory=dict)  # by batch or outcome: the worst and the best


def rates(history: History, scenario: Scenario, vendor: str) -> Rates:
    return history.memo.get(("match rates", vendor), lambda: _rates(history, scenario, vendor))


def _rates(history: History, scenario: Scenario, vendor: str) -> Rates:
    if vendor not in history.lookups:
        delivery = history.deliveries[Purchase(vendor, max(scenario.vendors[vendor].amounts))]
        return Rates(delivery.delivered / delivery.ordered if delivery.ordered else None)
    timeline, lookups = history.timeline, history.lookups[vendor]
    if not len(asked := np.flatnonzero(lookups.asks[: timeline.own])):
        return Rates(None)
    hit, weight, outcome = lookups.hit[asked], history.records.weight[asked], history.records.outcome[asked]
    classes = scenario.costs.class_names
    if scenario.costs.is_quantity:
        outcome, classes = outcome > np.median(outcome), ("the lower half", "the upper half")
    splits = {
        "batch": _split(timeline.batch[asked], [timeline.calendar.name(b) for b in range(timeline.count)], hit, weight),
        "outcome": _split(outcome.astype(np.intp), list(classes), hit, weight),
    }
    uneven = {
        by: ends for by, (shares, ends) in splits.items() if ends and shares[ends[1]] - shares[ends[0]] > _GAP[by]
    }
    return Rates(float(np.average(hit, weights=weight)), splits["batch"][0], splits["outcome"][0], uneven)


def _split(
    member: np.ndarray, names: list[str], hit: np.ndarray, weight: np.ndarray
) -> tuple[dict[str, float], tuple[str, str] | None]:
    """The rate in each group and, if they differ by more than chance, the worst group and the best."""
    records, cases = np.bincount(member), np.bincount(member, weight)
    shares = {names[at]: found / cases[at] for at, found in enumerate(np.bincount(member, weight * hit)) if records[at]}
    large, mean = np.flatnonzero(records >= _FEWEST), hit.mean()
    if len(large) < 2 or mean in (0, 1):
        return shares, None
    scatter = np.sum(
        (np.bincount(member, hit)[large] - mean * records[large]) ** 2 / (records[large] * mean * (1 - mean))
    )
    ranked = sorted((names[at] for at in large), key=shares.__getitem__)
    return shares, (ranked[0], ranked[-1]) if chdtrc(len(large) - 1, scatter) < _BY_CHANCE else None


def flaws(history: History, scenario: Scenario, vendor: str) -> Iterator[Flaw]:
    found, terms = rates(history, scenario, vendor), scenario.vendors[vendor]
    if found.overall is None:
        message = f"No record has a gap for {vendor} to fill. To price whole columns, use `sells: features`."
        yield Flaw(Finding("nothing_to_buy", vendor, message))
    elif found.overall < _LOW * terms.finds:
        message = (
            f"Only {percent(found.overall)} of the look-ups at {vendor} find a match. The figures allow for that. "
            "Check how the keys are spelt, and ask to pay per hit."
        )
        yield Flaw(Finding("low_match_rate", vendor, message))
    if ends := found.uneven.get("batch"):
        message = (
            f"The match rate of {vendor} runs from {percent(found.by_batch[ends[0]])} in {ends[0]} to "
            f"{percent(found.by_batch[ends[1]])} in {ends[1]}. Ask the vendor which rate to expect, "
            "and put it in the contract."
        )
        yield Flaw(Finding("match_rate_by_batch", vendor, message))
    if ends := found.uneven.get("outcome"):
        message = (
            f"The match rate of {vendor} depends on the outcome: {percent(found.by_outcome[ends[0]])} for {ends[0]}, "
            f"{percent(found.by_outcome[ends[1]])} for {ends[1]}. The file may have been put together after the fact. "
            "Ask for the data as it stood on each date."
        )
        yield Flaw(Finding("match_rate_by_outcome", vendor, message), any_buyer(vendor))
    if terms.file and scenario.data.time and not terms.known_at:
        message = (
            f"The vendor {vendor} has no `known_at`, so its values count as known for every past record. That is right "
            "only if they never change. Otherwise ask for dated rows, since today's values flatter a replay."
        )
        yield Flaw(Finding("no_known_at", vendor, message))
