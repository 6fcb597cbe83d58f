"""Carrying cells about. What they pass over comes back once they have moved on."""

from typing import NamedTuple

from calab.formats.bodies import Body, size_of
from calab.lab import editing
from calab.lab.shapes import Point
from calab.lab.timeline import Timeline
from calab.space import Window
from calab.world import World


class _Load(NamedTuple):
    window: Window
    body: Body
    beneath: Body | None
    """None where they were lifted from, which is left empty."""


class Carrier:
    def __init__(self) -> None:
        self._load: _Load | None = None
        self._good_for: tuple[int, int] | None = None
        """A revision and a generation. After any other change, the cells are part of the world."""

    def put_down(self, timeline: Timeline, at: Point, body: Body, planes: int, opaque: bool) -> Window:
        def put(world: World) -> _Load:
            beneath = editing.lifted(world, editing.placed(world.space, at, size_of(body)))
            window = (editing.paste if opaque else editing.overlay)(world, at, body, planes)
            return _Load(window, body, beneath)

        return self._carry(timeline, timeline.edit(put))

    def move(self, timeline: Timeline, window: Window, to: Point, planes: int, undoable: bool = True) -> Window:
        load = self._load
        if load and (load.window, self._good_for) != (window, _moment(timeline)):
            load = None

        def move(world: World) -> _Load:
            old = load or _Load(window, editing.lifted(world, window), None)
            new = editing.placed(world.space, to, window.size)
            editing.check_place(world, new)  # refused before anything is cleared
            comments = world.comments
            if old.beneath is None:
                editing.clear(world, old.window, planes)
            else:
                editing.paste(world, (old.window.x, old.window.y), old.beneath, planes)
            world.comments = comments
            beneath = editing.lifted(world, new)
            return _Load(editing.overlay(world, (new.x, new.y), old.body, planes), old.body, beneath)

        return self._carry(timeline, timeline.edit(move, undoable))

    def _carry(self, timeline: Timeline, load: _Load) -> Window:
        self._load = load
        self._good_for = _moment(timeline)
        return load.window


def _moment(timeline: Timeline) -> tuple[int, int]:
    return timeline.revision, timeline.world.generation
