"""Whether a vendor's row is known to a decision of the same day, where one of the two has no time of day."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from npvplan.history.table import in_our_zone

_REST_OF_DAY = pd.Timedelta(days=1) - pd.Timedelta(microseconds=1)


@dataclass(frozen=True)
class DayOrder:
    """The times of our decisions and of a vendor's rows, which may give only the day."""

    decided: pd.Series
    known: pd.Series  # in the vendor's own time zone
    column: str  # the vendor's `known_at`

    @property
    def default(self) -> bool:
        """Whether a row of the same day counts as known, unless the scenario says. It does if neither has a time."""
        return bool(is_day_only(self.decided).any() and self.rows_are_by_day)

    @property
    def rows_are_by_day(self) -> bool:
        """Whether any of the vendor's rows gives only its day."""
        return bool(is_day_only(self.known).any())

    def moments(self, same_day: bool | None) -> tuple[np.ndarray, np.ndarray]:
        """Returns when each record was decided and each row became known, in microseconds.

        A day stands for its start, unless that would go against `same_day`. Then it stands for its end. Only the
        scenario's own word lets a decision see a row that is timed later on its day.
        """
        decided = _at_end_of_day(self.decided) if same_day else self.decided
        known = self.known if (self.default if same_day is None else same_day) else _at_end_of_day(self.known)
        known = in_our_zone(decided, known, self.column)
        return decided.to_numpy(dtype="M8[us]").view(np.int64), known.to_numpy(dtype="M8[us]").view(np.int64)


def is_day_only(times: pd.Series) -> np.ndarray:
    """Marks the times that give only a day: those at midnight, if it is over twice as common as any other time."""
    local = times.dt.tz_localize(None)
    clock = local - local.dt.normalize()
    midnight = (clock == pd.Timedelta(0)).to_numpy()
    if not midnight.any():
        return midnight
    return midnight & (midnight.sum() > 2 * clock[~midnight].value_counts().to_numpy().max(initial=0))


def _at_end_of_day(times: pd.Series) -> pd.Series:
    return times.mask(is_day_only(times), times + _REST_OF_DAY)
