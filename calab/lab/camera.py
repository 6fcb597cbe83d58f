"""Which cells a screen shows.

A float cannot tell neighbouring cells apart beyond 2⁵³, and a screen's coordinates give out far sooner. So the camera
stands at a whole number of pixels from cell (0, 0), and only distances from there are ever rounded.

    cell (0, 0)
        ┼╌╌╌╌╌╌╌╌ left ╌╌╌╌╌╌╌╌┐          The cell under pixel x is (left + x) ÷ zoom.
                              top
                               ┌────────┐
                               │ screen │
                               └────────┘

That is for squares. A `Tiling` says how other cells lie.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from calab.lab.shapes import Point
from calab.lab.tilings import SQUARES, Numbers, Pair, Tiling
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
LEAST_FILLED = 0.85
"""Of the room, for Fit to keep to a whole number of pixels to a cell."""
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
    tiling: Tiling = SQUARES

    # Between pixels and cells

    def place_at(self, x: float, y: float) -> Pair:
        """Where a pixel is, in cells."""
        zoom = Fraction(self.zoom)
        return self.tiling.place_of((self.left + Fraction(x)) / zoom, (self.top + Fraction(y)) / zoom)

    def cell_at(self, x: float, y: float) -> Point:
        across, down = self.place_at(x, y)
        near = math.floor(across), math.floor(down)
        if self.tiling.shape == "square":
            return near
        columns, rows = self._cells_from(near, np.array([x]), np.array([y]))
        return near[0] + columns.item(), near[1] + rows.item()

    def pixel_of(self, x: int, y: int) -> tuple[float, float]:
        """Of the corner at which a cell's column and row begin."""
        return self._pixel_at(self.tiling.spot_of(x, y))

    def middle_of(self, x: int, y: int) -> tuple[float, float]:
        return self._pixel_at(self.tiling.middle_of(x, y))

    def blocks(self, window: Window, shrink: int = 1) -> NDArray[np.intp]:
        """For each pixel, which block of a window it shows, counted row by row. Outside it, one past the last."""
        height, width = window.shape(shrink)
        across, down = np.arange(self.width) + 0.5, np.arange(self.height) + 0.5
        if shrink == 1:
            columns, rows = self._cells_from((window.x, window.y), across, down)
        else:  # too far away for the shape of a cell to show
            left, top = self.pixel_of(window.x, window.y)
            side = self.zoom * shrink
            y = (down[:, None] - top) / (side * float(self.tiling.pitch))
            columns = np.floor((across - left) / side - float(self.tiling.shear) * y).astype(np.int32)
            rows = np.floor(y).astype(np.int32)
        inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        return np.where(inside, rows * width + columns, width * height).astype(np.intp)

    def _cells_from(self, corner: Point, xs: NDArray[np.floating], ys: NDArray[np.floating]) -> tuple[Numbers, Numbers]:
        """Those at some pixels, counted from a cell nearby. Every tiling repeats after two columns and two rows."""
        odd_x, odd_y = corner[0] % 2, corner[1] % 2
        left, top = self.pixel_of(corner[0] - odd_x, corner[1] - odd_y)
        across = ((xs - left) / self.zoom).astype(np.float32)
        down = ((ys - top) / self.zoom).astype(np.float32)
        columns, rows = self.tiling.cells_at(across[None, :], down[:, None])
        return columns - odd_x, rows - odd_y

    def _pixel_at(self, spot: Pair) -> tuple[float, float]:
        zoom = Fraction(self.zoom)
        return float(spot[0] * zoom - self.left), float(spot[1] * zoom - self.top)

    @property
    def shrink(self) -> int:
        """How many cells, each way, make one block of the picture. No block is smaller than a pixel."""
        cells = max(1, math.ceil(1 / self.zoom - 1e-6))
        return _next_power_of_two(cells) if self.space.endless else cells

    @property
    def sight(self) -> Window:
        """The cells on the screen, in whole blocks. Some may lie beyond a bounded world."""
        corners = [self.place_at(x, y) for x in (0, self.width) for y in (0, self.height)]
        xs, ys = zip(*corners, strict=True)
        cells = Window.between(math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys)))
        if self.tiling.shape != "square":
            cells = cells.grown(1, 1)
        return cells.in_squares(self.shrink).scaled(self.shrink)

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
        left, top, right, bottom = self.tiling.extent(window)
        across = max(1, self.width - margin) / float(right - left)
        down = max(1, self.height - margin) / float(bottom - top)
        zoom = min(across, down, most)
        even = self._even(zoom, upwards=False) if zoom >= 1 or self.space.endless else 1 / math.ceil(1 / zoom)
        if self.space.endless or even > LEAST_FILLED * zoom:  # it keeps all cells alike, where that wastes little room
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

    def _showing(self, zoom: float, place: Pair, pixel: tuple[float, float]) -> "Camera":
        across, down = self.tiling.spot_of(*place)
        left = round(across * Fraction(zoom) - Fraction(pixel[0]))
        top = round(down * Fraction(zoom) - Fraction(pixel[1]))
        return self._at(zoom, left, top)

    def _at(self, zoom: float, left: int, top: int) -> "Camera":
        kept = round(KEPT_IN_SIGHT * self.density)
        west, north, east, south = (round(side * zoom) for side in self.tiling.extent(self.space.window_for(None)))
        if self.space.width and (self.space.height or not self.tiling.shear):  # an endless tube would slant away
            left = min(max(left, west + kept - self.width), east - kept)
        if self.space.height:
            top = min(max(top, north + kept - self.height), south - kept)
        return replace(self, zoom=zoom, left=left, top=top)


def _next_power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()
