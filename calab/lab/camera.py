"""Which cells a screen shows.

A float cannot tell neighbouring cells apart beyond 2⁵³, and a screen's coordinates give out far sooner. So the camera
stands at a whole number of pixels from cell (0, 0), and only distances from there are ever rounded.

    cell (0, 0)
        ┼╌╌╌╌╌╌╌╌ left ╌╌╌╌╌╌╌╌┐          The cell under pixel x is (left + x) ÷ zoom.
                              top
                               ┌────────┐
                               │ screen │
                               └────────┘
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from calab.lab.shapes import Point
from calab.space import Space, Window

MOST_ZOOM = 128
LEAST_ZOOM = 2.0**-60
MOST_FITTED_ZOOM = 12
"""In endless space. A small pattern needs room to move."""
FIT_MARGIN = 4
KEPT_IN_SIGHT = 20
"""Pixels of a bounded world that panning always leaves on the screen."""
SMALLEST_WORLD = 100
"""Pixels across, beyond which a bounded world is not zoomed out."""
SMALL_STEP = 0.1
"""The logarithm of a zoom that is a touchpad's, and too small to be rounded."""
SHRUNKEN = 4
"""A followed pattern is fitted again once it could be shown this many times larger."""


@dataclass(frozen=True)
class Camera:
    """All lengths are in the screen's own pixels, of which `density` make one of those in the constants above."""

    space: Space
    width: int
    height: int
    density: float = 1
    zoom: float = 1
    """Pixels to a cell."""
    left: int = 0
    top: int = 0

    # Between pixels and cells

    def place_at(self, x: float, y: float) -> tuple[Fraction, Fraction]:
        """Where a pixel is, in cells."""
        zoom = Fraction(self.zoom)
        return (self.left + Fraction(x)) / zoom, (self.top + Fraction(y)) / zoom

    def cell_at(self, x: float, y: float) -> Point:
        across, down = self.place_at(x, y)
        return math.floor(across), math.floor(down)

    def pixel_of(self, x: int, y: int) -> tuple[float, float]:
        """Of a cell's top-left corner."""
        zoom = Fraction(self.zoom)
        return float(x * zoom - self.left), float(y * zoom - self.top)

    @property
    def shrink(self) -> int:
        """How many cells, each way, make one block of the picture. No block is smaller than a pixel."""
        cells = max(1, math.ceil(1 / self.zoom - 1e-6))
        return _next_power_of_two(cells) if self.space.endless else cells

    @property
    def sight(self) -> Window:
        """The cells on the screen, in whole blocks. Some may lie beyond a bounded world."""
        cells = Window.between(*self.cell_at(0, 0), *self._beyond_the_corner())
        return cells.in_squares(self.shrink).scaled(self.shrink)

    def _beyond_the_corner(self) -> Point:
        right, bottom = self.place_at(self.width, self.height)
        return math.ceil(right), math.ceil(bottom)

    # Moving

    def panned(self, dx: int, dy: int) -> "Camera":
        """After the cells were dragged by so many pixels."""
        return self._at(self.zoom, self.left - dx, self.top - dy)

    def centred_on(self, x: Fraction | float, y: Fraction | float) -> "Camera":
        return self._showing(self.zoom, (Fraction(x), Fraction(y)), (self.width / 2, self.height / 2))

    def zoomed(self, factor: float, about: tuple[float, float] | None = None) -> "Camera":
        """The place under the pixel `about` stays there."""
        about = about or (self.width / 2, self.height / 2)
        zoom = self.zoom * factor
        if abs(math.log(factor)) > SMALL_STEP:
            zoom = self._even(zoom, upwards=factor > 1)
        zoom = min(max(zoom, self._least_zoom), MOST_ZOOM * self.density)
        return self._showing(zoom, self.place_at(*about), about)

    def resized(self, width: int, height: int) -> "Camera":
        return replace(self, width=max(1, width), height=max(1, height))

    def fitted(self, window: Window) -> "Camera":
        margin = 2 * FIT_MARGIN * self.density
        most = (MOST_FITTED_ZOOM if self.space.is_plane else MOST_ZOOM) * self.density
        across = max(1, self.width - margin) / window.width
        down = max(1, self.height - margin) / window.height
        zoom = min(across, down, most)
        even = self._even(zoom, upwards=False) if zoom >= 1 or self.space.endless else 1 / math.ceil(1 / zoom)
        if self.space.endless or even > 0.75 * zoom:  # it keeps all cells alike, where that wastes little room
            zoom = even
        middle = window.x + Fraction(window.width, 2), window.y + Fraction(window.height, 2)
        return self._showing(zoom, middle, (self.width / 2, self.height / 2))

    def following(self, window: Window) -> "Camera":
        """It stays still for as long as it shows the window well."""
        fitted = self.fitted(window)
        if self.sight.holds(window) and fitted.zoom < SHRUNKEN * self.zoom:
            return self
        return self.fitted(self.space.window_for(window.grown(window.width // 8, window.height // 8)))

    @property
    def _least_zoom(self) -> float:
        if self.space.endless:
            return LEAST_ZOOM
        return min(1, SMALLEST_WORLD * self.density / max(self.space.whole.size))

    def _even(self, zoom: float, upwards: bool) -> float:
        """A whole number of pixels to a cell or, far out in endless space, of blocks to a pixel."""
        rounded = math.ceil if upwards else math.floor
        if zoom >= 1:
            return rounded(round(zoom, 6))
        if self.space.endless:
            return 2.0 ** rounded(math.log2(zoom))
        return zoom

    def _showing(self, zoom: float, place: tuple[Fraction, Fraction], pixel: tuple[float, float]) -> "Camera":
        left = round(place[0] * Fraction(zoom) - Fraction(pixel[0]))
        top = round(place[1] * Fraction(zoom) - Fraction(pixel[1]))
        return self._at(zoom, left, top)

    def _at(self, zoom: float, left: int, top: int) -> "Camera":
        kept = round(KEPT_IN_SIGHT * self.density)
        if self.space.width:
            left = min(max(left, kept - self.width), round(self.space.width * zoom) - kept)
        if self.space.height:
            top = min(max(top, kept - self.height), round(self.space.height * zoom) - kept)
        return replace(self, zoom=zoom, left=left, top=top)


def _next_power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()
