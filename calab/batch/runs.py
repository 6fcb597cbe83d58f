"""One run of a world, with its census, recordings and checkpoints."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from os import PathLike
from pathlib import Path
from typing import Any

from calab.batch.census import AnotherCensus, Census, Schedule
from calab.batch.checkpoints import Checkpoint, Plan
from calab.batch.measures import Meter, check_requests
from calab.batch.outputs import RunOutputs
from calab.checks import MOST_GENERATIONS, whole_number
from calab.errors import CalabError
from calab.formats.files import adding_to
from calab.interrupts import Stop, stopping, stopping_on_sigterm
from calab.lab.recording import Recording
from calab.pacing import Leaps, Pace
from calab.preparation import working_clock
from calab.rules.metrics import Metric
from calab.world import World

SLICE_SECONDS = 0.1
"""Progress is reported, and rows are written, about this often."""
CHECKPOINT_SECONDS = 30.0
MOST_ROWS_AT_ONCE = 1 << 14
LEAST_LEAP = 256
"""On the open plane, rows that are this many generations apart are taken one at a time."""

File = str | PathLike[str]


def run(
    world: World,
    steps: int = 100,
    *,
    out: File | Iterable[File] = (),
    census: File | None = None,
    record: File | Iterable[File] = (),
    every: int = 1,
    scale: int = 1,
    form: str | None = None,
    metrics: Iterable[str | Metric] = (),
    stop: Iterable[str] = (),
    checkpoint: File | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    progress: Callable[[int], None] = lambda done: None,
) -> dict[str, Any]:
    """Advances the world, and returns what `calab run --json` prints.

    `out` gets the last generation. The census and the recordings get the first, each `every` after it, and the last.
    `metrics` are taken besides the world's own. `stop` may hold "dead" and "periodic".
    """
    if not isinstance(world, World):
        raise CalabError(f"run advances a World, not a {type(world).__name__}: calab.run(calab.World(rule), steps)")
    steps = whole_number("the number of steps", steps, 0, MOST_GENERATIONS)
    schedule = Schedule(world.generation, whole_number("every", every, 1, MOST_GENERATIONS), world.generation + steps)
    outputs = RunOutputs(
        stills=[Path(each) for each in listed(out)],
        recordings=[Path(each) for each in listed(record)],
        census=Path(census) if census else None,
        checkpoint=Path(checkpoint) if checkpoint else None,
        scale=scale,
        form=form,
    )
    plan = Plan(listed(metrics), listed(stop), (outputs.census.name, every) if outputs.census else None)
    check_requests(plan.metrics, plan.stop)
    outputs.check(world, steps)

    with stopping_on_sigterm(), ExitStack() as open_files:
        job = _Run(world, schedule, outputs, plan, checkpoint_seconds, open_files)
        job.go(progress)
    values = job.meter.read()
    return {
        "rule": world.rule.name,
        "size": list(world.size),
        "seed": world.seed,
        "generation": world.generation,
        "population": values["population"],
        "digest": world.digest,
        "metrics": values,
        "seconds": job.seconds,
    } | ({"stopped": job.meter.stopped} if plan.stop else {})


def listed(given: Any) -> list[Any]:
    """One name, path or function stands for a list of one."""
    return [given] if isinstance(given, str | PathLike) or callable(given) else list(given)


class _Run:
    """However it ends, the world, the census, the films and the checkpoint end at the same generation."""

    def __init__(
        self,
        world: World,
        schedule: Schedule,
        outputs: RunOutputs,
        plan: Plan,
        checkpoint_seconds: float,
        open_files: ExitStack,
    ) -> None:
        self._world = world
        self._schedule = schedule
        self._outputs = outputs
        self._open_files = open_files
        self.seconds = 0.0
        """Of stepping."""
        for path in outputs.locked:
            open_files.enter_context(adding_to(path))
        self._recordings = [
            open_files.enter_context(Recording(world, path, outputs.scale)) for path in outputs.recordings
        ]
        if not plan.stop:  # a run that may stop early has to earn its circuit
            world.foresee(schedule.end - world.generation)
        self._checkpoint = outputs.checkpoint and Checkpoint(outputs.checkpoint, checkpoint_seconds, world, plan)
        notes = self._checkpoint.resume(schedule.end) if self._checkpoint else {}
        self.meter = Meter(world, schedule.end, plan.metrics, plan.stop, notes.get("meter"))
        self._census = None
        if outputs.census:
            census = Census(outputs.census, schedule, world.generation, self.meter.read())
            self._census = open_files.enter_context(closing(census))
        self._filmed: int | None = None
        looks_often = (self._census or self._recordings) and schedule.every < LEAST_LEAP
        self._leaps = self.meter.can_leap and not looks_often

    def go(self, progress: Callable[[int], None]) -> None:
        start = self._world.snapshot() if self._census and self._census.is_checking else None
        try:
            self._advance_to_the_end(progress)
        except AnotherCensus:
            for recording in self._recordings:
                recording.abandon()
            if start:
                self._world.restore(start)
            raise
        except BaseException:
            with stopping(Stop.IF_INSISTED), self._open_files, suppress(CalabError):  # the first failure is the news
                self._keep_what_is_done()
            raise
        with stopping(Stop.IF_INSISTED), self._open_files:
            try:
                self._record_and_save()
            finally:
                self._outputs.write_stills(self._world)

    def _advance_to_the_end(self, progress: Callable[[int], None]) -> None:
        world = self._world
        end = self._schedule.end
        pace = Leaps() if self._leaps else Pace(SLICE_SECONDS, growth=64)
        self._film()
        while world.generation < end and not self.meter.stopped:
            with stopping(Stop.IF_INSISTED):
                if self._checkpoint and self._checkpoint.due:
                    self._save()
                first = world.generation
                taken = self._advance(min(pace.stride, end - first))
                self.seconds += taken
                pace.learn(world.generation - first, taken)
                progress(world.generation - self._schedule.first)

    def _advance(self, count: int) -> float:
        """Up to `count` generations, with their rows and frames. Returns the seconds spent in stepping."""
        world, census, every = self._world, self._census, self._schedule.every
        first, began = world.generation, working_clock()
        to_next = self._schedule.latest(first) + every - first
        if census and census.odd_one is not None:
            count = min(count, census.odd_one - first)
        if census and self.meter.plain and not (self._recordings or self._leaps) and to_next == every <= count:
            counts = world.tally(min(count // every, MOST_ROWS_AT_ONCE), every)
            taken = working_clock() - began
            census.add_counts(range(first + every, world.generation + 1, every), counts)
            return taken
        self.meter.step(min(count, to_next) if census or self._recordings else count)
        taken = working_clock() - began
        if census and census.odd_one == world.generation:
            census.pass_odd_one(world.counts)
        if self._schedule.is_regular(world.generation) and world.generation < self._schedule.end:
            self._record()
        return taken

    def _record(self) -> None:
        """The present generation's row and frames, unless it has them."""
        if self._census and self._census.generation != self._world.generation:
            self._census.add(self._world.generation, self.meter.read())
        self._film()

    def _film(self) -> None:
        generation = self._world.generation
        goes_on_later = self._checkpoint and generation < self._schedule.end and not self.meter.stopped
        if self._filmed != generation and (self._schedule.is_regular(generation) or not goes_on_later):
            self._filmed = generation
            for recording in self._recordings:
                recording.capture(self._world)

    def _keep_what_is_done(self) -> None:
        """Unless a second Ctrl-C has cost the census some rows: the last checkpoint is then the one to go on from."""
        if not self._census or self._world.generation - self._census.generation <= self._schedule.every:
            self._record_and_save()

    def _record_and_save(self) -> None:
        try:
            self._record()
        finally:  # a metric that fails must not cost the generations too
            self._save()

    def _save(self) -> None:
        if self._checkpoint:
            self._checkpoint.write({"meter": self.meter.state})
