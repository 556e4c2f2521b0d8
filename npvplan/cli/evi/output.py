"""Shows today's records, best first, in the terminal and as CSV."""

import pandas as pd

from npvplan.cli.evi.ranking import Ranking
from npvplan.decision.loss import ShiftUnit
from npvplan.report.console import harmless, say, table
from npvplan.report.wording.numbers import count, figure, money, percent
from npvplan.scenario import Scenario

_MOST_SHOWN = 25
_SMALLER_UNITS = {"week": (7, "days"), "day": (24, "hours"), "hour": (60, "minutes"), "minute": (60, "seconds")}


def show_ranking(ranking: Ranking, scenario: Scenario) -> None:
    """Prints how many records to look up, when a look-up pays, and the first records."""
    records, currency = ranking.records, scenario.currency
    bought = records[records["buy"]]
    say(f"Look up {len(bought):,} of {count(len(records), 'record')} at {ranking.vendor}.", "bold")
    say(
        f"Expected gain {money(bought['gain'].sum(), currency)}, for a bill of {money(ranking.bill, currency)}. "
        f"The model is {ranking.model}, and {percent(ranking.finds)} of look-ups succeed."
    )
    if ranking.share_of_period < 1:
        say(
            f"These records are about {percent(ranking.share_of_period)} of a {scenario.data.period}'s, so they get "
            "that share of the quote's included units, tiers and minimum."
        )
    say(_break_even(ranking, scenario) + "\n")
    rows = [
        [
            str(name),
            _shown(guess),
            _shown(action),
            *(money(x, currency) for x in (evi, gain, price)),
            "buy" if buy else "skip",
        ]
        for name, guess, action, evi, gain, price, _, buy in records.head(_MOST_SHOWN).itertuples(index=False)
    ]
    table([str(records.columns[0]), "guess", "action", "EVI", "expected gain", "price", "look up"], rows)
    if len(records) > _MOST_SHOWN:
        say(f"and {len(records) - _MOST_SHOWN:,} more; --out writes them all", "dim")


def _break_even(ranking: Ranking, scenario: Scenario) -> str:
    """Says when a look-up pays, in the outcome's own units if it can, for a record of median stake."""
    if ranking.shows_no_value:
        return "The history holds no evidence that this look-up improves the decision, so none is worth its price."
    if not ranking.finds:
        return "No look-up succeeds, so none pays."
    needed = ranking.price / ranking.finds
    typical = "" if len(ranking.loss.table) == 1 else " (at the median cost of a mistake)"
    match ranking.loss.shift_worth(needed):
        case ShiftUnit.PROBABILITY, move:
            by = percent(move)
            return f"Look up when the chance would move past the threshold by more than {by} on average{typical}."
        case ShiftUnit.QUANTITY, move:
            return f"Look up when the prediction could move by more than {_in_units(move, scenario)}{typical}."
    return f"Look up when knowing would save more than {money(needed, scenario.currency)} on average."


def _in_units(quantity: float, scenario: Scenario) -> str:
    """A quantity with its unit, which the target's name may imply. Under one unit of time, it takes a smaller one."""
    target = scenario.data.target
    unit = scenario.data.unit or next((f"{unit}s" for unit in _SMALLER_UNITS if f"{unit}s" in target.lower()), "")
    if quantity < 1 and unit.rstrip("s") in _SMALLER_UNITS:
        times, unit = _SMALLER_UNITS[unit.rstrip("s")]
        quantity *= times
    return f"{figure(quantity, 2)} {unit or f'in {target}'}"


def _shown(value: object) -> str:
    return figure(value) if isinstance(value, float) else str(value)


def ranking_csv(ranking: Ranking) -> bytes:
    """Returns every record as CSV."""
    words = [name for name, column in ranking.records.items() if column.dtype.kind not in "biuf"]
    safe = ranking.records.assign(**{str(name): _as_text(ranking.records[name]) for name in words})
    return safe.to_csv(index=False, header=list(_as_text(pd.Series(safe.columns))), float_format="%.8g").encode()


def _as_text(column: pd.Series) -> pd.Series:
    """Shows control characters as escapes, and puts an apostrophe before what a spreadsheet would run as a formula."""
    text = column.astype("str").map(harmless, na_action="ignore").astype("str")
    return text.mask(text.str.match(r"[=+\-@]") & ~text.str.fullmatch(r"-\d+(\.\d+)?"), "'" + text)
