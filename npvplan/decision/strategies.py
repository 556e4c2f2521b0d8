"""Strategies, each a model with a buying policy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from npvplan.caching import memoized

Asked = frozenset[str]  # the targeted vendors that have been asked about a record
NOBODY: Asked = frozenset()


class Step(NamedTuple):
    """Asking one more vendor about a record, after some others."""

    asked: Asked
    vendor: str

    @property
    def reached(self) -> Asked:
        """The vendors that have been asked after it."""
        return self.asked | {self.vendor}


def asked_on(order: Sequence[str], path: int) -> Asked:
    """Returns the vendors on a path, which has one bit for each place in their order."""
    return frozenset(vendor for at, vendor in enumerate(order) if path >> at & 1)


def subsets(order: Sequence[str]) -> list[Asked]:
    """Returns every set of the vendors, by its path, so the empty one comes first."""
    return [asked_on(order, path) for path in range(1 << len(order))]


def steps_of(order: Sequence[str]) -> list[Step]:
    """Returns every step of a waterfall in which any vendor may be skipped, each before those that can follow it."""
    return [Step(asked, vendor) for at, vendor in enumerate(order) for asked in subsets(order[:at])]


@dataclass(frozen=True)
class Purchase:
    """What a strategy buys from one vendor: look-ups, or an amount of rows."""

    vendor: str
    amount: float | None = None  # of rows, as a multiple of our own volume

    def __str__(self) -> str:
        return self.vendor if self.amount is None else f"{self.vendor}:{self.amount:.12g}"


@dataclass(frozen=True)
class BuyingPolicy(ABC):
    """Which vendors a strategy buys from, and for which records.

    This describes a policy. A new kind also needs its fits in `replay/forecasts.py`, and a run for its actions and
    units in `ledger/`. No other module asks what kind a policy is.
    """

    purchases: tuple[Purchase, ...]

    @property
    @abstractmethod
    def targeted_vendors(self) -> tuple[str, ...]:
        """The vendors that are asked only where that is expected to pay, so that their prices change the actions."""

    @property
    @abstractmethod
    def id_parts(self) -> list[str]:
        """What the policy adds to a strategy's id."""

    @abstractmethod
    def keeping(self, vendors: frozenset[str]) -> "BuyingPolicy":
        """Returns what is left of the policy when only these vendors deliver."""

    @cached_property
    def for_all(self) -> "BuyingPolicy":
        """What is left of the policy without the vendors that it targets."""
        return BuyForAll(tuple(purchase for purchase in self.purchases if purchase.vendor not in self.targeted_vendors))

    @property
    def lookups(self) -> list[str]:
        """The vendors that answer look-ups."""
        return [purchase.vendor for purchase in self.purchases if purchase.amount is None]

    @property
    def row_orders(self) -> tuple[tuple[str, float], ...]:
        """Each vendor of rows, with the amount ordered."""
        return tuple((purchase.vendor, purchase.amount) for purchase in self.purchases if purchase.amount is not None)


class BuyForAll(BuyingPolicy):
    """Looks up every record that has something to buy, and takes the rows ordered. It may buy nothing at all."""

    @property
    def targeted_vendors(self) -> tuple[str, ...]:
        """None: what it buys does not depend on the price."""
        return ()

    @property
    def id_parts(self) -> list[str]:
        """Each vendor's name, with its amount of rows if it has one."""
        return list(map(str, self.purchases))

    def keeping(self, vendors: frozenset[str]) -> BuyingPolicy:
        """Drops the other vendors' purchases."""
        return BuyForAll(tuple(purchase for purchase in self.purchases if purchase.vendor in vendors))


@dataclass(frozen=True)
class Targeted(BuyingPolicy):
    """Asks its last vendors in turn, each about the records whose expected value of information covers the price.

    With more than one it is a waterfall. It buys for all from any vendors before those, such as incumbents.
    """

    length: int = 1  # how many vendors it targets

    @classmethod
    def beside(cls, for_all: Sequence[Purchase], order: Sequence[str]) -> BuyingPolicy:
        """Returns the policy that makes some purchases for all, and targets these vendors, if there are any."""
        return cls((*for_all, *map(Purchase, order)), len(order)) if order else BuyForAll(tuple(for_all))

    @cached_property
    def targeted_vendors(self) -> tuple[str, ...]:
        """The vendors, in the order in which they are asked."""
        return tuple(purchase.vendor for purchase in self.purchases[-self.length :])

    @property
    def id_parts(self) -> list[str]:
        """Each vendor's name. One that is targeted is marked so, and a waterfall is written `first>second`."""
        order = ">".join(self.targeted_vendors)
        return [*self.for_all.id_parts, order if self.length > 1 else f"{order}:targeted"]

    def keeping(self, vendors: frozenset[str]) -> BuyingPolicy:
        """Drops the other vendors' purchases and steps."""
        order = [vendor for vendor in self.targeted_vendors if vendor in vendors]
        return Targeted.beside(self.for_all.keeping(vendors).purchases, order)


BUY_NOTHING = BuyForAll(())


@dataclass(frozen=True)
class Strategy:
    """One option to compare: a model, by name, and a buying policy."""

    model: str
    policy: BuyingPolicy = BUY_NOTHING

    @cached_property
    def id(self) -> str:
        """The name that users see, such as `boosted+weather:targeted`. No code takes it apart."""
        return "+".join([self.model, *self.policy.id_parts])

    @cached_property
    def vendors(self) -> frozenset[str]:
        """The vendors that it buys from."""
        return frozenset(purchase.vendor for purchase in self.policy.purchases)

    @cached_property
    def vendors_for_all(self) -> frozenset[str]:
        """The vendors that it buys from without targeting."""
        return self.vendors.difference(self.policy.targeted_vendors)

    def __hash__(self) -> int:
        return hash(self.id)  # strategies are looked up very often, and a string remembers its hash

    @memoized
    def keeping(self, vendors: frozenset[str]) -> "Strategy":
        """Returns the strategy that runs while only these vendors deliver."""
        return Strategy(self.model, self.policy.keeping(vendors))
