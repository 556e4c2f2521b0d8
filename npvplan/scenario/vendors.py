"""The `vendors` of a scenario: what each sells, and on what terms."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from npvplan.errors import UserError, UserErrors
from npvplan.scenario.claims import Claims, TrialPrice
from npvplan.scenario.files import FileOrPath
from npvplan.scenario.price import Price
from npvplan.scenario.values import Columns, Cost, Name, Periods, ScenarioBlock, Share, as_list, distinct
from npvplan.scenario.words import Label

Aggregate = Literal["mean", "sum", "count", "min", "max", "median", "std", "nunique"]
Way = Literal["all", "targeted"]
_ROW_KEYS = {"amounts", "delivery"}
_FILE_KEYS = {"match", "known_at", "same_day", "aggregate"}
_LOOKUP_KEYS = _FILE_KEYS | {"columns", "buy", "explore", "finds", "trial", "current", "use_key", "claims"}
_NEEDS_DATA = {"known_at", "same_day", "aggregate", "finds", "trial"}
_WHY_NOT_FOR_ROWS = {
    "trial": "A trial lists the records that were looked up, and rows are not looked up. `amounts` sizes the order.",
    "current": "Put the rows that you already get in `data.file`, and price only further ones here.",
    "claims": "A claim is about what look-ups add to each record. Without a `file`, our own records stand in for rows.",
}


def _pairs(given: Any) -> Any:
    names = given if isinstance(given, dict) else as_list(given)
    return {str(name): name for name in names} if isinstance(names, list | tuple) else names


class Trial(ScenarioBlock):
    """Which of our records the vendor was asked about. The others are neither hits nor misses."""

    sent: Cost | None = None
    """A formula that is true for the records that were sent."""
    file: FileOrPath | None = None
    """The keys that were sent. An optional column `chance` holds each one's probability of being picked."""
    share: Share | None = None
    """The size of a random sample whose list is lost."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if sum(form is not None for form in (self.sent, self.file, self.share)) != 1:
            raise UserError("a trial is `all`, or has exactly one of `sent`, `file` and `share`.")
        if self.share == 0:
            raise UserError("this trial sends nothing. Give the share of the records that were sent.", "share")
        return self


def _trial_block(given: Any) -> Any:
    if isinstance(given, dict | Trial):
        return given
    if str(given).strip().lower() != "all":
        raise UserError("a trial is `all`, `{sent: FORMULA}`, `{file: sent.csv}` or `{share: 20%}`.")
    return {"share": 1}


class CurrentContract(ScenarioBlock):
    """A contract that we already have with the vendor, which is then called an incumbent."""

    price: Price | None = None
    """What we pay now. By default, the vendor's `price`."""
    ends_in: Periods = 0
    """Periods until the contract ends. Until then every strategy keeps it, and pays for it."""
    feeds: Columns | None = None
    """Our columns that are computed from the vendor's data. By default, the one that today's rule or score reads."""


class VendorData(ScenarioBlock):
    """What a vendor sells, and how it joins our records. The history is built from these keys, and sees no other."""

    sells: Literal["rows", "features", "missing_values"]
    """More labelled records, more columns for our records, or values for the gaps in our columns."""
    file: FileOrPath | None = None
    """The vendor's data. Without it, the vendor is simulated from our own table."""
    amounts: Annotated[
        list[Annotated[float, Field(gt=0, le=1000)]],
        BeforeValidator(as_list, json_schema_input_type=float | list[float]),
        AfterValidator(distinct),
        Field(min_length=1),
    ] = [1.0]
    """Rows: the amounts to try, as multiples of our own volume."""
    delivery: Literal["batches", "dump"] = "batches"
    """Rows: before each batch, or all at the start."""
    match: Annotated[
        dict[Name, Name], BeforeValidator(_pairs, json_schema_input_type=str | list[str] | dict[str, str])
    ] = {}
    """The key: a column, a list, or {ours: theirs}."""
    columns: Columns = []
    """The columns on sale. By default, all but the keys and `known_at`."""
    known_at: Name | None = None
    """The vendor's column for when a row could first be had."""
    same_day: bool | None = None
    """Whether a row is known to a decision of the same day, where one of the two has no time of day."""
    aggregate: Annotated[
        list[Aggregate],
        BeforeValidator(as_list, json_schema_input_type=Aggregate | list[Aggregate]),
        AfterValidator(distinct),
    ] = []
    """How to sum up several rows with one key."""
    explore: Share = 0.05
    """The random share that `targeted` buys in order to keep learning."""
    finds: Share = 1.0
    """The chance that a look-up succeeds, on top of the file's own misses."""
    trial: Annotated[Trial, BeforeValidator(_trial_block, json_schema_input_type=Literal["all"] | Trial)] | None = None
    """Which records the vendor was asked about: `all`, {sent}, {file} or {share}."""
    use_key: bool = True
    """`no` if decisions may not use a recurring key's past outcomes, so that the vendor need not beat them."""


