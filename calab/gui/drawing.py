"""What the mouse does on the map: the drawing tools, the selection and the clipboard."""

from collections.abc import Callable
from functools import partial
from typing import cast, get_args

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen

from calab.formats.bodies import Body, size_of
from calab.gui import colouring, theme
from calab.gui.colouring import Colouring
from calab.gui.map_view import MapView
from calab.gui.session import Session
from calab.lab import clipboard, editing, starting
from calab.lab.editing import Pen
from calab.lab.shapes import Point, Shape, spanned
from calab.lab.turning import Turn, turned
from calab.lab.views import from_afar
from calab.space import Window
from calab.world import World

SHAPES = get_args(Shape)
FREEHAND = ("brush", "eraser")
OVERSHOOT = 64
"""A shape may reach this far beyond a bounded world, and half its side more."""


class Drawing(QObject):
    changed = Signal()
    """The tool or the pen."""

    def __init__(self, session: Session, view: MapView, colours: Colouring) -> None:
        super().__init__()
        self._session = session
        self._view = view
        self._colouring = colours
        self.tool = "brush"
        self.pen = Pen(1)
        self.ink: Callable[[World, Pen, Shape, Point, Point], None] = editing.draw
        """What a stroke does. A panel may put its own here."""
        self.selection: Window | None = None
        self.floating: Body | None = None
        """Pasted cells that follow the mouse until a click puts them down."""
        self._click: Callable[[QPointF], None] | None = None
        self._anchor: Point | None = None
        """Where the drag began."""
        self._cursor: Point = (0, 0)
        self._prologue = session.facts.rule.prologue
        view.overlays.append(self._paint)
        view.pressed.connect(self._press)
        view.dragged.connect(self._drag)
        view.released.connect(self._release)
        view.hovered.connect(self._hover)
        session.changed.connect(self._suit_the_rule)
        session.restarted.connect(self.deselect)

    # The tool and the pen

    @property
    def state(self) -> int:
        """The pen's, by the rule's own numbers."""
        return int(self._session.facts.rule.state_of[self.pen.byte])

    def set_tool(self, tool: str, click: Callable[[QPointF], None] | None = None) -> None:
        """A panel's own tool is called "own". Its `click` is given the place in cells."""
        self.tool = tool
        self._click = click
        self._view.panning = tool == "pan"
        self._view.setCursor(Qt.CursorShape.OpenHandCursor if tool == "pan" else Qt.CursorShape.CrossCursor)
        self.changed.emit()

    def set_pen(self, pen: Pen) -> None:
        self.pen = pen
        self.changed.emit()

    def set_state(self, state: int) -> None:
        self._set_byte(int(self._session.facts.rule.byte_of[state]))

    def _set_byte(self, byte: int) -> None:
        self.set_pen(self.pen._replace(byte=byte))

    def _suit_the_rule(self) -> None:
        rule = self._session.facts.rule
        if rule.prologue != self._prologue:
            self._prologue = rule.prologue
            self.set_pen(Pen.suited_to(rule)._replace(width=self.pen.width, filled=self.pen.filled))

    def _pen_in_hand(self) -> Pen:
        """It draws what the map will show."""
        if self.tool == "eraser":
            return self.pen.eraser
        return self.pen._replace(against_background=self._colouring.steady)

    # The selection

    def select_all(self) -> None:
        self._session.read(lambda world: world.window, self._select)

    def deselect(self) -> None:
        self.floating = None
        self._select(None)

    def copy(self) -> None:
        """The selection, or else the whole world."""
        self._session.read(partial(clipboard.copy, window=self.selection, planes=self.pen.planes), _to_clipboard)

    def cut(self) -> None:
        if self.selection:
            self._session.do(partial(clipboard.cut, window=self.selection, planes=self.pen.planes), _to_clipboard)
        else:
            self.copy()

    def clear(self) -> None:
        if self.selection:
            self._session.edit(partial(editing.clear, window=self.selection, planes=self.pen.planes))

    def hold(self, cells: Body) -> None:
        """Lets cells that fit in the world follow the mouse."""
        if all(size_of(cells)):
            self.floating = cells
            self._view.setFocus()
            self._view.update()

    def turn(self, turn: Turn) -> None:
        """Flips or rotates what is being pasted, or else the selection, or else the whole world."""
        if self.floating is not None:
            cells = turned(self.floating, turn)
            width, height = size_of(cells)
            self.floating = None
            self._session.do(partial(starting.make_room, width=width, height=height), lambda _: self.hold(cells))
            return
        selection = self.selection
        planes = self.pen.planes

        def turn_cells(world: World) -> Window:
            return editing.turn_in_place(world, selection or world.window, turn, planes)

        self._session.edit(turn_cells, self._select if selection else None)

    def _select(self, window: Window | None) -> None:
        self.selection = window
        self._view.update()

    # The mouse

    def _press(self, point: QPointF) -> None:
        session = self._session
        pen = self._pen_in_hand()
        cell = self._view.cell_at(point)
        inside = session.facts.space.clip(Window(*cell, 1, 1))
        self._cursor = self._near(point)
        if self.floating is not None:
            self._put_down(self.floating)
        elif self._click:
            self._click(self._view.to_cells(point))
        elif self.tool == "picker":
            if inside:
                session.read(lambda world: editing.pick(world, cell, pen.against_background), self._set_byte)
        elif self.tool == "fill":
            if inside:
                looks = colouring.codes(self._colouring.colours)
                session.edit(lambda world: editing.flood(world, pen, cell, looks))
        else:
            self._anchor = self._cursor
            if self.tool in FREEHAND:
                self._draw("line", self._cursor, self._cursor, undoable=True)

    def _drag(self, point: QPointF) -> None:
        previous = self._cursor
        self._cursor = self._near(point)
        if self._anchor and self.tool in FREEHAND and previous != self._cursor:
            self._draw("line", previous, self._cursor, undoable=False)
        self._view.update()

    def _release(self, point: QPointF) -> None:
        anchor = self._anchor
        cell = self._near(point)
        self._anchor = None
        if anchor and self.tool in SHAPES:
            self._draw(cast(Shape, self.tool), anchor, cell, undoable=True)
        elif anchor and self.tool == "select":
            self._select(self._session.facts.space.clip(spanned(anchor, cell)) if cell != anchor else None)
        self._view.update()

    def _hover(self, point: QPointF) -> None:
        self._cursor = self._near(point)
        if self.floating is not None:
            self._view.update()

    def _near(self, point: QPointF) -> Point:
        """The cell there, but not so far outside a bounded world that a shape would be enormous."""
        x, y = self._view.cell_at(point)
        width, height = self._session.facts.space.sides
        return _near_side(x, width), _near_side(y, height)

    def _draw(self, shape: Shape, start: Point, end: Point, undoable: bool) -> None:
        pen = self._pen_in_hand()
        ink = self.ink
        self._session.edit(lambda world: ink(world, pen, shape, start, end), undoable=undoable)

    def _put_down(self, cells: Body) -> None:
        x, y, _, _ = self._floating_place(cells)
        self.floating = None
        self._session.edit(partial(editing.paste, at=(x, y), body=cells, planes=self.pen.planes), self._select)

    def _floating_place(self, cells: Body) -> Window:
        width, height = size_of(cells)
        x, y = self._cursor
        return editing.placed(self._session.facts.space, (x - width // 2, y - height // 2), (width, height))

    # On the map

    def _paint(self, painter: QPainter) -> None:
        outline = self.selection
        if self.floating is not None:
            outline = self._floating_place(self.floating)
            self._paint_floating(painter, self.floating, outline)
        elif self._anchor and self.tool == "select":
            outline = spanned(self._anchor, self._cursor)
        elif self._anchor and self.tool in SHAPES:
            self._paint_shape(painter, self._anchor)
        if outline and (shown := outline.overlap(self._nearly_in_sight())):
            accent = QColor(theme.DARK.accent)
            painter.setPen(QPen(accent, 1, Qt.PenStyle.DashLine))
            painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 36))
            painter.drawRect(self._view.rectangle(shown))

    def _nearly_in_sight(self) -> Window:
        """Outlines are cut down to this, since Qt would work out each dash of a line of any length."""
        camera = self._view.camera
        return camera.sight.grown(4 * camera.shrink, 4 * camera.shrink)

    def _paint_floating(self, painter: QPainter, cells: Body, place: Window) -> None:
        if shown := place.overlap(self._nearly_in_sight()):
            part = from_afar(cells, shown.relative_to(place), self._view.camera.shrink)
            painter.setOpacity(0.85)
            painter.drawImage(self._view.rectangle(shown), colouring.image(part, self._colouring.colours))

    def _paint_shape(self, painter: QPainter, anchor: Point) -> None:
        view = self._view
        colour = QColor(255, 255, 255, 150)
        start, end = view.middle_of(*anchor), view.middle_of(*self._cursor)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, max(1, self.pen.width * view.zoom), c=Qt.PenCapStyle.RoundCap))
        painter.setBrush(colour if self.pen.filled else Qt.BrushStyle.NoBrush)
        inset = (self.pen.width - 1) * view.zoom / 2
        box = QRectF(start, end).normalized().adjusted(inset, inset, -inset, -inset)
        if self.tool == "line":
            painter.drawLine(start, end)
        elif self.tool == "rectangle":
            painter.drawRect(box)
        else:
            painter.drawEllipse(box)


def _near_side(place: int, side: int | None) -> int:
    if side is None:
        return place
    beyond = side // 2 + OVERSHOOT
    return min(max(place, -beyond), side + beyond)


def _to_clipboard(text: str) -> None:
    QGuiApplication.clipboard().setText(text)
