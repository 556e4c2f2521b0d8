"""This module keeps text in a CSV file from being run as a formula by a spreadsheet, and reads such keys back."""

import pandas as pd


def guarded(text: pd.Series) -> pd.Series:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return text.mask(text.str.match(r"[=+\-@]") & ~text.str.fullmatch(r"-\d+(\.\d+)?"), "'" + text)


def unguarded(keys: pd.Series, known: pd.Series) -> pd.Series:
    """Take that apostrophe off categorical keys again, unless the `known` keys have it too."""
    words = keys.cat.categories.astype("str")
    is_guarded = words.str.match(r"'[=+\-@]")
    if not is_guarded.any():
        return keys
    bare = words.where(~is_guarded | words.isin(known.cat.categories), words.str[1:])
    return keys.map(dict(zip(words, bare, strict=True))).astype("str").astype("category")
