"""The plain NumPy stepper: slow, obvious, and the definition of what every kernel must compute."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Automaton, Cells, planes_in
from calab.engine.neighbourhood import Coin, Parity, Pick, Source, Sum, Tap
from calab.engine.noise import COIN_STREAMS, random_bits


def step(automaton: Automaton, cells: Cells, seed: int = 0, generation: int = 0) -> Cells:
    """The cells of generation + 1."""
    living = with_noise(automaton, cells[:1] if automaton.scrolls else cells, seed, generation)
    successors = automaton.entries[indices(automaton, living, seed, generation)]
    return np.vstack([successors, living, cells[1:]])[: len(cells)] if automaton.scrolls else successors


def with_noise(
    automaton: Automaton, cells: Cells, seed: int, generation: int, rows: Sequence[int] = (), x: int = 0
) -> Cells:
    """The cells as the rule sees them, with this generation's bits in the noise planes.

    If they are only part of a world, `rows` says which, and `x` their first column.
    """
    noisy = cells & np.uint8(255 ^ automaton.noise)
    for plane in planes_in(automaton.noise):
        noisy |= random_bits(seed, generation, plane, rows or range(len(cells)), x + cells.shape[1])[:, x:] << plane
    return noisy


def indices(
    automaton: Automaton, cells: Cells, seed: int, generation: int, rows: Sequence[int] = ()
) -> NDArray[np.int32]:
    """Each cell's table index."""
    height, width = cells.shape
    rows = rows or range(height)
    across, down = automaton.neighbourhood.reach
    padded = np.pad(cells, ((down, down), (across, across)), "wrap" if automaton.wraps else "constant")

    def value(source: Source) -> Any:
        match source:
            case Tap(dx, dy):
                seen = padded[down + dy :, across + dx :][:height, :width]
                return (seen >> source.plane & source.mask).astype(np.int32)
            case Sum(taps):
                return sum(map(value, taps))
            case Parity(axis):
                return {"x": np.arange(width) % 2, "y": np.array(rows)[:, None] % 2, "t": generation % 2}[axis]
            case Coin(number):
                return random_bits(seed, generation, COIN_STREAMS + number, rows, width).astype(np.int32)
            case Pick(by, options):
                choice = sum(value(bit) << place for place, bit in enumerate(reversed(by)))
                return sum((choice == number) * value(option) for number, option in enumerate(options))

    index = np.zeros(cells.shape, np.int32)
    for field, shift in automaton.neighbourhood.layout:
        index += value(field.source) << shift
    return index
