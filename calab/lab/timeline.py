"""Stepping back, and undo. Runs repeat exactly, noise included, so a few checkpoints and a replay reach any past."""

from collections.abc import Callable
from math import inf
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeVar

from calab.errors import CalabError
from calab.lab.recording import Recording
from calab.world import Snapshot, World

MOST_BYTES = 256 << 20
"""For each of the checkpoints, the undo list and the redo list. The newest entry is kept whatever its size."""
MOST_ENTRIES = 200
CHECKPOINT_SECONDS = 0.1
"""Of stepping between checkpoints, and so the longest replay, unless checkpoints are slow to take."""
STEPPING_PER_CHECKPOINT = 100
"""Then stepping gets this many times as long as a checkpoint took."""

Result = TypeVar("Result")


class Moment(NamedTuple):
    world: World
    snapshot: Snapshot
    branch: int


class Timeline:
    """A world and its past. Step and edit it through here."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._checkpoints: list[Moment] = []
        self._undos: list[Moment] = []
        self._redos: list[Moment] = []
        self.recording: Recording | None = None
        self._every = 1
        self._branch = 0
        """Counts the jumps in time. The checkpoints lead only to moments of the present branch."""
        self._credit = 0.0
        """Seconds of stepping until the next checkpoint."""

    def step(self, count: int = 1, seconds: float = inf) -> None:
        """On the open plane it stops short after about that many `seconds`."""
        if self._credit <= 0:
            began = perf_counter()
            self._checkpoint()
            self._credit = max(CHECKPOINT_SECONDS, STEPPING_PER_CHECKPOINT * (perf_counter() - began))
        began = perf_counter()
        world = self.world
        end = world.generation + count
        while world.generation < end:
            next_frame = (world.generation // self._every + 1) * self._every
            goal = min(end, next_frame) if self.recording else end
            world.leap(goal - world.generation, seconds)
            if world.generation == next_frame:
                self._capture()
            if world.generation < goal or perf_counter() - began > seconds:
                break
        self._credit -= perf_counter() - began

    def _capture(self) -> None:
        if self.recording:
            try:
                self.recording.capture(self.world)
            except CalabError:
                self.stop_recording()
                raise

    def record(self, path: Path, scale: int = 1, every: int = 1) -> None:
        """Films the world from now on, at each generation that is a multiple of `every`."""
        self.stop_recording()
        self.recording = Recording(self.world, path, scale)
        self._every = every
        self.recording.capture(self.world)

    def stop_recording(self) -> None:
        if recording := self.recording:
            self.recording = None
            recording.close()

    def step_back(self) -> None:
        world = self.world
        rule = world.rule
        target = world.generation - 1
        earlier = [each for each in self._checkpoints if each.snapshot.generation <= target]
        if not earlier:
            raise CalabError("the history goes back no further")
        self._checkpoints = earlier
        self._branch += 1
        world.restore(earlier[-1].snapshot)
        while (distance := target - world.generation) > 16:  # closing in makes the next steps back quick
            world.step(_most_of(distance))
            self._checkpoint()
        world.step(target - world.generation)
        world.rule = rule
        self._credit = 0

    def edit(self, change: Callable[[World], Result], undoable: bool = True) -> Result:
        """An edit that is refused is no step of undo, and leaves what could be redone."""
        before = self._now() if undoable else None
        self._credit = 0  # a replay must never cross an edit
        result = change(self.world)
        if before:
            _keep(self._undos, before)
            self._redos.clear()
        return result

    def change(self, undoable: bool = True) -> World:
        """The world, about to be edited. An `undoable` change begins a new step of undo."""
        return self.edit(lambda world: world, undoable)

    def replace(self, world: World, undoable: bool = True) -> None:
        """Goes on with another world. That can be undone too."""
        self.change(undoable)
        self.world = world
        self._checkpoints = []

    def undo(self) -> None:
        """Returns to just before the last edit, to its generation too. A rule changed live since then stays."""
        self._move(self._undos, self._redos)

    def redo(self) -> None:
        self._move(self._redos, self._undos)

    def _move(self, source: list[Moment], other: list[Moment]) -> None:
        if not source:
            return
        _keep(other, self._now())
        moment = source.pop()
        if moment.world is not self.world or moment.branch != self._branch or source is self._redos:
            self._checkpoints = []
            self._branch += 1
        self.world = moment.world
        rule = self.world.rule
        self.world.restore(moment.snapshot)
        self.world.rule = rule
        self._credit = 0
        self._forget_future()

    def _checkpoint(self) -> None:
        self._forget_future()
        _keep(self._checkpoints, self._now())

    def _forget_future(self) -> None:
        self._checkpoints = [each for each in self._checkpoints if each.snapshot.generation < self.world.generation]

    def _now(self) -> Moment:
        return Moment(self.world, self.world.snapshot(), self._branch)


def _most_of(distance: int) -> int:
    """About seven eighths, in few powers of two, since a quadtree takes each of those as a step of its own."""
    unit = 1 << distance.bit_length() - 4
    return (distance - distance // 8) // unit * unit


def _keep(moments: list[Moment], newest: Moment) -> None:
    moments.append(newest)
    while len(moments) > 1 and (len(moments) > MOST_ENTRIES or _size(moments) > MOST_BYTES):
        del moments[0]


def _size(moments: list[Moment]) -> int:
    """Roughly: the snapshots, and two frames for each world that they keep alive besides the newest."""
    worlds = {id(each.world): each.snapshot.state.nbytes for each in moments if each.world is not moments[-1].world}
    return int(sum(each.snapshot.state.nbytes for each in moments) + 2 * sum(worlds.values()))
