"""Operations on whole planes. In endless space they reach as far as the pattern does."""

from collections.abc import Callable

import numpy as np

from calab.engine.automaton import Cells
from calab.engine.noise import START_STREAMS, random_bits
from calab.lab import editing
from calab.rules.record import Rule
from calab.world import World


def spoken_for(rule: Rule) -> int:
    """The mask of plane 0, the planes that a rule gives a name or a role, and those of its states if it has few."""
    named = sum(bool(label) << plane for plane, label in enumerate(rule.plane_labels))
    states = rule.prologue.states
    return 1 | named | (int(np.bitwise_or.reduce(states)) if len(states) < 256 else 0)


def clear(world: World, plane: int) -> None:
    editing.clear(world, world.window, 1 << plane)


def fill(world: World, plane: int) -> None:
    _change(world, 1 << plane, lambda cells: np.full_like(cells, 255))


def invert(world: World, plane: int) -> None:
    _change(world, 1 << plane, np.invert)


def randomise(world: World, plane: int, density: float = 0.5, seed: int = 0) -> None:
    def noise(cells: Cells) -> Cells:
        height, width = cells.shape
        bits = random_bits(seed, world.generation, START_STREAMS + plane, range(height), width, density)
        return _moved(bits, 0, plane)

    _change(world, 1 << plane, noise)


def copy(world: World, source: int, target: int) -> None:
    _rearrange(world, 1 << target, lambda cells: _moved(cells, source, target))


def swap(world: World, one: int, other: int) -> None:
    _rearrange(world, 1 << one | 1 << other, lambda cells: _moved(cells, one, other) | _moved(cells, other, one))


def _moved(cells: Cells, source: int, target: int) -> Cells:
    return np.asarray((cells >> source & 1) << target, np.uint8)


def _rearrange(world: World, planes: int, new_cells: Callable[[Cells], Cells]) -> None:
    """For a change that depends on a cell's own state alone and leaves 0 as it is, which any mosaic can take."""
    if editing.is_vast(world, world.size) and not world.background:
        table = editing.BYTES & np.uint8(255 ^ planes) | new_cells(editing.BYTES)
        world.write_mosaic(world.mosaic().mapped(table))
    else:
        _change(world, planes, new_cells)


def _change(world: World, planes: int, new_cells: editing.Change) -> None:
    window = world.window
    editing.check_size(world, window.size, "change", "The drawing tools work on any part.")
    editing.change(world, window, planes, new_cells)
