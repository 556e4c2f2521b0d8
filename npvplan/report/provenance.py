"""Records the inputs that produced a result, for the report and the workbook to cite."""

from dataclasses import dataclass

from npvplan.history.history import FileFacts


@dataclass(frozen=True)
class Provenance:
    """The version of npvplan, the scenario and the data files behind a result.

    It is kept out of plan.json, so that plan.json is the same whatever format the data was saved in.
    """

    version: str
    scenario: str  # as YAML, with any changes, and files by their bare names
    assumptions: dict[str, str | float]  # the scenario's values, by dotted key
    files: tuple[FileFacts, ...]
