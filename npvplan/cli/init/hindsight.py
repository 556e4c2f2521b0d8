"""Finds the columns that look written after the decision: by their names, by their dates, or by what they give away."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.audit.leaks import LeakKind, gives_away
from npvplan.cli.init.dates import subject_of
from npvplan.cli.init.names import is_of_the_past, phrase, words
from npvplan.cli.init.target import events_in

# Each pattern for a name, under a pattern that some header must fit. In a table of loans the last payment follows the
# decision, but in one of subscribers it does not. A call's duration is known afterwards, and a loan's beforehand.
_LATER_NAMES = {
    "": (
        r"recover(y|ies|ed)|charge ?offs?|writ(e|ten) ?offs?|chargeback|refunded|resolution|resolved"
        r"|(cancell?ation|termination|closure|exit|leaving) (reason|code|type)|reason for (leaving|cancell?\w+)"
        r"|reservation status|after (the )?(decision|outcome|default)|final (status|outcome|result)"
    ),
    r"\b(loan|funded)\b": (
        r"(last|next|total) (pymnt|payment|paid|repaid)|total rec|out prncp|outstanding principal|last fico"
        r"|last credit pull|hardship|settlement|pymnt plan|payment plan|deferral|orig projected|loan status"
    ),
    r"^campaign$|\bcall\b": r"^(call |contact |last contact )?duration$",
}
_DETAILS = {"is", "flag", "label", "amount", "amt", "reason", "date", "type", "code", "category", "value"}
_PLANNED = {"due", "expiry", "expires", "expiration", "maturity", "scheduled", "planned", "expected", "renewal", "end"}
_MOST_LATER = 0.05  # of a column's dates. A few may be later by mistake


@dataclass(frozen=True)
class Hindsight:
    """What tells whether a column was known in time. Every column holds only the records with an outcome."""

    target: str
    outcome: np.ndarray
    is_quantity: bool
    headers: list[str]
    decided: pd.Series | None
    dates: dict[str, pd.Series]  # besides `decided`

    def reason(self, name: str, column: pd.Series) -> str | None:
        """Says why a column looks written after the decision, if it does."""
        if name in self._later_dates:
            return f"{self._later_dates[name]:.0%} of its dates are later than the decision"
        if name not in self.dates and (how := gives_away(column, self.outcome, self.is_quantity)):
            gives = "its blanks give" if how is LeakKind.BLANKS else "it gives"
            return f"{gives} the outcome away, as if filled in afterwards"
        if is_of_the_past(name):
            return None
        if date := next((date for date in self._later_dates if self._goes_with(date, name, column)), None):
            return f"it goes with {date!r}, whose dates are later than the decision"
        if self._later_names.search(phrase(name)) or self._describes_an_outcome(name):
            return "by its name, it is written after the decision"
        return None

    @cached_property
    def _later_dates(self) -> dict[str, float]:
        """The share of each column's dates that fall on a later day than the decision, where that is not slight."""
        if self.decided is None:
            return {}
        shares = {
            name: (_days(times) > _days(self.decided))[times.notna()].mean() for name, times in self.dates.items()
        }
        return {name: float(share) for name, share in shares.items() if share > _MOST_LATER}

    @cached_property
    def _later_names(self) -> re.Pattern[str]:
        headers = list(map(phrase, self.headers))
        fitting = (names for table, names in _LATER_NAMES.items() if any(re.search(table, text) for text in headers))
        return re.compile(rf"\b({'|'.join(fitting)})\b")

    def _goes_with(self, date: str, name: str, column: pd.Series) -> bool:
        """Whether a column is named after a later date that was not planned, or is filled in only along with it."""
        subject, blank = subject_of(date), self.dates[date].isna()
        if subject & _PLANNED:
            return False
        is_filled_alike = blank.mean() > _MOST_LATER and blank.equals(column.isna())
        return bool(is_filled_alike or (subject and subject <= words(name)))

    def _describes_an_outcome(self, name: str) -> bool:
        """Whether a name is another outcome's, or adds a detail to the target's, as `default_amount` does."""
        subject, own = words(name) - _DETAILS, words(self.target) - _DETAILS
        is_event = subject == {word for event in events_in(name) for word in event.split()}
        return bool(subject) and (is_event or (subject == own and subject < words(name) and len(self.target) > 1))


def _days(times: pd.Series) -> pd.Series:
    return times.dt.tz_localize(None).dt.normalize()
