"""Whether a sampled vendor's data improves the predictions at all, which a small trial shows sooner than a saving."""

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.strategies import Strategy
from npvplan.ledger.backtest import Backtest
from npvplan.ledger.blocks import blocks_of

_SIGMAS = 1.28  # one-sided 90%. It only keeps a doubt alive, so it can be lenient


@memoized
def shows_signal(backtest: Backtest, strategy: Strategy) -> bool:
    """Tells whether a strategy's second layer predicts better than its control, by a proper score."""
    made, history = backtest.decisions[strategy], backtest.decisions[strategy].spec.history
    predictions = backtest.controls[strategy].prediction(), made.prediction(frozenset(strategy.policy.targeted_vendors))
    without, with_it = (made.spec.loss.proper_score(np.asarray(p), history.scored_outcome) for p in predictions)
    blocks = blocks_of(history)
    gains = blocks.by_block(blocks.sums(history.scored_weight * (without - with_it)))
    return bool(gains.sum() > _SIGMAS * np.linalg.norm(gains - gains.mean()))
