"""What a square holds, in a few numbers. They are worked out when first asked for, and kept on the heap.

    leaf or node ──SUMMARY──▶ census │ bits │ left top right bottom │ the living │ the cells in each live plane …

`bits` is the OR of its cells. The box is the smallest around them, counted from the square's corner. Counts have 128
bits. The count of the living depends on which states are alive, so `census` says which list of them it was made for.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from calab.engine.automaton import planes_in
from calab.engine.jit import Address, Function, Value, Variable
from calab.engine.quadtree.leaves import Leaves, each_cell
from calab.engine.quadtree.records import SUMMARY, UNKNOWN, WORD, Heap
from calab.engine.quadtree.store import Store
from calab.preparation import preparing
from calab.space import Window

MOST_SIDE = 1 << 60
"""Machine code looks at no bigger square, so that its coordinates fit a word. Python divides those that are."""

CENSUS, BITS, BOX, COUNTS = 0, 8, 16, 48
"""Places in a summary."""
_COUNT_BYTES = 16


class Summary(NamedTuple):
    bits: int
    box: Window
    counts: list[int]
    """As `Stepper.counts` gives them."""

    @classmethod
    def at(cls, store: Store, place: int) -> "Summary":
        record = store.heap[place * WORD :][: _size(store.leaves)].tobytes()

        def number(start: int, nbytes: int) -> int:
            return int.from_bytes(record[start : start + nbytes], "little")

        counts = [0] * 9
        for order, column in enumerate([0, *(1 + plane for plane in planes_in(store.leaves.planes))]):
            counts[column] = number(COUNTS + order * _COUNT_BYTES, _COUNT_BYTES)
        box = Window.between(*(number(BOX + edge * WORD, WORD) for edge in range(4)))
        return cls(number(BITS, WORD), box, counts)


def _size(leaves: Leaves) -> int:
    return COUNTS + _COUNT_BYTES * (1 + leaves.planes.bit_count())


def box_in(summary: Address) -> list[Value]:
    """Left, top, right and bottom."""
    return [(summary + BOX + edge * WORD).load(64) for edge in range(4)]


class _Totals:
    """A summary in the making."""

    def __init__(self, code: Function, leaves: Leaves) -> None:
        self.bits = code.variable(code.constant(0))
        self.box = [code.variable(code.constant(edge)) for edge in (MOST_SIDE, MOST_SIDE, 0, 0)]
        self.counts = [code.variable(code.constant(0, bits=128)) for _ in range(1 + leaves.planes.bit_count())]

    def include(self, left: Value, top: Value, right: Value, bottom: Value) -> None:
        for variable, edge in zip(self.box[:2], (left, top), strict=True):
            variable.set(variable.get().at_most(edge))
        for variable, edge in zip(self.box[2:], (right, bottom), strict=True):
            variable.set(variable.get().at_least(edge))

    def store(self, summary: Address) -> None:
        (summary + BITS).store(self.bits.get())
        for edge, variable in enumerate(self.box):
            (summary + BOX + edge * WORD).store(variable.get())
        for order, variable in enumerate(self.counts):
            (summary + COUNTS + order * _COUNT_BYTES).store(variable.get())


@cache
@preparing()
def summariser(leaves: Leaves) -> Callable[..., int]:
    """summarise(heap, alive, square, side, census): the place of its summary, or else UNKNOWN. It is not empty."""
    code = Function(addresses=2, numbers=3)
    heap = Heap(code)
    square, side, census = code.numbers

    place = code.variable(heap.field(square, SUMMARY))
    with code.when(place.get().nonzero()), code.when((heap.record(place.get()) + CENSUS).load(64).equals(census)):
        code.give(place.get())
    with code.when(heap.must_stop()):
        code.give(UNKNOWN)

    totals = _Totals(code, leaves)
    with code.when(side.equals(leaves.side)):
        _emit_leaf(code, leaves, totals)
    with code.when(side > leaves.side):
        _emit_node(code, totals)

    with code.when(place.get().equals(0)):
        place.set(heap.allocate(_size(leaves)))
        heap.set_field(square, SUMMARY, place.get())
    totals.store(heap.record(place.get()))
    (heap.record(place.get()) + CENSUS).store(census)
    code.give(place.get())
    return code.compile()


def _emit_leaf(code: Function, leaves: Leaves, totals: _Totals) -> None:
    alive, leaf, side = code.addresses[1], Heap(code).contents(code.numbers[0]), leaves.side
    living, *in_planes = totals.counts
    with code.loop(0, side) as y:
        states = leaves.emit_row(code, leaf, y)
        occupied = states.nonzero().viewed(side)
        with code.when(occupied.nonzero()):
            right = code.constant(side) - occupied.leading_zeros().resized(64)
            totals.include(occupied.trailing_zeros().resized(64), y, right, y + 1)
            for plane, count in zip(planes_in(leaves.planes), in_planes, strict=True):
                # Not as a mask of lanes: LLVM 22 gathers sign bits from the wrong register, if that is past xmm15.
                in_plane = states.viewed(8 * side) & int.from_bytes([1 << plane] * side)
                _increase(count, in_plane.bit_count())
                totals.bits.set(totals.bits.get() | in_plane.nonzero().resized(64) << plane)
            if leaves.planes == 1:  # every cell is in state 1
                _increase(living, occupied.bit_count().resized(64) * (alive + 1).load(8).resized(64))
            else:
                with each_cell(code, states) as (_, state):
                    _increase(living, (alive + state.resized(64)).load(8))


def _emit_node(code: Function, totals: _Totals) -> None:
    heap = Heap(code)
    node, side, census = code.numbers
    half = side >> 1
    with code.loop(0, 4) as corner:
        child = heap.child(node, corner)
        with code.when(child.nonzero()):
            place = code.call(code, *code.addresses, child, half, census)
            with code.when(place.equals(UNKNOWN)):
                code.give(UNKNOWN)
            summary = heap.record(place)
            x, y = (corner & 1) * half, (corner >> 1) * half
            left, top, right, bottom = box_in(summary)
            totals.include(left + x, top + y, right + x, bottom + y)
            totals.bits.set(totals.bits.get() | (summary + BITS).load(64))
            for order, count in enumerate(totals.counts):
                _increase(count, (summary + COUNTS + order * _COUNT_BYTES).load(128))


def _increase(count: Variable, amount: Value) -> None:
    count.set(count.get() + amount.resized(128))
