"""Reads every column of a file that can be read, and keeps the reason for each that cannot."""

from dataclasses import dataclass

import pandas as pd

from npvplan.errors import UserError
from npvplan.tables import Sheet

MOST_CLASSES = 12
_LONGEST_NAME = 200  # that a scenario takes


@dataclass(frozen=True)
class FileColumns:
    """A file's columns by header, in the file's order."""

    sheet: Sheet
    readable: dict[str, pd.Series]
    unreadable: dict[str, UserError]

    @classmethod
    def of(cls, sheet: Sheet) -> "FileColumns":
        """Types each column that has a header."""
        readable, unreadable = {}, {}
        for name in filter(None, sheet.columns):
            try:
                if len(name) > _LONGEST_NAME:
                    raise UserError(f"its name has over {_LONGEST_NAME} characters. Shorten it with `rename`.")
                readable[name] = sheet.values(name)
            except UserError as error:
                unreadable[name] = error
        return cls(sheet, readable, unreadable)

    @property
    def names(self) -> list[str]:
        """Every header, once."""
        return list(dict.fromkeys(filter(None, self.sheet.columns)))
