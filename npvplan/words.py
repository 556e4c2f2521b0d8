"""Figures as people write them. Every text, figure and page spells money the same way."""

import math
from collections.abc import Iterable

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "$": "$", "€": "€", "£": "£"}


def figure(value: float, digits: int = 3) -> str:
    """With thousands separators, and at least `digits` significant digits."""
    if not value or not math.isfinite(value):
        return "0" if not value else "unlimited"
    decimals = min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), 8)
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def money(amount: float, currency: str = "", short: bool = False) -> str:
    """Whole units from 100 up, cents below, and three significant digits for small unit prices."""
    size = abs(amount)
    if short and size >= 999.5:
        power = min(int(math.log10(size * 1.0005) // 3), 4)
        text = figure(size / 1000**power) + ("", "k", "M", "bn", "tn")[power]
    elif 1e-8 <= size < 100 and len(figure(size).partition(".")[2]) < 3:
        text = f"{size:.2f}"
    else:
        text = figure(size if size >= 1e-8 else 0)
    sign = "-" if amount < 0 and text != "0" else ""
    return (
        f"{sign}{_SIGNS[currency.upper()]}{text}" if currency.upper() in _SIGNS else f"{sign}{text} {currency}".strip()
    )


def at_most(amount: float, currency: str = "") -> str:
    """A limit, rounded down, so that paying the figure shown stays within it."""
    step = 10.0 ** (0 if amount >= 100 else min(math.floor(math.log10(amount)) - 2, -2)) if amount > 0 else 1.0
    return money(math.floor(amount / step + 1e-6) * step, currency)


def percent(share: float) -> str:
    return f"{figure(100 * share, 3 if 0.99 < abs(share) < 1 else 2)}%"


def count(number: float, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("ch", "s")) else "s")
    return f"{figure(number)} {noun if number == 1 else plural}"


def joined(parts: Iterable[str], word: str = "and") -> str:
    *head, last = list(parts) or [""]
    return f"{', '.join(head)} {word} {last}" if head else last


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
