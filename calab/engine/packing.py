"""Bytes to packed bit planes and back. Words are views [row, live plane, word] with any row and plane strides."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells, planes_in
from calab.engine.jit import Address, Function, Value

Words = NDArray[np.uint64]


def unpack(words: Words, planes: int) -> Cells:
    cells = np.empty((len(words), 64 * words.shape[2]), np.uint8)
    _convert(_emit_unpack, cells, words, planes)
    return cells


def pack(cells: Cells, words: Words, planes: int) -> None:
    _convert(_emit_pack, np.ascontiguousarray(cells), words, planes)


def count(words: Words, planes: int, width: int) -> NDArray[np.int64]:
    """The bits set in the first `width` columns of each of the eight planes."""
    counts = np.zeros(8, np.int64)
    _counter(planes)(counts.ctypes.data, *_geometry(words), 2**64 - 1 >> -width % 64)
    return counts


_Emitter = Callable[[Function, Address, dict[int, Address]], None]


def _emit_unpack(code: Function, cells: Address, words: dict[int, Address]) -> None:
    states = code.constant([0] * 64, bits=8)
    for plane, word in words.items():
        states = word.load(64).viewed(1, 64).choose(states | 1 << plane, states)
    cells.store(states)


def _emit_pack(code: Function, cells: Address, words: dict[int, Address]) -> None:
    states = cells.load(8, 64)
    for plane, word in words.items():
        word.store((states & 1 << plane).nonzero().viewed(64))


def _geometry(words: Words) -> tuple[int, ...]:
    return words.ctypes.data, len(words), words.shape[2], *words.strides[:2]


def _convert(emit: _Emitter, cells: Cells, words: Words, planes: int) -> None:
    _converter(emit, planes)(cells.ctypes.data, *_geometry(words))


def _plane_addresses(start: Address, planes: int, plane_bytes: Value) -> dict[int, Address]:
    return {plane: start + plane_bytes * i for i, plane in enumerate(planes_in(planes))}


@cache
def _converter(emit: _Emitter, planes: int) -> Callable[..., None]:
    code = Function(addresses=2, numbers=4)
    (cells, words), (rows, columns, row_bytes, plane_bytes) = code.addresses, code.numbers
    with code.loop(0, rows) as row, code.loop(0, columns) as column:
        start = words + (row * row_bytes + column * 8)
        emit(code, cells + (row * columns + column) * 64, _plane_addresses(start, planes, plane_bytes))
    return code.compile()


@cache
def _counter(planes: int) -> Callable[..., None]:
    code = Function(addresses=2, numbers=5)
    (counts, words), (rows, columns, row_bytes, plane_bytes, last_mask) = code.addresses, code.numbers
    totals = {plane: code.variable(code.constant(0)) for plane in planes_in(planes)}

    def add(start: Address, mask: Value | int) -> None:
        for plane, word in _plane_addresses(start, planes, plane_bytes).items():
            totals[plane].set(totals[plane].get() + (word.load(64) & mask).bit_count())

    with code.loop(0, rows) as row:
        with code.loop(0, columns - 1) as column:
            add(words + (row * row_bytes + column * 8), -1)
        add(words + (row * row_bytes + (columns - 1) * 8), last_mask)
    for plane, total in totals.items():
        (counts + 8 * plane).store(total.get())
    return code.compile()
