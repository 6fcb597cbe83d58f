"""One run of a world, with its census, recordings and checkpoints."""

import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from calab.batch.census import AnotherCensus, Census
from calab.batch.checkpoints import Checkpoint, Plan
from calab.batch.columns import Columns, read_columns
from calab.batch.lives import MOST_TICKS, Lives, check_is_valley
from calab.batch.measures import Meter, check_requests, unasked
from calab.batch.outputs import RunOutputs
from calab.batch.samples import MOST_ROWS, Samples, Series
from calab.batch.schedule import LogSchedule, Sampling, Schedule
from calab.checks import MOST_GENERATIONS, whole_number
from calab.errors import CalabError
from calab.formats.files import adding_to
from calab.formats.films import FRAMES_A_SECOND
from calab.interrupts import Stop, stopping, stopping_on_sigterm
from calab.lab.looks import Look
from calab.lab.recording import Recording
from calab.pacing import Leaps, Pace
from calab.preparation import working_clock
from calab.rules.metrics import Measurement, Metric
from calab.world import World

SLICE_SECONDS = 0.1
"""Progress is reported, and rows are written, about this often."""
CHECKPOINT_SECONDS = 30.0
MOST_ROWS_AT_ONCE = 1 << 14
FIRST_SLICE_CELLS = 1 << 22
"""Any table steps so many well within a slice, so a short run need not feel its way."""
LEAST_LEAP = 256
"""On the open plane, rows that are this many generations apart are taken one at a time."""

File = str | PathLike[str]
Requests = str | Metric | Iterable[str | Metric]


class Run(dict[str, Any]):
    """What `calab run --json` prints, and the census."""

    def __init__(self, summary: dict[str, Any], census: Path | Series | None) -> None:
        super().__init__(summary)
        self._census = census

    @cached_property
    def census(self) -> Columns:
        """Its columns by name. One that went to a file is read from there, when it is first asked for."""
        if not self._census:
            raise CalabError(
                f"this run kept no census. Give it `every`, for up to {MOST_ROWS:,} rows, or `census=True`,"
                " or a file, which it needs if it goes on from a checkpoint."
            )
        return read_columns(self._census) if isinstance(self._census, Path) else self._census.columns


def run(
    world: World,
    steps: int = 100,
    *,
    out: File | Iterable[File] = (),
    census: File | bool | None = None,
    lives: File | None = None,
    record: File | Iterable[File] = (),
    every: int | str | None = None,
    burn_in: int = 0,
    average: bool = False,
    scale: int = 1,
    look: Look | None = None,
    rate: int = FRAMES_A_SECOND,
    form: str | None = None,
    metrics: Requests = (),
    stop: Requests = (),
    checkpoint: File | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    progress: Callable[[int], None] = lambda done: None,
) -> Run:
    """Advances the world, and returns what `calab run --json` prints, with the census as `.census`.

    `out` gets the last generation. The census, the averages and the recordings get the first after the `burn_in`, each
    `every` after it, and the last. `census` is a file, or whether to keep it in memory: by default, with `every`.
    `metrics` are taken besides the world's own. `stop` may hold "dead", "periodic", and functions like metrics.
    With a `look`, pictures and films are drawn as the app draws them. Films have `rate` frames a second.
    `lives` gets a row for every life in a Hollow.
    """
    if not isinstance(world, World):
        raise CalabError(f"run advances a World, not a {type(world).__name__}: calab.run(calab.World(rule), steps)")
    steps = whole_number("the number of steps", steps, 0, MOST_GENERATIONS)
    sampling = Sampling(burn_in, 1 if every is None else every, bool(average))
    schedule = sampling.schedule(world.generation, steps)
    outputs = RunOutputs(
        stills=[Path(each) for each in listed(out)],
        recordings=[Path(each) for each in listed(record)],
        census=file_for(census),
        lives=Path(lives) if lives else None,
        checkpoint=Path(checkpoint) if checkpoint else None,
        scale=scale,
        form=form,
        look=replace(look, scale=scale) if look and scale != 1 else look,
        rate=rate,
    )
    plan = Plan(
        listed(metrics),
        listed(stop),
        (outputs.census.name, sampling.every) if outputs.census else None,
        sampling if burn_in or average else None,
    )
    check_requests(plan.metrics, plan.stop)
    outputs.check(world, steps)
    if outputs.lives:
        check_is_valley(world, outputs.lives)
    rows_kept = math.inf if census is True else MOST_ROWS if census is None and every is not None else 0

    with stopping_on_sigterm(), ExitStack() as open_files:
        job = _Run(world, schedule, outputs, plan, rows_kept, checkpoint_seconds, open_files)
        job.go(progress)
    values = job.last_metrics()
    summary = {
        "rule": world.rule.name,
        "size": list(world.size),
        "seed": world.seed,
        "generation": world.generation,
        "population": values["population"],
        "digest": world.digest,
        "metrics": values,
        "seconds": job.seconds,
    }
    if plan.stop:
        summary["stopped"] = job.meter.stopped
    return Run(summary, outputs.census.absolute() if outputs.census else job.samples.series)


