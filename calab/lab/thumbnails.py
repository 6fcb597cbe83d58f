"""The library's thumbnails. Making one runs a user's code, so that is a job for a `Worker`."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from calab import formats
from calab.errors import CalabError
from calab.formats.records import Pattern
from calab.lab.looks import Look
from calab.lab.shows import Scene, Show
from calab.lab.starting import blank_world
from calab.lab.tilings import SQUARES, tiling_of
from calab.lab.views import thumbnail
from calab.rules import library
from calab.rules.generation import generate
from calab.rules.headers import named_by
from calab.rules.record import Rule
from calab.world import World

THUMBNAIL_GENERATION = 200


def thumbnail_path(path: Path) -> Path:
    status = path.stat()
    stamp = f"{path.resolve()} {status.st_mtime_ns} {status.st_size}"
    name = hashlib.sha256(stamp.encode()).hexdigest()[:24]
    return user_cache_path("calab", appauthor=False) / "thumbnails" / f"{name}.png"


def make_thumbnail(kind: library.Kind, path: Path) -> Path:
    if kind == library.PALETTES:
        picture = Pattern(np.arange(256, dtype=np.uint8).reshape(16, 16), palette=formats.read_palette(path))
    else:
        if kind == library.SHOWS:
            world = next(Show(path).scenes(), Scene(blank_world(), "")).world
        elif kind == library.RULES:
            world = World(path, threads=1)
            world.step(THUMBNAIL_GENERATION)
        else:
            pattern = formats.read_pattern(path)
            colours = library.contents(library.PALETTES).get(path.stem.lower())
            width, height = pattern.size
            size = (None, None) if pattern.sparse else (width + 2, height + 2)
            world = World(_rule_for_colours(pattern, path), size, pattern=pattern, palette=colours)
        picture = thumbnail(world, 400)
        if tiling_of(world.rule) is not SQUARES and max(world.size) <= 400:
            pixels, palette = Look(2).draw(world)
            picture = Pattern(pixels, palette=palette)
    target = thumbnail_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    formats.write_pattern(picture, target)
    return target


def _rule_for_colours(pattern: Pattern, path: Path) -> Rule:
    with suppress(CalabError):
        if pattern.numbered:
            rule = named_by(pattern, path).generate({})
            if len(rule.prologue.states) < 256:
                return rule
    return generate(_still)


def _still(oldstate: int, *neighbours: int) -> int:
    return oldstate
