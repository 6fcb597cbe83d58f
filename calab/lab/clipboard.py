"""Copy, Cut and Paste, as RLE text that Golly and the forums read too."""

from dataclasses import replace
from io import BytesIO

import numpy as np

from calab import formats
from calab.engine.automaton import Cells
from calab.errors import CalabError, in_file
from calab.exporting import as_pattern
from calab.formats import rle
from calab.formats.records import Pattern
from calab.lab import editing, starting
from calab.lab.timeline import Timeline
from calab.opening import Opening
from calab.rules.generation import generate
from calab.rules.golly.building import UNNAMED
from calab.rules.golly.notation import split_grid
from calab.rules.headers import named_by
from calab.rules.record import Rule
from calab.space import Window
from calab.starts.provenance import holds_true_states, is_for
from calab.starts.states import cell_bytes
from calab.world import World

_LIFE_LIKE_ENTRIES = 512
"""In world types 0 and 1, those that depend on plane 0 alone."""


def copy(world: World, window: Window | None = None, planes: int = 255) -> str:
    """A part of a world has no grid and no place of its own, so the text gives neither."""
    contents = replace(world.contents, comments=())
    pattern = as_pattern(contents, window, planes=planes, numbered=True, for_golly=True)
    text = BytesIO()
    rle.write(replace(pattern, rule=pattern.rule_name, position=None), text)
    return text.getvalue().decode()


def cut(timeline: Timeline, window: Window, planes: int = 255) -> str:
    """If the cells cannot be copied, they stay."""
    text = copy(timeline.world, window, planes)
    timeline.edit(lambda world: editing.clear(world, window, planes))
    return text


def paste(timeline: Timeline, text: str) -> Opening | Cells:
    """A pattern for another rule is a world to open. Any other is cells for `editing.paste`, with room made."""
    world = timeline.world
    with in_file("the clipboard"):
        pattern = formats.parse_pattern(text.encode(errors="replace"))
        if world.rule is starting.BLANK or not _runs_alike(pattern, world.rule):
            return starting.opening_of(pattern, world.rule)
        editing.check_size(world, pattern.size, "paste", "Save it as a file, and open that.")
        cells = _against_background(pattern, world)
    starting.make_room(timeline, *pattern.size)
    return cells


def _against_background(pattern: Pattern, world: World) -> Cells:
    """Under B0 a file holds how its cells differ from space, which it takes to be alive unless that flashes."""
    cells = cell_bytes(world.rule, pattern)
    background = world.space.background
    if not background.changes:
        return cells
    if holds_true_states(pattern, world.rule):
        return cells ^ np.uint8(world.background)
    if background.flashes:
        return cells
    return cells ^ np.uint8(1 ^ world.background)


def _runs_alike(pattern: Pattern, rule: Rule) -> bool:
    """Whether a pattern is for this rule, for none, or for what this one does in plane 0, as B3/S23 is for `life`."""
    if not starting.names_its_rule(pattern):
        return True
    if pattern.signature and is_for(pattern, rule):
        return True
    if pattern.rule_name == rule.name and not pattern.rule_text:
        return True
    try:
        named = named_by(pattern)
    except CalabError:
        return False
    if named.path != UNNAMED:
        return (named.source or "").strip() == (rule.source or "").strip()
    other = generate(split_grid(str(named.source))[0])
    return other.name == rule.name or _agrees_in_plane_0(rule, other)


def _agrees_in_plane_0(rule: Rule, life_like: Rule) -> bool:
    if len(life_like.prologue.states) != 2 or life_like.prologue.worldtype != 1:
        return False
    if rule.prologue.worldtype > 1 or rule.byte_of[1] != 1:
        return False
    return np.array_equal(life_like.table[:_LIFE_LIKE_ENTRIES], rule.table[:_LIFE_LIKE_ENTRIES] & 1)
