"""A rule whose decision tree would be too big, as its list of transitions, of which the first that matches wins.

For each neighbour and state there is a row of bits: the transitions that allow that state there. A cell ANDs the rows
of its neighbours, and the lowest bit that is left is the winner. Rows are cut into blocks of one vector, and each of
the cell's own states has its own run of blocks, so most cells need only a few loads for each neighbour.

    block:  │ north: state 0, state 1, … │ north-east: state 0, … │ … │ the result of each of its 512 transitions │
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from operator import and_

import numpy as np
from numpy.typing import NDArray

from calab import memory
from calab.engine.decider import Decider, Read
from calab.engine.jit import Address, Function, Value

_BLOCK = 512
_ROW_BYTES = _BLOCK // 8
_STARTS_BYTES = 256 * 8
"""The lookups begin with where the first block of each state is."""


@dataclass(eq=False)
class Matcher(Decider):
    """A cell that no transition matches stays as it is."""

    places: Sequence[tuple[int, int]]
    """The cell itself comes last."""
    sets: NDArray[np.bool_]
    """Indexed [set, state]."""
    allowed: NDArray[np.int32]
    """For each transition, the set that it allows at each place."""
    results: NDArray[np.uint8]
    sorts: bool = False
    """Whether the neighbours' states are sorted first, lowest first, since the rule cares nothing for their places."""

    @property
    def states(self) -> int:
        return int(self.sets.shape[1])

    @property
    def _rows_bytes(self) -> int:
        return (len(self.places) - 1) * self.states * _ROW_BYTES

    @cached_property
    def lookups(self) -> NDArray[np.uint8]:
        block_bytes = self._rows_bytes + _BLOCK
        own_sets = self.allowed[:, -1]
        counts = np.bincount(own_sets, minlength=len(self.sets)) @ self.sets
        starts = _STARTS_BYTES + block_bytes * np.concatenate([[0], np.cumsum(counts // _BLOCK + 1)])
        memory.require(int(starts[-1]), "this table")
        unaligned = np.zeros(starts[-1] + _ROW_BYTES, np.uint8)
        lookups = unaligned[-unaligned.ctypes.data % _ROW_BYTES :][: starts[-1]]
        lookups[:_STARTS_BYTES].view(np.int64)[: self.states] = starts[:-1]
        for state in range(self.states):
            blocks = lookups[starts[state] : starts[state + 1]].reshape(-1, block_bytes)
            self._fill(blocks, np.flatnonzero(self.sets[own_sets, state]), state)
        return lookups

    def _fill(self, blocks: NDArray[np.uint8], chosen: NDArray[np.intp], state: int) -> None:
        """The room that is left after the chosen transitions is for one that matches anything, and changes nothing."""
        room = 0, len(blocks) * _BLOCK - len(chosen)
        members = np.vstack([self.sets, np.ones(self.states, bool)]).T.copy()
        size = self.states * _ROW_BYTES
        for place, sets in enumerate(self.allowed[chosen, :-1].T):
            bits = np.packbits(members.take(np.pad(sets, room, constant_values=-1), axis=1), axis=1, bitorder="little")
            rows = bits.reshape(self.states, len(blocks), _ROW_BYTES).swapaxes(0, 1)
            blocks[:, place * size : (place + 1) * size] = rows.reshape(len(blocks), size)
        blocks[:, self._rows_bytes :] = np.pad(self.results[chosen], room, constant_values=state).reshape(-1, _BLOCK)

    def describe(self) -> str:
        return f"{len(self.results):,} transitions"

    def emit(self, code: Function, lookups: Address, read: Read) -> list[Value]:
        cells = zip(*(read(*place) for place in self.places), strict=True)
        return [self._emit_cell(code, lookups, around, own) for *around, own in cells]

    def _emit_cell(self, code: Function, lookups: Address, around: list[Value], own: Value) -> Value:
        if self.sorts:
            for first, second in combinations(range(len(around)), 2):
                one, other = around[first], around[second]
                around[first], around[second] = one.at_most(other), one.at_least(other)
        rows = [lookups + (state + place * self.states) * _ROW_BYTES for place, state in enumerate(around)]
        block = code.variable((lookups + own * 8).load(64))
        words = code.scratch(_ROW_BYTES)
        used = code.variable(code.constant(0))

        def has_no_match() -> Value:
            matches = reduce(and_, ((row + block.get()).load(64, 8) for row in rows))
            words.store(matches)
            used.set(matches.nonzero().viewed(8).resized(64))
            return used.get().equals(0)

        with code.repeat(has_no_match):
            block.set(block.get() + self._rows_bytes + _BLOCK)
        word = used.get().trailing_zeros()
        winner = word * 64 + (words + word * 8).load(64).trailing_zeros()
        return (lookups + block.get() + self._rows_bytes + winner).load(8)
