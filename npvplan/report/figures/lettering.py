"""Fitting words into a figure. Widths are those of DejaVu Sans, which is wider than the fonts of browsers."""

import re
from functools import cache

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font

FAMILY = "DejaVu Sans"
_PIECES = re.compile(r"\+?[^ +]+ *|[ +]")
_BOLD = 1.14


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def width(text: str, size: float, bold: bool = False) -> float:
    return size * (_BOLD if bold else 1) * sum(map(_advance, text))


def clipped(text: str, room: float, size: float, bold: bool = False) -> str:
    """Cut in the middle, since strategies differ at both ends."""
    shown, keep = text, min(len(text), int(4 * room / size))
    while keep > 1 and width(shown, size, bold) > room:
        keep -= 1
        shown = f"{text[: (keep + 1) // 2]}…{text[len(text) - keep // 2 :]}"
    return shown


def wrapped(text: str, room: float, size: float, most: int, bold: bool = False) -> list[str]:
    """Broken at spaces and before plus signs. The last line takes what is left."""
    lines = [""]
    for piece in _PIECES.findall(text):
        if lines[-1] and len(lines) < most and width((lines[-1] + piece).rstrip(), size, bold) > room:
            lines.append("")
        lines[-1] += piece
    return [clipped(line.rstrip(), room, size, bold) for line in lines]


def families_for(text: str) -> list[str]:
    """Ours, then installed fonts for the letters that it lacks."""
    missing = {letter for letter in text if not _font().get_char_index(ord(letter))}
    return [FAMILY, *sorted({family for letter in missing if (family := _family_with(letter))})]


@cache
def _font() -> FT2Font:
    font = FT2Font(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf")
    font.set_size(100, 72)
    return font


@cache
def _advance(letter: str) -> float:
    index = _font().get_char_index(ord(letter))
    return _font().load_glyph(index).linearHoriAdvance / 65536 / 100 if index else 1.0


@cache
def _family_with(letter: str) -> str | None:
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: ("Sans" not in entry.name, entry.name)):
        if entry.style == "normal" and entry.weight == 400 and not entry.name.startswith("Last Resort"):
            try:
                if font_manager.get_font(entry.fname).get_char_index(ord(letter)):
                    return entry.name
            except (OSError, RuntimeError):  # removed since matplotlib listed it
                continue
    return None
