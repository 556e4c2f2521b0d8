"""`npvplan.value_of_information`: what a missing field is worth, record by record, for any fitted model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from npvplan.decision.loss import Loss, loss_of
from npvplan.errors import UserError, listing, suggest
from npvplan.evi import answers
from npvplan.evi.correction import delivered_share
from npvplan.evi.donors import Guesses, Predict
from npvplan.evi.neighbours import nearest
from npvplan.history.formulas import Scope
from npvplan.scenario import Costs
from npvplan.scenario.messages import checked

_COLUMNS = ("prediction", "action", "evi", "gain", "prediction_se", "evi_se", "gain_se")
_CHUNK = 250_000  # rows put through the model at once
_MOST_CHECKED = 20_000  # donors whose outcomes correct the gain


def value_of_information(
    model: Any,
    records: pd.DataFrame,
    missing: str | Sequence[str],
    donors: pd.DataFrame,
    costs: Mapping[str, Any],
    finds: float = 1.0,
    price: float | Sequence[float] = 0.0,
    neighbours: int = 5,
    outcomes: Any = None,
    positive: object = None,
) -> pd.DataFrame:
    """Prices a look-up of the `missing` field, or fields bought together, for each record.

    `model` is a fitted estimator, or a function from a DataFrame to predictions (for two classes, the positive's
    probability). `costs` is a scenario's `costs` block, and `finds` the chance that a look-up succeeds. `outcomes` are
    the donors', unseen by the model: with them, `gain` is what acting on the model would really earn.

    Returns, on the records' index: prediction, action, evi, gain, net, buy, prediction_se, evi_se and gain_se.
    """
    fields = [missing] if isinstance(missing, str) else list(missing)
    prices = np.asarray(price, dtype=float)
    if not 0 <= finds <= 1 or not (prices >= 0).all() or prices.shape not in ((), (len(records),)):
        raise UserError("`finds` must be from 0 to 1, and `price` 0 or more: one number, or one for each record.")
    form = checked(Costs, dict(costs), "costs")
    records = records.assign(**{name: np.nan for name in fields if name not in records})
    inputs = _inputs(model, records, donors, fields)
    donors, answered = _usable(donors, fields, outcomes, neighbours)
    if answered is not None:
        answered = answered.to_numpy(float) if form.is_quantity else answers.class_codes(answered, form, positive)
    engine = _Engine(answers.predictor(model, form, positive), form, inputs, donors, neighbours, answered)
    table = engine.appraise(records, fields)
    table[["gain", "gain_se"]] *= finds
    table["net"] = table["gain"] - prices
    table["buy"] = table["net"] > 0
    return table[["prediction", "action", "evi", "gain", "net", "buy", "prediction_se", "evi_se", "gain_se"]]


def _inputs(model: Any, records: pd.DataFrame, donors: pd.DataFrame, fields: list[str]) -> list[str]:
    """The columns that the model reads."""
    inputs = list(getattr(model, "feature_names_in_", records.columns))
    for names, table, what in (
        (fields, donors.columns, "`donors`"),
        (inputs, records.columns, "`records`"),
        (fields, inputs, "the model"),
    ):
        if absent := [name for name in names if name not in table]:
            raise UserError(f"{what} has no column named {absent[0]!r}. {suggest(absent[0], map(str, table))}")
    if not fields:
        raise UserError("`missing` names no field. Name the one to look up.")
    return inputs


def _usable(
    donors: pd.DataFrame, fields: list[str], outcomes: Any, neighbours: int
) -> tuple[pd.DataFrame, pd.Series | None]:
    """The donors that have every field, and their outcomes."""
    if isinstance(outcomes, pd.Series) and donors.index.is_unique and outcomes.index.is_unique:
        outcomes = outcomes.reindex(donors.index) if donors.index.isin(outcomes.index).all() else outcomes
    answered = None if outcomes is None else pd.Series(np.asarray(outcomes))
    if answered is not None and len(answered) != len(donors):
        raise UserError(f"there are {len(answered):,} outcomes for {len(donors):,} donors. Give one for each.")
    complete = donors[fields].notna().all(axis=1).to_numpy() & (
        True if answered is None else answered.notna().to_numpy()
    )
    if neighbours < 2:
        raise UserError("one donor shows no spread. Use `neighbours=2` or more.")
    if complete.sum() < neighbours:
        raise UserError(
            f"too few donors: {complete.sum():,} have {listing(fields)}, and `neighbours` asks for {neighbours}. "
            "Give more donors, or ask for fewer."
        )
    return donors[complete].reset_index(drop=True), None if answered is None else answered[complete]


@dataclass(frozen=True)
class _Engine:
    predict: Predict
    costs: Costs
    inputs: list[str]
    donors: pd.DataFrame
    neighbours: int
    outcomes: np.ndarray | None

    def appraise(self, records: pd.DataFrame, fields: list[str]) -> pd.DataFrame:
        gaps = records[fields].isna()
        parts = [pd.DataFrame(columns=_COLUMNS, dtype=float)] if records.empty else []
        for pattern, places in gaps.groupby(fields).indices.items():
            lacking = [name for name, gap in zip(fields, np.atleast_1d(pattern), strict=True) if gap]
            known = [name for name in self.inputs if name not in lacking and name in self.donors]
            share = self._share(lacking, known) if lacking and self.outcomes is not None else None
            for rows in np.array_split(places, len(places) * self.neighbours // _CHUNK + 1):
                parts.append(self._figures(records.iloc[rows], lacking, known, share).set_axis(rows))
        return pd.concat(parts).sort_index().set_axis(records.index)

    def _loss(self, records: pd.DataFrame) -> Loss:
        def column(name: str) -> pd.Series:
            if name not in records:
                raise UserError(f"the costs read {name!r}, which is no column. {suggest(name, map(str, records))}")
            values = records[name].reset_index(drop=True)
            kind = values.dtype.kind
            return (
                values
                if kind == "M"
                else values.astype(float)
                if kind in "biuf"
                else values.astype("str").astype("category")
            )

        return loss_of(
            self.costs, Scope(column, len(records), {}, {}), lambda nth: f"the record {records.index[nth]!r}"
        )

    def _guesses(self, records: pd.DataFrame, lacking: list[str], near: np.ndarray) -> Guesses:
        return Guesses.of(self.predict, records[self.inputs], self.donors[lacking], near, self._loss(records))

    def _share(self, lacking: list[str], known: list[str]) -> Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]:
        assert self.outcomes is not None
        own = np.arange(len(self.donors))[:: len(self.donors) // _MOST_CHECKED + 1]
        checked_donors = self.donors.iloc[own].reindex(columns=self.donors.columns.union(self.inputs, sort=False))
        near = nearest(checked_donors[known], self.donors[known], self.neighbours)
        others = np.take_along_axis(near, np.argsort(near == own[:, None], axis=1, kind="stable"), axis=1)[:, :-1]
        guesses = self._guesses(checked_donors, lacking, np.column_stack([own, others]))
        return delivered_share(checked_donors[known], guesses, self.outcomes[own])

    def _figures(self, records: pd.DataFrame, lacking: list[str], known: list[str], share: Any) -> pd.DataFrame:
        if lacking:
            guesses = self._guesses(records, lacking, nearest(records[known], self.donors[known], self.neighbours))
            evi, error = guesses.evi(), guesses.evi_error()
        else:
            guesses = self._guesses(records, [], np.zeros((len(records), 1), dtype=int))
            evi = error = np.zeros(len(records))
        delivered, doubt = share(records[known]) if share else (1.0, 0.0)
        mean, action = guesses.predictions.mean(axis=1), guesses.action()
        shown = mean.argmax(axis=1) if self.costs.form == "actions" else np.full(len(records), -1)
        chosen = guesses.predictions[np.arange(len(records)), :, shown]
        figures = (
            np.array(self.costs.classes)[shown] if self.costs.form == "actions" else chosen.mean(axis=1),
            action if self.costs.is_quantity else np.array(self.costs.action_names)[action],
            evi,
            evi * delivered,
            chosen.std(axis=1) / np.sqrt(max(guesses.donors - 1, 1)),
            error,
            np.hypot(error * delivered, evi * doubt),
        )
        return pd.DataFrame(dict(zip(_COLUMNS, figures, strict=True)))
