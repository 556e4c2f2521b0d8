"""The grid: every model with every allowed set of vendors, and the rivals that cost nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, islice, product

from npvplan.errors import UserError
from npvplan.scenario import limits
from npvplan.scenario.formula import Formula
from npvplan.scenario.models import Model
from npvplan.scenario.schema import Scenario

CONSTANT = "constant"  # the learner that sees no column


@dataclass(frozen=True)
class Purchase:
    vendor: str
    amount: float | None = None  # of rows
    targeted: bool = False

    def __str__(self) -> str:
        if self.amount is not None:
            return f"{self.vendor}:{self.amount:.12g}"
        return f"{self.vendor}:targeted" if self.targeted else self.vendor


@dataclass(frozen=True)
class Strategy:
    model: str
    purchases: tuple[Purchase, ...] = ()

    @cached_property
    def id(self) -> str:
        return "+".join([self.model, *map(str, self.purchases)])

    @cached_property
    def vendors(self) -> frozenset[str]:
        return frozenset(purchase.vendor for purchase in self.purchases)

    @cached_property
    def targeted(self) -> bool:
        return any(purchase.targeted for purchase in self.purchases)

    def keeping(self, vendors: frozenset[str]) -> "Strategy":
        return replace(self, purchases=tuple(p for p in self.purchases if p.vendor in vendors))


@dataclass(frozen=True)
class Grid:
    models: dict[str, Model]  # the scenario's and the free rivals
    strategies: tuple[Strategy, ...]
    baseline: Strategy
    retuned: str | None = None
    always: frozenset[str] = field(default_factory=frozenset)

    @classmethod
    def of(cls, scenario: Scenario, columns: Mapping[str, frozenset[str]]) -> "Grid":
        """`columns` is what each vendor of look-ups sells."""
        models, retuned, always = _models(scenario)
        found = (
            Strategy(name, purchases)
            for name, model in models.items()
            for purchases in ([()] if name in always else _baskets(scenario, model, columns))
        )
        strategies = tuple(islice(found, limits.STRATEGIES + 1))
        if len(strategies) > limits.STRATEGIES:
            raise UserError(
                f"the grid passes the limit of {limits.STRATEGIES:,} strategies. Lower `combine`, or try fewer.",
                "vendors" if scenario.vendors else "models",
            )
        if twice := [name for name, count in Counter(strategy.id for strategy in strategies).items() if count > 1]:
            raise UserError(f"two strategies would be called {twice[0]!r}. Rename a model or a vendor.", "models")
        return cls(models, strategies, Strategy(scenario.baseline_name), retuned, always)

    @cached_property
    def by_preference(self) -> tuple[Strategy, ...]:
        """The order in which ties are settled."""

        def rank(strategy: Strategy) -> tuple[int, bool, bool, bool]:
            model = strategy.model
            return len(strategy.purchases), strategy.targeted, model != self.baseline.model, model in self.always

        return tuple(sorted(self.strategies, key=rank))

    def build_of(self, model: str) -> str:
        """The model whose build this one runs on: retuning the baseline builds nothing new."""
        return self.baseline.model if model == self.retuned else model


def _models(scenario: Scenario) -> tuple[dict[str, Model], str | None, frozenset[str]]:
    baseline, retuned = scenario.baseline_name, f"{scenario.baseline_name}-retuned"
    today = scenario.models[baseline]
    ignores_costs = today.learns and today.cost_sensitive == "none" and scenario.costs.form != "squared"
    free = _always(scenario) if scenario.free_rivals else {}
    retunes = scenario.free_rivals and ignores_costs
    if taken := sorted({*free, *([retuned] if retunes else [])} & set(scenario.models)):
        raise UserError("this is the name of a free rival. Choose another.", f"models.{taken[0]}")
    models = {}
    for name, model in scenario.models.items():
        if model.enabled:
            models[name] = model
        if name == baseline and retunes:
            models[retuned] = today.model_copy(update={"cost_sensitive": "threshold"})
    return models | free, retuned if retunes else None, frozenset(free)


def _always(scenario: Scenario) -> dict[str, Model]:
    costs = scenario.costs
    if not costs.is_quantity:
        return {
            f"always-{action}": Model.model_construct(decision=Formula.saying(action)) for action in costs.action_names
        }
    name = "always-mean" if costs.form == "squared" else "always-quantile"
    return {} if scenario.data.warm_up == 0 else {name: Model.model_construct(learner=CONSTANT, features=[])}


def _baskets(scenario: Scenario, model: Model, columns: Mapping[str, frozenset[str]]) -> Iterator[tuple[Purchase, ...]]:
    yield ()
    if not model.learns or not scenario.combine:
        return
    seen = set(scenario.features_of(model))
    offers: dict[str, list[Purchase]] = {}
    for name, vendor in scenario.vendors.items():
        if not vendor.enabled or (vendor.sells == "missing_values" and not columns[name] & seen):
            continue
        if vendor.sells == "rows":
            offers[name] = [Purchase(name, amount) for amount in vendor.amounts]
        else:
            offers[name] = [Purchase(name)] if "all" in vendor.ways else []
        yield from ((purchase,) for purchase in offers[name])
        if vendor.sells != "rows" and "targeted" in vendor.ways and scenario.capacity is None:
            yield (Purchase(name, targeted=True),)
    for size in range(2, min(scenario.combine, len(offers)) + 1):
        sets = [names for names in combinations(offers, size) if _apart(scenario, names, columns)]
        if not sets:
            return
        for names in sets:
            yield from product(*(offers[name] for name in names))


def _apart(scenario: Scenario, names: tuple[str, ...], columns: Mapping[str, frozenset[str]]) -> bool:
    """Whether no two of these vendors sell the same column, or the same half of our own rows."""
    sold = [column.casefold() for name in names for column in columns.get(name, ())]
    played = [name for name in names if scenario.vendors[name].sells == "rows" and not scenario.vendors[name].file]
    return len(sold) == len(set(sold)) and len(played) < 2
