"""A vendor's quote, typed as the vendor writes it."""

from enum import Enum, auto
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, InstanceOf, model_validator
from pydantic.json_schema import SkipJsonSchema

from npvplan.errors import UserError
from npvplan.scenario.formula import Formula
from npvplan.scenario.values import Amount, Exact, Periods, Rate, ScenarioBlock, number_or_formula

BillingUnit = Literal["lookup", "thousand", "hit", "key", "true_positive"]


class Due(Enum):
    """When a fixed fee is owed. The ledger charges every key of `Price` that is marked with one of these.

    A recurring fee follows `rises`, and is owed throughout the `term`. Units count towards `minimum` and no other fee.
    """

    EACH_PERIOD = auto()
    ON_SIGNING = auto()
    ON_FIRST_DELIVERY = auto()
    EACH_YEAR = auto()
    ON_LEAVING = auto()


class Tier(ScenarioBlock):
    """One step of a tiered price."""

    up_to: Exact | None = None
    """The last unit at this price. The last step has none."""
    each: Amount


class Tiers(ScenarioBlock):
    """Unit prices that depend on how many units are used in a period."""

    kind: Literal["graduated", "volume"]
    """graduated: each unit at its own step's price. volume: every unit at the price of the step reached."""
    steps: list[Tier] = Field(min_length=1, max_length=50)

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


class Price(ScenarioBlock):
    """A vendor's quote: unit prices, fixed fees and the terms of the contract."""

    each: Amount = 0.0
    """The price of one unit. Per `true_positive` it may be a formula, such as `0.08 * amount`."""
    per: BillingUnit = "lookup"
    """The unit: a look-up, a thousand of them, a hit, a distinct key once a period, or a rightly flagged hit."""
    tiers: Tiers | None = None
    """In place of `each`: prices by the units used in a period."""
    included: Exact = 0.0
    """Free units per period."""
    minimum: Annotated[Amount, Due.EACH_PERIOD] = 0.0
    """The least usage charge per period."""
    licence: Annotated[Amount, Due.EACH_YEAR] = 0.0
    """The yearly fee, paid at the start of each contract year."""
    setup: Annotated[Amount, Due.ON_SIGNING] = 0.0
    """Paid once, on signing."""
    history: Annotated[Amount, Due.ON_FIRST_DELIVERY] = 0.0
    """Paid once, for the warm-up's back file."""
    rises: Rate = 0.0
    """The yearly rise of the unit prices and of every recurring fee."""
    term: Periods = 0
    """Periods committed to. Their recurring fees are owed even past the horizon."""
    exit: Annotated[Amount, Due.ON_LEAVING] = 0.0
    """The cost of leaving."""
    lead_time: Periods = 0
    """Periods from signing to the first delivery."""
    fee_formula: SkipJsonSchema[InstanceOf[Formula] | None] = Field(None, exclude=True)
    """The formula that was written for `each`, if one was. `each` is then the multiple of it that is owed."""

    @model_validator(mode="before")
    @classmethod
    def _with_formula_apart(cls, given: Any) -> Any:
        """Moves a formula out of `each`, which is then a number under every quote."""
        if not isinstance(given, dict):
            return given
        if "fee_formula" in given:
            raise UserError("there is no key named 'fee_formula' here. Write the formula in `each`.", "fee_formula")
        if not isinstance(each := given.get("each"), str):
            return given
        try:
            formula = number_or_formula(each)
        except UserError as error:
            if given.get("per") == "true_positive":
                raise UserError(str(error), "each") from None
            return given  # it is more likely a mistyped number, and is refused as one
        return given if formula.number is not None else given | {"each": 1.0, "fee_formula": formula}

    @model_validator(mode="after")
    def _one_unit_price(self) -> Self:
        if self.tiers and "each" in self.model_fields_set:
            raise UserError("the quote has both `each` and `tiers`. Keep one.", "tiers")
        return self

    @model_validator(mode="after")
    def _formula_fits(self) -> Self:
        if self.fee_formula is None:
            return self
        if not self.is_on_success:
            text = self.fee_formula.text[:60]
            raise UserError(f"{text!r} is not a number. Only a price `per: true_positive` may be a formula.", "each")
        if self.included:
            raise UserError("under a formula, true positives differ in price, so none can be `included`.", "included")
        if "period" in self.fee_formula.names:
            raise UserError("a fee cannot read `period`. Use `rises` for a price that changes with time.", "each")
        return self

    @property
    def is_on_success(self) -> bool:
        """Whether the units are true positives, so that the bill depends on the decisions and the outcomes."""
        return self.per == "true_positive"

    @property
    def can_be_targeted(self) -> bool:
        """Whether a look-up has a price of its own, which can be set against what it is expected to gain."""
        return self.per not in ("key", "true_positive")

    @property
    def charges_for_units(self) -> bool:
        """Whether some unit has a price, so that the quote is more than fixed fees."""
        return any(tier.each for tier in self.unit_tiers)

    @property
    def bills_misses(self) -> bool:
        """Whether each look-up is paid for even if it finds nothing."""
        return self.per in ("lookup", "thousand") and self.charges_for_units

    @property
    def units_priced(self) -> float:
        """How many billed units `each` is the price of. `included` and `up_to` count single ones all the same."""
        return 1000.0 if self.per == "thousand" else 1.0

    @property
    def unit_tiers(self) -> list[Tier]:
        """The tiers of the unit price. A flat price is a single tier."""
        return self.tiers.steps if self.tiers else [Tier.model_construct(each=self.each)]

    def at_flat_price(self, each: float) -> "Price":
        """Returns the same terms at one price for the quote's own unit, with no tiers and no formula."""
        return self.model_copy(update={"each": each, "tiers": None, "fee_formula": None})

    def already_started(self) -> "Price":
        """Returns the same terms for a vendor that delivers already: with no fee for starting, and no wait."""
        return self.model_copy(update={key: Price.model_fields[key].default for key in SUNK_ONCE_STARTED})

    def scaled_units(self, multiple: float) -> "Price":
        """Returns the same terms with every unit price multiplied, and the fees as they are."""
        update: dict[str, object] = {"each": self.each * multiple}
        if self.tiers:
            steps = [step.model_copy(update={"each": step.each * multiple}) for step in self.tiers.steps]
            update["tiers"] = self.tiers.model_copy(update={"steps": steps})
        return self.model_copy(update=update)

    def scaled_whole(self, multiple: float) -> "Price":
        """Returns the quote with every unit price and fee multiplied, so that at 0 it costs nothing."""
        return self.scaled_units(multiple).model_copy(update={key: getattr(self, key) * multiple for key in FEES})

    def fees(self, *due: Due) -> dict[str, float]:
        """Returns the fees that are owed at the given times and are not zero, by key."""
        return {key: fee for key, when in FEES.items() if when in due and (fee := getattr(self, key))}

    def total(self, due: Due) -> float:
        """Returns the sum of the fees that are owed at one time."""
        return sum(self.fees(due).values(), 0.0)


FEES: dict[str, Due] = {key: due for due in Due for key, field in Price.model_fields.items() if due in field.metadata}
"""Every key of `Price` that is a fixed fee, and when it is owed."""
SUNK_ONCE_STARTED = (*(key for key in FEES if FEES[key] in (Due.ON_SIGNING, Due.ON_FIRST_DELIVERY)), "lead_time")
