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
from calab.world import World


class Recording:
    """A film of one world, `scale` pixels to a cell. Closing it keeps the frames so far, after Ctrl-C too."""

    def __init__(self, world: World, path: Path, scale: int = 1) -> None:
        self.path, self.frames, self._size = path, 0, world.size
        self._origin = world.origin
        self._scale = 1 if path.suffix.lower() == ".npy" else whole_number("the scale", scale, 1, 1000)
        width, height = (side * self._scale for side in world.size)
        memory.require(5 * width * height, f"a frame of {width}x{height}")
        self._stack = ExitStack()
        self._add = self._stack.enter_context(films.writer(path, (width, height)))

    def capture(self, world: World) -> None:
        """Of a world that grows, the film keeps to the place where it began."""
        window = Window(self._origin[0] - world.origin[0], self._origin[1] - world.origin[1], *self._size)
        if window.within(world.size) != window:
            raise CalabError("the world has another size now, so the recording ends here", self.path)
        with in_file(self.path):
            try:
                self._add(enlarged(world.read(window), self._scale), world.palette, world.generation)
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
