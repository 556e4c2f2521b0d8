"""Whether a vendor's row is known to a decision of the same day, where one of the two has no time of day."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from npvplan.history.table import in_our_zone

_REST_OF_DAY = np.timedelta64(24 * 3600 * 10**6 - 1, "us")


@dataclass(frozen=True)
class DayOrder:
    """The times of our decisions and of a vendor's rows, which may give only the day."""

    decided: pd.Series
    known: pd.Series  # in the vendor's own time zone
    column: str  # the vendor's `known_at`
    written_at_midnight: np.ndarray  # whether each of its cells says 00:00, in whatever zone

    @cached_property
    def _in_our_zone(self) -> pd.Series:
        return in_our_zone(self.decided, self.known, self.column)

    @cached_property
    def _decided_by_day(self) -> np.ndarray:
        return _mostly(self.decided, _is_midnight(self.decided))

    @cached_property
    def _as_dated(self) -> tuple[pd.Series, np.ndarray]:
        """The rows' times in the zone that they were dated in, and which of them are its midnight.

        A day is often stored as its midnight, which may since have been converted to another zone.
        """
        zones = [
            self.known,
            self._in_our_zone,
            *([] if self.known.dt.tz is None else [self.known.dt.tz_convert("UTC")]),
        ]
        readings = [*((times, _is_midnight(times)) for times in zones), (self.known, self.written_at_midnight)]
        return max(readings, key=lambda reading: np.count_nonzero(reading[1]))

    @cached_property
    def _known_by_day(self) -> np.ndarray:
        return _mostly(*self._as_dated)

    @property
    def default(self) -> bool:
        """Whether a row of the same day counts as known, unless the scenario says. It does if neither has a time."""
        return bool(self._decided_by_day.any() and self.rows_are_by_day)

    @property
    def rows_are_by_day(self) -> bool:
        """Whether any of the vendor's rows gives only its day."""
        return bool(self._known_by_day.any())

    def moments(self, same_day: bool | None) -> tuple[np.ndarray, np.ndarray]:
        """Returns when each record was decided and each row became known, in microseconds.

        A day stands for its start, unless that would go against `same_day`. Then it stands for its end, in whichever of
        the two zones that comes later. Only the scenario's word lets a decision see a row timed later on its day.
        """
        decided, known, by_day = _instants(self.decided), _instants(self._in_our_zone), self._known_by_day
        if same_day:
            decided = np.where(self._decided_by_day, decided + _REST_OF_DAY, decided)
            known = np.where(by_day, np.minimum(known, self._start_of_our_day), known)
        elif by_day.any() and not (same_day is None and self.default):
            known = np.where(by_day, np.maximum(known, self._start_of_our_day) + _REST_OF_DAY, known)
        return decided.view(np.int64), known.view(np.int64)

    @cached_property
    def _start_of_our_day(self) -> np.ndarray:
        """When each row's day begins in our own zone."""
        ours, day = self._in_our_zone, self._as_dated[0].dt.tz_localize(None).dt.round("D")
        return _instants(ours) + (day - ours.dt.tz_localize(None)).to_numpy(dtype="m8[us]")


def _instants(times: pd.Series) -> np.ndarray:
    return times.to_numpy(dtype="M8[us]")


def _clock(times: pd.Series) -> pd.Series:
    local = times.dt.tz_localize(None)
    return local - local.dt.normalize()


def _is_midnight(times: pd.Series) -> np.ndarray:
    return (_clock(times) == pd.Timedelta(0)).to_numpy()


def _mostly(times: pd.Series, midnight: np.ndarray) -> np.ndarray:
    """Takes midnight to mean "no time of day" only if it is over twice as common as any other time."""
    if not midnight.any():
        return midnight
    return midnight & (midnight.sum() > 2 * _clock(times)[~midnight].value_counts().to_numpy().max(initial=0))
