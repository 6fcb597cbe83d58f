"""The map: the part of the world that is on screen, at any zoom, with sharp cells."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from calab.gui import colouring, theme
from calab.gui.colouring import Colouring
from calab.gui.session import Session
from calab.lab.views import Overview, overview
from calab.space import Window
from calab.world import World

MOST_ZOOM, GRID_ZOOM = 128, 6
"""Pixels to a cell: the most, and the least at which grid lines are drawn."""


class Frame(NamedTuple):
    overview: Overview
    generation: int
    levels: tuple[float, float] | None = None
    """For a layer: the values at the two ends of the colour bar."""


def _look(wanted: Window, shrink: int, layer: str | None, noise: bool, steady: bool, world: World) -> Frame | None:
    if not (window := wanted.within(world.size)):
        return None
    if layer is None or layer not in world.layer_names:
        return Frame(overview(world, window, shrink, noise, steady), world.generation)
    values = np.nan_to_num(world.read_layer(layer, window, shrink).astype(np.float32), posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    states = ((values - low) * (255 / (high - low or 1))).astype(np.uint8)
    return Frame(Overview(window, shrink, states), world.generation, (low, high))


class MapView(QWidget):
    pressed, dragged, released, hovered = (Signal(QPointF) for _ in range(4))
    """With the place in cells, for the left button."""
    zoomed = Signal()

    def __init__(self, session: Session, colours: Colouring) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName="Map")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 200)
        self._session, self._colouring = session, colours
        self.zoom, self._corner = 1.0, QPointF()
        """Pixels to a cell, and where on screen the world's top-left corner is."""
        self.grid, self.panning, self._fitted = True, False, True
        self.overlays: list[Callable[[QPainter], None]] = []
        self.frame: Frame | None = None
        self.frames_painted = 0
        self._picture: QImage | None = None
        self._grab: QPointF | None = None
        self._size, self._origin, self._name = (0, 0), (0, 0), ""
        colours.changed.connect(self._follow)

    def to_cells(self, point: QPointF) -> QPointF:
        return (point - self._corner) / self.zoom

    def to_screen(self, x: float, y: float) -> QPointF:
        return self._corner + QPointF(x, y) * self.zoom

    def rectangle(self, window: Window) -> QRectF:
        return QRectF(
            self.to_screen(window.x, window.y), self.to_screen(window.x + window.width, window.y + window.height)
        )

    def fit(self) -> None:
        (width, height), ratio = self._size, self.devicePixelRatioF()
        pixels = min((self.width() - 8) / max(width, 1), (self.height() - 8) / max(height, 1), MOST_ZOOM) * ratio
        # A whole number of the screen's pixels to a cell keeps all cells alike, where that wastes little room.
        even = math.floor(pixels) if pixels >= 1 else 1 / math.ceil(1 / pixels)
        zoom = (even if even > 0.75 * pixels else pixels) / ratio
        self._place(zoom, QPointF(self.width() - width * zoom, self.height() - height * zoom) / 2, fitted=True)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about, ratio = about or QRectF(self.rect()).center(), self.devicePixelRatioF()
        zoom = min(max(self.zoom * factor, min(1, 100 / max(self._size))), MOST_ZOOM)
        if zoom * ratio > 1 and abs(math.log(factor)) > 0.1:  # not for a touchpad's tiny steps
            zoom = (math.ceil if factor > 1 else math.floor)(round(zoom * ratio, 6)) / ratio
        self._place(zoom, about - self.to_cells(about) * zoom)

    def centre_on(self, x: float, y: float) -> None:
        if not self._fitted:
            self._place(self.zoom, QRectF(self.rect()).center() - QPointF(x, y) * self.zoom)

    def set_grid(self, grid: bool) -> None:
        self.grid = grid
        self.update()

    def _place(self, zoom: float, corner: QPointF, fitted: bool = False) -> None:
        ratio, (width, height) = self.devicePixelRatioF(), self._size
        x = min(max(corner.x(), 20 - width * zoom), self.width() - 20)  # some of the world always stays in sight
        y = min(max(corner.y(), 20 - height * zoom), self.height() - 20)
        self.zoom, self._corner, self._fitted = zoom, QPointF(round(x * ratio), round(y * ratio)) / ratio, fitted
        self._ask()
        self.zoomed.emit()
        self.update()

    def _follow(self) -> None:
        facts = self._session.facts
        shift = QPointF(*np.subtract(facts.origin, self._origin).tolist())
        if facts.grows and facts.rule.name == self._name and facts.size != self._size and not self._fitted:
            self._size, self._origin, self.frame = facts.size, facts.origin, None
            self._place(self.zoom, self._corner + shift * self.zoom)  # the same cells stay in sight
        elif (self._size, self._name) != (facts.size, facts.rule.name):
            self._origin = facts.origin
            self._size, self._name, self.frame = facts.size, facts.rule.name, None
            self.fit()
        self._ask()
        self._show(self.frame)

    def _ask(self) -> None:
        shrink = max(1, math.ceil(1 / (self.zoom * self.devicePixelRatioF()) - 1e-6))
        first, last = self.to_cells(QPointF()), self.to_cells(QPointF(self.width(), self.height()))
        x, y = int(first.x() // shrink * shrink), int(first.y() // shrink * shrink)
        window = Window(x, y, math.ceil(last.x()) - x, math.ceil(last.y()) - y)
        self._session.watch(
            "map",
            partial(
                _look,
                window,
                shrink,
                self._colouring.layer,
                self._colouring.by_plane,
                self._colouring.mode == colouring.STEADY,
            ),
            self._show,
        )

    def _show(self, frame: Frame | None) -> None:
        self.frame, self._picture = frame, None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.current.surround)
            if self.frame:
                self._paint_cells(painter, self.frame)
            for overlay in self.overlays:
                painter.save()
                overlay(painter)
                painter.restore()
            if self.frame and self.frame.levels:
                self._paint_colour_bar(painter, *self.frame.levels)

    def _paint_cells(self, painter: QPainter, frame: Frame) -> None:
        window, shrink, sample, union = frame.overview
        if self._picture is None:
            colours = colouring.layer_palette() if frame.levels else self._colouring.colours
            self._picture = colouring.shrunk_image(sample, union, colours)
            self.frames_painted += 1
        area = self.rectangle(window)
        painter.drawImage(area, self._picture, QRectF(0, 0, window.width / shrink, window.height / shrink))
        if self.grid and self.zoom >= GRID_ZOOM and shrink == 1:
            xs = [area.left() + i * self.zoom for i in range(window.width + 1)]
            ys = [area.top() + i * self.zoom for i in range(window.height + 1)]
            painter.setPen(QPen(QColor(128, 136, 160, min(70, int(4 * self.zoom))), 0))
            painter.drawLines([QLineF(x, ys[0], x, ys[-1]) for x in xs] + [QLineF(xs[0], y, xs[-1], y) for y in ys])

    def _paint_colour_bar(self, painter: QPainter, low: float, high: float) -> None:
        box = QRectF(10, self.height() - 52, 240, 42)
        painter.fillRect(box, theme.current.window)
        bar = colouring.image(np.arange(256, dtype=np.uint8)[None], colouring.layer_palette())
        painter.drawImage(box.adjusted(8, 8, -8, -24), bar)
        painter.setPen(theme.current.text)
        align: Any = Qt.AlignmentFlag
        for text, side in [
            (f"{low:.3g}", align.AlignLeft),
            (self._colouring.layer, align.AlignHCenter),
            (f"{high:.3g}", align.AlignRight),
        ]:
            painter.drawText(box.adjusted(8, 0, -8, -4), side | align.AlignBottom, text or "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit() if self._fitted else self._ask()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.fit()
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.panning:
            self._grab = event.position() - self._corner
        else:
            self.pressed.emit(self.to_cells(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grab is not None:
            self._place(self.zoom, event.position() - self._grab)
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(self.to_cells(event.position()))
        self.hovered.emit(self.to_cells(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grab = None
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit(self.to_cells(event.position()))
