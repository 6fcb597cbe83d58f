"""What the mouse does on the map: the drawing tools, the selection and the clipboard."""

import math
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen

from calab.engine.automaton import Cells
from calab.formats import rle
from calab.gui import colouring, theme
from calab.gui.colouring import Colouring
from calab.gui.map_view import MapView
from calab.gui.session import Session
from calab.lab import editing
from calab.lab.editing import Point, Turn
from calab.rules.golly.notation import split_grid
from calab.saving import as_pattern
from calab.space import Window
from calab.world import World

SHAPES = ("line", "rectangle", "ellipse")


class Drawing(QObject):
    changed = Signal()
    """The tool, state, planes or width."""

    def __init__(self, session: Session, view: MapView, colours: Colouring) -> None:
        super().__init__()
        self._session, self._view, self._colouring = session, view, colours
        self.tool, self.state, self.planes, self.width, self.filled = "brush", 1, 255, 1, False
        self.selection: Window | None = None
        self.floating: Cells | None = None
        """Pasted cells that follow the mouse until a click puts them down."""
        self.click: Callable[[QPointF], None] | None = None
        """What a click does while the tool is a panel's own."""
        self._anchor: Point | None = None
        self._cursor: Point = (0, 0)
        self._prologue = session.facts.rule.prologue
        self._origin = session.facts.origin
        view.overlays.append(self._paint)
        view.pressed.connect(self._press)
        view.dragged.connect(self._drag)
        view.released.connect(self._release)
        view.hovered.connect(self._hover)
        session.changed.connect(self._follow)
        session.restarted.connect(self.deselect)

    @property
    def byte(self) -> int:
        """What the pen's state is in a cell."""
        return int(self._session.facts.rule.byte_of[self.state])

    def choose(self, **choices: Any) -> None:
        """Sets any of tool, state, planes, width, filled and click."""
        for name, value in choices.items():
            setattr(self, name, value)
        self._view.panning = self.tool == "pan"
        self._view.setCursor(Qt.CursorShape.OpenHandCursor if self._view.panning else Qt.CursorShape.CrossCursor)
        self.changed.emit()

    # The selection

    def select_all(self) -> None:
        self._select(Window(0, 0, *self._session.facts.size))

    def deselect(self) -> None:
        self.floating = None
        self._select(None)

    def copy(self) -> None:
        window, planes = self.selection, self.planes

        def as_rle(world: World) -> str:
            pattern, text = as_pattern(world, window, numbered=True, planes=planes), BytesIO()
            rle.write(
                replace(pattern, rule=pattern.rule and split_grid(pattern.rule)[0], position=None, comments=()), text
            )
            return text.getvalue().decode()

        self._session.read(as_rle, QGuiApplication.clipboard().setText)

    def cut(self) -> None:
        self.copy()
        self.clear()

    def clear(self) -> None:
        window, planes = self.selection, self.planes
        if window:
            self._session.edit(lambda world: editing.clear(world, window, planes))

    def hold(self, cells: Cells) -> None:
        """Lets cells follow the mouse. The world grows first if they would not fit."""
        (height, width), size = cells.shape, self._session.facts.size
        if width > size[0] or height > size[1]:
            self._session.grow_to(width, height, lambda _: self._session.read(lambda world: cells, self.hold))
        elif cells.size:
            self.floating = cells
            self._view.setFocus()
            self._view.update()

    def turn(self, turn: Turn) -> None:
        """Flips or rotates what is being pasted, or else the selection, or else the whole world."""
        if self.floating is not None:
            self.hold(editing.turned(self.floating, turn))
            return
        window, planes = self.selection or Window(0, 0, *self._session.facts.size), self.planes
        self._session.edit(
            lambda world: editing.turn_in_place(world, window, turn, planes), self.selection and self._select
        )

    def _select(self, window: Window | None) -> None:
        self.selection = window
        self._view.update()

    # The mouse

    def _press(self, place: QPointF) -> None:
        cell = self._cursor = _cell(place)
        state, planes = self.byte, self.planes
        inside = Window(*cell, 1, 1).within(self._session.facts.size)
        if (cells := self.floating) is not None:
            corner, self.floating = self._floating_place(cells)[:2], None
            self._session.edit(lambda world: editing.paste(world, corner, cells, planes), self._select)
        elif self.tool == "own" and self.click:
            self.click(place)
        elif self.tool == "picker" and inside:
            self._session.read(
                lambda world: int(world.read(inside)[0, 0]),
                lambda picked: self.choose(state=int(self._session.facts.rule.state_of[picked])),
            )
        elif self.tool == "fill" and inside:
            looks = colouring.codes(self._colouring.colours)
            self._session.edit(lambda world: editing.paint(world, editing.region(world, cell, looks), state, planes))
        elif self.tool not in ("picker", "fill"):
            self._anchor = cell
            if self.tool in ("brush", "eraser"):
                self._draw("line", cell, cell, undoable=True)

    def _drag(self, place: QPointF) -> None:
        previous, self._cursor = self._cursor, self._near(place)
        if self._anchor and self.tool in ("brush", "eraser") and previous != self._cursor:
            self._draw("line", previous, self._cursor, undoable=False)
        self._view.update()

    def _release(self, place: QPointF) -> None:
        anchor, self._anchor, cell = self._anchor, None, self._near(place)
        if anchor and self.tool in SHAPES:
            self._draw(self.tool, anchor, cell, undoable=True)
        elif anchor and self.tool == "select":
            self._select(editing.spanned(anchor, cell).within(self._session.facts.size) if cell != anchor else None)
        self._view.update()

    def _hover(self, place: QPointF) -> None:
        self._cursor = self._near(place)
        if self.floating is not None:
            self._view.update()

    def _near(self, place: QPointF) -> Point:
        """The cell there, but not so far outside the world that a shape would be enormous."""
        (x, y), (width, height) = _cell(place), self._session.facts.size
        return min(max(x, -width // 2 - 64), width * 3 // 2 + 64), min(max(y, -height // 2 - 64), height * 3 // 2 + 64)

    def _draw(self, shape: Any, start: Point, end: Point, undoable: bool) -> None:
        state, planes, width, filled = self.byte * (self.tool != "eraser"), self.planes, self.width, self.filled
        self._session.edit(
            lambda world: editing.paint(world, editing.stencil(shape, start, end, width, filled), state, planes),
            undoable=undoable,
        )

    def _floating_place(self, cells: Cells) -> Window:
        corner = self._cursor[0] - cells.shape[1] // 2, self._cursor[1] - cells.shape[0] // 2
        return editing.placed(self._session.facts.size, corner, cells)

    def _follow(self) -> None:
        """A new kind of rule gets a pen that draws something alive, and leaves its clockwork alone."""
        facts = self._session.facts
        if facts.origin != self._origin:  # the world has grown
            self._origin, self.selection = facts.origin, None
        if (prologue := facts.rule.prologue) != self._prologue:
            self._prologue = prologue
            clockwork = np.bitwise_or.reduce([prologue.planes(stem) for stem in ("rand", "texth", "textv", "temp")])
            state = next((state for state in prologue.alive if state), 1)
            # Plane 0 is all that most neighbours see, so it is drawn too if that does no harm.
            self.choose(
                state=int(facts.rule.state_of[state | (state | 1 in prologue.alive)]), planes=255 ^ int(clockwork)
            )

    def _paint(self, painter: QPainter) -> None:
        view, outline = self._view, self.selection
        if self.floating is not None:
            outline, every = self._floating_place(self.floating), max(1, int(1 / view.zoom))
            painter.setOpacity(0.85)
            painter.drawImage(
                view.rectangle(outline), colouring.image(self.floating[::every, ::every], self._colouring.colours)
            )
        elif self._anchor and self.tool == "select":
            outline = editing.spanned(self._anchor, self._cursor)
        elif self._anchor and self.tool in SHAPES:
            self._paint_shape(painter, self._anchor)
        if outline:
            accent = QColor(theme.DARK.accent)
            painter.setPen(QPen(accent, 1, Qt.PenStyle.DashLine))
            painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 36))
            painter.drawRect(view.rectangle(outline))

    def _paint_shape(self, painter: QPainter, anchor: Point) -> None:
        view, colour = self._view, QColor(255, 255, 255, 150)
        start, end = (view.to_screen(x + 0.5, y + 0.5) for x, y in (anchor, self._cursor))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, max(1, self.width * view.zoom), c=Qt.PenCapStyle.RoundCap))
        painter.setBrush(colour if self.filled else Qt.BrushStyle.NoBrush)
        inset = (self.width - 1) * view.zoom / 2
        box = QRectF(start, end).normalized().adjusted(inset, inset, -inset, -inset)
        if self.tool == "line":
            painter.drawLine(start, end)
        else:
            (painter.drawRect if self.tool == "rectangle" else painter.drawEllipse)(box)


def _cell(place: QPointF) -> Point:
    return math.floor(place.x()), math.floor(place.y())
