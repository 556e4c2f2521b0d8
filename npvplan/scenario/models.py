"""The `models` of a scenario, as the user writes them."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, WithJsonSchema, field_validator, model_validator

from npvplan.errors import UserError, UserErrors, suggest
from npvplan.scenario.values import Amount, Columns, Cost, Name, Periods, ScenarioBlock, SomePeriods
from npvplan.scenario.words import Label

BUILT_IN = ("tree", "forest", "logistic", "linear", "boosting")
PACKAGES = ("sklearn", "lightgbm", "xgboost", "catboost")
Treatment = Literal["threshold", "none", "weights", "metacost"]
TRAINED_ON_COSTS: tuple[Treatment, ...] = ("weights", "metacost")
_LEARNER_KEYS = {"params", "features", "cost_sensitive"}
_LEARNING_KEYS = _LEARNER_KEYS | {"retrain_every", "window", "half_life", "retrain_cost"}


class ModelBlock(ScenarioBlock):
    """One way to decide, and what it costs to build and to run."""

    learner: Annotated[Any, WithJsonSchema({"type": "string", "examples": list(BUILT_IN)})] = None
    """A built-in learner, or the import path of an estimator class."""
    params: dict[str, Any] = {}
    """The estimator's settings."""
    features: Columns | None = None
    """Its own list, in place of data.features."""
    decision: Cost | None = None
    """In place of a learner: today's rule, as a column or formula that gives the action."""
    score: Name | None = None
    """In place of a learner: a column of scores or probabilities that were made at decision time."""
    cost_sensitive: Treatment = "threshold"
    """How the model takes costs into account."""
    build: Amount = 0.0
    """Paid once, at its start."""
    running: Amount = 0.0
    """Paid each period."""
    lead_time: Periods = 0
    """Periods until it is ready. The baseline runs meanwhile."""
    retrain_every: Annotated[
        SomePeriods | None, WithJsonSchema({"anyOf": [{"type": "integer"}, {"const": "never"}]})
    ] = 1
    """Batches between refits, or `never`."""
    window: SomePeriods | None = None
    """How many batches back it looks."""
    half_life: Annotated[float, Field(gt=0)] | None = None
    """Batches in which a record loses half its weight."""
    retrain_cost: Amount = 0.0
    """Paid at each refit after the first."""
    label: Label | None = None
    """What to call it in the report."""
    enabled: bool = True
    """`no` leaves the model out of every strategy."""

    @field_validator("retrain_every", mode="before")
    @classmethod
    def _never(cls, given: Any) -> Any:
        return None if str(given).lower() == "never" else given

    @field_validator("learner")
    @classmethod
    def _may_be_used(cls, learner: Any, info: ValidationInfo) -> Any:
        if not isinstance(learner, str):
            if isinstance(learner, type) or not all(hasattr(learner, name) for name in ("fit", "get_params")):
                raise UserError(f"this is not an estimator. Use one of: {', '.join(BUILT_IN)}.")
        elif learner not in BUILT_IN:
            _check_import_path(learner, (*PACKAGES, *(info.context or {}).get("allow_import", ())))
        return learner

    @model_validator(mode="after")
    def _learns_or_decides(self) -> Self:
        if sum(kind is not None for kind in (self.learner, self.decision, self.score)) != 1:
            raise UserError("a model needs either a `learner`, a `decision` or a `score`, and only one of them.")
        if self.score and (foreign := sorted(self.model_fields_set & _LEARNER_KEYS)):
            raise UserErrors(UserError(f"a `score` is only calibrated. Remove `{key}`.", key) for key in foreign)
        if self.decision and (foreign := sorted(self.model_fields_set & _LEARNING_KEYS)):
            raise UserErrors(UserError(f"a `decision` learns nothing. Remove `{key}`.", key) for key in foreign)
        return self

    @property
    def learns(self) -> bool:
        """Whether the model is fitted on past records, as opposed to being a fixed rule."""
        return self.decision is None

    @property
    def trains_on_costs(self) -> bool:
        """Whether the costs enter the fit itself, and not only the choice of action."""
        return self.cost_sensitive in TRAINED_ON_COSTS


def _check_import_path(path: str, packages: tuple[str, ...]) -> None:
    parts = path.split(".")
    if len(parts) == 1:
        raise UserError(f"there is no learner named {path!r}. {suggest(path, BUILT_IN)}")
    if not all(part.isidentifier() and not part.startswith("__") for part in parts):
        raise UserError(f"{path!r} is not the import path of an estimator class, such as sklearn.svm.SVC.")
    if not any(path.startswith(f"{package}.") for package in packages):
        raise UserError(
            f"importing {parts[0]!r} is not allowed, since importing runs code. Use a class from "
            f"{', '.join(PACKAGES)}, or, if you trust the package, pass --allow-import {parts[0]}."
        )
