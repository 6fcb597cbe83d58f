"""Live plots of the population, planes, states and metrics; a histogram of states; and the period."""

import copy
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox

from calab.gui import colouring, theme, widgets
from calab.gui.panels.panel import Desk, Panel
from calab.lab.period import Cycle, depends_on_state_alone, find_cycle
from calab.world import World

if TYPE_CHECKING:
    from calab.gui.panels.plots import Plot

MOST_POINTS = 1000
MOST_COUNTED = 1 << 20
"""In a world of more cells, states are counted in a sample of its rows, and its period only on request."""
GLANCE, SEARCH = 64, 1_000_000
"""Generations to look ahead for a period: every few seconds by itself, and on request."""
VIEWS = ("Population", "Planes", "States")


class Count(NamedTuple):
    generation: int
    metrics: dict[str, float]
    states: NDArray[Any]


def _count(world: World) -> Count:
    width, height = world.size
    cells = world.read((0, 0, width, height), every=(width * height - 1) // MOST_COUNTED | 1)
    return Count(
        world.generation,
        world.metrics,
        np.bincount(cells.ravel(), minlength=256)[world.rule.byte_of] * (width * height / cells.size),
    )


class CensusPanel(Panel):
    title = "Census"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.counts: deque[Count] = deque(maxlen=MOST_POINTS)
        self.plot: Plot | None = None
        self.view = widgets.with_properties(QComboBox(), accessibleName="What to plot")
        self.view.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.view.addItems(VIEWS)
        self.view.activated.connect(lambda index: self._draw())
        self.period = widgets.label(faint=True, squeezable=True)
        self.search_button = widgets.button("Find period", self._search_or_stop)
        self._plots = widgets.row()
        self.setLayout(
            widgets.column(widgets.row(self.view, (self.period, 1), self.search_button), (self._plots, 1), margin=8)
        )
        self._searches, self._stop = ThreadPoolExecutor(1), threading.Event()
        self._searching, self._answered = 0, False
        self._redraw = QTimer(self, singleShot=True, interval=150)
        self._redraw.timeout.connect(self._draw)
        self._glance = QTimer(self, interval=2000)
        self._glance.timeout.connect(lambda: self._search(GLANCE))
        self.session.restarted.connect(self._forget)

    def set_shown(self, shown: bool) -> None:
        if shown and not self.plot:
            from calab.gui.panels.plots import Plot

            self.plot, self.histogram = Plot(), Plot()
            self.histogram.hideAxis("left")
            self.histogram.legend.setText("Cells in each state, log scale")
            for plot, stretch in ((self.plot, 2), (self.histogram, 1)):
                self._plots.addLayout(widgets.column((plot, 1), plot.legend, spacing=0), stretch)
        width, height = self.session.facts.size
        going_on = self.plot and width * height <= MOST_COUNTED  # behind another tab, so that its plot has no gap
        self.session.watch("census", _count if shown or going_on else None, self._add, 0 if shown else 0.25)
        self._redraw.start() if shown else self._redraw.stop()
        self._glance.start() if shown else self._glance.stop()

    def finish(self) -> None:
        self._glance.stop()
        self._stop.set()

    def _forget(self) -> None:
        self.counts.clear()
        self._stop.set()
        self._answered = False
        self.period.setText("")
        self.set_shown(self.isVisible())

    def _add(self, count: Count) -> None:
        while self.counts and self.counts[-1].generation >= count.generation:  # stepped back, or edited
            self.counts.pop()
        self.counts.append(count)
        if self.isVisible() and not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        if not self.plot or not self.counts:
            return
        last = self.counts[-1]
        views = [*VIEWS, *(name for name in last.metrics if name != "population" and not name.startswith("plane_"))]
        widgets.offer(self.view, views)
        self.plot.show_curves([count.generation for count in self.counts], self._series(last))
        self._draw_histogram(last)

    def _series(self, last: Count) -> dict[str, tuple[str, list[float]]]:
        def metric(name: str) -> list[float]:
            return [count.metrics.get(name, 0) for count in self.counts]

        if (view := self.view.currentText()) == "Planes":
            labels = self.session.facts.rule.plane_labels
            return {
                f"{plane} {labels[plane]}": (theme.legible(colour), values)
                for plane, colour in enumerate(colouring.PLANE_COLOURS)
                if any(values := metric(f"plane_{plane}"))
            }
        if view == "States":
            commonest = sorted(int(state) for state in np.argsort(-last.states[1:])[:6] + 1 if last.states[state])
            return {
                f"state {state}": (self._colour(state), [count.states[state] for count in self.counts])
                for state in commonest
            }
        return {view: (theme.current.accent, metric("population" if view == "Population" else view))}

    def _draw_histogram(self, last: Count) -> None:
        from pyqtgraph import BarGraphItem

        states = np.flatnonzero(last.states)
        brushes = [self._colour(state) for state in states]
        self.histogram.clear()
        self.histogram.addItem(
            BarGraphItem(
                x=states, height=np.log10(last.states[states] + 1), width=0.9, brushes=brushes, pen=(0, 0, 0, 0)
            )
        )

    def _colour(self, state: Any) -> str:
        return theme.legible(
            QColor(*self.session.facts.palette[self.session.facts.rule.byte_of[state]].tolist()).name()
        )

    def _search_or_stop(self) -> None:
        if self._searching == SEARCH:
            self._stop.set()
        else:
            self._search(SEARCH)

    def _search(self, most: int) -> None:
        """On a twin of the world and a thread of its own, so that the world runs on."""
        facts = self.session.facts
        if most == GLANCE and (self._searching or self._answered or facts.size[0] * facts.size[1] > MOST_COUNTED):
            return
        self._stop.set()
        self._stop = stop = threading.Event()
        self._searching = most
        if most == SEARCH:
            self.search_button.setText("Stop")
            self.period.setText("Looking ahead…")

        def search(twin: World) -> str:
            if not depends_on_state_alone(twin.rule):
                return "No period: chance or time plays a part"
            start = twin.generation
            cycle = find_cycle(twin, most, stop.is_set)
            return _verdict(cycle, start, twin.generation - start)

        def found(text: str | BaseException) -> None:
            if stop is self._stop:
                self._searching, self._answered = 0, most == SEARCH
                self.search_button.setText("Find period")
                self.period.setText(str(text))

        self.session.read(
            copy.copy, lambda twin: self.session.when_done(self._searches.submit(search, twin), found, found)
        )


def _verdict(cycle: Cycle | None, start: int, searched: int) -> str:
    if not cycle:
        return f"No repeat within {searched:,} generations"
    return ("Still" if cycle.period == 1 else f"Period {cycle.period:,}") + f" by generation {cycle.by:,}" * (
        cycle.by > start
    )
