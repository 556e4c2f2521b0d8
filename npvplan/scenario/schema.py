"""A whole scenario, checked and typed."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from npvplan.errors import UserError
from npvplan.scenario import limits
from npvplan.scenario.costs import Costs
from npvplan.scenario.files import File, FileOrPath
from npvplan.scenario.formula import Formula, check_chain
from npvplan.scenario.models import ModelBlock
from npvplan.scenario.values import (
    Amount,
    Columns,
    Cost,
    Delay,
    Exact,
    ExactRate,
    Growth,
    Name,
    Periods,
    Rate,
    ScenarioBlock,
    Share,
    SomePeriods,
    Word,
    as_list,
    distinct,
)
from npvplan.scenario.vendors import CurrentContract, Vendor
from npvplan.scenario.words import Assumption, Caption, Words, caption_of

Period = Literal["day", "week", "month", "quarter", "year"]
PER_YEAR: dict[Period, int] = {"day": 365, "week": 52, "month": 12, "quarter": 4, "year": 1}


class Data(ScenarioBlock):
    """Our own history."""

    file: FileOrPath
    target: Name
    """The outcome."""
    positive: Word | None = None
    """Two classes: the value to catch. May be left out for 1, yes or true."""
    features: Columns = []
    """The columns that a model may see: only what is known when the decision is made."""
    derive: dict[Name, Cost] = {}
    """New columns, as formulas."""
    time: Name | None = None
    """When each record was decided."""
    period: Period = "month"
    """The length of a batch."""
    batches: SomePeriods | None = None
    """Without `time`: this many equal slices, in file order."""
    shuffle: bool | None = None
    """Without `time`: `yes` replays the records in a random order, and `no` vouches for the order of the file."""
    warm_up: Periods | None = None
    """First batches, only learnt from. By default a quarter of them."""
    label_delay: Delay | None = None
    """How long an outcome takes to be known, such as '45 days'."""
    known_at: Name | None = None
    """The column for when each outcome became known."""
    blank_outcomes: Literal["unknown", "declined"] | None = None
    """Why some outcomes are blank: they are `unknown` but like the others, or today's rule `declined` the records."""
    id: Name | None = None
    """The record's name."""
    weight: Name | None = None
    """How many real cases each record stands for."""
    together: Name | None = None
    """Records that err together, such as one customer's."""
    report_by: Columns = []
    """Columns by whose groups costs and errors are also shown."""
    known_in_time: Columns = []
    """Columns, ours or a vendor's, that look like leaks but really are known when the decision is made."""
    unit: Name | None = None
    """What a quantity is counted in, such as days."""

    @field_validator("derive")
    @classmethod
    def _within_limits(cls, derive: dict[str, Formula]) -> dict[str, Formula]:
        check_chain(derive)
        return derive

    @model_validator(mode="after")
    def _one_order(self) -> Self:
        if self.time and self.batches:
            raise UserError("`time` makes calendar batches, and `batches` slices in file order. Keep one.", "batches")
        if not self.time and not self.batches:
            raise UserError("there is no order to replay in. Add `time: <column>`, or `batches: 10` for file order.")
        if self.time and self.shuffle is not None:
            raise UserError("records with a `time` are replayed in its order. Remove `shuffle`.", "shuffle")
        if self.label_delay is not None and self.known_at:
            raise UserError("`label_delay` and `known_at` both say when the outcome is known. Keep one.", "known_at")
        if not self.time and (self.label_delay is not None or self.known_at):
            raise UserError("late outcomes need `time`. Add it.", "known_at" if self.known_at else "label_delay")
        return self


class GrowingVolume(ScenarioBlock):
    """A number of records per period that grows at a yearly rate."""

    start: Amount
    """Records in period 0."""
    growth: Growth = 0.0
    """A year."""


class Floors(ScenarioBlock):
    """The least precision and recall that a strategy must reach."""

    precision: Share = 0.0
    recall: Share = 0.0


_Exacts = Annotated[
    list[Exact],
    BeforeValidator(as_list, json_schema_input_type=Exact | list[Exact]),
    AfterValidator(distinct),
]


class Sweep(ScenarioBlock):
    """Other cost factors, discount rates and prices to try, in every combination."""

    cost_factor: _Exacts = []
    """A false negative, as a multiple of a false positive."""
    discount: Annotated[
        list[ExactRate], BeforeValidator(as_list, json_schema_input_type=ExactRate | list[ExactRate])
    ] = []
    price: _Exacts = [0.0, 0.25, 0.5, 1.0, 2.0, 4.0]
    """A multiple of every vendor's quoted unit prices."""

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        cells = max(len(self.cost_factor), 1) * max(len(self.discount), 1) * max(len(self.price), 1)
        limits.at_most(cells, limits.SWEEP_CELLS, "cells in the sweep", "Shorten its lists.")
        return self


def _shape(given: Any) -> str:
    """Which way an amount is written. The tags are bracketed, so that they cannot be taken for keys."""
    if isinstance(given, list | tuple):
        return "<list>"
    return "<growing>" if isinstance(given, dict) and not {"low", "likely", "high"} & set(given) else "<number>"


_Listed = Annotated[list[Amount], Field(min_length=1, max_length=limits.PERIODS), Tag("<list>")]
Volume = Annotated[
    Annotated[Amount, Tag("<number>")] | _Listed | Annotated[GrowingVolume, Tag("<growing>")], Discriminator(_shape)
]
Budget = Annotated[
    Annotated[Amount, Tag("<number>")] | _Listed,
    Discriminator(lambda given: _shape(given).replace("growing", "number")),
]


