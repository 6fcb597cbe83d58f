"""The recursion that finds a node's future: the square at its centre, of half its side, some generations later.

A node's sixteen grandchildren make nine overlapping squares of half its side. Their futures tile the middle, and make
four overlapping squares in turn, whose futures tile the centre.

    ┌──┬──┬──┬──┐
    ├──┼──┼──┼──┤       ┌──┬──┬──┐
    ├──┼──┼──┼──┤  ──▶  ├──┼──┼──┤  ──▶  ┌──┬──┐
    ├──┼──┼──┼──┤       ├──┼──┼──┤       ├──┼──┤
    └──┴──┴──┴──┘       └──┴──┴──┘       └──┴──┘

A *leap* lets time pass at both arrows, so it goes twice as far with each height, and the answer is kept in the node.
A *stride* is any shorter power of two. It lets time pass at the second arrow only. Its answer is kept in a record of
its own, which looks like a node whose children are the real node and the question asked of it. So steps of different
lengths never undo each other's work.
"""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from calab.engine.jit import Function, Value
from calab.engine.quadtree.bases import Base, Block
from calab.engine.quadtree.records import FUTURE, UNKNOWN, Finders, Header, Heap
from calab.preparation import preparing

Quartet = Sequence[Value]
"""Four squares that make a bigger one: nw, ne, sw, se."""


_compiled: WeakKeyDictionary[Base, Callable[..., int]] = WeakKeyDictionary()


def strider(base: Base) -> Callable[..., int]:
    """future(heap, lookups, node, height, phase, exponent): after 2**exponent generations, or else UNKNOWN."""
    if base not in _compiled:
        _compiled[base] = _compile(base)
    return _compiled[base]


def has_strider(base: Base) -> bool:
    """Whether it is compiled already."""
    return base in _compiled


@preparing()
def _compile(base: Base) -> Callable[..., int]:
    stride = _Writer(base).stride
    code = Function(addresses=2, numbers=4, beside=stride)
    heap, lookups = Heap(code), code.addresses[1]
    heap.header(Header.LOOKUPS).store(lookups)
    code.give(code.call(stride, heap.start, *code.numbers))
    return code.compile()


def leap_exponent(base: Base, height: int) -> int:
    """That of the longest step which a node of this height can take."""
    return base.generations.bit_length() - 2 + height


def _quartets(grid: Sequence[Value], across: int) -> list[Quartet]:
    """Each 2×2 in a square grid, row by row."""
    corners = [y * across + x for y in range(across - 1) for x in range(across - 1)]
    return [[grid[corner + offset] for offset in (0, 1, across, across + 1)] for corner in corners]


class _Writer:
    def __init__(self, base: Base) -> None:
        self._base = base
        self._finders = Finders(base.leaves.nbytes)
        self.block = self._finders.beside(addresses=1, numbers=6)
        self.centre = self._finders.beside(addresses=1, numbers=5)
        self.leap = self._finders.beside(addresses=1, numbers=3)
        self.stride = self._finders.beside(addresses=1, numbers=4)
        self._write_block()
        self._write_centre()
        self._write_leap()
        self._write_stride()

    def _write_block(self) -> None:
        """block(heap, nw, ne, sw, se, generations, phase): the base case."""
        code, heap = self.block, Heap(self.block)
        *leaves, generations, phase = code.numbers
        centre = code.scratch(self._base.leaves.nbytes)
        lookups = heap.header(Header.LOOKUPS).load_address()
        self._base.emit(Block(code, [heap.contents(leaf) for leaf in leaves], centre, generations, phase, lookups))
        code.give(code.call(self._finders.leaf, heap.start, centre))

    def _write_centre(self) -> None:
        """centre(heap, nw, ne, sw, se, their height): the square of their size in their middle, as it is now."""
        code, heap = self.centre, Heap(self.centre)
        nw, ne, sw, se, height = code.numbers
        with code.when((nw | ne | sw | se).equals(0)):
            code.give(0)
        with code.when(height.equals(0)):
            code.give(code.call(self.block, heap.start, nw, ne, sw, se, 0, 0))
        inner = [heap.children(square)[3 - corner] for corner, square in enumerate((nw, ne, sw, se))]
        code.give(*self._finders.nodes(code, [inner]))

    def _write_leap(self) -> None:
        """leap(heap, node, height, phase), for a node whose future is not yet known."""
        code, heap = self.leap, Heap(self.leap)
        node, height, phase = code.numbers

        def future_of(square: Value) -> Value:
            future = code.variable(heap.field(square, FUTURE))
            with code.when(future.get().equals(UNKNOWN)):
                future.set(_unless_stopped(code, code.call(self.leap, heap.start, square, height - 1, phase)))
            return future.get()

        nw, ne, sw, se = self._begin(code, node, code.constant(self._base.generations), keeper=node)
        nine = _quartets(_grandchildren(heap, [nw, ne, sw, se]), across=4)
        north, west, middle, east, south = self._finders.nodes(code, [nine[place] for place in (1, 3, 4, 5, 7)])
        halfway = [future_of(square) for square in (nw, north, ne, west, middle, east, sw, south, se)]
        quarters = [future_of(square) for square in self._finders.nodes(code, _quartets(halfway, across=3))]
        _remember(code, node, *self._finders.nodes(code, [quarters]))

    def _write_stride(self) -> None:
        code, heap = self.stride, Heap(self.stride)
        node, height, phase, exponent = code.numbers

        def give_if_known(keeper: Value) -> None:
            future = heap.field(keeper, FUTURE)
            with code.when(~future.equals(UNKNOWN)):
                code.give(future)

        with code.when(node.equals(0)):
            code.give(0)
        with code.when(exponent.equals(height + leap_exponent(self._base, 0))):
            give_if_known(node)
            code.give(code.call(self.leap, heap.start, node, height, phase))

        # No square has the number UNKNOWN, so no real node can be mistaken for this record.
        [question] = self._finders.nodes(code, [(node, code.constant(UNKNOWN), phase, exponent)])
        give_if_known(question)
        children = self._begin(code, node, code.constant(1) << exponent.at_most(32), keeper=question)
        nine = _quartets(_grandchildren(heap, children), across=4)
        centres = [code.call(self.centre, heap.start, *quartet, height - 2) for quartet in nine]
        quarters = [
            _unless_stopped(code, code.call(self.stride, heap.start, square, height - 1, phase, exponent))
            for square in self._finders.nodes(code, _quartets(centres, across=3))
        ]
        _remember(code, question, *self._finders.nodes(code, [quarters]))

    def _begin(self, code: Function, node: Value, generations: Value, keeper: Value) -> Quartet:
        """Stops if it must, and deals with a block of leaves. Otherwise returns the node's children."""
        heap = Heap(code)
        _, height, phase, *_ = code.numbers
        with code.when(heap.must_stop()):
            code.give(UNKNOWN)
        children = heap.children(node)
        with code.when(height.equals(1)):
            _remember(code, keeper, code.call(self.block, heap.start, *children, generations, phase))
        return children


def _grandchildren(heap: Heap, children: Quartet) -> list[Value]:
    """Row by row."""
    nw, ne, sw, se = map(heap.children, children)
    return [*nw[:2], *ne[:2], *nw[2:], *ne[2:], *sw[:2], *se[:2], *sw[2:], *se[2:]]


def _unless_stopped(code: Function, future: Value) -> Value:
    with code.when(future.equals(UNKNOWN)):
        code.give(UNKNOWN)
    return future


def _remember(code: Function, keeper: Value, future: Value) -> None:
    Heap(code).set_field(keeper, FUTURE, future)
    code.give(future)
