"""LifeWiki's `.cells`: comment lines that begin with `!`, then a picture of `.` and `O`."""

import re
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from calab.errors import CalabError
from calab.formats.files import as_text
from calab.formats.records import LIFE, Pattern, check_size

SUFFIXES = (".cells",)
NUMBERED = True

_ROW = re.compile(r"[.Oo*]*")


def recognises(data: bytes) -> bool:
    """By a line that is all picture, in a text with no other sign of RLE."""
    head = re.sub(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*[!#].*", b"", data[:65536].replace(b"\r", b"\n"))
    signs = re.search(rb"(?im)\$|^\s*x *=|[bo.A-X]!\s*\Z", head)
    return not signs and bool(re.search(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*[.Oo*][.Oo* \t]*$", head))


def read(data: bytes) -> Pattern:
    comments, rows = [], list[tuple[int, str]]()
    for number, line in enumerate(as_text(data).rstrip().split("\n"), 1):
        if (text := line.strip()).startswith(("!", "#")):
            comments.append(text[1:].strip())
        elif not rows and re.search(r"[^.O*\s]{3}", text):  # a title
            comments.append(text)
        elif text or rows:  # a blank line is an empty row
            rows.append((number, text))
    rule = next((text[5:].strip() for text in comments if text.lower().startswith("rule:")), LIFE)
    return Pattern(
        picture(rows), rule, tuple(text for text in comments if not text.lower().startswith("rule:")), numbered=True
    )


def picture(rows: Sequence[tuple[int, str]]) -> NDArray[np.uint8]:
    """From numbered lines of `.` and `O` or `*`, which may stop short."""
    lines = ["".join(text.split()) for _, text in rows]
    for (number, _), line in zip(rows, lines, strict=True):
        if not _ROW.fullmatch(line):
            raise CalabError(f"{_ROW.sub('', line)[0]!r} is not a cell: those are . and O or *", line=number)
    check_size(width := max(map(len, lines), default=0), len(lines))
    characters = np.frombuffer("".join(line.ljust(width, ".") for line in lines).encode(), np.uint8)
    return np.not_equal(characters, ord(".")).view(np.uint8).reshape(len(lines), width)


def write(pattern: Pattern, file: BinaryIO, suffix: str = ".cells") -> None:
    if pattern.cells.max(initial=0) > 1:
        raise CalabError("a .cells file holds only states 0 and 1. Use .rle.")
    comments = [*pattern.comments, *[f"Rule: {pattern.rule}"] * (pattern.rule not in (None, LIFE))]
    file.write("".join(f"!{line}\n" for comment in comments for line in comment.splitlines()).encode())
    file.write(np.frombuffer(b".O\n", np.uint8)[np.pad(pattern.cells, ((0, 0), (0, 1)), constant_values=2)].tobytes())
