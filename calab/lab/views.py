"""Looking at a world: from afar, and at one cell."""

from typing import Any, NamedTuple

import numpy as np

from calab.engine import reference
from calab.engine.automaton import Cells
from calab.engine.stepper import STRIP_CELLS, Window, thinned
from calab.formats.records import Pattern
from calab.world import World


class Overview(NamedTuple):
    """A window in blocks of `shrink` × `shrink` cells."""

    window: Window
    shrink: int
    sample: Cells
    """The first cell of each block."""
    union: Cells | None = None
    """Every bit set anywhere in the block, so that thin things can still be shown."""


def overview(world: World, window: Window, shrink: int = 1, noise: bool = False, steady: bool = False) -> Overview:
    """With `noise`, the noise planes show what the rule is about to see. With `steady`, empty space is always 0."""
    flipped, samples, unions = bool(steady and world.background), [], []
    rows = shrink * max(1, STRIP_CELLS // 2 // window.width)  # a strip at a time stays in the cache
    for y in range(window.y, window.y + window.height, rows):
        strip = Window(window.x, y, window.width, min(rows, window.y + window.height - y))
        sample = world.read(strip, every=shrink)
        if noise and world.rule.automaton.noise:
            numbers = range(y, y + strip.height, shrink)
            sample = reference.with_noise(world.rule.automaton, sample, world.seed, world.generation, numbers, strip.x)
        samples.append(sample[:, ::shrink])
        if shrink > 1:
            merged = (
                thinned(world.read(strip) ^ np.uint8(1), shrink, True) if flipped else world.read(strip, shrink, True)
            )
            unions.append(_merged_columns(merged, shrink))
    sample = np.vstack(samples)
    return Overview(window, shrink, sample ^ np.uint8(1) if flipped else sample, np.vstack(unions) if unions else None)


def _merged_columns(cells: Cells, shrink: int) -> Cells:
    spare, merged = np.empty_like(cells), 1
    while merged < shrink:  # each pass doubles the columns that a cell stands for
        more = min(merged, shrink - merged)
        np.bitwise_or(cells[:, :-more], cells[:, more:], out=spare[:, :-more])
        spare[:, -more:] = cells[:, -more:]
        cells, spare, merged = spare, cells, merged + more
    return cells[:, ::shrink]


def thumbnail(world: World, side: int) -> Pattern:
    """The whole world in at most `side` cells each way, in its colours."""
    _, _, sample, union = overview(world, Window(0, 0, *world.size), -(-max(world.size) // side))
    sparse = union is not None and np.count_nonzero(union) < union.size / 4
    return Pattern(union if union is not None and sparse else sample, palette=world.palette)


class Inspection(NamedTuple):
    x: int
    y: int
    state: int
    around: Cells
    """The cells within sight, with this one in the middle, noise included."""
    seen: dict[str, Any]
    """The rule function's arguments, or else the layers' values."""
    table_index: int | None = None
    """None where no table decides: under an evaluator, or in the history of a 1-D world."""
    next_state: int | None = None


def inspect(world: World, x: int, y: int) -> Inspection:
    """What the rule sees at a cell, and what it will make of it."""
    kind, automaton, (width, height) = world.rule.prologue.world_type, world.rule.automaton, world.size
    across, down = (1, 1) if kind.evaluated else kind.neighbourhood.reach
    rows = [row % height for row in range(y - down, y + down + 1)]
    band = np.vstack([world.read((0, row, width, 1)) for row in rows])
    state, living = int(band[down, x]), not (kind.scrolls and y)
    if living:
        band = reference.with_noise(automaton, band, world.seed, world.generation, rows)
    if not kind.wraps:
        band[[not 0 <= row < height for row in range(y - down, y + down + 1)]] = 0
    around = np.pad(band, ((0, 0), (across, across)), "wrap" if kind.wraps else "constant")[:, x : x + 2 * across + 1]
    if kind.evaluated or not living:
        layers = {name: world.read_layer(name, (x, y, 1, 1)).item() for name in world.layer_names}
        return Inspection(x, y, state, around, layers)
    index = int(reference.indices(automaton, band, world.seed, world.generation, rows)[down, x])
    arguments = kind.fields if kind.signature == "index" else kind.arguments
    seen = {argument.name: argument.of(index) for argument in arguments}
    return Inspection(x, y, state, around, seen, index, automaton.table[index])
