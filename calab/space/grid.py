"""The sides of a space, and how its edges are joined."""

from enum import Enum
from math import fmod
from typing import NamedTuple

from calab.errors import CalabError

Sides = tuple[int | None, int | None]
"""A width and a height. None is a side without end."""


class Edges(Enum):
    """What lies beyond the ends of a bounded axis. Each value begins with Golly's letter for it."""

    DEAD = "P"
    WRAPPED = "T"
    BACKGROUND = "P~"
    """Empty space, which is not dead under B0."""
    SHIFTED = "T+"
    TWISTED_ROWS = "K*,"
    """A Klein bottle whose top row meets its bottom row backwards."""
    TWISTED_COLUMNS = "K,*"
    CROSSED = "C"
    SPHERE = "S"
    """The top edge meets the left one, and the bottom edge the right."""

    @property
    def description(self) -> str:
        if self is Edges.SHIFTED:
            return "shifted"
        return {"P": "open", "T": "wrapped", "K": "Klein-bottle", "C": "cross-surface", "S": "spherical"}[self.value[0]]

    @property
    def plain(self) -> bool:
        """Whether each row and column can be given its ends by itself, and at any generation alike."""
        return self is Edges.DEAD or self is Edges.WRAPPED

    @property
    def open(self) -> bool:
        """Whether nothing is joined."""
        return self is Edges.DEAD or self is Edges.BACKGROUND


class Grid(NamedTuple):
    """A space as a suffix such as `:T30,20` asks for it."""

    edges: Edges
    sides: Sides
    shift: tuple[int, int] = (0, 0)

    def checked(self) -> "Grid":
        """Refuses sides that its edges cannot join. As in Golly, the shift is cut down to what it amounts to."""
        width, height = self.sides
        if self.edges is Edges.WRAPPED or self.edges.open:
            return self._replace(shift=(0, 0))
        if not (width and height):
            raise CalabError(f"a grid with {self.edges.description} edges needs both a width and a height")
        if self.edges is Edges.SPHERE and width != height:
            raise CalabError(f"a sphere's grid is square, so it cannot be {width}x{height}")
        across, down = int(fmod(self.shift[0], width)), int(fmod(self.shift[1], height))
        match self.edges:
            case Edges.SHIFTED:
                return Grid(Edges.SHIFTED if across or down else Edges.WRAPPED, self.sides, (across, down))
            case Edges.TWISTED_ROWS:
                return self._replace(shift=(int(across != 0 and width % 2 == 0), 0))
            case Edges.TWISTED_COLUMNS:
                return self._replace(shift=(0, int(down != 0 and height % 2 == 0)))
        return self._replace(shift=(0, 0))

    def __str__(self) -> str:
        twists = self.edges is Edges.TWISTED_ROWS, self.edges is Edges.TWISTED_COLUMNS
        axes = [
            f"{side or 0}{'*' if twisted else ''}{f'{shift:+}' if shift else ''}"
            for side, twisted, shift in zip(self.sides, twists, self.shift, strict=True)
        ]
        return f":{self.edges.value[0]}{axes[0] if self.edges is Edges.SPHERE else ','.join(axes)}"
