"""Golly's macrocell files: a quadtree, children first, in which equal squares are written once.

A line is an 8×8 picture of `.`, `*` and `$`, or a level and four children. Level 1's children are states.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.errors import CalabError
from calab.formats import plaintext
from calab.formats.files import as_text
from calab.formats.records import LIFE, Pattern, check_size

NAME = "a macrocell file"
SUFFIXES = (".mc",)

_NODE = re.compile(r"([0-9]{1,4})" + r"\s+([0-9]{1,10})" * 4)


class _Node(NamedTuple):
    level: int
    box: tuple[int, int, int, int] | None
    """Left, top, right and bottom of what is not empty."""
    children: tuple[tuple[int, int, int], ...] = ()
    """The number of each that is not empty, with its x and y."""
    cells: NDArray[np.uint8] | None = None
    """For a leaf: those within its box."""


def recognises(data: bytes) -> bool:
    return bool(re.search(rb"(?:^|[\r\n\xbf])\s*\[M2\]", data[:1024]))


def read(data: bytes) -> Pattern:
    nodes, comments, rule, generation, begun = [_Node(0, None)], [], LIFE, 0, False
    for number, line in enumerate(as_text(data).split("\n"), 1):
        if not (line := line.strip()) or not begun:
            begun = begun or line.startswith("[M2]")
        elif line.startswith("#R"):
            rule = line[2:].strip()
        elif line.startswith("#G"):
            generation = int(line[-1]) if line[-1] in "0123456789" else 0
        elif line.startswith("#"):
            comments.append(line[2:].strip())
        else:
            nodes.append(_node(line, number, nodes))
    root = nodes[-1]
    left, top, right, bottom = root.box or (0, 0, 0, 0)
    check_size(right - left, bottom - top)
    cells = np.zeros((bottom - top, right - left), np.uint8)
    if root.box:
        _paint(cells, nodes, -left, -top)
    half = (1 << root.level) // 2
    return Pattern(cells, rule, tuple(comments), (left - half, top - half + 1), numbered=True, odd=generation % 2 == 1)


def _node(line: str, number: int, nodes: list[_Node]) -> _Node:
    if line[0] in ".*$":
        cells = plaintext.picture([(number, row) for row in line.removesuffix("$").split("$")])
        if max(cells.shape) > 8:
            raise CalabError("a leaf is at most 8 by 8", line=number)
        return _leaf(3, cells)
    if not (match := _NODE.fullmatch(line)):
        raise CalabError("a node is a level and four numbers", line=number)
    level, *parts = map(int, match.groups())
    if level == 1 and max(parts) < 256:
        return _leaf(1, np.array(parts, np.uint8).reshape(2, 2))
    if level < 2 or any(part and (part >= len(nodes) or nodes[part].level != level - 1) for part in parts):
        raise CalabError("a child is neither a state nor an earlier node of half the size", line=number)
    half = 1 << level - 1
    children = tuple((part, i % 2 * half, i // 2 * half) for i, part in enumerate(parts) if nodes[part].box)
    boxes = [(box[0] + x, box[1] + y, box[2] + x, box[3] + y) for part, x, y in children if (box := nodes[part].box)]
    if not boxes:
        return _Node(level, None)
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return _Node(level, (min(lefts), min(tops), max(rights), max(bottoms)), children)


def _leaf(level: int, cells: NDArray[np.uint8]) -> _Node:
    ys, xs = (each.tolist() for each in np.nonzero(cells))
    if not ys:
        return _Node(level, None)
    return _Node(
        level, (min(xs), ys[0], max(xs) + 1, ys[-1] + 1), cells=cells[ys[0] : ys[-1] + 1, min(xs) : max(xs) + 1]
    )


def _paint(cells: NDArray[np.uint8], nodes: list[_Node], x: int, y: int) -> None:
    """A node is drawn once, and copied from there wherever else it stands."""
    drawn: dict[int, NDArray[np.uint8]] = {}
    waiting = [(len(nodes) - 1, x, y)]
    while waiting:
        number, x, y = waiting.pop()
        node = nodes[number]
        assert node.box
        place = cells[y + node.box[1] : y + node.box[3], x + node.box[0] : x + node.box[2]]
        if (known := drawn.get(number, node.cells)) is not None:
            place[:] = known
        else:  # its children are done before anything else, so it is whole before it is copied
            drawn[number] = place
            waiting += [(child, x + dx, y + dy) for child, dx, dy in node.children]
