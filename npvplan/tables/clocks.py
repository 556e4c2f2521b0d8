"""This module reads the time of day in a cell, and its offset from UTC."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.tables.spelling import mask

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
    if pc.match_substring_regex(words, r"[A-Za-z]{3}\d").true_count:
        words = pc.replace_substring_regex(words, _SAS, r"\1 ")
        words = pc.replace_substring_regex(words, r"([A-Z])T(\d)", r"\1t\2")  # the T of OCT2021 starts no time
    halves = pc.extract_regex(words, f"(?s)^(?P<day>.*?)(?P<clock>(?:{_STARTS}).*|)$")
    return halves.field("day").dictionary_encode(), halves.field("clock").dictionary_encode()


def read_clocks(clocks: pa.DictionaryArray) -> TimesOfDay:
    """Parse times of day, such as "T14:05:00Z" or " 2:05 pm EST", as `split_times` gives them."""
    found = pc.extract_regex(clocks.dictionary, _CLOCK)
    parts = pa.Table.from_struct_array(found).to_pandas().fillna("")
    parts["part"] = parts["part"].str[:6].str.ljust(6, "0")
    hour, minute, second, micros, hours, minutes = (
        pc.utf8_lpad(pa.array(parts[name]), 1, "0").cast(pa.int64()).to_numpy()
        for name in ("hour", "minute", "second", "part", "hours", "minutes")
    )
    half, zone, sign = parts["half"].str.lower(), parts["zone"].str.upper(), parts["sign"]
    offset = np.where(sign == "", 60 * zone.map(_ZONE_HOURS), np.where(sign == "-", -1, 1) * (60 * hours + minutes))
    valid = mask(found.is_valid()) & np.where(half == "", hour < 24, hour <= 12) & ((zone == "") | ~np.isnan(offset))
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    since = ((3600 * hour + 60 * minute + second) * 10**6 + micros).astype("timedelta64[us]")
    given = mask(pc.not_equal(clocks.dictionary, ""))
    since[given & ~valid] = np.timedelta64("NaT", "us")
    at = clocks.indices.to_numpy()
    return TimesOfDay(given[at], since[at], offset[at])
