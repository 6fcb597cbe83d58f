"""Opening and saving. A file that fails shows its error, and leaves the world and the editor as they were."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from calab import formats
from calab.batch.sources import library_pattern
from calab.engine.automaton import Cells
from calab.errors import CalabError, in_file
from calab.formats import films, saved_world
from calab.formats.records import Palette, Pattern
from calab.gui import widgets
from calab.gui.document import UNTITLED, Document
from calab.gui.session import BLANK, Session
from calab.opening import load
from calab.rules import library, storage
from calab.rules.generation import generate, is_rulestring, save_table
from calab.rules.golly.building import UNNAMED, on_grid
from calab.rules.golly.notation import Grid, split_grid
from calab.rules.headers import Named, named_by
from calab.rules.languages import COMPILED, GOLLY, is_sandboxed, language_of_text
from calab.rules.record import Rule
from calab.saving import as_pattern
from calab.starts.inputs import palette_of
from calab.starts.pictures import for_rule
from calab.starts.start import holds_true_states
from calab.starts.states import cell_bytes

MOST_RECENT = 12
FALLBACK_RULE = "life"
"""For a picture or an array, when no other rule is open."""


def _filter(name: str, suffixes: tuple[str, ...]) -> str:
    return f"{name} ({' '.join('*' + suffix for suffix in suffixes)})"


class Files:
    def __init__(self, window: QWidget, session: Session, document: Document, settings: QSettings) -> None:
        self._window, self._session, self._document, self._settings = window, session, document, settings
        self._untrusted: set[str | None] = set()
        """Texts that came inside saved worlds: someone else's programs."""

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in self._settings.value("recent", [], list)]  # type: ignore[attr-defined]

    def begin(self, source: str, run: bool) -> None:
        """The first thing that a window does."""
        try:
            if not os.path.isfile(source) and (is_rulestring(source) or split_grid(source)[1]):
                name, grid = split_grid(source)
                typed = (
                    Named(source, UNNAMED)
                    if is_rulestring(name)
                    else Named.file(library.find(library.RULES, name), grid)
                )
                self._open_rule(typed, None, lambda _: self._session.set_running(run))
            else:
                self.open(library_pattern(source) or library.locate(library.RULES, source), run, remember=not run)
        except CalabError as error:
            self._session.report(error)
        self._document.recover()

    def paste(self, hold: Callable[[Cells], None]) -> None:
        """A pattern for another rule opens as a new world. Any other is handed to `hold`, to be put down."""
        facts = self._session.facts
        try:
            with in_file("the clipboard"):
                pattern = formats.parse_pattern(QGuiApplication.clipboard().text().encode(errors="replace"))
                if pattern.rule and not _runs_alike(pattern, facts.rule):
                    self._open_pattern(pattern, lambda _: None)
                else:
                    cells = cell_bytes(facts.rule, pattern)
                    self._session.read(lambda world: cells ^ np.uint8(world.background), hold)
        except CalabError as error:
            self._session.report(error)

    def choose_and_open(self) -> None:
        kinds = {"Worlds": (saved_world.SUFFIX,)} | {kind.folder.capitalize(): kind.suffixes for kind in library.KINDS}
        filters = [_filter("All that calab opens", sum(kinds.values(), ())), *map(_filter, kinds, kinds.values())]
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open", self._folder, ";;".join([*filters, "All files (*)"])
        )
        if name:
            self.open(Path(name))

    def open(self, path: Path, run: bool | None = None, remember: bool = True) -> None:
        """Opens any kind of file. `run` says whether to run or pause then, or else that stays as it is."""
        session, path = self._session, path.absolute()

        def opened(result: object) -> None:
            if remember:
                self._remember(path)
            if run is not None:
                session.set_running(run)

        def open_pattern(pattern: Pattern) -> None:
            with in_file(path):
                self._open_pattern(pattern, opened)

        session.noticed.emit("")
        try:
            if path.suffix.lower() in library.RULES.suffixes:
                self._open_rule(Named.file(path), None, opened)
            elif path.suffix.lower() in library.PALETTES.suffixes:
                session.set_palette(palette_of(path, session.facts.rule))
                opened(None)
            elif path.suffix.lower() != saved_world.SUFFIX:
                session.read(lambda world: formats.read_pattern(path), open_pattern)
            elif self._document.may_replace():
                self._open_world(path, False, opened)
        except CalabError as error:
            session.report(error)

    def new_rule(self, source: str) -> None:
        if self._document.may_replace():
            self._document.show(source, path := UNNAMED if language_of_text(source) is GOLLY else UNTITLED)
            self._session.generate(source, path, self._session.start)

    def may_generate(self) -> bool:
        """Whether the editor's text may run. If it came inside a saved world, the user is asked."""
        document = self._document
        if is_sandboxed(document.path):
            return True
        if not document.trusted and self._ask_trust(document.path.name):
            document.trusted = True
            self._untrusted.discard(document.source)
        return document.trusted

    def may_regenerate(self) -> bool:
        """The same for the text of the rule that is running."""
        rule = self._session.facts.rule
        if rule.source in self._untrusted and rule.path and not is_sandboxed(rule.path):
            if not self._ask_trust(rule.path.name):
                return False
            self._untrusted.remove(rule.source)
        return True

    def save_world(self, title: str, *suffixes: str) -> None:
        if path := self._choose(title, suffixes):
            forms = formats.forms_of(path)
            form = widgets.ask(self._window, "In which of CelLab's forms?", "", *forms, "Cancel") if forms else None
            if form != "Cancel":
                self._session.read(lambda world: world.save(path, form=form), lambda _: self._remember(path))

    def save_picture(self, colours: Palette) -> None:
        if path := self._choose("Export a picture", (".png", ".bmp", ".gif")):
            self._session.read(
                lambda world: formats.write_pattern(replace(as_pattern(world), palette=colours), path),
                lambda _: self._remember(path),
            )

    def record(self) -> None:
        """Asks how, then films the world until `stop_recording`."""
        scale = max(1, 720 // max(self._session.facts.size))
        how = widgets.ask_numbers(
            self._window,
            "Record {} × {} cells".format(*self._session.facts.size),
            {"Pixels to a cell": (1, scale), "Generations to a frame": (1, 1)},
        )
        if how and (path := self._choose("Record to", (".gif", ".mp4", ".png", ".npy"))):
            if path.suffix.lower() == ".png" and not films.is_film(path):
                path = path.with_stem(path.stem + "-{}")
            self._session.do(lambda timeline: timeline.record(path, *how), lambda _: self._session.set_running(True))

    def save_table(self) -> None:
        if path := self._choose("Export the compiled rule", (COMPILED.suffix, ".npy")):
            self._session.read(lambda world: save_table(world.rule, path))

    def _open_rule(self, named: Named, pattern: Pattern | None, then: Callable[[object], None]) -> None:
        source, path = named.source, named.path
        if not self._document.may_replace():
            return

        def start(rule: Rule) -> None:
            if source is None:
                self._document.show(None, path, named.on_disk)
            self._start(rule, named.grid, pattern, then)

        if source is not None:  # shown at once, so that an error in it can be marked and mended
            self._document.show(source, path, named.on_disk)
        self._session.generate(source, path, start)

    def _open_pattern(self, pattern: Pattern, then: Callable[[object], None]) -> None:
        """Under the rule that it names, or else under the present one."""
        session, rule = self._session, self._session.facts.rule
        name, grid = split_grid(pattern.rule or rule.name)
        own = name in (rule.name, rule.path and rule.path.name) and not pattern.rule_text
        if own and rule is not BLANK and rule.path != UNNAMED:
            pattern = for_rule(pattern, rule)
            colours = session.facts.palette if pattern.palette is None else pattern.palette
            self._start(rule, grid, replace(pattern, palette=colours), then)
        elif pattern.rule or pattern.rule_text or (rule is BLANK and pattern.numbered):
            self._open_rule(named_by(pattern), pattern, then)
        elif rule is BLANK:
            self._open_rule(Named.file(library.find(library.RULES, FALLBACK_RULE)), pattern, then)
        else:
            session.start(rule, pattern, then)

    def _start(self, rule: Rule, grid: Grid | None, pattern: Pattern | None, then: Callable[[object], None]) -> None:
        """With any settings that the pattern was saved under."""

        def start(rule: Rule) -> None:
            true_edges = pattern is not None and holds_true_states(pattern, rule)
            self._session.start(on_grid(rule, grid, true_edges), pattern, then)

        if not (pattern and pattern.settings) or pattern.settings.items() <= rule.settings.items():
            start(rule)
        elif rule is not self._session.facts.rule or self.may_regenerate():
            self._session.regenerate(rule, pattern.settings, start)

    def _open_world(self, path: Path, trust: bool, then: Callable[[object], None]) -> None:
        session = self._session

        def show(rule: Rule) -> None:
            trusted = trust or rule.source is None or bool(storage.trusted_path(rule.source))
            self._untrusted |= set() if trusted else {rule.source}
            self._document.show(rule.source, rule.path or Path("untitled.py"), trusted=trusted)
            session.rule_failed.emit(None)
            then(None)

        def refused(error: CalabError) -> None:
            session.set_running(was_running)
            if not isinstance(error, storage.UntrustedCode):
                session.report(error)
            elif self._ask_trust(path.name):
                self._open_world(path, True, then)

        session.cancel()
        was_running = session.running
        session.set_running(False)  # so that it is seen as it was saved

        session.adopt(
            lambda old: load(path, trust=trust), None, lambda _: session.read(lambda world: world.rule, show), refused
        )

    def _ask_trust(self, name: str) -> bool:
        question = f"Run the Python code in {name}?"
        detail = "It came with a saved world. Like any program, it can read and change your files."
        return widgets.ask(self._window, question, detail, "Run it", "Don't run", default=-1) == "Run it"

    @property
    def _folder(self) -> str:
        return str(self._settings.value("folder", ""))

    def _choose(self, title: str, suffixes: tuple[str, ...]) -> Path | None:
        name = Path(self._session.facts.rule.name).name + suffixes[0]
        return widgets.choose_to_save(self._window, title, Path(self._folder) / name, suffixes)

    def _remember(self, path: Path) -> None:
        recent = [path, *(other for other in self.recent if other != path)]
        self._settings.setValue("recent", [str(each) for each in recent[:MOST_RECENT]])
        if not library.is_stock(path):
            self._settings.setValue("folder", str(path.parent))


def _runs_alike(pattern: Pattern, rule: Rule) -> bool:
    """Whether a pattern's rule is this one, or is what this one does in plane 0, as B3/S23 is for `life`."""
    if split_grid(pattern.rule or "")[0] == rule.name and not pattern.rule_text:
        return True
    named = named_by(pattern)
    if named.path != UNNAMED:
        return (named.source or "").strip() == (rule.source or "").strip()
    other = generate(split_grid(str(named.source))[0])
    if other.name == rule.name or rule.prologue.worldtype > 1:
        return other.name == rule.name
    same_states = len(other.prologue.states) == 2 and other.prologue.worldtype == 1
    return same_states and bool((other.table[:512] == rule.table[:512] & 1).all()) and rule.byte_of[1] == 1
