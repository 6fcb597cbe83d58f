"""The soups of a search. Each is decided by its seed alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calab.checks import checked_size
from calab.engine import noise
from calab.engine.automaton import Cells
from calab.errors import CalabError, unknown
from calab.objects.shapes import Matrix, Numbers
from calab.objects.symmetries import group
from calab.rules.density import Density, DensitySource

MOST_SIDE = 256
_HALF_TURN, _QUARTER_TURN, _MIRROR, _DIAGONAL = (-1, 0, 0, -1), (0, -1, 1, 0), (-1, 0, 0, 1), (0, 1, 1, 0)
SYMMETRIES: dict[str, list[Matrix]] = {
    "C1": [],
    "C2": [_HALF_TURN],
    "C4": [_QUARTER_TURN],
    "D2_+": [_MIRROR],
    "D2_x": [_DIAGONAL],
    "D4_+": [_MIRROR, _HALF_TURN],
    "D4_x": [_DIAGONAL, _HALF_TURN],
    "D8": [_MIRROR, _QUARTER_TURN],
}
"""By the names that Catagolue uses. Whether the middle is a cell, an edge or a corner follows from the size."""


@dataclass(frozen=True)
class Soups:
    size: tuple[int, int]
    symmetry: str
    density: Density

    @classmethod
    def of(cls, size: tuple[int, int] | None, symmetry: str, density: DensitySource | None) -> "Soups":
        spelling = {name.lower(): name for name in SYMMETRIES}.get(str(symmetry).strip().lower())
        if not spelling:
            raise CalabError(unknown("symmetry", str(symmetry), SYMMETRIES, f"Choose from: {', '.join(SYMMETRIES)}."))
        width, height = checked_size((16, 16) if size is None else size)
        if max(width, height) > MOST_SIDE:
            raise CalabError(f"a soup to be searched may be {MOST_SIDE}x{MOST_SIDE}, not {width}x{height}")
        if width != height and any(b for _, b, _, _ in SYMMETRIES[spelling]):
            raise CalabError(f"a soup with the symmetry {spelling} must be square, not {width}x{height}")
        return cls((width, height), spelling, Density.of(0.5 if density is None else density))

    @property
    def area(self) -> int:
        return self.size[0] * self.size[1]

    def drawn(self, first_seed: int, count: int) -> Cells:
        """State numbers, [soup, y, x]. Each cell has 16 random bits."""
        seeds = np.uint64(first_seed) + np.arange(count, dtype=np.uint64)
        keys = noise.key(seeds, np.zeros(1, np.uint64), noise.SOUP_STREAM)
        words = noise.splitmix(keys[:, None], np.arange(-(-self.area // 4), dtype=np.uint64))
        draws = np.asarray(words, "<u8").view("<u2")
        state_for = np.zeros(1 << 16, np.uint8)
        start = 0.0
        for state, share in self.density.shares:
            state_for[round(start * 65536) : round((start + share) * 65536)] = state
            start += share
        return state_for.take(draws.take(self._models, axis=1))

    @cached_property
    def _models(self) -> Numbers:
        """For each cell, the first of those that the symmetry makes equal to it."""
        width, height = self.size
        y, x = np.mgrid[1 - height : height : 2, 1 - width : width : 2]  # in half cells from the middle
        images = [
            (c * x + d * y + height - 1) // 2 * width + (a * x + b * y + width - 1) // 2
            for a, b, c, d in group(*SYMMETRIES[self.symmetry])
        ]
        return np.asarray(np.min(images, axis=0))
