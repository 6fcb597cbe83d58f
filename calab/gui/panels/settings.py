"""The rule's settings as sliders, check boxes and menus, and beneath them its modes."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea

from calab.errors import CalabError
from calab.gui import widgets
from calab.gui.panels.controls import Control, control_for
from calab.gui.panels.panel import Desk, Panel
from calab.gui.start_dialog import choose_start
from calab.lab.modes import describe_modes
from calab.rules.settings import Setting, Value
from calab.world import World

MODES = ("World", "Noise", "Textures", "Own start", "Kernel")


def _kernel(world: World) -> str:
    return world.kernel


class SettingsPanel(Panel):
    title = "Settings"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.controls: dict[str, Control] = {}
        self._settings: tuple[Setting, ...] | None = None
        self._waiting: dict[str, Value] = {}
        """Changes made while a table is being generated. Only the newest are sent on."""
        self._form = _form()
        self._none = widgets.label("Keyword-only arguments of the rule appear here as settings.", faint=True, wrap=True)
        self.modes = {name: widgets.label(wrap=True) for name in MODES}
        modes = _form()
        for name, text in self.modes.items():
            modes.addRow(widgets.label(name, faint=True), text)

        start = widgets.row(widgets.button("Start from…", lambda: choose_start(self, self.session)), widgets.STRETCH)
        page = widgets.column(self._form, self._none, modes, start, widgets.STRETCH, margin=12, spacing=12)
        scroll = widgets.with_properties(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll.setWidget(widgets.holding(page))
        self.setLayout(widgets.column(scroll))
        self.session.changed.connect(self._follow)
        self.session.generating_changed.connect(lambda busy: self._send())

    def set_shown(self, shown: bool) -> None:
        self.session.watch("kernel", _kernel if shown else None, self.modes["Kernel"].setText, 0.5)

    def _follow(self) -> None:
        facts = self.session.facts
        for name, text in describe_modes(facts).items():
            self.modes[name].setText(text)
        if facts.rule.controls != self._settings:
            self._offer(facts.rule.controls)
        self._show_values()

    def _offer(self, settings: tuple[Setting, ...]) -> None:
        self._settings = settings
        self._waiting = {}
        self.controls = {}
        while self._form.rowCount():
            self._form.removeRow(0)
        for setting in settings:
            control = control_for(setting, partial(self._set, setting))
            self.controls[setting.name] = control
            self._form.addRow(widgets.label(setting.name.replace("_", " ")), control.whole)
        self._none.setVisible(not settings)

    def _show_values(self) -> None:
        for name, value in (self.session.facts.rule.settings | self._waiting).items():
            control = self.controls[name]
            with QSignalBlocker(control.input):
                control.show(value)

    def _set(self, setting: Setting, given: Value) -> None:
        if setting not in (self._settings or ()):  # a field that is being removed reports that its editing is over
            return
        try:
            value = setting.parse(given)
        except CalabError as error:
            self.session.report(error)
        else:
            if value != self.session.facts.rule.settings[setting.name] or self.session.generating:
                self._waiting[setting.name] = value
        self._send()

    def _send(self) -> None:
        session = self.session
        if session.generating:
            return
        changes = self._waiting
        self._waiting = {}
        try:
            if changes and self.desk.files.may_regenerate():
                session.change_settings(session.facts.rule.settings | changes)
                return
        except CalabError as error:
            session.report(error)
        self._show_values()  # also puts back a value that the rule refused


def _form() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=14, verticalSpacing=4)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form
