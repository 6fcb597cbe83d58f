"""A table that is given as an array: flat, by index, or with an axis for each field of the index."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calab.engine.neighbourhood import Source, Sum, Tap
from calab.errors import CalabError
from calab.worldtypes import WorldType

States = NDArray[np.uint8]


def table_from(given: ArrayLike, kind: WorldType) -> bytes:
    """With all the entries that the world type's tables have."""
    array = _states(given)
    whole = 1 << kind.table_bits
    if array.shape not in ((1 << kind.neighbourhood.bits,), (whole,)):
        array = _filled_out(array, kind)
    return array.tobytes() * (whole // array.size)


def _states(given: ArrayLike) -> States:
    try:
        array = np.asarray(given)
    except ValueError:
        raise CalabError("a table is an array, so its rows must all be of one length") from None
    if array.dtype.kind not in "buif" or not array.ndim:
        what = f"an array of {array.dtype}" if array.ndim else f"a {type(given).__name__}"
        raise CalabError(f"a table is an array of states, not {what}")
    with np.errstate(invalid="ignore"):
        states = array.astype(np.uint8)
    if (wrong := states != array).any():
        raise CalabError(f"a table holds whole numbers from 0 to 255, not {array[wrong][0]}")
    return states


def _filled_out(array: States, kind: WorldType) -> States:
    """An axis may stop after the last value that the table's own states can give it. The rest lead to state 0."""
    fields = kind.neighbourhood.fields
    shape = tuple(1 << field.bits for field in fields)
    if array.ndim != len(shape) or any(length > most for length, most in zip(array.shape, shape, strict=True)):
        raise CalabError(
            f"the world type ({kind.summary}) needs a table of {1 << kind.neighbourhood.bits:,} entries, or one of"
            f" shape {shape} by ({', '.join(field.name for field in fields)}), not one of shape {array.shape}"
        )
    states = np.union1d(array, [0, 1])  # a soup has those two
    for field, length in zip(fields, array.shape, strict=True):
        if (greatest := _greatest(field.source, states)) >= length:
            raise CalabError(f"{field.name} can be {greatest} under this table, but its axis has only {length} entries")
    table = np.zeros(shape, np.uint8)
    table[tuple(map(slice, array.shape))] = array
    return table


def _greatest(source: Source, states: States) -> int:
    match source:
        case Tap():
            return int((states >> source.plane & source.mask).max())
        case Sum(taps):
            return sum(_greatest(tap, states) for tap in taps)
        case _:
            return (1 << source.bits) - 1
