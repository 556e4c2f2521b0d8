"""Spells figures as people write them, so that every text, chart and page spells them alike."""

import math
from collections.abc import Iterable

from npvplan.scenario.names import Names, plural

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "$": "$", "€": "€", "£": "£"}
_ALWAYS_SHORT = 1e10  # longer numbers are hard to read, and break across lines


def figure(value: float, digits: int = 3) -> str:
    """Spells a number with thousands separators, and at least `digits` significant digits."""
    if not value or not math.isfinite(value):
        return "0" if not value else "unlimited"
    decimals = min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), 8)
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def money(amount: float, currency: str = "", short: bool = False) -> str:
    """Spells an amount: in whole units from 100 up, in cents below that, and to three digits for a small unit price.

    If `short`, thousands and more take a suffix, as in $1.2M. Ten billion and more always do.
    """
    size = abs(amount)
    if size >= _ALWAYS_SHORT or (short and size >= 999.5):
        power = min(int(math.log10(size * 1.0005) // 3), 4)
        text = figure(size / 1000**power, 3 if short else 5) + ("", "k", "M", "bn", "tn")[power]
    elif 1e-8 <= size < 100 and len(figure(size).partition(".")[2]) < 3:
        text = f"{size:.2f}"
    else:
        text = figure(size if size >= 1e-8 else 0)
    sign = "-" if amount < 0 and text != "0" else ""
    return sign + _with_currency(text, currency)


def at_most(amount: float, currency: str = "") -> str:
    """Spells a limit rounded down, so that paying the figure shown stays within it."""
    if amount >= _ALWAYS_SHORT:
        return money(_down_to(amount, 5), currency)
    step = 10.0 ** (0 if amount >= 100 else min(math.floor(math.log10(amount)) - 2, -2)) if amount > 0 else 1.0
    return money(math.floor(amount / step + 1e-6) * step, currency)


def roughly(amount: float, currency: str = "") -> str:
    """Spells a forecast that has no interval, such as what a claim or a trial is worth, to three digits."""
    return money(to_three_digits(amount), currency)


def to_three_digits(amount: float) -> float:
    """Rounds such a forecast."""
    return float(f"{amount:.3g}")


def roughly_at_most(amount: float, currency: str = "") -> str:
    """Spells a limit that follows from such a forecast, rounded down to three digits."""
    return at_most(_down_to(amount, 3), currency)


def _down_to(amount: float, digits: int) -> float:
    step = 10.0 ** (math.floor(math.log10(amount)) + 1 - digits) if amount > 0 else 1.0
    return math.floor(amount / step + 1e-6) * step


def as_typed(amount: float, currency: str = "") -> str:
    """Spells a quoted price with every digit that it was given, and with cents if it is not a whole number."""
    whole, _, decimals = f"{amount:,.{max(12 - len(str(int(amount))), 0)}f}".partition(".")
    decimals = decimals.rstrip("0")
    return _with_currency(f"{whole}.{decimals:0<2}" if decimals or 0 < amount < 100 else whole, currency)


def _with_currency(text: str, currency: str) -> str:
    symbol = _SIGNS.get(currency.upper())
    return f"{symbol}{text}" if symbol else f"{text} {currency}".strip()


def percent(share: float) -> str:
    """Spells a share as a percentage, to two digits, or to three if it would otherwise round to 100%."""
    return f"{figure(100 * share, 3 if 0.99 < abs(share) < 1 else 2)}%"


def count(number: float, noun: str, nouns: str | None = None) -> str:
    """Spells a number with its noun, in the plural if need be. `nouns` is that plural, where it is not regular."""
    return f"{figure(number)} {noun if number == 1 else nouns or plural(noun)}"


def records(number: float, names: Names, adjective: str = "") -> str:
    """Spells a number of records in the user's word for them, as in "2,000 more applications"."""
    return count(number, *(f"{adjective} {noun}".strip() for noun in (names.record, names.records)))


def joined(parts: Iterable[str], word: str = "and") -> str:
    """Lists the parts as in 'a, b and c'."""
    *head, last = list(parts) or [""]
    return f"{', '.join(head)} {word} {last}" if head else last


def sentence(text: str) -> str:
    """Gives a text a capital letter and a full stop."""
    return f"{capital(text)}."


def capital(text: str) -> str:
    """Gives a text a capital letter, unless it begins with a name that has its own, such as eBay."""
    return f"{text[:1].upper()}{text[1:]}" if text.partition(" ")[0].islower() else text


def probability(share: float) -> str:
    """Spells a probability that was estimated by simulation, and so is never given as 0% or 100%."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
