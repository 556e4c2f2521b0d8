"""Whether a trial has enough records for a model to learn what a vendor's columns are worth."""

from dataclasses import dataclass

from npvplan.caching import memoized
from npvplan.decision import builtin
from npvplan.decision.grid import Grid
from npvplan.decision.learners import events
from npvplan.history.history import History

FEWEST_EVENTS = 50
_PER_COLUMN_IF_LINEAR, _PER_COLUMN = 10, 30  # the usual rule of thumb for a regression, and three times that


@dataclass(frozen=True)
class TrialSize:
    """What a trial holds against what each model needs, in events: records outside the commonest class."""

    events: int
    needed: dict[str, int]  # by each model that can take the vendor

    @property
    def too_small_for(self) -> tuple[str, ...]:
        """The models that need more than the trial holds."""
        return tuple(name for name, needed in self.needed.items() if needed > self.events)


@memoized
def trial_size(grid: Grid, history: History, vendor: str) -> TrialSize:
    """Measures a vendor's trial."""
    lookups, own = history.lookups[vendor], history.timeline.own
    needed = {}
    for strategy in grid.strategies:
        layer = grid.models[strategy.model].second_layer
        if layer and layer.training and vendor in grid.data_used(strategy).lookups:
            is_linear = builtin.is_linear(layer.training.learner)
            columns = len(history.columns(layer.training.features, [vendor]))
            needed[strategy.model] = max(FEWEST_EVENTS, columns * (_PER_COLUMN_IF_LINEAR if is_linear else _PER_COLUMN))
    outcome = history.records.outcome[:own][lookups.asked(own)]
    return TrialSize(events(outcome, len(history.spec.target.class_names)), needed)
