"""Bytes to packed bit planes and back. Words are views [row, live plane, word] with any row and plane strides."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells, planes_in
from calab.engine.jit import Address, Function
from calab.preparation import preparing

Words = NDArray[np.uint64]


def unpack(words: Words, planes: int) -> Cells:
    cells = np.empty((len(words), 64 * words.shape[2]), np.uint8)
    _convert(_emit_unpack, cells, words, planes)
    return cells


def pack(cells: Cells, words: Words, planes: int) -> None:
    _convert(_emit_pack, np.ascontiguousarray(cells), words, planes)


_Emitter = Callable[[Function, Address, dict[int, Address]], None]


def _emit_unpack(code: Function, cells: Address, words: dict[int, Address]) -> None:
    states = code.constant([0] * 64, bits=8)
    for plane, word in words.items():
        is_set = word.load(64).viewed(bits=1, lanes=64)
        states = is_set.choose(states | 1 << plane, states)
    cells.store(states)


def _emit_pack(code: Function, cells: Address, words: dict[int, Address]) -> None:
    states = cells.load(bits=8, lanes=64)
    for plane, word in words.items():
        is_set = (states & 1 << plane).nonzero()
        word.store(is_set.viewed(64))


def _convert(emit: _Emitter, cells: Cells, words: Words, planes: int) -> None:
    rows, _, columns = words.shape
    row_bytes, plane_bytes, _ = words.strides
    _converter(emit, planes)(cells.ctypes.data, words.ctypes.data, rows, columns, row_bytes, plane_bytes)


@cache
@preparing()
def _converter(emit: _Emitter, planes: int) -> Callable[..., None]:
    code = Function(addresses=2, numbers=4)
    cells, words = code.addresses
    rows, columns, row_bytes, plane_bytes = code.numbers
    with code.loop(0, rows) as row, code.loop(0, columns) as column:
        start = words + (row * row_bytes + column * 8)
        places = {plane: start + plane_bytes * i for i, plane in enumerate(planes_in(planes))}
        emit(code, cells + (row * columns + column) * 64, places)
    return code.compile()
