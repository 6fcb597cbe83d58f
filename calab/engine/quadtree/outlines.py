"""A quadtree's cells outside any store: its distinct squares, height by height, and nothing of their futures.

An outline serves as a snapshot, as what survives a collection, and as the way to and from a `Mosaic`. It is laid out
like one, but for the size and form of its leaves. All work on it is done a height at a time.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from calab.engine.quadtree.leaves import Contents, Leaves
from calab.engine.quadtree.store import Numbers, Store
from calab.engine.quadtree.tree import Quadtree, leaves_of, parents_of, spread_out
from calab.mosaic import Mosaic
from calab.mosaic.squares import TILE, Level, Rows, Tiles, distinct, joined, quartered, tidied
from calab.space import STRIP_CELLS, Window


class Outline(NamedTuple):
    contents: Contents
    levels: Sequence[Level]
    """For each height from 1, the rows of each node's children at the height below. The root is the last."""

    @classmethod
    def of(cls, tree: Quadtree) -> "Outline":
        squares = np.array([tree.root], np.uint32)
        levels = []
        for _ in range(tree.height):
            squares, rows = np.unique(tree.store.children_of(squares).ravel(), return_inverse=True)
            levels.append(rows.astype(np.int32).reshape(-1, 4))
        return cls(tree.store.contents_of(squares), levels[::-1])

    @property
    def nbytes(self) -> int:
        return self.contents.nbytes + sum(level.nbytes for level in self.levels)

    def planted(self, store: Store) -> Quadtree:
        """In a store with the same kind of leaves."""
        return Quadtree(store, _root_of(store, store.leaves_with(self.contents), self.levels), len(self.levels))


def mosaic_of(tree: Quadtree) -> Mosaic:
    while tree.window.width <= TILE:
        tree = tree.padded()
    leaves = tree.store.leaves
    contents, levels = Outline.of(tree)
    if leaves.side < TILE:
        cells = leaves.decode(contents)[levels[0]]
        return _tidy_mosaic(tree.window, joined(cells), levels[1:])

    tiles: list[Tiles] = []
    rows = []
    for some in _batches(len(contents), leaves):
        squares = leaves.decode(contents[some])
        while squares.shape[1] > TILE:
            squares = quartered(squares)
        distinct_tiles, places = distinct(squares)
        rows.append(places + sum(map(len, tiles)))
        tiles.append(distinct_tiles)
    # Quartering keeps the four parts of each square together, so each level within the leaves just counts off fours.
    within = []
    parts = np.concatenate(rows)
    while len(parts) > len(contents):
        within.append(parts.reshape(-1, 4))
        parts = np.arange(len(parts) // 4, dtype=np.int32)
    return _tidy_mosaic(tree.window, np.concatenate(tiles), [*within, parts[levels[0]], *levels[1:]])


def tree_of(mosaic: Mosaic, store: Store) -> Quadtree:
    if not mosaic.bounds:
        return Quadtree(store)
    side = store.leaves.side
    tree = Quadtree(store)
    while tree.window.width <= TILE or not tree.window.holds(mosaic.bounds):
        tree = tree._replace(height=tree.height + 1)
    mosaic = mosaic.rooted(tree.window.x, tree.window.y, _doublings(TILE, tree.window.width))
    if side < TILE:
        squares = parents_of(store, leaves_of(store, mosaic.tiles)).ravel()
        return tree._replace(root=_root_of(store, squares, mosaic.levels)).trimmed()

    within = _doublings(TILE, side)
    count = len(mosaic.levels[within - 1] if within else mosaic.tiles)
    leaves = []
    for some in _batches(count, store.leaves):
        grids: Rows = np.arange(count, dtype=np.int32)[some].reshape(-1, 1, 1)
        for level in reversed(mosaic.levels[:within]):
            grids = spread_out(level[grids])
        cells = mosaic.tiles[grids].swapaxes(2, 3).reshape(-1, side, side)
        leaves.append(leaves_of(store, cells).ravel())
    return tree._replace(root=_root_of(store, np.concatenate(leaves), mosaic.levels[within:]))


def _tidy_mosaic(root: Window, tiles: Tiles, levels: Sequence[Level]) -> Mosaic:
    return Mosaic(root.x, root.y, *tidied(tiles, levels))


def _root_of(store: Store, squares: Numbers, levels: Sequence[Level]) -> int:
    for level in levels:
        squares = store.nodes(squares[level])
    return int(squares[-1])


def _doublings(small: int, big: int) -> int:
    return (big // small).bit_length() - 1


def _batches(count: int, leaves: Leaves) -> Iterator[slice]:
    """So that a big world is never all in bytes at once."""
    at_a_time = STRIP_CELLS // leaves.side**2
    return (slice(first, first + at_a_time) for first in range(0, count, at_a_time))
