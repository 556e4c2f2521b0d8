"""The `vendors` of a scenario: what each sells, and on what terms."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from npvplan.errors import UserError, UserErrors
from npvplan.scenario.files import FileOrPath
from npvplan.scenario.price import Price
from npvplan.scenario.values import Columns, Name, ScenarioBlock, Share, as_list, distinct

Aggregate = Literal["mean", "sum", "count", "min", "max", "median", "std", "nunique"]
Way = Literal["all", "targeted"]
_ROW_KEYS = {"amounts", "delivery"}
_FILE_KEYS = {"match", "known_at", "aggregate"}
_LOOKUP_KEYS = _FILE_KEYS | {"columns", "buy", "explore", "finds"}


def _pairs(given: Any) -> Any:
    names = given if isinstance(given, dict) else as_list(given)
    return {str(name): name for name in names} if isinstance(names, list | tuple) else names


class VendorData(ScenarioBlock):
    """What a vendor sells, and how it joins our records. The history is built from these keys, and sees no other."""

    sells: Literal["rows", "features", "missing_values"]
    """More labelled records, more columns for our records, or values for the gaps in our columns."""
    file: FileOrPath | None = None
    """The vendor's data. Without it, our own table plays the vendor."""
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


class Vendor(VendorData):
    """A seller of data, with its quote and the ways to buy from it."""

    price: Price = Price()
    enabled: bool = True
    """`no` leaves the vendor out of every strategy."""
    buy: Annotated[list[Way], BeforeValidator(as_list, json_schema_input_type=Way | list[Way]), Field(min_length=1)] = [
        "all",
        "targeted",
    ]
    """The ways to try."""

    @model_validator(mode="after")
    def _keys_fit_what_is_sold(self) -> Self:
        foreign = self.model_fields_set & (_LOOKUP_KEYS if self.sells == "rows" else _ROW_KEYS)
        errors = [UserError(f"a vendor of {self.sells} takes no `{key}`. Remove it.", key) for key in sorted(foreign)]
        if self.sells == "rows" and self.price.per != "lookup":
            errors.append(UserError("rows are billed by the row. Remove `per`.", "price.per"))
        if self.sells != "rows":
            errors += self._lookup_mistakes()
        if errors:
            raise UserErrors(errors)
        return self

    def _lookup_mistakes(self) -> list[UserError]:
        errors = []
        if self.file and not self.match:
            errors.append(UserError("`match` is missing. Name the column that joins the vendor's file to ours."))
        if not self.file:
            needless = self.model_fields_set & (_FILE_KEYS - ({"match"} if self.price.per == "key" else set()))
            errors += [UserError(f"`{key}` needs a `file`. Add one, or remove it.", key) for key in sorted(needless)]
            if not self.columns:
                errors.append(UserError("without a `file`, `columns` must name the columns of our table on sale."))
        if self.sells == "missing_values" and self.aggregate:
            errors.append(UserError("a gap takes one value. Remove `aggregate`.", "aggregate"))
        if self.price.per == "key" and not self.match:
            errors.append(UserError("a price per key needs `match`, to name the key.", "price.per"))
        if self.price.per == "key" and "buy" in self.model_fields_set and "targeted" in self.buy:
            errors.append(UserError("a price per key cannot be targeted by record. Use `buy: [all]`.", "price.per"))
        return errors

    @property
    def data(self) -> VendorData:
        """The keys that describe the vendor's data, without those that describe the deal."""
        return VendorData.model_construct(**{key: getattr(self, key) for key in VendorData.model_fields})

    @property
    def ways(self) -> list[Way]:
        """The ways in which look-ups can be bought, with `all` first."""
        return ["all"] if self.price.per == "key" else sorted(set(self.buy))

    @property
    def unit(self) -> str:
        """The word for one billed unit."""
        return "row" if self.sells == "rows" else self.price.per.replace("lookup", "look-up")
