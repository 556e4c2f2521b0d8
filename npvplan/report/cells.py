"""How the page, the workbook and the workshop all put a figure that is too large, too sure or absent."""

from npvplan.advice.result import StrategyResult, VendorAdvice

_HIGHEST_IRR = 100


def irr(line: StrategyResult, discount: float) -> float | str | None:
    """Where the savings come before the costs, the rate is that of a loan, and would seem to contradict the gain."""
    if line.irr is None:
        return None
    if line.gain * (line.irr - discount) < 0:
        return "not meaningful"
    return f"over {_HIGHEST_IRR:,.0%}" if line.irr > _HIGHEST_IRR else line.irr


def chance(share: float) -> str:
    """An estimate from draws never warrants 0% or 100%."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def no_limit(vendor: VendorAdvice) -> str:
    """A chosen vendor has no limit where its included units cover the volume, which "none" would belie."""
    return "n/a" if vendor.chosen else "none"
