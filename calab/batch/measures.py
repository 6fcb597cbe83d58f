"""Metrics that are taken only on request, and the reasons for stopping a run early."""

from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from calab.batch import clusters
from calab.engine.automaton import Cells
from calab.engine.patch import Patch
from calab.errors import CalabError, unknown
from calab.formats.bodies import is_sparse
from calab.interrupts import Stop, stopping
from calab.lab.fate import DeathWatch, states_ahead
from calab.lab.period import CycleWatch
from calab.mosaic import Mosaic
from calab.rules.metrics import Metric, measure
from calab.space import Window
from calab.world import World

STOPS = ("dead", "periodic")


class _Past(NamedTuple):
    generation: int
    cells: Cells | Mosaic
    window: Window


def _counted_cells(world: World) -> Cells | Mosaic:
    """The living ones. In endless space they count by how they differ from it, as the population does."""
    if world.space.is_plane and is_sparse(world.size, max(world.counts)):
        return world.mosaic()
    if world.space.endless and world.background:
        return world.cells ^ np.uint8(world.background)
    return world.living_cells


def _as_mosaic(cells: Cells | Mosaic, window: Window) -> Mosaic:
    return cells if isinstance(cells, Mosaic) else Mosaic.of(cells, window.x, window.y)


def _states(meter: "Meter") -> dict[str, float]:
    counts = meter.world.state_counts
    return {
        f"state_{state}": int(counts[byte])
        for state, byte in sorted((meter.world.rule.state_of[byte], byte) for byte in meter.states)
    }


def _entropy(meter: "Meter") -> dict[str, float]:
    """Of the states, in bits per cell."""
    counts = meter.world.state_counts
    shares = (counts[counts > 0] / counts.sum()).astype(float)
    return {"entropy": float((shares * np.log2(1 / shares)).sum())}


def _activity(meter: "Meter") -> dict[str, float]:
    """The cells that the last generation changed. After a failed step that may not be known."""
    world, past = meter.world, meter.previous
    if past is None:
        return {"activity": meter.first_activity}
    if past.generation != world.generation - 1:
        return {}
    cells, before = _counted_cells(world), past.cells
    window = world.window
    if isinstance(cells, Mosaic) or isinstance(before, Mosaic):
        return {"activity": sum((_as_mosaic(cells, window) ^ _as_mosaic(before, past.window)).state_counts)}
    if window != past.window:
        both = window.union(past.window)
        cells = Patch.of(cells, window.x, window.y).read(both)
        before = Patch.of(before, past.window.x, past.window.y).read(both)
    return {"activity": int(np.count_nonzero(before != cells))}


def _clusters(meter: "Meter") -> dict[str, float]:
    world = meter.world
    alive = np.frombuffer(world.rule.alive, np.uint8)
    cells = _counted_cells(world)
    if isinstance(cells, Mosaic):
        sizes = clusters.in_mosaic(cells.mapped(alive))
    else:
        sizes = clusters.in_array(alive[cells], world.space)
    return {"clusters": len(sizes), "largest_cluster": int(sizes.max(initial=0))}


def _period(meter: "Meter") -> dict[str, float]:
    """0 until the world has been seen to repeat."""
    return {"period": cycle.period if meter.watch and (cycle := meter.watch.cycle) else 0}


MEASURES: dict[str, Callable[["Meter"], dict[str, float]]] = {
    "states": _states,
    "activity": _activity,
    "entropy": _entropy,
    "clusters": _clusters,
    "period": _period,
}


def source_of(metric: str) -> list[str]:
    """The measure, if any, that must be requested for a metric of this name to be there."""
    if metric.startswith("state_"):
        return ["states"]
    name = "clusters" if metric == "largest_cluster" else metric
    return [name] if name in MEASURES else []


def check_measured(metric: str, measured: Collection[str]) -> None:
    """A state that cannot occur in a run has no count there, which is no fault."""
    if metric not in measured and not metric.startswith("state_"):
        raise CalabError(unknown("metric", metric, [*measured, *MEASURES]))


