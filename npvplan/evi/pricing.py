"""`npvplan.value_of_information`: what a missing field is worth, record by record, for any fitted model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from npvplan.decision.loss import Loss, loss_of
from npvplan.errors import UserError, listing, suggest
from npvplan.evi import user_model
from npvplan.evi.correction import delivered_share
from npvplan.evi.donors import DonorPredictions, Predict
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
    """Prices a look-up of a missing field for each record, with any fitted model.

    The values of the most similar complete records, the donors, are put through the model. The expected value of
    information (EVI) is what acting on each of those predictions would save, compared with acting on their mean.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator, or a function from a DataFrame to predictions. A prediction is a quantity, the probability
        of the positive, or a column for each class.
    records : DataFrame
        The records to price. Only their gaps are filled, so a record with none has nothing to buy.
    missing : str or list of str
        The field to look up, or several fields that are bought together.
    donors : DataFrame
        Records that have the field. Similarity is measured on the model's other columns.
    costs : dict
        What mistakes cost, written as a scenario's `costs` block. Its formulas may read the records' columns.
    finds : float, default 1
        The probability that a look-up succeeds.
    price : float or list of float, default 0
        The price of a look-up, or one price for each record.
    neighbours : int, default 5
        How many donors to use for each record.
    outcomes : array or Series, optional
        The donors' outcomes, which the model must not have seen. With them, `gain` is what acting on the model would
        really earn, while `evi` stays what the model claims.
    positive : optional
        For two classes, the class to catch. It is not needed if that is 1, yes or true.

    Returns
    -------
    DataFrame
        On the index of `records`: `prediction` and `action` without the look-up, `evi`, `gain` (`evi` times `finds`),
        `net` (`gain` less `price`), `buy`, and the standard errors `prediction_se`, `evi_se` and `gain_se`.

    Raises
    ------
    UserError
        If a column is missing, there are too few donors, or the model's predictions do not suit the costs.

    Examples
    --------
    >>> import pandas as pd
    >>> import npvplan
    >>> donors = pd.DataFrame({"age": 68, "previous_stay": [3, 5, 8, 14, 20]})
    >>> today = pd.DataFrame({"age": [68], "previous_stay": [None]})
    >>> def stay(patients):
    ...     return 3.54 + 0.15 * patients["previous_stay"]
    >>> found = npvplan.value_of_information(stay, today, "previous_stay", donors, {"squared": 400}, 0.7, price=15)
    >>> print(round(found["gain"][0], 2), found["buy"][0])
    305.55 True
    """
    fields = [missing] if isinstance(missing, str) else list(missing)
    prices = np.asarray(price, dtype=float)
    if not 0 <= finds <= 1 or not (prices >= 0).all() or prices.shape not in ((), (len(records),)):
        raise UserError("`finds` must be from 0 to 1, and `price` 0 or more: one number, or one for each record.")
    checked_costs = checked(Costs, dict(costs), "costs")
    records = records.assign(**{name: np.nan for name in fields if name not in records})
    inputs = _inputs(model, records, donors, fields)
    donors, answered = _usable(donors, fields, outcomes, neighbours)
    if answered is not None:
        answered = (
            answered.to_numpy(float)
            if checked_costs.is_quantity
            else user_model.class_codes(answered, checked_costs, positive)
        )
    estimator = _DonorEstimator(
        user_model.predictor(model, checked_costs, positive), checked_costs, inputs, donors, neighbours, answered
    )
    table = estimator.estimate(records, fields)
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
class _DonorEstimator:
    """The checked arguments of one call, and the steps from them to each record's figures."""

    predict: Predict
    costs: Costs
    inputs: list[str]
    donors: pd.DataFrame
    neighbours: int
    outcomes: np.ndarray | None

    def estimate(self, records: pd.DataFrame, fields: list[str]) -> pd.DataFrame:
        """Returns the figures of every record. Records that lack the same fields are worked out together."""
        gaps = records[fields].isna()
        parts = [pd.DataFrame(columns=_COLUMNS, dtype=float)] if records.empty else []
        for pattern, places in gaps.groupby(fields).indices.items():
            lacking = [name for name, gap in zip(fields, np.atleast_1d(pattern), strict=True) if gap]
            known = [name for name in self.inputs if name not in lacking and name in self.donors]
            share = self._delivered_share(lacking, known) if lacking and self.outcomes is not None else None
            for rows in np.array_split(places, len(places) * self.neighbours // _CHUNK + 1):
                parts.append(self._figures(records.iloc[rows], lacking, known, share).set_axis(rows))
        return pd.concat(parts).sort_index().set_axis(records.index)

    def _loss(self, records: pd.DataFrame) -> Loss:
        def column(name: str) -> pd.Series:
            if name not in records:
                raise UserError(f"the costs read {name!r}, which is no column. {suggest(name, map(str, records))}")
            values = records[name].reset_index(drop=True)
            if values.dtype.kind == "M":
                return values
            return values.astype(float) if values.dtype.kind in "biuf" else values.astype("str").astype("category")

        scope = Scope(column, len(records), {}, {}, record_name=lambda nth: f"the record {records.index[nth]!r}")
        return loss_of(self.costs, scope)

    def _predictions(self, records: pd.DataFrame, lacking: list[str], near: np.ndarray) -> DonorPredictions:
        return DonorPredictions.of(self.predict, records[self.inputs], self.donors[lacking], near, self._loss(records))

    def _delivered_share(
        self, lacking: list[str], known: list[str]
    ) -> Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]:
        """Treats each donor as if its fields were missing, to learn what share of a promised gain comes true."""
        assert self.outcomes is not None
        own = np.arange(len(self.donors))[:: len(self.donors) // _MOST_CHECKED + 1]
        checked_donors = self.donors.iloc[own].reindex(columns=self.donors.columns.union(self.inputs, sort=False))
        near = nearest(checked_donors[known], self.donors[known], self.neighbours)
        others = np.take_along_axis(near, np.argsort(near == own[:, None], axis=1, kind="stable"), axis=1)[:, :-1]
        by_donor = self._predictions(checked_donors, lacking, np.column_stack([own, others]))
        return delivered_share(checked_donors[known], by_donor, self.outcomes[own])

    def _figures(self, records: pd.DataFrame, lacking: list[str], known: list[str], share: Any) -> pd.DataFrame:
        if lacking:
            by_donor = self._predictions(records, lacking, nearest(records[known], self.donors[known], self.neighbours))
            evi, error = by_donor.evi(), by_donor.evi_error()
        else:
            by_donor = self._predictions(records, [], np.zeros((len(records), 1), dtype=int))
            evi = error = np.zeros(len(records))
        delivered, share_error = share(records[known]) if share else (1.0, 0.0)
        loss, mean = by_donor.loss, by_donor.predictions.mean(axis=1)
        chosen = by_donor.predictions[np.arange(len(records)), :, loss.shown_column(mean)]  # record x donor
        figures = (
            loss.shown_prediction(mean),
            loss.shown_actions(by_donor.action()),
            evi,
            evi * delivered,
            chosen.std(axis=1) / np.sqrt(max(by_donor.donors - 1, 1)),
            error,
            np.hypot(error * delivered, evi * share_error),
        )
        return pd.DataFrame(dict(zip(_COLUMNS, figures, strict=True)))
