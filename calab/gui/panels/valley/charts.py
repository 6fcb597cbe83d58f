"""The valley's past: populations, the spread of a trait, and deaths by cause."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QComboBox, QWidget

from calab.gui import theme, widgets
from calab.gui.panels.valley.portrait import CENTRE, LEFT
from calab.gui.session import Session
from calab.lab.valley import history
from calab.lab.valley.figures import species_colour
from calab.world import World
from calab.worldtypes.hollow import YEAR
from calab.worldtypes.hollow.layout import Array
from calab.worldtypes.hollow.measures import TRAITS

if TYPE_CHECKING:
    from calab.gui.panels.plots import Plot

POPULATIONS, SPREAD, DEATHS = VIEWS = ("Populations", "Spread of a trait", "Deaths by cause")
CAUSE_COLOURS = dict(zip(history.CAUSES, ("#e0a030", "#f06060", "#6ab0f0", "#60d0c0", "#a0a8b8"), strict=True))
SECONDS = 0.25


class Charts(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._view: str | None = None
        self._names: list[str] = []
        self.plot: Plot | None = None
        self.deaths: dict[str, list[int]] = {}
        self.species = widgets.with_properties(QComboBox(), accessibleName="Species")
        self.trait = widgets.with_properties(QComboBox(), accessibleName="Trait")
        self.trait.addItems(TRAITS)
        self.choices = widgets.holding(widgets.row(self.species, self.trait))
        """For the panel to place."""
        self._bars = widgets.Canvas(self._paint_deaths)
        self._slot = widgets.Slot(self._bars)
        self._curves: QWidget | None = None
        self.setLayout(widgets.column(self._slot))
        for box in (self.species, self.trait):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.currentIndexChanged.connect(lambda index: self.watch(self._view))

    def offer(self, names: list[str]) -> None:
        self._names = names
        widgets.offer(self.species, names)

    def watch(self, view: str | None) -> None:
        """None while there is no chart to be seen. No history is lost by that."""
        self._view = view
        self.choices.setVisible(view == SPREAD)
        spread = partial(history.spread, species=self.species.currentText(), trait=self.trait.currentText())
        charts: dict[str, tuple[Callable[[history.Past], Any], Callable[[Any], None]]] = {
            POPULATIONS: (history.populations, self._show_populations),
            SPREAD: (spread, self._show_spread),
            DEATHS: (history.deaths, self._show_deaths),
        }
        for name, (work_out, show) in charts.items():
            look = partial(_look, work_out) if name == view else None
            self._session.watch(name, look, partial(self._receive, name, show), SECONDS)

    def _receive(self, view: str, show: Callable[[Any], None], chart: object) -> None:
        if view == self._view and chart is not None:
            show(chart)

    def _show_populations(self, chart: tuple[Array, dict[str, Array]]) -> None:
        ticks, counts = chart
        self._show_curves(ticks, {name: (self._colour_of(name), values) for name, values in counts.items()})

    def _show_spread(self, chart: tuple[Array, dict[str, Array]]) -> None:
        ticks, curves = chart
        colours = dict.fromkeys(("most", "least"), theme.current.faint)
        colours["mean"] = self._colour_of(self.species.currentText())
        self._show_curves(
            ticks, {name: (colours.get(name, theme.current.accent), each) for name, each in curves.items()}
        )

    def _colour_of(self, name: str) -> str:
        return theme.legible(species_colour(self._names.index(name) if name in self._names else 0))

    def _show_curves(self, ticks: Array, series: dict[str, tuple[str, Array]]) -> None:
        if not self.plot:
            from calab.gui.panels.plots import Plot

            self.plot = Plot()
            legend = widgets.row((self.plot.legend, 1), widgets.label("year", faint=True))
            self._curves = widgets.holding(widgets.column((self.plot, 1), legend, spacing=0))
        self._slot.fill(self._curves)
        years = (ticks / YEAR + 1).tolist()
        self.plot.show_curves(years, {name: (colour, values.tolist()) for name, (colour, values) in series.items()})
        self.plot.setXRange(years[0], max(years[-1], years[0] + 1), padding=0)

    def _show_deaths(self, deaths: dict[str, list[int]]) -> None:
        self.deaths = deaths
        self._slot.fill(None)
        self._bars.update()

    def _paint_deaths(self, painter: QPainter, area: QRectF) -> None:
        """A bar for each species, shared out among the causes."""
        metrics = painter.fontMetrics()
        step = min(30.0, (area.height() - 22) / max(1, len(self.deaths)))
        left = 8 + max((metrics.horizontalAdvance(f"{name}s") for name in self.deaths), default=0)
        for row, (name, counts) in enumerate(self.deaths.items()):
            painter.setPen(theme.current.text)
            line = QRectF(0, row * step, area.width(), step - 4)
            painter.drawText(line, LEFT, f"{name}s")
            line.setLeft(left)
            if not any(counts):
                painter.drawText(line, LEFT, "none has died")
            painter.setPen("#101010")
            for count, colour in zip(counts, CAUSE_COLOURS.values(), strict=True):
                line.setWidth((area.width() - left) * count / max(1, sum(counts)))
                painter.fillRect(line, QColor(colour))
                if metrics.horizontalAdvance(f"{count:,}") < line.width():
                    painter.drawText(line, CENTRE, f"{count:,}")
                line.moveLeft(line.right())
        line = QRectF(0, area.height() - 18, area.width(), 18)
        for column, (cause, colour) in enumerate(CAUSE_COLOURS.items()):
            if any(counts[column] for counts in self.deaths.values()):
                painter.setPen(theme.legible(colour))
                painter.drawText(line, LEFT, f"■ {cause}")
                line.translate(metrics.horizontalAdvance(f"■ {cause}   "), 0)


def _look(work_out: Callable[[history.Past], object], world: World) -> object:
    past = history.past_of(world)
    return work_out(past) if past else None
