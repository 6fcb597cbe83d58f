"""Looking at a world: from afar, and at one cell."""

from typing import NamedTuple

import numpy as np

from calab.engine import reference
from calab.engine.automaton import Cells
from calab.formats.bodies import Body, Sparse
from calab.formats.records import Pattern
from calab.framing import Frame
from calab.space import Window
from calab.world import World

FAR = 8
"""From this many cells to a block, a sample of the plane would nearly always miss what is there."""


class Overview(NamedTuple):
    """A window in blocks of `shrink` × `shrink` cells."""

    window: Window
    shrink: int
    sample: Cells
    """The first cell of each block or, far out on the plane, whatever lives in it."""
    union: Cells | None = None
    """Every bit that differs from the background anywhere in the block, so that thin things can still be shown."""


def overview(world: World, window: Window, shrink: int = 1, noise: bool = False, steady: bool = False) -> Overview:
    """With `noise`, the noise planes show what the rule is about to see. With `steady`, empty space is always 0."""
    if world.space.is_plane and shrink >= FAR:
        background = 0 if steady else world.background
        return Overview(window, shrink, Frame(window, shrink).pixels(world.read, world.rule, background))
    automaton = world.rule.automaton
    sample = world.read(window, shrink)
    if noise and automaton.noise:
        rows = range(window.y, window.bottom, shrink)
        blank = np.zeros((len(rows), window.width), np.uint8)
        bits = reference.with_noise(automaton, blank, world.seed, world.generation, rows, window.x)
        sample = sample & np.uint8(255 ^ automaton.noise) | bits[:, ::shrink]
    if steady:
        sample ^= np.uint8(world.background)
    union = world.read(window, shrink, merged=True) if shrink > 1 else None
    return Overview(window, shrink, sample, union)


def whole(world: World, side: int, noise: bool = False, odd: bool = False) -> Overview:
    """All of a world in at most `side` blocks each way. With `odd`, a chequered texture does not look blank."""
    if world.space.is_plane:  # which has no textures
        return overview(world, *Frame.within(world.window, (side, side)))
    shrink = -(-max(world.size) // side)
    return overview(world, world.window, shrink | 1 if odd else shrink, noise)


def from_afar(body: Body, part: Window, shrink: int) -> Cells:
    """Some of the cells that are being pasted, with one value to a block."""
    if isinstance(body, Sparse):
        return body.mosaic.read(part, shrink, merged=True)
    shrink = min(shrink, max(part.size))
    return body[part.slices][::shrink, ::shrink]


def thumbnail(world: World, side: int) -> Pattern:
    """The whole world, small, in its colours."""
    _, _, sample, union = whole(world, side)
    if union is not None and np.count_nonzero(union) < union.size / 4:  # a sample would miss most of so little
        return Pattern(union, palette=world.palette)
    return Pattern(sample, palette=world.palette)


class Inspection(NamedTuple):
    x: int
    y: int
    state: int
    around: Cells
    """The cells within sight, with this one in the middle, noise included."""
    seen: dict[str, float]
    """The rule function's arguments, or else the layers' values."""
    table_index: int | None = None
    """None where no table decides: under an evaluator, or in the history of a 1-D world."""
    next_state: int | None = None
    outcomes: dict[int, float] | None = None
    """Under a table that takes chance: the probability of each state that it might have become."""


def inspect(world: World, x: int, y: int) -> Inspection:
    """What the rule sees at a cell, and what it will make of it."""
    kind = world.rule.prologue.world_type
    automaton = world.rule.automaton
    state = int(world.read((x, y, 1, 1))[0, 0])
    living = not (world.space.history and y)
    reach = (1, 1) if kind.evaluated else kind.neighbourhood.reach
    around = _as_seen(world, Window(x, y, 1, 1).grown(*reach), with_noise=living)
    if kind.evaluated or not living:
        layers = {name: world.read_layer(name, (x, y, 1, 1)).item() for name in world.layer_names}
        return Inspection(x, y, state, around, layers)
    place = (x % 2, y % 2) if world.space.endless else (x, y)  # there a rule can see no more of a place than that
    indices = reference.indices(automaton, around, world.seed, world.generation, place)
    index = indices.item()
    next_state = reference.successors(automaton, indices, world.seed, world.generation, place).item()
    outcomes = world.rule.lotteries.probabilities(index) if world.rule.lotteries else None
    arguments = kind.fields if kind.signature == "index" else kind.arguments
    seen = {argument.name: argument.of(index) for argument in arguments}
    return Inspection(x, y, state, around, seen, index, next_state, outcomes)


def _as_seen(world: World, sight: Window, with_noise: bool) -> Cells:
    """The cells of a window that may reach beyond the edges."""
    rows: dict[int, Cells] = {}
    whole_rows = world.space.window_for(sight)
    cells = np.zeros((sight.height, sight.width), np.uint8)
    for down, across in np.ndindex(cells.shape):
        if place := world.space.cell_at(sight.x + across, sight.y + down):
            x, y = place
            if y not in rows:
                rows[y] = world.read(whole_rows._replace(y=y, height=1))
                if with_noise:
                    rows[y] = reference.with_noise(world.rule.automaton, rows[y], world.seed, world.generation, [y])
            cells[down, across] = rows[y][0, x - whole_rows.x]
    return cells
