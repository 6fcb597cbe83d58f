"""What files hold."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calab.errors import CalabError
from calab.formats.bodies import Body, Sparse, flattened, size_of
from calab.mosaic import Mosaic

Palette = NDArray[np.uint8]
"""uint8[256, 3]: red, green and blue for each state."""

LIFE = "B3/S23"
"""The rule of a Life pattern that names none."""
SETTINGS = "Settings: "
"""Begins the comment that holds, as JSON, the settings that were not at their defaults."""
WRITTEN = re.compile(r"Generation \d+ of (?P<rule>.*), seed \d+(?P<signed>, by calab)?")
"""The comment in each pattern that calab writes. Its first release did not sign it."""


class Pixels(Enum):
    """What a picture's numbers are."""

    BYTES = "the cells' own, as calab wrote them"
    FULL_PALETTE = "places among 256 colours"
    FEW_COLOURS = "places among fewer"
    GREYS = "shades of grey"
    TRUE_COLOUR = "places in a palette that was made up on reading"


@dataclass(frozen=True, eq=False)
class Pattern:
    body: Body
    rule: str | None = None
    comments: tuple[str, ...] = ()
    position: tuple[int, int] | None = None
    """Of its top-left cell, counted from the middle of the world."""
    palette: Palette | None = None
    numbered: bool = False
    """Holds a file's state numbers, which a rule maps to cell bytes, rather than the bytes themselves."""
    odd: bool = False
    """Whether it was saved at an odd generation, which matters under a rule with B0."""
    true_states: bool = False
    """Under a rule with B0, whether it holds the cells as they are. Golly's files hold how they differ from space."""
    rule_text: str | None = None
    """A Golly `.rule` that came inside the file."""
    pixels: Pixels | None = None
    """For a picture."""
    generation: int = 0
    """For a file that records it."""

    @cached_property
    def cells(self) -> NDArray[np.uint8]:
        """Indexed [y, x]. A sparse pattern is flattened for this, or refused if it cannot be."""
        return flattened(self.body)

    @cached_property
    def mosaic(self) -> Mosaic:
        """Counted from its top-left cell."""
        return self.body.mosaic if isinstance(self.body, Sparse) else Mosaic.of(self.body)

    @property
    def sparse(self) -> bool:
        return isinstance(self.body, Sparse)

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.body)

    @property
    def highest_state(self) -> int:
        return int((self.mosaic.tiles if self.sparse else self.cells).max(initial=0))

    @property
    def signature(self) -> re.Match[str] | None:
        """Its comment that matches `WRITTEN`."""
        return next(filter(None, map(WRITTEN.fullmatch, self.comments)), None)

    @property
    def by_calab(self) -> bool:
        return self.pixels is Pixels.BYTES or self.signature is not None

    @property
    def settings(self) -> dict[str, Any]:
        """Those that its rule had when it was saved."""
        for comment in self.comments:
            with suppress(ValueError, RecursionError):  # anyone's comment may begin so
                if comment.startswith(SETTINGS + "{"):
                    return dict(json.loads(comment.removeprefix(SETTINGS)))
        return {}


def as_states(values: ArrayLike) -> NDArray[np.uint8]:
    """An array as bytes, refusing any value that the conversion would change."""
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise CalabError(f"states must be numbers, not {array.dtype}")
    with np.errstate(invalid="ignore"):
        states = array.astype(np.uint8, copy=False)
    if states is not array and (wrong := states != array).any():
        place = [int(i) for i in np.unravel_index(wrong.argmax(), array.shape)]
        raise CalabError(f"states must be whole numbers from 0 to 255, but {place} is {array[tuple(place)]}")
    return states


def enlarged(cells: NDArray[np.uint8], scale: int) -> NDArray[np.uint8]:
    """Each cell as a square of `scale` by `scale`."""
    return cells if scale == 1 else cells.repeat(scale, axis=1).repeat(scale, axis=0)
