"""Shows today's records, best first, in the terminal and as CSV."""

import pandas as pd

from npvplan.cli.evi.ranking import Ranking
from npvplan.decision.loss import ShiftUnit
from npvplan.policy.estimator import AskingTerms
from npvplan.report.console import harmless, say, table
from npvplan.report.wording.numbers import count, figure, money, percent
from npvplan.scenario import Scenario
from npvplan.tables.guard import guarded

_MOST_SHOWN = 25
_SMALLER_UNITS = {"week": (7, "days"), "day": (24, "hours"), "hour": (60, "minutes"), "minute": (60, "seconds")}


def show_ranking(ranking: Ranking, scenario: Scenario) -> None:
    """Prints how many records to look up, when a look-up pays, and the first records."""
    records, currency, policy = ranking.records, scenario.currency, ranking.policy
    for vendor in ranking.open_vendors:
        bought = ranking.bought(vendor)
        say(f"Look up {len(bought):,} of {count(len(records), 'record')} at {vendor}.", "bold")
        if (terms := policy.terms.get(vendor)) is None:
            say("This strategy buys it for every record that it can answer.")
            continue
        gain, bill = (money(amount, currency) for amount in (bought["gain"].sum(), ranking.bill(vendor)))
        say(f"Expected gain {gain}, for a bill of {bill}. About {percent(terms.hit_rate)} of look-ups succeed.")
        if terms.is_for_volume:
            say(
                f"A look-up must gain {money(terms.threshold, currency)} for each billed unit. That spends a usual "
                f"{scenario.data.period}'s included units, tiers and minimum best, and the bill is at its mean price."
            )
    if not ranking.open_vendors:
        say(f"Look up none of {count(len(records), 'record')}: there is no vendor left to ask.", "bold")
    elif len(ranking.open_vendors) > 1:
        say("Add each vendor's answers to the records that it was asked about, and run this on those with --asked.")
    elif ranking.open_vendors[0] in policy.terms:
        say(_break_even(ranking, policy.terms[ranking.open_vendors[0]], scenario))
    say(f"The strategy is {policy.strategy}.\n")
    shown, has_several = records.head(_MOST_SHOWN), len(ranking.open_vendors) > 1
    rows = [
        [
            str(record),
            _shown(row["guess"]),
            _shown(row["action"]),
            *("" if pd.isna(row[name]) else money(row[name], currency) for name in ("evi", "gain", "price")),
            (row["vendor"] if has_several else "buy") if row["buy"] else "skip",
        ]
        for record, (_, row) in zip(shown.iloc[:, 0], shown.iloc[:, 1:].iterrows(), strict=True)
    ]
    table([str(records.columns[0]), "guess", "action", "EVI", "expected gain", "price", "look up"], rows)
    if len(records) > _MOST_SHOWN:
        say(f"and {len(records) - _MOST_SHOWN:,} more; --out writes them all", "dim")


def _break_even(ranking: Ranking, terms: AskingTerms, scenario: Scenario) -> str:
    """Says when a look-up pays, in the outcome's own units if it can, for a record of median stake."""
    if not terms.hit_rate:
        return "No look-up succeeds, so none pays."
    if ranking.records["vendor"].notna().any() and not ranking.records["evi"].any():
        return "The history holds no evidence that this look-up improves the decision, so none is worth its price."
    needed = terms.threshold if terms.bills_hits else terms.threshold / terms.hit_rate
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
    if pd.isna(value):
        return ""
    return figure(value) if isinstance(value, float) else str(value)


def ranking_csv(ranking: Ranking) -> bytes:
    """Returns every record as CSV."""
    words = [name for name, column in ranking.records.items() if column.dtype.kind not in "biuf"]
    safe = ranking.records.assign(**{str(name): _as_text(ranking.records[name]) for name in words})
    return safe.to_csv(index=False, header=list(_as_text(pd.Series(safe.columns))), float_format="%.8g").encode()


def _as_text(column: pd.Series) -> pd.Series:
    """Shows control characters as escapes, and puts an apostrophe before what a spreadsheet would run as a formula."""
    return guarded(column.astype("str").map(harmless, na_action="ignore").astype("str"))
