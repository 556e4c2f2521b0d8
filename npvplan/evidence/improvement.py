"""By how much one set of predictions, or of actions, is better than another on the same records."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.scoring import Scorer, scorer
from npvplan.decision.strategies import NOBODY, Asked
from npvplan.evidence.paired import FEWEST_BATCHES, LEVEL, critical_value, standard_error
from npvplan.history.history import History
from npvplan.history.trials import TrialHistory
from npvplan.ledger.backtest import Decisions
from npvplan.ledger.blocks import blocks_of
from npvplan.replay.forecasts import Forecast

_NEGLIGIBLE = 1e-4  # of a score. A copy of one of our own columns can move it this much, by easing a penalty
_MOST_BESIDE = 10  # among more columns than this, one of noise hardly changes how a model treats the others


class Measure(Enum):
    """What two sides are compared by. Lower is better."""

    SCORE = auto()  # a proper score of the recalibrated predictions
    SCORE_BY_STAKE = auto()  # the same, with each record weighted by the money that depends on it
    REGRET = auto()  # the cost of the mistakes, less that of perfect decisions


@dataclass(frozen=True)
class Side:
    """One model's predictions and actions, when these targeted vendors are asked about every record."""

    decisions: Decisions
    asked: Asked = NOBODY
    beside: tuple[str, ...] = ()  # our own features, which the recalibration of its predictions may also use

    @property
    def history(self) -> History:
        """The records that it decided: all of ours, or a trial's."""
        return self.decisions.spec.history

    @property
    def is_scorable(self) -> bool:
        """Whether it predicts the outcome. A model trained on costs predicts actions, which only two classes match."""
        training = self.decisions.model.training
        return training is not None and (not training.uses_costs or self.decisions.spec.costs.costs.has_two_classes)

    def mean(self, measure: Measure) -> float:
        """Returns the measure's mean over the real cases."""
        return float(_cell_sums(self, measure).sum() / self.history.scored_weight.sum())


@dataclass(frozen=True)
class Improvement:
    """By how much a measure falls, summed over the records, with its standard errors over blocks and over batches."""

    amount: float
    before: float  # the measure without the improvement
    block_error: float
    blocks: int
    batch_margin: float  # one-sided, and 0 where there are too few batches

    def strength(self, level: float, allowance: float = 0.0) -> float:
        """Returns the improvement as a multiple of what luck could explain, so that over 1 it passes both tests.

        A share `allowance` of the measure is taken off it first.
        """
        margin = max(critical_value(level, self.blocks) * self.block_error, self.batch_margin)
        return (self.amount - allowance * self.before) / max(margin, _NEGLIGIBLE * self.before, 1e-300)

    @property
    def most_share(self) -> float:
        """The upper end of its 90% interval, as a share of the measure."""
        margin = max(critical_value(LEVEL, self.blocks) * self.block_error, self.batch_margin)
        return max(self.amount + margin, 0.0) / self.before if self.before else 0.0


def improvement(without: Side, with_it: Side, measure: Measure) -> Improvement:
    """Compares two sides on the records that both decided."""
    return _improvement(with_it.decisions, without, with_it, measure)


@memoized
def _improvement(decisions: Decisions, without: Side, with_it: Side, measure: Measure) -> Improvement:
    sides = without, with_it
    host = min((side.history for side in sides), key=lambda history: len(history.scored_weight))
    blocks = blocks_of(host)
    if without.history is decisions.spec.history:
        (before, after), cases = (_cell_sums(side, measure) for side in sides), blocks.weight
    else:
        weight = host.scored_weight * np.all([np.isin(_rows(host), _rows(side.history)) for side in sides], axis=0)
        before, after = (blocks.sums(weight * _on_records_of(host, side, measure)) for side in sides)
        cases = blocks.sums(weight)
    gains = before - after
    centred = gains - cases * gains.sum() / (cases.sum() or 1)
    error, by_batch = standard_error(blocks.by_block(centred)), blocks.by_batch(centred)[blocks.by_batch(cases) > 0]
    if measure is Measure.REGRET and gains.any():  # one more dear mistake than was seen, as in `PairedTest.lead_needed`
        error = math.hypot(error, decisions.spec.worst_mistake)
    has_batches = len(by_batch) >= FEWEST_BATCHES
    batch_margin = critical_value(LEVEL, len(by_batch)) * standard_error(by_batch) if has_batches else 0.0
    return Improvement(float(gains.sum()), float(before.sum()), error, blocks.count, batch_margin)


