"""Today's records, best first, in the terminal and as CSV."""

import pandas as pd

from npvplan.advice.today import Ranking
from npvplan.report.console import say, table
from npvplan.words import count, figure, money, percent

_MOST_SHOWN = 25


def show_ranking(ranking: Ranking) -> None:
    records, currency = ranking.records, ranking.currency
    bought = records[records["buy"]]
    say(f"Look up {len(bought):,} of {count(len(records), 'record')} at {ranking.vendor}.", "bold")
    say(
        f"Expected gain {money(bought['gain'].sum(), currency)}, for a bill of {money(ranking.bill, currency)}. "
        f"The model is {ranking.model}, and {percent(ranking.finds)} of look-ups succeed."
    )
    say(ranking.break_even + "\n")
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


def _shown(value: object) -> str:
    return figure(value) if isinstance(value, float) else str(value)


def ranking_csv(ranking: Ranking) -> bytes:
    words = [name for name, column in ranking.records.items() if column.dtype.kind not in "biuf"]
    safe = ranking.records.assign(**{str(name): _as_text(ranking.records[name]) for name in words})
    return safe.to_csv(index=False, header=list(_as_text(pd.Series(safe.columns))), float_format="%.8g").encode()


def _as_text(column: pd.Series) -> pd.Series:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = column.astype("str")
    return text.mask(text.str.match(r"[=+\-@\t\r]") & ~text.str.fullmatch(r"-\d+(\.\d+)?"), "'" + text)
