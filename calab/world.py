"""A World: a rule, a space, the cells and layers in it, a generation count and a seed."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from io import BytesIO
from os import PathLike
from pathlib import Path
from threading import RLock
from types import MappingProxyType
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calab import formats, memory, reshaping, saving
from calab.animation import MOST_FRAMES, SHOWN_SIDE, Animation
from calab.checks import MOST_COORDINATE, MOST_GENERATIONS, checked_seed, checked_sides, whole_number
from calab.contents import Contents
from calab.counts import COUNT_NAMES, Tally
from calab.engine import stepper
from calab.engine.automaton import Cells
from calab.engine.patch import Patch
from calab.engine.plane import PlaneStepper
from calab.engine.sparse_patch import SparsePatch, checksum_of, mosaic_of, state_counts_of
from calab.engine.stepper import Arrays, Endless, Layered, Stepper
from calab.engine.still_stepper import StillStepper
from calab.engine.table_stepper import TableStepper
from calab.engine.threads import available_threads
from calab.errors import CalabError, unknown
from calab.evaluators.compiling import MachineCode
from calab.evaluators.stepper import EvaluatedStepper
from calab.formats.bodies import SMALL_AREA
from calab.formats.records import Pattern, as_states, enlarged
from calab.founding import first_contents
from calab.framing import Frame
from calab.interrupts import Stop, stopping
from calab.mosaic import Mosaic
from calab.mosaic.squares import exact_type
from calab.rules.density import DensitySource
from calab.rules.generation import RuleSource, generate
from calab.rules.metrics import Measurement, measure, metrics_of
from calab.rules.record import Rule
from calab.space import Sides, Space, Window
from calab.starts.inputs import PaletteSource, PatternSource, layer_values
from calab.starts.start import Start
from calab.starts.states import with_textures
from calab.steppers import Steppers

MOST_SHRINK = 1 << 256

P = ParamSpec("P")
R = TypeVar("R")


class Snapshot(NamedTuple):
    rule: Rule
    space: Space
    seed: int
    generation: int
    state: stepper.Snapshot


def _alone(method: Callable[Concatenate["World", P], R]) -> Callable[Concatenate["World", P], R]:
    """One thread at a time has the world. The others wait."""

    @wraps(method)
    def in_turn(world: "World", /, *arguments: P.args, **named: P.kwargs) -> R:
        with world._lock:
            return method(world, *arguments, **named)

    return in_turn


class World:
    """Cells under a rule.

    `size` is (width, height), with None for a side that has no end. `pattern` and `palette` are library names, paths or
    arrays, in place of the rule's own. `density` asks for a soup instead: the share of cells in state 1, or a mix such
    as `{1: 0.3, 2: 0.1}`. `seed` is 0 unless the pattern brings its own. `threads` is the most to use: by default all
    cores, where they help.
    """

    def __init__(
        self,
        rule: Rule | RuleSource,
        size: Sides | Space | None = None,
        seed: int | None = None,
        threads: int | None = None,
        *,
        pattern: PatternSource | None = None,
        density: DensitySource | None = None,
        palette: PaletteSource | None = None,
    ) -> None:
        rule = rule if isinstance(rule, Rule) else generate(rule)
        contents = first_contents(rule, size, seed, pattern, density, palette)
        self._begin(contents, threads, {})
        self._fill(contents)

    @classmethod
    def of(cls, contents: Contents, threads: int | None = None, machine_code: MachineCode | None = None) -> "World":
        """A world that goes on from somewhere, rather than from a start."""
        world = cls.__new__(cls)
        world._begin(contents, threads, dict(machine_code or {}))
        world._fill(contents)
        return world

    @classmethod
    def showing(cls, still: StillStepper, seed: int, like: Contents) -> "World":
        """One that can only be looked at. But for its cells, generation and seed, it is `like` those contents."""
        world = cls.__new__(cls)
        world._begin(like, 1, {})
        world._hold(still, like.rule, like.space, seed)
        return world

    def _begin(self, contents: Contents, threads: int | None, machine_code: MachineCode) -> None:
        self.palette = contents.palette.copy()
        self.comments = contents.comments
        """Those of its pattern, which are written out with it."""
        self._start = contents.start
        self._threads = available_threads() if threads is None else whole_number("threads", threads, 1, 1024)
        self._machine_code = machine_code
        self._lock = RLock()

    def _fill(self, contents: Contents) -> None:
        steppers = Steppers(contents.rule, contents.seed, self._threads, self._machine_code)
        cells, space = contents.cells, contents.space
        if space.is_plane and isinstance(cells, SparsePatch):
            filled = steppers.blank(space, contents.generation)
            assert isinstance(filled, Endless)
            filled.load(cells.mosaic)
        else:
            filled = steppers.filled(space, cells, contents.generation, contents.arrays)
        with stopping(Stop.AFTERWARDS):
            self._hold(filled, contents.rule, space, contents.seed)

    def _hold(self, stepper: Stepper, rule: Rule, space: Space, seed: int) -> None:
        self._stepper = stepper
        self._layered: Layered | None = stepper if isinstance(stepper, EvaluatedStepper) else None
        self._rule = rule
        self._space = space
        self._seed = seed
        self._cells: Cells | None = None

    def __repr__(self) -> str:
        return f"<World {self.rule.name} {self.size[0]}x{self.size[1]} at generation {self.generation}>"

    @_alone
    def _repr_png_(self) -> bytes:
        """A notebook shows a world as a picture, some 600 pixels across."""
        cells = self._picture(self.window, 1200)
        pattern = Pattern(enlarged(cells, max(1, SHOWN_SIDE // max(cells.shape))), palette=self.palette)
        file = BytesIO()
        formats.image.write(pattern, file, ".png")
        return file.getvalue()

    def _picture(self, window: Window, side: int) -> Cells:
        """In at most so many pixels each way."""
        if self.space.is_plane:
            return Frame.within(window, (side, side)).pixels(self.read, self.rule, self.background)
        return self.read(window, shrink=-(-max(window.size) // side))

    # What it is

    @property
    def rule(self) -> Rule:
        """Assign another to change the rule live: the cells, layers and generation stay."""
        return self._rule

    @rule.setter
    @_alone
    def rule(self, rule: Rule | RuleSource) -> None:
        if rule is not self.rule:
            rule = rule if isinstance(rule, Rule) else generate(rule)
            self._fill(reshaping.under(rule, self.contents, self.bounds))

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def start(self) -> Start:
        """The pattern or density that it was given, which `restarted` begins from."""
        return self._start

    @property
    def generation(self) -> int:
        return self._stepper.generation

    @property
    def kernel(self) -> str:
        """How the rule runs on these cells at full speed. A short run may be over before that is compiled."""
        return self._stepper.describe()

    @property
    @_alone
    def contents(self) -> Contents:
        """All of it, not copied, and so good only until the world changes."""
        return Contents(
            rule=self.rule,
            space=self.space,
            seed=self.seed,
            generation=self.generation,
            cells=self._patch(),
            arrays=self.arrays(),
            start=self._start,
            palette=self.palette,
            comments=self.comments,
        )

    def _patch(self) -> Patch:
        """The `window`'s cells, in whichever form the stepper gives without flattening them."""
        stepper, window = self._stepper, self.window
        if isinstance(stepper, PlaneStepper) and stepper.is_in_tree and window.area > SMALL_AREA:
            return SparsePatch.around(stepper.mosaic(), window, self.background)
        return Patch.shown_by(stepper, window)

    # Where its cells lie

    @property
    def space(self) -> Space:
        return self._space

    @property
    def can_be_sparse(self) -> bool:
        """Whether the space between its cells costs nothing: on the plane, under a table or a decision tree."""
        return isinstance(self._stepper, PlaneStepper)

    @property
    def background(self) -> int:
        """The state of empty space: 0, but for a rule with B0."""
        return self.space.background.at(self.generation)

    @property
    @_alone
    def bounds(self) -> Window | None:
        """(x, y, width, height) of all that is not background."""
        return self._stepper.bounds()

    @property
    def window(self) -> Window:
        """What `cells` shows: all of a bounded axis, and the `bounds` along an endless one."""
        return self.space.window_for(self.bounds) if self.space.endless else self.space.whole

    @property
    def size(self) -> tuple[int, int]:
        """Of the `window`."""
        return self.window.size

    @property
    def origin(self) -> tuple[int, int]:
        """The first of the `cells`, in the coordinates of pattern files."""
        x, y, _, _ = self.window.moved(*self.space.corner_in_files)
        return x, y

    # Going on, and going back

    @_alone
    def step(self, generations: int = 1) -> None:
        """Advances the world. After Ctrl-C it stands at a whole generation, and can go on."""
        generations = self._checked_steps(generations)
        self._cells = None
        self._stepper.advance(generations)

    @_alone
    def foresee(self, generations: int) -> None:
        """Compiles now for so many generations to come, however they will be sliced. It changes only the timing."""
        generations = whole_number("the number of steps", generations, 0, MOST_GENERATIONS)
        if isinstance(self._stepper, TableStepper):
            self._stepper.foresee(generations)

    @_alone
    def leap(self, generations: int, seconds: float) -> None:
        """`step`, but on the open plane, where its cost cannot be foretold, it stops short after about that long."""
        if not isinstance(self._stepper, PlaneStepper):
            self.step(generations)
            return
        generations = self._checked_steps(generations)
        self._cells = None
        self._stepper.advance(generations, seconds)

    def _checked_steps(self, generations: int) -> int:
        generations = whole_number("the number of steps", generations, 0, MOST_GENERATIONS)
        if self.generation + generations > MOST_GENERATIONS:
            raise CalabError(f"a world goes no further than generation 2^62, and this one is at {self.generation:,}")
        return generations

    @_alone
    def tally(self, times: int, every: int = 1) -> Tally:
        """Steps `every` generations `times` over, and returns the `counts` after each. Far faster than a loop."""
        times = whole_number("times", times, 1, 1 << 30)
        every = whole_number("every", every, 1, MOST_GENERATIONS)
        self._cells = None
        return self._stepper.tally(self.rule.alive, times, every).view(Tally)

    @_alone
    def frames(self, times: int, every: int = 1, window: tuple[int, int, int, int] | None = None) -> Cells:
        """Steps `every` generations `times` over, and returns the cells after each, as uint8[t, y, x].

        They are those of (x, y, width, height), or else of the smallest window that holds them all.
        """
        times = whole_number("times", times, 1, 1 << 30)
        every = whole_number("every", every, 1, MOST_GENERATIONS)
        window = self._window_ahead(times, every) if window is None else self.space.checked(window)
        memory.require(times * window.area, f"an array of {times:,} frames of {window.width}x{window.height} cells")
        frames = np.empty((times, window.height, window.width), np.uint8)
        self.foresee(times * every)
        for frame in frames:
            self.step(every)
            frame[:] = self._stepper.read(window)
        return frames

    @_alone
    def play(self, times: int = 100, every: int = 1) -> Animation:
        """Steps as `frames` does, and returns an animation from now to then, which plays in a notebook."""
        times = whole_number("the number of frames", times, 1, MOST_FRAMES)
        every = whole_number("every", every, 1, MOST_GENERATIONS)
        window = self.window.union(self._window_ahead(times, every))
        caption = f"{self.rule.name}, generations {self.generation:,} to {self.generation + times * every:,}"
        pictures = [self._picture(window, SHOWN_SIDE)]
        memory.require(3 * times * pictures[0].size, f"an animation of {times:,} frames")
        self.foresee(times * every)
        for _ in range(times):
            self.step(every)
            pictures.append(self._picture(window, SHOWN_SIDE))
        return Animation.of(pictures, self.palette, caption)

    def _window_ahead(self, times: int, every: int) -> Window:
        """One that holds the cells after each of those steps. In endless space a twin goes ahead to find out."""
        if not self.space.endless:
            return self.window
        twin = self.__copy__()
        reached = None
        for _ in range(times):
            twin.step(every)
            if bounds := twin.bounds:
                reached = bounds.union(reached)
        return self.space.window_for(reached)

    @_alone
    def snapshot(self) -> Snapshot:
        """The present state, rule and seed, compactly, for `restore`."""
        return Snapshot(self.rule, self.space, self.seed, self.generation, self._stepper.snapshot())

    @_alone
    def restore(self, snapshot: Snapshot) -> None:
        rule, space, seed, generation, state = snapshot
        with stopping(Stop.IF_INSISTED):
            stepper = self._stepper
            if rule is not self.rule or space != self.space or seed != self.seed:
                stepper = Steppers(rule, seed, self._threads, self._machine_code).blank(space, generation)
            stepper.restore(state)
            with stopping(Stop.AFTERWARDS):
                self._hold(stepper, rule, space, seed)

    # Other worlds from this one

    @_alone
    def restarted(self, seed: int | None = None, size: Sides | None = None, start: Start | None = None) -> "World":
        """A new world with this one's present rule and colours, and by default its seed, space and start."""
        space = self.space if size is None else reshaping.with_sides(self.rule, self.space, checked_sides(size))
        seed = self.seed if seed is None else seed
        start = start or self._start
        return World(
            self.rule, space, seed, self._threads, pattern=start.pattern, density=start.density, palette=self.palette
        )

    @_alone
    def resized(self, size: Sides, crop: bool = False) -> "World":
        """A twin of another size, with these cells and layers in its middle. None are cut off unless `crop` says so."""
        return self._twin(reshaping.resized(self.contents, self.bounds, checked_sides(size), crop))

    @_alone
    def branch(self, seed: int) -> "World":
        """A twin whose noise, from here on, comes from another seed."""
        return self._twin(replace(self.contents, seed=checked_seed(seed)))

    @_alone
    def __copy__(self) -> "World":
        """`copy.copy(world)` is a twin that goes its own way."""
        return self._twin(self.contents)

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        return self.__copy__()

    @_alone
    def __reduce__(self) -> tuple[Any, ...]:
        contents = self.contents
        arrays = {name: array.copy() for name, array in self.arrays().items()}
        return World.of, (replace(contents, cells=contents.cells.kept(), arrays=arrays), self._threads)

    def _twin(self, contents: Contents) -> "World":
        return World.of(contents, self._threads, self._machine_code)

    @_alone
    def save(self, path: str | PathLike[str], scale: int = 1, form: str | None = None) -> None:
        """Writes the whole world (`.calab`), its palette (`.jcc`), or its cells in the format that the suffix names."""
        saving.save(self.contents, Path(path), scale, form)

    # Its cells

    @property
    @_alone
    def cells(self) -> Cells:
        """A read-only copy of the states, uint8[y, x]. To change them, assign a whole array or use `edit`."""
        if self._cells is None:
            window = self.window
            _require_room(*window.size)
            self._cells = _read_only(self._stepper.read(window))
        return self._cells.view()  # a view of a read-only array cannot be made writable

    @cells.setter
    @_alone
    def cells(self, cells: ArrayLike) -> None:
        x, y, width, height = self.window
        if np.shape(cells) != (height, width):
            raise CalabError(f"this world's cells have shape {(height, width)} (height, width), not {np.shape(cells)}")
        self.write(x, y, cells)

    @contextmanager
    def edit(self, window: tuple[int, int, int, int] | None = None) -> Iterator[Cells]:
        """The cells, or those of (x, y, width, height), to change in place. If the block raises, nothing changes."""
        with self._lock:
            window = self.window if window is None else self.space.checked(window)
            cells = self.read(window)
            yield cells
            self.write(window.x, window.y, cells)

    @property
    @_alone
    def living_cells(self) -> Cells:
        """Those that metrics are taken of: all but the history rows of a 1-D world."""
        return _read_only(self.read(self.space.living(self.window))) if self.space.history else self.cells

    @_alone
    def read(self, window: tuple[int, int, int, int], shrink: int = 1, merged: bool = False) -> Cells:
        """A copy of the cells in (x, y, width, height). `Stepper.read` explains how they can be seen from afar."""
        window = self.space.checked(window)
        shrink = whole_number("shrink", shrink, 1, MOST_SHRINK)
        height, width = window.shape(shrink)
        _require_room(width, height)
        return self._stepper.read(window, shrink, merged)

    @_alone
    def write(self, x: int, y: int, cells: ArrayLike) -> None:
        """Replaces the cells from (x, y). The rule's textures return, and its seed planes do not."""
        states = np.atleast_2d(as_states(cells))
        x, y, _, _ = self.space.checked(Window.of(x, y, states))
        if max(abs(x), abs(y)) > MOST_COORDINATE:
            raise CalabError(f"cells can be put no further than 2^64 from (0, 0), and ({x}, {y}) is")
        self._cells = None
        self._stepper.write(x, y, with_textures(self.rule.prologue, states, x, y))

    @_alone
    def mosaic(self) -> Mosaic:
        """How its cells differ from the background, in a form that fits however far apart they are."""
        return mosaic_of(self._patch(), self.background)

    @_alone
    def write_mosaic(self, mosaic: Mosaic) -> None:
        """Replaces all the cells of the open plane."""
        if not (self.space.is_plane and isinstance(self._stepper, Endless)):
            raise CalabError(f"a mosaic can be written only on the open plane, and this world is {self.space}")
        self._cells = None
        self._stepper.load(mosaic)

    def plane(self, number: int) -> Cells:
        """One bit plane, as read-only zeros and ones."""
        return _read_only(self.cells >> whole_number("a plane", number, 0, 7) & 1)

    # What an evaluator has besides. A table rule has none of it.

    @property
    def layer_names(self) -> list[str]:
        return list(self._layered.layers) if self._layered else []

    @property
    @_alone
    def layers(self) -> Arrays:
        """Read-only copies of its named arrays of the world's shape."""
        return _copies(self._layered.layers if self._layered else {})

    @property
    @_alone
    def records(self) -> Arrays:
        """Read-only copies of its arrays of other shapes."""
        return _copies(self._layered.records if self._layered else {})

    def arrays(self) -> Arrays:
        """All of the state besides the cells, not copied."""
        return self._layered.arrays() if self._layered else {}

    @_alone
    def read_layer(self, name: str, window: tuple[int, int, int, int], shrink: int = 1) -> NDArray[Any]:
        """A copy of part of a layer: of one value in `shrink`, each way."""
        layer = self._owner_of(name).layers[name]
        return layer[self.space.checked(window).slices][::shrink, ::shrink].copy()

    @_alone
    def write_layer(self, name: str, values: ArrayLike, x: int = 0, y: int = 0) -> None:
        """Replaces a layer's values from (x, y)."""
        owner = self._owner_of(name)
        array = layer_values(name, values, owner.layers[name].dtype)
        x, y, _, _ = self.space.checked(Window.of(x, y, array))
        self._cells = None
        owner.write_layer(name, x, y, array)

    def _owner_of(self, layer: str) -> Layered:
        if not self._layered or layer not in self._layered.layers:
            raise CalabError(unknown("layer", layer, self.layer_names))
        return self._layered

    @_alone
    def act(self, name: str, /, **arguments: Any) -> Any:
        """Carries out one of the evaluator's actions, and returns its result."""
        if not self._layered:
            raise CalabError(f"there is no action '{name}': {self.rule.name} has none")
        self._cells = None
        return self._layered.act(name, arguments)

    @_alone
    def model(self, kind: type[R], /) -> R | None:
        """The object in which its evaluator holds the state, if that is of this kind. It is good until a restore."""
        model = self._layered.model() if self._layered else None
        self._cells = None
        return model if isinstance(model, kind) else None

    @_alone
    def is_dead(self) -> bool | None:
        """For a world with no population: whether it can never get any, if its evaluator says."""
        return self._layered.is_dead() if self._layered else None

    # Measuring it

    @property
    @_alone
    def counts(self) -> list[int]:
        """The population, then how many cells have a bit in each of the eight planes."""
        return self._stepper.counts(self.rule.alive)

    @property
    def population(self) -> int:
        """The cells that the rule calls alive: those with plane 0 set, unless it says otherwise."""
        return self.counts[0]

    @property
    @_alone
    def planes_used(self) -> int:
        """The mask of planes in which any cell has a bit."""
        return self._stepper.planes_used

    @property
    @_alone
    def state_counts(self) -> NDArray[Any]:
        """How many cells of the `window` hold each of the 256 states: int64, or Python's integers if those need be."""
        cells = self._patch()
        counts = state_counts_of(cells.over(self.space.living(cells.window)))
        return np.array(counts, exact_type(sum(counts)))

    @property
    @_alone
    def metrics(self) -> dict[str, Measurement]:
        """The `counts` by name, and whatever the rule's evaluator and its file measure."""
        counts = dict(zip(COUNT_NAMES, self.counts, strict=True))
        own = self._layered.metrics() if self._layered else {}
        return counts | own | {name: measure(each, self, counts) for name, each in metrics_of(self.rule).items()}

    @property
    @_alone
    def digest(self) -> str:
        """16 hex digits of a SHA-256 over the state alone: not the rule, the seed or the generation.

        In endless space the cells go into it as their checksum, for which they need not be flattened.
        """
        if self.space.endless:
            cells, background = self._patch(), self.background
            described = f"{self.space.width}x{self.space.height} on {background}: {checksum_of(cells, background)}"
            return digest_of(described, [], self.arrays())
        window = self.space.whole
        return digest_of(window.size, map(self._stepper.read, window.strips()), self.arrays())


def digest_of(outline: tuple[int, int] | str, strips: Iterable[Cells], arrays: Arrays) -> str:
    """`World.digest`, from the size or description of some cells, their rows, and the other arrays."""
    state = hashlib.sha256(outline.encode() if isinstance(outline, str) else b"%dx%d:" % outline)
    for strip in strips:
        state.update(strip.data)
    for name, array in sorted(arrays.items()):
        state.update(name.encode() + array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
    return state.hexdigest()[:16]


def _require_room(width: int, height: int) -> None:
    what = f"an array of {width}x{height} cells"
    try:
        memory.require(width * height, what)
    except CalabError as error:
        cause = error.cause if width * height < 10**15 else f"{what} would fit in no memory"
        raise CalabError(
            f"{cause}. Read a part with world.read((x, y, width, height)),"
            " or all of it from afar with world.read(world.window, shrink=N, merged=True)."
        ) from None


def _copies(arrays: Arrays) -> Arrays:
    return MappingProxyType({name: _read_only(np.array(array)) for name, array in arrays.items()})


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
