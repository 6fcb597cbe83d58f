"""The memory that squares live in (see `records`): its growth, and its cap."""

import struct
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab import memory
from calab.engine.jit import Function, compile_together
from calab.engine.quadtree.leaves import Contents, Leaves
from calab.engine.quadtree.records import CONTENTS, NODE_BYTES, UNKNOWN, WORD, Finders, Header, Heap
from calab.errors import CalabError
from calab.interrupts import Stop, stopping
from calab.preparation import preparing

Numbers = NDArray[np.uint32]
"""Of squares in a store."""

MOST_BYTES = 1 << 32
"""The cap, where memory is plentiful."""
LEAST_BYTES = 1 << 20
SLICE_FUEL = 50_000
"""Machine code comes back after this much, which is some tens of milliseconds."""

LIMIT_BYTES = 1 << 34
"""No cap can be higher, as a square's number has 32 bits."""
_SPARE_NODES, _SPARE_LEAVES = 4096, 64
"""What may yet be made between two looks at the room: a dozen nodes at each height, and a few leaves."""
_LEAST_FUEL = 1024
"""Enough to go down to where the last slice stopped, and get something done."""
_FIRST_SLOTS = 1 << 14
_SMALL_SLOTS = 1 << 22
"""A table grows fourfold up to this size, and then twofold."""
_SLOTS_AT_A_TIME = 1 << 22
_HEADER_BYTES = 64
_CHILDREN = struct.Struct("4I")


class Full(Exception):
    """A store has reached its cap."""


def usual_cap() -> int:
    """Up to half of the memory that may be used now, so that a collection has room to work in."""
    cap = MOST_BYTES
    while cap > LEAST_BYTES and not _fits(2 * cap):
        cap //= 2
    return cap


def _fits(nbytes: int) -> bool:
    try:
        memory.require(nbytes, "the quadtree")
        np.empty(nbytes, np.uint8)  # never touched, so it costs nothing; but a cluster may limit addresses too
    except (CalabError, MemoryError):
        return False
    return True


