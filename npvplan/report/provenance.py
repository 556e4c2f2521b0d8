"""What made a result. It stays out of plan.json, which is the same however the data was saved."""

from dataclasses import dataclass

from npvplan.history.history import FileFacts


@dataclass(frozen=True)
class Provenance:
    version: str
    scenario: str  # as YAML, with any changes, and files by their bare names
    assumptions: dict[str, str | float]  # the same, by dotted key
    files: tuple[FileFacts, ...]
