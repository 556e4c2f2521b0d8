"""What a vendor says that its data would do, and what it asks for a trial."""

from typing import Annotated, Any, Literal, Self

from pydantic import PlainValidator, model_validator

from npvplan.errors import UserError
from npvplan.scenario.values import Amount, Ends, Periods, Range, ScenarioBlock, Share, number

ClaimMeasure = Literal["auc_gain", "error_cut"]


def _improvement(given: Any) -> float:
    if (value := number(given)) < 0:
        raise UserError(f"{value:g} is negative. Use 0 for data that might add nothing.")
    if value >= 1:
        raise UserError(f"{given} is not a share under 1. Write three points of AUC as 0.03, and a tenth as 10%.")
    return value


def _claimed(given: Any) -> Range:
    return Range.parse(given, _improvement) if isinstance(given, dict) else Range(*[_improvement(given)] * 3)


Claimed = Annotated[Range, PlainValidator(_claimed, json_schema_input_type=float | str | Ends)]


class Claims(ScenarioBlock):
    """The vendor's own word on what its data adds to our best model."""

    auc_gain: Claimed | None = None
    """Classes: what it adds to the AUC, on the records that it matches. A number, or {low, likely, high}."""
    error_cut: Claimed | None = None
    """A quantity: the share by which it shrinks the errors, on the records that it matches."""
    match: Share = 1.0
    """The share of the look-ups that find anything."""

    @model_validator(mode="after")
    def _one_measure(self) -> Self:
        if (self.auc_gain is None) == (self.error_cut is None):
            raise UserError("a claim has exactly one of `auc_gain`, for classes, and `error_cut`, for a quantity.")
        if self.match == 0:
            raise UserError("a vendor that matches nothing is worth nothing. Give the share that it finds.", "match")
        return self

    @property
    def measure(self) -> ClaimMeasure:
        """The key that holds the claim."""
        return "error_cut" if self.auc_gain is None else "auc_gain"

    @property
    def gain(self) -> Range:
        """The claim itself. A plain number is a range with no width."""
        return getattr(self, self.measure)


class TrialPrice(ScenarioBlock):
    """What a trial, or a longer one, would cost."""

    setup: Amount = 0.0
    """Paid once for the trial."""
    each: Amount = 0.0
    """The price of each record sent."""
    lead_time: Periods = 1
    """Periods from sending the records to being able to decide."""

    def of(self, records: int) -> float:
        """Returns the price of a trial of so many records."""
        return self.setup + self.each * records
