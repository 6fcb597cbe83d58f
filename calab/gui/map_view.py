"""The map: the part of the world that is on screen, at any zoom, with sharp cells."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from calab.gui import colouring, theme
from calab.gui.colouring import Colouring
from calab.gui.session import Session
from calab.lab.camera import Camera
from calab.lab.shapes import Point
from calab.lab.shots import MapFrame, Shot
from calab.space import Window

GRID_ZOOM = 6
"""The fewest pixels to a cell at which grid lines are drawn."""
WHEEL_ZOOM = 1.25
"""For each notch, which is 120 units."""
MOST_PAINTED = 1 << 15
"""Pixels across. Qt cannot paint a picture much larger."""


class MapView(QWidget):
    pressed = Signal(QPointF)
    dragged = Signal(QPointF)
    released = Signal(QPointF)
    hovered = Signal(QPointF)
    """These four give a point of the widget. The first three are for the left button."""
    zoomed = Signal()
    """The camera has moved, or `following` has changed."""

    def __init__(self, session: Session, colours: Colouring) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName="Map")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 200)
        self._session = session
        self._colouring = colours
        self.camera = Camera(session.facts.space, self.width(), self.height())
        self.grid = True
        self.panning = False
        """Whether the left button pans too."""
        self.following = False
        self.overlays: list[Callable[[QPainter], None]] = []
        self.frame: MapFrame | None = None
        self.frames_painted = 0
        self._fitted = True
        """Whether the user has left the camera alone since the last Fit."""
        self._picture: QImage | None = None
        self._grab: QPointF | None = None
        colours.changed.connect(self._follow_world)
        session.restarted.connect(self._fit_again)
        session.opened.connect(self.fit)

    # Between the widget's points and the world's cells

    @property
    def zoom(self) -> float:
        """Points to a cell."""
        return self.camera.zoom / self.camera.density

    def cell_at(self, point: QPointF) -> Point:
        return self.camera.cell_at(*self._pixel(point))

    def corner_of(self, x: int, y: int) -> QPointF:
        return QPointF(*self.camera.pixel_of(x, y)) / self.camera.density

    def middle_of(self, x: int, y: int) -> QPointF:
        return self.corner_of(x, y) + QPointF(self.zoom, self.zoom) / 2

    def rectangle(self, window: Window) -> QRectF:
        return QRectF(self.corner_of(window.x, window.y), self.corner_of(window.right, window.bottom))

    def to_cells(self, point: QPointF) -> QPointF:
        """For things that lie between the cells of a bounded world. Far out on the plane, floats are too coarse."""
        x, y = self.camera.place_at(*self._pixel(point))
        return QPointF(float(x), float(y))

    def to_screen(self, x: float, y: float) -> QPointF:
        """The other way."""
        camera = self.camera
        return QPointF(x * camera.zoom - camera.left, y * camera.zoom - camera.top) / camera.density

    def _pixel(self, point: QPointF) -> tuple[float, float]:
        return point.x() * self.camera.density, point.y() * self.camera.density

    # Moving the camera

    def fit(self) -> None:
        """A bounded world, or else the pattern."""
        self._fitted = True
        if self.camera.space.endless:
            self._session.read(lambda world: world.window, self._fit_to)
        else:
            self._fit_to(self.camera.space.whole)

    def set_following(self, following: bool) -> None:
        self.following = following
        self._look_through(self.camera)
        if following:
            self.fit()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        self._move_by_hand(self.camera.zoomed(factor, None if about is None else self._pixel(about)))

    def centre_on(self, x: float, y: float) -> None:
        if not self._fitted:
            self._look_through(self.camera.centred_on(x, y))

    def set_grid(self, grid: bool) -> None:
        self.grid = grid
        self.update()

    def _fit_again(self) -> None:
        if self._fitted:
            self.fit()

    def _fit_to(self, window: Window) -> None:
        if self._fitted:
            self._look_through(self.camera.fitted(window))

    def _move_by_hand(self, camera: Camera) -> None:
        self._fitted = False
        self.following = False
        self._look_through(camera)

    def _look_through(self, camera: Camera) -> None:
        self.camera = camera
        colours = self._colouring
        shot = Shot(camera, self.following, colours.layer, noise=colours.by_plane, steady=colours.steady)
        self._session.watch("map", shot.take, self._show)
        self.zoomed.emit()
        self.update()

    def _follow_world(self) -> None:
        """Its space or its colours have changed."""
        space = self._session.facts.space
        resized = space.sides != self.camera.space.sides
        self._picture = None
        self._look_through(replace(self.camera, space=space))
        if resized:
            self.frame = None
            self.fit()

    def _show(self, frame: MapFrame | None) -> None:
        if frame and frame.camera.space.sides != self.camera.space.sides:  # it was taken of the world before
            return
        self.frame = frame
        self._picture = None
        if frame and self.following and frame.moved:
            self._look_through(frame.camera.resized(self.camera.width, self.camera.height))
        self.update()

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._surround())
            if self.frame:
                self._paint_cells(painter, self.frame)
            for overlay in self.overlays:
                painter.save()
                overlay(painter)
                painter.restore()
            if self.frame and self.frame.levels:
                self._paint_colour_bar(painter, *self.frame.levels)

    def _surround(self) -> QColor:
        """The plane has no outside, so what the next frame will show is taken to be empty."""
        if self.camera.space.is_plane:
            return QColor(*self._colouring.colours[0].tolist())
        return QColor(theme.current.surround)

    def _paint_cells(self, painter: QPainter, frame: MapFrame) -> None:
        window, shrink, sample, union = frame.overview
        area = self.rectangle(window)
        if max(area.width(), area.height()) > MOST_PAINTED or not area.intersects(QRectF(self.rect())):
            return  # the camera has leapt since this frame was asked for
        if self._picture is None:
            colours = colouring.layer_palette() if frame.levels else self._colouring.colours
            self._picture = colouring.shrunk_image(sample, union, colours)
            self.frames_painted += 1
        painter.drawImage(area, self._picture, QRectF(0, 0, window.width / shrink, window.height / shrink))
        if self.grid and self.zoom >= GRID_ZOOM and shrink == 1:
            self._paint_grid(painter, area, window)

    def _paint_grid(self, painter: QPainter, area: QRectF, window: Window) -> None:
        xs = [area.left() + column * self.zoom for column in range(window.width + 1)]
        ys = [area.top() + row * self.zoom for row in range(window.height + 1)]
        painter.setPen(QPen(QColor(128, 136, 160, min(70, int(4 * self.zoom))), 0))
        painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in xs])
        painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in ys])

    def _paint_colour_bar(self, painter: QPainter, low: float, high: float) -> None:
        box = QRectF(10, self.height() - 52, 240, 42)
        painter.fillRect(box, theme.current.window)
        bar = colouring.image(np.arange(256, dtype=np.uint8)[None], colouring.layer_palette())
        painter.drawImage(box.adjusted(8, 8, -8, -24), bar)
        painter.setPen(theme.current.text)
        captions = {
            Qt.AlignmentFlag.AlignLeft: f"{low:.3g}",
            Qt.AlignmentFlag.AlignHCenter: self._colouring.layer or "",
            Qt.AlignmentFlag.AlignRight: f"{high:.3g}",
        }
        for side, text in captions.items():
            painter.drawText(box.adjusted(8, 0, -8, -4), side | Qt.AlignmentFlag.AlignBottom, text)

    # Events

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure_screen()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._measure_screen()
        return super().event(event)

    def _measure_screen(self) -> None:
        """A message that opens above the map resizes it too, and must not move the plane from under the pen."""
        density = self.devicePixelRatioF()
        camera = replace(self.camera, density=density)
        self._look_through(camera.resized(round(self.width() * density), round(self.height() * density)))
        if not camera.space.endless:
            self._fit_again()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(WHEEL_ZOOM ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.panning:
            self._grab = event.position()
        else:
            self.pressed.emit(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grab is not None:
            dx, dy = map(round, self._pixel(event.position() - self._grab))
            self._grab += QPointF(dx, dy) / self.camera.density
            self._move_by_hand(self.camera.panned(dx, dy))
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(event.position())
        self.hovered.emit(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grab = None
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit(event.position())
