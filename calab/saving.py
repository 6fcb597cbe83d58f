"""A World into a file, and out of a `.calab` file."""

import json
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from calab import formats, memory
from calab.checks import MOST_GENERATIONS, MOST_SEED, checked_size, whole_number
from calab.engine.automaton import planes_in
from calab.errors import CalabError, in_file
from calab.formats import jcc, saved_world
from calab.formats.files import check_writable, read_source
from calab.formats.records import SETTINGS, WRITTEN, Pattern, enlarged
from calab.rules import library, storage
from calab.rules.generation import RuleSource, generate
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.space import Edges, Window
from calab.starts.plane import Plane, occupied
from calab.starts.start import world_size
from calab.world import Contents, World

_OTHER_SUFFIXES = (saved_world.SUFFIX, *jcc.SUFFIXES)


def check_saving(world: World, path: Path, scale: int = 1, form: str | None = None) -> None:
    """Raises what `save` would, so that a long run need not find out at its end."""
    if path.suffix.lower() not in _OTHER_SUFFIXES:
        width, height = (side * _scale_for(path, scale) for side in world.size)
        formats.pattern_format(path, (width, height), also=_OTHER_SUFFIXES)
        memory.require(2 * width * height, f"saving {width}x{height} cells")
    formats.check_form(path, form)
    check_writable(path)


def save(
    world: World, path: Path, scale: int = 1, form: str | None = None, notes: Mapping[str, Any] | None = None
) -> None:
    """`scale` is for pictures, `form` for CelLab's files, and `notes` are kept in a `.calab` file."""
    check_saving(world, path, scale)
    if path.suffix.lower() == saved_world.SUFFIX:
        rule, parts = storage.pack(world.rule)
        planes, strips = world.planes_used, map(world.read, Window(0, 0, *world.size).strips())
        parts |= {"palette": world.palette.tobytes(), "cells": saved_world.pack(strips, planes_in(planes))}
        parts |= {"notes": json.dumps(notes).encode()} if notes else {}
        header = dict(size=world.size, seed=world.seed, generation=world.generation, planes=planes, rule=rule)
        header |= dict(where=world.where._asdict(), comments=world.comments)
        saved_world.write(saved_world.SavedWorld(header, parts, dict(world.arrays())), path)
    elif path.suffix.lower() in jcc.SUFFIXES:
        formats.write_palette(world.palette[world.rule.byte_of], path, form=form)
    else:
        numbered = hasattr(formats.PATTERN_SUFFIXES[path.suffix.lower()], "NUMBERED")
        with in_file(path):
            pattern = as_pattern(world, _extent(world) if numbered else None, numbered)
        formats.write_pattern(replace(pattern, body=enlarged(pattern.cells, _scale_for(path, scale))), path, form)


def as_pattern(world: World, window: Window | None = None, numbered: bool = False, planes: int = 255) -> Pattern:
    """Some or all of the cells and planes, as a file would hold them. If `numbered`, in the rule's file states."""
    rule, window = world.rule, window or Window(0, 0, *world.size)
    cells = world.read(window)
    cells &= planes
    flipped = numbered and rule.has_b0 and bool(rule.has_s8 or world.background)
    if numbered and rule.prologue.states != Prologue.states:
        cells = cells if (rule.state_of == np.arange(256)).all() else rule.state_of[cells]
        if cells.max() >= len(rule.prologue.states):
            raise CalabError(f"some cells hold bytes that are no states of {rule.name}. Save them as .npy or .calab.")
        cells ^= flipped
    position = world.origin[0] + window.x, world.origin[1] + window.y
    odd = flipped and not rule.has_s8
    named, text = _rule_for_files(world), rule.source if _travels_with_patterns(rule) else None
    return Pattern(cells, named, _comments(world), position, world.palette, numbered, odd, rule_text=text)


