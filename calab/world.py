"""A World: a rule, its cells and layers, a generation count and a seed."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from io import BytesIO
from os import PathLike
from pathlib import Path
from threading import RLock
from types import MappingProxyType
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calab import formats, memory
from calab.checks import checked_size, whole_number
from calab.engine.automaton import Cells
from calab.engine.bands import available_threads
from calab.engine.stepper import Arrays
from calab.engine.table_stepper import TableStepper
from calab.errors import CalabError, OutOfRoom
from calab.evaluators.compiling import MachineCode
from calab.formats.records import Palette, Pattern, as_states, enlarged
from calab.interrupts import Stop, stopping
from calab.rules.generation import RuleSource, generate
from calab.rules.metrics import measure
from calab.rules.record import Rule
from calab.space import Space, Window
from calab.starts.inputs import palette_of, pattern_of
from calab.starts.pictures import for_rule
from calab.starts.plane import Plane, survey, widened
from calab.starts.start import Start, with_textures, world_size
from calab.worldtypes.evaluated import EvaluatedStepper

MOST_GENERATIONS, MOST_SEED = 2**62, 2**64 - 1
COUNT_NAMES = ("population", *(f"plane_{plane}" for plane in range(8)))

P = ParamSpec("P")
R = TypeVar("R")


class Snapshot(NamedTuple):
    rule: Rule
    size: tuple[int, int]
    seed: int
    generation: int
    plane: Plane
    state: Any


class Contents(NamedTuple):
    """What a world is filled from."""

    size: tuple[int, int]
    cells_of: Callable[[Window], Cells]
    """Gives strips of whole rows."""
    planes: int
    """Those that the cells use."""
    plane: Plane
    generation: int = 0
    arrays: Arrays | None = None
    """An evaluator's layers and records, or None for it to start afresh."""


