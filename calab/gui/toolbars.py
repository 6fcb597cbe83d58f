"""The bars above and below the map: running, drawing, and the read-outs."""

from collections import deque
from functools import partial
from time import perf_counter

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QColor, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QMenu,
    QSlider,
    QSpinBox,
    QStatusBar,
    QToolBar,
    QToolButton,
)

from calab.gui import theme, widgets
from calab.gui.colouring import Colouring
from calab.gui.drawing import Drawing
from calab.gui.files import Files
from calab.gui.map_view import MapView
from calab.gui.session import Session
from calab.lab.runner import UNLIMITED
from calab.lab.timeline import Timeline

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 120, 250, 500, 1000, 5000, 20000, UNLIMITED)
TOOLS = {
    "pan": ("hand-back-right-outline", "H"),
    "brush": ("brush", "B"),
    "eraser": ("eraser", "E"),
    "line": ("vector-line", "L"),
    "rectangle": ("rectangle-outline", "R"),
    "ellipse": ("ellipse-outline", "O"),
    "fill": ("format-color-fill", "F"),
    "picker": ("eyedropper", "I"),
    "select": ("selection", "S"),
}


class RunBar(QToolBar):
    def __init__(self, session: Session, colours: Colouring, files: Files) -> None:
        super().__init__(iconSize=QSize(20, 20))
        self._session, self._colouring, self._files = session, colours, files
        action = partial(widgets.action, self)
        self.run = action("Run", self._toggle, "Space", "F6")
        self.run_button = widgets.button("Run", self._toggle, "play", primary=True)
        self.run_button.setFixedWidth(88)
        self.run_button.setToolTip("Run or pause (Space)")
        self.stepping = [
            action("Step back", session.step_back, ",", "F7", icon="step-backward"),
            action("Step", session.step, ".", "F8", icon="step-forward"),
            action("Reset", session.reset, "Ctrl+R", icon="restore"),
            action("Reseed", session.reseed, "Ctrl+Shift+R", icon="dice-5-outline"),
        ]
        self.record = action("Record a film…", self._toggle_recording, "F9", icon="record-circle-outline")
        self.record.setCheckable(True)
        session.recording_changed.connect(self.record.setChecked)
        self.slider = widgets.with_properties(
            QSlider(Qt.Orientation.Horizontal), maximum=len(SPEEDS) - 1, pageStep=1, accessibleName="Speed"
        )
        self.slider.setFixedWidth(96)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._speed = widgets.label(faint=True)
        self.slider.valueChanged.connect(self._set_speed)
        self.slider.setValue(SPEEDS.index(30))
        self.pacing = [
            action("Faster", lambda: self.slider.setValue(self.slider.value() + 1), "]"),
            action("Slower", lambda: self.slider.setValue(self.slider.value() - 1), "["),
        ]
        self.resize_world = action("World size and seed…", self._ask_size, "Ctrl+L")
        self._size = widgets.button("", self._ask_size)
        self._size.setToolTip("World size and seed")
        self.shown = widgets.with_properties(
            QComboBox(), accessibleName="What the map shows", focusPolicy=Qt.FocusPolicy.TabFocus
        )
        self.shown.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.shown.activated.connect(lambda index: colours.set_mode(self.shown.currentData()))

        self.addWidget(self.run_button)
        self.addActions([*self.stepping, self.record])
        self.addSeparator()
        rest = widgets.row(self.slider, self._speed, widgets.STRETCH, self.shown, self._size)
        self.addWidget(widgets.expanding(rest))
        session.running_changed.connect(self._show_running)
        colours.changed.connect(self._follow)

    def _toggle(self) -> None:
        self._session.set_running(not self._session.running)

    def _show_running(self, running: bool) -> None:
        for owner in (self.run, self.run_button):
            owner.setText("Pause" if running else "Run")
        theme.set_icon(self.run_button, "pause" if running else "play")

    def _set_speed(self, index: int) -> None:
        self._session.set_speed(SPEEDS[index])
        self._speed.setText("unlimited" if SPEEDS[index] == UNLIMITED else f"{SPEEDS[index]:,} gen/s")

    def _follow(self) -> None:
        facts = self._session.facts
        self._size.setText("open plane" if facts.grows else f"{facts.size[0]} × {facts.size[1]}")
        modes = self._colouring.modes
        if modes != [self.shown.itemData(i) for i in range(self.shown.count())]:
            self.shown.clear()
            for mode in modes:
                self.shown.addItem(f"Layer: {mode}" if mode in facts.layers else mode, mode)
        self.shown.setCurrentIndex(modes.index(self._colouring.mode))

    def _ask_size(self) -> None:
        facts, keep = self._session.facts, QCheckBox("Keep the present cells, in the middle")
        fields = {"Width": (1, facts.size[0]), "Height": (1, facts.size[1]), "Seed": (0, facts.seed)}
        if values := widgets.ask_numbers(self, "World size and seed", fields, keep):
            width, height, seed = values
            self._session.resize(
                (width, height), keep.isChecked(), None if seed == min(facts.seed, widgets.MOST_ASKED) else seed
            )

    def _toggle_recording(self) -> None:
        self.record.setChecked(not self.record.isChecked())  # it follows what the runner reports
        self._session.do(Timeline.stop_recording) if self.record.isChecked() else self._files.record()


