"""Measuring, shortening and wrapping the text of a figure, and finding fonts for it.

Widths are in points, and are those of DejaVu Sans, which is wider than the fonts of browsers.

Matplotlib cannot do this for us. It never shortens a text, and it wraps only at spaces, which a name may not
have. Its measure of a CJK letter is 0.6 of the font size in version 3.9 and 1.15 in 3.11, where a browser's is 1. It is
also slow: for a report with long names, `TextToPath` took 0.8 s of CPU time and `width` took 0.005 s.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font

from npvplan.report.console import harmless

FAMILY = "DejaVu Sans"
_PIECES = re.compile(r"[+>]?[^ +>]+ *|[ +>]")
_BOLD = 1.14
_CONTEXT = 6  # the letters to keep on each side of the part in which two names differ


def printable(text: str) -> str:
    """Show each control character, which SVG cannot hold, as an escape, and any other unprintable one as a space."""
    return "".join(letter if letter.isprintable() else " " for letter in harmless(text))


def width(text: str, size: float, bold: bool = False) -> float:
    """Return the width of one line of text at this font size."""
    return size * (_BOLD if bold else 1) * sum(map(_advance, text))


def shortened(text: str, room: float, size: float, bold: bool = False) -> str:
    """Cut the text to fit the room. The cut is in the middle, because strategies' names differ at both ends."""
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


def told_apart(texts: Sequence[str], fitted: Callable[[str], str]) -> list[str]:
    """Fit each text to its room, so that texts that differ still do.

    Where the cut would hide the difference, what they share is cut in its place. As a last resort they are numbered.
    """
    alike = defaultdict(list)
    for text in dict.fromkeys(texts):
        alike[fitted(text)].append(text)
    labels: dict[str, str] = {}
    for label, group in alike.items():
        shown = [fitted(text) for text in _without_shared_ends(group)] if group[1:] else [label]
        if len(set(shown)) < len(group):
            shown = [fitted(f"{text} ({number})") for number, text in enumerate(group, 1)]
        labels.update(zip(group, shown, strict=True))
    return [labels[text] for text in texts]


def _without_shared_ends(texts: list[str]) -> list[str]:
    """Cut the middle out of the start that the texts share, and likewise out of their shared end."""
    start = _shared_start(texts)
    rests = [text[len(start) :] for text in texts]
    end = _shared_start([rest[::-1] for rest in rests])[::-1]

    def cut(part: str) -> str:
        return f"{part[:_CONTEXT]}…{part[-_CONTEXT:]}" if len(part) > 2 * _CONTEXT + 1 else part

    return [cut(start) + rest.removesuffix(end) + cut(end) for rest in rests]


def _shared_start(texts: list[str]) -> str:
    return "".join(letters[0] for letters in takewhile(lambda some: len(set(some)) == 1, zip(*texts, strict=False)))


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
