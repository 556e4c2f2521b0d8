"""The limits on the size of a scenario and its data. Input past a limit is refused before any slow work."""

from npvplan.errors import UserError

SCENARIO_BYTES = 1_000_000
SCENARIO_DEPTH = 20
SCENARIO_VALUES = 50_000
FORMULA_CHARACTERS = 2_000
FORMULA_DEPTH = 100
DERIVED_DEPTH = 200
DERIVED_STEPS = 20_000
STRATEGIES = 1_000
WATERFALLS = 60  # for each model. Past this, the longest are left out
FITS = 100_000
SWEEP_CELLS = 2_000
PERIODS = 3_700
CLASSES = 100
GROUPS = 1_000
FEWEST_IN_GROUP = 5  # smaller groups are pooled, so that no single record can be read off the report
RANGES = 100
AMOUNT = 1e15
TABLE_BYTES = 2_000_000_000  # once it is unpacked
TABLE_ROWS = 20_000_000
TABLE_CELLS = 500_000_000


def at_most(count: int, limit: int, what: str, way_out: str, key: str | None = None) -> None:
    """Raises a UserError if `count` is over `limit`. `what` names the things counted, and `way_out` gives a fix."""
    if count > limit:
        raise UserError(f"{count:,} {what} are more than the limit of {limit:,}. {way_out}", key)
