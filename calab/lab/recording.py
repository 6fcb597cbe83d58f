"""Recording a world as it runs."""

from contextlib import ExitStack
from pathlib import Path
from types import TracebackType

from calab import formats, memory
from calab.checks import whole_number
from calab.engine.automaton import Cells
from calab.errors import CalabError, in_file
from calab.formats import films
from calab.formats.records import enlarged
from calab.framing import Frame
from calab.starts.spaces import DEFAULT_SIZE
from calab.world import World


def first_frame(world: World, may_shrink: bool) -> Frame:
    """In endless space, at least the usual size around where the cells begin."""
    frame = Frame.of(world.window) if may_shrink else Frame(world.window, 1)
    window, shrink = frame.filling(DEFAULT_SIZE)
    return Frame(world.space.window_for(window), shrink)


class Recording:
    """A film of one world, `scale` pixels to a cell. Closing it keeps the frames so far, after Ctrl-C too.

    On the open plane, pictures draw back by powers of two to keep all the cells in view. Arrays keep to the place
    where they began, and a series of .rle or .mc files holds the whole pattern in each.
    """

    def __init__(self, world: World, path: Path, scale: int = 1) -> None:
        self.path = path
        self.frames = 0
        self._space = world.space
        self._stack = ExitStack()
        suffix = path.suffix.lower()
        self._saves_whole = world.space.is_plane and hasattr(formats.PATTERN_SUFFIXES.get(suffix), "SPARSE")
        self._zooms = world.space.is_plane and suffix in (".mp4", *formats.image.SUFFIXES)
        self._frame = first_frame(world, may_shrink=self._zooms or self._saves_whole)
        self._scale = 1 if suffix == ".npy" else whole_number("the scale", scale, 1, 1000)
        width, height = (side * self._scale for side in self._frame.size)
        with in_file(path):
            memory.require(5 * width * height, f"a frame of {width}x{height}")
        self._add = self._stack.enter_context(films.writer(path, (width, height)))

    def capture(self, world: World) -> None:
        if world.space.sides != self._space.sides:
            raise CalabError("the world has another size now, so the recording ends here", self.path)
        with in_file(self.path):
            try:
                if self._saves_whole:
                    world.save(films.frame_path(self.path, world.generation))
                else:
                    self._add(enlarged(self._pixels(world), self._scale), world.palette, world.generation)
            except OSError as error:
                self._stack.__exit__(type(error), error, None)
                raise
        self.frames += 1

    def _pixels(self, world: World) -> Cells:
        if not self._zooms:
            return world.read(self._frame.window)
        bounds = world.bounds
        while bounds and not self._frame.window.holds(bounds):
            self._frame = self._frame.drawn_back()
        return self._frame.pixels(world.read, world.rule, world.background)

    def close(self) -> None:
        if self.frames:
            self._stack.close()
        else:
            self.abandon()

    def abandon(self) -> None:
        """Ends it with nothing kept. An earlier file of that name stays."""
        self._stack.__exit__(GeneratorExit, GeneratorExit(), None)

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
