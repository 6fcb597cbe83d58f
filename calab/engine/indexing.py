"""Vector code for the table indices of a row of cells, whatever memory they lie in."""

from collections.abc import Callable
from functools import reduce
from operator import add, or_, xor

from calab.engine.jit import Value
from calab.engine.neighbourhood import Coin, Neighbourhood, Parity, Pick, Source, Sum, Tap

ReadLeaf = Callable[[Tap | Parity | Coin], Value]
"""Gives the whole states that a tap looks at, or the bit of a coin or of a parity of one axis."""


def emit_index(neighbourhood: Neighbourhood, read: ReadLeaf) -> Value:
    def value(source: Source) -> Value:
        match source:
            case Tap():
                return read(source) >> source.plane & source.mask
            case Sum(taps):
                return reduce(add, map(value, taps))
            case Parity():
                return reduce(xor, map(read, source.terms))
            case Coin():
                return read(source)
            case Pick(by, options):
                values = [value(option) for option in options]
                for selector in reversed(by):
                    is_set = value(selector).nonzero()
                    values = [is_set.choose(one, zero) for zero, one in zip(values[::2], values[1::2], strict=True)]
                return values[0]

    return reduce(or_, (value(field.source) << shift for field, shift in neighbourhood.layout))
