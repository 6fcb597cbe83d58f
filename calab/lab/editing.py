"""Drawing on a world, and operations on whole planes. `planes` is the mask of planes that an edit may change."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.engine.noise import START_STREAMS, random_bits
from calab.errors import CalabError
from calab.space import Window
from calab.world import World

Point = tuple[int, int]
Shape = Literal["line", "rectangle", "ellipse"]
Turn = Literal["left-right", "top-bottom", "clockwise", "anticlockwise"]


class Stencil(NamedTuple):
    """Some cells: those that are true in `chosen`, whose corner is at (x, y)."""

    x: int
    y: int
    chosen: NDArray[np.bool_]


def stencil(shape: Shape, start: Point, end: Point, width: int = 1, filled: bool = False) -> Stencil:
    """A line between two cells, or the rectangle or ellipse that has them at opposite corners."""
    from PIL import Image, ImageDraw

    box, margin = spanned(start, end), width // 2 if shape == "line" else 0
    x, y = box.x - margin, box.y - margin
    picture = Image.new("1", (box.width + 2 * margin, box.height + 2 * margin))
    draw = ImageDraw.Draw(picture)
    if shape == "line":
        ends = [(start[0] - x, start[1] - y), (end[0] - x, end[1] - y)]
        draw.line(ends, 1, width)
        for left, top in ((end_x - margin, end_y - margin) for end_x, end_y in ends if width > 1):
            (draw.ellipse if width > 2 else draw.rectangle)((left, top, left + width - 1, top + width - 1), 1)
    elif min(box.width, box.height) <= 2 * width:
        getattr(draw, shape if min(box.width, box.height) > 2 else "rectangle")(
            (0, 0, box.width - 1, box.height - 1), 1
        )
    else:
        getattr(draw, shape)((0, 0, box.width - 1, box.height - 1), 1 if filled else None, 1, width)
    return Stencil(x, y, np.asarray(picture.convert("L")) != 0)


def region(world: World, at: Point, classes: NDArray[np.integer] | None = None) -> Stencil:
    """The cells joined to `at` by their sides that have its state, or a state of the same class."""
    from scipy import ndimage

    if not world.space.clip(Window(*at, 1, 1)):  # it has shrunk since the click
        return Stencil(0, 0, np.zeros((0, 0), bool))
    classes = np.arange(256) if classes is None else classes
    cells = world.read((0, 0, *world.size))
    labels, _ = ndimage.label((classes == classes[cells[at[::-1]]])[cells])
    return Stencil(0, 0, labels == labels[at[::-1]])


def spanned(one: Point, other: Point) -> Window:
    (left, right), (top, bottom) = sorted((one[0], other[0])), sorted((one[1], other[1]))
    return Window(left, top, right - left + 1, bottom - top + 1)


def paint(world: World, where: Stencil, state: int, planes: int = 255) -> None:
    """Gives the chosen cells a state. Any that lie beyond the world are left out."""
    height, width = where.chosen.shape
    if window := world.space.clip(Window(where.x, where.y, width, height)):
        chosen = where.chosen[window.y - where.y :, window.x - where.x :][: window.height, : window.width]
        _change(world, window, planes, lambda cells: np.where(chosen, np.uint8(state), cells))


def clear(world: World, window: Window, planes: int = 255) -> None:
    _change(world, window, planes, np.zeros_like)


def paste(world: World, at: Point, cells: Cells, planes: int = 255) -> Window:
    """Copies cells in, zeros too, as near to `at` as they fit. Returns where they went."""
    window = placed(world.size, at, cells)
    _change(world, window, planes, lambda old: cells)
    return window


def placed(size: tuple[int, int], at: Point, cells: Cells) -> Window:
    height, width = cells.shape
    if width > size[0] or height > size[1]:
        raise CalabError(f"{width}x{height} cells do not fit in a world of {size[0]}x{size[1]}")
    return Window(min(max(at[0], 0), size[0] - width), min(max(at[1], 0), size[1] - height), width, height)


def turned(cells: Cells, turn: Turn) -> Cells:
    return {
        "left-right": cells[:, ::-1],
        "top-bottom": cells[::-1],
        "clockwise": cells.T[:, ::-1],
        "anticlockwise": cells.T[::-1],
    }[turn]


def turn_in_place(world: World, window: Window, turn: Turn, planes: int = 255) -> Window:
    """Flips or rotates some cells about their middle. Returns where they are now."""
    cells = turned(world.read(window), turn)
    # Rounded towards zero, so that turning back returns to the same place.
    corner = window.x + int((window.width - cells.shape[1]) / 2), window.y + int((window.height - cells.shape[0]) / 2)
    placed(world.size, corner, cells)
    clear(world, window, planes)
    return paste(world, corner, cells, planes)


def fill_plane(world: World, plane: int, bit: int) -> None:
    _change_all(world, 1 << plane, lambda cells: np.full_like(cells, bit << plane))


def invert_plane(world: World, plane: int) -> None:
    _change_all(world, 1 << plane, np.invert)


def randomise_plane(world: World, plane: int, density: float = 0.5, seed: int = 0) -> None:
    width, height = world.size
    bits = random_bits(seed, world.generation, START_STREAMS + plane, range(height), width, density)
    _change_all(world, 1 << plane, lambda cells: bits << plane)


def copy_plane(world: World, source: int, target: int) -> None:
    _change_all(world, 1 << target, lambda cells: (cells >> source & 1) << target)


def swap_planes(world: World, one: int, other: int) -> None:
    _change_all(world, 1 << one | 1 << other, lambda cells: (cells >> one & 1) << other | (cells >> other & 1) << one)


def _change_all(world: World, planes: int, change: Callable[[Cells], NDArray[np.integer]]) -> None:
    _change(world, Window(0, 0, *world.size), planes, change)


def _change(world: World, window: Window, planes: int, change: Callable[[Cells], NDArray[np.integer]]) -> None:
    cells = world.read(window)
    world.write(window.x, window.y, cells & np.uint8(255 ^ planes) | change(cells) & np.uint8(planes))
