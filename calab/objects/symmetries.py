"""The turns and reflections that a rule really has, found by trying them on a soup."""

import numpy as np

from calab.engine.automaton import Cells
from calab.objects.shapes import Matrix
from calab.rules.record import Rule
from calab.world import World

SAME: Matrix = 1, 0, 0, 1
_SIDES = 256, 512, 1024
_TIMES_EACH = 40
"""A soup has about so many of each neighbourhood, where it can."""


def product(outer: Matrix, inner: Matrix) -> Matrix:
    (a, b, c, d), (e, f, g, h) = outer, inner
    return a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h


def group(*generators: Matrix) -> list[Matrix]:
    """All their products, beginning with `SAME`."""
    found = [SAME]
    for known in found:  # it grows meanwhile
        found += {product(each, known) for each in generators}.difference(found)
    return found


SQUARE = group((0, -1, 1, 0), (-1, 0, 0, 1))
HEXAGONAL = group((1, -1, 1, 0), (0, 1, 1, 0))
"""Of a square grid on which the neighbours to the north-east and south-west do not count."""


def symmetries_of(rule: Rule, states: Cells, cells_seen: int, tile: tuple[int, int], beat: int) -> list[Matrix]:
    soup = _soup(states, cells_seen)
    following = successor(rule, soup, beat)

    def holds(matrix: Matrix) -> bool:
        return np.array_equal(successor(rule, _turned(soup, matrix, tile), beat), _turned(following, matrix, tile))

    candidates = HEXAGONAL if tile == (1, 1) and holds((1, -1, 1, 0)) and not holds((0, -1, 1, 0)) else SQUARE
    return [matrix for matrix in candidates if matrix == SAME or holds(matrix)]


def successor(rule: Rule, cells: Cells, generations: int) -> Cells:
    world = World(rule, cells.shape[::-1], threads=1, pattern=[0])
    world.cells = cells
    world.step(generations)
    return world.cells


def shift_for(matrix: Matrix, tile: tuple[int, int]) -> tuple[int, int]:
    """What brings the tile at (0, 0) back to its place after a turn."""
    a, b, c, d = matrix
    across, down = (side - 1 for side in tile)
    return -min(a, 0) * across - min(b, 0) * down, -min(c, 0) * across - min(d, 0) * down


def _soup(states: Cells, cells_seen: int) -> Cells:
    """The upper half has each state as often. The lower goes from empty to full, for rules that count many cells."""
    wanted = 2 * _TIMES_EACH * len(states) ** cells_seen
    side = next((side for side in _SIDES if side**2 >= wanted), _SIDES[-1])
    draws = np.random.default_rng(0)
    soup = draws.choice(states, (side, side))
    filled = draws.random((side // 2, side), np.float32) < np.linspace(0, 1, side)
    soup[side // 2 :] = draws.choice(states[1:], filled.shape) * filled
    return soup


def _turned(cells: Cells, matrix: Matrix, tile: tuple[int, int]) -> Cells:
    """On a square torus whose side is a power of two."""
    a, b, c, d = matrix
    dx, dy = shift_for(matrix, tile)
    y, x = np.ogrid[: len(cells), : len(cells)]
    turned = np.empty_like(cells)
    turned[c * x + d * y + dy & len(cells) - 1, a * x + b * y + dx & len(cells) - 1] = cells
    return turned
