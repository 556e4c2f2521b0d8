"""Strategies, each a model with a buying policy, and the grid of all those that a scenario compares."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, product

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.learners import CONSTANT
from npvplan.decision.models import LearntModel, Model, ModelCosts, Rule, Training, model_of
from npvplan.errors import UserError
from npvplan.history.history import History
from npvplan.scenario import Formula, Scenario, limits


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
    """Asks one vendor about the records whose expected value of information covers the price."""

    @property
    def vendor(self) -> str:
        """The vendor that it asks."""
        (purchase,) = self.purchases
        return purchase.vendor

    @property
    def targeted_vendors(self) -> tuple[str, ...]:
        """Its one vendor."""
        return (self.vendor,)

    @property
    def id_parts(self) -> list[str]:
        """The vendor's name, marked as targeted."""
        return [f"{self.vendor}:targeted"]

    def keeping(self, vendors: frozenset[str]) -> BuyingPolicy:
        """Buys nothing unless its vendor delivers."""
        return self if self.vendor in vendors else BUY_NOTHING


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

    def __hash__(self) -> int:
        return hash(self.id)  # strategies are looked up very often, and a string remembers its hash

    def keeping(self, vendors: frozenset[str]) -> "Strategy":
        """Returns the strategy that runs while only these vendors deliver."""
        return Strategy(self.model, self.policy.keeping(vendors))

    @classmethod
    def buying_rows(cls, model: str, vendor: str, amount: float) -> "Strategy":
        """Returns a model with an amount of one vendor's rows, or alone if the amount is 0."""
        return cls(model, BuyForAll((Purchase(vendor, amount),)) if amount else BUY_NOTHING)


@dataclass(frozen=True, eq=False)
class Grid:
    """Every strategy of a scenario. An array with one entry for each strategy follows the order of `by_preference`."""

    models: dict[str, Model]  # the scenario's own, and the free rivals
    model_costs: dict[str, ModelCosts]
    strategies: tuple[Strategy, ...]
    baseline: Strategy  # what is done today, against which every gain is measured
    retuned: str | None  # the free rival that is the baseline's model, tuned to the costs
    constants: dict[str, str]  # the free rivals that treat all records alike, each with its action or its statistic

    @classmethod
    def of(cls, scenario: Scenario, history: History) -> "Grid":
        """Pairs every model with every buying policy that the scenario allows."""
        blocks, today = scenario.models, scenario.baseline_name
        own = {name: model_of(name, block, scenario.features_of(block)) for name, block in blocks.items()}
        tuned = own[today].retuned(scenario.costs) if scenario.free_rivals else None
        retuned = f"{today}-retuned" if tuned else None
        constants = {f"always-{word}": word for word in _constant_words(scenario)}
        if taken := sorted({*constants, *filter(None, [retuned])} & set(blocks)):
            raise UserError("this is the name of a free rival. Choose another.", f"models.{taken[0]}")
        models, costs = {}, {}
        for name, model in own.items():
            if blocks[name].enabled:
                models[name], costs[name] = model, ModelCosts.of(blocks[name])
            if name == today and tuned and retuned:
                models[retuned], costs[retuned] = tuned, costs[name]
        every = (
            Strategy(name, policy) for name, model in models.items() for policy in _policies(scenario, history, model)
        )
        strategies = (*islice(every, limits.STRATEGIES + 1), *map(Strategy, constants))
        _check(strategies, scenario)
        models |= {name: _constant_model(scenario, word) for name, word in constants.items()}
        return cls(
            models, costs | dict.fromkeys(constants, ModelCosts()), strategies, Strategy(today), retuned, constants
        )

    @cached_property
    def by_preference(self) -> tuple[Strategy, ...]:
        """The strategies in the order in which ties are settled, from the simplest."""

        def complexity(strategy: Strategy) -> tuple[int, int, bool, bool]:
            policy, model = strategy.policy, strategy.model
            return (
                len(policy.purchases),
                len(policy.targeted_vendors),
                model != self.baseline.model,
                model in self.constants,
            )

        return tuple(sorted(self.strategies, key=complexity))

    @cached_property
    def place(self) -> dict[Strategy, int]:
        """Each strategy's index in `by_preference`."""
        return {strategy: place for place, strategy in enumerate(self.by_preference)}

    @cached_property
    def vendors(self) -> frozenset[str]:
        """The vendors that some strategy buys from."""
        return frozenset().union(*(strategy.vendors for strategy in self.strategies))

    @memoized
    def within(self, vendors: frozenset[str]) -> np.ndarray:
        """Tells for each strategy whether it buys from none but these vendors."""
        return np.array([strategy.vendors <= vendors for strategy in self.by_preference])

    def using(self, vendor: str) -> np.ndarray:
        """Tells for each strategy whether it buys from this vendor."""
        return ~self.within(self.vendors - {vendor})

    def build_of(self, model: str) -> str:
        """Returns the model whose build this one runs on. Retuning the baseline builds nothing new."""
        return self.baseline.model if model == self.retuned else model