def check_requests(metrics: Iterable[str | Metric], stop: Iterable[str]) -> None:
    for name in metrics:
        if not callable(name) and name not in MEASURES:
            raise CalabError(unknown("metric to request", name, MEASURES) + " A world's own are always measured.")
    for name in stop:
        if name not in STOPS:
            raise CalabError(unknown("reason to stop", name, STOPS))


class Meter:
    """Steps a world, keeping whatever the requested metrics and stops need to know of its past."""

    def __init__(
        self,
        world: World,
        end: int,
        metrics: Iterable[str | Metric] = (),
        stop: Iterable[str] = (),
        state: dict[str, Any] | None = None,
    ) -> None:
        self.world = world
        self._metrics = list(metrics)
        self._stop = set(stop)
        check_requests(self._metrics, self._stop)
        state = state or {}
        watching = "period" in self._metrics or "periodic" in self._stop
        self.watch = CycleWatch(world, state.get("watch")) if watching else None
        self.previous: _Past | None = None
        self.first_activity: int = state.get("activity", 0)
        self.stopped: str | None = state.get("stopped")
        self._death = DeathWatch(world, end) if "dead" in self._stop else None
        self.states: list[int] = state.get("states") or (_possible_states(world) if "states" in self._metrics else [])

    @property
    def plain(self) -> bool:
        """Whether nothing is wanted but the counts, which the engine can take as it goes."""
        return not (self._metrics or self._stop or self.world.rule.code or self.world.rule.has_metrics)

    @property
    def state(self) -> dict[str, Any]:
        """Plain data, for a checkpoint."""
        activity = _activity(self) if "activity" in self._metrics else {}
        return {"watch": self.watch and self.watch.state, "stopped": self.stopped, "states": self.states, **activity}

    def step(self, count: int) -> None:
        """Fewer than `count` if there is a reason to stop, which is then in `stopped`."""
        world = self.world
        end = world.generation + count
        while world.generation < end and self._sees_each_generation and not self.stopped:
            self._step_once(remember=bool(self._stop) or world.generation == end - 1)
        if world.generation == end or self.stopped:
            return
        if "activity" in self._metrics:
            self._leap(end - 1 - world.generation)
            self._step_once(remember=True)
        else:
            self._leap(end - world.generation)

    @property
    def can_leap(self) -> bool:
        """Whether a step of any length is one call to the open plane's stepper, which a signal can stop."""
        return self.world.space.is_plane and not self._sees_each_generation

    @property
    def _sees_each_generation(self) -> bool:
        return bool(self._stop or (self.watch and not self.watch.cycle))

    def _leap(self, count: int) -> None:
        """How long that takes on the plane cannot be foretold, so there a signal does not wait for the end."""
        with stopping(Stop.AT_ONCE) if self.world.space.is_plane else nullcontext():
            self.world.step(count)

    def _step_once(self, remember: bool) -> None:
        world = self.world
        if remember and "activity" in self._metrics:
            self.previous = _Past(world.generation, _counted_cells(world), world.window)
        world.step()
        cycle = self.watch and self.watch.observe()
        if self._death and self._death.observe():
            self.stopped = "dead"
        if cycle and "periodic" in self._stop:
            self.stopped = self.stopped or "periodic"

    def read(self) -> dict[str, float]:
        values = self.world.metrics
        for each in self._metrics:
            values |= {each.__name__: measure(each, self.world)} if callable(each) else MEASURES[each](self)
        return values | (_period(self) if self.watch else {})


def _possible_states(world: World) -> list[int]:
    """Those that can occur from here on, so that a census has the same columns throughout."""
    ahead = states_ahead(world)
    if ahead is None:
        return list(world.rule.prologue.states)
    return sorted({*ahead, *np.flatnonzero(world.state_counts).tolist()})
