"""What the window shows and drives: one world, its runner, and the process that generates rules.

Widgets are handed the session, and redraw when it announces a change. Nothing here waits for the engine.
"""

import random
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from calab.engine.kernel import round_up
from calab.errors import CalabError
from calab.formats.records import Palette, Pattern
from calab.gui import jobs
from calab.lab import editing
from calab.lab.runner import Runner
from calab.lab.timeline import Timeline
from calab.lab.worker import Cancelled, Worker
from calab.rules.golly.building import UNNAMED, on_grid
from calab.rules.golly.notation import Grid
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.rules.settings import Value, resolve
from calab.space import Edges
from calab.world import World

FRAME_MS = 16
BLANK = Rule("untitled", Prologue(), bytes(65536))
"""Until a first rule is ready."""

Then = Callable[[Any], Any] | None


@dataclass(frozen=True, eq=False)
class Facts:
    """What holds for a world from one generation to the next."""

    rule: Rule
    size: tuple[int, int]
    seed: int
    layers: list[str]
    palette: Palette
    origin: tuple[int, int]
    grows: bool

    @classmethod
    def of(cls, world: World) -> "Facts":
        return cls(world.rule, world.size, world.seed, world.layer_names, world.palette, world.origin, world.grows)


class Session(QObject):
    changed = Signal()
    """New `facts`."""
    restarted = Signal()
    """Another world has taken the place of the last."""
    running_changed = Signal(bool)
    generating_changed = Signal(bool)
    rule_failed = Signal(object)
    """A CalabError in the rule's code, or None once that is mended."""
    recording_changed = Signal(bool)
    noticed = Signal(str)
    _finished = Signal(object)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        blank = World(BLANK, pattern=[0])
        self.facts, self.running, self.generating, self.speed = Facts.of(blank), False, False, 30.0
        self._worker = worker
        self._runner = Runner(
            blank,
            on_failure=lambda error: self._finished.emit(lambda: self._stopped_by(error)),
            on_bad_look=lambda error: self._finished.emit(lambda: self._show_fault(error)),
        )
        self._pattern: Pattern | None = None
        """The user's own start, which Reset returns to."""
        self._size: tuple[int, int] | None = None
        self._request = 0
        self._receivers: dict[str, Callable[[Any], None]] = {}
        self._finished.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=FRAME_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self.watch("growth", Facts.of, self._follow_growth)

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()
        self._runner.submit(Timeline.stop_recording)
        self._runner.close()

    # Talking to the runner

    def watch(
        self,
        name: str,
        look: Callable[[World], Any] | None,
        receive: Callable[[Any], None],
        interval: float | None = None,
    ) -> None:
        """`look` runs on the runner's thread, and `receive` on the window's. See `Runner.watch`."""
        self._receivers[name] = receive
        self._runner.watch(name, look, interval)

    def do(self, job: Callable[[Timeline], Any], then: Then = None, otherwise: Then = None) -> Future[Any]:
        """Has the runner do a job. If it fails, the error is shown, or else handed to `otherwise`."""

        def with_facts(timeline: Timeline) -> Any:
            before = timeline.world
            try:
                return job(timeline)
            finally:
                facts, restarted = Facts.of(timeline.world), timeline.world is not before
                self._finished.emit(lambda: self._learn(facts, restarted))
                self.recording_changed.emit(timeline.recording is not None)

        return self.when_done(self._runner.submit(with_facts), then, otherwise)

    def read(self, look: Callable[[World], Any], then: Then = None) -> Future[Any]:
        return self.do(lambda timeline: look(timeline.world), then)

    def edit(self, change: Callable[[World], Any], then: Then = None, undoable: bool = True) -> None:
        self.do(lambda timeline: change(timeline.change(undoable)), then)

    def when_done(self, future: Future[Any], then: Then, otherwise: Then = None) -> Future[Any]:
        """Calls `then` with the result, on the window's thread."""

        def deliver() -> None:
            if error := future.exception():
                (otherwise or self.report)(error)
            elif then:
                then(future.result())

        future.add_done_callback(lambda _: self._finished.emit(deliver))
        return future

    def report(self, error: BaseException) -> None:
        if not isinstance(error, CalabError | MemoryError):
            traceback.print_exception(error)
        self.noticed.emit(str(error) if isinstance(error, CalabError) else f"{type(error).__name__}: {error}")

    # Running

    def set_running(self, running: bool) -> None:
        self._runner.speed = self.speed if running else 0
        if running != self.running:
            self.running = running
            self.running_changed.emit(running)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.set_running(self.running)

    def step(self) -> None:
        self.set_running(False)
        self.do(Timeline.step)

    def step_back(self) -> None:
        self.set_running(False)
        self.do(Timeline.step_back)

    # Starting afresh

    def start(self, rule: Rule, pattern: Pattern | None = None, then: Then = None) -> None:
        """A new world in the rule's own colours, from `pattern` or else the rule's own start."""
        size = None if rule.prologue.size or (pattern and (pattern.rule or any(rule.prologue.grows))) else self._size
        if size and pattern:
            size = max(size[0], pattern.cells.shape[1]), max(size[1], pattern.cells.shape[0])
        seed = self.facts.seed
        self.adopt(lambda old: World(rule, size and _tiled(rule, size), seed, pattern=pattern), pattern, then)

    def adopt(
        self, make: Callable[[World], World], pattern: Pattern | None, then: Then = None, otherwise: Then = None
    ) -> None:
        """Replaces the world, unless making the new one fails. Reset then returns to `pattern`."""

        def adopted(result: None) -> None:
            self._pattern = pattern
            if then:
                then(result)

        self.do(
            lambda timeline: timeline.replace(make(timeline.world), timeline.world.rule is not BLANK),
            adopted,
            otherwise,
        )

    def reset(self, seed: int | None = None) -> None:
        pattern = self._pattern
        self.adopt(
            lambda old: World(
                old.rule,
                None if old.grows and pattern else old.size,
                old.seed if seed is None else seed,
                pattern=pattern,
                palette=old.palette,
            ),
            pattern,
        )

    def reseed(self) -> None:
        self.reset(random.SystemRandom().randrange(1_000_000))

    def resize(self, size: tuple[int, int], keep_cells: bool, seed: int | None = None, then: Then = None) -> None:
        """A world of another size, from the start or with the present cells in its middle."""
        pattern = self._pattern

        def make(old: World) -> World:
            new_seed = old.seed if seed is None else seed
            if not keep_cells:
                return World(old.rule, size, new_seed, pattern=pattern, palette=old.palette)
            new = World(old.rule, size, new_seed, pattern=[0], palette=old.palette)
            across, down = old.rule.prologue.tile
            top = 0 if old.rule.prologue.world_type.history else (size[1] - old.size[1]) // 2 // down * down
            editing.paste(new, ((size[0] - old.size[0]) // 2 // across * across, top), old.cells)
            return new

        def resized(result: None) -> None:
            self._size = size
            if then:
                then(result)

        self.adopt(make, pattern, resized)

    def grow_to(self, width: int, height: int, then: Then) -> None:
        size = max(width, self.facts.size[0]), max(height, self.facts.size[1])
        self.resize(_tiled(self.facts.rule, size), keep_cells=True, then=then)

    def set_palette(self, palette: Palette) -> None:
        self.facts = replace(self.facts, palette=palette)
        self.changed.emit()
        self.read(lambda world: setattr(world, "palette", palette))

    # Generating

    def generate(self, source: str | None, path: Path, then: Callable[[Rule], None] | None = None) -> None:
        """Makes a rule in the worker, while the old one runs on. Without `then` it goes to the present world."""
        rule = self.facts.rule
        chosen = {} if then else {control: rule.settings[control.name] for control in rule.controls}
        self._ask_worker(then or self._apply, source, path, chosen)

    def change_settings(self, settings: Mapping[str, Value]) -> None:
        self.regenerate(self.facts.rule, settings, self._apply)

    def regenerate(self, rule: Rule, settings: Mapping[str, Any], then: Callable[[Rule], None]) -> None:
        """Hands on the rule with these settings, and the rest at their defaults."""
        if rule.source is None and not (rule.path and rule.path.is_absolute()):
            self.noticed.emit("This world was saved without the text of its rule, so its settings cannot change.")
            return
        values = resolve(rule.controls, settings)
        self._ask_worker(then, rule.source, rule.path, {each: values[each.name] for each in rule.controls}, True)

    def cancel(self) -> None:
        self._request += 1
        self._worker.cancel()
        self._set_generating(False)

    def _ask_worker(self, then: Callable[[Rule], None], *arguments: Any) -> None:
        self.cancel()
        self._set_generating(True)
        request = self._request

        def finish(outcome: Rule | BaseException) -> None:
            if request == self._request and not isinstance(outcome, Cancelled):
                self.rule_failed.emit(None if isinstance(outcome, Rule) else outcome)
                if isinstance(outcome, Rule):
                    try:
                        then(outcome)
                    except CalabError as error:
                        self.report(error)
                self.read(lambda world: None, done)  # queued behind the change, so `facts` are new by then

        def done(result: None) -> None:
            if request == self._request:
                self._set_generating(False)

        self.when_done(self._worker.submit(jobs.make_rule, *arguments), finish, finish)

    def _apply(self, rule: Rule) -> None:
        running = self.facts.rule
        if rule.path == running.path != UNNAMED and running.prologue.bounded:  # a pattern gave that grid, not the text
            with suppress(CalabError):
                gridded = on_grid(
                    rule, Grid(running.prologue.world_type.edges is Edges.WRAPPED, running.prologue.size or (0, 0))
                )
                rule = gridded if gridded.prologue == running.prologue else rule
        if rule.prologue == running.prologue:
            self.edit(lambda world: setattr(world, "rule", rule), undoable=False)
        else:
            self.start(rule)

    def _set_generating(self, generating: bool) -> None:
        if generating != self.generating:
            self.generating = generating
            self.generating_changed.emit(generating)

    # On the window's thread

    def _call(self, function: Callable[[], None]) -> None:
        try:
            function()
        except CalabError as error:
            self.report(error)

    def _poll(self) -> None:
        for name, result in self._runner.collect().items():
            self._receivers[name](result)

    def _learn(self, facts: Facts, restarted: bool) -> None:
        if restarted or facts.rule is not self.facts.rule or facts.size != self.facts.size:
            self.facts = facts
            self.changed.emit()
        if restarted:
            self.restarted.emit()

    def _follow_growth(self, facts: Facts) -> None:
        if facts.grows and self.facts.grows and facts.rule is self.facts.rule:
            self._learn(facts, restarted=False)

    def _stopped_by(self, error: Exception) -> None:
        self.set_running(False)
        self.read(lambda world: None)  # a recording may have ended
        self._show_fault(error)

    def _show_fault(self, error: Exception) -> None:
        self.report(error)
        if isinstance(error, CalabError) and error.line:
            self.rule_failed.emit(error)


def _tiled(rule: Rule, size: tuple[int, int]) -> tuple[int, int]:
    across, down = rule.prologue.tile
    return round_up(size[0], across), round_up(size[1], down)
