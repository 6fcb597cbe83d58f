"""Counter-based randomness: a bit is a hash of seed, generation, stream and position, and of nothing else.

So noise is the same for any kernel, thread count or slicing of steps, and stepping back needs no record of it.
`key` and `word` use only operators: they serve NumPy's uint64 arrays, numba and the JIT's values alike.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.engine.lotteries import DIGITS

Seeds = int | NDArray[np.uint64]
"""With several, whatever is drawn gets a first axis for them."""

# Streams 0–7 are the noise planes.
START_STREAMS = 8
"""Plus a plane's number: that plane's random start."""
COIN_STREAMS = 16
"""Plus a coin's number."""
SOUP_STREAM = 24
"""A soup of a chosen density."""
TICKET_STREAM = 32
"""The tickets for a table's lotteries."""
CHANCE_STREAMS = 1 << 16
"""Plus 0 to 3: the draws of an evaluator written per cell."""

# NumPy's own scalars, because numba would take a plain int as signed and then compute in floating point.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)
_ONE = np.uint64(1)


def splitmix(state: Any, counter: Any) -> Any:
    """Output number `counter` of the SplitMix64 generator (Steele, Lea and Flood) that starts at `state`."""
    z = state + counter * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * _MIX_1
    z = (z ^ (z >> np.uint64(27))) * _MIX_2
    return z ^ (z >> np.uint64(31))


def skipped(state: Any, count: Any) -> Any:
    """The state of the same generator, `count` outputs later."""
    return state + count * _GOLDEN


def key(seed: Any, generation: Any, stream: int) -> Any:
    """What all of a stream's words share in one generation."""
    zero = generation ^ generation  # in the generation's own type: a lone NumPy scalar would warn when it wraps
    return splitmix(splitmix(seed, generation + _ONE), zero + np.uint64(stream + 1))


def keys(seed: Seeds, generation: int, stream: int) -> NDArray[np.uint64]:
    """The `key` of one seed or of each, with two more axes to meet rows and columns."""
    with np.errstate(over="ignore"):  # lone scalars warn when they wrap, but are far quicker than arrays of one
        return np.asarray(key(np.uint64(seed), np.uint64(generation), stream))[..., None, None]


def word(key: Any, y: Any, column: Any) -> Any:
    """The bits of cells 64·column to 64·column + 63 of row y, lowest bit first."""
    return splitmix(key, column + (y << np.uint64(32)))


def row_key(key: Any, y: Any) -> Any:
    """The key whose row 0 is this one's row y."""
    return skipped(key, y << np.uint64(32))


def ticket_source(key: Any, y: Any, column: Any) -> Any:
    """The generator for the tickets of the same 64 cells as `word`. Its output n holds digit n of each of them.

    Digit 0 is the most significant. So a kernel can draw just as many as it needs to tell the outcomes.
    """
    return row_key(skipped(key, column << np.uint64(6)), y)


def tickets(seed: int, generation: int, rows: Sequence[int], columns: Sequence[int]) -> NDArray[np.uint64]:
    """The whole ticket of each cell in some rows and columns."""
    stream_key = keys(seed, generation, TICKET_STREAM)
    x = np.array(columns, np.uint64)
    word_columns, place = np.unique(x // 64, return_inverse=True)
    sources = ticket_source(stream_key, np.array(rows, np.uint64)[:, None], word_columns)
    found = np.zeros((len(rows), len(columns)), np.uint64)
    for digit in np.arange(DIGITS, dtype=np.uint64)[:, None]:
        found = 2 * found + (splitmix(sources, digit)[:, place] >> x % 64 & 1)
    return found


def uniform(key: Any, x: Any, y: Any) -> Any:
    """One cell's number from 0 up to, but not including, 1."""
    return (word(key, np.uint64(y), np.uint64(x)) >> np.uint64(11)) * 2.0**-53


def random_bits(
    seed: Seeds, generation: int, stream: int, rows: Sequence[int], width: int, density: float = 0.5
) -> Cells:
    """Zeros and ones for some rows of a world, each 1 with the chance `density` (to the nearest 2⁻¹⁶)."""
    stream_key = keys(seed, generation, stream)
    y = np.array(rows, np.uint64)[:, None]

    def words(cells_per_word: int) -> NDArray[np.uint64]:
        columns = np.arange(-(-width // cells_per_word), dtype=np.uint64)
        return np.asarray(word(stream_key, y, columns), "<u8")

    if density == 0.5:
        return np.unpackbits(words(cells_per_word=64).view(np.uint8), axis=-1, count=width, bitorder="little")
    draws = words(cells_per_word=4).view("<u2")[..., :width]
    return np.array(draws < round(density * 65536), np.uint8)
