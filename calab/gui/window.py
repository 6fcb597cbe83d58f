"""The main window: where everything is, and the menus."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import cast

from platformdirs import user_config_path
from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QUrl
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
)
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMainWindow,
    QMenu,
    QPlainTextEdit,
    QSplitter,
    QTabWidget,
    QWidget,
)

from calab.errors import CalabWarning
from calab.gui import theme, widgets
from calab.gui.colouring import Colouring
from calab.gui.document import Document
from calab.gui.draw_bar import DrawBar
from calab.gui.drawing import Drawing
from calab.gui.editor import Editor
from calab.gui.exports import Exports
from calab.gui.files import Files
from calab.gui.map_view import MapView
from calab.gui.panels import TABS
from calab.gui.panels.library import LibraryPanel
from calab.gui.panels.panel import Desk, Panel
from calab.gui.panels.planes import PlanesPanel
from calab.gui.panels.rule import RulePanel
from calab.gui.read_outs import ReadOuts
from calab.gui.recent import Recent
from calab.gui.run_bar import RunBar
from calab.gui.session import Session
from calab.gui.templates import TEMPLATES
from calab.lab.timeline import Timeline
from calab.lab.worker import Worker
from calab.rules import library

FIRST_SIZE = QSize(1440, 900)

Key = QKeySequence.StandardKey
MenuItem = QAction | QMenu | None
"""None is a separator."""


class MainWindow(QMainWindow):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        settings_file = user_config_path("calab", appauthor=False) / "app.ini"
        self.settings = QSettings(str(settings_file), QSettings.Format.IniFormat)
        self._set_theme(str(self.settings.value("theme", "System")))
        self.session = session = Session(worker)
        self.colouring = Colouring(session)
        self.map = MapView(session, self.colouring)
        self.drawing = Drawing(session, self.map, self.colouring)
        self.editor = Editor()
        self.document = Document(self.editor, session.report)
        self.recent = Recent(self.settings)
        self.files = Files(self, session, self.document, self.recent)
        self.exports = Exports(self, session, self.recent)
        desk = Desk(session, self.colouring, self.map, self.drawing, self.document, self.files)

        self.alert = widgets.Alert()
        self.run_bar = RunBar(session, self.colouring, self.exports)
        self.draw_bar = DrawBar(session, self.drawing, self.colouring)
        self.read_outs = ReadOuts(session, self.map)
        self.rule = RulePanel(desk, self.editor)
        self.library = LibraryPanel(desk)
        self.planes = PlanesPanel(desk)
        self.panels = {kind.title: kind(desk) for kind in TABS}
        self._lay_out()
        self._restore_layout()
        self._make_menus()

        session.noticed.connect(self.alert.say)
        session.changed.connect(self._offer_panels)
        self.document.changed.connect(self._show_title)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._warnings = warnings.catch_warnings(action="always", category=CalabWarning)
        self._warnings.__enter__()
        warnings.showwarning = self._show_warning
        session.changed.emit()
        self.drawing.set_tool("brush")
        self.map.setFocus()

    def _lay_out(self) -> None:
        self.upper_tabs = _tabs(self.rule, self.library)
        self.lower_tabs = _tabs(*self.panels.values())
        self._under_map = widgets.Slot(self.planes)
        stage = widgets.column(self.run_bar, self.draw_bar, self.alert, (self.map, 1), self._under_map, spacing=0)
        side = _splitter(Qt.Orientation.Vertical, {self.upper_tabs: 500, self.lower_tabs: 250}, stretch=0)
        both = _splitter(Qt.Orientation.Horizontal, {side: 590, widgets.holding(stage): 690}, stretch=1)
        self._splitters = {"side": side, "both": both}
        self.setCentralWidget(both)
        self.setStatusBar(self.read_outs)
        self.resize(self.screen().availableSize().boundedTo(FIRST_SIZE))

    def _restore_layout(self) -> None:
        remembered = self.settings.value
        if self.settings.contains("geometry"):
            self.restoreGeometry(cast(QByteArray, remembered("geometry")))
            for name, splitter in self._splitters.items():
                splitter.restoreState(cast(QByteArray, remembered(name, splitter.saveState())))
            self.lower_tabs.setCurrentIndex(cast(int, remembered("tab", 0, int)))

    def reveal(self, panel: Panel) -> None:
        tabs = self.lower_tabs if panel in self.panels.values() else self.upper_tabs
        tabs.setCurrentWidget(panel)

    # The menus

    def _make_menus(self) -> None:
        menus: dict[str, list[MenuItem]] = {
            "&File": self._file_menu(),
            "&Edit": self._edit_menu(),
            "&World": self._world_menu(),
            "&View": self._view_menu(),
            "&Help": [widgets.action(self, "About calab", self._about)],
        }
        for title, items in menus.items():
            self.menuBar().addMenu(self._menu(title, items))

    def _file_menu(self) -> list[MenuItem]:
        action = partial(widgets.action, self)
        templates = [action(title, partial(self._new_rule, text)) for title, text in TEMPLATES.items()]
        self.recent_menu = QMenu("Open recent", self)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        return [
            self._menu("New rule", templates),
            action("Open…", self.files.choose_and_open, Key.Open),
            self.recent_menu,
            None,
            action("Save rule", self.document.save, Key.Save),
            action("Save rule as…", partial(self.document.save, rename=True), "Ctrl+Shift+S"),
            action("Save world…", self.exports.world, "Ctrl+Alt+S"),
            None,
            action("Export picture…", lambda: self.exports.picture(self.colouring.colours), "Ctrl+E"),
            action("Export pattern…", self.exports.pattern),
            action("Export palette…", self.exports.palette),
            action("Export compiled rule…", self.exports.table),
            self.run_bar.record,
            None,
            action("Show my library folder", self._show_library_folder),
            action("Quit", self.close, "Ctrl+Q"),
        ]

    def _edit_menu(self) -> list[MenuItem]:
        action = partial(widgets.action, self)
        drawing = self.drawing
        undo = partial(self.files.travel, Timeline.undo)
        redo = partial(self.files.travel, Timeline.redo)
        return [
            action("Undo", _unless_typing("undo", undo), Key.Undo),
            action("Redo", _unless_typing("redo", redo), "Ctrl+Shift+Z", "Ctrl+Y"),
            None,
            action("Cut", _unless_typing("cut", drawing.cut), Key.Cut),
            action("Copy", _unless_typing("copy", drawing.copy), Key.Copy),
            action("Paste", _unless_typing("paste", partial(self.files.paste, drawing.hold)), Key.Paste),
            action("Clear selection", drawing.clear, "Del"),
            action("Select all", _unless_typing("selectAll", drawing.select_all), Key.SelectAll),
            action("Deselect", drawing.deselect, "Esc"),
            None,
            action("Flip left to right", partial(drawing.turn, "left-right"), "X"),
            action("Flip top to bottom", partial(drawing.turn, "top-bottom"), "Y"),
            action("Rotate clockwise", partial(drawing.turn, "clockwise"), ">"),
            action("Rotate anticlockwise", partial(drawing.turn, "anticlockwise"), "<"),
            None,
            self._menu("Tool", self.draw_bar.tools.values()),
        ]

    def _world_menu(self) -> list[MenuItem]:
        bar = self.run_bar
        generate = widgets.action(self, "Generate", self.rule.generate, "F5")
        return [generate, None, bar.run, *bar.stepping, None, *bar.pacing, None, bar.choose_start, bar.resize_world]

    def _view_menu(self) -> list[MenuItem]:
        action = partial(widgets.action, self)
        grid = action("Grid lines", lambda: self.map.set_grid(not self.map.grid), "G")
        grid.setCheckable(True)
        grid.setChecked(self.map.grid)

        panels = [self.rule, self.library, *(each for each in self.panels.values() if each.suits(self.session.facts))]
        reveals = [action(panel.title, partial(self.reveal, panel), f"Ctrl+{i}") for i, panel in enumerate(panels, 1)]

        themes = QActionGroup(self)
        for choice in theme.CHOICES:
            each = themes.addAction(action(choice, partial(self._set_theme, choice)))
            each.setCheckable(True)
            each.setChecked(choice == self.settings.value("theme"))
        return [*self.read_outs.zooming, grid, None, *reveals, None, self._menu("Theme", themes.actions())]

    def _menu(self, title: str, items: Iterable[MenuItem]) -> QMenu:
        menu = QMenu(title, self)
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, QMenu):
                menu.addMenu(item)
            else:
                menu.addAction(item)
        return menu

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in self.recent.files:
            title = path.name.replace("&", "&&")
            self.recent_menu.addAction(widgets.action(self.recent_menu, title, partial(self.files.open, path)))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("Nothing yet").setEnabled(False)

    def _new_rule(self, text: str) -> None:
        self.reveal(self.rule)
        self.files.new_rule(text)

    # Following the session, the document and the system

    def _offer_panels(self) -> None:
        for index, panel in enumerate(self.panels.values()):
            if (suits := panel.suits(self.session.facts)) != self.lower_tabs.isTabVisible(index):
                self.lower_tabs.setTabVisible(index, suits)
                if suits:
                    self.reveal(panel)
        suited = [panel for panel in self.panels.values() if panel.suits(self.session.facts)]
        self._under_map.fill(next((panel.under_map for panel in suited if panel.under_map), None))
        self.draw_bar.pen_slot.fill(next((panel.pen for panel in suited if panel.pen), None))

    def _set_theme(self, choice: str) -> None:
        self.settings.setValue("theme", choice)
        theme.apply(choice, self)

    def _follow_system_theme(self) -> None:
        self._set_theme(str(self.settings.value("theme")))

    def _show_title(self) -> None:
        mark = " •" if self.document.modified else ""
        self.setWindowTitle(f"{self.document.path.name}{mark} — calab")

    def _show_warning(self, message: Warning | str, category: type[Warning], *details: object, **more: object) -> None:
        if issubclass(category, CalabWarning):
            self.session.noticed.emit(str(message))

    def _show_library_folder(self) -> None:
        library.user_folder().mkdir(parents=True, exist_ok=True)
        QDesktopServices.openUrl(QUrl.fromLocalFile(library.user_folder()))

    def _about(self) -> None:
        detail = "Write a rule, press F5, and watch its eight planes.\nAfter Rudy Rucker and John Walker's WebCA."
        widgets.ask(self, "calab, a cellular automaton lab", detail, "Close")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            self.files.open(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.document.may_replace():
            event.ignore()
            return
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("tab", self.lower_tabs.currentIndex())
        for name, splitter in self._splitters.items():
            self.settings.setValue(name, splitter.saveState())
        self.settings.sync()
        for panel in (self.library, *self.panels.values()):
            panel.finish()
        self.document.close()
        self.session.close()
        self._warnings.__exit__(None, None, None)


def _tabs(*panels: Panel) -> QTabWidget:
    tabs = QTabWidget()
    for panel in panels:
        tabs.addTab(panel, panel.title)
    return tabs


def _splitter(orientation: Qt.Orientation, sizes: dict[QWidget, int], stretch: int) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setStretchFactor(stretch, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter


def _unless_typing(method: str, on_map: Callable[[], object]) -> Callable[[], None]:
    """An Edit command goes to the text field that has the focus, or else to the map."""

    def command() -> None:
        focus = QApplication.focusWidget()
        if isinstance(focus, QPlainTextEdit | QLineEdit):
            getattr(focus, method)()
        else:
            on_map()

    return command
