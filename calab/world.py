"""A World: a rule, its cells and layers, a generation count and a seed."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calab import formats, memory
from calab.engine.automaton import Cells, planes_in
from calab.engine.bands import available_threads
from calab.engine.stepper import Arrays, Stepper, Window
from calab.engine.table_stepper import TableStepper
from calab.errors import CalabError, in_file
from calab.formats import jcc, saved_world
from calab.formats.files import check_writable
from calab.formats.records import Palette, Pattern, as_states
from calab.rules import library, storage
from calab.rules.generation import RuleSource, generate
from calab.rules.prologue import checked_size, whole_number
from calab.rules.record import Rule
from calab.rules.start import Start, own_palette, with_textures, world_size
from calab.worldtypes.evaluated import EvaluatedStepper

MOST_GENERATIONS, MOST_SEED = 2**62, 2**64 - 1
_OTHER_SUFFIXES = (saved_world.SUFFIX, *jcc.SUFFIXES)
_PLANE_OF_STATES = {tuple(state for state in range(256) if state >> plane & 1): plane for plane in range(8)}


class Snapshot(NamedTuple):
    rule: Rule
    size: tuple[int, int]
    generation: int
    state: Any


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
        rule = rule if isinstance(rule, Rule) else generate(rule)
        seed = whole_number("the seed", seed, 0, MOST_SEED)
        given = None if pattern is None else _pattern(pattern)
        if palette is None and given:
            palette = given.palette
        self.palette = own_palette(rule) if palette is None else palette_of(palette)
        start = Start.plan(rule, None if size is None else checked_size(size), seed, given)
        self._fill(rule, start.size, seed, threads, start.cells, start.planes)

    def _fill(
        self,
        rule: Rule,
        size: tuple[int, int],
        seed: int,
        threads: int | None,
        cells_of: Callable[[Window], Cells],
        planes: int,
        generation: int = 0,
        arrays: Arrays | None = None,
    ) -> None:
        """Takes a new stepper, once that is whole. `cells_of` gives strips, which use `planes`."""
        threads = available_threads() if threads is None else whole_number("threads", threads, 1, 1024)
        stepper: Stepper
        if evaluator := rule.evaluator:
            stepper = EvaluatedStepper(
                evaluator, rule.automaton, size, layered=rule.prologue.world_type.layered,
                lutaux=rule.aux_entries, settings=rule.settings, seed=seed, threads=threads, generation=generation,
            )  # fmt: skip
        else:
            stepper = TableStepper(
                rule.automaton, size, seed=seed, threads=threads, planes=planes, generation=generation
            )
        for strip in Window(0, 0, *size).strips():
            stepper.write(0, strip.y, cells_of(strip))
        stepper.begin(arrays)
        self._rule, self._all, self._seed, self._threads, self._stepper = (
            rule,
            Window(0, 0, *size),
            seed,
            threads,
            stepper,
        )
        self._cells: Cells | None = None

    def __repr__(self) -> str:
        return f"<World {self.rule.name} {self.size[0]}x{self.size[1]} at generation {self.generation}>"

    @property
    def rule(self) -> Rule:
        """Assign another to change the rule live: the cells, layers and generation stay."""
        return self._rule

    @rule.setter
    def rule(self, rule: Rule | RuleSource) -> None:
        if rule is self.rule:
            return
        rule = rule if isinstance(rule, Rule) else generate(rule)
        world_size(rule, self.size)
        old, new = self.rule.evaluator, rule.evaluator
        same_state = old and new and (old.name, old.layers) == (new.name, new.layers)

        def cells_of(strip: Window) -> Cells:
            return with_textures(rule.prologue, self._stepper.read(strip), 0, strip.y)

        arrays = self._stepper.arrays() if same_state else None
        self._fill(rule, self.size, self.seed, self._threads, cells_of, self._planes_used(), self.generation, arrays)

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

    def __copy__(self) -> "World":
        """`copy.copy(world)` is a twin that goes its own way."""
        twin = World.__new__(World)
        twin.palette = self.palette.copy()
        planes, arrays = self._planes_used(), self._stepper.arrays()
        twin._fill(self.rule, self.size, self.seed, self._threads, self.read, planes, self.generation, arrays)
        return twin

    def snapshot(self) -> Snapshot:
        """The present state and rule, compactly, for `restore`."""
        return Snapshot(self.rule, self.size, self.generation, self._stepper.snapshot())

    def restore(self, snapshot: Snapshot) -> None:
        if snapshot.size != self.size:
            raise CalabError(f"the snapshot is of a world of size {snapshot.size}, not {self.size}")
        self.rule, self._cells = snapshot.rule, None
        self._stepper.restore(snapshot.state)

    @property
    def cells(self) -> Cells:
        """A read-only copy of the states, uint8[y, x]. To change them, assign a whole array or use `edit`."""
        if self._cells is None:
            self._cells = _read_only(self.read(self._all))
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

    def read(self, window: tuple[int, int, int, int], every: int = 1, merged: bool = False) -> Cells:
        """A copy of the cells in (x, y, width, height). Of each `every` rows: the first, or their OR."""
        window = self._inside(window)
        memory.require(window.width * window.height // every, f"an array of {window.width}x{window.height} cells")
        return self._stepper.read(window, every, merged)

    def read_layer(self, name: str, window: tuple[int, int, int, int], every: int = 1) -> NDArray[Any]:
        """A copy of one value in `every`, each way, of part of a layer."""
        return self._stepper.layers[name][self._inside(window).slices][::every, ::every].copy()

    def write(self, x: int, y: int, cells: ArrayLike) -> None:
        """Replaces the cells from (x, y). The rule's textures return, and its seed planes do not."""
        states = np.atleast_2d(as_states(cells))
        self._inside((x, y, states.shape[1], states.shape[0]))
        self._cells = None
        self._stepper.write(x, y, with_textures(self.rule.prologue, states, x, y))

    def plane(self, number: int) -> Cells:
        """One bit plane, as read-only zeros and ones."""
        return _read_only(self.cells >> whole_number("a plane", number, 0, 7) & 1)

    @property
    def layer_names(self) -> list[str]:
        return list(self._stepper.layers)

    @property
    def layers(self) -> Arrays:
        """Read-only copies of an evaluator's named arrays. A table rule has none."""
        return {name: _read_only(layer.copy()) for name, layer in self._stepper.layers.items()}

    @property
    def records(self) -> Arrays:
        """Read-only copies of an evaluator's arrays of other shapes."""
        return {name: _read_only(np.array(record)) for name, record in self._stepper.records.items()}

    def act(self, name: str, /, **arguments: Any) -> Any:
        """Carries out one of the evaluator's actions, and returns its result."""
        self._cells = None
        return self._stepper.act(name, arguments)

    @property
    def state_counts(self) -> NDArray[np.int64]:
        """How many cells hold each of the 256 states."""
        return sum((np.bincount(part.ravel(), minlength=256) for part in self._strips()), np.zeros(256, np.int64))

    @property
    def plane_counts(self) -> list[int]:
        """How many cells have a bit in each of the eight planes."""
        return [int(count) for count in self._stepper.plane_counts()]

    @property
    def population(self) -> int:
        """The cells that the rule calls alive: those with plane 0 set, unless it says otherwise."""
        return int(self._counts()["population"])

    @property
    def metrics(self) -> dict[str, float]:
        """The population, the cells with a bit in each plane, and whatever the evaluator measures."""
        return self._counts() | self._stepper.metrics()

    def _counts(self) -> dict[str, float]:
        planes, alive = self.plane_counts, self.rule.prologue.alive
        plane = _PLANE_OF_STATES.get(alive)
        population = self.state_counts[list(alive)].sum() if plane is None else planes[plane]
        return {"population": int(population)} | {f"plane_{plane}": int(count) for plane, count in enumerate(planes)}

    @property
    def digest(self) -> str:
        """16 hex digits of a SHA-256 over the state alone: not the rule, the seed or the generation."""
        state = hashlib.sha256(b"%dx%d:" % self.size)
        for part in self._strips():
            state.update(part.data)
        for name, array in sorted(self._stepper.arrays().items()):
            state.update(name.encode() + array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
        return state.hexdigest()[:16]

    def check_saving(self, path: Path) -> None:
        """Raises what `save` would, so that a long run need not find out at its end."""
        if path.suffix.lower() not in _OTHER_SUFFIXES:
            formats.pattern_format(path, self.size, also=_OTHER_SUFFIXES)
            memory.require(2 * self._all.width * self._all.height, f"saving {self.size[0]}x{self.size[1]} cells")
        check_writable(path)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the whole world (`.calab`), its palette (`.jcc`), or its cells in the format that the suffix names."""
        self.check_saving(path := Path(path))
        if path.suffix.lower() == saved_world.SUFFIX:
            saved_world.write(self._saved(), path)
        elif path.suffix.lower() in jcc.SUFFIXES:
            formats.write_palette(self.palette, path)
        else:
            self._save_cells(path)

    def _saved(self) -> saved_world.SavedWorld:
        rule, parts = storage.pack(self.rule)
        planes = self._planes_used()
        parts |= {"palette": self.palette.tobytes(), "cells": saved_world.pack(self._strips(), planes_in(planes))}
        header = dict(size=self.size, seed=self.seed, generation=self.generation, planes=planes, rule=rule)
        return saved_world.SavedWorld(header, parts, dict(self._stepper.arrays()))

    def _planes_used(self) -> int:
        return sum(1 << plane for plane, count in enumerate(self.plane_counts) if count)

    def _save_cells(self, path: Path) -> None:
        numbered = path.suffix.lower() == ".rle"
        formats.write_pattern(self.pattern(numbered=numbered), path)

    def pattern(self, window: Window | None = None, numbered: bool = False, planes: int = 255) -> Pattern:
        """Some or all of the cells and planes, as a file would hold them. If `numbered`, in the rule's file states."""
        x, y, *_ = window = window or self._all
        cells = self.read(window)
        cells &= planes
        if numbered and self.rule.file_states != bytes(range(256)):
            cells = np.argsort(np.frombuffer(self.rule.file_states, np.uint8)).astype(np.uint8)[cells]
        settings = "".join(f", {name}={value}" for name, value in self.rule.settings.items())
        comment = f"{self.rule.name} at generation {self.generation}, seed {self.seed}{settings}"
        position = self.origin[0] + x, self.origin[1] + y
        return Pattern(cells, self.rule.name, (comment,), position, self.palette, numbered)

    def _strips(self) -> Iterator[Cells]:
        return map(self._stepper.read, self._all.strips())

    def _inside(self, window: tuple[int, int, int, int]) -> Window:
        x, y, width, height = map(int, window)
        if not (0 <= x < x + width <= self._all.width and 0 <= y < y + height <= self._all.height):
            raise CalabError(f"{width}x{height} cells from ({x}, {y}) do not lie within {self.size[0]}x{self.size[1]}")
        return Window(x, y, width, height)


def load(
    path: str | PathLike[str], rule: Rule | RuleSource | None = None, threads: int | None = None, *, trust: bool = False
) -> World:
    """The world in a `.calab` file, exactly as it was saved.

    Python that it needs must be in the library, or be given as `rule`, which gets the saved settings.
    `trust` runs the file's own copy instead.
    """
    path = Path(path)
    saved, world = saved_world.read(path), World.__new__(World)
    header = saved.header
    with in_file(path):
        try:
            size, planes = checked_size(header["size"]), whole_number("planes", header["planes"], 0, 255)
            seed = whole_number("the seed", header["seed"], 0, MOST_SEED)
            generation = whole_number("the generation", header["generation"], 0, MOST_GENERATIONS)
            world.palette = np.frombuffer(saved.parts["palette"], np.uint8).reshape(256, 3).copy()
            cells_of = saved_world.unpacker(saved.parts["cells"], size, planes_in(planes))
            settings = dict(header["rule"]["settings"])
            rule = rule or storage.unpack(header["rule"], saved.parts, trust)
        except CalabError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise CalabError(f"the file is damaged ({type(error).__name__}: {error})") from None
        rule = rule if isinstance(rule, Rule) else generate(rule, **settings)
        world_size(rule, size)
        world._fill(
            rule, size, seed, threads, lambda strip: cells_of(strip.y, strip.height), planes, generation, saved.arrays
        )
    return world


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def _pattern(given: str | PathLike[str] | Pattern | ArrayLike) -> Pattern:
    if isinstance(given, Pattern):
        return given
    if isinstance(given, str | PathLike):
        return formats.read_pattern(library.locate(library.PATTERNS, given))
    if np.ndim(given) not in (1, 2):
        raise CalabError(f"a pattern is an array of rows and columns, not one of shape {np.shape(given)}")
    return Pattern(np.atleast_2d(as_states(given)))


def palette_of(given: str | PathLike[str] | ArrayLike) -> Palette:
    if isinstance(given, str | PathLike):
        return formats.read_palette(library.locate(library.PALETTES, given))
    if np.shape(given) != (256, 3):
        raise CalabError(f"a palette has shape (256, 3), not {np.shape(given)}")
    return as_states(given).copy()
