"""Which strategies to show where there is no room for all."""

from collections.abc import Iterable

from npvplan.advice.result import Setting, StrategyResult, Verdict

_CHEAPEST = 3


def shortlist(strategies: list[StrategyResult], wanted: Iterable[str], most: int) -> list[StrategyResult]:
    """The wanted ones, the cheapest few, then those that are eligible and beat the baseline, as they rank."""
    rest = sorted(strategies[_CHEAPEST:], key=lambda line: not (line.eligible and line.feasible))
    known = dict.fromkeys(line.id for line in [*strategies[:_CHEAPEST], *rest])
    kept = set([name for name in dict.fromkeys([*wanted, *known]) if name in known][:most])
    return [line for line in strategies if line.id in kept]


def landmarks(setting: Setting, verdict: Verdict) -> list[str]:
    """The strategies that a reader of the verdict will look for."""
    named = (verdict.choice, setting.baseline, verdict.lowest, verdict.runner_up, f"{setting.baseline}-retuned")
    return [name for name in named if name]
