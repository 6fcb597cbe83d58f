"""The base case: from a block of four leaves, the leaf at its centre some generations later.

┌───────┬───────┐      What is unknown beyond the block creeps in by the rule's reach with each generation.
│   ┌───┼───┐   │      So the centre is right for as many generations as that takes to cross half a leaf.
├───┼───┼───┼───┤
│   └───┼───┘   │      Blocks begin at even coordinates, so a cell's parity in one is its parity on the plane.
└───────┴───────┘
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.jit import Address, Function, Value
from calab.engine.quadtree.leaves import Leaves


class Phase(NamedTuple):
    """All that a step must know of when it is taken. Each is one bit."""

    odd: int
    """Whether it begins at an odd generation, if the rule can tell."""
    background_before: int
    background_after: int

    @property
    def code(self) -> int:
        return sum(bit << place for place, bit in enumerate(self))


class Block(NamedTuple):
    """What the code of a base case has to hand."""

    code: Function
    corners: Sequence[Address]
    """The contents of the four leaves."""
    centre: Address
    """Where to put the answer."""
    generations: Value
    phase: Value
    """A `Phase.code`."""
    lookups: Address

    def odd_after(self, passed: Value | int) -> Value:
        return (self.phase + passed) & 1

    @property
    def background_before(self) -> Value:
        return self.phase >> 1 & 1

    @property
    def background_after(self) -> Value:
        return self.phase >> 2 & 1


class Base(ABC):
    lookups: NDArray[np.generic] = np.zeros(1, np.uint8)
    """Whatever its code looks up."""

    def __init__(self, leaves: Leaves, reach: int) -> None:
        self.leaves = leaves
        self.reach = reach
        self.generations = leaves.side // least_side(reach) * 2
        """The most that it can take. A power of two, and even, so that it ends in the phase in which it began."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def emit(self, block: Block) -> None: ...


def least_side(reach: int) -> int:
    """Of leaves that allow two generations."""
    return 4 << (reach - 1).bit_length()