def _rows(history: History) -> np.ndarray:
    """Where a history's scored records are in the whole history."""
    rows = history.rows if isinstance(history, TrialHistory) else np.arange(history.timeline.own)
    return rows[history.timeline.scored_rows]


def _on_records_of(host: History, side: Side, measure: Measure) -> np.ndarray:
    """A side's measure for each scored record of another history, and 0 for one that it did not decide."""
    own, wanted = _rows(side.history), _rows(host)
    values = np.zeros(max(own.max(), wanted.max()) + 1)
    values[own] = _by_record(side, measure)
    return values[wanted]


def _by_record(side: Side, measure: Measure) -> np.ndarray:
    decisions, history, loss = side.decisions, side.history, side.decisions.spec.loss
    if measure is Measure.REGRET:
        return decisions.costs(side.asked) / history.scored_weight - loss.perfect(history.scored_outcome)
    assert decisions.forecast is not None
    scores = _scores(decisions.forecast, _ScoreSpec.of(side))
    return scores * loss.stake() if measure is Measure.SCORE_BY_STAKE else scores


def _cell_sums(side: Side, measure: Measure) -> np.ndarray:
    """The plain score reads no cost, so it is kept with the forecast, and serves every what-if."""
    if measure is Measure.SCORE and side.decisions.forecast:
        return _score_sums(side.decisions.forecast, _ScoreSpec.of(side))
    return _costed_sums(side.decisions, side, measure)


@memoized
def _costed_sums(decisions: Decisions, side: Side, measure: Measure) -> np.ndarray:
    return blocks_of(side.history).sums(side.history.scored_weight * _by_record(side, measure))


@dataclass(frozen=True)
class _ScoreSpec:
    """All that the scores of a forecast depend on."""

    history: History
    asked: Asked
    beside: tuple[str, ...]
    is_quantity: bool

    @classmethod
    def of(cls, side: Side) -> "_ScoreSpec":
        return cls(side.history, side.asked, side.beside, side.decisions.spec.loss.is_quantity)

    def inputs(self, forecast: Forecast) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        prediction = forecast.predictions[self.asked].values[self.history.timeline.scored_rows]
        return prediction, self.history.scored_outcome, _standardised(self.history, self.beside)


@memoized
def _score_sums(forecast: Forecast, spec: _ScoreSpec) -> np.ndarray:
    return blocks_of(spec.history).sums(spec.history.scored_weight * _scores(forecast, spec))


def _scores(forecast: Forecast, spec: _ScoreSpec) -> np.ndarray:
    return _scorer(forecast, spec)(*spec.inputs(forecast))


@memoized
def _scorer(forecast: Forecast, spec: _ScoreSpec) -> Scorer:
    return scorer(*spec.inputs(forecast), spec.history.scored_weight, spec.is_quantity)


@memoized
def _standardised(history: History, features: tuple[str, ...]) -> np.ndarray:
    """The scored records' numeric features, with blanks at the mean and outliers drawn in. None if there are many."""
    names = [name for name in features if name in history.records.features and len(features) <= _MOST_BESIDE]
    numbers = history.records.features[names].iloc[history.timeline.scored_rows].select_dtypes("number")
    return ((numbers - numbers.mean()) / numbers.std()).fillna(0).clip(-3, 3).to_numpy(np.float32)
