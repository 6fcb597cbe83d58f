"""The colours of planes and layers, for the screen and for pictures alike."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells, planes_in
from calab.formats.records import Palette

NIGHT = "#0b0e17"
PLANE_COLOURS = ["#5ee6b0", "#4da3ff", "#ff6b8b", "#ffc94d", "#b48cff", "#4de1e8", "#ff9350", "#c5e35a"]
GRID_LINE = (128, 136, 160)
BOLD_EVERY = 10
"""Cells between the bold grid lines."""


@cache
def plane_palette() -> Palette:
    """Each state as the mean of its planes' colours, paler the more it has."""
    lights = np.array([_rgb(colour) for colour in PLANE_COLOURS])
    palette = np.empty((256, 3), np.uint8)
    palette[0] = _rgb(NIGHT)
    for state in range(1, 256):
        planes = planes_in(state)
        strength = 0.88 ** (len(planes) - 1)
        palette[state] = lights[planes].mean(axis=0) * strength + 255 * (1 - strength)
    return palette


@cache
def layer_palette() -> Palette:
    from matplotlib import colormaps

    return np.asarray(colormaps["viridis"](np.arange(256), bytes=True)[:, :3], np.uint8).copy()


def state_colours(palette: Palette, planes: int, by_plane: bool) -> Palette:
    """For each byte, when only some planes are shown."""
    return (plane_palette() if by_plane else palette).take(np.arange(256) & planes, axis=0)


def graded(layer: NDArray[Any]) -> tuple[Cells, tuple[float, float]]:
    """Its values as places in the layer palette, and the least and the greatest of them."""
    values = np.nan_to_num(layer.astype(np.float32), posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    return ((values - low) * (255 / (high - low or 1))).astype(np.uint8), (low, high)


def first_alike(colours: Palette) -> Cells:
    """For each byte, the lowest that has its colour."""
    _, first, group = np.unique(colours, axis=0, return_index=True, return_inverse=True)
    return first[group.ravel()].astype(np.uint8)


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))
