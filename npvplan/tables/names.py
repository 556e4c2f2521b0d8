"""This module gives labels and keys one canonical spelling, so that those from different sources can be compared."""

import re
from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from npvplan.tables.frames import in_plain_type
from npvplan.tables.spelling import matches, stripped, text_of

YES, NO = ("yes", "true", "y"), ("no", "false", "n")
_NUMBER = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+][0-9]{1,2})?")


def label(value: object) -> str:
    """Return the canonical form of a label, in which "Yes" equals True, "1.0" equals 1, and case is ignored."""
    word = _plain(" ".join(normalize("NFC", str(value)).split())).casefold()
    return "yes" if word in YES else "no" if word in NO else word


def keys_of(series: pd.Series) -> pd.Series:
    """Convert a column that already has a type to categories, spelt as `Sheet.keys` would spell them."""
    codes, distinct = pd.factorize(series.map(_hashable) if series.dtype == object else series)
    distinct = pd.Series(np.asarray(distinct) if isinstance(series.dtype, pd.CategoricalDtype) else distinct)
    words = _iso(distinct) if distinct.dtype.kind == "M" else key_words(stripped(text_of(in_plain_type(distinct))))
    keys = categories(pa.concat_arrays([words, pa.array([""], pa.large_string())]), codes)
    return keys.set_axis(series.index).rename(series.name)


def _hashable(cell: object) -> object:
    return cell if pd.api.types.is_hashable(cell) else str(cell)


def categories(words: pa.Array, codes: np.ndarray) -> pd.Series:
    """Make a categorical column of `words[codes]`, with its categories sorted. An empty word is a blank."""
    ranks, distinct = pd.factorize(pc.if_else(pc.equal(words, ""), None, words).to_pandas(), sort=True)
    return pd.Series(pd.Categorical.from_codes(ranks[codes], distinct.astype("str")))


def key_words(words: pa.Array) -> pa.Array:
    """Spell words as keys: whole numbers lose any decimals or exponent, and true and false become lower case."""
    respelt = matches(words, r"-?(0|[1-9]\d*)\.0+|-?[1-9](\.\d+)?[eE]\+\d\d?|True|TRUE|False|FALSE")
    if not respelt.any():
        return words
    plain = [_plain(word).lower() for word in words.filter(respelt).to_pylist()]
    return pc.replace_with_mask(words, pa.array(respelt), pa.array(plain, words.type))


def in_one_case(words: pa.Array, counts: np.ndarray) -> pa.Array:
    """Give words that differ only in case their commonest spelling. Words with a digit are codes, and are kept."""
    folded = pc.if_else(pc.match_substring_regex(words, r"\d"), words, pc.utf8_lower(words)).dictionary_encode()
    if len(folded.dictionary) == len(words):
        return words
    uses = pd.DataFrame({"meant": folded.indices.to_numpy(), "word": words.to_pandas(), "count": counts})
    ranked = uses.groupby(["meant", "word"])["count"].sum().sort_values(ascending=False, kind="stable").reset_index()
    shown = ranked.drop_duplicates("meant").sort_values("meant")["word"]
    return pa.array(shown.tolist(), words.type).take(folded.indices)


def label_words(words: pa.Array, counts: np.ndarray) -> pa.Array:
    """Give words with the same `label` their commonest spelling, or the first in sorted order if there is a tie."""
    spelt = [_plain(word) for word in words.to_pylist()]
    meant = [label(word) for word in spelt]
    if set(meant) <= {"yes", "no", ""}:
        spelt = [word.lower() for word in spelt]
    spelt = [word.lower() if word.lower() in ("yes", "no", "true", "false") else word for word in spelt]
    uses = pd.Series(counts).groupby(spelt).sum().sort_values(ascending=False, kind="stable")
    shown = {label(word): word for word in uses.index[::-1]}
    return pa.array([shown[word] for word in meant], words.type)


def _plain(word: str) -> str:
    """Write a number with no exponent and no trailing zeros. Any other word is returned as it is."""
    if not _NUMBER.fullmatch(word):
        return word
    digits = format(Decimal(word), "f")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def _iso(times: pd.Series) -> pa.Array:
    """Write times in ISO 8601. Those with a zone are converted to UTC, so that one moment has one spelling."""
    local = times.dt.tz_localize(None)
    in_utc = times.dt.tz is not None and not (local == local.dt.normalize()).all()
    moments = (times.dt.tz_convert(None) if in_utc else local).to_numpy().astype("datetime64[us]")
    text = pa.array(np.datetime_as_string(moments, timezone="UTC" if in_utc else "naive").tolist(), pa.large_string())
    return pc.replace_substring_regex(text, r"T00:00:00\.0+$|\.0+(Z?)$", r"\1")
