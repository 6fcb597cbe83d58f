"""The main window: where everything is, and the menus."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from PySide6.QtCore import QSettings, Qt, QUrl
from PySide6.QtGui import QActionGroup, QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QKeySequence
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
from calab.gui.drawing import Drawing
from calab.gui.editor import Editor
from calab.gui.files import Files
from calab.gui.map_view import MapView
from calab.gui.panels import TABS
from calab.gui.panels.library import LibraryPanel
from calab.gui.panels.panel import Desk, Panel
from calab.gui.panels.planes import PlanesPanel
from calab.gui.panels.rule import RulePanel
from calab.gui.session import Session
from calab.gui.templates import TEMPLATES
from calab.gui.toolbars import DrawBar, ReadOuts, RunBar
from calab.lab.timeline import Timeline
from calab.lab.worker import Worker
from calab.rules import library

Key = QKeySequence.StandardKey


class MainWindow(QMainWindow):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.settings = QSettings(
            str(user_config_path("calab", appauthor=False) / "app.ini"), QSettings.Format.IniFormat
        )
        self._set_theme(str(self.settings.value("theme", "System")))
        self.session = session = Session(worker)
        self.colouring = Colouring(session)
        self.map = MapView(session, self.colouring)
        self.drawing = Drawing(session, self.map, self.colouring)
        self.editor = Editor()
        self.document = Document(self.editor, session.report)
        self.files = Files(self, session, self.document, self.settings)
        desk = Desk(session, self.colouring, self.map, self.drawing, self.document, self.files)

        self.alert = widgets.Alert()
        self.run_bar, self.draw_bar = (
            RunBar(session, self.colouring, self.files),
            DrawBar(session, self.drawing, self.map, self.colouring),
        )
        self.rule, self.library, self.planes = RulePanel(desk, self.editor), LibraryPanel(desk), PlanesPanel(desk)
        self.panels = {kind.title: kind(desk) for kind in TABS}
        self._lay_out()
        self._make_menus()

        session.noticed.connect(self.alert.say)
        session.changed.connect(self._offer_panels)
        self.document.changed.connect(self._show_title)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._warnings = warnings.catch_warnings(action="always", category=CalabWarning)
        self._warnings.__enter__()
        warnings.showwarning = self._show_warning
        session.changed.emit()
        self.drawing.choose()
        self.map.setFocus()

    def _lay_out(self) -> None:
        self.upper_tabs, self.lower_tabs = _tabs(self.rule, self.library), _tabs(*self.panels.values())
        stage = widgets.column(self.run_bar, self.draw_bar, self.alert, (self.map, 1), self.planes, spacing=0)
        side = _splitter(Qt.Orientation.Vertical, {self.upper_tabs: 500, self.lower_tabs: 250}, stretch=0)
        both = _splitter(Qt.Orientation.Horizontal, {side: 590, widgets.holding(stage): 690}, stretch=1)
        self._splitters = {"side": side, "both": both}
        self.setCentralWidget(both)
        self.setStatusBar(ReadOuts(self.session, self.map, self.draw_bar.zooming))
        self.resize(
            self.screen().availableSize().boundedTo(self.size().scaled(1440, 900, Qt.AspectRatioMode.IgnoreAspectRatio))
        )
        remembered: Any = self.settings.value
        if self.settings.contains("geometry"):
            self.restoreGeometry(remembered("geometry"))
            for name, splitter in self._splitters.items():
                splitter.restoreState(remembered(name, splitter.saveState()))
            self.lower_tabs.setCurrentIndex(remembered("tab", 0, int))

    def _make_menus(self) -> None:
        files, drawing, session, run_bar, draw_bar = self.files, self.drawing, self.session, self.run_bar, self.draw_bar
        action = partial(widgets.action, self)
        self.recent_menu = QMenu("Open recent", self)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._menu(
            "&File",
            self._submenu(
                "New rule", *(action(title, partial(self._new_rule, text)) for title, text in TEMPLATES.items())
            ),
            action("Open…", files.choose_and_open, Key.Open),
            self.recent_menu,
            None,
            action("Save rule", self.document.save, Key.Save),
            action("Save rule as…", partial(self.document.save, rename=True), "Ctrl+Shift+S"),
            action("Save world…", partial(files.save_world, "Save the world", ".calab"), "Ctrl+Alt+S"),
            None,
            action("Export picture…", lambda: files.save_picture(self.colouring.colours), "Ctrl+E"),
            action(
                "Export pattern…", partial(files.save_world, "Export the pattern", ".rle", ".cells", ".npy", ".jcp")
            ),
            action("Export palette…", partial(files.save_world, "Export the palette", ".jcc")),
            action("Export compiled rule…", files.save_table),
            run_bar.record,
            None,
            action("Show my library folder", self._show_library_folder),
            action("Quit", self.close, "Ctrl+Q"),
        )
        self._menu(
            "&Edit",
            action("Undo", _unless_typing("undo", lambda: session.do(Timeline.undo)), Key.Undo),
            action("Redo", _unless_typing("redo", lambda: session.do(Timeline.redo)), "Ctrl+Shift+Z", "Ctrl+Y"),
            None,
            action("Cut", _unless_typing("cut", drawing.cut), Key.Cut),
            action("Copy", _unless_typing("copy", drawing.copy), Key.Copy),
            action("Paste", _unless_typing("paste", partial(files.paste, drawing.hold)), Key.Paste),
            action("Clear selection", drawing.clear, "Del"),
            action("Select all", _unless_typing("selectAll", drawing.select_all), Key.SelectAll),
            action("Deselect", drawing.deselect, "Esc"),
            None,
            action("Flip left to right", partial(drawing.turn, "left-right"), "X"),
            action("Flip top to bottom", partial(drawing.turn, "top-bottom"), "Y"),
            action("Rotate clockwise", partial(drawing.turn, "clockwise"), ">"),
            action("Rotate anticlockwise", partial(drawing.turn, "anticlockwise"), "<"),
            None,
            self._submenu("Tool", *draw_bar.tools.values()),
        )
        generate = action("Generate", self.rule.generate, "F5")
        self._menu(
            "&World", generate, None, run_bar.run, *run_bar.stepping, None, *run_bar.pacing, None, run_bar.resize_world
        )
        themes = QActionGroup(self)
        for choice in theme.CHOICES:
            each = themes.addAction(action(choice, partial(self._set_theme, choice)))
            each.setCheckable(True)
            each.setChecked(choice == self.settings.value("theme"))
        shown = [self.rule, self.library, *(panel for panel in self.panels.values() if panel.suits(session.facts))]
        self._menu(
            "&View",
            *draw_bar.zooming,
            draw_bar.grid,
            None,
            *(action(panel.title, partial(self.reveal, panel), f"Ctrl+{i}") for i, panel in enumerate(shown, 1)),
            None,
            self._submenu("Theme", *themes.actions()),
        )
        self._menu("&Help", action("About calab", self._about))

    def reveal(self, panel: Panel) -> None:
        (self.lower_tabs if panel in self.panels.values() else self.upper_tabs).setCurrentWidget(panel)

    def _submenu(self, title: str, *items: Any) -> QMenu:
        """Items are actions, menus, or None for a separator."""
        menu = QMenu(title, self)
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, QMenu):
                menu.addMenu(item)
            else:
                menu.addAction(item)
        return menu

    def _menu(self, title: str, *items: Any) -> None:
        self.menuBar().addMenu(self._submenu(title, *items))

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in self.files.recent:
            self.recent_menu.addAction(
                widgets.action(self.recent_menu, path.name.replace("&", "&&"), partial(self.files.open, path))
            )
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("Nothing yet").setEnabled(False)

    def _new_rule(self, text: str) -> None:
        self.reveal(self.rule)
        self.files.new_rule(text)

    def _offer_panels(self) -> None:
        for index, panel in enumerate(self.panels.values()):
            if (suits := panel.suits(self.session.facts)) != self.lower_tabs.isTabVisible(index):
                self.lower_tabs.setTabVisible(index, suits)
                if suits:
                    self.reveal(panel)

    def _set_theme(self, choice: str) -> None:
        self.settings.setValue("theme", choice)
        theme.apply(choice, self)

    def _follow_system_theme(self) -> None:
        self._set_theme(str(self.settings.value("theme")))

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.document.path.name}{' •' * self.document.modified} — calab")

    def _show_warning(self, message: Warning | str, category: type[Warning], *details: Any, **more: Any) -> None:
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


def _unless_typing(method: str, on_map: Callable[[], Any]) -> Callable[[], None]:
    """An Edit command goes to the text field that has the focus, or else to the map."""

    def command() -> None:
        focus = QApplication.focusWidget()
        getattr(focus, method)() if isinstance(focus, QPlainTextEdit | QLineEdit) else on_map()

    return command
