"""CelLab palettes: a format digit, then red, green and blue for each state.

    5 the rest of this line is free
    0 0 0       ; state 0
    255 200 40  ; state 1. Missing states are black.

Formats 2, 3 and 5 are text, and 4 and 6 binary (the digit, CR, LF, 768 bytes). 5 and 6 run to 255, the rest to 63.
"""

import re
from typing import BinaryIO

import numpy as np

from calab.errors import CalabError
from calab.formats.files import as_text
from calab.formats.records import Palette

SUFFIXES = (".jcc",)
FORMS = ("5", "2", "3", "4", "6")

_BRIGHTEST = {"2": 63, "3": 63, "4": 63, "5": 255, "6": 255}
_COLOUR = re.compile(r"(\d{1,9})[\s,]+(\d{1,9})[\s,]+(\d{1,9})(?![\d.])", re.ASCII)
_REMARKS = (";", "#", "\x1a")  # DOS ends text files with Ctrl-Z


def read(data: bytes) -> Palette:
    if data[:1] in (b"4", b"6"):
        digit, colours = _binary(data)
    else:
        digit, colours = _text(as_text(data))
    palette = np.zeros((256, 3), np.uint8)
    palette[: len(colours)] = np.reshape(colours, (-1, 3)) * 255 // _BRIGHTEST[digit]
    return palette


def description(data: bytes) -> str:
    """The free text on the first line."""
    first_line = data.split(b"\n", 1)[0].decode("utf-8-sig", "replace")
    return first_line[1:].strip(" ;\t\r")


def write(palette: Palette, file: BinaryIO, description: str = "", form: str = "5") -> None:
    levels = palette.astype(int) * _BRIGHTEST[form] // 255
    if form in ("4", "6"):
        file.write(f"{form}\r\n".encode() + levels.astype(np.uint8).tobytes())
    else:
        heading = " ".join([form, *description.split()]) + "\n"
        lines = [f"{red} {green} {blue} ; {state}\n" for state, (red, green, blue) in enumerate(levels)]
        file.write((heading + "".join(lines)).encode())


def _binary(data: bytes) -> tuple[str, list[list[int]]]:
    digit = chr(data[0])
    levels = np.frombuffer(data[3:], np.uint8)[:768]
    if data[1:3] != b"\r\n" or len(levels) < 768:
        raise CalabError(f"a format {digit} palette is its digit, CR, LF and 768 bytes; this has {len(data)} in all")
    if levels.max() > _BRIGHTEST[digit]:
        raise CalabError(f"byte {3 + levels.argmax()} is above {_BRIGHTEST[digit]}, the most in format {digit}")
    return digit, levels.reshape(256, 3).tolist()


def _text(text: str) -> tuple[str, list[list[int]]]:
    stripped = (line.strip() for line in text.split("\n"))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line and not line.startswith(_REMARKS))
    number, first = next(lines, (1, " "))
    if first[0] not in "235" or _COLOUR.match(first):
        raise CalabError("a palette begins with a line for its format digit, such as 5", line=number)
    digit = first[0]
    colours: list[list[int]] = []
    for number, line in lines:
        if not (match := _COLOUR.match(line)):
            raise CalabError(f"expected three whole numbers, red, green and blue, not '{line[:40]}'", line=number)
        if len(colours) == 256:
            raise CalabError("a palette has at most 256 colours", line=number)
        colours.append([int(level) for level in match.groups()])
        if max(colours[-1]) > _BRIGHTEST[digit]:
            raise CalabError(f"levels go up to {_BRIGHTEST[digit]} in format {digit}", line=number)
    if not colours:
        raise CalabError("the palette has no colours")
    return digit, colours