class DrawBar(QToolBar):
    def __init__(self, session: Session, drawing: Drawing, view: MapView, colours: Colouring) -> None:
        super().__init__(iconSize=QSize(17, 17))
        self._session, self._drawing, self._colouring = session, drawing, colours
        action = partial(widgets.action, self)
        self._group = QActionGroup(self)
        self.tools: dict[str, QAction] = {}
        for tool, (icon, key) in TOOLS.items():
            self.tools[tool] = action(tool.capitalize(), partial(drawing.choose, tool=tool), key, icon=icon)
            self.tools[tool].setCheckable(True)
            self._group.addAction(self.tools[tool])
        self.filled: QAction = action(
            "Filled shapes", lambda: drawing.choose(filled=self.filled.isChecked()), icon="square-rounded"
        )
        self.filled.setCheckable(True)
        self.state = self._spin_box("state", 0, 255, "The state to draw with")
        self.pen_width = self._spin_box("width", 1, 99, "The width of the pen, in cells")
        self._swatch = widgets.label()
        self._planes = widgets.with_properties(
            QToolButton(),
            popupMode=QToolButton.ToolButtonPopupMode.InstantPopup,
            toolTip="The planes that drawing changes",
        )
        self._planes.setMenu(menu := QMenu(self))
        self.plane_actions = [action("", partial(self._toggle_plane, plane)) for plane in range(8)]
        menu.addActions(self.plane_actions)
        self.zooming = [
            action("Zoom out", lambda: view.zoom_by(1 / 1.5), "-", "Ctrl+-", icon="magnify-minus-outline"),
            action("Zoom in", lambda: view.zoom_by(1.5), "+", "=", "Ctrl++", icon="magnify-plus-outline"),
            action("Fit", view.fit, "0", "Ctrl+0", icon="fit-to-screen-outline"),
        ]
        self.grid: QAction = action("Grid lines", lambda: view.set_grid(self.grid.isChecked()), "G")
        self.grid.setCheckable(True)
        self.grid.setChecked(view.grid)

        self.addActions([*self.tools.values(), self.filled])
        self.addSeparator()
        self.addWidget(
            widgets.expanding(
                widgets.row(self._swatch, self.state, self.pen_width, self._planes, widgets.STRETCH, spacing=4)
            )
        )
        drawing.changed.connect(self._follow)
        colours.changed.connect(self._follow)

    def _spin_box(self, name: str, least: int, most: int, tip: str) -> QSpinBox:
        box = widgets.with_properties(
            QSpinBox(), minimum=least, maximum=most, prefix=f"{name} ", toolTip=tip, accessibleName=tip
        )
        box.valueChanged.connect(lambda value: self._drawing.choose(**{name: value}))
        return box

    def _toggle_plane(self, plane: int) -> None:
        self._drawing.choose(planes=self._drawing.planes ^ 1 << plane)

    def _follow(self) -> None:
        drawing = self._drawing
        for tool, action in self.tools.items():
            action.setChecked(tool == drawing.tool)
        self.state.setMaximum(len(self._session.facts.rule.prologue.states) - 1)
        for box, value in ((self.state, drawing.state), (self.pen_width, drawing.width)):
            if box.value() != value:
                box.setValue(value)
        swatch = QPixmap(14, 14)
        swatch.fill(QColor(*self._colouring.colours[drawing.byte].tolist()))
        self._swatch.setPixmap(swatch)
        for plane, (action, name) in enumerate(
            zip(self.plane_actions, self._session.facts.rule.plane_labels, strict=True)
        ):
            action.setText(f"Plane {plane}  {name}".replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(bool(drawing.planes >> plane & 1))
        self._planes.setText("all planes ▾" if drawing.planes == 255 else f"{drawing.planes.bit_count()} of 8 planes ▾")


class ReadOuts(QStatusBar):
    def __init__(self, session: Session, view: MapView, zooming: list[QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._marks: deque[tuple[float, int]] = deque(maxlen=6)
        self.generation, self.population, self.rate, self.zoom = labels = [
            widgets.label(squeezable=True) for _ in range(4)
        ]
        hint = widgets.label("Space runs · drag draws · right-drag pans · wheel zooms", faint=True, squeezable=True)
        self.addWidget(
            widgets.expanding(widgets.row((hint, 8), *((each, 3) for each in labels[:3]), (self.zoom, 2))), 1
        )
        self.zoom.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for action in zooming:
            self.addPermanentWidget(
                widgets.with_properties(QToolButton(), defaultAction=action, iconSize=QSize(15, 15))
            )
        session.watch("read-outs", lambda world: (perf_counter(), world.generation, world.population), self._show, 0.1)
        session.running_changed.connect(self._restart_rate)
        session.restarted.connect(self._restart_rate)
        view.zoomed.connect(
            lambda: self.zoom.setText(f"zoom {view.zoom:.3g}:1 " if view.zoom >= 1 else f"zoom 1:{1 / view.zoom:.3g} ")
        )

    def _restart_rate(self) -> None:
        self._marks.clear()
        self.rate.clear()

    def _show(self, reading: tuple[float, int, int]) -> None:
        now, generation, population = reading
        self.generation.setText(f"generation {generation:,}")
        self.population.setText(f"population {population:,}")
        self._marks.append((now, generation))
        then, earlier = self._marks[0]
        if self._session.running and generation > earlier:
            facts = self._session.facts
            cells = facts.rule.prologue.world_type.updates(facts.size)
            self.rate.setText(f"{widgets.brief(cells * (generation - earlier) / (now - then))} cells/s")
