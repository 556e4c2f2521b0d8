"""What a page is made of. Every value here is already in words, so the templates only lay them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from npvplan.report.figures.chart import Chart

Tone = Literal["", "good", "warn"]
Block: TypeAlias = "Text | Cards | Table | Chart | Items | Code | Pair | Fold | Part | None"  # None is left out


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["", "lead", "strong", "note"] = ""


@dataclass(frozen=True)
class Tag:
    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Card:
    label: str
    value: str
    note: str
    tone: Tone = ""


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]


@dataclass(frozen=True)
class Row:
    name: str
    cells: Sequence[str]
    tags: Sequence[Tag] = ()
    colour: str = ""
    chosen: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    headers: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    words: Sequence[str] = ()  # the headers of the columns that hold words, not figures

    @property
    def is_wide(self) -> bool:
        """Too wide for a phone, where each row then becomes a card."""
        return len(self.headers) > 4


@dataclass(frozen=True)
class Items:
    entries: Sequence[tuple[Tag, str]]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Pair:
    """Side by side, where there is room."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Fold:
    summary: str
    blocks: Sequence[Block]
    printed: bool = False


@dataclass(frozen=True)
class Part:
    heading: str
    blocks: Sequence[Block]
    tags: Sequence[Tag] = ()


@dataclass(frozen=True)
class Chapter:
    anchor: str
    heading: str
    blocks: Sequence[Block]


def pairs(*blocks: Block) -> list[Block]:
    """Those that are there, two by two."""
    there = [block for block in blocks if block]
    return [Pair(there[at : at + 2]) for at in range(0, len(there), 2)]
