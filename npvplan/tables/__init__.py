"""The one reader: a user's CSV, Excel or Parquet file, or DataFrame, as typed columns."""

from npvplan.tables.names import keys_of, label
from npvplan.tables.sheet import Sheet, read

__all__ = ["Sheet", "keys_of", "label", "read"]
