"""The audit of a trial: what could make its figures wrong, and what to do about it."""

from collections.abc import Callable
from dataclasses import dataclass

from npvplan.advice.result import Finding
from npvplan.scenario import Strategy


@dataclass(frozen=True)
class Flaw:
    finding: Finding
    undermines: Callable[[Strategy], bool] = lambda _: False


def any_buyer(vendor: str) -> Callable[[Strategy], bool]:
    return lambda strategy: vendor in strategy.vendors
