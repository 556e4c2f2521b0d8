"""This package reads a user's table (CSV, Excel, Parquet or a DataFrame) into typed columns.

It finds the header and the records among titles, totals and notes, and understands numbers and dates as people write
them. Where a cell can be read in two ways it does not guess, but raises a `UserError` that says how to settle it.

`read` opens a table as a `Sheet`, which gives each column by name as numbers, times, labels or keys. `label` and
`keys_of` spell values from elsewhere as a sheet spells its labels and keys, so that the two can be compared.
"""

from npvplan.tables.names import keys_of, label
from npvplan.tables.sheet import Sheet, read, read_whole

__all__ = ["Sheet", "keys_of", "label", "read", "read_whole"]