def _alone(method: Callable[Concatenate["World", P], R]) -> Callable[Concatenate["World", P], R]:
    """One thread at a time has the world. The others wait."""

    @wraps(method)
    def in_turn(world: "World", /, *arguments: P.args, **named: P.kwargs) -> R:
        with world._lock:
            return method(world, *arguments, **named)

    return in_turn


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
        given = None if pattern is None else for_rule(pattern_of(pattern), rule)
        if palette is None and given:
            palette = given.palette
        colours = rule.palette if palette is None else palette
        self.palette = palette_of("default" if colours is None else colours, rule)
        self.comments = given.comments if given else ()
        """Those of its pattern, which are written out with it."""
        self._lock = RLock()
        self._machine_code: MachineCode = {}
        start = Start.plan(rule, None if size is None else checked_size(size), seed, given)
        self._fill(rule, Contents(start.size, start.cells, start.planes, start.plane), seed, threads)

    @classmethod
    def of(
        cls,
        rule: Rule,
        contents: Contents,
        seed: int,
        threads: int | None,
        palette: Palette,
        comments: tuple[str, ...],
        machine_code: MachineCode | None = None,
    ) -> "World":
        """A world that goes on from somewhere, rather than from a start."""
        world = cls.__new__(cls)
        world.palette, world.comments = palette, comments
        world._lock, world._machine_code = RLock(), dict(machine_code or {})
        world._fill(rule, contents, seed, threads)
        return world

    def _fill(self, rule: Rule, contents: Contents, seed: int, threads: int | None) -> None:
        """Takes a new stepper, once that is whole."""
        threads = available_threads() if threads is None else whole_number("threads", threads, 1, 1024)
        size, everything = contents.size, Window(0, 0, *contents.size)
        options: dict[str, Any] = dict(seed=seed, threads=threads, generation=contents.generation)
        stepper: Any
        kind = rule.prologue.world_type
        space = Space(*size, kind.edges, kind.history)
        if evaluator := rule.evaluator:
            options |= dict(layered=rule.prologue.world_type.layered, lutaux=rule.aux_entries, settings=rule.settings)
            stepper = EvaluatedStepper(evaluator, rule.automaton, space, machine_code=self._machine_code, **options)
        else:
            stepper = TableStepper(rule.automaton, space, planes=contents.planes, **options)
        for strip in everything.strips():
            stepper.write(0, strip.y, contents.cells_of(strip))
        if evaluator:
            stepper.begin(contents.arrays)
        with stopping(Stop.AFTERWARDS):
            self._rule = rule
            self._all = everything
            self._seed = seed
            self._threads = threads
            self._stepper = stepper
            self.where = contents.plane
            self._safe_until = -1
            self._cells: Cells | None = None

    @_alone
    def _repr_png_(self) -> bytes:
        """A notebook shows a world as a picture, some 600 pixels across."""
        shrink, file = -(-max(self.size) // 1200), BytesIO()
        cells = enlarged(self.read(self._all, shrink), max(1, 640 // max(self.size)))
        formats.image.write(Pattern(cells, palette=self.palette), file, ".png")
        return file.getvalue()

    def __repr__(self) -> str:
        return f"<World {self.rule.name} {self.size[0]}x{self.size[1]} at generation {self.generation}>"

    @property
    def rule(self) -> Rule:
        """Assign another to change the rule live: the cells, layers and generation stay."""
        return self._rule

    @rule.setter
    @_alone
    def rule(self, rule: Rule | RuleSource) -> None:
        if rule is self.rule:
            return
        rule = rule if isinstance(rule, Rule) else generate(rule)
        world_size(rule, self.size)
        old, new = self.rule.evaluator, rule.evaluator
        same_state = old and new and (old.name, old.layers) == (new.name, new.layers)

        def cells_of(strip: Window) -> Cells:
            return with_textures(rule.prologue, self._stepper.read(strip), 0, strip.y)

        # The plane stays open only while its background stays as it is.
        same_space = rule.reach and (rule.has_b0, rule.has_b0 and rule.has_s8) == (
            self.rule.has_b0,
            self.rule.has_b0 and self.rule.has_s8,
        )
        plane = self.where if same_space or not any(self.where.grows) else Plane(self.origin)
        arrays = self._stepper.arrays() if same_state else None
        self._fill(
            rule,
            Contents(self.size, cells_of, self.planes_used, plane, self.generation, arrays),
            self.seed,
            self._threads,
        )

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def size(self) -> tuple[int, int]:
        return self._all.width, self._all.height

    @property
    def origin(self) -> tuple[int, int]:
        """The top-left cell in the coordinates of pattern files."""
        return self.where.origin

    @property
    def grows(self) -> bool:
        """Whether it lies on the open plane, and so grows before anything reaches an edge."""
        return any(self.where.grows)

    @property
    def background(self) -> int:
        """The state of empty space: 0, but for a rule with B0."""
        return self.where.background(self.rule, self.generation)

    @property
    def generation(self) -> int:
        return self._stepper.generation

    @property
    def kernel(self) -> str:
        """How the rule runs on these cells."""
        return self._stepper.describe()

    @_alone
    def step(self, generations: int = 1) -> None:
        """Advances the world. After Ctrl-C it stands at a whole generation, and can go on."""
        generations = whole_number("the number of steps", generations, 0, MOST_GENERATIONS)
        self._cells, end = None, self.generation + generations
        while self.grows and self.generation < end and self._safe_until < end:
            self._stepper.advance(max(0, self._safe_until - self.generation))
            self._make_room()
        self._stepper.advance(end - self.generation)

    def _make_room(self) -> None:
        read, plane, background = self._stepper.read, self.where, self.background
        extras, safe_until = survey(read, self.size, plane.grows, background, self.rule.reach or 1, self.generation)
        if any(extras):
            left, right, top, bottom = extras
            size = self.size[0] + left + right, self.size[1] + top + bottom
            moved = plane._replace(origin=(plane.origin[0] - left, plane.origin[1] - top))
            contents = Contents(
                size, widened(read, self.size, extras, background), self.planes_used, moved, self.generation
            )
            try:
                self._fill(self.rule, contents, self.seed, self._threads)
            except (CalabError, MemoryError) as error:
                raise OutOfRoom(f"at generation {self.generation:,} the pattern has outgrown memory: {error}") from None
        self._safe_until = safe_until

    @_alone
    def __copy__(self) -> "World":
        """`copy.copy(world)` is a twin that goes its own way."""
        contents = Contents(self.size, self.read, self.planes_used, self.where, self.generation, self.arrays())
        palette = self.palette.copy()
        return World.of(self.rule, contents, self.seed, self._threads, palette, self.comments, self._machine_code)

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        return self.__copy__()

    @_alone
    def __reduce__(self) -> tuple[Any, ...]:
        arrays = {name: array.copy() for name, array in self.arrays().items()}
        cells_of = partial(_part_of, self.cells)
        contents = Contents(self.size, cells_of, self.planes_used, self.where, self.generation, arrays)
        return World.of, (self.rule, contents, self.seed, self._threads, self.palette, self.comments)

    @_alone
    def snapshot(self) -> Snapshot:
        """The present state, rule and seed, compactly, for `restore`."""
        return Snapshot(self.rule, self.size, self.seed, self.generation, self.where, self._stepper.snapshot())

    @_alone
    def restore(self, snapshot: Snapshot) -> None:
        with stopping(Stop.IF_INSISTED):
            if snapshot.rule is not self.rule or (snapshot.size, snapshot.seed) != (self.size, self.seed):
                arrays = getattr(snapshot.state, "arrays", None)
                blank = Contents(snapshot.size, _nothing_in, 0, snapshot.plane, snapshot.generation, arrays)
                self._fill(snapshot.rule, blank, snapshot.seed, self._threads)
            self.where, self._safe_until, self._cells = snapshot.plane, -1, None
            self._stepper.restore(snapshot.state)

    @property
    @_alone
    def cells(self) -> Cells:
        """A read-only copy of the states, uint8[y, x]. To change them, assign a whole array or use `edit`."""
        if self._cells is None:
            self._cells = _read_only(self.read(self._all))
        return self._cells.view()  # a view of a read-only array cannot be made writable

    @cells.setter
    @_alone
    def cells(self, cells: ArrayLike) -> None:
        if np.shape(cells) != self.size[::-1]:
            raise CalabError(f"this world's cells have shape {self.size[::-1]} (height, width), not {np.shape(cells)}")
        self.write(0, 0, cells)

    @contextmanager
    def edit(self) -> Iterator[Cells]:
        """The cells to change in place. They take effect at the end of the block, unless it raises."""
        with self._lock:
            cells = self.read(self._all)
            yield cells
            self.cells = cells

    @property
    @_alone
    def living_cells(self) -> Cells:
        """Those that metrics are taken of: all but the history rows of a 1-D world."""
        return _read_only(self.read(self._living)) if self.rule.prologue.world_type.history else self.cells

    @property
    def _living(self) -> Window:
        return self._all._replace(height=1) if self.rule.prologue.world_type.history else self._all

    @_alone
    def read(self, window: tuple[int, int, int, int], every: int = 1, merged: bool = False) -> Cells:
        """A copy of the cells in (x, y, width, height). Of each `every` rows: the first, or their OR."""
        window = self._inside(window)
        memory.require(window.width * window.height // every, f"an array of {window.width}x{window.height} cells")
        return self._stepper.read(window, every, merged)

    @_alone
    def read_layer(self, name: str, window: tuple[int, int, int, int], every: int = 1) -> NDArray[Any]:
        """A copy of one value in `every`, each way, of part of a layer."""
        return self._stepper.layers[name][self._inside(window).slices][::every, ::every].copy()

    @_alone
    def write(self, x: int, y: int, cells: ArrayLike) -> None:
        """Replaces the cells from (x, y). The rule's textures return, and its seed planes do not."""
        states = np.atleast_2d(as_states(cells))
        self._inside((x, y, states.shape[1], states.shape[0]))
        self._cells, self._safe_until = None, -1
        self._stepper.write(x, y, with_textures(self.rule.prologue, states, x, y))

    def plane(self, number: int) -> Cells:
        """One bit plane, as read-only zeros and ones."""
        return _read_only(self.cells >> whole_number("a plane", number, 0, 7) & 1)

    @property
    def layer_names(self) -> list[str]:
        return list(self._stepper.layers) if self.rule.code else []

    @property
    @_alone
    def layers(self) -> Arrays:
        """Read-only copies of an evaluator's named arrays. A table rule has none."""
        return MappingProxyType({name: _read_only(layer.copy()) for name, layer in self._stepper.layers.items()})

    @property
    @_alone
    def records(self) -> Arrays:
        """Read-only copies of an evaluator's arrays of other shapes."""
        return MappingProxyType({name: _read_only(np.array(record)) for name, record in self._stepper.records.items()})

    @_alone
    def act(self, name: str, /, **arguments: Any) -> Any:
        """Carries out one of the evaluator's actions, and returns its result."""
        self._cells = None
        return self._stepper.act(name, arguments)

    @property
    @_alone
    def state_counts(self) -> NDArray[np.int64]:
        """How many cells hold each of the 256 states."""
        parts = map(self._stepper.read, self._living.strips())
        return sum((np.bincount(part.ravel(), minlength=256) for part in parts), np.zeros(256, np.int64))

    @property
    @_alone
    def counts(self) -> list[int]:
        """The population, then how many cells have a bit in each of the eight planes."""
        return self._stepper.counts(self.rule.alive)

    @_alone
    def tally(self, times: int, every: int = 1) -> NDArray[np.int64]:
        """Steps `every` generations `times` over, and returns the `counts` after each. Far faster than a loop."""
        self._cells = None
        if self.grows and self._safe_until < self.generation + times * every:
            rows = []
            for _ in range(times):
                self.step(every)
                rows.append(self.counts)
            return np.array(rows)
        return self._stepper.tally(
            self.rule.alive, whole_number("times", times, 1, 1 << 30), whole_number("every", every, 1, MOST_GENERATIONS)
        )

    @property
    @_alone
    def planes_used(self) -> int:
        """The mask of planes in which any cell has a bit."""
        return self._stepper.planes_used

    @property
    def population(self) -> int:
        """The cells that the rule calls alive: those with plane 0 set, unless it says otherwise."""
        return self.counts[0]

    @property
    @_alone
    def metrics(self) -> dict[str, float]:
        """The `counts` by name, and whatever the rule's evaluator and its file measure."""
        own = {name: measure(function, self) for name, function in self.rule.metrics.items()}
        return {
            **dict(zip(COUNT_NAMES, self.counts, strict=True)),
            **(self._stepper.metrics() if self.rule.code else {}),
            **own,
        }

    @_alone
    def is_dead(self) -> bool | None:
        """For a world with no population: whether it can never get any, if its evaluator says."""
        return self._stepper.is_dead() if self.rule.code else None

    def arrays(self) -> Arrays:
        """All of the state besides the cells, not copied."""
        return self._stepper.arrays() if self.rule.code else {}

    @property
    @_alone
    def digest(self) -> str:
        """16 hex digits of a SHA-256 over the state alone: not the rule, the seed or the generation."""
        state = hashlib.sha256(b"%dx%d:" % self.size)
        for part in self._strips():
            state.update(part.data)
        for name, array in sorted(self.arrays().items()):
            state.update(name.encode() + array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
        return state.hexdigest()[:16]

    @_alone
    def save(self, path: str | PathLike[str], scale: int = 1, form: str | None = None) -> None:
        """Writes the whole world (`.calab`), its palette (`.jcc`), or its cells in the format that the suffix names."""
        from calab.saving import save  # which imports this module

        save(self, Path(path), scale, form)

    def _strips(self) -> Iterator[Cells]:
        return map(self._stepper.read, self._all.strips())

    def _inside(self, window: tuple[int, int, int, int]) -> Window:
        x, y, width, height = map(int, window)
        if not (0 <= x < x + width <= self._all.width and 0 <= y < y + height <= self._all.height):
            raise CalabError(f"{width}x{height} cells from ({x}, {y}) do not lie within {self.size[0]}x{self.size[1]}")
        return Window(x, y, width, height)


def _part_of(cells: Cells, window: Window) -> Cells:
    return cells[window.slices]


def _nothing_in(window: Window) -> Cells:
    return np.zeros((window.height, window.width), np.uint8)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
