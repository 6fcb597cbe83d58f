"""Which world takes the place of the present one: on Open, Reset, Resize and Generate."""

import random
from dataclasses import replace
from pathlib import Path

from calab.errors import CalabError
from calab.formats.records import Pattern
from calab.lab.timeline import Timeline
from calab.opening import Opening
from calab.rules import library
from calab.rules.generation import Named
from calab.rules.golly.building import UNNAMED
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.rules.settings import resolve
from calab.space import Sides
from calab.starts.pictures import for_rule
from calab.starts.provenance import is_called
from calab.starts.spaces import rounded
from calab.world import World

BLANK = Rule("untitled", Prologue(), bytes(65536))
"""Until a first rule is ready."""
FALLBACK_RULE = "life"
"""For a picture or an array, when no other rule is open."""
SEEDS = 1_000_000
"""Reseed draws one that is short enough to note down."""


def blank_world() -> World:
    return World(BLANK, pattern=[0])


def names_its_rule(pattern: Pattern) -> bool:
    return bool(pattern.own_rule_name or pattern.rule_text)


def opening_of(pattern: Pattern, running: Rule, file: Path | None = None) -> Opening:
    """As `calab.open` has it, wherever that needs no `rule`. An opening that names none is for the running rule."""
    if not names_its_rule(pattern):
        if running is not BLANK:
            return Opening(None, pattern, running.settings)
        if not pattern.numbered:
            return Opening(Named.typed(FALLBACK_RULE), pattern)

    own = is_called(running, pattern.own_rule_name) and running is not BLANK and not _is_in_library(running)
    try:
        opening = Opening.of_pattern(pattern, file)
    except CalabError:
        if not own:
            raise
        return Opening(None, pattern, pattern.settings)
    if own and opening.named and opening.named.is_translation:
        return Opening(None, pattern, pattern.settings)
    return opening


def needs_other_settings(opening: Opening, running: Rule) -> bool:
    return resolve(running.controls, opening.settings) != running.settings


class Starter:
    """Remembers the size and seed that the user last chose. Rules that are opened after that get them too.

    A pattern that names its rule gets neither: it is the same world here as in a script.
    """

    def __init__(self) -> None:
        self._size: tuple[int, int] | None = None
        self._seed: int | None = None

    def open(self, timeline: Timeline, opening: Opening, rule: Rule) -> None:
        pattern = opening.pattern
        if pattern and names_its_rule(pattern):
            if not opening.named:  # the running rule may have been typed with a grid, but the file's counts
                rule = replace(rule, grid=None)
            adopt(timeline, opening.world(rule))
            return

        palette = None
        if pattern and not opening.named and for_rule(pattern, rule).palette is None:
            palette = timeline.world.palette
        size = self._size_for(opening, rule)
        adopt(timeline, opening.world(rule, size, self._seed, palette=palette))

    def generated(self, timeline: Timeline, rule: Rule) -> None:
        """The world goes on under the new rule, unless that has another prologue or was typed with another grid."""
        running = timeline.world.rule
        if rule.path == running.path != UNNAMED:  # its grid was typed after its name, and is not in its text
            rule = replace(rule, grid=running.grid)
        if running is not BLANK and rule.prologue == running.prologue and rule.grid == running.grid:
            timeline.change(undoable=False).rule = rule
        else:
            self.open(timeline, Opening(None), rule)

    def reset(self, timeline: Timeline) -> None:
        adopt(timeline, timeline.world.restarted())

    def reseed(self, timeline: Timeline) -> None:
        seed = random.SystemRandom().randrange(SEEDS)
        adopt(timeline, timeline.world.restarted(seed))
        self._seed = seed

    def resize(self, timeline: Timeline, sides: Sides, keep_cells: bool, seed: int | None = None) -> None:
        """From the start, or with the present cells in the middle. Any that do not fit go, as Undo brings them back."""
        old = timeline.world
        if not keep_cells:
            new = old.restarted(seed, sides)
        elif seed is None:
            new = old.resized(sides, crop=True)
        else:
            new = old.resized(sides, crop=True).branch(seed)
        adopt(timeline, new)

        width, height = sides
        self._size = (width, height) if width and height else None
        if seed is not None:
            self._seed = seed

    def _size_for(self, opening: Opening, rule: Rule) -> Sides | None:
        """None leaves it to the rule."""
        typed_grid = rule.grid or (opening.named and opening.named.grid)
        if not self._size or typed_grid or rule.prologue.size:
            return None
        width, height = self._size
        if opening.pattern:
            if any(rule.prologue.grows):
                return None
            width = max(width, opening.pattern.size[0])
            height = max(height, opening.pattern.size[1])
        return rounded(rule, rule.prologue.world_type.edges, (width, height))


def adopt(timeline: Timeline, world: World) -> None:
    """Undo returns to the world before it, unless that was only the blank."""
    timeline.replace(world, undoable=timeline.world.rule is not BLANK)


def make_room(timeline: Timeline, width: int, height: int) -> None:
    """Enlarges a bounded world, with all that is in it, if so many cells would not fit."""
    world = timeline.world
    space = world.space
    if width <= (space.width or width) and height <= (space.height or height):
        return
    least = max(width, space.width or 1), max(height, space.height or 1)
    width, height = rounded(world.rule, space.edges, least)
    adopt(timeline, world.resized((space.width and width, space.height and height)))


def _is_in_library(rule: Rule) -> bool:
    namesake = library.contents(library.RULES).get(rule.name.lower())
    return namesake is not None and Named.file(namesake).source == rule.source
