"""Strategies, each a model with a buying policy."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property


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

    This describes a policy. A new kind also needs its fits in `replay/forecasts.py`, and its actions and units in
    `ledger/policies.py`. No other module asks what kind a policy is.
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

    @property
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


class Targeted(BuyingPolicy):
    """Asks its last vendor about the records whose expected value of information covers the price.

    Any vendors before the last are incumbents, from which it goes on buying for all.
    """

    @property
    def vendor(self) -> str:
        """The vendor that it targets."""
        return self.purchases[-1].vendor

    @property
    def targeted_vendors(self) -> tuple[str, ...]:
        """Its one vendor."""
        return (self.vendor,)

    @property
    def id_parts(self) -> list[str]:
        """Each vendor's name, with the last marked as targeted."""
        return [*self.for_all.id_parts, f"{self.vendor}:targeted"]

    def keeping(self, vendors: frozenset[str]) -> BuyingPolicy:
        """Drops the other vendors' purchases, and targets nothing unless its own vendor delivers."""
        kept = tuple(purchase for purchase in self.purchases if purchase.vendor in vendors)
        return Targeted(kept) if self.vendor in vendors else BuyForAll(kept)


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

    def keeping(self, vendors: frozenset[str]) -> "Strategy":
        """Returns the strategy that runs while only these vendors deliver."""
        return Strategy(self.model, self.policy.keeping(vendors))
