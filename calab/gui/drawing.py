"""What the mouse does on the map: the drawing tools, the selection and the clipboard."""

from collections.abc import Callable
from functools import partial
from typing import cast, get_args

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen, QTransform

from calab.formats.bodies import Body, size_of
from calab.gui import colouring, theme
from calab.gui.colouring import Colouring
from calab.gui.map_view import MapView
from calab.gui.session import Session
from calab.lab import clipboard, editing, starting
from calab.lab.editing import Pen
from calab.lab.moving import Carrier
from calab.lab.shapes import Point, Shape, spanned
from calab.lab.tilings import Tiling
from calab.lab.turning import Turn, turned
from calab.lab.views import from_afar
from calab.space import Window
from calab.world import World

SHAPES = get_args(Shape)
FREEHAND = ("brush", "eraser")
KEY_PAN = 40
"""Pixels."""
OVERSHOOT = 64
"""A shape may reach this far beyond a bounded world, and half its side more."""


class Drawing(QObject):
    changed = Signal()
    """The tool or the pen."""
    outline_changed = Signal()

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
        self._is_stamp = False
        """Whether they stay in hand after that, and leave alone what lies under their empty cells."""
        self._carrier = Carrier()
        self._grip: Point | None = None
        """While the selection is being dragged: the cell under the mouse, counted from its corner."""
        self._has_moved = False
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
        view.nudged.connect(self._nudge)
        view.confirmed.connect(self._put_down)
        view.pans_at = self._pans_at
        session.changed.connect(self._suit_the_rule)
        session.restarted.connect(self.deselect)

    @property
    def view(self) -> MapView:
        return self._view

    # The tool and the pen

    @property
    def state(self) -> int:
        """The pen's, by the rule's own numbers."""
        return int(self._session.facts.rule.state_of[self.pen.byte])

    def set_tool(self, tool: str, click: Callable[[QPointF], None] | None = None) -> None:
        """A panel's own tool is called "own". Its `click` is given the place in cells."""
        self.tool = tool
        self._click = click
        self._show_cursor()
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

    @property
    def outline(self) -> Window | None:
        """Of what is being pasted or selected, or else the selection."""
        if self.floating is not None:
            return self._floating_place(self.floating)
        if self._anchor and self.tool == "select":
            return spanned(self._anchor, self._cursor)
        return self.selection

    def select_all(self) -> None:
        self._session.read(lambda world: world.window, self._select)

    def deselect(self) -> None:
        if self.floating is not None and self._is_stamp:
            self._session.told.emit("")  # takes back how to use it
        self.floating = None
        self._grip = None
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

    def hold(self, cells: Body, stamp: bool = False) -> None:
        """Lets cells that fit in the world follow the mouse. A stamp can be put down again and again."""
        if all(size_of(cells)):
            self.floating = cells
            self._is_stamp = stamp
            if not self._view.underMouse():
                self._cursor = self._near(QRectF(self._view.rect()).center())
            self._view.setFocus()
            self._select(None)
            if stamp:
                self._session.told.emit("Click to stamp. X, Y, < and > turn it, and Esc puts it away.")

    def turn(self, turn: Turn) -> None:
        """Flips or rotates what is being pasted, or else the selection, or else the whole world."""
        if self.floating is not None:
            cells = turned(self.floating, turn)
            width, height = size_of(cells)
            self.floating = None
            room = partial(starting.make_room, width=width, height=height)
            self._session.do(room, lambda _: self.hold(cells, self._is_stamp))
            return
        selection = self.selection
        planes = self.pen.planes

        def turn_cells(world: World) -> Window:
            return editing.turn_in_place(world, selection or world.window, turn, planes)

        self._session.edit(turn_cells, self._select if selection else None)

    def _select(self, window: Window | None) -> None:
        self.selection = window
        self._redraw()

    def _redraw(self) -> None:
        self._view.update()
        self.outline_changed.emit()

    def _nudge(self, dx: int, dy: int) -> None:
        """What is being pasted, or else the selection, or else the view."""
        down = dy if self._view.camera.tiling.pitch > 0 else -dy
        if self.floating is not None:
            self._cursor = self._cursor[0] + dx, self._cursor[1] + down
            self._redraw()
        elif self.selection:
            self._move_to(self.selection.x + dx, self.selection.y + down, undoable=True)
        else:
            self._view.pan_by(-KEY_PAN * dx, -KEY_PAN * dy)

    def _move_to(self, x: int, y: int, undoable: bool) -> None:
        old = self.selection
        if old and (new := editing.placed(self._session.facts.space, (x, y), old.size)) != old:
            planes = self.pen.planes
            self._session.do(lambda timeline: self._carrier.move(timeline, old, (new.x, new.y), planes, undoable))
            self._has_moved = True
            self._select(new)

    # The mouse

    def _press(self, point: QPointF) -> None:
        session = self._session
        pen = self._pen_in_hand()
        cell = self._view.cell_at(point)
        inside = session.facts.space.clip(Window(*cell, 1, 1))
        self._cursor = self._near(point)
        if self.floating is not None:
            self._put_down()
        elif self.selection and self._is_selected(cell):
            self._grip = cell[0] - self.selection.x, cell[1] - self.selection.y
            self._has_moved = False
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
        if self._grip:
            x, y = self._cursor
            self._move_to(x - self._grip[0], y - self._grip[1], undoable=not self._has_moved)
        elif self._anchor and self.tool in FREEHAND and previous != self._cursor:
            self._draw("line", previous, self._cursor, undoable=False)
        self._redraw()

    def _release(self, point: QPointF) -> None:
        anchor = self._anchor
        cell = self._near(point)
        self._anchor = None
        if self._grip and not self._has_moved:  # a plain click lets go, so that the next can draw there
            self._select(None)
        self._grip = None
        if anchor and self.tool in SHAPES:
            self._draw(cast(Shape, self.tool), anchor, cell, undoable=True)
        elif anchor and self.tool == "select":
            self._select(self._session.facts.space.clip(spanned(anchor, cell)) if cell != anchor else None)
        self._view.update()

    def _hover(self, point: QPointF) -> None:
        self._cursor = self._near(point)
        self._show_cursor()
        if self.floating is not None:
            self._redraw()

    def _is_selected(self, cell: Point) -> bool:
        return self.selection is not None and self.selection.holds(Window(*cell, 1, 1))

    def _pans_at(self, point: QPointF) -> bool:
        return self.tool == "pan" and self.floating is None and not self._is_selected(self._view.cell_at(point))

    def _show_cursor(self) -> None:
        shape = Qt.CursorShape.OpenHandCursor if self.tool == "pan" else Qt.CursorShape.CrossCursor
        self._view.setCursor(Qt.CursorShape.SizeAllCursor if self._is_selected(self._cursor) else shape)

    def _near(self, point: QPointF) -> Point:
        """The cell there, but not so far outside a bounded world that a shape would be enormous."""
        x, y = self._view.cell_at(point)
        width, height = self._session.facts.space.sides
        return _near_side(x, width), _near_side(y, height)

    def _draw(self, shape: Shape, start: Point, end: Point, undoable: bool) -> None:
        pen = self._pen_in_hand()
        ink = self.ink
        self._session.edit(lambda world: ink(world, pen, shape, start, end), undoable=undoable)

    def _put_down(self) -> None:
        if (cells := self.floating) is None:
            return
        x, y, _, _ = self._floating_place(cells)
        put = partial(self._carrier.put_down, at=(x, y), body=cells, planes=self.pen.planes, opaque=not self._is_stamp)
        if self._is_stamp:
            self._session.do(put)
        else:
            self.floating = None
            self._session.do(put, self._select)

    def _floating_place(self, cells: Body) -> Window:
        width, height = size_of(cells)
        x, y = self._cursor
        return editing.placed(self._session.facts.space, (x - width // 2, y - height // 2), (width, height))

    # On the map

    def _paint(self, painter: QPainter) -> None:
        outline = self.outline
        if self.floating is not None and outline:
            self._paint_floating(painter, self.floating, outline)
        elif self._anchor and self.tool in SHAPES:
            self._paint_shape(painter, self._anchor)
        if outline and (shown := outline.overlap(self._nearly_in_sight())):
            accent = QColor(theme.DARK.accent)
            painter.setPen(QPen(accent, 1, Qt.PenStyle.DashLine))
            painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 36))
            painter.drawPolygon(self._view.outline(shown))

    def _nearly_in_sight(self) -> Window:
        """Outlines are cut down to this, since Qt would work out each dash of a line of any length."""
        camera = self._view.camera
        return camera.sight.grown(4 * camera.shrink, 4 * camera.shrink)

    def _paint_floating(self, painter: QPainter, cells: Body, place: Window) -> None:
        if shown := place.overlap(self._nearly_in_sight()):
            shrink = min(self._view.camera.shrink, max(shown.size))
            part = from_afar(cells, shown.relative_to(place), self._view.camera.shrink)
            picture = colouring.image(part, self._colouring.colours, clear_background=self._is_stamp)
            painter.setOpacity(0.85)
            self._view.paint_picture(painter, picture, shown, shrink)

    def _paint_shape(self, painter: QPainter, anchor: Point) -> None:
        view = self._view
        colour = QColor(255, 255, 255, 150)
        start, end = view.middle_of(*anchor), view.middle_of(*self._cursor)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, max(1, self.pen.width * view.zoom), c=Qt.PenCapStyle.RoundCap))
        painter.setBrush(colour if self.pen.filled else Qt.BrushStyle.NoBrush)
        inset = (self.pen.width - 1) * view.zoom / 2
        upright_end = _sheared(start, view.camera.tiling).inverted()[0].map(end)
        box = QRectF(start, upright_end).normalized().adjusted(inset, inset, -inset, -inset)
        if self.tool == "line":
            painter.drawLine(start, end)
            return
        painter.setTransform(_sheared(start, view.camera.tiling), combine=True)
        if self.tool == "rectangle":
            painter.drawRect(box)
        else:
            painter.drawEllipse(box)


def _sheared(about: QPointF, tiling: Tiling) -> QTransform:
    slant = float(tiling.shear / tiling.pitch)
    return QTransform(1, 0, slant, 1, -slant * about.y(), 0)


def _near_side(place: int, side: int | None) -> int:
    if side is None:
        return place
    beyond = side // 2 + OVERSHOOT
    return min(max(place, -beyond), side + beyond)


def _to_clipboard(text: str) -> None:
    QGuiApplication.clipboard().setText(text)
