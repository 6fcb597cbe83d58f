"""What the app has its worker processes do: everything that runs a user's code for the first time."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from calab import formats
from calab.errors import CalabError
from calab.formats.records import Pattern
from calab.lab.views import thumbnail
from calab.rules import library
from calab.rules.generation import from_source, generate
from calab.rules.headers import named_by
from calab.rules.record import Rule
from calab.rules.settings import Setting, Value
from calab.world import World

THUMBNAIL_GENERATION = 200


def make_rule(source: str | None, path: Path, chosen: Mapping[Setting, Value], same_source: bool = False) -> Rule:
    """The rule for a text, or for a file that has none. A chosen value stays while its setting is declared alike."""

    def make(settings: Mapping[str, Value]) -> Rule:
        return generate(path, **settings) if source is None else from_source(source, path, settings)

    rule = make({each.name: value for each, value in chosen.items()} if same_source else {})
    kept = {each.name: chosen[each] for each in rule.controls if each in chosen}
    if rule.settings | kept != rule.settings:
        rule = make(kept)
    if rule.code and not same_source:  # compiled here, where it can be cancelled; the app then finds it cached
        World(rule).step()
    return rule


def thumbnail_path(path: Path) -> Path:
    status = path.stat()
    stamp = f"{path.resolve()} {status.st_mtime_ns} {status.st_size}"
    name = hashlib.sha256(stamp.encode()).hexdigest()[:24]
    return user_cache_path("calab", appauthor=False) / "thumbnails" / f"{name}.png"


def make_thumbnail(kind: library.Kind, path: Path) -> Path:
    if kind == library.PALETTES:
        picture = Pattern(np.arange(256, dtype=np.uint8).reshape(16, 16), palette=formats.read_palette(path))
    else:
        if kind == library.RULES:
            world = World(path, threads=1)
            world.step(THUMBNAIL_GENERATION)
        else:
            pattern = formats.read_pattern(path)
            colours = library.contents(library.PALETTES).get(path.stem.lower())
            size = pattern.cells.shape[1] + 2, pattern.cells.shape[0] + 2
            world = World(_rule_for_colours(pattern), size, pattern=pattern, palette=colours)
        picture = thumbnail(world, 400)
    target = thumbnail_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    formats.write_pattern(picture, target)
    return target


def _rule_for_colours(pattern: Pattern) -> Rule:
    with suppress(CalabError):
        if pattern.numbered:
            named = named_by(pattern)
            rule = make_rule(named.source, named.path, {})
            if len(rule.prologue.states) < 256:
                return rule
    return generate(_still)


def _still(oldstate: int, *neighbours: int) -> int:
    return oldstate
