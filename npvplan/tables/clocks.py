"""This module reads the time of day in a cell, and its offset from UTC."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_STARTS = r"(?:T|,? +(?:at )?)\d{1,2}:\d\d|T\d{4}"
_SAS = r"^(\d\d[A-Za-z]{3}\d{2,4}):"
"""SAS puts a colon between the day and the time, as in 04MAR2021:14:05:00."""
_CLOCK = (
    r"(?i)^(?:T|,? +(?:at )?)(?P<hour>\d{1,2}):?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d)(?:[.,](?P<part>\d+))?)?"
    r"[ \x{202f}]*(?:(?P<half>[ap])\.?m\.?)? *(?P<zone>[a-z]{1,4})? *"
    r"(?:(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?$"
)
# Abbreviations with several meanings, such as CST, BST and IST, are left out.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


@dataclass(frozen=True)
class TimesOfDay:
    """The time of day in each word of a column. `given` marks the words that have one."""

    given: np.ndarray
    since_midnight: np.ndarray
    """This is zero where no time is given, and NaT where it cannot be read."""
    offset_minutes: np.ndarray
    """This is NaN where no zone is named."""


def split_times(words: pa.Array) -> tuple[pa.DictionaryArray, pa.DictionaryArray]:
    """Split each word into its day and its time of day.

    Both are dictionary-encoded, because a column has few distinct values of either, however long it is.
    """
    if pc.match_substring_regex(words, _SAS).true_count:
        words = pc.replace_substring_regex(words, _SAS, r"\1 ")
    halves = pc.extract_regex(words, f"(?s)^(?P<day>.*?)(?P<clock>(?:{_STARTS}).*|)$")
    return halves.field("day").dictionary_encode(), halves.field("clock").dictionary_encode()


def read_clocks(clocks: pa.DictionaryArray) -> TimesOfDay:
    """Parse times of day, such as "T14:05:00Z" or " 2:05 pm EST", as `split_times` gives them."""
    found = pc.extract_regex(clocks.dictionary, _CLOCK)
    parts = {field.name: part.fill_null("") for field, part in zip(found.type, found.flatten(), strict=True)}
    hour, half = _whole(parts["hour"]), _array(pc.utf8_lower(parts["half"]))
    valid = _array(found.is_valid()) & np.where(half == "", hour < 24, hour <= 12)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    seconds = 3600 * hour + 60 * _whole(parts["minute"]) + _whole(parts["second"])
    micros = _whole(pc.utf8_rpad(pc.utf8_slice_codeunits(parts["part"], 0, 6), 6, "0"))
    offset, known = _offsets(parts)
    given = _array(pc.not_equal(clocks.dictionary, ""))
    since = (seconds * 10**6 + micros).astype("timedelta64[us]")
    since[given & ~(valid & known)] = np.timedelta64("NaT", "us")
    at = clocks.indices.to_numpy()
    return TimesOfDay(given[at], since[at], offset[at])


def _offsets(parts: dict[str, pa.Array]) -> tuple[np.ndarray, np.ndarray]:
    """Return each time's minutes east of UTC, and whether its zone is either absent or one that we know."""
    zone, sign = pc.utf8_upper(parts["zone"]), _array(parts["sign"])
    named = pa.array([60.0 * hours for hours in _ZONE_HOURS.values()]).take(
        pc.index_in(zone, pa.array(_ZONE_HOURS.keys()))
    )
    written = np.where(sign == "-", -1, 1) * (60 * _whole(parts["hours"]) + _whole(parts["minutes"]))
    offset = np.where(sign == "", _array(named), written)
    return offset, _array(pc.equal(zone, "")) | ~np.isnan(offset)


def _whole(digits: pa.Array) -> np.ndarray:
    return pc.utf8_lpad(digits, 1, "0").cast(pa.int64()).to_numpy()


def _array(values: pa.Array) -> np.ndarray:
    return values.to_numpy(zero_copy_only=False)
