"""Pictures of batch results. Users' names are drawn as they are, never as markup."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from calab.errors import CalabError, unknown
from calab.formats.files import replacing
from calab.formats.records import Pattern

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
def figure(path: Path, size: tuple[float, float] = (7, 4.2)) -> Iterator["Axes"]:
    """Axes that are saved to `path` at the end of the block."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        drawing = Figure(size, dpi=130, layout="constrained")
        yield drawing.add_subplot()
        with replacing(path) as file:
            drawing.savefig(file, format="png")


def plot_sweep(rows: Iterable[Mapping[str, str]], columns: Sequence[str], metric: str, path: Path) -> None:
    """The metric's mean over the seeds against the first varied setting, with a line for each of the rest."""
    across = columns[min(1, len(columns) - 1)]
    lines = _lines(rows, columns, across, metric)
    numeric = all(_is_number(text) for line in lines.values() for text in line)
    with figure(path) as axes:
        for name, line in lines.items():
            places = sorted(line, key=float) if numeric else list(line)
            means, errors = zip(*(mean_and_error(line[place]) for place in places), strict=True)
            if numeric:
                axes.errorbar(list(map(float, places)), means, errors, fmt="-o", ms=4, capsize=3, label=name)
            else:
                axes.errorbar(places, means, errors, fmt="o", ms=4, capsize=3, label=name)
        axes.set(xlabel=across, ylabel=f"{metric} (mean ± standard error)")
        axes.grid(axis="y", alpha=0.3)
        if not numeric and len(ticks := axes.get_xticks()) > 8:
            axes.set_xticks(ticks[:: math.ceil(len(ticks) / 32)])
            axes.tick_params("x", rotation=90)
        if len(lines) == 1:
            axes.set_title(next(iter(lines)))
        elif 0 < len(lines) <= 16:
            axes.legend(frameon=False)


def _lines(
    rows: Iterable[Mapping[str, str]], columns: Sequence[str], across: str, metric: str
) -> dict[str, dict[str, list[float]]]:
    """The seeds' scores, by the name of their line and then by their place along it."""
    lines: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    others = [column for column in columns if column != across]
    for row in rows:
        if metric not in row and not metric.startswith("state_"):
            raise CalabError(unknown("column to plot", metric, row))
        if row["status"] == "ok" and row.get(metric):
            name = ", ".join(row[column] if column == "rule" else f"{column}={row[column]}" for column in others)
            lines[name][row[across]].append(float(row[metric]))
    return lines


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


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
