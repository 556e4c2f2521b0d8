"""The figures of a result."""

from collections.abc import Callable

from matplotlib.figure import Figure

from npvplan.advice.result import Result


def catalogue(result: Result) -> dict[str, Callable[[], Figure]]:
    return {}
