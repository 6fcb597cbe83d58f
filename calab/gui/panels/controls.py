"""The widget for each kind of setting."""

import math
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSizePolicy, QSlider, QWidget

from calab.gui import widgets
from calab.rules.settings import Setting, Value

MOST_POSITIONS = 10_000

Change = Callable[[Value], None]


class Control(NamedTuple):
    whole: QWidget
    input: QWidget
    """The part of it that takes the keys."""
    show: Callable[[Value], None]


class _Wheelless(QObject):
    """Leaves the wheel to the page that scrolls."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()
        return True


def control_for(setting: Setting, change: Change) -> Control:
    """`change` is given a value, or the text of one."""
    make = {"switch": _switch, "choice": _choice}.get(setting.kind, _number)
    control = make(setting, change)
    control.input.setAccessibleName(setting.name)
    control.input.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    control.input.installEventFilter(_Wheelless(control.input))
    return control


def _switch(setting: Setting, change: Change) -> Control:
    box = QCheckBox()
    box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    box.toggled.connect(change)
    return Control(box, box, lambda value: box.setChecked(bool(value)))


def _choice(setting: Setting, change: Change) -> Control:
    menu = widgets.with_properties(QComboBox(), minimumWidth=60)
    menu.addItems([str(choice) for choice in setting.choices])
    menu.currentTextChanged.connect(change)
    return Control(menu, menu, lambda value: menu.setCurrentIndex(setting.choices.index(value)))


def _number(setting: Setting, change: Change) -> Control:
    """A slider with a field for exact values."""
    least, most = _range(setting)
    step = _step(setting, most - least)
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setMaximum(round(min((most - least) / step, MOST_POSITIONS)))
    slider.setPageStep(max(1, slider.maximum() // 10))
    field = widgets.with_properties(QLineEdit(), maximumWidth=76, toolTip=setting.describe())

    def slid(position: int) -> None:
        field.setText(f"{min(least + position * step, most):.10g}")
        change(field.text())

    def show(value: Value) -> None:
        if not slider.isSliderDown():
            position = (float(value) - least) / step
            slider.setValue(round(min(max(position, 0), slider.maximum())))
            field.setText(str(value))

    slider.valueChanged.connect(slid)
    field.editingFinished.connect(lambda: change(field.text()))
    return Control(widgets.holding(widgets.row((slider, 1), field)), slider, show)


def _range(setting: Setting) -> tuple[float, float]:
    """With none given, it runs from 0 to a few times the default."""
    if setting.limits:
        least, most = setting.limits
        return least, most
    far = 4 * float(setting.default)
    shortest = 10 if setting.kind == "whole" else 0
    return min(0, far), max(shortest, far) or 1


def _step(setting: Setting, span: float) -> float:
    """A power of ten that gives some hundreds of positions."""
    if not math.isfinite(span) or (setting.kind == "whole" and span <= 1000):
        return 1
    return 10.0 ** math.floor(math.log10((span or 1) / 100))
