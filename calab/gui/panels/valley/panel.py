"""Populations and gene means over time, one creature close up, and planting and dropping in."""

import math
from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QStackedLayout

from calab.gui import colouring, theme, widgets
from calab.gui.panels.panel import Desk, Panel
from calab.gui.panels.valley import landscape, portrait
from calab.lab.facts import Facts
from calab.rules.languages import evaluator_of
from calab.space import Window
from calab.world import World
from calab.worldtypes.hollow import YEAR, Hollow, Portrait, ValleyEvaluator
from calab.worldtypes.hollow.layout import BODY

if TYPE_CHECKING:
    from calab.gui.panels.plots import Plot

MOST_POINTS = 1500
SEASONS = ("spring", "summer", "autumn", "winter")
FOLLOW = "Click follows a creature"
PLANT = "Click plants"
TOOLS = (FOLLOW, PLANT)
"""After these comes one for each species."""
PLANTED_GRAMS = 150
GROUND_STEP = 8
"""The landscape is laid in blocks of this many cells, so that panning seldom lays new ground."""
CLOSE_UPS = {"Senses and choice": portrait.paint_choice, "Genome": portrait.paint_genome, "Brain": portrait.paint_brain}
GENE_MEANS = "Gene means"
PLOTS = ("Populations", GENE_MEANS)
VIEWS = (*PLOTS, *CLOSE_UPS)
GENE_COLOURS = [*colouring.PLANE_COLOURS, "#9aa3b8", "#ff8ae2"]


class Reading(NamedTuple):
    tick: int
    species: Mapping[str, float]
    genes: Mapping[str, float]
    awaited: str


def _read(world: World) -> Reading | None:
    if not Hollow.runs_in(world):
        return None
    hollow = Hollow(world)
    tick = hollow.tick
    rows = np.bincount(hollow.roster().species, minlength=len(hollow.species))
    counts = {row.name: int(count) for row, count in zip(hollow.species, rows, strict=True)}
    means = hollow.mean_genes()
    awaited = ""
    if coming := [row for row in hollow.species if row.draws and row.founded > tick and not counts[row.name]]:
        soonest = min(coming, key=lambda row: row.founded)
        awaited = f"; {soonest.name}s at tick {soonest.founded:,}"
    return Reading(tick, counts, {name: means[name] for name in BODY}, awaited)


