"""The policy that goes into production: whom to ask about each record, and then what to do with it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, cast

import numpy as np
import pandas as pd

from npvplan.decision.loss import FLAG, PASS, Loss, TwoClassLoss, loss_of
from npvplan.decision.models import Model
from npvplan.decision.strategies import Asked, Step
from npvplan.errors import UserError, listing
from npvplan.evi.answers import Predicted, log_odds_columns
from npvplan.evi.fitted import FittedForecast, FittedLearner
from npvplan.evi.waterfall import Cost, Induction, Prospect
from npvplan.history.history import Column
from npvplan.ledger.thresholds import step_cost
from npvplan.policy.reading import NewRecords, RecordLayout
from npvplan.scenario import Costs, Formula
from npvplan.tables import Sheet

_CHUNK = 200_000  # records that are worked on at once, to bound the memory
Readable: TypeAlias = pd.DataFrame | Sheet


@dataclass(frozen=True)
class AskingTerms:
    """When a policy asks one vendor that it targets."""

    threshold: float  # the expected gain for a billed unit above which it asks
    bills_hits: bool  # whether only a hit is billed
    is_for_volume: bool  # whether tiers, a minimum or included units made the threshold depend on the planned volume
    mean_price: float  # of a billed unit, in a period of that volume
    hit_rate: float


@dataclass(frozen=True)
class Layer:
    """What a second layer is told of each record: a first layer's prediction, or else the parts of a rule."""

    names: tuple[str, ...]
    learner: FittedLearner | None
    formulas: tuple[Formula, ...]


@dataclass(frozen=True)
class Acting:
    """How a prediction becomes an action."""

    model: Model
    costs: Costs
    period: int  # that the costs are taken in
    settings: dict[str, float]  # a retuned rule's cut-offs
    class_words: dict[str, int]
    floor_cut_offs: dict[Asked, float]  # the margin above which to flag, if there are floors to meet
    least_priority: float  # of a flag, so that a period's flags come to the capacity. 0 if there is room for all


