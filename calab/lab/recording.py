"""Recording a world as it runs."""

from contextlib import ExitStack
from pathlib import Path
from types import TracebackType

from calab import memory
from calab.checks import whole_number
from calab.errors import CalabError, in_file
from calab.formats import films
from calab.formats.records import enlarged
from calab.space import Window
from calab.starts.spaces import DEFAULT_SIZE
from calab.world import World


def framed(world: World) -> Window:
    """What a film of it shows throughout: in endless space, at least the usual size around where the cells begin."""
    window = world.window
    width, height = max(window.width, DEFAULT_SIZE[0]), max(window.height, DEFAULT_SIZE[1])
    x, y = window.x - (width - window.width) // 2, window.y - (height - window.height) // 2
    return world.space.window_for(Window(x, y, width, height))


class Recording:
    """A film of one world, `scale` pixels to a cell. Closing it keeps the frames so far, after Ctrl-C too."""

    def __init__(self, world: World, path: Path, scale: int = 1) -> None:
        self.path = path
        self.frames = 0
        self._space = world.space
        self._window = framed(world)
        self._scale = 1 if path.suffix.lower() == ".npy" else whole_number("the scale", scale, 1, 1000)
        width, height = (side * self._scale for side in self._window.size)
        memory.require(5 * width * height, f"a frame of {width}x{height}")
        self._stack = ExitStack()
        self._add = self._stack.enter_context(films.writer(path, (width, height)))

    def capture(self, world: World) -> None:
        if world.space.sides != self._space.sides:
            raise CalabError("the world has another size now, so the recording ends here", self.path)
        with in_file(self.path):
            try:
                self._add(enlarged(world.read(self._window), self._scale), world.palette, world.generation)
            except OSError as error:
                self._stack.__exit__(type(error), error, None)
                raise
        self.frames += 1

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
