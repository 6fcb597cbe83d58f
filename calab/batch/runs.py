"""One run of a world, with its census, recordings and checkpoints."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, nullcontext
from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import Any

from calab.batch.census import Census, check_census
from calab.batch.checkpoints import Checkpoint
from calab.batch.measures import Meter
from calab.errors import CalabError
from calab.formats import films
from calab.interrupts import interrupt_deferred
from calab.lab.recording import Recording
from calab.rules.metrics import Metric
from calab.rules.prologue import whole_number
from calab.world import MOST_GENERATIONS, World

SLICE_SECONDS = 0.1
"""Progress is reported, and rows are written, about this often."""
CHECKPOINT_SECONDS = 30.0
MOST_ROWS_AT_ONCE = 1 << 14

File = str | PathLike[str]


def run(
    world: World,
    steps: int = 100,
    *,
    census: File | None = None,
    record: File | Iterable[File] = (),
    every: int = 1,
    scale: int = 1,
    metrics: Iterable[str | Metric] = (),
    stop: Iterable[str] = (),
    checkpoint: File | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    progress: Callable[[int], None] = lambda done: None,
) -> dict[str, Any]:
    """Advances the world, and returns what `calab run --json` prints.

    The census and the recordings get the first generation, each `every` after it, and the last.
    `metrics` are taken besides the world's own. `stop` may hold "dead" and "periodic".
    """
    if not isinstance(world, World):
        raise CalabError(f"run advances a World, not a {type(world).__name__}: calab.run(calab.World(rule), steps)")
    first = world.generation
    end = first + whole_number("the number of steps", steps, 0, MOST_GENERATIONS)
    every = whole_number("every", every, 1, MOST_GENERATIONS)
    metrics, stop = listed(metrics), listed(stop)
    paths, table = [Path(each) for each in listed(record)], Path(census) if census else None
    if table:
        check_census(table)
    saves, notes = None, {}
    if checkpoint:
        if whole := [path for path in paths if not films.NUMBER.search(path.name)]:
            raise CalabError("a recording in one file cannot be resumed. With a checkpoint, record a series.", whole[0])
        plan = [getattr(each, "__name__", each) for each in metrics], stop, table and [table.name, every]
        saves = Checkpoint(Path(checkpoint), checkpoint_seconds, world, *plan)
        notes = saves.resume(end)
    meter = Meter(world, metrics, stop, notes.get("meter"))

    with ExitStack() as stack:
        recordings = [stack.enter_context(Recording(world, path, scale)) for path in paths]
        rows = table and stack.enter_context(
            closing(Census(table, meter.read(), world.generation, notes.get("census", 0)))
        )
        for recording in recordings:
            recording.capture(world)

        def advance(count: int) -> float:
            """Up to `count` generations, with their rows and frames. Returns the seconds spent in stepping."""
            at, began = world.generation, perf_counter()
            to_frame = every - (at - first) % every
            if rows and meter.plain and not recordings and to_frame == every <= count:
                counts = world.tally(min(count // every, MOST_ROWS_AT_ONCE), every)
                taken = perf_counter() - began
                rows.add_counts(range(at + every, world.generation + 1, every), counts)
                return taken
            meter.step(min(count, to_frame) if rows or recordings else count)
            taken = perf_counter() - began
            if (world.generation - first) % every == 0 or world.generation == end or meter.stopped:
                if rows:
                    rows.add(world.generation, meter.read())
                for recording in recordings:
                    recording.capture(world)
            return taken

        def save() -> None:
            if saves:
                saves.write({"meter": meter.state, "census": rows and rows.length})

        stride, seconds = 1, 0.0
        while world.generation < end and not meter.stopped:
            if saves and saves.due:
                save()
            at = world.generation
            with interrupt_deferred(save) if saves else nullcontext():
                seconds += (taken := advance(min(stride, end - at)))
                stride = max(1, min(64 * stride, int((world.generation - at) * SLICE_SECONDS / max(taken, 1e-7))))
                progress(world.generation - first)
    values = meter.read()
    return {
        "rule": world.rule.name,
        "size": list(world.size),
        "seed": world.seed,
        "generation": world.generation,
        "population": values["population"],
        "digest": world.digest,
        "metrics": values,
        "seconds": seconds,
    } | ({"stopped": meter.stopped} if stop else {})


def listed(given: Any) -> list[Any]:
    """One name, path or function stands for a list of one."""
    return [given] if isinstance(given, str | PathLike) or callable(given) else list(given)
