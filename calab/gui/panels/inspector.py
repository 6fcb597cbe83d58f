"""One cell: its bits, what the rule sees there, the table index and the next state."""

import math
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from calab.gui import colouring, theme, widgets
from calab.gui.panels.panel import Desk, Panel
from calab.lab.views import Inspection, inspect
from calab.space import Window
from calab.world import World

CENTRE = Qt.AlignmentFlag.AlignCenter


def _look(x: int, y: int, world: World) -> Inspection:
    return inspect(world, min(x, world.size[0] - 1), min(y, world.size[1] - 1))


class InspectorPanel(Panel):
    title = "Inspector"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.inspection: Inspection | None = None
        self._cell = (0, 0)
        self._around, self._bits = widgets.Canvas(self._paint_around), widgets.Canvas(self._paint_bits)
        self._around.setFixedWidth(140)
        self._bits.setFixedHeight(74)
        self.heading, self.seen = widgets.label(squeezable=True), widgets.label(wrap=True, squeezable=True)
        self.seen.setFont(theme.mono())
        details = widgets.column(self.heading, self._bits, self.seen, widgets.STRETCH)
        self.setLayout(widgets.row(self._around, (details, 1), margin=12, spacing=14))
        desk.map.hovered.connect(self._point_at)

    def set_shown(self, shown: bool) -> None:
        self.session.watch("inspector", partial(_look, *self._cell) if shown else None, self._show, 0.05)

    def _point_at(self, place: QPointF) -> None:
        cell = math.floor(place.x()), math.floor(place.y())
        if cell != self._cell and Window(*cell, 1, 1).within(self.session.facts.size):
            self._cell = cell
            self.set_shown(self.isVisible())

    def _show(self, cell: Inspection) -> None:
        self.inspection = cell
        number = self.session.facts.rule.state_of
        outcome = "" if cell.next_state is None else f", and becomes {number[cell.next_state]}"
        noisy = cell.around[len(cell.around) // 2, cell.around.shape[1] // 2]
        noise = f" ({noisy} with its noise)" * bool(noisy != cell.state)
        self.heading.setText(f"Cell ({cell.x}, {cell.y}) is in state {number[cell.state]}{noise}{outcome}")
        lines = ["  ".join(f"{name}={value:.6g}" for name, value in cell.seen.items())] * bool(cell.seen)
        if cell.table_index is not None:
            lines.append(f"table index {cell.table_index} (0x{cell.table_index:04X})")
        elif self.session.facts.rule.code:
            lines.append("The evaluator decides what comes next.")
        else:
            lines.append("This row is history: only the top one lives.")
        self.seen.setText("\n".join(lines))
        self.update()

    def _paint_around(self, painter: QPainter, area: QRectF) -> None:
        if not self.inspection:
            return
        around, colours = self.inspection.around, self.desk.colouring.colours
        side = min(area.width() / around.shape[1], area.height() / len(around))
        for y, states in enumerate(around.tolist()):
            for x, state in enumerate(states):
                box, colour = (
                    QRectF(x * side, y * side, side, side).adjusted(1, 1, -1, -1),
                    QColor(*colours[state].tolist()),
                )
                middle = (x, y) == (len(states) // 2, len(around) // 2)
                painter.setPen(QPen(QColor(theme.current.accent), 2) if middle else QColor(theme.current.line))
                painter.setBrush(colour)
                painter.drawRoundedRect(box, 3, 3)
                if side > 24:
                    painter.setPen("black" if colour.lightness() > 128 else "white")
                    painter.drawText(box, CENTRE, str(self.session.facts.rule.state_of[state]))

    def _paint_bits(self, painter: QPainter, area: QRectF) -> None:
        """Plane 7 on the left, as a byte is written."""
        if not self.inspection:
            return
        step = min((area.width() - 44) / 8, 36)
        rows = [("plane", None), ("now", self.inspection.state), ("next", self.inspection.next_state)]
        for y, (name, state) in enumerate(row for row in rows if row[0] == "plane" or row[1] is not None):
            painter.setPen(theme.current.faint)
            painter.drawText(QRectF(0, 24 * y, 44, 22), Qt.AlignmentFlag.AlignVCenter, name)
            for plane in range(8):
                box, bit = QRectF(44 + (7 - plane) * step, 24 * y, step - 3, 22), (state or 0) >> plane & 1
                if state is not None:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colouring.PLANE_COLOURS[plane] if bit else theme.current.raised))
                    painter.drawRoundedRect(box, 4, 4)
                painter.setPen(colouring.NIGHT if bit else theme.current.faint)
                painter.drawText(box, CENTRE, str(plane if state is None else bit))