class ValleyPanel(Panel):
    title = "Valley"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.readings: deque[Reading] = deque()
        self.followed: int | None = None
        self.creature: Portrait | None = None
        self.scene: landscape.Scene | None = None
        self.plot: Plot | None = None
        self._landscape = landscape.Landscape()
        self._active = False
        self.view = QComboBox()
        self.tool = QComboBox()
        self.view.addItems(VIEWS)
        self.tool.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.view.currentIndexChanged.connect(lambda index: self._draw())
        self.tool.activated.connect(lambda index: self._take_up_tool())
        self.date = widgets.label(faint=True, squeezable=True)
        self.summary = widgets.label(squeezable=True)
        self.close_up = widgets.Canvas(self._paint_close_up)
        self._pages = QStackedLayout()
        self._pages.addWidget(widgets.holding(widgets.column(self.summary, (self.close_up, 1), spacing=4)))
        self.setLayout(widgets.column(widgets.row(self.view, self.tool, (self.date, 1)), (self._pages, 1), margin=8))
        self._redraw = QTimer(self, singleShot=True, interval=150)
        self._redraw.timeout.connect(self._draw)
        desk.map.overlays.insert(0, self._paint_on_map)
        desk.map.zoomed.connect(self._watch_scene)
        self.session.restarted.connect(self._begin)

    def suits(self, facts: Facts) -> bool:
        return isinstance(evaluator_of(facts.rule), ValleyEvaluator)

    def follow(self, identity: int | None) -> None:
        self.followed = identity
        self.creature = None

        def look(world: World) -> Portrait | None:
            return Hollow(world).creature(identity) if identity and Hollow.runs_in(world) else None

        self.session.watch("creature", look if identity else None, self._show_creature, 0.03)
        if identity and self.view.currentText() not in CLOSE_UPS:
            self.view.setCurrentIndex(len(PLOTS))
        self._draw()
        self.desk.map.update()

    def _begin(self) -> None:
        """The history is kept even while another tab is in front."""
        self._active = self.suits(self.session.facts)
        self.scene = None
        self.readings.clear()
        self.session.watch("valley", _read if self._active else None, self._add, 0.03)
        self._watch_scene()
        if self._active:
            self.follow(None)
            self._take_up_tool()
        elif self.desk.drawing.tool == "own":
            self.desk.drawing.set_tool("brush")

    def _take_up_tool(self) -> None:
        self.desk.drawing.set_tool("own", self._click)

    def _click(self, place: QPointF) -> None:
        x, y = place.x(), place.y()
        tool = self.tool.currentText() or FOLLOW
        if tool == FOLLOW:
            self.session.read(partial(_nearest, x, y), self.follow)
        elif tool == PLANT:
            self.session.edit(partial(_plant_around, x, y))
        else:
            row = self.tool.currentIndex() - len(TOOLS)
            self.session.edit(lambda world: Hollow(world).drop(row, x, y), self.follow)

    def _watch_scene(self) -> None:
        view = self.desk.map
        first = view.to_cells(QPointF())
        last = view.to_cells(QPointF(view.width(), view.height()))
        left, right = _blocks_around(first.x(), last.x())
        top, bottom = _blocks_around(first.y(), last.y())
        window = Window.between(left, top, right, bottom)
        close = self._active and view.zoom >= landscape.LEAST_ZOOM
        self.scene = self.scene if close else None
        self.session.watch("landscape", partial(landscape.look, window) if close else None, self._show_scene)

    def _show_scene(self, scene: landscape.Scene | None) -> None:
        self.scene = scene
        self.desk.map.update()

    def _paint_on_map(self, painter: QPainter) -> None:
        view = self.desk.map
        colours = self.desk.colouring
        if self.scene and view.zoom >= landscape.LEAST_ZOOM and not colours.by_plane:
            if not colours.layer:
                self._landscape.paint(painter, view, self.scene)
            landscape.paint_creatures(painter, view, self.scene, self.followed)

    def _show_creature(self, creature: Portrait | None) -> None:
        if creature:
            self.creature = creature
            self.desk.map.centre_on(creature.x, creature.y)
        self.summary.setText(portrait.summary(creature) if creature else f"Creature {self.followed} has died.\n")
        self.close_up.update()

    def _paint_close_up(self, painter: QPainter, area: QRectF) -> None:
        if self.creature and (paint := CLOSE_UPS.get(self.view.currentText())):
            paint(painter, area, self.creature)

    def _add(self, reading: Reading | None) -> None:
        if not reading:
            return
        while self.readings and self.readings[-1].tick >= reading.tick:
            self.readings.pop()
        if len(self.readings) >= MOST_POINTS:  # thinned, so that the whole run stays in view
            ticks = np.array([each.tick for each in self.readings])
            kept = np.unique(np.searchsorted(ticks, np.linspace(ticks[0], ticks[-1], MOST_POINTS // 2)))
            self.readings = deque(self.readings[i] for i in kept)
        self.readings.append(reading)
        year, into = divmod(reading.tick, YEAR)
        self.date.setText(f" Year {year + 1}, {SEASONS[4 * into // YEAR]}{reading.awaited}")
        widgets.offer(self.tool, [*TOOLS, *(f"Click drops a {name}" for name in reading.species)])
        if not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        if (view := self.view.currentText()) in CLOSE_UPS:
            self._pages.setCurrentIndex(0)
            if not self.followed:
                self.summary.setText("Click a creature on the map to follow it.\n")
            self.close_up.update()
        elif self.readings and self.isVisible():
            self._draw_plot(genes=view == GENE_MEANS)

    def _draw_plot(self, genes: bool) -> None:
        if not self.plot:
            from calab.gui.panels.plots import Plot

            self.plot = Plot()
            self._pages.addWidget(widgets.holding(widgets.column((self.plot, 1), self.plot.legend, spacing=0)))
        self._pages.setCurrentIndex(1)
        tables = [each.genes if genes else each.species for each in self.readings]
        series = {}
        for number, name in enumerate(tables[-1]):
            colour = GENE_COLOURS[number] if genes else landscape.species_colour(number)
            series[name] = theme.legible(colour), [table.get(name, 0) for table in tables]
        self.plot.show_curves([each.tick / YEAR + 1 for each in self.readings], series)


def _blocks_around(first: float, last: float) -> tuple[int, int]:
    """The start and end of whole blocks, with one to spare on each side."""
    return int(first // GROUND_STEP - 1) * GROUND_STEP, int(last // GROUND_STEP + 2) * GROUND_STEP


def _plant_around(x: float, y: float, world: World) -> None:
    across, down = np.mgrid[-1:2, -1:2]
    Hollow(world).paint(across + math.floor(x), down + math.floor(y), PLANTED_GRAMS)


def _nearest(x: float, y: float, world: World) -> int | None:
    them = Hollow(world).roster()
    distances = np.hypot(them.x - x, them.y - y)
    reach = max(2, max(world.size) / 30)  # in a big valley, a cell is too small to hit
    return int(them.identity[distances.argmin()]) if len(distances) and distances.min() < reach else None
