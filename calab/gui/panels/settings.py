"""The rule's settings as sliders, check boxes and menus, and beneath them its modes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame, QLineEdit, QScrollArea, QSlider, QWidget

from calab.engine.automaton import planes_in
from calab.errors import CalabError
from calab.gui import widgets
from calab.gui.panels.panel import Desk, Panel
from calab.rules.record import Rule
from calab.rules.settings import Setting, Value
from calab.space import Edges

Show = Callable[[Any], None]


class SettingsPanel(Panel):
    title = "Settings"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.inputs: dict[str, QWidget] = {}
        self._shows: dict[str, Show] = {}
        self._controls: tuple[Setting, ...] | None = None
        self._waiting: dict[str, Value] = {}
        """Changes made while a table is being generated. Only the newest are sent on."""
        self._form, modes = _form(), _form()
        self.modes = {name: widgets.label(wrap=True) for name in ("World", "Noise", "Textures", "Own start", "Kernel")}
        for name, text in self.modes.items():
            modes.addRow(widgets.label(name, faint=True), text)
        self._none = widgets.label("Keyword-only arguments of the rule appear here as settings.", faint=True, wrap=True)
        scroll = widgets.with_properties(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll.setWidget(
            widgets.holding(widgets.column(self._form, self._none, modes, widgets.STRETCH, margin=12, spacing=12))
        )
        self.setLayout(widgets.column(scroll))
        self.session.changed.connect(self._follow)
        self.session.generating_changed.connect(lambda busy: self._send())

    def set_shown(self, shown: bool) -> None:
        self.session.watch("kernel", (lambda world: world.kernel) if shown else None, self.modes["Kernel"].setText, 0.5)

    def _follow(self) -> None:
        facts = self.session.facts
        for name, text in describe_modes(facts.rule, facts.seed, facts.grows).items():
            self.modes[name].setText(text)
        if facts.rule.controls != self._controls:
            self._controls, self._waiting, self.inputs, self._shows = facts.rule.controls, {}, {}, {}
            while self._form.rowCount():
                self._form.removeRow(0)
            for control in facts.rule.controls:
                self._form.addRow(widgets.label(control.name.replace("_", " ")), self._make(control))
            self._none.setVisible(not facts.rule.controls)
        self._show_values()

    def _show_values(self) -> None:
        for name, value in (self.session.facts.rule.settings | self._waiting).items():
            with QSignalBlocker(self.inputs[name]):
                self._shows[name](value)

    def _set(self, control: Setting, given: Any) -> None:
        try:
            value = control.parse(given)
        except CalabError as error:
            self.session.report(error)
        else:
            if value != self.session.facts.rule.settings[control.name] or self.session.generating:
                self._waiting[control.name] = value
        self._send()

    def _send(self) -> None:
        if not self.session.generating and self._waiting:
            changes, self._waiting = self._waiting, {}
            if self.desk.files.may_regenerate():
                self.session.change_settings(self.session.facts.rule.settings | changes)
                return
        if not self.session.generating:
            self._show_values()  # also puts back a value that the rule refused

    def _make(self, control: Setting) -> QWidget:
        change = partial(self._set, control)
        whole: QWidget
        widget: Any
        if control.kind == "switch":
            whole = widget = QCheckBox()
            widget.toggled.connect(change)
            show = widget.setChecked
        elif control.kind == "choice":
            whole = widget = QComboBox()
            widget.addItems([str(choice) for choice in control.choices])
            widget.currentTextChanged.connect(change)
            show = lambda value: widget.setCurrentIndex(control.choices.index(value))  # noqa: E731
        else:
            whole, widget, show = _number(control, change)
        widget.setAccessibleName(control.name)
        self.inputs[control.name], self._shows[control.name] = widget, show
        return whole


def _form() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=14, verticalSpacing=4)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def _number(control: Setting, change: Callable[[Any], None]) -> tuple[Any, QWidget, Show]:
    """A slider with a field for exact values. With no range given, it runs from 0 to a few times the default."""
    default = float(control.default)
    least, most = control.limits or (min(0, 4 * default), max(10 if control.kind == "whole" else 0, 4 * default) or 1)
    step = 10.0 ** math.floor(math.log10((most - least or 1) / 100)) if math.isfinite(most - least) else 1.0
    step = max(1, step if most - least > 1000 else 1) if control.kind == "whole" else step
    slider = widgets.with_properties(QSlider(Qt.Orientation.Horizontal), maximum=round(min((most - least) / step, 1e4)))
    slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    slider.setPageStep(max(1, slider.maximum() // 10))
    field = widgets.with_properties(QLineEdit(), maximumWidth=76, toolTip=control.describe())

    def slid(position: int) -> None:
        field.setText(f"{min(least + position * step, most):.10g}")
        change(field.text())

    def show(value: float) -> None:
        if not slider.isSliderDown():
            slider.setValue(round(min(max((value - least) / step, 0), slider.maximum())))
            field.setText(str(value))

    slider.valueChanged.connect(slid)
    field.editingFinished.connect(lambda: change(field.text()))
    return widgets.holding(widgets.row((slider, 1), field)), slider, show


def describe_modes(rule: Rule, seed: int, grows: bool) -> dict[str, str]:
    prologue, kind = rule.prologue, rule.prologue.world_type

    def planes(stem: str, text: str) -> list[str]:
        numbers = planes_in(prologue.planes(stem))
        span = f"planes {numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else "".join(f"plane {n}" for n in numbers)
        return [text.format(span)] * bool(numbers)

    textures = planes("texth", "columns in {}") + planes("textv", "rows in {}") + planes("temp", "phase in {}")
    edges = (
        "it grows before anything reaches an edge"
        if grows
        else "wrapped edges"
        if kind.edges is Edges.WRAPPED
        else "open edges"
    )
    start = (
        f"pattern {prologue.patreq}" if prologue.patreq else "its evaluator's" if kind.layered else "a soup in plane 0"
    )
    return {
        "World": f"type {prologue.worldtype}: {kind.summary}; {edges}",
        "Noise": "".join(planes("rand", "fresh in {} every generation")) or "none",
        "Textures": ", ".join(textures) or "none",
        "Own start": "; ".join(
            [start, *planes("rseed", f"{{}} random at {prologue.rseedp / 510:.0%}"), f"seed {seed}"]
        ),
    }
