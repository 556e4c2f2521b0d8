"""The parts of a short paper, such as a brief, which the terminal and the page both lay out."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Section:
    """A heading, with paragraphs and perhaps a table. The first section's heading is the title."""

    heading: str
    text: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
