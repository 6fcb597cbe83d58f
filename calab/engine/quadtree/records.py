"""How squares lie in memory, and the machine code that finds one by its contents, or else adds it.

Records lie one after another on a heap, in the order in which they were made, and never move or change their
contents. A square is known by its number: where its record begins, in words of 8 bytes.

    header │ record 0: all zeros │ future summary │ nw ne sw se │ future summary │ a leaf's cells … │ …
           ↑ the heap's address    └───────── a node ───────────┘ └──────────── a leaf ────────────┘

Record 0 is the empty square of every size, and its future is itself. Any other node has a child that is not empty, so
it has one height only.

A table with open addressing leads from contents to numbers. A slot holds half of a hash beside the number, so a search
seldom looks at a wrong record, and the table can grow without looking at any.

    slot:  63 … top bits: its first slot to try … 33 │ 32: is it a leaf? │ 31 … the square's number … 0
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from calab.engine.jit import Address, Function, Value

WORD = 8
FUTURE, SUMMARY, CONTENTS = 0, 4, 8
"""Places in a record."""
NODE_BYTES = 16
UNKNOWN = 0xFFFFFFFF
"""In place of a number: a future not yet worked out, or the answer of code that had to stop."""

_LEAF_MARK = 1 << 32
_PIECE_WORDS = 16
"""A leaf is hashed and compared in vectors of up to this many words."""
_ODD_NUMBERS = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


class Header(IntEnum):
    """The words just before record 0, by their places counted back from it."""

    SLOTS = -1
    """The table's address."""
    SLOT_SHIFT = -2
    """Takes a hash to its first slot."""
    USED = -3
    """Words of the heap."""
    MOST_USED = -4
    RECORDS = -5
    """In the table."""
    FUEL = -6
    """Goes down with each record made, and each square worked on. See `Heap.must_stop`."""
    LOOKUPS = -7
    """The address of whatever the base case looks up."""


