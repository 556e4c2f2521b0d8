"""Chooses which strategies to show in a table or chart that cannot hold them all."""

from collections.abc import Iterable

from npvplan.result import Setting, StrategyResult, Verdict

_CHEAPEST = 3


def shortlist(strategies: list[StrategyResult], wanted: Iterable[str], most: int) -> list[StrategyResult]:
    """Returns at most `most` of the strategies, which must be sorted by cost, and keeps their order.

    The ids in `wanted` are picked first, then the cheapest few, then those that are eligible and beat the baseline, and
    then any others.
    """
    others = sorted(strategies[_CHEAPEST:], key=lambda strategy: not (strategy.eligible and strategy.feasible))
    by_priority = dict.fromkeys(strategy.id for strategy in [*strategies[:_CHEAPEST], *others])
    kept = set([name for name in dict.fromkeys([*wanted, *by_priority]) if name in by_priority][:most])
    return [strategy for strategy in strategies if strategy.id in kept]


def landmarks(setting: Setting, verdict: Verdict) -> list[str]:
    """Returns the ids that a reader of the verdict will look for, such as the choice and the baseline."""
    named = (verdict.choice, setting.baseline, verdict.lowest, verdict.runner_up, setting.retuned)
    return [name for name in named if name]
