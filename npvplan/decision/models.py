"""The kinds of model. A model turns records, and its predictions for them if it makes any, into actions."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from npvplan.caching import Description
from npvplan.decision import cut_offs, wrappers
from npvplan.decision.builtin import ADDITIVE
from npvplan.decision.cut_offs import Tuning
from npvplan.decision.loss import FLAG, Loss, TwoClassLoss
from npvplan.decision.treatments import act, flag_priority
from npvplan.errors import at_key
from npvplan.history.formulas import Scope
from npvplan.history.history import History
from npvplan.history.keys import RecurringKey
from npvplan.scenario import CostForm, Formula, ModelBlock, Scenario, feeds
from npvplan.scenario.models import TRAINED_ON_COSTS, Treatment


@dataclass(frozen=True, eq=False)
class Training(Description):
    """How a model is fitted: all that the replay may know of it."""

    learner: Any  # a built-in name, an import path or an estimator
    params: dict[str, Any] = field(default_factory=dict)
    features: tuple[str, ...] = ()
    treatment: Treatment = "threshold"
    retrain_every: int | None = 1
    window: int | None = None
    half_life: float | None = None

    @property
    def uses_costs(self) -> bool:
        """Whether the costs enter the fit, so that new costs need a new fit."""
        return self.treatment in TRAINED_ON_COSTS

    def with_keys(self, keys: Iterable[RecurringKey]) -> "Training":
        """Adds the keys' columns to the features. A `Pipeline` encodes its own columns, so it gets no new text."""
        added = (name for key in keys for name in key.columns_for(self.features, wrappers.reads_names(self.learner)))
        return replace(self, features=(*self.features, *added))


@dataclass(frozen=True, eq=False)
class Model(Description, ABC):
    """A way to choose each record's action. To add a kind of model, subclass this and return it from `model_of`."""

    key: str  # the model's dotted key in the scenario, for messages
    needs: frozenset[str] = field(default=frozenset(), kw_only=True)  # the incumbents without which it cannot run

    takes_rows: ClassVar[bool] = False  # whether it can learn from a vendor's rows

    @property
    def second_layer(self) -> "Model | None":
        """What is fitted on top of this model's output, on a trial's records. None if it takes no look-ups."""
        return None

    def layer_inputs(self, assume: Container[str]) -> tuple[Formula, ...]:
        """Returns what the second layer is told of each record, besides the model's features and its prediction."""
        return ()

    def settings(self, tuning: Tuning) -> dict[str, np.ndarray]:
        """Returns the numbers that it sets itself from the costs, by scored batch. `act` finds them in its scope."""
        return {}

    def final_settings(self, tuning: Tuning) -> dict[str, float]:
        """Returns those numbers as the whole history sets them."""
        return {}

    def tuned_rule(self, tuning: Tuning) -> str | None:
        """Returns, if it is a rule that sets such numbers, its text with those to use from now on."""
        return None

    @property
    def training(self) -> Training | None:
        """What the replay must fit for this model, or None if it needs no predictions."""
        return None

    @property
    def acts_by_threshold(self) -> bool:
        """Whether it compares a probability with a cut-off, which floors on precision and recall may then move."""
        return False

    def retuned(self, scenario: Scenario) -> "Model | None":
        """Returns the same model tuned to the costs, if that is free and could change its actions."""
        return None

    @property
    def by_threshold(self) -> "Model":
        """The same model, taking the action of least expected cost on its predictions, if it makes any."""
        return self

    def with_keys(self, keys: Iterable[RecurringKey]) -> "Model":
        """Returns the same model, with whatever it fits also given these keys' past outcomes."""
        return self

    @abstractmethod
    def act(self, loss: Loss, prediction: Any, scope: Scope, class_words: dict[str, int]) -> np.ndarray:
        """Returns the action for each of the scope's records. `prediction` is None for a model with no training."""

    @abstractmethod
    def flag_priority(self, loss: TwoClassLoss, prediction: Any, records: int) -> np.ndarray:
        """Returns how much each record gains by a flag, to choose among them when flags are limited."""

    def flag_score(self, loss: TwoClassLoss, prediction: Any) -> np.ndarray | None:
        """Returns the score on which it puts its cut-off between flagging and passing, if it has one."""
        return None


@dataclass(frozen=True, eq=False)
class Rule(Model):
    """A fixed formula that gives the action, such as `score < 620`."""

    formula: Formula

    def retuned(self, scenario: Scenario) -> Model | None:
        """Returns the rule with its cut-offs set on past batches, if it has any."""
        named, found = self.formula.with_cut_offs_named(scenario.assume)
        return RetunedRule(self.key, self.formula, named, needs=self.needs) if found else None

    def act(self, loss: Loss, prediction: None, scope: Scope, class_words: dict[str, int]) -> np.ndarray:
        """Evaluates the formula."""
        with at_key(f"{self.key}.decision"):
            return loss.actions_by_rule(self.formula, scope, class_words)

    def flag_priority(self, loss: TwoClassLoss, prediction: None, records: int) -> np.ndarray:
        """Puts the costliest misses first, since a rule gives no probabilities."""
        return loss.advantage(np.tile([0.0, 1.0], (records, 1)))


