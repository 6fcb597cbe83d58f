"""Life 1.05 (pictures, each after a `#P x y`) and Life 1.06 (a line `x y` for each cell)."""

import re

import numpy as np

from calab.errors import CalabError
from calab.formats import plaintext
from calab.formats.bodies import Body, Sparse, check_listed, is_sparse
from calab.formats.files import as_text
from calab.formats.records import LIFE, Pattern
from calab.mosaic import Mosaic

NAME = "Life 1.05 or 1.06"
SUFFIXES = (".lif", ".life")

_FIRST_LINE = re.compile(r"^[^\S\n]*#\s*Life\s+1\.0", re.I | re.M)
_PAIR = re.compile(r"([-+]?[0-9]{1,15})[\s,]+([-+]?[0-9]{1,15})")


def recognises(data: bytes) -> bool:
    """By its first line or, as search programs and Xlife leave that out, by a `#P` above a picture."""
    if re.search(rb"(?i)(?:^|[\r\n\xbf])\s*#\s*Life\s+1\.0", data[:1024]):
        return True
    return bool(re.search(rb"(?:^|[\r\n\xbf])\s*#[Pp][ \t]+-?\d", data[:65536])) and plaintext.recognises(data)


def read(data: bytes) -> Pattern:
    text = as_text(data)
    comments, rule = [], LIFE
    begun = not _FIRST_LINE.search(text)
    points: list[tuple[int, int]] = []
    blocks: list[tuple[tuple[int, int], list[tuple[int, str]]]] = [((0, 0), [])]
    for number, whole in enumerate(text.replace("\x1a", "").split("\n"), 1):
        line = whole.strip()
        tag, rest = line[:2].upper(), line[2:].strip()
        if not line:
            continue
        if not begun:
            begun = bool(_FIRST_LINE.match(line))
            if not begun:
                comments.append(line)
        elif tag == "#P" and not rest[:1].isalpha():
            if rest and not _PAIR.fullmatch(rest):
                raise CalabError("#P is followed by two whole numbers", line=number)
            blocks.append((_pair(rest) if rest else (0, 0), []))
        elif tag == "#R":
            rule = rest
        elif tag in ("#D", "#C", "#O") or (tag == "#N" and rest):
            comments.append(rest)
        elif re.match(r"#[IB]\s", line):
            raise CalabError(f"Xlife's {tag} builds a pattern out of others, which calab does not do", line=number)
        elif _PAIR.fullmatch(line):
            points.append(_pair(line))
        elif line[:1].isdigit() or line[:1] == "-":
            raise CalabError("a cell is two whole numbers, x and y", line=number)
        elif len(blocks) == 1 and not blocks[0][1] and line[0] != "#" and plaintext.is_title(line):
            comments.append(line)
        elif not line.startswith(("#", "!")):
            blocks[-1][1].append((number, whole))
    pictures = (
        np.argwhere(plaintext.picture(rows, indented=False))[:, ::-1] + corner for corner, rows in blocks if rows
    )
    places = np.vstack([np.array(points, np.int64).reshape(-1, 2), *pictures])
    low, high = (places.min(axis=0), places.max(axis=0) + 1) if len(places) else np.zeros((2, 2), np.int64)
    width, height = (high - low).tolist()
    xs, ys = (places - low).T
    cells: Body
    if is_sparse((width, height), len(places)):
        check_listed(len(places))
        cells = Sparse(Mosaic.of_places(xs, ys, np.ones(len(places), np.uint8)), (width, height))
    else:
        cells = np.zeros((height, width), np.uint8)
        cells[ys, xs] = 1
    return Pattern(cells, rule, tuple(comments), (int(low[0]), int(low[1])), numbered=True)


def _pair(text: str) -> tuple[int, int]:
    x, y = re.split(r"[\s,]+", text)
    return int(x), int(y)