def file_for(census: File | bool | None) -> Path | None:
    return Path(census) if census and census is not True else None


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
        rows_kept: float,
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
            open_files.enter_context(Recording(world, path, outputs.scale, outputs.look, outputs.rate))
            for path in outputs.recordings
        ]
        if not plan.stop:  # a run that may stop early has to earn its circuit
            world.foresee(schedule.end - world.generation)
        self._checkpoint = outputs.checkpoint and Checkpoint(outputs.checkpoint, checkpoint_seconds, world, plan)
        notes = self._checkpoint.resume(schedule.end) if self._checkpoint else {}
        self.meter = Meter(world, schedule.end, plan.metrics, plan.stop, notes.get("meter"), schedule.first)
        is_resumed = world.generation > schedule.start  # so the earlier rows are not in memory
        is_averaged = bool(plan.sampling and plan.sampling.average)
        self.samples = Samples(0 if is_resumed else rows_kept, is_averaged, notes.get("samples"))
        self._census = None
        if outputs.census:
            metrics = self.meter.read()
            census = Census(outputs.census, schedule, world.generation, metrics, unasked(metrics, plan.metrics))
            self._census = open_files.enter_context(closing(census))
        self._lives = outputs.lives and open_files.enter_context(closing(Lives(outputs.lives, world)))
        if self._lives:
            self._lives.begin()
        self._filmed: int | None = None
        self._recorded = world.generation
        """Up to here, every regular generation has its row."""
        is_often = schedule.every < LEAST_LEAP and not isinstance(schedule, LogSchedule)
        self._leaps = self.meter.can_leap and not (self._is_watched and is_often)
        self._tallies = self._has_rows and self.meter.plain and not (self._recordings or self._leaps)

    @property
    def _has_rows(self) -> bool:
        return bool(self._census or self.samples.are_wanted)

    @property
    def _is_watched(self) -> bool:
        return self._has_rows or bool(self._recordings)

    def last_metrics(self) -> dict[str, Measurement]:
        """With the averages. A last row between two regular ones is in no checkpoint, as the run may go further."""
        metrics = self.meter.read()
        self.samples.add(self._world.generation, metrics)
        return metrics | self.samples.averages.results() if self.samples.averages else metrics

    def go(self, progress: Callable[[int], None]) -> None:
        is_checking = any(each and each.is_checking for each in (self._census, self._lives))
        start = self._world.snapshot() if is_checking else None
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
        if self.meter.plain and not (world.space.endless or self._is_watched):
            pace.stride = max(1, FIRST_SLICE_CELLS // world.space.whole.area)
        if self._schedule.is_regular(world.generation):
            self._record()
        elif world.generation > self._schedule.first:
            self._film()
        while world.generation < end and not self.meter.stopped:
            with stopping(Stop.IF_INSISTED):
                if self._checkpoint and self._checkpoint.due:
                    self._save()
                first = world.generation
                taken = self._advance(min(pace.stride, end - first))
                if self._lives:
                    self._lives.add_the_dead()
                self.seconds += taken
                pace.learn(world.generation - first, taken)
                progress(world.generation - self._schedule.start)

    def _advance(self, count: int) -> float:
        """Up to `count` generations, with their rows and frames. Returns the seconds spent in stepping."""
        world, census, schedule = self._world, self._census, self._schedule
        first, began = world.generation, working_clock()
        if census and census.odd_one is not None:
            count = min(count, census.odd_one - first)
        if self._lives:
            count = min(count, MOST_TICKS)
        if self._tallies and (generations := schedule.even_run(first, count)[:MOST_ROWS_AT_ONCE]):
            return self._tally(generations)
        if self._is_watched or first < schedule.first:
            count = min(count, schedule.following(first) - first)
        self.meter.step(count)
        taken = working_clock() - began
        if census and census.odd_one == world.generation:
            census.pass_odd_one(world.counts)
        if schedule.is_regular(world.generation) and world.generation < schedule.end:
            self._record()
        return taken

    def _tally(self, generations: range) -> float:
        """Many rows at once. If a metric fails in one, the run goes back, to reach that row by row and end there."""
        world = self._world
        before = world.snapshot() if self.meter.calls_functions else None
        began = working_clock()
        tally = world.tally(len(generations), generations.step)
        taken = working_clock() - began
        try:
            columns = self.meter.columns(tally)
        except CalabError:
            assert before
            world.restore(before)
            self._tallies = False
            return taken
        if self._census:
            self._census.extend(generations, columns)
        self.samples.extend(generations, columns)
        self._recorded = generations[-1]
        return taken

    def _record(self) -> None:
        """The present generation's row and frames, unless it has them. A burn-in has none, unless it ends the run."""
        generation, census, samples = self._world.generation, self._census, self.samples
        if generation < self._schedule.first and not self.meter.stopped:
            return
        for_census = census and census.generation != generation
        for_samples = samples.are_wanted and samples.generation != generation and self._schedule.is_regular(generation)
        metrics = self.meter.read() if for_census or for_samples else {}
        if census and for_census:
            census.add(generation, metrics)
        if for_samples:
            samples.add(generation, metrics)
        self._recorded = generation
        self._film()

    def _film(self) -> None:
        generation = self._world.generation
        goes_on_later = self._checkpoint and generation < self._schedule.end and not self.meter.stopped
        if self._filmed != generation and (self._schedule.is_regular(generation) or not goes_on_later):
            self._filmed = generation
            for recording in self._recordings:
                recording.capture(self._world)

    def _keep_what_is_done(self) -> None:
        """Unless an error or a second Ctrl-C has cost some rows: the last checkpoint is then the one to go on from."""
        if not self._has_rows or self._world.generation <= self._schedule.following(self._recorded):
            self._record_and_save()

    def _record_and_save(self) -> None:
        try:
            self._record()
            if self._lives:
                self._lives.finish(is_at_end=self._world.generation == self._schedule.end)
        finally:  # a metric that fails must not cost the generations too
            self._save()

    def _save(self) -> None:
        if self._checkpoint:
            self._checkpoint.write({"meter": self.meter.state, "samples": self.samples.state})
