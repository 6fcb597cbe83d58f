"""The valley as a picture: shaded land, water, bushes, and creatures that show their heading and their LOOK."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from calab.gui.colouring import codes
from calab.gui.map_view import MapView
from calab.space import Window
from calab.world import World
from calab.worldtypes.hollow import Hollow, Roster

LEAST_ZOOM, MOST_DETAIL, MOST_PIXELS = 4, 40, 700_000
"""Below that zoom the map shows the rule's own cells. Detail is in pixels to a cell."""
SPECIES_COLOURS = ["#ffd84d", "#c99bff", "#ff5c5c", "#5ce1ff", "#ffffff"]

Field = NDArray[np.float32]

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
    layers: dict[str, Field]
    roster: Roster


def look(window: Window, world: World) -> Scene | None:
    if not (seen := window.within(world.size)) or not Hollow.runs_in(world):
        return None
    hollow, names = Hollow(world), ("height", "water", "plant", "carrion")
    layers = {name: world.read_layer(name, seen).astype(np.float32) for name in names}
    return Scene(seen, layers, hollow.roster())


def species_colour(row: int) -> str:
    return SPECIES_COLOURS[row % len(SPECIES_COLOURS)]


class Landscape:
    def __init__(self) -> None:
        self._made_for: Any = None

    def paint(self, painter: QPainter, view: MapView, scene: Scene) -> None:
        window = scene.window
        detail = int(
            min(view.zoom * view.devicePixelRatioF(), MOST_DETAIL, (MOST_PIXELS / window.width / window.height) ** 0.5)
        )
        detail = max(detail, 1)
        if (key := (window, detail, scene.layers["height"].tobytes())) != self._made_for:
            self._made_for = key
            self._lay_ground(scene, detail)
        plant, carrion = (scene.layers[name][:, None, :, None] for name in ("plant", "carrion"))
        pixels = np.where(self._bush < 0.86 * np.sqrt(np.minimum(plant, 130) / 130), self._leaves, self._ground)
        pixels[self._heap < np.sqrt(np.minimum(carrion, 40) / 300) * (carrion > 0.25)] = 0xFFE6D5C0
        picture = QImage(pixels.data, window.width * detail, window.height * detail, QImage.Format.Format_RGB32)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(view.rectangle(window), picture)

    def _lay_ground(self, scene: Scene, detail: int) -> None:
        """All that stays the same from tick to tick, as [row, y in cell, column, x in cell]."""
        from scipy import ndimage

        window = scene.window
        shape = (window.height, detail, window.width, detail)

        def smooth(name: str, cells: float) -> Field:
            fine = scene.layers[name].repeat(detail, 0).repeat(detail, 1)
            return np.asarray(ndimage.gaussian_filter(fine, cells * detail, mode="nearest"), np.float32)

        height, wet, deep = smooth("height", 0.7), smooth("water", 0.45), smooth("water", 1.6)
        slope = sum(np.gradient(height)) * detail if min(height.shape) > 1 else 0 * height
        shade = np.clip(1 + 3.2 * slope, 0.72, 1.3)[..., None]  # lit from the north-west
        land = (
            _ramp(height, {0.05: (104, 112, 66), 0.35: (128, 118, 78), 0.7: (150, 132, 104), 1: (176, 168, 152)})
            * shade
        )
        land += (np.array([196, 180, 130]) - land) * np.clip(wet * 2.4, 0, 1)[..., None]  # the beach
        water = _ramp(deep, {0.35: (92, 172, 196), 1: (24, 84, 148)})
        self._ground = _packed(land + (water - land) * np.clip((wet - 0.5) * detail + 0.5, 0, 1)[..., None]).reshape(
            shape
        )

        # Each cell's bush and heap have a place and a tint of their own, which follow from where the cell is.
        y, x = np.mgrid[window.slices]
        own = [
            (np.sin(x * a + y * b) * 43758.5 % 1)[:, None, :, None]
            for a, b in ((12.99, 78.23), (39.35, 11.14), (73.16, 52.24))
        ]
        inside = (np.arange(detail) + 0.5) / detail - 0.5
        dx, dy = (
            inside[None, None, None, :] - 0.16 * (own[0] - 0.5),
            inside[None, :, None, None] - 0.16 * (own[1] - 0.5),
        )
        self._bush, self._heap = (
            (np.hypot(dx, dy) * 2).astype(np.float32),
            (np.hypot(dx - 0.15, dy - 0.15) * 2).astype(np.float32),
        )
        glow = (1 - 0.55 * (dx + dy) + 0.25 * (own[2] - 0.5)).reshape(height.shape)
        self._leaves = _packed(np.array([58, 132, 58]) * glow[..., None] * shade).reshape(shape)


def paint_creatures(painter: QPainter, view: MapView, scene: Scene, followed: int | None) -> None:
    """The body has the coat's hue, the spot has the marking's, and the outline tells the species."""
    them, (left, top, width, height) = scene.roster, scene.window
    shown = (them.x >= left - 1) & (them.x < left + width + 1) & (them.y >= top - 1) & (them.y < top + height + 1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pens = [QPen(QColor(colour), 0.22) for colour in SPECIES_COLOURS]
    for identity, row, x, y, heading, bulk, _, (coat, marking, coverage, part) in zip(
        *(each[shown].tolist() for each in them), strict=True
    ):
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
            painter.fillRect(
                QRectF(-0.3, -0.3 * coverage, 0.6 * coverage, 0.6 * coverage),
                QColor.fromHsvF((marking + 0.62) % 1, 0.4, 1),
            )


def _ramp(values: Field, stops: dict[float, tuple[int, int, int]]) -> NDArray[Any]:
    return np.stack([np.interp(values, list(stops), channel) for channel in zip(*stops.values(), strict=True)], axis=-1)


def _packed(colours: NDArray[Any]) -> NDArray[np.uint32]:
    return codes(colours.clip(0, 255).astype(np.uint8)).astype(np.uint32)
