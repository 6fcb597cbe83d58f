"""The valley's ground as a picture: shaded land, water, bushes and bones, in the colours of the season."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.space import Window
from calab.world import World
from calab.worldtypes.hollow import YEAR, Ground, Hollow, Roster

MOST_DETAIL = 40
"""Pixels to a cell."""
PHASES = 36
"""How often in a year the colours change."""
KEY = {"plants": "#3a843a", "carrion": "#e6d5c0", "water": "#4a96ba", "snow": "#e8eef6"}

Pixels = NDArray[np.uint32]
"""0xFFRRGGBB"""
Field = NDArray[np.floating]

_LAND = {0.05: (104, 112, 66), 0.35: (128, 118, 78), 0.7: (150, 132, 104), 1: (176, 168, 152)}
"""Colours by height."""
_WATER = {0.35: (92, 172, 196), 1: (24, 84, 148)}
"""Colours by depth."""
_SAND = np.array([196, 180, 130])
_SNOW = np.array([226, 232, 242])
_LEAVES = {
    0: (96, 140, 84),
    0.12: (104, 184, 72),
    0.37: (48, 128, 54),
    0.5: (76, 132, 48),
    0.64: (196, 124, 36),
    0.84: (84, 96, 76),
    1: (96, 140, 84),
}
"""Colours through the year."""
_GLOWS = np.linspace(0, 2, 256)
_BONES = 0xFFE6D5C0


class Scene(NamedTuple):
    window: Window
    ground: Ground
    roster: Roster
    tick: int
    weather: dict[str, float]


def look(window: Window, world: World) -> Scene | None:
    seen = world.space.clip(window)
    if not (seen and Hollow.runs_in(world)):
        return None
    hollow = Hollow(world)
    ground = Ground(*(layer.astype(np.float32) for layer in hollow.ground(seen)))
    return Scene(seen, ground, hollow.roster(), hollow.tick, hollow.weather)


class Landscape:
    """It keeps what stays the same from one picture to the next, as [row, y in cell, column, x in cell]."""

    def __init__(self) -> None:
        self._made_for: tuple[Window, int, bytes] | None = None
        self._phase: int | None = None

    def pixels(self, scene: Scene, detail: int) -> Pixels:
        window = scene.window
        if (key := (window, detail, scene.ground.height.tobytes())) != self._made_for:
            self._made_for = key
            self._phase = None
            self._lay_ground(scene, detail)
        if (phase := scene.tick % YEAR * PHASES // YEAR) != self._phase:
            self._phase = phase
            self._colour_for((phase + 0.5) / PHASES)
        plant = _by_cell(scene.ground.plant)
        carrion = _by_cell(scene.ground.carrion)
        bush_size = 0.86 * np.sqrt(np.minimum(plant, 130) / 130)
        heap_size = np.where(carrion > 0.25, np.sqrt(np.minimum(carrion, 40) / 300), 0)
        pixels = np.where(self._from_bush < bush_size, self._leaves, self._ground)
        pixels[self._from_heap < heap_size] = _BONES
        return pixels.reshape(window.height * detail, window.width * detail)

    def _lay_ground(self, scene: Scene, detail: int) -> None:
        window = scene.window
        shape = (window.height, detail, window.width, detail)
        height = _smooth(scene.ground.height, detail, 0.7)
        wet = _smooth(scene.ground.water, detail, 0.45)
        deep = _smooth(scene.ground.water, detail, 1.6)
        shade = _shade(height, detail)
        land = _blend(_ramp(height, _LAND) * shade, _SAND, wet * 2.4)
        shoreline = (wet - 0.5) * detail + 0.5
        self._bare = _packed(_blend(land, _ramp(deep, _WATER), shoreline)).reshape(shape)
        self._snowy = _packed(_blend(land, _SNOW * shade, np.full_like(wet, 0.62))).reshape(shape)

        # Each cell's bush and heap have a place and a tint of their own.
        inside = (np.arange(detail) + 0.5) / detail - 0.5
        dx = inside[None, None, None, :] - 0.16 * _scatter(window, 12.99, 78.23)
        dy = inside[None, :, None, None] - 0.16 * _scatter(window, 39.35, 11.14)
        tint = 0.25 * _scatter(window, 73.16, 52.24)
        self._from_bush = (np.hypot(dx, dy) * 2).astype(np.float32)
        self._from_heap = (np.hypot(dx - 0.15, dy - 0.15) * 2).astype(np.float32)
        glow = (1 - 0.55 * (dx + dy) + tint) * shade.reshape(shape)
        self._glow = (glow * 127.5).clip(0, 255).astype(np.uint8)
        self._height = np.where(shoreline > 0, -np.inf, height).astype(np.float32).reshape(shape)

    def _colour_for(self, share_of_year: float) -> None:
        """Snow lies where the day's mean heat is below freezing, which is high up in winter."""
        air = 12 + 10 * math.sin(math.tau * (share_of_year - 1 / 8))
        self._ground = np.where(self._height > air / 6, self._snowy, self._bare)
        self._leaves = _packed(_GLOWS[:, None] * _ramp(np.array(share_of_year), _LEAVES))[self._glow]


def _smooth(layer: Field, detail: int, cells: float) -> Field:
    """With `detail` pixels to a cell, blurred over so many cells."""
    from scipy import ndimage

    fine = layer.repeat(detail, 0).repeat(detail, 1)
    return np.asarray(ndimage.gaussian_filter(fine, cells * detail, mode="nearest"), np.float32)


def _shade(height: Field, detail: int) -> Field:
    """A factor for each pixel's colour, as lit from the north-west."""
    slope = sum(np.gradient(height)) * detail if min(height.shape) > 1 else 0 * height
    return np.asarray(np.clip(1 + 3.2 * slope, 0.72, 1.3))[..., None]


def _scatter(window: Window, across: float, down: float) -> Field:
    """For each cell a number from −½ to ½ that looks random, but follows from where the cell is."""
    y, x = np.mgrid[window.slices]
    return _by_cell(np.sin(x * across + y * down) * 43758.5 % 1 - 0.5)


def _by_cell(layer: Field) -> Field:
    return layer[:, None, :, None]


def _blend(under: Field, over: NDArray[np.number], share: Field) -> Field:
    return np.asarray(under + (over - under) * np.clip(share, 0, 1)[..., None])


def _ramp(values: Field, stops: dict[float, tuple[int, int, int]]) -> Field:
    return np.stack([np.interp(values, list(stops), channel) for channel in zip(*stops.values(), strict=True)], axis=-1)


def _packed(colours: Field) -> Pixels:
    red, green, blue = np.moveaxis(colours.clip(0, 255).astype(np.uint32), -1, 0)
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, np.uint32)
