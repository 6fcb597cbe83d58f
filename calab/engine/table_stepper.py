"""Runs a table on the fastest kernel for the planes that its cells use."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine import counting, jit
from calab.engine.automaton import Automaton, Cells, live_planes, planes_after, planes_in, planes_used
from calab.engine.bands import SLICE_NS, Bands
from calab.engine.circuit_kernel import CircuitKernel
from calab.engine.frames import Frames
from calab.engine.kernel import Kernel, Rows
from calab.engine.lookup_kernel import LookupKernel
from calab.engine.stepper import Arrays, Window, tally_in_steps, thinned
from calab.engine.synthesis import synthesize
from calab.errors import CalabError
from calab.preparation import preparing

GATES_PER_LANE = 150
"""A circuit beats the lookup up to about this many gates for each 64 cells of a vector."""

_ODD = bytes([0, 1] * 128)
"""Who is alive under most rules, so its counter is likely to be compiled already."""

KernelChoice = Literal["auto", "lookup"]


@lru_cache(maxsize=32)
@preparing()
def choose_kernel(automaton: Automaton, planes: int, width: int, choice: KernelChoice = "auto") -> Kernel:
    lanes = jit.host().lanes
    if choice == "auto" and (logic := synthesize(automaton, planes, GATES_PER_LANE * lanes)):
        return CircuitKernel(automaton, planes, width, logic, lanes)
    return LookupKernel(automaton, planes, width)


class Snapshot(NamedTuple):
    kernel: Kernel
    rows: Rows
    generation: int

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes


class TableStepper:
    """A `Stepper`. `planes` foretells which planes will be written, to save changing kernel then."""

    def __init__(
        self,
        automaton: Automaton,
        size: tuple[int, int],
        *,
        seed: int = 0,
        threads: int = 1,
        planes: int = 0,
        generation: int = 0,
        choice: KernelChoice = "auto",
    ) -> None:
        self._automaton, self._seed, self._threads, self._choice = automaton, seed, threads, choice
        self._all = Window(0, 0, *size)
        self._adopt(Frames(self._kernel_for(planes), self._all.height, generation))

    @property
    def generation(self) -> int:
        return self._frames.generation

    @property
    def kernel(self) -> Kernel:
        return self._frames.kernel

    @property
    def _frames(self) -> Frames:
        return self._bands.world

    @property
    def layers(self) -> Arrays:
        return {}

    records = layers

    def act(self, name: str, given: Mapping[str, Any]) -> Any:
        raise CalabError(f"there is no action '{name}': a table rule has none")

    def arrays(self) -> Arrays:
        return {}

    def metrics(self) -> dict[str, float]:
        return {}

    def is_dead(self) -> bool | None:
        return None

    def begin(self, arrays: Arrays | None) -> None:
        """The cells are all that a table needs."""

    def describe(self) -> str:
        return f"{self.kernel.describe()}; live planes {', '.join(map(str, planes_in(self.kernel.planes)))}"

    def advance(self, count: int) -> None:
        end = self.generation + count
        # Planes that the table cannot set again are dropped, once no row holds them any more.
        while self._lasting != self.kernel.planes and self._clean_at < end:
            self._bands.advance(max(0, self._clean_at - self.generation), self._seed)
            self._change_planes(self._lasting)
        self._bands.advance(end - self.generation, self._seed)

    def read(self, window: Window, every: int = 1, merged: bool = False) -> Cells:
        runs = [rows for _, rows in self._frames.stretches(window.y, window.height)]
        rows = thinned(runs[0] if len(runs) == 1 else np.vstack(runs), every, merged)
        return np.ascontiguousarray(self.kernel.decode(rows, window.x, window.width))

    def write(self, x: int, y: int, cells: Cells) -> None:
        if planes_used(cells) & ~self.kernel.planes:
            self._change_planes(self.kernel.planes | planes_used(cells))
        self._expect_stray_planes()
        for place, rows in self._frames.stretches(y, len(cells)):
            self.kernel.encode(rows, x, cells[place])

    @property
    def planes_used(self) -> int:
        counts = self._counts(_ODD, self._all.height)
        return sum(1 << plane for plane, count in enumerate(counts[1:]) if count)

    def counts(self, alive: bytes) -> list[int]:
        return self._counts(alive, self._frames.rows)

    def _counts(self, alive: bytes, height: int) -> list[int]:
        count, parts = counting.counter(self.kernel, alive), np.zeros((2, counting.COUNTS), np.int64)
        for part, (_, rows) in zip(parts, self._frames.stretches(0, height), strict=False):
            count(rows.ctypes.data, part.ctypes.data, len(rows))
        return list(map(int, parts[0] + parts[1]))

    def tally(self, alive: bytes, times: int, every: int) -> NDArray[np.int64]:
        settled = self._lasting == self.kernel.planes
        quick = times * every * self._frames.rows * self.kernel.cost <= 10 * SLICE_NS
        if not (settled and quick) or self._bands.pay(every):
            return tally_in_steps(self, alive, times, every)
        return self._frames.tally(every, self._seed, alive, times)

    def snapshot(self) -> Snapshot:
        runs = [rows for _, rows in self._frames.stretches(0, self._all.height)]
        return Snapshot(self.kernel, np.vstack(runs), self.generation)

    def restore(self, snapshot: Snapshot) -> None:
        if snapshot.kernel is not self.kernel:
            self._adopt(Frames(snapshot.kernel, self._all.height))
        for place, rows in self._frames.stretches(0, self._all.height):
            rows[:] = snapshot.rows[place]
        self._frames.clock[1] = snapshot.generation
        self._expect_stray_planes()

    def _kernel_for(self, planes: int) -> Kernel:
        return choose_kernel(self._automaton, live_planes(self._automaton, planes), self._all.width, self._choice)

    def _change_planes(self, planes: int) -> None:
        frames = Frames(self._kernel_for(planes), self._all.height, self.generation)
        for strip in self._all.strips():
            cells = self.read(strip)
            for place, rows in frames.stretches(strip.y, strip.height):
                frames.kernel.encode(rows, 0, cells[place])
        self._adopt(frames)

    def _adopt(self, frames: Frames) -> None:
        lasting = live_planes(self._automaton, planes_after(self._automaton, frames.kernel.planes))
        self._bands, self._lasting = Bands(frames, self._threads), lasting
        self._expect_stray_planes()

    def _expect_stray_planes(self) -> None:
        self._clean_at = self.generation + self._frames.depth - (not self._automaton.scrolls)
