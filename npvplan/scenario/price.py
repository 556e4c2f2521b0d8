"""A vendor's quote, typed as the vendor writes it."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, model_validator

from npvplan.errors import UserError
from npvplan.scenario.base import Block
from npvplan.scenario.values import Amount, Exact, Periods, Rate


class Step(Block):
    up_to: Exact | None = None
    """The last unit at this price. The last step has none."""
    each: Amount


class Tiers(Block):
    kind: Literal["graduated", "volume"]
    """graduated: each unit at its own step's price. volume: every unit at the price of the step reached."""
    steps: list[Step] = Field(min_length=1, max_length=50)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        edges = [0.0, *(float("inf") if step.up_to is None else step.up_to for step in self.steps)]
        for index, (before, edge) in enumerate(pairwise(edges)):
            if edge <= before:
                raise UserError("the steps are out of order. Each `up_to` must be above the last.", f"steps.{index}")
        if self.steps[-1].up_to is not None:
            raise UserError(
                "the last step has an `up_to`, so the units past it have no price. Leave it out.",
                f"steps.{len(self.steps) - 1}",
            )
        return self


class Price(Block):
    each: Amount = 0.0
    """The price of one unit."""
    per: Literal["lookup", "hit", "key"] = "lookup"
    """The unit: every look-up, every look-up that finds something, or every distinct key once a period."""
    tiers: Tiers | None = None
    """In place of `each`: prices by the units used in a period."""
    included: Exact = 0.0
    """Free units per period."""
    minimum: Amount = 0.0
    """The least usage charge per period."""
    licence: Amount = 0.0
    """A year, paid at the start of each contract year."""
    setup: Amount = 0.0
    """Paid once, on signing."""
    history: Amount = 0.0
    """Paid once, for the warm-up's back file."""
    rises: Rate = 0.0
    """The yearly rise of the unit prices, the minimum and the licence."""
    term: Periods = 0
    """Periods committed to. Their licence and minimum are owed even past the horizon."""
    exit: Amount = 0.0
    """The cost of leaving."""
    lead_time: Periods = 0
    """Periods from signing to the first delivery."""

    @model_validator(mode="after")
    def _one_unit_price(self) -> Self:
        if self.tiers and "each" in self.model_fields_set:
            raise UserError("the quote has both `each` and `tiers`. Keep one.", "tiers")
        return self

    @property
    def steps(self) -> list[Step]:
        """The unit prices, where a flat price is a single step."""
        return self.tiers.steps if self.tiers else [Step.model_construct(each=self.each)]

    def flat(self, each: float) -> "Price":
        """The same terms at one unit price."""
        return self.model_copy(update={"each": each, "tiers": None})

    def scaled(self, multiple: float) -> "Price":
        """The same terms with every unit price multiplied."""
        update: dict[str, object] = {"each": self.each * multiple}
        if self.tiers:
            steps = [step.model_copy(update={"each": step.each * multiple}) for step in self.tiers.steps]
            update["tiers"] = self.tiers.model_copy(update={"steps": steps})
        return self.model_copy(update=update)

    def discounted(self, multiple: float) -> "Price":
        """The whole quote at a multiple of itself."""
        fees = {key: getattr(self, key) * multiple for key in ("minimum", "licence", "setup", "history", "exit")}
        return self.scaled(multiple).model_copy(update=fees)
