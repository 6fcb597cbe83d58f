"""Small pieces that the panels share."""

import html
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QWidget,
)

from calab.gui import theme

STRETCH: None = None
MOST_ASKED = 2**30
LONGEST_NUMBER = 13
"""Digits that a read-out has room for."""
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

Widget = TypeVar("Widget", bound=QWidget)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Key = str | QKeySequence | QKeySequence.StandardKey


def with_properties(widget: Widget, **properties: object) -> Widget:
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def label(text: str = "", faint: bool = False, wrap: bool = False, squeezable: bool = False) -> QLabel:
    """A label that shows any text as it is, never as markup."""
    kind = Elided if squeezable and not wrap else QLabel
    made = kind(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("faint", faint)
    if squeezable:
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return made


def button(text: str, click: Callable[[], object], icon: str = "", primary: bool = False) -> QPushButton:
    made = with_properties(QPushButton(text), focusPolicy=Qt.FocusPolicy.TabFocus)
    made.setProperty("primary", primary)
    made.clicked.connect(lambda: click())
    if icon:
        theme.set_icon(made, icon)
    return made


def icon_button(icon: str, tip: str, click: Callable[[], object]) -> QToolButton:
    made = with_properties(QToolButton(), toolTip=tip, accessibleName=tip)
    theme.set_icon(made, icon)
    made.clicked.connect(lambda: click())
    return made


def action(parent: QWidget, text: str, trigger: Callable[[], object], *keys: Key, icon: str = "") -> QAction:
    made = QAction(text, parent, iconVisibleInMenu=False)
    made.triggered.connect(lambda: trigger())
    made.setShortcuts([QKeySequence(key) for key in keys])
    if keys:
        shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        made.setToolTip(f"{made.iconText()} ({shortcut})")
    if icon:
        theme.set_icon(made, icon)
    return made


def hand_focus_on(field: QWidget, to: QWidget) -> None:
    """After Return in a field, so that the next Space is not typed into it."""
    if field.hasFocus():
        to.setFocus()


def offer(box: QComboBox, items: list[str]) -> None:
    """Refills a menu only if its items differ, so that the user's choice stays."""
    if items != [box.itemText(i) for i in range(box.count())]:
        box.clear()
        box.addItems(items)


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Items are widgets, layouts, STRETCH, or (item, stretch)."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def expanding(layout: QLayout) -> QWidget:
    widget = holding(layout)
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    return widget


def tip(text: str) -> str:
    """A tool tip that shows any text as it is."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def brief(number: float, digits: int = 3) -> str:
    """Such as 1.92M."""
    size, prefix = _magnitude(number)
    rounded = float(f"{number / size:.{digits}g}")
    return f"{rounded:g}{prefix}"


def readable(number: int) -> str:
    """In full if that is short, or else such as 1.15×10¹⁸."""
    if abs(number) < 10**LONGEST_NUMBER:
        return f"{number:,}"
    digits, exponent = f"{number:.2e}".split("e")
    return f"{digits}×{power(10, int(exponent))}"


def power(base: int, exponent: int) -> str:
    return f"{base}{str(exponent).translate(_SUPERSCRIPTS)}"


def file_size(size: float) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(1, round(size / 1e3))} kB"


def _magnitude(number: float) -> tuple[float, str]:
    for size, prefix in ((1e18, "E"), (1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size:
            return size, prefix
    return 1, ""


def choose_to_save(parent: QWidget, title: str, suggestion: Path, suffixes: Sequence[str]) -> Path | None:
    """The dialog itself adds a missing suffix, so that it asks before replacing the file that is really written."""
    filters = ";;".join(f"{suffix[1:].upper()} (*{suffix})" for suffix in suffixes)
    dialog = QFileDialog(parent, title, str(suggestion), filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffixes[0])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen.split()[0].lower()))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def ask(parent: QWidget, question: str, detail: str, *answers: str, default: int = 0) -> str:
    """One of `answers`. Escape gives the last."""
    box = QMessageBox(QMessageBox.Icon.Question, "calab", f"{question}\n\n{detail}".strip(), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[default])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    for answer, each in zip(answers, buttons, strict=True):
        if each is box.clickedButton():
            return answer
    return answers[-1]


class Number(NamedTuple):
    """A field of `ask_numbers`."""

    least: int
    value: int
    least_means: str = ""
    """A word to show in place of the least value."""


def ask_numbers(
    parent: QWidget, title: str, fields: Mapping[str, Number], extra: QWidget | None = None
) -> list[int] | None:
    boxes = {name: spin_box(number) for name, number in fields.items()}
    with form_dialog(parent, title, [*boxes.items(), *([("", extra)] if extra else [])]) as dialog:
        return [box.value() for box in boxes.values()] if dialog.exec() else None


def spin_box(number: Number, most: int = MOST_ASKED) -> QSpinBox:
    box = with_properties(QSpinBox(), minimum=number.least, maximum=most, specialValueText=number.least_means)
    box.setValue(min(number.value, most))
    return box


@contextmanager
def form_dialog(parent: QWidget, title: str, rows: Iterable[tuple[str, QWidget]]) -> Iterator[QDialog]:
    """With OK and Cancel. A row with no name takes the whole width."""
    dialog = with_properties(QDialog(parent), windowTitle=title, minimumWidth=300)
    form = QFormLayout(dialog)
    for name, field in rows:
        if name:
            form.addRow(name, field)
        else:
            form.addRow(field)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    form.addRow(buttons)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    if first := dialog.findChild(QSpinBox):
        first.selectAll()  # so that what is typed replaces it
    try:
        yield dialog
    finally:
        dialog.deleteLater()


class Elided(QLabel):
    """A label that ends in "…" when it has no room for the rest."""

    @property
    def shown(self) -> str:
        text = self.text()
        if self._fits(text):
            return text
        length = bisect(range(1, len(text)), False, key=lambda length: not self._fits(text[:length] + "…"))
        return text[:length].rstrip() + "…"

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self._flags, self.shown)

    @property
    def _flags(self) -> int:
        return int(self.alignment()) | (Qt.TextFlag.TextWordWrap if self.wordWrap() else 0)

    def _fits(self, text: str) -> bool:
        room = self.contentsRect()
        needed = self.fontMetrics().boundingRect(room, self._flags, text)
        return needed.height() <= room.height() if self.wordWrap() else needed.width() <= room.width()


class Canvas(QWidget):
    """Shows whatever a function paints in it."""

    def __init__(self, paint: Callable[[QPainter, QRectF], None]) -> None:
        super().__init__()
        self._paint = paint

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter, QRectF(self.rect()))


class Slot(QWidget):
    """Shows its usual widget, or another in its place."""

    def __init__(self, usual: QWidget) -> None:
        super().__init__()
        self._usual = usual
        self._shown = usual
        self._box = column(usual)
        self.setLayout(self._box)

    def fill(self, other: QWidget | None) -> None:
        wanted = other or self._usual
        if wanted is not self._shown:
            self._shown.hide()
            self._shown = wanted
            if self._box.indexOf(wanted) < 0:
                self._box.addWidget(wanted)
            wanted.show()


class Alert(QFrame):
    """A message that stays until it is dismissed or replaced, and never blocks the window."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("alert", True)
        self.message = label(wrap=True, squeezable=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = icon_button("close", "Dismiss", self.hide)
        self._way_out: Callable[[], object] = self.hide
        self.button = button("", lambda: self._way_out())
        self.setLayout(row((self.message, 1), column(row(self.button, dismiss), STRETCH), margin=7))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str, title: str = "", way_out: Callable[[], object] | None = None) -> None:
        self.setProperty("calm", bool(way_out))
        self.style().polish(self)
        self.button.setText(title)
        self.button.setVisible(bool(way_out))
        self._way_out = way_out or self.hide
        first_lines = text[:900].split("\n")[:8]
        self.message.setText("\n".join(first_lines))
        self.setVisible(bool(text))


class Toast(QLabel):
    """A remark that lies over the top of its parent for a few seconds."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("toast", True)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._over = parent
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text[:300])
        self.setVisible(bool(text))
        width = min(self.fontMetrics().horizontalAdvance(self.text()) + 40, self._over.width() - 20)
        self.setGeometry((self._over.width() - width) // 2, 10, width, self.heightForWidth(width))
        self._timer.start(2500 + 50 * len(self.text()))


def _box(direction: QBoxLayout.Direction, items: Sequence[Item], margin: int, spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
