"""One creature, drawn three ways: what it senses and chooses, its genome, and its brain."""

from collections.abc import Mapping

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from calab.gui import theme
from calab.worldtypes.hollow import Portrait
from calab.worldtypes.hollow.genome import LOOK, TEMPER

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
RAYS = 9
ALWAYS_SHOWN = 6
"""Of the senses that follow the rays. The rest are shown only when they are not 0."""
GENES_IN_A_ROW = 24


def paint_choice(painter: QPainter, area: QRectF, creature: Portrait) -> None:
    left, middle, right = _thirds(area)
    senses = list(creature.senses.items())
    _paint_fan(painter, left, [value for _, value in senses[: 2 * RAYS]])
    others = {name: value for i, (name, value) in enumerate(senses[2 * RAYS :]) if i < ALWAYS_SHOWN or value}
    _paint_bars(painter, middle, others, scale=1)
    strongest = max(map(abs, creature.scores.values()))
    _paint_bars(painter, right, creature.scores, scale=strongest or 1, marked=creature.took)


def paint_genome(painter: QPainter, area: QRectF, creature: Portrait) -> None:
    left, middle, right = _thirds(area)
    genome = creature.genome
    body = dict(zip(creature.body, genome.body.tolist(), strict=True))
    tail = dict(zip(TEMPER + LOOK, genome.temper.tolist() + genome.look.tolist(), strict=True))
    _paint_bars(painter, left, body, scale=4)
    _paint_bars(painter, right, tail, scale=1)

    mind = genome.mind.tolist()
    rows = len(mind) // GENES_IN_A_ROW + 1
    side = min(middle.width() / GENES_IN_A_ROW, (middle.height() - 18) / rows)
    painter.setPen(theme.current.faint)
    painter.drawText(QRectF(middle.x(), 0, area.width() / 3, 16), LEFT, f"{len(mind)} genes of mind")
    for i, weight in enumerate(mind):
        row, column = divmod(i, GENES_IN_A_ROW)
        square = QRectF(middle.x() + column * side, 18 + row * side, side - 1, side - 1)
        painter.fillRect(square, _signed(weight / 2))


def paint_brain(painter: QPainter, area: QRectF, creature: Portrait) -> None:
    """Senses along the top and actions along the bottom. A link is as strong as what it carries now."""
    if not creature.links:
        painter.setPen(theme.current.faint)
        painter.drawText(area, CENTRE, f"It has no brain: the function {creature.driver} drives it.")
        return
    values = {node.number: node.value for node in creature.nodes}
    places = _node_places(area, creature)
    for source, target, weight in creature.links:
        carried = min(abs(weight * values[source]), 2)
        sign = weight / abs(weight) if weight else 0
        painter.setPen(QPen(_signed(sign * (0.1 + 0.4 * carried)), 0.6 + carried / 2))
        painter.drawLine(places[source], places[target])
    for node in creature.nodes:
        painter.setPen(QColor(theme.current.accent if node.name == creature.took else theme.current.faint))
        painter.setBrush(_signed(node.value))
        painter.drawEllipse(places[node.number], 5, 5)
        if node.kind == "action":
            beneath = QRectF(places[node.number] + QPointF(-50, 6), QSizeF(100, 18))
            painter.drawText(beneath, CENTRE, node.name)
    painter.setPen(theme.current.faint)
    for first, name in ((0, "food, left to right"), (RAYS, "water"), (2 * RAYS, "itself, and nearby")):
        x = places[creature.nodes[first].number].x()
        painter.drawText(QRectF(x - 5, 0, 200, 15), LEFT, name)


def _thirds(area: QRectF) -> tuple[QRectF, QRectF, QRectF]:
    """Three columns, with gaps between them."""
    third = area.width() / 3
    return (
        QRectF(0, 0, third - 10, area.height()),
        QRectF(third, 0, third - 10, area.height()),
        QRectF(2 * third, 0, third, area.height()),
    )


def _node_places(area: QRectF, creature: Portrait) -> dict[int, QPointF]:
    places = {}
    for kind, y in (("sense", 22), ("hidden", area.height() / 2), ("action", area.height() - 24)):
        row = [node for node in creature.nodes if node.kind == kind]
        for i, node in enumerate(row):
            places[node.number] = QPointF(area.width() * (i + 0.5) / len(row), y)
    return places


def _paint_fan(painter: QPainter, area: QRectF, nearness: list[float]) -> None:
    """What its nine rays see, with straight ahead upwards."""
    eye = QPointF(area.center().x(), area.bottom() - 20)
    reach = min(area.height() - 28, area.width() / 1.8)
    painter.setPen(theme.current.faint)
    painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, "food and water")
    for ray in range(RAYS):
        line = QLineF.fromPolar(reach, 90 + 15 * (RAYS // 2 - ray)).translated(eye)
        painter.setPen(QColor(theme.current.line))
        painter.drawLine(line)
        painter.setPen(Qt.PenStyle.NoPen)
        for near, colour in ((nearness[ray], "#58b858"), (nearness[RAYS + ray], "#4aa0e0")):
            if near:
                painter.setBrush(QColor(colour))
                painter.drawEllipse(line.pointAt(1 - near), 3.5, 3.5)


def _paint_bars(painter: QPainter, area: QRectF, values: Mapping[str, float], scale: float, marked: str = "") -> None:
    step = min(area.height() / len(values), 18)
    font = painter.font()
    font.setPixelSize(int(min(max(step - 2, 8), 12)))
    painter.setFont(font)
    for i, (name, value) in enumerate(values.items()):
        line = QRectF(area.x(), area.y() + i * step, area.width(), step - 1)
        share = min(abs(value) / scale, 1)
        bar = line.adjusted(0, 0, -line.width() * (1 - share), 0)
        painter.fillRect(bar, _signed(0.35 if value > 0 else -0.35))
        inside = line.adjusted(3, 0, -3, 0)
        painter.setPen(theme.current.accent if name == marked else theme.current.text)
        painter.drawText(inside, LEFT, f"{name} ◂" if name == marked else name)
        painter.drawText(inside, RIGHT, f"{value:.2f}")


def _signed(value: float) -> QColor:
    colour = QColor("#3aa0ff" if value > 0 else "#ff7a3a")
    colour.setAlphaF(min(abs(value), 1))
    return colour
