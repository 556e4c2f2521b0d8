"""Today's records: like the history's, but with no outcome yet."""

from pathlib import Path

from npvplan.errors import UserError, UserErrors
from npvplan.history.history import History
from npvplan.history.records import Records, read_records
from npvplan.history.table import Table
from npvplan.scenario import Scenario
from npvplan.tables import read


def read_arrivals(path: Path, scenario: Scenario, history: History, vendor: str) -> Records:
    """The file is read as the history's is. It may lack the columns that the vendor fills."""
    file = scenario.data.file.model_copy(update={"path": path, "frame": None, "sheet": None})
    table, lookups = Table(read(file, borrowed=True), scenario), history.lookups[vendor]
    try:
        today = read_records(table, history.records, labelled=False, may_lack=lookups.sold if lookups.fills else ())
        for name in {source for cost in scenario.costs.entries().values() for source in table.scope.sources(cost)}:
            if name in history.records.facts:
                table.raw(name)
    except UserError as failure:
        raise UserErrors(UserError(str(error)) for error in failure.each()) from None
    return today