def load(
    path: str | PathLike[str], rule: Rule | RuleSource | None = None, threads: int | None = None, *, trust: bool = False
) -> World:
    """The world in a `.calab` file, exactly as it was saved.

    Python that it needs must be in the library, or be given as `rule`, which gets the saved settings.
    `trust` runs the file's own copy instead.
    """
    path = Path(path)
    saved = saved_world.read(path)
    header = saved.header
    with in_file(path):
        try:
            size, planes = checked_size(header["size"]), whole_number("planes", header["planes"], 0, 255)
            seed = whole_number("the seed", header["seed"], 0, MOST_SEED)
            generation = whole_number("the generation", header["generation"], 0, MOST_GENERATIONS)
            palette = np.frombuffer(saved.parts["palette"], np.uint8).reshape(256, 3).copy()
            rows = saved_world.unpacker(saved.parts["cells"], size, planes_in(planes))
            (x, y), (across, down), background = (header["where"][name] for name in Plane._fields)
            where = Plane(
                (int(x), int(y)), (bool(across), bool(down)), whole_number("the background", background, 0, 1)
            )
            comments = tuple(map(str, header["comments"]))
            settings = dict(header["rule"]["settings"])
            rule = rule or storage.unpack(header["rule"], saved.parts, trust)
        except CalabError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise CalabError(f"the file is damaged ({type(error).__name__}: {error})") from None
        rule = rule if isinstance(rule, Rule) else generate(rule, **settings)
        if any(where.grows) and not rule.reach:
            raise CalabError(f"this world lies on the open plane, where {rule.name} cannot run")
        contents = Contents(
            world_size(rule, size), lambda strip: rows(strip.y, strip.height), planes, where, generation, saved.arrays
        )
        return World.of(rule, contents, seed, threads, palette, comments)


def _extent(world: World) -> Window:
    """All of a bounded side, and the occupied part of an endless one."""
    whole, (across, down) = Window(0, 0, *world.size), world.where.grows
    if not world.grows:
        return whole
    part = occupied(world.read, whole, world.background) or Window(0, 0, 1, 1)
    x, _, width, _ = part if across else whole
    _, y, _, height = part if down else whole
    return Window(x, y, width, height)


def _comments(world: World) -> tuple[str, ...]:
    """Its pattern's, with ours in place of those of any earlier save."""
    rule = world.rule
    changed = {each.name: value for each in rule.controls if (value := rule.settings[each.name]) != each.default}
    return (
        *(each for each in world.comments if not (WRITTEN.fullmatch(each) or each.startswith(SETTINGS + "{"))),
        f"Generation {world.generation} of {rule.name}, seed {world.seed}, by calab",
        *[SETTINGS + json.dumps(changed)] * bool(changed),
    )


def _travels_with_patterns(rule: Rule) -> bool:
    """A Golly `.rule` goes inside an RLE file, unless the library has it under its name."""
    if not (rule.source and "@" in rule.source and rule.path and rule.path.suffix.lower() == ".rule"):
        return False
    namesake = library.contents(library.RULES).get(rule.name.lower())
    return not namesake or namesake.suffix.lower() != ".rule" or read_source(namesake) != rule.source


def _name_for_files(rule: Rule) -> str:
    """With a suffix, which is never looked up, if the bare name would open another rule."""
    namesake = library.contents(library.RULES).get(rule.name.lower())
    suffix = rule.path.suffix.lower() if rule.path else ".py"
    if not namesake or suffix == ".rule":  # Golly must find it by its name
        return rule.name
    same = read_source(namesake) == rule.source if rule.source else namesake == rule.path
    return rule.name if same else rule.name + suffix


def _rule_for_files(world: World) -> str | None:
    """Its name, with Golly's suffix for a bounded grid."""
    kind, (across, down) = world.rule.prologue.world_type, world.where.grows
    if kind.history and world.rule.prologue.states != Prologue.states:
        return None  # in a file, a Wolfram number means Golly's form of it on a plane
    grid = (
        f":{'T' if kind.edges is Edges.WRAPPED else 'P'}{0 if across else world.size[0]},{0 if down else world.size[1]}"
    )
    return _name_for_files(world.rule) + (
        grid if not (across and down) else "" if any(world.rule.prologue.grows) else ":T0,0"
    )


def _scale_for(path: Path, scale: int) -> int:
    return whole_number("the scale", scale, 1, 1000) if path.suffix.lower() in formats.image.SUFFIXES else 1