@dataclass(frozen=True, eq=False)
class RetunedRule(Rule):
    """A rule whose cut-offs are set before each batch, where they would have cost the least so far."""

    named: Formula  # `formula`, with a name in place of each cut-off
    layer: Training = Training(ADDITIVE)  # how its second layer is fitted

    @property
    def second_layer(self) -> Model:
        """A vendor's columns are laid over what the rule compares, as they are over a score."""
        return LearntModel(self.key, self.layer)

    def with_keys(self, keys: Iterable[RecurringKey]) -> Model:
        """Only the second layer can take them, so a vendor is credited with what it adds to them."""
        return replace(self, layer=self.layer.with_keys(keys))

    def layer_inputs(self, assume: Container[str]) -> tuple[Formula, ...]:
        """Returns what is compared with each cut-off and, for the rest of the rule, today's action."""
        compared = (cut_off.compared for cut_off in self.formula.with_cut_offs_named(assume)[1])
        return *dict.fromkeys(compared), self.formula

    def settings(self, tuning: Tuning) -> dict[str, np.ndarray]:
        """Returns the cut-offs."""
        with at_key(f"{self.key}.decision"):
            return cut_offs.by_batch(self.formula, tuning)

    def final_settings(self, tuning: Tuning) -> dict[str, float]:
        """Sets the cut-offs on the whole history."""
        with at_key(f"{self.key}.decision"):
            return cut_offs.on_all_records(self.formula, tuning)

    def tuned_rule(self, tuning: Tuning) -> str:
        """Writes the rule with those cut-offs."""
        return self.named.written_with(self.final_settings(tuning))

    def act(self, loss: Loss, prediction: None, scope: Scope, class_words: dict[str, int]) -> np.ndarray:
        """Evaluates the formula. Where a new cut-off leads it to read a blank, it acts as it does today."""
        with at_key(f"{self.key}.decision"):
            return loss.actions_by_rule(self.named.or_else(self.formula), scope, class_words)


@dataclass(frozen=True, eq=False)
class LearntModel(Model):
    """A learner that is fitted on past records, with a way to take the costs into account."""

    fitted_by: Training

    takes_rows: ClassVar[bool] = True

    @property
    def second_layer(self) -> Model:
        """The same learner. A trial has few records, so it uses all of them, however old."""
        return replace(self, fitted_by=replace(self.training, window=None))

    @property
    def training(self) -> Training:
        """How the learner is fitted."""
        return self.fitted_by

    @property
    def acts_by_threshold(self) -> bool:
        """True under `cost_sensitive: threshold`."""
        return self.training.treatment == "threshold"

    def retuned(self, scenario: Scenario) -> Model | None:
        """Acts on the same fits by `threshold`, if it ignores costs now. Under squared error that changes nothing."""
        if self.training.treatment != "none" or scenario.costs.form is CostForm.SQUARED:
            return None
        return self.by_threshold

    @property
    def by_threshold(self) -> Model:
        """Acts on the same fits under `cost_sensitive: threshold`."""
        return replace(self, fitted_by=replace(self.training, treatment="threshold"))

    def with_keys(self, keys: Iterable[RecurringKey]) -> Model:
        """The learner takes them as further features."""
        return replace(self, fitted_by=self.training.with_keys(keys))

    def act(self, loss: Loss, prediction: np.ndarray, scope: Scope, class_words: dict[str, int]) -> np.ndarray:
        """Acts on the predictions by its treatment of costs."""
        return act(self.training.treatment, loss, prediction)

    def flag_priority(self, loss: TwoClassLoss, prediction: np.ndarray, records: int) -> np.ndarray:
        """Returns the expected saving of a flag."""
        return flag_priority(self.training.treatment, loss, prediction)

    def flag_score(self, loss: TwoClassLoss, prediction: np.ndarray) -> np.ndarray:
        """Returns the margin over the cost threshold, or else the plain probability of a flag."""
        return loss.margin(prediction) if self.acts_by_threshold else prediction[:, FLAG]


@dataclass(frozen=True, eq=False)
class Score(LearntModel):
    """A column of scores, calibrated on past records. Other firms' rows do not carry our score, so it takes none."""

    takes_rows: ClassVar[bool] = False


@dataclass(frozen=True)
class ModelCosts:
    """What a model costs to build and to keep, and how long it takes to build. The keys are the scenario's."""

    build: float = 0.0
    running: float = 0.0
    lead_time: int = 0
    retrain_cost: float = 0.0
    retrain_every: int | None = 1

    @classmethod
    def of(cls, block: ModelBlock) -> "ModelCosts":
        """Takes the costs from a model's block of the scenario."""
        return cls(**{key: getattr(block, key) for key in cls.__dataclass_fields__})


def model_of(name: str, scenario: Scenario, history: History) -> Model:
    """Returns the kind of model that a block of the scenario describes."""
    block, key = scenario.models[name], f"models.{name}"
    needs = feeds.feeders(scenario, feeds.fixed_inputs(scenario, block), history.sold)
    if block.decision:
        return Rule(key, block.decision, needs=needs)
    training = Training(
        ADDITIVE if block.score else block.learner,
        block.params,
        tuple(scenario.features_of(block)),
        block.cost_sensitive,
        block.retrain_every,
        block.window,
        block.half_life,
    )
    return Score(key, training, needs=needs) if block.score else LearntModel(key, training)
