"""Predictions and EVI for today's records, from fits on the whole history."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.decision.learners import Learner
from npvplan.decision.loss import Loss, loss_of
from npvplan.decision.sample import Examples, Sample
from npvplan.errors import UserError
from npvplan.evi import learnt
from npvplan.history import draws
from npvplan.history.history import History
from npvplan.history.records import Records, stacked
from npvplan.replay import splits as splits
from npvplan.scenario import Model, Scenario

_FEWEST = 30


@dataclass(frozen=True)
class Practice:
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
        course = splits.Course(1, model.window, model.half_life, by_period=False)
        past = splits.learnt_from(history, course, len(history.volume) + 1)
        told = (lookups.values[self.fields].notna().all(axis=1).to_numpy() if lookups.fills else lookups.hit)[past]
        if told.sum() < _FEWEST:
            raise UserError(
                f"only {told.sum()} past records have the values of {self.vendor}. It takes {_FEWEST} to learn from."
            )
        columns = history.columns(scenario.features_of(model), [self.vendor])
        rich = {name: history.series[column] for name, column in columns.items()}
        base, now = self._without(rich), np.arange(len(self.today)) + len(history.records)
        weight = splits.faded(history, course, past)
        weight = history.records.weight[past] if weight is None else weight
        learner = Learner.of(model, scenario.costs, scenario.seed)
        examples = Examples(Sample(base, past), history.records.outcome[past], weight)
        prediction = learner.fit(examples)(Sample(base, now))
        if lookups.fills and (whole := ~self.gaps.any(axis=1)).any():
            both = {name: stacked(column, self.today.features[name]) for name, column in rich.items()}
            prediction[whole] = learner.fit(Examples(Sample(both, past), examples.outcome, weight))(
                Sample(both, now[whole])
            )
        fold = draws.deal(scenario.seed, "folds", history.clumps(slice(history.timeline.own))[1][past], splits.FOLDS)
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
