"""The grid of all the strategies that a scenario compares."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from npvplan.caching import memoized
from npvplan.decision.builtin import CONSTANT
from npvplan.decision.models import LearntModel, Model, ModelCosts, Rule, Training, model_of
from npvplan.decision.strategies import BUY_NOTHING, BuyForAll, BuyingPolicy, Purchase, Strategy
from npvplan.decision.ways_to_buy import longest_waterfall, policies_of, targetable_vendors
from npvplan.errors import UserError
from npvplan.history.history import History
from npvplan.history.keys import RecurringKey
from npvplan.scenario import Formula, Scenario, feeds, limits


@dataclass(frozen=True, eq=False)
class Grid:
    """Every strategy of a scenario. An array with one entry for each strategy follows the order of `by_preference`."""

    models: dict[str, Model]  # the scenario's own, and the free rivals
    model_costs: dict[str, ModelCosts]
    strategies: tuple[Strategy, ...]
    baseline: Strategy  # what is done today, against which every gain is measured
    retuned: str | None  # the free rival that is the baseline's model, tuned to the costs
    constants: dict[str, str]  # the free rivals that treat all records alike, each with its action or its statistic
    fed: dict[str, frozenset[str]]  # each feature, with the incumbents without which it cannot be had
    sampled: frozenset[str]  # the vendors whose trials left out some records
    history_rivals: dict[str, str]  # each model's free rival that is also given the past outcomes of recurring keys
    recurring: frozenset[str]  # the vendors whose columns may identify such a key
    key_names: tuple[str, ...]  # the columns that make up the keys whose past outcomes some model is given
    waterfalls_cut_to: int | None = None  # the most vendors in a waterfall, if a limit left out longer ones

    @classmethod
    def of(cls, scenario: Scenario, history: History) -> "Grid":
        """Pairs every model with every buying policy that the scenario allows."""
        blocks, today = scenario.models, scenario.baseline_name
        own = {name: model_of(name, scenario, history) for name in blocks}
        has_own_rival = not own[today].training and f"{today}-retuned" in blocks
        tuned = own[today].retuned(scenario) if scenario.free_rivals and not has_own_rival else None
        retuned = f"{today}-retuned" if tuned else None
        constants = {f"always-{word}": word for word in _constant_words(scenario)}
        if taken := sorted({*constants, *filter(None, [retuned])} & set(blocks)):
            raise UserError("this is the name of a free rival. Choose another.", f"models.{taken[0]}")
        models, costs, keys = {}, {}, _keys_in_play(scenario, history)
        for name, model in own.items():
            if blocks[name].enabled:
                models[name], costs[name] = model, ModelCosts.of(blocks[name])
            if name == today and tuned and retuned:
                models[retuned], costs[retuned] = tuned if tuned.training else tuned.with_keys(keys), costs[name]
        baseline = Strategy(today, BuyForAll(tuple(map(Purchase, scenario.incumbents))))
        for longest in range(longest_waterfall(scenario), 0, -1):  # waterfalls never take a grid past its limit
            every = (
                Strategy(name, p) for name, m in models.items() for p in policies_of(scenario, history, m, longest)
            )
            strategies = (*islice(every, limits.STRATEGIES + 1), *map(Strategy, constants))
            if len(strategies) <= limits.STRATEGIES:
                break
        if baseline not in strategies and len(strategies) <= limits.STRATEGIES:
            raise UserError(
                "these `current` vendors cannot be replayed together: they sell the same column, or their data covers "
                "different records. Give each its own `columns`, and check their files.",
                "vendors",
            )
        recurring = frozenset(name for key in keys for name in key.vendors if scenario.vendors[name].enabled)
        rivals = _rival_names([name for name in models if _gains(models[name], keys)], {*blocks, *models, *constants})
        theirs = _rival_strategies(strategies, rivals, recurring, baseline.vendors)
        rivals = rivals if theirs else {}
        _check(strategies := (*strategies, *theirs), scenario)
        for parent, rival in rivals.items():
            models[rival], costs[rival] = models[parent].with_keys(keys), costs[parent]
        models |= {name: _constant_model(scenario, word) for name, word in constants.items()}
        costs |= dict.fromkeys(constants, ModelCosts())
        fed = {column: feeds.feeders(scenario, [column], history.sold) for column in scenario.features}
        fed |= {column: frozenset() for key in keys for column in key.values}
        sampled = frozenset(name for name, lookups in history.lookups.items() if lookups.is_sampled)
        names = _key_names(keys, models.values())
        cut = longest if longest < min(scenario.combine, targetable_vendors(scenario)) else None
        return cls(models, costs, strategies, baseline, retuned, constants, fed, sampled, rivals, recurring, names, cut)

    @property
    def incumbents(self) -> frozenset[str]:
        """The vendors that we buy from today."""
        return self.baseline.vendors

    def plainest(self, model: str) -> Strategy:
        """Returns a model's strategy that buys only what it cannot run without."""
        return Strategy(model, self.baseline.policy.keeping(self.models[model].needs))

    def with_incumbents(self, strategy: Strategy, vendors: frozenset[str]) -> Strategy:
        """Returns what runs in place of a strategy while these incumbents must still be bought for all."""
        if vendors <= strategy.vendors_for_all:
            return strategy
        for_all = {*strategy.policy.for_all.purchases, *map(Purchase, vendors)}
        targeted = tuple(vendor for vendor in strategy.policy.targeted_vendors if vendor not in vendors)
        nearest = (
            (strategy.model, frozenset(for_all), targeted),
            (strategy.model, frozenset(map(Purchase, vendors)), ()),
        )
        return next((self._by_parts[parts] for parts in nearest if parts in self._by_parts), self.baseline)

    @cached_property
    def _by_parts(self) -> dict[tuple[str, frozenset[Purchase], tuple[str, ...]], Strategy]:
        return {(s.model, frozenset(s.policy.for_all.purchases), s.policy.targeted_vendors): s for s in self.strategies}

    def data_used(self, strategy: Strategy) -> BuyingPolicy:
        """Returns the part of a strategy's purchases whose columns or rows its model is fitted on.

        A rule or a score that an incumbent feeds already holds that vendor's data, so it is not laid over them again.
        """
        model = self.models[strategy.model]
        return strategy.policy.keeping(strategy.vendors - model.needs) if model.second_layer else BUY_NOTHING

    def training_of(self, strategy: Strategy, training: Training) -> Training:
        """Drops the features that are fed by an incumbent which the strategy does not buy for all."""
        kept = tuple(name for name in training.features if self.fed[name] <= strategy.vendors_for_all)
        return training if kept == training.features else replace(training, features=kept)

    def overlaid(self, strategy: Strategy) -> frozenset[str]:
        """Returns the vendors whose gain is measured by a second layer, because the model itself cannot take them.

        A rule cannot take any vendor, and no model may learn from a record that was not sent as if it were a miss.
        """
        used = self.data_used(strategy)
        if not self.models[strategy.model].training:
            return frozenset(used.lookups)
        sampled = self.sampled.intersection(used.lookups)
        return sampled.union(used.targeted_vendors) if sampled else sampled

    def first_layer(self, strategy: Strategy) -> Strategy:
        """Returns the strategy without its overlaid vendors."""
        return strategy.keeping(strategy.vendors - self.overlaid(strategy))

    @cached_property
    def by_preference(self) -> tuple[Strategy, ...]:
        """The strategies in the order in which ties are settled, from the simplest."""

        def complexity(strategy: Strategy) -> tuple[int, int, bool, bool]:
            policy, model = strategy.policy, strategy.model
            return (
                len(strategy.vendors - self.incumbents) + len(self.incumbents - strategy.vendors_for_all),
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

    @memoized
    def buying_for_all(self, vendor: str) -> np.ndarray:
        """Tells for each strategy whether it buys from this vendor without targeting it."""
        return np.array([vendor in strategy.vendors_for_all for strategy in self.by_preference])

    def parent_of(self, model: str) -> str:
        """Returns the model to which a history rival adds the keys' past outcomes. Any other is its own parent."""
        return next((parent for parent, rival in self.history_rivals.items() if rival == model), model)

    def build_of(self, model: str) -> str:
        """Returns the model whose build this one runs on. Retuning, or adding past outcomes, builds nothing new."""
        parent = self.parent_of(model)
        return self.baseline.model if parent == self.retuned else parent


def _keys_in_play(scenario: Scenario, history: History) -> list[RecurringKey]:
    """The recurring keys of the vendors that are considered, unless there are to be no free rivals."""
    enabled = {name for name, vendor in scenario.vendors.items() if vendor.enabled}
    return [key for key in history.recurring_keys if scenario.free_rivals and key.vendors & enabled]


def _gains(model: Model, keys: list[RecurringKey]) -> bool:
    """Whether a model is a learner or a score that the keys would tell something new."""
    return model.with_keys(keys).training != model.training


def _key_names(keys: list[RecurringKey], models: Iterable[Model]) -> tuple[str, ...]:
    """The columns that make up those keys whose past outcomes some of the models, or their second layers, see."""
    layers = filter(None, (model.second_layer for model in models))
    seen = {column for layer in layers if layer.training for column in layer.training.features}
    return tuple(dict.fromkeys(name for key in keys if seen.intersection(key.values) for name in key.names))


def _rival_names(parents: list[str], taken: set[str]) -> dict[str, str]:
    """Names each model's history rival, keeping clear of the names that are taken."""
    names: dict[str, str] = {}
    for parent in parents:
        stem = parent
        while (name := f"{stem}-history") in taken or name in names.values():
            stem += "-key"
        names[parent] = name
    return names


def _rival_strategies(
    strategies: tuple[Strategy, ...], rivals: dict[str, str], recurring: frozenset[str], incumbents: frozenset[str]
) -> list[Strategy]:
    """Each rival with every policy of its parent's, as far as the limit on strategies leaves room.

    Failing that, a rival adds at most one vendor, which has a recurring key. Failing that too, there are no rivals.
    """
    every = [Strategy(rivals[strategy.model], strategy.policy) for strategy in strategies if strategy.model in rivals]
    fewer = [strategy for strategy in every if len(new := strategy.vendors - incumbents) <= 1 and new <= recurring]
    return next((some for some in (every, fewer) if len(strategies) + len(some) <= limits.STRATEGIES), [])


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
