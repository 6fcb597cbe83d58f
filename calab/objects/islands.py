"""Which cells lie together."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from calab.engine.jit import Function, Value
from calab.errors import CalabError
from calab.objects.shapes import Numbers, Shapes
from calab.preparation import preparing


def islands(shapes: Shapes, gap: int) -> Numbers:
    """A label for each cell, from 0 up. Cells of one shape that are at most `gap` apart each way get the same."""
    labels = np.empty(len(shapes.x), np.int64)
    if len(labels):
        keys, row = _keys(shapes, gap)
        order = np.argsort(keys)
        keys = np.append(keys[order], np.iinfo(np.int64).max)
        parents = np.arange(len(labels), dtype=np.int64)
        _joining()(keys.ctypes.data, parents.ctypes.data, len(labels), row, gap)
        labels[order] = parents
    return labels


@cache
@preparing()
def _joining() -> Callable[..., Any]:
    """Union and find, over sorted keys with a last that is above all. It leaves each cell's label in `parents`.

    SciPy's `connected_components` would take as long to import as a few thousand soups take to settle.
    """
    code = Function(addresses=2, numbers=3)
    (keys, parents), (count, row, gap) = code.addresses, code.numbers

    def key(cell: Value) -> Value:
        return (keys + cell * 8).load(64)

    def parent(cell: Value) -> Value:
        return (parents + cell * 8).load(64)

    def root(cell: Value) -> Value:
        at = code.variable(cell)
        with code.repeat(lambda: parent(at.get()) < at.get()):
            (parents + at.get() * 8).store(parent(parent(at.get())))
            at.set(parent(at.get()))
        return at.get()

    with code.loop(0, gap + 1) as down:
        first = code.variable(code.constant(0))
        with code.loop(0, count) as cell:
            below = key(cell) + down * row
            with code.repeat(lambda: key(first.get()) < below - gap):
                first.set(first.get() + 1)
            other = code.variable(first.get().at_least(cell + 1))
            with code.repeat(lambda: key(other.get()) < below + gap + 1):
                one, another = root(cell), root(other.get())
                (parents + one.at_least(another) * 8).store(one.at_most(another))
                other.set(other.get() + 1)

    labels = code.variable(code.constant(0))
    with code.loop(0, count) as cell:  # a parent comes before its child, and so has its label already
        is_root = parent(cell).equals(cell)
        (parents + cell * 8).store(is_root.choose(labels.get(), parent(parent(cell))))
        labels.set(labels.get() + is_root.resized(64))
    return code.compile()


def _keys(shapes: Shapes, gap: int) -> tuple[Numbers, int]:
    """Each cell's place in reading order, with the shapes one below another, and the length of a row."""
    x, y = shapes.x - shapes.x.min(), shapes.y - shapes.y.min()
    row, rows = int(x.max()) + gap + 1, int(y.max()) + gap + 1
    if len(shapes) * rows * row >= 2**62:
        raise CalabError("these cells lie too far apart to be sorted into objects")
    return (shapes.owners * rows + y) * row + x, row
