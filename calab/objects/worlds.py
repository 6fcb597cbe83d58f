"""The engine for any rule that can lie on the plane: an ordinary world."""

import numpy as np

from calab.engine.kernel import round_up
from calab.errors import OutOfRoom
from calab.objects.engine import Watched
from calab.objects.shapes import Shapes
from calab.rules.record import Rule
from calab.starts.spaces import reach_of, tile_of
from calab.world import World

_SAMPLES_AT_ONCE = 32
_MOST_DENSE_CELLS = 1 << 24
"""In the box of a shape, under a rule that pays for the space between its cells."""


class Worlds:
    first_round = 16

    def __init__(self, rule: Rule, beat: int) -> None:
        self.stride = 12 // beat
        self._beat = beat
        self._world = World(rule, (None, None), threads=1, pattern=[0])
        self._world.step(2)  # under B0, empty space has then found its rhythm
        self.background = self._world.background
        self._empty = self._world.snapshot()

    def advance(self, shapes: Shapes, beats: int) -> Shapes:
        """They lie side by side in one world, too far apart to meet."""
        rule = self._world.rule
        grain = int(np.lcm(*tile_of(rule)))
        margin = round_up(beats * self._beat * reach_of(rule) + 1, grain)
        left, top = shapes.corners((grain, grain))
        at_home = shapes.moved(-left, -top)
        side = round_up(int(at_home.boxes.max(initial=0)) + 1, grain) + 2 * margin
        across = int(len(shapes) ** 0.5) + 1
        rows, columns = np.divmod(np.arange(len(shapes)), across)
        self._load(at_home.moved(columns * side + margin, rows * side + margin))
        self._world.step(beats * self._beat)
        together = Shapes.of_mosaic(self._world.mosaic())
        (column, x), (row, y) = np.divmod(together.x, side), np.divmod(together.y, side)
        return Shapes.of(len(shapes), row * across + column, x, y, together.states).moved(left - margin, top - margin)

    def watch(
        self, shapes: Shapes, samples: int, every: int, most_cells: int, calm_after: int | None = None
    ) -> Watched:
        populations = np.zeros((len(shapes), samples + 1), np.int64)
        populations[:, 0] = shapes.sizes
        taken, outgrew = np.zeros(len(shapes), np.int64), np.zeros(len(shapes), bool)
        ends = []
        for number in range(len(shapes)):
            self._load(shapes[[number]])
            while taken[number] < samples and not outgrew[number]:
                some = min(_SAMPLES_AT_ONCE, samples - taken[number])
                try:
                    counts = self._world.tally(some, every * self._beat)["population"]
                except OutOfRoom:
                    outgrew[number] = True
                    break
                populations[number, taken[number] + 1 :][:some] = counts
                taken[number] += some
                is_vast = not self._world.can_be_sparse and self._world.window.area > _MOST_DENSE_CELLS
                outgrew[number] = counts[-1] > most_cells or is_vast
            ends.append(Shapes.of_mosaic(self._world.mosaic()))
        return Watched(Shapes.joined(ends) if ends else shapes, populations, taken, outgrew)

    def _load(self, shapes: Shapes) -> None:
        self._world.restore(self._empty)
        self._world.write_mosaic(shapes.mosaic())
