"""What a simulated signal does to our decisions: what it saves, and how much a trial of it would vary."""

from dataclasses import dataclass, replace

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.loss import FLAG
from npvplan.decision.strategies import NOBODY
from npvplan.evi.answers import Predicted
from npvplan.evidence.claimed_signal import ClaimedSignal, signal_on
from npvplan.ledger.backtest import Decisions
from npvplan.replay.forecasts import Forecast

_SHARES = np.array([0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7])  # of the records, that may be targeted
BANDS = len(_SHARES) + 1
_MOST_TO_RANK = 20_000


@dataclass(frozen=True, eq=False)
class Effect:
    """The effect of one strength of signal on one case of each scored record, if the vendor finds it."""

    saving: np.ndarray  # that is expected
    saving_squared: np.ndarray  # the mean square of the saving as a trial would see it
    score_gain: np.ndarray  # these two are the same for the proper score
    score_gain_squared: np.ndarray
    flagged: np.ndarray  # two classes: the chance that it is then flagged
    band: np.ndarray  # from 0, for the records whose look-up promises the most


def signal_of(decisions: Decisions, revealed: int | None = None) -> ClaimedSignal:
    """Returns the signal on top of a model's predictions. Floors are first met on the warm-up, so they need it too."""
    assert decisions.forecast is not None
    return signal_on(decisions.forecast.predictions[NOBODY], decisions.spec.history, decisions.meets_floors, revealed)


@memoized
def effect_of(decisions: Decisions, strength: float, revealed: int | None) -> Effect:
    """Decides every record with and without the signal, by the costs, the floors and the capacity."""
    signal, loss, weight = signal_of(decisions, revealed), decisions.spec.loss, decisions.spec.history.scored_weight
    control, spec = _control(decisions), replace(decisions.spec)  # a copy, so that it does not keep each draw's actions
    sums, count, costs = np.zeros((5, len(weight)), dtype=np.float32), 0, control.costs()
    for prediction in signal.informed(strength) if strength else [signal.before]:
        made, informed = _acting_on(replace(decisions, spec=spec), prediction), prediction[signal.scored]
        saving = signal.expected_saving(loss, control.actions(), made.actions(), informed, strength)
        expected, realised = signal.score_gain(informed, strength)
        sums += [saving, ((costs - made.costs()) / weight) ** 2, expected, realised**2, made.actions() == FLAG]
        count += 1
    promise = signal.promise(loss, strength or signal.STRENGTHS[1])
    edges = np.quantile(-promise[:: len(promise) // _MOST_TO_RANK + 1], _SHARES)
    saving, saving_squared, score_gain, score_gain_squared, flagged = sums / count
    band = np.searchsorted(edges, -promise).astype(np.int8)
    return Effect(saving, saving_squared, score_gain, score_gain_squared, flagged, band)


@memoized
def _control(decisions: Decisions) -> Decisions:
    return _acting_on(decisions, signal_of(decisions).before)


def _acting_on(decisions: Decisions, prediction: np.ndarray) -> Decisions:
    """The same model's decisions if these were its predictions, and it acted on them by the costs."""
    signal = signal_of(decisions)
    values = np.full((signal.history.timeline.own, prediction.shape[1]), np.nan, dtype=prediction.dtype)
    values[signal.rows] = prediction
    return Decisions(decisions.spec, decisions.model.by_threshold, Forecast({NOBODY: Predicted(values)}))
