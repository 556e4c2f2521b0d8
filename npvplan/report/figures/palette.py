"""The colours, font sizes and matplotlib settings of the figures.

Strategies take their colours from seaborn's set for colour-blind readers. A colour always comes with a label.
"""

from collections.abc import Iterable
from typing import Any

import seaborn as sns
from matplotlib.colors import to_hex, to_rgb

from npvplan.report.figures.text import FAMILY

INK, MUTED, RULE, OTHERS = "#1b2430", "#566170", "#e3e6eb", "#aab1bb"
BASELINE = "#4a5360"
MISTAKES, DATA, MODEL = "#d3d0e4", "#8174b9", "#2d2450"
SIZE, SMALL = 10.5, 10.0

_SAFE = [sns.color_palette("colorblind").as_hex()[at] for at in (0, 1, 2, 4, 3, 9, 5)]
HEAT = sns.color_palette("flare", as_cmap=True)
_PRICES = sns.color_palette("crest", as_cmap=True)
_TICKS = {"color": MUTED, "labelsize": SMALL, "major.size": 0}

THEME: dict[str, Any] = {
    **sns.axes_style("whitegrid", {"grid.color": RULE, "axes.edgecolor": OTHERS, "text.color": INK}),
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in _TICKS.items()},
    "axes.facecolor": "none",
    "axes.grid": False,
    "axes.labelcolor": MUTED,
    "axes.labelsize": SMALL,
    "axes.titley": 1.0,
    "font.family": [FAMILY],
    "font.size": SIZE,
    "grid.linewidth": 0.6,
    "image.cmap": "viridis",
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.1,
    "legend.columnspacing": 0.7,
    "legend.fontsize": SMALL,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.4,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "patch.force_edgecolor": False,
    "xtick.major.pad": 7,
    "svg.fonttype": "none",
    "text.parse_math": False,
}


def strategy_colours(baseline: str, by_importance: Iterable[str]) -> dict[str, str]:
    """Give each of the seven most important strategies its own colour. The baseline is dark grey, the rest light."""
    names = [name for name in dict.fromkeys(by_importance) if name != baseline]
    return dict.fromkeys(names, OTHERS) | dict(zip(names, _SAFE, strict=False)) | {baseline: BASELINE}


def price_colours(count: int) -> list[str]:
    """Return a colour for each price, from light for the cheapest to dark for the dearest."""
    return [to_hex(_PRICES(at / max(count - 1, 1))) for at in range(count)]


def ink_on(colour: Any) -> str:
    """Return black or white, whichever is easier to read on this colour."""
    red, green, blue = (part**2.2 for part in to_rgb(colour))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2 else "#ffffff"
