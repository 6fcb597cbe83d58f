"""Saving the world, its pictures and its films: the dialogs for each."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from calab import formats, saving
from calab.formats import films, saved_world
from calab.formats.records import Palette
from calab.framing import Frame
from calab.gui import widgets
from calab.gui.recent import Recent
from calab.gui.session import Session
from calab.lab.recording import first_frame
from calab.rules import library
from calab.rules.generation import save_table
from calab.rules.languages import COMPILED
from calab.world import World

FILM_PIXELS = 720
"""The length of a film's longer side that is first offered."""


class Exports:
    def __init__(self, window: QWidget, session: Session, recent: Recent) -> None:
        self._window = window
        self._session = session
        self._recent = recent

    def world(self) -> None:
        self._save("Save the world", (saved_world.SUFFIX,))

    def pattern(self) -> None:
        self._save("Export the pattern", (".rle", ".mc", ".cells", ".npy", ".jcp"))

    def palette(self) -> None:
        self._save("Export the palette", library.PALETTES.suffixes)

    def picture(self, colours: Palette) -> None:
        def save(world: World) -> None:
            assert path
            saving.save(replace(world.contents, palette=colours), path)

        if path := self._choose("Export a picture", (".png", ".bmp", ".gif")):
            self._session.read(save, lambda _: self._recent.add(path))

    def table(self) -> None:
        if path := self._choose("Export the compiled rule", (COMPILED.suffix, ".npy")):
            self._session.read(lambda world: save_table(world.rule, path))

    def film(self) -> None:
        """Asks how, then films the world until `Timeline.stop_recording`."""
        self._session.read(lambda world: first_frame(world, may_shrink=world.space.is_plane), self._record)

    def _record(self, frame: Frame) -> None:
        unit = "cell" if frame.shrink == 1 else "block of cells"
        fields = {
            f"Pixels to a {unit}": widgets.Number(1, max(1, FILM_PIXELS // max(frame.size))),
            "Generations to a frame": widgets.Number(1, 1),
        }
        width, height = map(widgets.readable, frame.window.size)
        how = widgets.ask_numbers(self._window, f"Record {width} × {height} cells", fields)
        if how and (path := self._choose("Record to", (".gif", ".mp4", ".png", ".npy"))):
            if path.suffix.lower() == ".png" and not films.is_film(path):
                path = path.with_stem(path.stem + "-{}")
            self._session.do(lambda timeline: timeline.record(path, *how), lambda _: self._session.set_running(True))

    def _save(self, title: str, suffixes: tuple[str, ...]) -> None:
        if path := self._choose(title, suffixes):
            forms = formats.forms_of(path)
            form = widgets.ask(self._window, "In which of CelLab's forms?", "", *forms, "Cancel") if forms else None
            if form != "Cancel":
                self._session.read(lambda world: world.save(path, form=form), lambda _: self._recent.add(path))

    def _choose(self, title: str, suffixes: tuple[str, ...]) -> Path | None:
        name = Path(self._session.facts.rule.name).name[:60] + suffixes[0]
        return widgets.choose_to_save(self._window, title, Path(self._recent.folder) / name, suffixes)
