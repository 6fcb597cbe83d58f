"""The plain NumPy stepper: slow, obvious, and the definition of what every kernel must compute."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Automaton, Cells, planes_in
from calab.engine.neighbourhood import Coin, Parity, Pick, Source, Sum, Tap
from calab.engine.noise import COIN_STREAMS, random_bits, tickets
from calab.space import Space


def step(automaton: Automaton, space: Space, cells: Cells, seed: int = 0, generation: int = 0) -> Cells:
    """The cells of generation + 1, in a bounded space."""
    living = with_noise(automaton, cells[:1] if space.history else cells, seed, generation)
    padded = space.padded(living, *automaton.neighbourhood.reach, generation)
    following = successors(automaton, indices(automaton, padded, seed, generation), seed, generation)
    if space.history:
        return np.vstack([following, living, cells[1:]])[: len(cells)]
    return following


def successors(
    automaton: Automaton, index: NDArray[np.int32], seed: int, generation: int, corner: tuple[int, int] = (0, 0)
) -> Cells:
    """The next state of each cell from `corner`, given its table index."""
    if not automaton.lotteries:
        return automaton.entries[index]
    height, width = index.shape
    left, top = corner
    return automaton.lotteries.drawn(
        index, tickets(seed, generation, range(top, top + height), range(left, left + width))
    )


def with_noise(
    automaton: Automaton, cells: Cells, seed: int, generation: int, rows: Sequence[int] = (), x: int = 0
) -> Cells:
    """The cells as the rule sees them, with this generation's bits in the noise planes.

    If they are only part of a world, `rows` says which, and `x` their first column.
    """
    height, width = cells.shape
    noisy = cells & np.uint8(255 ^ automaton.noise)
    for plane in planes_in(automaton.noise):
        bits = random_bits(seed, generation, plane, rows or range(height), x + width)
        noisy |= bits[:, x:] << plane
    return noisy


def indices(
    automaton: Automaton, padded: Cells, seed: int, generation: int, corner: tuple[int, int] = (0, 0)
) -> NDArray[np.int32]:
    """The table index of each cell from `corner`. `padded` holds them with a border of all that they can see."""
    across, down = automaton.neighbourhood.reach
    height, width = padded.shape[0] - 2 * down, padded.shape[1] - 2 * across
    left, top = corner
    columns = range(left, left + width)
    rows = range(top, top + height)

    def value(source: Source) -> Any:
        match source:
            case Tap(dx, dy):
                seen = padded[down + dy :, across + dx :][:height, :width]
                return (seen >> source.plane & source.mask).astype(np.int32)
            case Sum(taps):
                return sum(map(value, taps))
            case Parity("x"):
                return np.array([x % 2 for x in columns])
            case Parity("y"):
                return np.array([[y % 2] for y in rows])
            case Parity("t"):
                return generation % 2
            case Parity():
                return sum(map(value, source.terms)) % 2
            case Coin(number):
                return random_bits(seed, generation, COIN_STREAMS + number, rows, columns.stop)[:, left:].astype(
                    np.int32
                )
            case Pick(by, options):
                choice = sum(value(bit) << place for place, bit in enumerate(reversed(by)))
                return sum((choice == number) * value(option) for number, option in enumerate(options))

    index = np.zeros((height, width), np.int32)
    for field, shift in automaton.neighbourhood.layout:
        index += value(field.source) << shift
    return index
