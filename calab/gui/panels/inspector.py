"""One cell: its bits, what the rule sees there, the table index and the next state, with its odds."""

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
    """At the nearest cell, since the world may have shrunk."""
    width, height = world.space.sides
    if width:
        x = min(max(x, 0), width - 1)
    if height:
        y = min(max(y, 0), height - 1)
    return inspect(world, x, y)


def _probability(value: float) -> str:
    """One that is nearly certain must not look certain."""
    text = f"{value:.6g}"
    return f"1 − {1 - value:.3g}" if text == "1" and value < 1 else text


class InspectorPanel(Panel):
    title = "Inspector"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.inspection: Inspection | None = None
        self._cell = (0, 0)
        self._around = widgets.Canvas(self._paint_around)
        self._bits = widgets.Canvas(self._paint_bits)
        self._around.setFixedWidth(140)
        self._bits.setFixedHeight(74)
        self.heading = widgets.label(wrap=True, squeezable=True)
        self.seen = widgets.label(wrap=True, squeezable=True)
        self.seen.setFont(theme.mono())
        details = widgets.column(self.heading, self._bits, self.seen, widgets.STRETCH)
        self.setLayout(widgets.row(self._around, (details, 1), margin=12, spacing=14))
        desk.map.hovered.connect(self._point_at)

    def set_shown(self, shown: bool) -> None:
        self.session.watch("inspector", partial(_look, *self._cell) if shown else None, self._show, 0.05)

    def _point_at(self, point: QPointF) -> None:
        cell = self.desk.map.cell_at(point)
        if cell != self._cell and self.session.facts.space.clip(Window(*cell, 1, 1)):
            self._cell = cell
            self.set_shown(self.isVisible())

    def _show(self, cell: Inspection) -> None:
        self.inspection = cell
        rule = self.session.facts.rule
        heading = f"Cell ({cell.x}, {cell.y}) is in state {rule.state_label(rule.state_of[cell.state])}"
        height, width = cell.around.shape
        if (noisy := cell.around[height // 2, width // 2]) != cell.state:
            heading += f" ({noisy} with its noise)"
        if cell.next_state is not None:
            heading += f", and becomes {rule.state_label(rule.state_of[cell.next_state])}"
            if cell.outcomes and len(cell.outcomes) > 1:
                heading += " by chance"
        self.heading.setText(heading)

        lines = []
        if cell.seen:
            lines.append("  ".join(f"{name}={value:.6g}" for name, value in cell.seen.items()))
        if cell.table_index is not None:
            lines.append(f"table index {cell.table_index} (0x{cell.table_index:04X})")
        elif self.session.facts.rule.code:
            lines.append("The evaluator decides what comes next.")
        else:
            lines.append("This row is history: only the bottom one lives.")
        if cell.outcomes:
            odds = [f"{_probability(value)} for state {rule.state_of[state]}" for state, value in cell.outcomes.items()]
            lines.append("probability " + ", ".join(odds))
        self.seen.setText("\n".join(lines))
        self.update()

    def _paint_around(self, painter: QPainter, area: QRectF) -> None:
        if not self.inspection:
            return
        around = self.inspection.around
        colours = self.desk.colouring.colours
        tiling = self.session.facts.tiling
        rows, columns = around.shape
        cell = self.inspection.x, self.inspection.y
        is_hexagon = tiling.shape == "hexagon"
        side = min(area.width() / columns, area.height() / rows)
        for y, states in enumerate(around.tolist()):
            for x, state in enumerate(states):
                across: float = x
                if is_hexagon:  # each row slides as on the map, which leaves out the corners that are no neighbours
                    there = tiling.middle_of(cell[0] + x - columns // 2, cell[1] + y - rows // 2)
                    across = float(there[0] - tiling.middle_of(*cell)[0]) + columns // 2
                if not 0 <= across <= columns - 1:
                    continue
                box = QRectF(across * side, y * side, side, side).adjusted(1, 1, -1, -1)
                colour = QColor(*colours[state].tolist())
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
        rows = {"plane": None, "now": self.inspection.state}
        if self.inspection.next_state is not None:
            rows["next"] = self.inspection.next_state
        for y, (name, state) in enumerate(rows.items()):
            painter.setPen(theme.current.faint)
            painter.drawText(QRectF(0, 24 * y, 44, 22), Qt.AlignmentFlag.AlignVCenter, name)
            for plane in range(8):
                box = QRectF(44 + (7 - plane) * step, 24 * y, step - 3, 22)
                if state is None:
                    painter.drawText(box, CENTRE, str(plane))
                else:
                    _paint_bit(painter, box, plane, state >> plane & 1)


def _paint_bit(painter: QPainter, box: QRectF, plane: int, bit: int) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colouring.PLANE_COLOURS[plane] if bit else theme.current.raised))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(colouring.NIGHT if bit else theme.current.faint)
    painter.drawText(box, CENTRE, str(bit))
