"""The elements that a page is built from, each rendered by the macro of the same name in `elements.html`.

Their values are already formatted as text, so the templates only lay them out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from npvplan.report.figures.chart import Chart

Tone = Literal["", "good", "warn"]  # a CSS class
# None stands for an element that does not apply, and the templates skip it.
PageElement: TypeAlias = (
    "Paragraph | CardRow | HtmlTable | Chart | LabelledList | CodeBlock | SideBySide | Stack | Collapsible | Subsection"
    " | None"
)


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of text, in which words between backticks are set as code."""

    text: str
    style: Literal["", "strong", "note"] = ""  # a CSS class


@dataclass(frozen=True)
class Tag:
    """A short label, shown as a badge beside a name or as the lead-in of a list item."""

    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Card:
    """A box that shows one headline number, with a label above it and a note below."""

    label: str
    value: str
    note: str
    tone: Tone = ""


@dataclass(frozen=True)
class CardRow:
    """A row of cards, which wraps on a narrow screen."""

    cards: Sequence[Card]


@dataclass(frozen=True)
class TableRow:
    """One row of a table. `name` fills the first column and `cells` fill the others."""

    name: str
    cells: Sequence[str]
    tags: Sequence[Tag] = ()
    colour: str = ""  # of the swatch before the name
    highlighted: bool = False


@dataclass(frozen=True)
class HtmlTable:
    """A table, with an optional caption above it and an optional note below."""

    caption: str
    headers: Sequence[str]
    rows: Sequence[TableRow]
    note: str = ""
    text_columns: Sequence[int] = ()  # indexes into `headers` of the columns that hold words, not numbers
    is_crowded: bool = False  # whether long words make it wide, though it has few columns

    @property
    def is_wide(self) -> bool:
        """Whether the table is too wide for a phone, where each of its rows is then shown as a card."""
        return self.is_crowded or len(self.headers) > 4


@dataclass(frozen=True)
class LabelledList:
    """A list in which each item is a bold label followed by text."""

    entries: Sequence[tuple[Tag, str]]
    style: Literal["", "next"] = ""  # a CSS class


@dataclass(frozen=True)
class CodeBlock:
    """Preformatted text, such as the scenario's YAML."""

    text: str


@dataclass(frozen=True)
class SideBySide:
    """One or two elements that share a row where the screen is wide enough."""

    children: Sequence[PageElement]


@dataclass(frozen=True)
class Stack:
    """Elements that stand one above another, as one side of a `SideBySide`."""

    children: Sequence[PageElement]


@dataclass(frozen=True)
class Collapsible:
    """Elements that stay hidden, and off paper, until the reader clicks on the summary (HTML's `<details>`)."""

    summary: str
    children: Sequence[PageElement]


@dataclass(frozen=True)
class Subsection:
    """A part of a chapter with a heading of its own, such as one vendor."""

    heading: str
    children: Sequence[PageElement]
    tags: Sequence[Tag] = ()


@dataclass(frozen=True)
class Chapter:
    """A top-level section of the report, which the navigation bar links to by `anchor`."""

    anchor: str
    heading: str
    children: Sequence[PageElement]
    is_folded: bool = False  # whether it stays hidden, and off paper, until the reader opens it


def folded(summary: str, *elements: PageElement) -> Collapsible | None:
    """Folds the elements away, unless there are none."""
    return Collapsible(summary, elements) if any(elements) else None


def in_two_columns(*elements: PageElement) -> list[PageElement]:
    """Lays the elements out two to a row, skipping any that is None."""
    present = [element for element in elements if element]
    return [SideBySide(present[start : start + 2]) for start in range(0, len(present), 2)]
