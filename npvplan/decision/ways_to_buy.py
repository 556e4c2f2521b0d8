"""Lists the buying policies that a scenario allows one model."""

import math
from collections.abc import Iterator
from itertools import accumulate, combinations, permutations, product

from npvplan.decision.models import Model
from npvplan.decision.strategies import BUY_NOTHING, BuyForAll, BuyingPolicy, Purchase, Targeted
from npvplan.history.history import History
from npvplan.history.trials import can_be_tried_together
from npvplan.scenario import Scenario, limits


def policies_of(scenario: Scenario, history: History, model: Model, longest: int) -> Iterator[BuyingPolicy]:
    """Yields each set of incumbents that the model can run on, with each way to buy more beside it.

    `longest` is the most vendors in a waterfall.
    """
    order, optional = list(scenario.vendors), [name for name in scenario.incumbents if name not in model.needs]
    for dropped in (names for size in range(len(optional) + 1) for names in combinations(optional, size)):
        kept = [Purchase(name) for name in scenario.incumbents if name not in dropped]
        for more in _further_purchases(scenario, history, model, dropped, longest):
            used = [p.vendor for p in (*kept, *more.purchases) if p.vendor not in model.needs and model.second_layer]
            if _can_combine(history, tuple(used), more.targeted_vendors):
                for_all = sorted([*kept, *more.for_all.purchases], key=lambda purchase: order.index(purchase.vendor))
                yield Targeted.beside(for_all, more.targeted_vendors)


def _further_purchases(
    scenario: Scenario, history: History, model: Model, dropped: tuple[str, ...], longest: int
) -> Iterator[BuyingPolicy]:
    """Buying nothing, each way to buy from one vendor, the waterfalls, and buying for all from each allowed set.

    An incumbent that has been `dropped` as a purchase for all may still be targeted.
    """
    yield BUY_NOTHING
    if not model.second_layer or not scenario.combine:
        return
    for_all: dict[str, list[Purchase]] = {}
    targeted = []
    for name, vendor in scenario.vendors_with_data.items():
        if not vendor.enabled or (vendor.current and name not in dropped) or not _takes(model, history, name):
            continue
        if vendor.sells == "rows":
            for_all[name] = [Purchase(name, amount) for amount in vendor.amounts]
        else:
            for_all[name] = [Purchase(name)] if "all" in vendor.ways and not vendor.current else []
        yield from (BuyForAll((purchase,)) for purchase in for_all[name])
        if vendor.sells != "rows" and "targeted" in vendor.ways:
            targeted.append(name)
            yield Targeted((Purchase(name),))
    yield from (Targeted.beside((), order) for size in range(2, longest + 1) for order in permutations(targeted, size))
    if longest > 1:  # a vendor whose quote cannot be targeted can still lead a waterfall, by being asked about all
        leading = (name for name in for_all if not scenario.vendors[name].price.can_be_targeted)
        yield from (Targeted.beside(for_all[a], [b]) for a, b in product(leading, targeted) if for_all[a])
    for size in range(2, min(scenario.combine, len(for_all)) + 1):
        sets = [names for names in combinations(for_all, size) if _can_combine(history, names)]
        if not sets:
            return
        for names in sets:
            yield from map(BuyForAll, product(*(for_all[name] for name in names)))


def _takes(model: Model, history: History, vendor: str) -> bool:
    """Whether a vendor has anything that the model can use."""
    if (lookups := history.lookups.get(vendor)) is None:
        return model.takes_rows
    if lookups.fills_gaps:
        return bool(model.training and set(model.training.features).intersection(lookups.sold))
    return bool(lookups.sold)


def sell_the_same(history: History, vendors: tuple[str, ...]) -> bool:
    """Tells whether two of these vendors sell the same column, or the same half of our own rows."""
    sold = [column.casefold() for name in vendors if name in history.lookups for column in history.lookups[name].sold]
    return len(sold) > len(set(sold)) or len(set(vendors) & set(history.spec.simulated("rows"))) > 1


def _can_combine(history: History, vendors: tuple[str, ...], in_turn: tuple[str, ...] = ()) -> bool:
    """Whether one strategy can use all these vendors. Those that are asked `in_turn` may sell the same columns."""
    others = tuple(vendor for vendor in vendors if vendor not in in_turn)
    sets = [(*others, vendor) for vendor in in_turn] or [others]
    return not any(sell_the_same(history, one) for one in sets) and can_be_tried_together(history, frozenset(vendors))


def targetable_vendors(scenario: Scenario) -> int:
    """Returns how many vendors may be a step of a waterfall."""
    return sum(v.enabled and v.sells != "rows" and "targeted" in v.ways for v in scenario.vendors_with_data.values())


def longest_waterfall(scenario: Scenario) -> int:
    """Returns the most vendors in a waterfall: `combine`, unless that would give each model too many."""
    vendors = targetable_vendors(scenario)
    sizes = range(2, min(scenario.combine, max(vendors, 2)) + 1)
    return 1 + sum(total <= limits.WATERFALLS for total in accumulate(math.perm(vendors, size) for size in sizes))
