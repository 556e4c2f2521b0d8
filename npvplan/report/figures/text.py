"""Measuring, shortening and wrapping the text of a figure, and finding fonts for it.

Widths are in points, and are those of DejaVu Sans, which is wider than the fonts of browsers.

Matplotlib cannot do this for us. It never shortens a text, and it wraps only at spaces, which a strategy's id does not
have. Its measure of a CJK letter is 0.6 of the font size in version 3.9 and 1.15 in 3.11, where a browser's is 1. It is
also slow: for a report with long names, `TextToPath` took 0.8 s of CPU time and `width` took 0.005 s.
"""

import re
from functools import cache

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font

from npvplan.report.console import harmless

FAMILY = "DejaVu Sans"
_PIECES = re.compile(r"[+>]?[^ +>]+ *|[ +>]")
_BOLD = 1.14


def printable(text: str) -> str:
    """Show each control character, which SVG cannot hold, as an escape, and any other unprintable one as a space."""
    return "".join(letter if letter.isprintable() else " " for letter in harmless(text))


def width(text: str, size: float, bold: bool = False) -> float:
    """Return the width of one line of text at this font size."""
    return size * (_BOLD if bold else 1) * sum(map(_advance, text))


def shortened(text: str, room: float, size: float, bold: bool = False) -> str:
    """Cut the text to fit the room. The cut is in the middle, because strategies' ids differ at both ends."""
    text = printable(text)
    shown, keep = text, min(len(text), int(4 * room / size))
    while keep > 1 and width(shown, size, bold) > room:
        keep -= 1
        shown = f"{text[: (keep + 1) // 2]}…{text[len(text) - keep // 2 :]}"
    return shown


def wrapped(text: str, room: float, size: float, most: int, bold: bool = False) -> str:
    """Break the text at spaces and before `+` or `>` into at most `most` lines, and shorten any that is too long."""
    lines = [""]
    for piece in _PIECES.findall(text):
        if lines[-1] and len(lines) < most and width((lines[-1] + piece).rstrip(), size, bold) > room:
            lines.append("")
        lines[-1] += piece
    return "\n".join(shortened(line.rstrip(), room, size, bold) for line in lines)


def missing_letters(text: str) -> set[str]:
    """Return the letters of the text that DejaVu Sans lacks."""
    return {letter for letter in printable(text) if not _font().get_char_index(ord(letter))}


def families_for(text: str) -> list[str]:
    """Return the font families for a text: DejaVu Sans, then installed fonts for the letters that it lacks."""
    return [FAMILY, *sorted({family for letter in missing_letters(text) if (family := _family_with(letter))})]


@cache
def _font() -> FT2Font:
    font = FT2Font(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf")
    font.set_size(100, 72)
    return font


@cache
def _advance(letter: str) -> float:
    """Return a letter's width at size 1. A letter that the font lacks is taken to be square, as CJK letters are."""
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
