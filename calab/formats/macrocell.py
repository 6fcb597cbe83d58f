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


class _Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class _Node(NamedTuple):
    level: int
    box: _Box | None
    """Around what is not empty."""
    children: tuple[tuple[int, int, int], ...] = ()
    """The number of each that is not empty, with its x and y."""
    cells: NDArray[np.uint8] | None = None
    """For a leaf: those within its box."""


def recognises(data: bytes) -> bool:
    return bool(re.search(rb"(?:^|[\r\n\xbf])\s*\[M2\]", data[:1024]))


def read(data: bytes) -> Pattern:
    nodes = [_Node(0, None)]
    comments = []
    rule = LIFE
    odd = False
    begun = False
    for number, line in enumerate(as_text(data).split("\n"), 1):
        line = line.strip()
        if not line:
            continue
        if not begun:
            begun = line.startswith("[M2]")
        elif line.startswith("#R"):
            rule = line[2:].strip()
        elif line.startswith("#G"):
            odd = line[-1] in "13579"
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
    corner = left - half, top - half + 1
    return Pattern(cells, rule, tuple(comments), corner, numbered=True, odd=odd)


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

    def fits(part: int) -> bool:
        return part == 0 or (part < len(nodes) and nodes[part].level == level - 1)

    if level < 2 or not all(map(fits, parts)):
        raise CalabError("a child is neither a state nor an earlier node of half the size", line=number)
    return _branch(level, parts, nodes)


def _branch(level: int, parts: list[int], nodes: list[_Node]) -> _Node:
    half = 1 << (level - 1)
    corners = (0, 0), (half, 0), (0, half), (half, half)
    children = []
    boxes = []
    for part, (x, y) in zip(parts, corners, strict=True):
        if box := nodes[part].box:
            children.append((part, x, y))
            boxes.append((box.left + x, box.top + y, box.right + x, box.bottom + y))
    if not boxes:
        return _Node(level, None)
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return _Node(level, _Box(min(lefts), min(tops), max(rights), max(bottoms)), tuple(children))


def _leaf(level: int, cells: NDArray[np.uint8]) -> _Node:
    ys, xs = (places.tolist() for places in np.nonzero(cells))
    if not ys:
        return _Node(level, None)
    box = _Box(min(xs), ys[0], max(xs) + 1, ys[-1] + 1)
    return _Node(level, box, cells=cells[box.top : box.bottom, box.left : box.right])


def _paint(cells: NDArray[np.uint8], nodes: list[_Node], x: int, y: int) -> None:
    """A node is drawn once, and copied from there wherever else it stands."""
    drawn: dict[int, NDArray[np.uint8]] = {}
    waiting = [(len(nodes) - 1, x, y)]
    while waiting:
        number, x, y = waiting.pop()
        node = nodes[number]
        assert node.box
        left, top, right, bottom = node.box
        place = cells[y + top : y + bottom, x + left : x + right]
        known = drawn.get(number, node.cells)
        if known is not None:
            place[:] = known
        else:  # its children are done before anything else, so it is whole before it is copied
            drawn[number] = place
            waiting += [(child, x + dx, y + dy) for child, dx, dy in node.children]
