"""Lenia: Life made continuous in its states, its neighbourhood and its time.

Each cell grows if the weighted mean over a ring around it is near `mu`,
and else it shrinks. The blobs that it starts from settle into a glider
that keeps its shape and its mass. Drawing adds matter. After Bert Chan's
Lenia (2019), at the settings of his Orbium.
"""

from typing import Annotated

import numpy as np

from calab import Between, rule, stencil

# Found by a search. Each has a peak, a place east and south, and a spread, in radii, and is mirrored to the north.
BLOBS = [(0.74, -0.41, 0.57, 0.14), (0.54, -0.12, 0.05, 0.28), (0.71, 0.25, 0.04, 0.33)]

Radius = Annotated[int, Between(4, 100)]


def ring(radius):
    distance = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) / radius
    weights = (4 * distance * (1 - distance)).clip(0) ** 4
    return weights / weights.sum()


@stencil(layers={"matter": "float32"})
def growth(
    matter,
    *, mu: Annotated[float, Between(0.05, 0.5)] = 0.15, sigma: Annotated[float, Between(0.005, 0.1)] = 0.015,
    dt: Annotated[float, Between(0.01, 1)] = 0.1, radius: Radius = 13,
):  # fmt: skip
    mean = matter.weighted(ring(radius))
    return np.clip(matter + dt * (2 * np.exp(-(((mean - mu) / sigma) ** 2) / 2) - 1), 0, 1)


@growth.on_start
def seed(matter, *, radius: Radius = 13):
    height, width = matter.shape
    y, x = np.mgrid[:height, :width]
    x, y = (x - width // 2) / radius, (y - height // 2) / radius
    for peak, east, south, spread in BLOBS:
        matter += peak * np.exp(-((x - east) ** 2 + (abs(y) - south) ** 2) / spread**2)
    matter[:] = matter.clip(0, 1)


@growth.on_change
def paint(cells, before, matter):
    drawn = cells != before
    matter[drawn] = 0.5 * (cells[drawn] > 0)


@growth.view
def view(matter):
    return (255 * matter).clip(0, 255)


@growth.metrics
def measure(matter):
    return {"mass": matter.sum(dtype=float)}


@rule(worldtype=14, ocodereq=growth, palreq="coral", size=(160, 100), alive=range(1, 256))
def lenia(index):
    return min(index, 255)
