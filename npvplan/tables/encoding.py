"""This module turns the bytes of a text file into UTF-8."""

import io
import re
from itertools import takewhile

import chardet

from npvplan.errors import UserError
from npvplan.scenario.files import File
from npvplan.tables.cells import BESIDE_PATH

_WIDE = re.compile(rb"\xff\xfe|\xfe\xff|\0{0,3}(?:[^\0]\0{1,3}){3}")
"""UTF-16 and UTF-32 start with a byte-order mark, or with letters that are padded with zeros."""
_NEARLY = 0.75
_MOST_CONTROLS = 12
"""Cells may hold a few kinds of control character, but a file with more kinds than this is not text."""


def as_utf8(content: bytes, file: File, borrowed: bool) -> bytes:
    """Decode by the file's `encoding`, or else by chardet's. A `borrowed` encoding gives way to Unicode."""
    name, encoding = file.path.name, file.encoding
    if not _WIDE.match(content) and len(set(re.findall(rb"[\0-\x1f]", content[:4096]))) > _MOST_CONTROLS:
        raise UserError(f"{name} is not a table. Give a CSV, TSV, Excel or Parquet file.")
    if not encoding or borrowed:
        readings = _likely_readings(_telling_bytes(content))
        likeliest = next(iter(readings.values()))
        if len(readings) > 1 and not encoding:
            shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*readings, strict=False))
            start = max(0, len(list(shared)) - 20)
            ways = ", or ".join(f"`encoding: {code}` for {text[start:][:40]!r}" for text, code in readings.items())
            raise UserError(f"{name} can be read in more than one way. Add {ways}, {BESIDE_PATH}.")
        encoding = encoding if encoding and not likeliest.lower().startswith("utf") else likeliest
    try:
        is_done = encoding == "utf-8" and content.isascii()
        return content if is_done else content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        lines = (content[: getattr(error, "start", 0)].decode(encoding, "ignore") + "?").splitlines()
        raise UserError(
            f"{name}, row {len(lines)}: the character at the end of {lines[-1][-40:]!r} is not in {encoding}. "
            f"Mend the cell, or give the file's `encoding` {BESIDE_PATH}."
        ) from error


def _likely_readings(sample: bytes) -> dict[str, str]:
    """Return chardet's best reading of the sample, and any that is nearly as likely, each with its encoding.

    A few Western names fit several code pages about equally, so the commonest of those counts double.
    """
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, prefer_superset=True, encoding_era=chardet.EncodingEra.MODERN_WEB
    )
    scores = {guess["encoding"] or "utf-8": guess["confidence"] for guess in guesses}
    scores["Windows-1252"] = 2 * scores.get("Windows-1252", 0)
    readings: dict[str, str] = {}
    for encoding in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[encoding] >= _NEARLY * max(scores.values()):
            readings.setdefault(sample.decode(encoding, "replace"), encoding)
    return readings


def _telling_bytes(content: bytes) -> bytes:
    """Return cells from all over the file that are not ASCII. Among a table's digits, chardet takes "Café" for Thai.

    Where UTF-8 is mixed with something else, only the UTF-8 is given, so that the rest is reported by its row.
    """
    if _WIDE.match(content):
        return content[:4096]
    stream = io.BytesIO(content)
    blocks = [block for block in iter(lambda: stream.read(16_384) + stream.readline(), b"") if not block.isascii()]
    spread = b"".join(blocks[:: len(blocks) // 50 + 1])
    cells = [cell for cell in dict.fromkeys(re.split(rb'[\0-\x1f\d,;"]+', spread)) if not cell.isascii()]
    valid = [cell for cell in cells if cell.decode(errors="ignore").encode() == cell]
    return b" ".join(valid if 10 * len(valid) >= len(cells) else cells)
