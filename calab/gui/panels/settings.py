"""The rule's settings as sliders, check boxes and menus, and folded away beneath them its modes."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from calab.errors import CalabError
from calab.gui import widgets
from calab.gui.panels.controls import Control, control_for
from calab.gui.panels.panel import Desk, Panel
from calab.gui.start_dialog import choose_start
from calab.lab.catalogue import explanation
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
        self.form = SettingsForm(desk)
        self._none = widgets.label("This rule has no settings. Arguments after a * become sliders.", True, wrap=True)
        self.modes = {name: widgets.label(wrap=True) for name in MODES}
        modes = _form()
        for name, text in self.modes.items():
            modes.addRow(widgets.label(name, faint=True), text)
        self._details = widgets.with_properties(widgets.holding(modes), visible=False)

        self.defaults_button = widgets.button("Defaults", self.form.restore_defaults)
        self.details_button = widgets.button("Details", self._fold)
        self.details_button.setCheckable(True)
        start = widgets.button("Start from…", lambda: choose_start(self, self.session))
        buttons = widgets.row(self.defaults_button, start, widgets.STRETCH, self.details_button)
        page = widgets.column(self.form, self._none, buttons, self._details, widgets.STRETCH, margin=12, spacing=10)
        self.page = widgets.with_properties(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.page.setWidget(widgets.holding(page))
        self.setLayout(widgets.column(self.page))
        self.session.changed.connect(self._follow)

    @property
    def controls(self) -> dict[str, Control]:
        return self.form.controls

    def take_focus(self) -> None:
        next((control.input for control in self.controls.values()), self.details_button).setFocus()

    def set_shown(self, shown: bool) -> None:
        is_seen = shown and self.details_button.isChecked()
        self.session.watch("kernel", _kernel if is_seen else None, self.modes["Kernel"].setText, 0.5)

    def _fold(self) -> None:
        self._details.setVisible(self.details_button.isChecked())
        self.set_shown(True)

    def _follow(self) -> None:
        rule = self.session.facts.rule
        for name, text in describe_modes(self.session.facts).items():
            self.modes[name].setText(text)
        self._none.setVisible(not rule.controls)
        self.defaults_button.setVisible(bool(rule.controls))
        self.defaults_button.setEnabled(any(rule.settings[each.name] != each.default for each in rule.controls))


class SettingsForm(QWidget):
    """With no `chosen` names it has every setting, each with its explanation."""

    def __init__(self, desk: Desk, chosen: Collection[str] | None = None) -> None:
        super().__init__()
        self._desk = desk
        self._chosen = chosen
        self.controls: dict[str, Control] = {}
        self._offered: dict[Setting, str] = {}
        """Each with its explanation."""
        self._waiting: dict[str, Value] = {}
        """Changes made while a table is being generated. Only the newest are sent on."""
        self._form = _form()
        self.setLayout(self._form)
        desk.session.changed.connect(self._follow)
        desk.session.generating_changed.connect(lambda busy: self._send())

    def choose(self, chosen: Collection[str]) -> None:
        self._chosen = chosen
        self._follow()

    def restore_defaults(self) -> None:
        self._waiting = {setting.name: setting.default for setting in self._offered}
        self._send()

    def _follow(self) -> None:
        rule = self._desk.session.facts.rule
        wanted = [each for each in rule.controls if self._chosen is None or each.name in self._chosen]
        offered = {setting: explanation(rule, setting.name) for setting in wanted}
        if list(offered.items()) != list(self._offered.items()):
            self._offer(offered)
        self._show_values()

    def _offer(self, offered: dict[Setting, str]) -> None:
        self._offered = offered
        self._waiting = {}
        self.controls = {}
        while self._form.rowCount():
            self._form.removeRow(0)
        for setting, meaning in offered.items():
            control = control_for(setting, partial(self._set, setting))
            self.controls[setting.name] = control
            name = widgets.label(setting.name.replace("_", " "))
            tip = widgets.tip(f"{meaning or setting.name}: {setting.describe()}, by default {setting.default}")
            for part in (name, control.whole):
                part.setToolTip(tip)
            self._form.addRow(name, control.whole)
            if meaning and self._chosen is None:
                self._form.addRow(widgets.label(meaning, faint=True, wrap=True))

    def _show_values(self) -> None:
        values = self._desk.session.facts.rule.settings | self._waiting
        for name, control in self.controls.items():
            if name in values:  # another form may hear of a new rule before this one
                with QSignalBlocker(control.input):
                    control.show(values[name])

    def _set(self, setting: Setting, given: Value) -> None:
        session = self._desk.session
        if setting not in self._offered:  # a field that is being removed reports that its editing is over
            return
        try:
            value = setting.parse(given)
        except CalabError as error:
            session.report(error)
        else:
            if value != session.facts.rule.settings.get(setting.name, value) or session.generating:
                self._waiting[setting.name] = value
        self._send()

    def _send(self) -> None:
        session = self._desk.session
        if session.generating:
            return
        changes = self._waiting
        self._waiting = {}
        try:
            if changes and self._desk.files.may_regenerate():
                session.change_settings(session.facts.rule.settings | changes)
                return
        except CalabError as error:
            session.report(error)
        self._show_values()  # also puts back a value that the rule refused


def _form() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=14, verticalSpacing=4)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form