@dataclass(frozen=True, repr=False, eq=False)
class Policy:
    """One strategy, fitted on the whole history. Make one with `Plan.policy`.

    It can be pickled, and needs neither the history nor the cache. Its answer for a record does not depend on the other
    records in the call. Every method takes a DataFrame with the history's columns, under the history's names.

    Attributes
    ----------
    strategy : str
        The id of the strategy.
    vendors : tuple of str
        The vendors that it may ask, in their order.
    thresholds : dict
        For each vendor that it targets, the expected gain for a billed unit above which it asks. Under a flat price
        that is the price. Under tiers, a minimum or included units it is set for the planned volume.
    """

    strategy: str
    vendors: tuple[str, ...]
    terms: dict[str, AskingTerms]
    layout: RecordLayout
    fitted: FittedForecast | None  # None for a rule
    layer: Layer | None
    acting: Acting

    @property
    def thresholds(self) -> dict[str, float]:
        """For each vendor that it targets, the expected gain for a billed unit above which it asks."""
        return {vendor: terms.threshold for vendor, terms in self.terms.items()}

    def next_lookup(self, records: pd.DataFrame, asked: Sequence[str] = ()) -> pd.Series:
        """Says which vendor to ask next about each record.

        Parameters
        ----------
        records : DataFrame
            The records. They hold the columns of each vendor in `asked`, blank where it had no hit.
        asked : list of str, optional
            The vendors that have already been asked about all of these records.

        Returns
        -------
        Series
            On the index of `records`: a vendor's name, or missing where no further look-up pays.

        Raises
        ------
        UserError
            If the records lack a column, or `asked` names a vendor that the policy does not use.
        """
        return self._by_chunk(records, asked, lambda batch: pd.DataFrame({"look_up": batch.next_lookup}))["look_up"]

    def decide(self, records: pd.DataFrame, asked: Sequence[str] = ()) -> pd.Series:
        """Says what to do with each record, on what is known of it now.

        Parameters
        ----------
        records : DataFrame
            The records. They hold the columns of each vendor in `asked`, blank where it had no hit.
        asked : list of str, optional
            The vendors that have been asked about all of these records.

        Returns
        -------
        Series
            On the index of `records`: `flag` or `pass`, the name of an action, or the quantity to guess.

        Raises
        ------
        UserError
            If the records lack a column, or a vendor that is bought for every record has not been asked.
        """
        return self._by_chunk(records, asked, lambda batch: pd.DataFrame({"action": batch.decided()}))["action"]

    def explain(self, records: Readable, asked: Sequence[str] = ()) -> pd.DataFrame:
        """Gives the figures behind `next_lookup` and `decide`.

        Parameters
        ----------
        records : DataFrame
            The records. They hold the columns of each vendor in `asked`, blank where it had no hit.
        asked : list of str, optional
            The vendors that have already been asked about all of these records.

        Returns
        -------
        DataFrame
            On the index of `records`: the `guess` and the `action` as things stand; the most promising `vendor`; its
            `evi` if it has a hit; its expected `gain`, with what may follow it; the `price` that this must cover; the
            `net` of those two; and whether to `buy`. A vendor that is bought for all has none of those four figures.
            Under a capacity, `priority` is what a flag is expected to save.

        Raises
        ------
        UserError
            If the records lack a column, or `asked` names a vendor that the policy does not use.
        """
        return self._by_chunk(records, asked, _Batch.explained)

    def loss(self, records: Readable) -> Loss:
        """Returns what each action would cost for these records. This is for npvplan's own commands."""
        return _Batch(self, NewRecords(self.layout, records, ())).loss

    def _by_chunk(
        self, records: Readable, asked: Sequence[str], answer: Callable[["_Batch"], pd.DataFrame]
    ) -> pd.DataFrame:
        if not isinstance(records, pd.DataFrame | Sheet):
            raise UserError(f"the records must be a DataFrame, not a {type(records).__name__}.")
        names = (asked,) if isinstance(asked, str) else tuple(asked)
        parts = [answer(_Batch(self, NewRecords(self.layout, chunk, names).checked())) for chunk in _chunks(records)]
        found = pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]
        return found if isinstance(records, Sheet) else found.set_axis(records.index)

    @cached_property
    def _cost(self) -> Cost:
        thresholds = {vendor: np.array([price]) for vendor, price in self.thresholds.items()}
        bills_hits = frozenset(vendor for vendor, terms in self.terms.items() if terms.bills_hits)
        return step_cost(thresholds, bills_hits, np.zeros(0, dtype=int))

    @cached_property
    def _induction(self) -> Induction:
        return Induction.of(tuple(self.thresholds), self.fitted.precedents if self.fitted else None, self._cost)

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        return f"Policy({self.strategy!r})"


def _chunks(records: Readable) -> Iterator[Readable]:
    if isinstance(records, Sheet):
        yield records
    else:
        yield from (records.iloc[start : start + _CHUNK] for start in range(0, max(len(records), 1), _CHUNK))


