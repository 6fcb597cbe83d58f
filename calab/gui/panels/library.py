"""Browsing the rules, patterns and palettes of the library, the user's own among them."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QListView, QListWidget, QListWidgetItem

from calab.gui import colouring, widgets
from calab.gui.panels.panel import Desk, Panel
from calab.lab import thumbnails
from calab.lab.worker import Worker
from calab.rules import library

THUMBNAIL = QSize(104, 65)
THUMBNAIL_SECONDS = 20
"""A rule that takes longer goes without, for this time."""
PATH = Qt.ItemDataRole.UserRole
DESCRIPTION = Qt.ItemDataRole.UserRole + 1


class LibraryPanel(Panel):
    title = "Library"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.kind = widgets.with_properties(QComboBox(), accessibleName="Kind")
        self.kind.addItems([kind.folder.capitalize() for kind in library.KINDS])
        self.search = QLineEdit(placeholderText="Search names and descriptions", clearButtonEnabled=True)
        self.search.setProperty("search", True)
        self.items = widgets.with_properties(
            QListWidget(), viewMode=QListView.ViewMode.IconMode, iconSize=THUMBNAIL, frameShape=QFrame.Shape.NoFrame
        )
        self.items.setMovement(QListView.Movement.Static)
        self.items.setResizeMode(QListView.ResizeMode.Adjust)
        self.items.setGridSize(THUMBNAIL + QSize(10, 14 + self.fontMetrics().height()))
        self.items.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.description = widgets.label("Click anything to open it.", wrap=True, squeezable=True)
        self.description.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.description.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        head = widgets.row(self.kind, (self.search, 1), margin=6)
        self.setLayout(widgets.column(head, (self.items, 1), widgets.row(self.description, margin=8), spacing=0))

        self._worker: Worker | None = None
        self._drawing = False
        self._wanted: dict[Path, QListWidgetItem] = {}
        """Items with no thumbnail yet."""
        self.kind.currentIndexChanged.connect(lambda index: self._list())
        self.search.textChanged.connect(lambda text: self._filter())
        self.items.currentItemChanged.connect(lambda item, previous: self._describe(item))
        self.items.itemClicked.connect(self._open)
        enter = widgets.action(self, "Open", lambda: self._open(self.items.currentItem()), "Return")
        self.items.addAction(enter)
        enter.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    @property
    def _kind(self) -> library.Kind:
        return library.KINDS[self.kind.currentIndex()]

    def set_shown(self, shown: bool) -> None:
        if shown:
            self._list()

    def finish(self) -> None:
        self._wanted = {}
        if self._worker:
            self._worker.close()

    def _list(self) -> None:
        kind = self._kind
        scroll = self.items.verticalScrollBar().value()
        self._wanted = {}
        self.items.clear()
        contents = library.contents(kind)
        for name, path in sorted(contents.items(), key=lambda entry: library.is_stock(entry[1])):
            item = QListWidgetItem(name, self.items)
            item.setData(PATH, str(path))
            item.setData(DESCRIPTION, text := library.description(kind, path))
            item.setToolTip(widgets.tip(text.partition("\n")[0]))
            with suppress(OSError):
                item.setIcon(self._icon(thumbnail := thumbnails.thumbnail_path(path)))
                if not thumbnail.exists():
                    self._wanted[path] = item
        self._filter()
        self.items.doItemsLayout()
        self.items.verticalScrollBar().setValue(scroll)

    def _filter(self) -> None:
        words = self.search.text().lower().split()
        for item in map(self.items.item, range(self.items.count())):
            text = f"{item.text()} {item.data(DESCRIPTION)}".lower()
            item.setHidden(not all(word in text for word in words))
        self._draw_next()

    def _describe(self, item: QListWidgetItem | None) -> None:
        if item:
            paragraphs = (" ".join(part.split()) for part in item.data(DESCRIPTION).split("\n\n"))
            self.description.setText(" ".join(paragraphs) or item.data(PATH))

    def _open(self, item: QListWidgetItem | None) -> None:
        if item:
            runs = self._kind is library.RULES
            self.desk.files.open(Path(item.data(PATH)), run=True if runs else None, remember=False)

    def _draw_next(self) -> None:
        """One thumbnail at a time, those in sight first, in a process that yields to everything else."""
        if self._drawing or not self._wanted or not self.isVisible():
            return
        sight = self.items.viewport().rect()
        path = max(self._wanted, key=lambda path: self.items.visualItemRect(self._wanted[path]).intersects(sight))
        self._worker = self._worker or Worker(background=True)
        self._drawing = True
        job = self._worker.submit(thumbnails.make_thumbnail, self._kind, path, seconds=THUMBNAIL_SECONDS)
        self.session.when_done(job, partial(self._drawn, path), partial(self._drawn, path))

    def _drawn(self, path: Path, outcome: Path | BaseException) -> None:
        self._drawing = False
        if (item := self._wanted.pop(path, None)) and isinstance(outcome, Path):
            item.setIcon(self._icon(outcome))
            self.items.doItemsLayout()  # or a filtered list goes on taking clicks where the item used to be
        self._draw_next()

    def _icon(self, thumbnail: Path) -> QIcon:
        ratio = self.devicePixelRatioF()
        picture = QPixmap(thumbnail)
        tile = QPixmap(THUMBNAIL * ratio)
        tile.fill(colouring.NIGHT)
        if not picture.isNull():
            smooth = Qt.TransformationMode(picture.width() > tile.width())
            picture = picture.scaled(tile.size(), Qt.AspectRatioMode.KeepAspectRatio, smooth)
            with QPainter(tile) as painter:
                painter.drawPixmap(tile.rect().center() - picture.rect().center(), picture)
        tile.setDevicePixelRatio(ratio)
        icon = QIcon(tile)
        icon.addPixmap(tile, QIcon.Mode.Selected)  # untinted
        return icon
