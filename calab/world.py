"""A World: a rule, its cells and layers, a generation count and a seed."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calab import formats
from calab.engine import memory
from calab.engine.automaton import Cells
from calab.engine.bands import available_threads
from calab.engine.stepper import Stepper, Window
from calab.engine.table_stepper import TableStepper
from calab.errors import CalabError
from calab.formats.files import check_writable
from calab.formats.records import Palette, Pattern, as_states
from calab.rules import library
from calab.rules.generation import RuleSource, generate
from calab.rules.prologue import checked_size, whole_number
from calab.rules.record import Rule
from calab.rules.start import Start, own_palette, with_textures

MOST_GENERATIONS = 2**62
_PLANE_OF_STATES = {tuple(state for state in range(256) if state >> plane & 1): plane for plane in range(8)}


class World:
    """A grid of cells under a rule.

    `size` is (width, height). `pattern` and `palette` are library names, paths or arrays, in place of the rule's own.
    `threads` is the most to use: by default all cores, where they help.
    """

    def __init__(
        self,
        rule: Rule | RuleSource,
        size: tuple[int, int] | None = None,
        seed: int = 0,
        threads: int | None = None,
        *,
        pattern: str | PathLike[str] | Pattern | ArrayLike | None = None,
        palette: str | PathLike[str] | ArrayLike | None = None,
    ) -> None:
        self._rule = rule if isinstance(rule, Rule) else generate(rule)
        self._seed = whole_number("the seed", seed, 0, 2**64 - 1)
        self._threads = available_threads() if threads is None else whole_number("threads", threads, 1, 1024)
        self.palette = own_palette(self.rule) if palette is None else _palette(palette)
        given = None if pattern is None else _pattern(pattern)
        if palette is None and given and given.palette is not None:
            self.palette = given.palette
        start = Start.plan(self.rule, None if size is None else checked_size(size), self.seed, given)
        self._all = Window(0, 0, *start.size)
        self._stepper: Stepper = TableStepper(
            self.rule.automaton, start.size, seed=self.seed, threads=self._threads, planes=start.planes
        )
        self._cells: Cells | None = None
        for strip in self._all.strips():
            self._stepper.write(0, strip.y, start.cells(strip))

    def __repr__(self) -> str:
        return f"<World {self.rule.name} {self.size[0]}x{self.size[1]} at generation {self.generation}>"

    @property
    def rule(self) -> Rule:
        return self._rule

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def size(self) -> tuple[int, int]:
        return self._all.width, self._all.height

    @property
    def origin(self) -> tuple[int, int]:
        """The top-left cell in the coordinates of pattern files, which count from the middle."""
        return -(self._all.width // 2), -(self._all.height // 2)

    @property
    def generation(self) -> int:
        return self._stepper.generation

    @property
    def kernel(self) -> str:
        """How the rule runs on these cells."""
        return self._stepper.describe()

    def step(self, generations: int = 1) -> None:
        """Advances the world. After Ctrl-C it stands at a whole generation, and can go on."""
        generations = whole_number("the number of steps", generations, 0, MOST_GENERATIONS)
        self._cells = None
        self._stepper.advance(generations)

    def snapshot(self) -> Any:
        """The present state, compactly, for `restore`."""
        return self._stepper.snapshot()

    def restore(self, snapshot: Any) -> None:
        self._cells = None
        self._stepper.restore(snapshot)

    @property
    def cells(self) -> Cells:
        """A read-only copy of the states, uint8[y, x]. To change them, assign a whole array or use `edit`."""
        if self._cells is None:
            self._cells = self.read(self._all)
            self._cells.flags.writeable = False
        return self._cells.view()  # a view of a read-only array cannot be made writable

    @cells.setter
    def cells(self, cells: ArrayLike) -> None:
        if np.shape(cells) != self.size[::-1]:
            raise CalabError(f"this world's cells have shape {self.size[::-1]} (height, width), not {np.shape(cells)}")
        self.write(0, 0, cells)

    @contextmanager
    def edit(self) -> Iterator[Cells]:
        """The cells to change in place. They take effect at the end of the block, unless it raises."""
        cells = self.read(self._all)
        yield cells
        self.cells = cells

    def read(self, window: tuple[int, int, int, int]) -> Cells:
        """A copy of the cells in (x, y, width, height)."""
        window = self._inside(window)
        memory.require(window.width * window.height, f"an array of {window.width}x{window.height} cells")
        return self._stepper.read(window)

    def write(self, x: int, y: int, cells: ArrayLike) -> None:
        """Replaces the cells from (x, y). The rule's textures return, and its seed planes do not."""
        states = np.atleast_2d(as_states(cells))
        self._inside((x, y, states.shape[1], states.shape[0]))
        self._cells = None
        self._stepper.write(x, y, with_textures(self.rule.prologue, states, x, y))

    def plane(self, number: int) -> Cells:
        """One bit plane, as read-only zeros and ones."""
        bits = self.cells >> np.uint8(whole_number("a plane", number, 0, 7)) & np.uint8(1)
        bits.flags.writeable = False
        return bits

    @property
    def layers(self) -> Mapping[str, NDArray[Any]]:
        """An evaluator's own named arrays. A table rule has none."""
        return {}

    @property
    def state_counts(self) -> NDArray[np.int64]:
        """How many cells hold each of the 256 states."""
        return sum((np.bincount(part.ravel(), minlength=256) for part in self._strips()), np.zeros(256, np.int64))

    @property
    def population(self) -> int:
        """The cells that the rule calls alive: those with plane 0 set, unless it says otherwise."""
        return self.metrics["population"]

    @property
    def metrics(self) -> dict[str, int]:
        planes, alive = self._stepper.plane_counts(), self.rule.prologue.alive
        plane = _PLANE_OF_STATES.get(alive)
        population = self.state_counts[list(alive)].sum() if plane is None else planes[plane]
        return {"population": int(population)} | {f"plane_{plane}": int(count) for plane, count in enumerate(planes)}

    @property
    def digest(self) -> str:
        """16 hex digits of a SHA-256 over the state alone: not the rule, the seed or the generation."""
        state = hashlib.sha256(b"%dx%d:" % self.size)
        for part in self._strips():
            state.update(part.data)
        return state.hexdigest()[:16]

    def check_saving(self, path: Path) -> None:
        """Raises what `save` would, so that a long run need not find out at its end."""
        formats.pattern_format(path)
        check_writable(path)
        memory.require(2 * self._all.width * self._all.height, f"saving {self.size[0]}x{self.size[1]} cells")

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the cells, in the format that the suffix names."""
        path, cells = Path(path), self.cells
        if path.suffix.lower() == ".rle":
            cells = np.argsort(np.frombuffer(self.rule.file_states, np.uint8)).astype(np.uint8)[cells]
        settings = "".join(f", {name}={value}" for name, value in self.rule.settings.items())
        comment = f"{self.rule.name} at generation {self.generation}, seed {self.seed}{settings}"
        formats.write_pattern(Pattern(cells, self.rule.name, (comment,), self.origin, self.palette), path)

    def _strips(self) -> Iterator[Cells]:
        return map(self._stepper.read, self._all.strips())

    def _inside(self, window: tuple[int, int, int, int]) -> Window:
        x, y, width, height = map(int, window)
        if not (0 <= x < x + width <= self._all.width and 0 <= y < y + height <= self._all.height):
            raise CalabError(f"{width}x{height} cells from ({x}, {y}) do not lie within {self.size[0]}x{self.size[1]}")
        return Window(x, y, width, height)


def _pattern(given: str | PathLike[str] | Pattern | ArrayLike) -> Pattern:
    if isinstance(given, Pattern):
        return given
    if isinstance(given, str | PathLike):
        return formats.read_pattern(library.locate(library.PATTERNS, given))
    if np.ndim(given) not in (1, 2):
        raise CalabError(f"a pattern is an array of rows and columns, not one of shape {np.shape(given)}")
    return Pattern(np.atleast_2d(as_states(given)))


def _palette(given: str | PathLike[str] | ArrayLike) -> Palette:
    if isinstance(given, str | PathLike):
        return formats.read_palette(library.locate(library.PALETTES, given))
    if np.shape(given) != (256, 3):
        raise CalabError(f"a palette has shape (256, 3), not {np.shape(given)}")
    return as_states(given).copy()
