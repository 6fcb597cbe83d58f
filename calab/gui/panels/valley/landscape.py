"""The valley as a picture: shaded land, water, bushes, and creatures that show their heading and their LOOK."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from calab.gui.colouring import codes
from calab.gui.map_view import MapView
from calab.space import Window
from calab.world import World
from calab.worldtypes.hollow import Ground, Hollow, Roster

LEAST_ZOOM = 4
"""Below this the map shows the rule's own cells."""
MOST_DETAIL = 40
"""Pixels to a cell."""
MOST_PIXELS = 700_000
SPECIES_COLOURS = ["#ffd84d", "#c99bff", "#ff5c5c", "#5ce1ff", "#ffffff"]

Field = NDArray[np.floating]

_LAND = {0.05: (104, 112, 66), 0.35: (128, 118, 78), 0.7: (150, 132, 104), 1: (176, 168, 152)}
"""Colours by height."""
_WATER = {0.35: (92, 172, 196), 1: (24, 84, 148)}
"""Colours by depth."""
_SAND = np.array([196, 180, 130])
_LEAVES = np.array([58, 132, 58])
_BONES = 0xFFE6D5C0

_BODIES = [
    QPolygonF([QPointF(x, y) for x, y in outline])
    for outline in (
        [(1, 0), (0.35, 0.5), (-0.5, 0.55), (-0.85, 0), (-0.5, -0.55), (0.35, -0.5)],
        [(1, 0), (-0.1, 0.6), (-0.8, 0.4), (-0.55, 0), (-0.8, -0.4), (-0.1, -0.6)],
        [(1.15, 0), (-0.8, 0.65), (-0.4, 0), (-0.8, -0.65)],
    )
]


class Scene(NamedTuple):
    window: Window
    ground: Ground
    roster: Roster


def look(window: Window, world: World) -> Scene | None:
    seen = world.space.clip(window)
    if not (seen and Hollow.runs_in(world)):
        return None
    hollow = Hollow(world)
    ground = Ground(*(layer.astype(np.float32) for layer in hollow.ground(seen)))
    return Scene(seen, ground, hollow.roster())


def species_colour(row: int) -> str:
    return SPECIES_COLOURS[row % len(SPECIES_COLOURS)]


class Landscape:
    def __init__(self) -> None:
        self._made_for: tuple[Window, int, bytes] | None = None

    def paint(self, painter: QPainter, view: MapView, scene: Scene) -> None:
        window = scene.window
        affordable = (MOST_PIXELS / window.width / window.height) ** 0.5
        detail = max(1, int(min(view.zoom * view.devicePixelRatioF(), MOST_DETAIL, affordable)))
        key = (window, detail, scene.ground.height.tobytes())
        if key != self._made_for:
            self._made_for = key
            self._lay_ground(scene, detail)
        plant = _by_cell(scene.ground.plant)
        carrion = _by_cell(scene.ground.carrion)
        bush_size = 0.86 * np.sqrt(np.minimum(plant, 130) / 130)
        heap_size = np.where(carrion > 0.25, np.sqrt(np.minimum(carrion, 40) / 300), 0)
        pixels = np.where(self._from_bush < bush_size, self._leaves, self._ground)
        pixels[self._from_heap < heap_size] = _BONES
        picture = QImage(pixels.data, window.width * detail, window.height * detail, QImage.Format.Format_RGB32)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(view.rectangle(window), picture)

    def _lay_ground(self, scene: Scene, detail: int) -> None:
        """All that stays the same from tick to tick, as [row, y in cell, column, x in cell]."""
        window = scene.window
        shape = (window.height, detail, window.width, detail)
        height = _smooth(scene.ground.height, detail, 0.7)
        wet = _smooth(scene.ground.water, detail, 0.45)
        deep = _smooth(scene.ground.water, detail, 1.6)
        shade = _shade(height, detail)
        land = _blend(_ramp(height, _LAND) * shade, _SAND, wet * 2.4)
        shoreline = (wet - 0.5) * detail + 0.5
        self._ground = _packed(_blend(land, _ramp(deep, _WATER), shoreline)).reshape(shape)

        # Each cell's bush and heap have a place and a tint of their own.
        inside = (np.arange(detail) + 0.5) / detail - 0.5
        dx = inside[None, None, None, :] - 0.16 * _scatter(window, 12.99, 78.23)
        dy = inside[None, :, None, None] - 0.16 * _scatter(window, 39.35, 11.14)
        tint = 0.25 * _scatter(window, 73.16, 52.24)
        self._from_bush = (np.hypot(dx, dy) * 2).astype(np.float32)
        self._from_heap = (np.hypot(dx - 0.15, dy - 0.15) * 2).astype(np.float32)
        glow = (1 - 0.55 * (dx + dy) + tint).reshape(height.shape)
        self._leaves = _packed(_LEAVES * glow[..., None] * shade).reshape(shape)


def paint_creatures(painter: QPainter, view: MapView, scene: Scene, followed: int | None) -> None:
    """The body has the coat's hue, the spot has the marking's, and the outline tells the species."""
    them = scene.roster
    near = scene.window.grown(1, 1)
    shown = (them.x >= near.x) & (them.x < near.right) & (them.y >= near.y) & (them.y < near.bottom)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pens = [QPen(QColor(colour), 0.22) for colour in SPECIES_COLOURS]
    columns = [
        column[shown].tolist()
        for column in (them.identity, them.species, them.x, them.y, them.heading, them.bulk, them.look)
    ]
    for identity, row, x, y, heading, bulk, looks in zip(*columns, strict=True):
        coat, marking, coverage, part = looks
        size = view.zoom * min(0.2 + 0.075 * bulk**0.4, 0.9)
        painter.resetTransform()
        painter.translate(view.to_screen(x, y))
        if identity == followed:
            painter.setPen(QPen(QColor("white"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(), 2 * size + 3, 2 * size + 3)
        painter.rotate(360 * heading)
        painter.scale(size, size * (0.8 + 0.4 * part))
        painter.setPen(pens[row % len(pens)])
        painter.setBrush(QColor.fromHsvF((coat + 0.56) % 1, 0.7, 0.5))
        painter.drawPolygon(_BODIES[row % len(_BODIES)])
        if size > 4:
            spot = QRectF(-0.3, -0.3 * coverage, 0.6 * coverage, 0.6 * coverage)
            painter.fillRect(spot, QColor.fromHsvF((marking + 0.62) % 1, 0.4, 1))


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


def _packed(colours: Field) -> NDArray[np.uint32]:
    return codes(colours.clip(0, 255).astype(np.uint8)).astype(np.uint32)
