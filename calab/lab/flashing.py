"""Whether a world flashes, which is hard on an audience and can be harmful to some."""

import copy

import numpy as np

from calab.lab.views import whole
from calab.world import World

LEAST_SWING = 0.08
"""In mean brightness, from 0 to 1."""
MOST_CELLS = 1 << 22
"""A larger world is not copied to find out."""


def beat_of(world: World) -> int:
    """Every how many generations to show it: 2 or 4 if it is light and dark by turns, and otherwise 1."""
    if world.window.area > MOST_CELLS or world.layer_names or world.space.history:
        return 1
    twin = copy.copy(world)
    lights = world.palette.mean(axis=1) / 255
    brightness = []
    for _ in range(12):
        twin.step()
        brightness.append(lights[whole(twin, 128, odd=True).sample].mean())
    for beat in (1, 2, 4):
        series = np.array(brightness)
        if np.median(np.abs(series[beat:] - series[:-beat])) < LEAST_SWING:
            return beat
    return 1