class Vendor(VendorData):
    """A seller of data, with its quote and the ways to buy from it."""

    price: Price = Price()
    """The quote. For an incumbent it is the renewal quote, which is by default the current price."""
    current: CurrentContract | None = None
    """The contract that we already have with this vendor."""
    label: Label | None = None
    """What to call it in the report."""
    enabled: bool = True
    """`no` leaves the vendor out of every strategy."""
    buy: Annotated[list[Way], BeforeValidator(as_list, json_schema_input_type=Way | list[Way]), Field(min_length=1)] = [
        "all",
        "targeted",
    ]
    """The ways to try."""
    claims: Claims | None = None
    """What the vendor says that its data adds. Without a `file` or `columns`, the vendor is valued on its word."""
    trial_price: TrialPrice = TrialPrice()
    """What a trial, or a longer one, would cost. By default it is free, and takes one period."""

    @model_validator(mode="after")
    def _with_both_prices(self) -> Self:
        """Lets each of an incumbent's prices stand in for the other. What it took to start the contract is sunk."""
        if (current := self.current) is None:
            return self
        now = current.price or self.price
        renewal = self.price if "price" in self.model_fields_set else now
        current = current.model_copy(update={"price": now.already_started()})
        return self.model_copy(update={"price": renewal.already_started(), "current": current})

    @model_validator(mode="after")
    def _keys_fit_what_is_sold(self) -> Self:
        foreign = self.model_fields_set & (_LOOKUP_KEYS if self.sells == "rows" else _ROW_KEYS)
        errors = [
            UserError(f"a vendor of {self.sells} takes no `{key}`. {_WHY_NOT_FOR_ROWS.get(key, 'Remove it.')}", key)
            for key in sorted(foreign)
        ]
        if self.sells == "rows" and self.price.per not in ("lookup", "thousand"):
            errors.append(UserError("rows are billed by the row. Remove `per`, or use `thousand`.", "price.per"))
        if self.sells != "rows":
            errors += self._lookup_mistakes()
        if errors:
            raise UserErrors(errors)
        return self

    def _lookup_mistakes(self) -> list[UserError]:
        errors = []
        if self.file and not self.match:
            errors.append(UserError("`match` is missing. Name the column that joins the vendor's file to ours."))
        if self.is_claimed:
            errors += self._claim_mistakes()
        elif not self.file:
            reads_keys = self._bills_keys or self.claims or (self.trial is not None and self.trial.file is not None)
            needless = self.model_fields_set & (_FILE_KEYS - ({"match"} if reads_keys else set()))
            errors += [UserError(f"`{key}` needs a `file`. Add one, or remove it.", key) for key in sorted(needless)]
            if not self.columns and not (self.current and self.sells == "features"):
                message = "without a `file`, `columns` must name the columns of our table on sale"
                or_claim = " With no data yet, give its `claims`." if self.sells == "features" else ""
                errors.append(UserError(f"{message}.{or_claim}"))
        if self.file and self.same_day is not None and not self.known_at:
            errors.append(UserError("`same_day` needs dated rows. Add `known_at`, or remove it.", "same_day"))
        if self.sells == "missing_values" and self.aggregate:
            errors.append(UserError("a gap takes one value. Remove `aggregate`.", "aggregate"))
        if self.current and not self.enabled:
            errors.append(UserError("a `current` contract is part of the baseline. Leave it on.", "enabled"))
        if self._bills_keys and not self.match:
            errors.append(UserError("a price per key needs `match`, to name the key.", "price.per"))
        if not self.price.can_be_targeted and "buy" in self.model_fields_set and "targeted" in self.buy:
            message = f"a price per {self.unit} cannot be targeted by record. Use `buy: [all]`."
            errors.append(UserError(message, "price.per"))
        if self.current and self.current.price and self.current.price.is_on_success:
            message = (
                "a current contract cannot be billed per `true_positive`, though its renewal can. Give what you pay "
                "now in `current.price`, per look-up or as a `minimum`."
            )
            errors.append(UserError(message, "current.price"))
        return errors

    def _claim_mistakes(self) -> list[UserError]:
        if self.current:
            return [UserError("a claim is measured against a `current` vendor's data. Give its `file`.", "claims")]
        ways_out = {"finds": "Give the share that it finds as `claims.match`."}
        return [
            UserError(f"`{key}` needs the vendor's data. {ways_out.get(key, 'Add its `file`, or remove it.')}", key)
            for key in sorted(self.model_fields_set & _NEEDS_DATA)
        ]

    @property
    def is_claimed(self) -> bool:
        """Whether we have only its word, and none of its data. No strategy buys from such a vendor."""
        return self.claims is not None and self.sells == "features" and not (self.file or self.columns)

    @property
    def _bills_keys(self) -> bool:
        return "key" in (self.price.per, self.current and self.current.price and self.current.price.per)

    @property
    def data(self) -> VendorData:
        """The keys that describe the vendor's data, without those that describe the deal."""
        return VendorData.model_construct(**{key: getattr(self, key) for key in VendorData.model_fields})

    @property
    def ways(self) -> list[Way]:
        """The ways in which look-ups can be bought, with `all` first."""
        return sorted(set(self.buy)) if self.price.can_be_targeted else ["all"]

    @property
    def unit(self) -> str:
        """The words for what `each` is the price of, as in "$150 a thousand rows"."""
        record, per = "row" if self.sells == "rows" else "look-up", self.price.per
        return {"lookup": record, "thousand": f"thousand {record}s"}.get(per, per.replace("_", " "))
