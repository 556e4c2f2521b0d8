"""Colours. They come from seaborn's set for colour-blind readers, and never carry a meaning without a label."""

from collections.abc import Iterable
from typing import Any

import seaborn as sns
from matplotlib.colors import to_hex, to_rgb

from npvplan.report.figures.lettering import FAMILY

INK, MUTED, RULE, OTHERS = "#1b2430", "#566170", "#e3e6eb", "#aab1bb"
BASELINE = "#4a5360"
MISTAKES, DATA, MODEL = "#d3d0e4", "#8174b9", "#2d2450"
SIZE, SMALL = 10.5, 10.0

_SAFE = [sns.color_palette("colorblind").as_hex()[at] for at in (0, 1, 2, 4, 3, 9, 5)]
HEAT = sns.color_palette("flare", as_cmap=True)
_PRICES = sns.color_palette("crest", as_cmap=True)

THEME: dict[str, Any] = {
    **sns.axes_style("whitegrid", {"grid.color": RULE, "axes.edgecolor": OTHERS, "text.color": INK}),
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.{key}": v for axis in "xy" for key, v in {"color": MUTED, "labelsize": SMALL}.items()},
    "axes.grid": False,
    "axes.titley": 1.0,
    "font.family": [FAMILY],
    "font.size": SIZE,
    "grid.linewidth": 0.6,
    "image.cmap": "viridis",
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "patch.force_edgecolor": False,
    "xtick.major.pad": 5,
    "svg.fonttype": "none",
    "text.parse_math": False,
}


def strategy_colours(baseline: str, by_importance: Iterable[str]) -> dict[str, str]:
    """The first few get a colour each. The rest share a grey."""
    names = [name for name in dict.fromkeys(by_importance) if name != baseline]
    return dict.fromkeys(names, OTHERS) | dict(zip(names, _SAFE, strict=False)) | {baseline: BASELINE}


def price_colours(count: int) -> list[str]:
    """From light for the cheapest to dark for the dearest."""
    return [to_hex(_PRICES(at / max(count - 1, 1))) for at in range(count)]


def ink_on(colour: Any) -> str:
    red, green, blue = (part**2.2 for part in to_rgb(colour))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2 else "#ffffff"
