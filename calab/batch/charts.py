"""Pictures of batch results. Users' names are drawn as they are, never as markup."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from calab.formats.files import replacing
from calab.formats.records import Pattern, enlarged

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TILE = (160, 100)
CAPTION = 16
GAP = 6
_BACKGROUND = "#191c24"


def mean_and_error(values: Sequence[float]) -> tuple[float, float]:
    """The mean, and its standard error."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return mean, 0.0
    return mean, float(np.std(values, ddof=1) / math.sqrt(len(values)))


@contextmanager
def figure(target: Path | BinaryIO, size: tuple[float, float] = (7, 4.2)) -> Iterator["Axes"]:
    """Axes that are saved as a PNG at the end of the block."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        drawing = Figure(size, dpi=130, layout="constrained")
        yield drawing.add_subplot()
        with replacing(target) if isinstance(target, Path) else nullcontext(target) as file:
            drawing.savefig(file, format="png")


def framed(pattern: Pattern, tile: tuple[int, int], most_scale: int = 8) -> Pattern:
    """A small pattern in the middle of a tile's worth of empty space, with each cell a whole number of pixels."""
    height, width = pattern.cells.shape
    scale = min(most_scale, tile[0] // width, tile[1] // height)
    if not scale:
        return pattern
    spare = tile[1] - height * scale, tile[0] - width * scale
    cells = np.pad(enlarged(pattern.cells, scale), [(each // 2, each - each // 2) for each in spare])
    return Pattern(cells, palette=pattern.palette)


def contact_sheet(
    tiles: Sequence[tuple[str, Pattern | None]], path: Path, tile: tuple[int, int] = TILE, columns: int = 0
) -> None:
    """Captioned pictures in rows. A run that failed has none."""
    from PIL import Image, ImageDraw, ImageOps

    columns = columns or math.ceil(math.sqrt(len(tiles)))
    rows = math.ceil(len(tiles) / columns)
    width, height = tile
    column_width = width + GAP
    row_height = height + CAPTION + GAP
    sheet = Image.new("RGB", (columns * column_width + GAP, rows * row_height + GAP), _BACKGROUND)
    for number, (caption, pattern) in enumerate(tiles):
        card = Image.new("RGB", (width, height + CAPTION), _BACKGROUND)
        if pattern and pattern.palette is not None:
            picture = Image.fromarray(pattern.palette[pattern.cells])
            method = Image.Resampling.BOX if picture.width > width else Image.Resampling.NEAREST
            card.paste(ImageOps.pad(picture, tile, method, _BACKGROUND))
        draw = ImageDraw.Draw(card)
        draw.text((1, height + 2), caption, "#e2e5ee", font_size=11)
        if not pattern:
            draw.text((width / 2, height / 2), "error", "#ff8f8f", anchor="mm", font_size=14)
        row, column = divmod(number, columns)
        sheet.paste(card, (GAP + column * column_width, GAP + row * row_height))
    with replacing(path) as file:
        sheet.save(file, "png")
