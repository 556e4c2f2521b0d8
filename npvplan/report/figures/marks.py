"""Seaborn's lines, dots and bars, on axes whose scales and legend the canvas has already set."""

from collections.abc import Sequence
from typing import Any

import seaborn as sns
from matplotlib.axes import Axes


def trace(axes: Axes, x: Sequence[float], y: Sequence[float], colour: str, **style: Any) -> None:
    """A line through the points as they come, with nothing averaged or sorted."""
    sns.lineplot(x=x, y=y, ax=axes, color=colour, estimator=None, sort=False, mew=0, **style)


def dots(axes: Axes, x: Sequence[float], y: Sequence[float], colour: str, size: float, **style: Any) -> None:
    sns.scatterplot(x=x, y=y, ax=axes, color=colour, s=size**2, linewidth=0, zorder=3, clip_on=False, **style)


def bars(axes: Axes, series: Sequence[tuple[Sequence[float], str]], thickness: float, **style: Any) -> None:
    """Each series has a colour, and a value at each whole number from 0. The series stand side by side."""
    points = [(place, size, hue) for hue, (values, _) in enumerate(series) for place, size in enumerate(values)]
    places, sizes, hues = map(list, zip(*points, strict=True))
    style |= {"palette": [colour for _, colour in series], "saturation": 1, "errorbar": None, "legend": False}
    sns.barplot(x=places, y=sizes, hue=hues, ax=axes, width=thickness, native_scale=True, **style)