class Heap:
    """The heap, as seen by a function whose first address it is."""

    def __init__(self, code: Function) -> None:
        self._code = code
        self.start = code.addresses[0]

    def header(self, word: Header) -> Address:
        return self.start + word * WORD

    def get(self, word: Header) -> Value:
        return self.header(word).load(64)

    def add(self, word: Header, amount: int) -> Value:
        """Returns what it was before."""
        before = self.get(word)
        self.header(word).store(before + amount)
        return before

    def record(self, square: Value) -> Address:
        return self.start + square * WORD

    def contents(self, square: Value) -> Address:
        return self.record(square) + CONTENTS

    def field(self, square: Value, place: int) -> Value:
        return (self.record(square) + place).load(32).resized(64)

    def set_field(self, square: Value, place: int, number: Value) -> None:
        (self.record(square) + place).store(number.resized(32))

    def child(self, node: Value, corner: Value | int) -> Value:
        return (self.contents(node) + corner * 4).load(32).resized(64)

    def children(self, node: Value) -> list[Value]:
        return [self.child(node, corner) for corner in range(4)]

    def allocate(self, nbytes: int) -> Value:
        return self.add(Header.USED, nbytes // WORD)

    def slot(self, place: Value) -> Address:
        return self.header(Header.SLOTS).load_address() + place * WORD

    def first_place(self, hashed: Value) -> Value:
        return hashed >> self.get(Header.SLOT_SHIFT)

    def next_place(self, place: Value) -> Value:
        return (place + 1) & self.first_place(self._code.constant(-1))

    def must_stop(self) -> Value:
        """Whether to go back to Python, for room or to see Ctrl-C. What has been worked out is remembered, so that
        the same call, made again, soon stands where this one stopped."""
        out_of_fuel = self.add(Header.FUEL, -1) < 0
        return out_of_fuel | (self.get(Header.USED) > self.get(Header.MOST_USED))


class Finders:
    """The functions that find squares, for leaves of one size. Others are made `beside` them."""

    def __init__(self, leaf_bytes: int) -> None:
        self._leaf_bytes = leaf_bytes
        self.node = Function(addresses=1, numbers=3)
        """node(heap, north, south, hash). Each half is two numbers in a word."""
        self._write_node()

    def beside(self, addresses: int, numbers: int) -> Function:
        return Function(addresses, numbers, beside=self.node)

    def nodes(self, code: Function, quartets: Sequence[Sequence[Value]]) -> list[Value]:
        """The node for each four children. Their slots are all sent for first, so that the waits overlap."""
        heap = Heap(code)
        keys = []
        for nw, ne, sw, se in quartets:
            north, south = nw | ne << 32, sw | se << 32
            hashed = _mixed(north * _ODD_NUMBERS[0] + south * _ODD_NUMBERS[1]) & ~_LEAF_MARK
            heap.slot(heap.first_place(hashed)).prefetch()
            keys.append((north, south, hashed))
        return [code.call(self.node, heap.start, *key) for key in keys]

    @cached_property
    def leaf(self) -> Function:
        """leaf(heap, contents)."""
        code = self.beside(addresses=2, numbers=0)
        wanted = code.addresses[1]
        lanes = int(np.gcd(self._leaf_bytes // WORD, _PIECE_WORDS))
        zeros = code.constant([0] * lanes)

        def any_bit(piece_at: Callable[[Value], Value]) -> Value:
            bits = code.variable(zeros)
            with code.loop(0, self._leaf_bytes, lanes * WORD) as place:
                bits.set(bits.get() | piece_at(place))
            return bits.get().nonzero().viewed(lanes).nonzero()

        def differs(contents: Address) -> Value:
            return any_bit(lambda place: (wanted + place).load(64, lanes) ^ (contents + place).load(64, lanes))

        with code.when(~any_bit(lambda place: (wanted + place).load(64, lanes))):
            code.give(0)

        # Each lane has a multiplier of its own, so that a shape hashes differently in each row.
        multipliers = code.constant([pow(_ODD_NUMBERS[0], lane + 1, 1 << 64) for lane in range(lanes)])
        sums = code.variable(zeros)
        with code.loop(0, self._leaf_bytes, lanes * WORD) as place:
            words = sums.get() + (wanted + place).load(64, lanes)
            sums.set((words ^ words >> 29) * multipliers)
        hashed = _mixed(sums.get().total()) | _LEAF_MARK
        _find(code, hashed, self._leaf_bytes, differs, lambda contents: contents.copy_from(wanted, self._leaf_bytes))
        return code

    def _write_node(self) -> None:
        code = self.node
        north, south, hashed = code.numbers

        def differs(contents: Address) -> Value:
            return (contents.load(64) ^ north | (contents + WORD).load(64) ^ south).nonzero()

        def fill(contents: Address) -> None:
            contents.store(north)
            (contents + WORD).store(south)

        with code.when((north | south).equals(0)):
            code.give(0)
        _find(code, hashed, NODE_BYTES, differs, fill)


def _mixed(word: Value) -> Value:
    """A word whose high bits depend on all of this one's."""
    return (word ^ word >> 32) * _ODD_NUMBERS[2]


def _find(
    code: Function, hashed: Value, nbytes: int, differs: Callable[[Address], Value], fill: Callable[[Address], None]
) -> None:
    """Ends a function: gives the number of the record with certain contents, which is made if there is none."""
    heap = Heap(code)
    place = code.variable(heap.first_place(hashed))
    with code.repeat(lambda: heap.slot(place.get()).load(64).nonzero()):
        entry = heap.slot(place.get()).load(64)
        with code.when(((entry ^ hashed) >> 32).equals(0)):
            square = entry & UNKNOWN
            with code.when(~differs(heap.contents(square))):
                code.give(square)
        place.set(heap.next_place(place.get()))

    square = heap.allocate(CONTENTS + nbytes)
    heap.slot(place.get()).store(hashed & ~UNKNOWN | square)
    heap.add(Header.RECORDS, 1)
    heap.add(Header.FUEL, -1)
    heap.record(square).store(code.constant(UNKNOWN))  # no future yet, and no summary
    fill(heap.contents(square))
    code.give(square)
