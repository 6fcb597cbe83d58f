"""A checksum that depends only on the cells and their places, not on how they are stored.

It is the sum of state · aˣ · bʸ over all cells, modulo each of three primes. So the sums of parts add up to that of
the whole, and moving a part multiplies its sum by a power: a square's sum follows from those of its quarters.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.mosaic.squares import TILE, Tree

Checksum = tuple[int, ...]


class _Field(NamedTuple):
    prime: int
    """Below 2³¹, so that a product of two remainders fits in a machine's word."""
    across: int
    down: int
    """Primitive roots, whose powers repeat as late as they can."""

    def weight(self, x: int, y: int) -> int:
        return pow(self.across, x, self.prime) * pow(self.down, y, self.prime) % self.prime

    def powers(self, base: int, count: int) -> NDArray[np.int64]:
        return _powers(base, self.prime, max(0, count - 1).bit_length())[:count]


@lru_cache(maxsize=64)
def _powers(base: int, prime: int, doublings: int) -> NDArray[np.int64]:
    """The first 2^`doublings` of them."""
    powers = np.ones(1, np.int64)
    for _ in range(doublings):
        powers = np.append(powers, powers * pow(base, len(powers), prime) % prime)
    return powers


_FIELDS = (
    _Field(2147483579, 1144272509, 1909925047),
    _Field(2147483123, 1464680097, 1818492001),
    _Field(2147482763, 1009883727, 1409314931),
)
_COLUMNS_AT_ONCE = 1 << 20
"""With more, the sum of a row might not fit in a word."""

NOTHING: Checksum = (0,) * len(_FIELDS)


def added(first: Checksum, second: Checksum) -> Checksum:
    """Of two parts together."""
    return tuple((one + other) % field.prime for one, other, field in zip(first, second, _FIELDS, strict=True))


def of_cells(cells: NDArray[np.uint8], x: int, y: int) -> Checksum:
    """Of an array whose corner is at (x, y)."""
    total = NOTHING
    for left in range(0, cells.shape[1], _COLUMNS_AT_ONCE):
        part = cells[:, left : left + _COLUMNS_AT_ONCE]
        total = added(total, tuple(_sum_of_cells(field, part, x + left, y) for field in _FIELDS))
    return total


def of_tree(tree: Tree, x: int, y: int) -> Checksum:
    return tuple(_sum_of_tree(field, tree, x, y) for field in _FIELDS)


def _sum_of_cells(field: _Field, cells: NDArray[np.uint8], x: int, y: int) -> int:
    height, width = cells.shape
    rows = np.einsum("yx,x->y", cells, field.powers(field.across, width)) % field.prime
    total = int((rows * field.powers(field.down, height) % field.prime).sum())
    return total * field.weight(x, y) % field.prime


def _sum_of_tree(field: _Field, tree: Tree, x: int, y: int) -> int:
    weights = np.outer(field.powers(field.down, TILE), field.powers(field.across, TILE)) % field.prime
    sums = np.einsum("nyx,yx->n", tree.tiles, weights) % field.prime
    for depth, level in enumerate(tree.levels):
        half = TILE << depth
        corners = np.array([field.weight(across, down) for down in (0, half) for across in (0, half)])
        sums = (sums[level] * corners % field.prime).sum(axis=1) % field.prime
    return int(sums[-1]) * field.weight(x, y) % field.prime
