"""What the app plots of a live world, and what it says of its period."""

import math
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.lab.period import depends_on_state_alone, find_cycle
from calab.world import World

MOST_COUNTED = 1 << 20
"""In a bounded world of more cells, the states are counted in a sample."""


class Count(NamedTuple):
    generation: int
    metrics: dict[str, float]
    states: NDArray[np.float64]
    """By state number. Endless space itself is not counted."""


def count(world: World) -> Count:
    metrics = {name: float(value) for name, value in world.metrics.items() if isinstance(value, Real)}
    return Count(world.generation, metrics, _byte_counts(world)[world.rule.byte_of])


def is_small(world: World) -> bool:
    """Whether it can be looked at often, and copied, without slowing it."""
    return world.window.area <= MOST_COUNTED


def period_of(twin: World, most: int, stop: Callable[[], bool]) -> str:
    """Steps a world by `most` generations at most, and says what it found."""
    if not depends_on_state_alone(twin.rule):
        return "No period: chance or time plays a part"
    start = twin.generation
    cycle = find_cycle(twin, most, stop)
    if not cycle:
        return f"No repeat within {twin.generation - start:,} generations"
    verdict = "Still" if cycle.period == 1 else f"Period {cycle.period:,}"
    return f"{verdict} by generation {cycle.by:,}" if cycle.by > start else verdict


def _byte_counts(world: World) -> NDArray[np.float64]:
    if world.space.endless:
        counts = np.array(world.state_counts, np.float64)
        counts[world.background] = 0
        return counts
    window = world.space.living(world.window)
    area = window.area
    shrink = math.isqrt((area - 1) // MOST_COUNTED) + 1 | 1  # odd, or it would see one phase of a texture
    sample = world.read(window, shrink)
    return np.asarray(np.bincount(sample.ravel(), minlength=256) * (area / sample.size), np.float64)