class Store:
    """It only ever gains squares. To collect is to copy those that are still wanted into another."""

    def __init__(self, leaves: Leaves, cap: int) -> None:
        self.leaves = leaves
        self.cap = cap
        self._code = _compiled(leaves.nbytes)
        self._leaf_words = (CONTENTS + leaves.nbytes) // WORD
        self._slice_fuel = max(_LEAST_FUEL, SLICE_FUEL * 256 // max(256, leaves.nbytes))
        spare = _SPARE_NODES * (CONTENTS + NODE_BYTES) + _SPARE_LEAVES * self._leaf_words * WORD
        # The system gives memory only as it is touched. So the heap can have its full size at once, and never move.
        block = np.empty(_HEADER_BYTES + self.cap + spare, np.uint8)
        block[: _HEADER_BYTES + self._leaf_words * WORD + NODE_BYTES] = 0
        self.header = block[:_HEADER_BYTES].data.cast("q")
        self.heap = block[_HEADER_BYTES:]
        self.address = self.heap.ctypes.data
        # Views whose rows overlap: one begins at every word, so that a square's number is its index.
        words = len(self.heap) // WORD - self._leaf_words
        self._children = np.ndarray((words, 4), np.uint32, self.heap, CONTENTS, (WORD, 4))
        self._contents = np.ndarray((words, leaves.nbytes), np.uint8, self.heap, CONTENTS, (WORD, 1))
        self.header[Header.USED] = self._leaf_words + NODE_BYTES // WORD
        self._slots = np.zeros(0, np.uint64)
        self._resize_table(_FIRST_SLOTS)

    @property
    def nbytes(self) -> int:
        return self.header[Header.USED] * WORD + self._slots.nbytes

    def children(self, node: int) -> tuple[int, ...]:
        return _CHILDREN.unpack_from(self.heap.data, node * WORD + CONTENTS)

    def children_of(self, nodes: Numbers) -> Numbers:
        """With one more axis, for the four corners."""
        return self._children[nodes]

    def contents_of(self, leaves: Numbers) -> Contents:
        return self._contents[leaves]

    def node(self, nw: int, ne: int, sw: int, se: int) -> int:
        self.make_room(1, CONTENTS + NODE_BYTES)
        return self._code.node(self.address, nw, ne, sw, se)

    def nodes(self, children: Numbers) -> Numbers:
        """The node for each row of four children."""
        return self._find_each(self._code.nodes, children.astype(np.uint32), NODE_BYTES)

    def leaves_with(self, contents: Contents) -> Numbers:
        return self._find_each(self._code.leaves, contents, self.leaves.nbytes)

    def attempt(self, work: Callable[..., int], *arguments: int | bytes) -> int | None:
        """A slice of some work in machine code, whose first argument is the heap. None if there is more to do."""
        self.make_room(_LEAST_FUEL, CONTENTS + NODE_BYTES)
        self.header[Header.MOST_USED] = (self.cap - self._slots.nbytes) // WORD
        self.header[Header.FUEL] = min(self._free_slots, self._slice_fuel)
        answer = work(self.address, *arguments)
        return None if answer == UNKNOWN else answer

    def finish(self, work: Callable[..., int], *arguments: int | bytes) -> int:
        while (answer := self.attempt(work, *arguments)) is None:
            pass
        return answer

    def make_room(self, records: int, nbytes: int) -> None:
        """For so many records, of that size each. Raises `Full` if there is none."""
        if self.nbytes + records * nbytes > self.cap:
            raise Full
        while self._free_slots < records:
            slots = len(self._slots) * (4 if len(self._slots) < min(_SMALL_SLOTS, self.cap // 256) else 2)
            within_cap = self.nbytes + slots * WORD + records * nbytes <= self.cap
            if not (within_cap and _fits(self.nbytes + slots * WORD)):  # others may have taken memory meanwhile
                raise Full
            self._resize_table(slots)

    @property
    def _free_slots(self) -> int:
        """A table is kept about half empty, so that searches are short."""
        return len(self._slots) // 2 - self.header[Header.RECORDS]

    def _find_each(self, find: Callable[..., None], rows: NDArray[np.generic], nbytes: int) -> Numbers:
        numbers = np.empty(len(rows), np.uint32)
        # Room is made as if all were new, so a batch must be a small part of the cap.
        at_a_time = min(SLICE_FUEL, 1 + self.cap // 64 // (CONTENTS + nbytes))
        for first in range(0, len(rows), at_a_time):
            some = np.ascontiguousarray(rows[first : first + at_a_time])
            self.make_room(len(some), CONTENTS + nbytes)
            find(self.address, some.ctypes.data, numbers[first:].ctypes.data, len(some))
        return numbers

    def _resize_table(self, size: int) -> None:
        """An interrupt leaves the old table in place."""
        slots = np.zeros(size, np.uint64)
        header = np.zeros(_HEADER_BYTES // WORD, np.int64)
        header[Header.SLOTS] = slots.ctypes.data
        header[Header.SLOT_SHIFT] = 65 - size.bit_length()
        for first in range(0, len(self._slots), _SLOTS_AT_A_TIME):
            some = self._slots[first : first + _SLOTS_AT_A_TIME]
            self._code.move_slots(header.ctypes.data + header.nbytes, some.ctypes.data, len(some))
        with stopping(Stop.AFTERWARDS):
            self._slots = slots
            for word in (Header.SLOTS, Header.SLOT_SHIFT):
                self.header[word] = int(header[word])


class _Code(NamedTuple):
    node: Callable[..., int]
    """node(heap, nw, ne, sw, se)"""
    nodes: Callable[..., None]
    """nodes(heap, rows of children, their numbers, how many)"""
    leaves: Callable[..., None]
    """leaves(heap, rows of contents, their numbers, how many)"""
    move_slots: Callable[..., None]
    """move_slots(heap, the slots of an older table, how many)"""


@cache
@preparing()
def _compiled(leaf_bytes: int) -> _Code:
    finders = Finders(leaf_bytes)

    node = finders.beside(addresses=1, numbers=4)
    node.give(*finders.nodes(node, [node.numbers]))

    nodes = finders.beside(addresses=3, numbers=1)
    heap, rows, numbers = nodes.addresses
    with nodes.loop(0, nodes.numbers[0]) as row:
        children = [(rows + row * NODE_BYTES + 4 * corner).load(32).resized(64) for corner in range(4)]
        (numbers + row * 4).store(nodes.call(node, heap, *children).resized(32))

    leaves = finders.beside(addresses=3, numbers=1)
    heap, rows, numbers = leaves.addresses
    with leaves.loop(0, leaves.numbers[0]) as row:
        (numbers + row * 4).store(leaves.call(finders.leaf, heap, rows + row * leaf_bytes).resized(32))

    move_slots = finders.beside(addresses=2, numbers=1)
    _write_move_slots(move_slots)
    return _Code(*compile_together(node, nodes, leaves, move_slots))


def _write_move_slots(code: Function) -> None:
    """Slots lie nearly in the order of their hashes, so both tables are swept once from end to end."""
    heap, older = Heap(code), code.addresses[1]
    with code.loop(0, code.numbers[0]) as old_place:
        entry = (older + old_place * WORD).load(64)
        with code.when(entry.nonzero()):
            place = code.variable(heap.first_place(entry))
            with code.repeat(lambda: heap.slot(place.get()).load(64).nonzero()):
                place.set(heap.next_place(place.get()))
            heap.slot(place.get()).store(entry)
