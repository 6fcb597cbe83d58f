"""Timing and reporting, for all benchmarks."""

import platform
import subprocess
import sys
from time import perf_counter

import numpy as np

from calab.engine import jit
from calab.engine.threads import available_threads


def best(action, repeats=3):
    """The seconds of the fastest of several calls."""
    times = []
    for _ in range(repeats):
        began = perf_counter()
        action()
        times.append(perf_counter() - began)
    return min(times)


def rate(world, seconds=0.2):
    """Cell updates a second, over however many generations take about `seconds`."""
    world.step(2)
    world.foresee(10**12)
    steps = 1
    while (taken := best(lambda steps=steps: world.step(steps), 1)) < seconds / 4:
        steps *= 4
    steps = max(1, int(steps * seconds / taken))
    return world.living_cells.size * steps / best(lambda: world.step(steps))


def command(*arguments):
    """The seconds of a whole `calab` process."""
    return best(
        lambda: subprocess.run([sys.executable, "-m", "calab", *map(str, arguments)], check=True, capture_output=True)
    )


def soup(side, planes=1):
    return np.random.default_rng(0).integers(0, 256, (side, side), np.uint8) & planes


def machine():
    host = jit.host()
    print(f"{host.cpu}, {available_threads()} cores, {64 * host.lanes}-bit vectors, Python {platform.python_version()}")


def table(*header):
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))


def row(*values):
    print("| " + " | ".join(map(str, values)) + " |", flush=True)


def giga(cells_per_second):
    return f"{cells_per_second / 1e9:.3g} G"
