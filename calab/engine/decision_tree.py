"""A rule of many states, as one lookup for each cell that it sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from calab.engine.decider import Decider, Read
from calab.engine.jit import Address, Function, Value


@dataclass(eq=False)
class DecisionTree(Decider):
    places: Sequence[tuple[int, int]]
    levels: Sequence[NDArray[np.int32]]
    """levels[i][node, state at places[i]] is a node of the next level or, in the last, the new state."""

    @property
    def states(self) -> int:
        return int(self.levels[0].shape[1])

    @cached_property
    def lookups(self) -> NDArray[np.uint32]:
        """All levels in one array, in which a node is the place where its entries begin."""
        starts = np.cumsum([level.size for level in self.levels])
        inner = [level * self.states + start for level, start in zip(self.levels[:-1], starts, strict=False)]
        return np.concatenate([level.ravel() for level in (*inner, self.levels[-1])]).astype(np.uint32)

    def describe(self) -> str:
        return "decision tree"

    def emit(self, code: Function, lookups: Address, read: Read) -> list[Value]:
        """The cells go down the tree together, so that their loads do not wait for each other."""
        nodes: list[Value] = []
        for place in self.places:
            states = read(*place)
            entries = [node + state for node, state in zip(nodes, states, strict=True)] if nodes else states
            nodes = [(lookups + entry * 4).load(32).resized(64) for entry in entries]
        return [node.resized(8) for node in nodes]