def _constant_words(scenario: Scenario) -> tuple[str, ...]:
    """What the rivals that use no column always do: take one action, or guess one statistic of the past."""
    costs = scenario.costs
    if not scenario.free_rivals or (costs.is_quantity and scenario.data.warm_up == 0):
        return ()
    return costs.action_names or ("quantile" if costs.needs_quantiles else "mean",)


def _constant_model(scenario: Scenario, word: str) -> Model:
    if scenario.costs.is_quantity:
        return LearntModel("free_rivals", Training(CONSTANT))
    return Rule("free_rivals", Formula.saying(word))


def _check(strategies: tuple[Strategy, ...], scenario: Scenario) -> None:
    if len(strategies) > limits.STRATEGIES:
        raise UserError(
            f"the grid passes the limit of {limits.STRATEGIES:,} strategies. Lower `combine`, or try fewer.",
            "vendors" if scenario.vendors else "models",
        )
    if twice := [name for name, count in Counter(strategy.id for strategy in strategies).items() if count > 1]:
        raise UserError(f"two strategies would be called {twice[0]!r}. Rename a model or a vendor.", "models")


def _policies(scenario: Scenario, history: History, model: Model) -> Iterator[BuyingPolicy]:
    """Buying nothing, each way to buy from one vendor, and buying for all from each allowed set of vendors."""
    yield BUY_NOTHING
    if not model.training or not scenario.combine:
        return
    for_all: dict[str, list[Purchase]] = {}
    for name, vendor in scenario.vendors.items():
        fills_nothing = vendor.sells == "missing_values" and set(model.training.features).isdisjoint(
            history.lookups[name].sold
        )
        if not vendor.enabled or fills_nothing:
            continue
        if vendor.sells == "rows":
            for_all[name] = [Purchase(name, amount) for amount in vendor.amounts]
        else:
            for_all[name] = [Purchase(name)] if "all" in vendor.ways else []
        yield from (BuyForAll((purchase,)) for purchase in for_all[name])
        if vendor.sells != "rows" and "targeted" in vendor.ways and scenario.capacity is None:
            yield Targeted((Purchase(name),))
    for size in range(2, min(scenario.combine, len(for_all)) + 1):
        sets = [names for names in combinations(for_all, size) if _can_combine(history, names)]
        if not sets:
            return
        for names in sets:
            yield from map(BuyForAll, product(*(for_all[name] for name in names)))


def _can_combine(history: History, vendors: tuple[str, ...]) -> bool:
    """Whether no two of these vendors sell the same column, or the same half of our own rows."""
    sold = [column.casefold() for name in vendors if name in history.lookups for column in history.lookups[name].sold]
    return len(sold) == len(set(sold)) and len(set(vendors) & set(history.spec.simulated("rows"))) < 2
