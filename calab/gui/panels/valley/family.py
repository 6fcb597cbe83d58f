"""A family tree through time: each life is a bar from its birth to its death, which hangs from its parent's."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from calab.gui import theme, widgets
from calab.lab.valley.stories import Story

MARGIN = 4
LABEL = 40
"""Pixels before the earliest birth."""


class FamilyTree(widgets.Canvas):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(self._paint_tree)
        self.story: Story | None = None
        self.setToolTip("Time runs to the right, and the dead are grey. Click a life to follow it.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def middle_of(self, row: int) -> float:
        assert self.story
        return MARGIN + (row + 0.5) * min(22.0, (self.height() - 2 * MARGIN) / len(self.story.family))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.story:
            rows = range(len(self.story.family))
            row = min(rows, key=lambda row: abs(self.middle_of(row) - event.position().y()))
            self.chosen.emit(self.story.family[row].identity)

    def _paint_tree(self, painter: QPainter, area: QRectF) -> None:
        if not (story := self.story):
            return
        began = story.family[0].born
        ended = max(story.now if each.died is None else each.died for each in story.family)
        scale = (area.width() - LABEL - MARGIN) / max(1, ended - began)
        heights = {each.identity: self.middle_of(row) for row, each in enumerate(story.family)}
        step = self.middle_of(1) - self.middle_of(0)
        font = painter.font()
        font.setPixelSize(int(min(max(step, 8), 12)))
        painter.setFont(font)
        for each in story.family:
            is_followed = each.identity == story.identity
            colour = theme.current.accent if is_followed else theme.current.faint if each.died else theme.current.text
            birth = QPointF(LABEL + (each.born - began) * scale, heights[each.identity])
            end = QPointF(LABEL + ((story.now if each.died is None else each.died) - began) * scale, birth.y())
            painter.setPen(QPen(QColor(colour), 1))
            painter.drawLine(birth, QPointF(birth.x(), heights.get(each.parent, birth.y())))
            label = QRectF(birth.x() - 83, birth.y() - 8, 80, 16)
            painter.drawText(label, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, str(each.identity))
            painter.setPen(QPen(QColor(colour), 5 if is_followed else 2.5))
            painter.drawLine(birth, end)
