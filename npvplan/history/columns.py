"""What is kept about the columns of our file itself, once the records have been made from them."""

from dataclasses import dataclass, replace

import pandas as pd

from npvplan.history.codes import Codes, codes_in
from npvplan.history.records import Records
from npvplan.history.spec import HistorySpec
from npvplan.history.table import Table
from npvplan.tables import Sheet


@dataclass(frozen=True)
class SourceColumns:
    """The names of all the columns, the types of those that `derive` reads, and their special codes."""

    headers: tuple[str, ...]
    sources: pd.DataFrame  # no rows, but each column that `derive` reads
    source_codes: dict[str, Codes]  # of those
    gap_codes: dict[str, Codes]  # of the features whose gaps are on sale, where a code is a gap

    @classmethod
    def of(cls, table: Table, records: Records, spec: HistorySpec, vendors: dict[str | None, Sheet]) -> "SourceColumns":
        """Describes our own file. `vendors` holds the files of those that have one."""
        names = dict.fromkeys(source for name in spec.data.derive for source in table.scope.origins(name))
        sources = {name: table.raw(name) for name in names}
        fillers = {name: vendor for name, vendor in spec.vendors.items() if vendor.sells == "missing_values"}
        on_sale = (
            column
            for name, vendor in fillers.items()
            for column in spec.features
            if (column in vendor.columns if vendor.columns else name in vendors and vendors[name].has(column))
        )
        return cls(
            tuple(table.sheet.columns),
            pd.DataFrame({name: column[:0].copy() for name, column in sources.items()}),
            {name: codes for name, column in sources.items() if (codes := codes_in(column, spelt_as_codes=True))},
            {name: codes for name in on_sale if (codes := codes_in(records.features[name], spelt_as_codes=True))},
        )

    def with_gaps(self, records: Records) -> Records:
        """Returns the records with a blank for each code that is a gap."""
        blanked = {name: codes.blanked(records.features[name]) for name, codes in self.gap_codes.items()}
        return replace(records, features=records.features.assign(**blanked)) if blanked else records
