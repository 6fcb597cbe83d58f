"""A whole world as the members of a `.calab` file, and back. docs/formats.md describes each."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from calab.checks import MOST_GENERATIONS, checked_seed, checked_sides, checked_size, whole_number
from calab.contents import Contents
from calab.engine.patch import Patch
from calab.errors import CalabError, in_file
from calab.formats import saved_world
from calab.formats.records import Pattern, Pixels
from calab.formats.saved_world import SavedWorld
from calab.rules import storage
from calab.rules.generation import RuleSource, generate
from calab.rules.record import Rule
from calab.space import Edges, Space, Window
from calab.starts.spaces import empty_space, suited
from calab.starts.start import Start


def archived(contents: Contents, notes: Mapping[str, Any] | None = None) -> SavedWorld:
    rule, parts = storage.pack(contents.rule)
    space = contents.space
    header: dict[str, Any] = {
        "space": {"sides": space.sides, "edges": space.edges.value},
        "background": {"state": contents.background, "since": contents.generation},
        "seed": contents.seed,
        "generation": contents.generation,
        "cells": _describe(contents.cells),
        "start": None,
        "comments": contents.comments,
        "rule": rule,
    }
    parts["palette"] = contents.palette.tobytes()
    parts["cells"] = contents.cells.packed()
    if (about := contents.start.about) and contents.start.cells:
        header["start"] = {
            "cells": _describe(contents.start.cells),
            "rule": about.rule,
            "comments": about.comments,
            "position": about.position,
            "numbered": about.numbered,
            "odd": about.odd,
            "true_states": about.true_states,
            "by_calab": about.by_calab,
        }
        parts["start"] = contents.start.cells.packed()
    if notes:
        parts["notes"] = json.dumps(notes).encode()
    return SavedWorld(header, parts, dict(contents.arrays or {}))


def read(path: Path, rule: Rule | RuleSource | None = None, trust: bool = False) -> Contents:
    """A `rule` takes the place of the file's, and gets its settings."""
    saved = saved_world.read(path)
    header = saved.header
    with in_file(path):
        with _damage_reported():
            settings = dict(header["rule"]["settings"])
            rule = rule or storage.unpack(header["rule"], saved.parts, trust)
        if not isinstance(rule, Rule):
            rule = generate(rule, **settings)
        with _damage_reported():
            space = _space(header, rule)
            cells = _patch(header["cells"], saved.parts["cells"])
            if space.window_for(cells.window) != cells.window:
                raise ValueError("the cells do not fill their space")
            return Contents(
                rule=rule,
                space=space,
                seed=checked_seed(header["seed"]),
                generation=whole_number("the generation", header["generation"], 0, MOST_GENERATIONS),
                cells=cells,
                arrays=saved.arrays,
                start=_start(header["start"], saved.parts["start"]) if header["start"] else Start(),
                palette=np.frombuffer(saved.parts["palette"], np.uint8).reshape(256, 3).copy(),
                comments=tuple(map(str, header["comments"])),
            )


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except CalabError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError, OverflowError) as error:
        raise CalabError(f"the file is damaged ({type(error).__name__}: {error})") from None


def _describe(cells: Patch) -> dict[str, Any]:
    return {"window": cells.window, "planes": cells.planes}


def _patch(described: Mapping[str, Any], data: bytes) -> Patch:
    x, y, *size = described["window"]
    window = Window(int(x), int(y), *checked_size(size))
    return Patch.unpacked(data, window, whole_number("planes", described["planes"], 0, 255))


def _space(header: Mapping[str, Any], rule: Rule) -> Space:
    background = empty_space(rule)
    if background.changes:
        state = whole_number("the background", header["background"]["state"], 0, 1)
        since = whole_number("the background's generation", header["background"]["since"], 0, MOST_GENERATIONS)
        background = replace(background, state=state, since=since)
    sides = checked_sides(header["space"]["sides"])
    return suited(rule, Space(*sides, Edges(header["space"]["edges"]), background=background))


def _start(described: Mapping[str, Any], data: bytes) -> Start:
    position = described["position"]
    about = Pattern(
        np.zeros((0, 0), np.uint8),
        rule=described["rule"] and str(described["rule"]),
        comments=tuple(map(str, described["comments"])),
        position=position and (int(position[0]), int(position[1])),
        numbered=bool(described["numbered"]),
        odd=bool(described["odd"]),
        true_states=bool(described["true_states"]),
        pixels=Pixels.BYTES if described["by_calab"] else None,
    )
    return Start(about, _patch(described["cells"], data))
