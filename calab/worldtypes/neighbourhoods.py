"""The index of each world type and index evaluator, most significant field first."""

from calab.compass import COMPASS
from calab.engine.neighbourhood import Coin, Field, Neighbourhood, Parity, Pick, Source, Sum, Tap
from calab.errors import CalabError


def _own(bits: int = 8, plane: int = 0) -> Field:
    return Field("oldstate", Tap(bits=bits, plane=plane))


def _taps(directions: str, bits: int, plane: int = 0) -> tuple[Tap, ...]:
    return tuple(Tap(*COMPASS[direction], bits, plane) for direction in directions.split())


def _each(directions: str, bits: int, plane: int = 0) -> list[Field]:
    return list(map(Field, directions.split(), _taps(directions, bits, plane)))


def line(reach: int) -> Neighbourhood:
    """`reach` cells on each side share eight bits."""
    fields = [_own()]
    for dx in (*range(-reach, 0), *range(1, reach + 1)):
        name = "l" if dx < 0 else "r"
        if reach > 1:
            name += str(abs(dx))
        fields.append(Field(name, Tap(dx, 0, 4 // reach)))
    return Neighbourhood(tuple(fields))


_SUM_8 = Field("SUM_8", Sum(_taps("nw n ne w e sw s se", 8)))
_SUM_4 = Field("SUM_4", Sum(_taps("n w e s", 8)), width=11)

MOORE = Neighbourhood((_own(), *_each("nw n ne sw s se w e", 1)))
AVERAGE_8 = Neighbourhood((_own(5), _SUM_8))
AVERAGE_4 = Neighbourhood((_own(5), _SUM_4))


def _in_block(directions: str) -> Pick:
    """Two bits of another cell of the 2×2 block: its direction from each corner, in reading order.

    The blocks shift diagonally on odd generations, which reverses the corners.
    """
    corners = _taps(directions, 2)
    return Pick((Parity("t"), Parity("y"), Parity("x")), corners + corners[::-1])


_BLOCK = (Field("cw", _in_block("e s n w")), Field("ccw", _in_block("s w e n")), Field("opp", _in_block("se sw ne nw")))
_ANY_NEIGHBOUR = Pick((Coin(2), Coin(1), Coin(0)), _taps("nw n ne w e sw s se", 8))

INDEX_EVALUATORS = {
    "semi8": Neighbourhood((_SUM_8,)),
    "semi4": Neighbourhood((_SUM_4,)),
    "vonn3": Neighbourhood((_own(4), *_each("n w e s", 3))),
    "vonn4": Neighbourhood((_own(4), *_each("n w e s", 4))),
    "langton": Neighbourhood((_own(4, plane=1), *_each("n e s w", 3, plane=1))),
    "margolus": Neighbourhood((*_BLOCK, Field("row", Parity("y")), Field("column", Parity("x")), _own())),
    "margolusp": Neighbourhood((*_BLOCK, Field("phase", Parity("t"), width=2), _own())),
    "randnabe": Neighbourhood((Field("neighbour", _ANY_NEIGHBOUR), _own())),
}

MOST_BITS = 20
MOST_REACH = 32


def neighbourhood(**fields: Source) -> Neighbourhood:
    """A user's own index, most significant field first. The rule function takes the fields by these names."""
    for name, source in fields.items():
        _check(name, source)
    declared = Neighbourhood(tuple(map(Field, fields, fields.values())))
    if not 0 < declared.bits <= MOST_BITS:
        raise CalabError(f"a neighbourhood has 1 to {MOST_BITS} bits, and this one has {declared.bits}")
    return declared


def _check(name: str, source: object) -> None:
    match source:
        case Tap(int(dx), int(dy), int(bits), int(plane)):
            if max(abs(dx), abs(dy)) > MOST_REACH or not 0 <= plane < plane + bits <= 8:
                raise CalabError(f"{name}: {source} must lie within {MOST_REACH} cells, and within planes 0 to 7")
        case Sum([_, *_] as taps) if all(isinstance(tap, Tap) for tap in taps):
            for tap in taps:
                _check(name, tap)
        case Pick(by, options):
            for part in by + options:
                _check(name, part)
            if any(selector.bits != 1 for selector in by) or len(options) != 1 << len(by):
                raise CalabError(f"{name}: a Pick by n one-bit sources takes 2ⁿ options")
        case Parity(axes):
            if not (isinstance(axes, str) and axes and set(axes) <= set("xyt") and len(set(axes)) == len(axes)):
                raise CalabError(
                    f'{name}: a Parity takes one or more of x, y and t, each once, as in Parity("xy"), not {axes!r}'
                )
        case Coin(0 | 1 | 2 | 3 | 4 | 5 | 6 | 7):
            pass
        case _:
            raise CalabError(f"{name} must be a Tap, a Sum of taps, a Pick, a Parity or a Coin, not {source!r}")
