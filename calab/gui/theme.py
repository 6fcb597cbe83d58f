"""Light and dark looks, and icons that follow them."""

from pathlib import Path
from typing import NamedTuple, cast

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget


class Theme(NamedTuple):
    window: str
    base: str
    raised: str
    line: str
    text: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    surround: str
    error: str
    error_back: str
    keyword: str
    string: str
    number: str
    name: str


DARK = Theme(
    window="#191c24",
    base="#11131a",
    raised="#272b37",
    line="#323746",
    text="#e2e5ee",
    faint="#8d94a8",
    accent="#4fd1a5",
    on_accent="#06231a",
    selection="#28504a",
    surround="#20242e",
    error="#ff8f8f",
    error_back="#44242a",
    keyword="#c79bf2",
    string="#9fd48a",
    number="#f5b873",
    name="#7cc4ff",
)
LIGHT = Theme(
    window="#f3f4f7",
    base="#ffffff",
    raised="#e4e7ed",
    line="#cdd2dc",
    text="#1d212b",
    faint="#636b7e",
    accent="#0b7f5e",
    on_accent="#ffffff",
    selection="#c4ebde",
    surround="#dde0e7",
    error="#b3261e",
    error_back="#fde4e2",
    keyword="#8232b8",
    string="#2e7524",
    number="#a85400",
    name="#1560b8",
)
CHOICES = ("System", "Light", "Dark")

_STYLE = """
QToolBar {{ border: 0; padding: 3px 6px; spacing: 2px; background: {window}; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 6px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px; }}
QToolButton:hover {{ background: {raised}; }}
QToolButton:checked {{ background: {selection}; }}
QToolButton#backButton, QToolButton#forwardButton, QToolButton#toParentButton {{ background: {behind_black}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ border: 2px solid transparent; border-radius: 5px; padding: 3px 10px; background: {raised}; }}
QPushButton:hover {{ background: {line}; }}
QPushButton:checked {{ background: {selection}; }}
QPushButton[primary=true] {{ background: {accent}; color: {on_accent}; font-weight: 600; }}
QLineEdit[search=true] {{ border: 1px solid {line}; border-radius: 5px; padding: 4px; background: {base}; }}
QComboBox {{ border: 2px solid transparent; border-radius: 5px; padding: 3px 6px; background: {raised}; }}
QComboBox:hover {{ background: {line}; }}
QComboBox::drop-down {{ border: 0; width: 20px; }}
QComboBox::down-arrow {{ image: url("{arrow}"); width: 10px; height: 10px; }}
QComboBox QAbstractItemView {{ background: {base}; selection-background-color: {selection}; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 6px 14px; color: {faint}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QSplitter::handle {{ background: {line}; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {line}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {accent}; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {text}; }}
QRadioButton::indicator {{ width: 12px; height: 12px; border: 1px solid {faint}; border-radius: 7px; }}
QRadioButton::indicator:checked {{ background: {accent}; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {faint}; border-radius: 2px; }}
QScrollBar:vertical {{ width: 10px; background: transparent; }}
QScrollBar::handle:vertical {{ min-height: 24px; margin: 2px; border-radius: 3px; background: {line}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar QLabel {{ padding: 2px 6px; }}
QStatusBar::item {{ border: 0; }}
QProgressBar {{ border: 0; background: transparent; }}
QProgressBar::chunk {{ background: {accent}; }}
QProgressBar[meter=true] {{ background: {raised}; border-radius: 3px; text-align: center; }}
QProgressBar[meter=true]::chunk {{ background: {selection}; }}
QMenu {{ border: 1px solid {faint}; background: {window}; padding: 4px; }}
QMenu::item {{ padding: 3px 22px 3px 12px; }}
QMenu::item:selected {{ background: {selection}; }}
QMenu::item:disabled {{ color: {faint}; }}
QMenu::separator {{ height: 1px; margin: 3px 6px; background: {line}; }}
QToolTip {{ border: 1px solid {faint}; color: {text}; background: {base}; }}
QPlainTextEdit, QListWidget {{ border: 1px solid transparent; background: {base}; }}
QToolButton:focus, QPushButton:focus, QComboBox:focus, QLineEdit[search=true]:focus {{ border-color: {accent}; }}
QPlainTextEdit:focus, QListWidget:focus {{ border-color: {accent}; }}
QPushButton[primary=true]:focus {{ border-color: {text}; }}
QListWidget::item:selected {{ background: {selection}; color: {text}; }}
QListWidget::item:focus {{ background: {accent}; color: {on_accent}; }}
QSlider:focus, QCheckBox:focus, QRadioButton:focus, QTabBar::tab:focus {{ background: {selection}; }}
QLabel[toast=true] {{ border: 1px solid {accent}; border-radius: 6px; padding: 7px; background: {window}; }}
QLabel[heading=true] {{ font-size: 15pt; font-weight: 600; }}
QLabel[banner=true] {{ font-size: 12pt; min-height: 44px; }}
QLabel[faint=true] {{ color: {faint}; }}
QFrame[alert=true] {{ background: {error_back}; }}
QFrame[calm=true] {{ background: {selection}; }}
"""

current = DARK


def apply(choice: str, window: QWidget) -> None:
    global current
    application = cast(QApplication, QApplication.instance())
    light_system = application.styleHints().colorScheme() == Qt.ColorScheme.Light
    wants_light = choice == "Light" or (choice == "System" and light_system)
    current = LIGHT if wants_light else DARK

    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(_palette(current))
    arrow = Path(__file__).with_name("arrow.svg").as_posix()
    # The arrows of Qt's own file dialog are black in any theme.
    style = _STYLE.format(**current._asdict(), arrow=arrow, behind_black=LIGHT.line)
    if style != application.styleSheet():
        application.setStyleSheet(style)
    owners: list[QAction | QAbstractButton] = [*window.findChildren(QAction), *window.findChildren(QAbstractButton)]
    for owner in owners:
        if name := owner.property("icon_name"):
            set_icon(owner, name)


def _palette(look: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(look.raised), QColor(look.window))
    for colour, roles in [
        (look.text, [role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText]),
        (look.base, [role.Base, role.ToolTipBase]),
        (look.selection, [role.Highlight]),
        (look.accent, [role.Accent, role.Link]),
        (look.faint, [role.PlaceholderText]),
    ]:
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, look.faint)
    return palette


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    """Gives an action or button a Material Design icon, which changes with the theme."""
    owner.setProperty("icon_name", name)
    colour = current.on_accent if owner.property("primary") else current.text
    owner.setIcon(qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=current.line))


def legible(colour: str) -> str:
    """The same hue, light or dark enough to show against the window."""
    given = QColor(colour)
    lightness = given.lightnessF()
    lightness = max(lightness, 0.4) if current is DARK else min(lightness, 0.45)
    return QColor.fromHslF(given.hslHueF(), given.hslSaturationF(), lightness).name()


def mono() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setFamilies(["Cascadia Mono", "Menlo", "DejaVu Sans Mono", font.family()])
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font
