"""One run of a world, with its census."""

import csv
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from typing import Any

from calab.errors import in_file
from calab.world import World

REPORT_SECONDS = 0.2


def run(
    world: World,
    steps: int,
    census: Path | None = None,
    every: int = 1,
    progress: Callable[[int], None] = lambda done: None,
) -> float:
    """Advances the world, and returns the seconds spent stepping.

    The census has a row for the first generation, for every `every` after it, and for the last. Rows are written
    as they come, so an interrupted run keeps them.
    """
    with in_file(census), ExitStack() as stack:
        rows = None
        if census:
            rows = csv.writer(stack.enter_context(census.open("w", 1, "utf-8", newline="")), lineterminator="\n")
            rows.writerows([["generation", *world.metrics], [world.generation, *world.metrics.values()]])
        done, stride, seconds = 0, 1, 0.0
        while done < steps:
            count = min(stride, steps - done, every - done % every if rows else steps)
            began = perf_counter()
            world.step(count)
            taken = perf_counter() - began
            done, seconds = done + count, seconds + taken
            if count == stride and taken < REPORT_SECONDS:
                stride *= 4
            if rows and (done % every == 0 or done == steps):
                rows.writerow([world.generation, *world.metrics.values()])
            progress(done)
    return seconds


def summary(world: World, seconds: float) -> dict[str, Any]:
    metrics = world.metrics
    return {
        "rule": world.rule.name,
        "size": list(world.size),
        "seed": world.seed,
        "generation": world.generation,
        "population": metrics["population"],
        "digest": world.digest,
        "metrics": metrics,
        "seconds": seconds,
    }