@dataclass(frozen=True, eq=False)
class _Batch:
    """A policy's work on some records."""

    policy: Policy
    records: NewRecords

    @cached_property
    def loss(self) -> Loss:
        acting = self.policy.acting
        return loss_of(acting.costs, self.records.scope({"period": float(acting.period)}))

    @cached_property
    def hits(self) -> dict[str, np.ndarray]:
        """By targeted vendor that has been asked."""
        return {vendor: self.records.hit(vendor) for vendor in self.records.asked if vendor in self.policy.thresholds}

    @cached_property
    def series(self) -> dict[Column, pd.Series]:
        policy, records, layer = self.policy, self.records, self.policy.layer
        series = records.series(columns_read(policy.fitted, layer))
        if layer and layer.learner:
            output = layer.learner(series, np.arange(records.size)).values
            given = [pd.Series(column) for column in log_odds_columns(output, not self.loss.is_quantity).T]
        else:
            given = [records.scope().series(formula) for formula in (layer.formulas if layer else ())]
        return series | {(None, name): column for name, column in zip(layer.names if layer else (), given, strict=True)}

    @cached_property
    def predicted(self) -> Predicted | None:
        fitted = self.policy.fitted
        return fitted.predicted(self.series, self.records.size, self.hits) if fitted else None

    @cached_property
    def prospects(self) -> dict[Step, Prospect]:
        if not self.policy.thresholds or self.policy.fitted is None or self.predicted is None:
            return {}
        askable = {vendor: self.records.askable(vendor) for vendor in self.policy.thresholds}
        return self.policy.fitted.prospects(self.series, self.loss, self.predicted, self.hits, askable)

    @cached_property
    def unasked(self) -> dict[str, np.ndarray]:
        """For each vendor that is bought for all and has not been asked, the records that it could answer."""
        skipped = {*self.policy.thresholds, *self.records.asked}
        return {vendor: self.records.askable(vendor) for vendor in self.policy.vendors if vendor not in skipped}

    @cached_property
    def next_lookup(self) -> pd.Series:
        policy, place = self.policy, np.full(self.records.size, -1)
        if policy.thresholds and self.records.size:
            asked, size = frozenset(self.hits), self.records.size
            place = policy._induction.best_step(asked, self.prospects.__getitem__, policy._cost, size)
        names = np.array([*policy.thresholds, None], dtype=object)[place]
        for vendor, askable in reversed(self.unasked.items()):
            names[askable] = vendor
        return pd.Series(names, dtype="str")

    def decided(self) -> np.ndarray:
        if waiting := [vendor for vendor, askable in self.unasked.items() if askable.any()]:
            raise UserError(
                f"this policy buys from {listing(waiting)} for every record. Add the columns that were bought, and "
                f"pass `asked={[*self.records.asked, *waiting]}`."
            )
        return self.loss.shown_actions(self.actions) if self.records.size else np.zeros(0)

    @cached_property
    def actions(self) -> np.ndarray:
        acting, predicted = self.policy.acting, self.predicted
        if acting.floor_cut_offs and predicted:
            margin = cast(TwoClassLoss, self.loss).margin(predicted.values)
            actions = np.where(margin > acting.floor_cut_offs[frozenset(self.hits)], FLAG, PASS)
        else:
            scope = self.records.scope(acting.settings)
            actions = acting.model.act(self.loss, predicted and predicted.acted_on, scope, acting.class_words)
        return np.where(self.priority >= acting.least_priority, actions, PASS) if acting.least_priority else actions

    @cached_property
    def priority(self) -> np.ndarray:
        values = self.predicted and self.predicted.values
        return self.policy.acting.model.flag_priority(cast(TwoClassLoss, self.loss), values, self.records.size)

    def explained(self) -> pd.DataFrame:
        policy, size = self.policy, self.records.size
        if not size:
            return pd.DataFrame(columns=["guess", "action", "vendor", "evi", "gain", "price", "net", "buy"])
        vendor = np.full(size, None, dtype=object)
        evi, gain, price, best = *np.zeros((3, size)), np.full(size, -np.inf)
        for step, prospect in self.prospects.items():
            value, cost = policy._induction.value(step, prospect), policy._cost(step, prospect)
            better = value - cost > best
            vendor[better], best[better], gain[better] = step.vendor, (value - cost)[better], value[better]
            evi[better] = prospect.gain[better] / np.maximum(prospect.hit_rate[better], 1e-30)
            price[better] = np.broadcast_to(cost, size)[better]
        for name, askable in reversed(self.unasked.items()):
            vendor[askable], evi[askable], gain[askable], price[askable] = name, np.nan, np.nan, np.nan
        guess = self.loss.shown_prediction(self.predicted.values) if self.predicted else np.nan
        table = pd.DataFrame({"guess": guess, "action": self.loss.shown_actions(self.actions)})
        figures = {"evi": evi, "gain": gain, "price": price, "net": gain - price, "buy": self.next_lookup.notna()}
        table = table.assign(vendor=pd.Series(vendor, dtype="str"), **figures)
        return table.assign(priority=self.priority) if policy.acting.least_priority else table


def columns_read(fitted: FittedForecast | None, layer: Layer | None) -> set[Column]:
    """Returns the columns that a policy's models read."""
    learners = [fitted.base, *(rich for rich, _ in fitted.informed.values())] if fitted else []
    learners += [layer.learner] if layer and layer.learner else []
    return {column for learner in learners for column in learner.columns.values()}
