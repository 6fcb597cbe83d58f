"""The index of each world type and index evaluator, most significant field first."""

from calab.engine.neighbourhood import Field, Neighbourhood, Sum, Tap

COMPASS = {
    "nw": (-1, -1), "n": (0, -1), "ne": (1, -1),
    "w":  (-1, 0),                "e":  (1, 0),
    "sw": (-1, 1),  "s": (0, 1),  "se": (1, 1),
}  # fmt: skip


def _own(bits: int = 8, plane: int = 0) -> Field:
    return Field("oldstate", Tap(bits=bits, plane=plane))


def _taps(directions: str, bits: int, plane: int = 0) -> tuple[Tap, ...]:
    return tuple(Tap(*COMPASS[direction], bits, plane) for direction in directions.split())


def _each(directions: str, bits: int, plane: int = 0) -> list[Field]:
    return list(map(Field, directions.split(), _taps(directions, bits, plane)))


def line(reach: int) -> Neighbourhood:
    """`reach` cells on each side share eight bits."""
    names = {dx: ("l" if dx < 0 else "r") + (str(abs(dx)) if reach > 1 else "") for dx in range(-reach, reach + 1)}
    return Neighbourhood((_own(), *(Field(name, Tap(dx, 0, 4 // reach)) for dx, name in names.items() if dx)))


_SUM_8 = Field("SUM_8", Sum(_taps("nw n ne w e sw s se", 8)))
_SUM_4 = Field("SUM_4", Sum(_taps("n w e s", 8)), width=11)

MOORE = Neighbourhood((_own(), *_each("nw n ne sw s se w e", 1)))
AVERAGE_8 = Neighbourhood((_own(5), _SUM_8))
AVERAGE_4 = Neighbourhood((_own(5), _SUM_4))

INDEX_EVALUATORS = {
    "semi8": Neighbourhood((_SUM_8,)),
}
