"""Named fields of a cell's byte, so that a rule need not shift and mask."""

from calab.errors import CalabError


class Bits:
    """`count` planes from plane `low` up. One named at the top of a rule file labels its planes in the app."""

    __slots__ = ("count", "low", "mask")
    compiles_as_constant = True  # so that compiled evaluators can use it too

    def __init__(self, low: int, count: int = 1) -> None:
        if not 0 <= low < low + count <= 8:
            raise CalabError(f"Bits({low}, {count}) does not lie within planes 0 to 7")
        self.low = low
        self.count = count
        self.mask = ((1 << count) - 1) << low

    def __repr__(self) -> str:
        return f"Bits({self.low}, {self.count})"

    def of(self, state: int) -> int:
        """The field's value in `state`."""
        return (state & self.mask) >> self.low

    def put(self, value: int) -> int:
        """A state that holds `value` in this field and nothing else. Join several with `|`."""
        if not 0 <= value < 1 << self.count:
            raise CalabError("the value does not fit in these Bits")
        return int(value) << self.low

    def keep(self, state: int) -> int:
        """Just this field of `state`, in its place."""
        return state & self.mask

    def advance(self, state: int) -> int:
        """Just this field of `state`, counted up by one, going round to 0: the next phase."""
        return ((state & self.mask) + (1 << self.low)) & self.mask


def position(state: int, column: Bits, row: Bits) -> int:
    """A cell's place in the tile of the two textures, counted along the rows: 0 1 above 2 3."""
    return row.of(state) << column.count | column.of(state)
