"""The eight planes side by side, live, each with a menu of operations."""

import random
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from calab.gui import colouring, theme, widgets
from calab.gui.panels.panel import Desk, Panel
from calab.lab import editing
from calab.lab.views import Overview, overview
from calab.space import Window
from calab.world import World

THUMBNAIL_CELLS = 160


def _look(world: World) -> Overview:
    shrink = -(-max(world.size) // THUMBNAIL_CELLS) | 1  # odd, or a chequered texture would look blank
    return overview(world, Window(0, 0, *world.size), shrink, noise=True)


class PlanesPanel(Panel):
    title = "Planes"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.cards = [PlaneCard(desk, plane) for plane in range(8)]
        self.setLayout(widgets.row(*((card, 1) for card in self.cards), margin=8))

    def set_shown(self, shown: bool) -> None:
        self.session.watch("planes", _look if shown else None, self._show, 0.08)

    def _show(self, seen: Overview) -> None:
        for card in self.cards:
            card.thumbnail.show_plane(seen)


class PlaneCard(QWidget):
    def __init__(self, desk: Desk, plane: int) -> None:
        super().__init__()
        self._desk, self._plane = desk, plane
        self.thumbnail = _Thumbnail(desk, plane)
        self.name = widgets.label(squeezable=True)
        self.eye = widgets.icon_button("eye-outline", f"Show or hide plane {plane} in the map", self._toggle)
        self.solo = widgets.icon_button("target", f"Show plane {plane} alone", self.thumbnail.solo)
        self.solo.setCheckable(True)
        self.more = widgets.icon_button("dots-horizontal", f"Change plane {plane}", self._pop_up)
        for button in (self.eye, self.solo, self.more):
            button.setIconSize(QSize(13, 13))
            button.setFixedSize(19, 20)
        self.menu = self._make_menu()
        buttons = widgets.row(self.eye, self.solo, widgets.STRETCH, self.more, spacing=0)
        self.setLayout(widgets.column(self.name, self.thumbnail, buttons, spacing=2))
        desk.colouring.changed.connect(self._follow)

    def _make_menu(self) -> QMenu:
        menu, plane, edit = QMenu(self), self._plane, self._desk.session.edit
        menu.addActions(
            [
                widgets.action(menu, "Clear", lambda: edit(lambda world: editing.fill_plane(world, plane, 0))),
                widgets.action(menu, "Fill", lambda: edit(lambda world: editing.fill_plane(world, plane, 1))),
                widgets.action(menu, "Invert", lambda: edit(lambda world: editing.invert_plane(world, plane))),
                widgets.action(menu, "Randomise…", self._randomise),
            ]
        )
        for title, operation in (("Copy to", editing.copy_plane), ("Swap with", editing.swap_planes)):
            targets = menu.addMenu(title)
            for other in sorted(set(range(8)) - {plane}):
                change = partial(lambda operation, other, world: operation(world, plane, other), operation, other)
                targets.addAction(widgets.action(targets, f"Plane {other}", partial(edit, change)))
        return menu

    def _pop_up(self) -> None:
        self.menu.popup(self.more.mapToGlobal(QPoint(0, self.more.height())))

    def _randomise(self) -> None:
        percent, chosen = QInputDialog.getDouble(
            self, f"Randomise plane {self._plane}", "Density, in percent", 50, 0, 100, 1
        )
        if chosen:
            seed = random.SystemRandom().getrandbits(63)
            self._desk.session.edit(lambda world: editing.randomise_plane(world, self._plane, percent / 100, seed))

    def _toggle(self) -> None:
        self._desk.colouring.set_visible(self._desk.colouring.visible ^ 1 << self._plane)

    def resizeEvent(self, event: object) -> None:
        self._name_it()

    def _name_it(self) -> None:
        text = f"{self._plane}  {self._desk.session.facts.rule.plane_labels[self._plane]}"
        self.name.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width()))

    def _follow(self) -> None:
        visible, role = self._desk.colouring.visible, self._desk.session.facts.rule.plane_labels[self._plane]
        self._name_it()
        self.name.setToolTip(widgets.tip(f"Plane {self._plane} {role}"))
        theme.set_icon(self.eye, "eye-outline" if visible >> self._plane & 1 else "eye-off-outline")
        self.solo.setChecked(visible == 1 << self._plane)
        self.thumbnail.update()


class _Thumbnail(QWidget):
    def __init__(self, desk: Desk, plane: int) -> None:
        super().__init__(toolTip="Click to see this plane alone")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._colouring, self._plane = desk.colouring, plane
        self._colours = colouring.plane_palette()[np.arange(256) & 1 << plane]
        self.picture = QImage()
        self._seen = b""
        self.setMinimumWidth(48)

    def solo(self) -> None:
        alone = 1 << self._plane
        self._colouring.set_visible(255 if self._colouring.visible == alone else alone)

    def show_plane(self, seen: Overview) -> None:
        bits = b"".join((part & 1 << self._plane).tobytes() for part in seen[2:] if isinstance(part, np.ndarray))
        if bits != self._seen:  # most planes of most rules never change
            self._seen, self.picture = bits, colouring.shrunk_image(seen.sample, seen.union, self._colours)
            self.update()

    def resizeEvent(self, event: object) -> None:
        self.setFixedHeight(min(round(self.width() * 5 / 8), 110))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.solo()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform, self.picture.width() > self.width())
            painter.setOpacity(1 if self._colouring.visible >> self._plane & 1 else 0.35)
            painter.fillRect(self.rect(), colouring.NIGHT)
            area = QRectF(QPoint(), self.picture.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(QRectF(self.rect()).center())
            painter.drawImage(area, self.picture)