class Scenario(ScenarioBlock):
    """One decision to plan for: the history, the cost of mistakes, the models and the vendors."""

    title: Annotated[str, Field(max_length=300)] = "Data and model plan"
    notes: Annotated[str, Field(max_length=5000)] = ""
    """Shown in the report: sources, credit, caveats."""
    currency: Annotated[str, Field(max_length=10)] = ""
    discount: Rate
    """The annual effective rate."""
    data: Data
    costs: Costs
    models: dict[Name, ModelBlock] = Field(min_length=1)
    baseline: Name | None = None
    """The model in use today. By default the first."""
    vendors: dict[Name, Vendor] = {}
    assume: dict[Name, Assumption] = {}
    """Named numbers or ranges, for use in formulas. Each may have a `label` and a `unit`."""
    captions: SkipJsonSchema[dict[str, Caption]] = Field({}, exclude=True)
    """The labels and units that were written under `assume`."""
    words: Words = Words()
    """What to call the records and the actions."""
    timing: Literal["start", "middle", "end"] = "start"
    """Where in its period a running cost falls."""
    horizon: SomePeriods | None = None
    """Periods to plan for."""
    volume: Volume | None = None
    """Records per period: a number, a list, or {start, growth}."""
    budget: Budget | None = None
    """The most to spend on data and models in a plan year: a number, or a list by year."""
    free_rivals: bool = True
    """Add the options that cost nothing."""
    combine: Annotated[int, Field(ge=0)] = 2
    """The most vendors in one strategy."""
    require: Floors | None = None
    """Two classes: floors on precision and recall."""
    capacity: Exact | None = None
    """Two classes: the most flags in a period."""
    perspectives: dict[Name, Costs] = {}
    """What the same decisions cost someone else."""
    roadmap_seconds: Annotated[float, Field(gt=0, le=3600)] = 1.5
    """How long the search for a large roadmap may take."""
    sweep: Sweep = Sweep()
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @model_validator(mode="before")
    @classmethod
    def _with_captions_apart(cls, given: Any) -> Any:
        """Keeps the labels out of `assume`, which then holds only numbers."""
        if not isinstance(given, dict):
            return given
        if "captions" in given:
            raise UserError("there is no key named 'captions' here. Write each `label` under `assume`.", "captions")
        captions = {}
        for name, value in given["assume"].items() if isinstance(given.get("assume"), dict) else ():
            try:
                captions[str(name)] = Caption.model_validate(caption_of(value))
            except ValidationError as error:
                key = f"assume.{name}.{error.errors()[0]['loc'][0]}"
                raise UserError("this takes a few words, of at most 80 characters.", key) from None
        return given | {"captions": captions}

    @property
    def baseline_name(self) -> str:
        """The name of the model in use today."""
        return self.baseline or next(iter(self.models))

    @property
    def per_year(self) -> int:
        """The number of periods in a year."""
        return PER_YEAR[self.data.period]

    @property
    def is_projected(self) -> bool:
        """Whether the plan's periods are the user's own, and not the replayed batches."""
        return self.horizon is not None or self.volume is not None

    def features_of(self, model: ModelBlock) -> list[str]:
        """Returns our own columns that a model sees."""
        if model.score:
            return [model.score]
        return self.data.features if model.features is None else model.features

    @property
    def features(self) -> list[str]:
        """Every column that some model sees."""
        return distinct([*self.data.features, *(name for m in self.models.values() for name in self.features_of(m))])

    @property
    def has_own_length(self) -> bool:
        """Whether the user has said how long the plan is. If not, it is only as long as the scored history."""
        return self.horizon is not None or isinstance(self.volume, list)

    @property
    def incumbents(self) -> dict[str, CurrentContract]:
        """The contract with each vendor that we buy from today."""
        return {name: vendor.current for name, vendor in self.vendors.items() if vendor.current}

    @property
    def vendors_with_data(self) -> dict[str, Vendor]:
        """The vendors that can be replayed, which are all but those for which we have only a claim."""
        return {name: vendor for name, vendor in self.vendors.items() if not vendor.is_claimed}

    @property
    def claimed_vendors(self) -> dict[str, Vendor]:
        """The vendors that are switched on, and for which we have only a claim."""
        return {name: vendor for name, vendor in self.vendors.items() if vendor.is_claimed and vendor.enabled}

    def cost_blocks(self) -> dict[str, Costs]:
        """Returns our costs and each perspective's, by dotted key."""
        return {"costs": self.costs} | {f"perspectives.{name}": costs for name, costs in self.perspectives.items()}

    def files(self) -> dict[str, File]:
        """Returns every file, by the dotted key of its block."""
        files = {"data": self.data.file} | {f"vendors.{name}": v.file for name, v in self.vendors.items() if v.file}
        trials = {f"vendors.{name}.trial": vendor.trial for name, vendor in self.vendors.items() if vendor.trial}
        return files | {key: trial.file for key, trial in trials.items() if trial.file}

    def at_factor(self, factor: float) -> "Scenario":
        """Returns the scenario with a false negative at `factor` times a false positive."""
        return self.model_copy(update={"costs": self.costs.at_factor(factor)})
