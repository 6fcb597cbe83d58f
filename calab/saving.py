"""A World into a file, and out of a `.calab` file."""

import json
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from calab import formats, memory
from calab.engine.automaton import planes_in
from calab.engine.stepper import Window
from calab.errors import CalabError, in_file
from calab.formats import jcc, saved_world
from calab.formats.files import check_writable
from calab.formats.records import Pattern, enlarged
from calab.rules import storage
from calab.rules.generation import RuleSource, generate
from calab.rules.prologue import checked_size, whole_number
from calab.rules.record import Rule
from calab.rules.start import world_size
from calab.world import MOST_GENERATIONS, MOST_SEED, Contents, World

_OTHER_SUFFIXES = (saved_world.SUFFIX, *jcc.SUFFIXES)


def check_saving(world: World, path: Path, scale: int = 1) -> None:
    """Raises what `save` would, so that a long run need not find out at its end."""
    if path.suffix.lower() not in _OTHER_SUFFIXES:
        width, height = (side * _scale_for(path, scale) for side in world.size)
        formats.pattern_format(path, (width, height), also=_OTHER_SUFFIXES)
        memory.require(2 * width * height, f"saving {width}x{height} cells")
    check_writable(path)


def save(world: World, path: Path, scale: int = 1, notes: Mapping[str, Any] | None = None) -> None:
    """`scale` is for pictures, and `notes` are kept in a `.calab` file."""
    check_saving(world, path, scale)
    if path.suffix.lower() == saved_world.SUFFIX:
        rule, parts = storage.pack(world.rule)
        planes, strips = world.planes_used, map(world.read, Window(0, 0, *world.size).strips())
        parts |= {"palette": world.palette.tobytes(), "cells": saved_world.pack(strips, planes_in(planes))}
        parts |= {"notes": json.dumps(notes).encode()} if notes else {}
        header = dict(size=world.size, seed=world.seed, generation=world.generation, planes=planes, rule=rule)
        saved_world.write(saved_world.SavedWorld(header, parts, dict(world.arrays())), path)
    elif path.suffix.lower() in jcc.SUFFIXES:
        formats.write_palette(world.palette, path)
    else:
        pattern = as_pattern(world, numbered=path.suffix.lower() == ".rle")
        formats.write_pattern(replace(pattern, cells=enlarged(pattern.cells, _scale_for(path, scale))), path)


def as_pattern(world: World, window: Window | None = None, numbered: bool = False, planes: int = 255) -> Pattern:
    """Some or all of the cells and planes, as a file would hold them. If `numbered`, in the rule's file states."""
    rule, window = world.rule, window or Window(0, 0, *world.size)
    cells = world.read(window)
    cells &= planes
    if numbered and rule.file_states != bytes(range(256)):
        cells = np.argsort(np.frombuffer(rule.file_states, np.uint8)).astype(np.uint8)[cells]
    settings = "".join(f", {name}={value}" for name, value in rule.settings.items())
    comment = f"{rule.name} at generation {world.generation}, seed {world.seed}{settings}"
    position = world.origin[0] + window.x, world.origin[1] + window.y
    return Pattern(cells, rule.name, (comment,), position, world.palette, numbered)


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
            settings = dict(header["rule"]["settings"])
            rule = rule or storage.unpack(header["rule"], saved.parts, trust)
        except CalabError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise CalabError(f"the file is damaged ({type(error).__name__}: {error})") from None
        rule = rule if isinstance(rule, Rule) else generate(rule, **settings)
        contents = Contents(
            world_size(rule, size), lambda strip: rows(strip.y, strip.height), planes, generation, saved.arrays
        )
        return World.of(rule, contents, seed, threads, palette)


def _scale_for(path: Path, scale: int) -> int:
    return whole_number("the scale", scale, 1, 1000) if path.suffix.lower() in formats.image.SUFFIXES else 1
