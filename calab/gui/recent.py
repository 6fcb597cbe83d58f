"""The files and the folder that were last used."""

from pathlib import Path

from PySide6.QtCore import QSettings

from calab.formats import archive
from calab.lab import sketchbook
from calab.rules import library

MOST_RECENT = 12


class Recent:
    def __init__(self, settings: QSettings) -> None:
        self._settings = settings

    @property
    def files(self) -> list[Path]:
        """The newest first."""
        return [Path(name) for name in self._settings.value("recent", [], list)]  # type: ignore[attr-defined]

    @property
    def folder(self) -> str:
        return str(self._settings.value("folder", ""))

    def add(self, path: Path) -> None:
        files = [path, *(other for other in self.files if other != path)]
        self._settings.setValue("recent", [str(each) for each in files[:MOST_RECENT]])
        if not library.is_stock(path) and path.parent != sketchbook.folder():
            self._settings.setValue("folder", str(archive.split(path)[0].parent))
