"""A neighbourhood is data: the fields that make up a cell's table index.

World type 1, for example, most significant bit first:

     15            8   7    6   5    4    3   2    1   0
    [   oldstate    ][nw ][ n ][ne ][sw ][ s ][se ][ w ][ e ]
      Tap(bits=8)     Tap(-1, -1) ...                Tap(1, 0)

The rule function's arguments, the reference stepper and both kernels all derive from this description.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Tap:
    """`bits` planes, from `plane` up, of the cell `dx` to the east and `dy` to the south."""

    dx: int = 0
    dy: int = 0
    bits: int = 1
    plane: int = 0

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1


@dataclass(frozen=True)
class Sum:
    """The total of several taps."""

    taps: tuple[Tap, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "taps", tuple(self.taps))  # users write lists, and kernels are cached by hash

    @property
    def bits(self) -> int:
        return sum(tap.mask for tap in self.taps).bit_length()


@dataclass(frozen=True)
class Parity:
    """Whether the cell's column ("x"), its row ("y") or the generation ("t") is odd.

    With several axes, whether their sum is: "xy" is a chessboard, and "xyt" one whose colours swap each generation.
    """

    axis: str
    """One or more letters. The field's name is part of the marks in old checkpoints, so it stays."""
    bits = 1

    @property
    def terms(self) -> tuple[Parity, ...]:
        """The parities of one axis each whose exclusive or this is."""
        return tuple(map(Parity, self.axis))


@dataclass(frozen=True)
class Coin:
    """A fresh random bit for each cell and generation. Coins with different numbers (0 to 7) are independent."""

    number: int = 0
    bits = 1


@dataclass(frozen=True)
class Pick:
    """One of 2ⁿ `options`, numbered by the n one-bit sources in `by`, most significant first."""

    by: tuple[Source, ...]
    options: tuple[Source, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "by", tuple(self.by))
        object.__setattr__(self, "options", tuple(self.options))

    @property
    def bits(self) -> int:
        return max(option.bits for option in self.options)


Source = Tap | Sum | Parity | Coin | Pick


@dataclass(frozen=True)
class Field:
    """A named part of the index. `width` pads it with zeros beyond what its source needs."""

    name: str
    source: Source
    width: int = 0

    @property
    def bits(self) -> int:
        return max(self.width, self.source.bits)


@dataclass(frozen=True)
class Neighbourhood:
    """The fields of the index, most significant first."""

    fields: tuple[Field, ...]

    def __hash__(self) -> int:
        """Each new world looks up its kernel by this several times, and hashing every field is slow."""
        return hash((self.bits, self.reach))

    @cached_property
    def bits(self) -> int:
        return sum(field.bits for field in self.fields)

    @cached_property
    def layout(self) -> tuple[tuple[Field, int], ...]:
        """Each field with the place of its lowest bit in the index."""
        return tuple((field, sum(later.bits for later in self.fields[i + 1 :])) for i, field in enumerate(self.fields))

    @cached_property
    def leaves(self) -> tuple[Tap | Parity | Coin, ...]:
        """Everything that the index reads. Each parity among them has one axis."""
        return tuple(leaf for field in self.fields for leaf in _leaves(field.source))

    @property
    def has_coins(self) -> bool:
        return any(isinstance(leaf, Coin) for leaf in self.leaves)

    @property
    def sees_time(self) -> bool:
        """Whether odd and even generations differ."""
        return Parity("t") in self.leaves

    @cached_property
    def reach(self) -> tuple[int, int]:
        """How many columns and rows away a cell can see."""
        taps = [Tap(), *(leaf for leaf in self.leaves if isinstance(leaf, Tap))]
        return max(abs(tap.dx) for tap in taps), max(abs(tap.dy) for tap in taps)

    def possible_bits(self, planes: int) -> int:
        """A mask of the index bits that can be 1 while cells use only the planes in the mask `planes`."""
        return sum(_possible_bits(field.source, planes) << shift for field, shift in self.layout)


def occurring(neighbourhood: Neighbourhood) -> NDArray[np.bool_]:
    """For each index, whether any cells give it. A sum of eight bits is never 9, nor less than a tap among them."""
    weights: Counter[object] = Counter()  # what each bit that is read adds to the index
    flips = dict.fromkeys("xyt", 0)  # the bits of the index that each axis inverts by being odd
    found = np.zeros(1 << neighbourhood.bits, bool)
    found[0] = True

    def add_any_of(amounts: Iterable[int]) -> None:
        before = found.copy()
        for amount in filter(None, amounts):
            found[amount:] |= before[:-amount]

    for field, shift in neighbourhood.layout:
        match field.source:
            case Pick():  # taken as free of the other fields, which can only let more through
                add_any_of(value << shift for value in range(_greatest(field.source) + 1))
            case Tap() | Sum():
                for tap in field.source.taps if isinstance(field.source, Sum) else [field.source]:
                    weights.update({(tap.dx, tap.dy, tap.plane + bit): 1 << bit + shift for bit in range(tap.bits)})
            case Parity(axes):
                for axis in axes:
                    flips[axis] ^= 1 << shift
            case _:
                weights[field.source] += 1 << shift
    x, y, t = flips.values()
    add_any_of({x, y, t, x ^ y, x ^ t, y ^ t, x ^ y ^ t})
    for weight in weights.values():
        add_any_of([weight])
    return found


def _greatest(source: Source) -> int:
    match source:
        case Sum(taps):
            return sum(tap.mask for tap in taps)
        case Pick(_, options):
            return max(map(_greatest, options))
        case _:
            return (1 << source.bits) - 1


def _leaves(source: Source) -> Iterator[Tap | Parity | Coin]:
    match source:
        case Sum(taps):
            yield from taps
        case Pick(by, options):
            for part in by + options:
                yield from _leaves(part)
        case Parity():
            yield from source.terms
        case _:
            yield source


def _possible_bits(source: Source, planes: int) -> int:
    match source:
        case Tap():
            return planes >> source.plane & source.mask
        case Sum(taps):
            return (1 << sum(_possible_bits(tap, planes) for tap in taps).bit_length()) - 1
        case Pick(_, options):
            return (1 << max(_possible_bits(option, planes) for option in options).bit_length()) - 1
        case _:
            return 1
