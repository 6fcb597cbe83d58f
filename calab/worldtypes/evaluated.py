"""The stepper of a world that an evaluator advances: types 12, 13 and 14."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab import memory
from calab.blame import place_of
from calab.engine import reference
from calab.engine.automaton import Automaton, Cells, planes_used
from calab.engine.shrinking import shrunk
from calab.engine.stepper import Arrays, tally_in_steps
from calab.errors import CalabError, in_file, unknown
from calab.evaluators.compiling import MachineCode, using
from calab.formats.records import as_states
from calab.interrupts import Stop, is_held, stopping
from calab.preparation import working_clock
from calab.space import Space, Window, bounds_of
from calab.worldtypes.evaluators import ACTION, Evaluator, FailedPartWay

SLICE_SECONDS = 0.02
"""Generations are run about this much at a time, so that Ctrl-C is seen."""
BACKUPS_A_SLICE = 10
"""A slice is longer by so many times the cost of its backup."""
_RECORD = "record."


class Snapshot(NamedTuple):
    cells: Cells
    arrays: Arrays
    generation: int

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes + sum(array.nbytes for array in self.arrays.values())


class _Backup(NamedTuple):
    snapshot: Snapshot
    stale: bool


class EvaluatedStepper:
    """A `Layered` `Stepper`. In a layered world the cells are only a view of the layers, made when someone looks."""

    def __init__(
        self,
        evaluator: Evaluator,
        automaton: Automaton,
        space: Space,
        *,
        layered: bool,
        lutaux: bytes,
        settings: Mapping[str, Any],
        seed: int,
        threads: int,
        machine_code: MachineCode,
        generation: int = 0,
    ) -> None:
        width, height = space.whole.size
        cell_bytes = 4 + 2 * sum(kind.itemsize for kind in evaluator.layers.values())
        memory.require(width * height * cell_bytes, f"a world of {width}x{height} cells")
        self._evaluator, self._automaton, self._layered, self._settings = evaluator, automaton, layered, settings
        self._background = space.background
        self._cells = np.zeros((height, width), np.uint8)
        self._records: dict[str, NDArray[Any]] = {}
        self.layers = {name: np.zeros((height, width), kind) for name, kind in evaluator.layers.items()}
        self.generation = generation
        self._constants: dict[str, Any] = dict(
            table=automaton.entries, lutaux=np.frombuffer(lutaux, np.uint8), seed=seed, wraps=space.wraps,
            layers=self.layers, records=self._records, memo={}, threads=threads,
        )  # fmt: skip
        self._begun = self._stale = self._saved = False
        self._stride = 1
        self._machine_code = machine_code

    def describe(self) -> str:
        layers = f"; layers {', '.join(self.layers)}" if self.layers else ""
        return f"evaluator {self._evaluator.name}{layers}"

    def begin(self, arrays: Arrays | None) -> None:
        if arrays is None:
            self._call("start")
        else:
            self._load(arrays)
        self._call("prepare", steps=0)
        self._begun, self._stale = True, self._layered

    def advance(self, count: int) -> None:
        end = self.generation + count
        while self.generation < end:
            with stopping(Stop.AFTERWARDS):
                self._advance_a_slice(end)

    def _advance_a_slice(self, end: int) -> None:
        """Whatever goes wrong, this leaves the world at the last whole generation.

        A backup for each generation would cost as much as a quick evaluator does. So one serves the whole slice, and
        the generations since are run again.
        """
        backup, deadline = None, working_clock() + SLICE_SECONDS
        try:
            while self.generation < end:
                if not backup and (self._automaton.noise or not self._is_atomic("step")):
                    began = working_clock()
                    backup = self._backup()
                    deadline += BACKUPS_A_SLICE * (working_clock() - began)
                self._step(end - self.generation, undoable=backup is not None)
                if working_clock() > deadline or is_held():
                    break
        except BaseException as error:
            last_whole = self.generation + (error.done if isinstance(error, FailedPartWay) else 0)
            if backup:
                self._go_back_to(backup)
            with suppress(CalabError):  # it stands at a whole generation all the same
                self.advance(last_whole - self.generation)
            raise

    def _step(self, most: int, undoable: bool) -> None:
        """One call of the evaluator: a generation or, if it loops by itself, a slice's worth."""
        loops = self._evaluator.wants("step", "steps") and not self._automaton.noise
        steps, began = min(self._stride, most), working_clock()
        if self._automaton.noise:
            seed = self._constants["seed"]
            self._cells[:] = reference.with_noise(self._automaton, self._shown(), seed, self.generation)
        with stopping(Stop.AFTERWARDS if not undoable else Stop.IF_INSISTED if loops else Stop.AT_ONCE):
            result = self._call("step", steps=steps)
        if loops and type(result) is int and 0 < result <= steps:
            steps = result
        else:
            self._take(result)
        self.generation += steps
        self._stale = self._layered
        if loops:
            self._stride = max(1, min(4 * self._stride, int(steps * SLICE_SECONDS / (working_clock() - began))))

    def _is_atomic(self, hook: str) -> bool:
        return hook not in self._evaluator.hooks or self._evaluator.is_atomic(hook, self._constants["memo"])

    def _backup(self) -> _Backup:
        """Unlike a snapshot, this needs no view of a layered world."""
        arrays = {name: array.copy() for name, array in self.arrays().items()}
        return _Backup(Snapshot(self._cells.copy(), arrays, self.generation), self._stale)

    def _go_back_to(self, backup: _Backup) -> None:
        self.restore(backup.snapshot)
        self._stale = backup.stale

    @contextmanager
    def _undone_on_failure(self, hook: str) -> Iterator[None]:
        backup = None if self._is_atomic(hook) else self._backup()
        try:
            yield
        except BaseException:
            if backup:
                self._go_back_to(backup)
            raise

    def read(self, window: Window, shrink: int = 1, merged: bool = False) -> Cells:
        return shrunk(self._shown()[window.slices], shrink, merged, self._background.at(self.generation)).copy()

    def bounds(self) -> Window | None:
        return bounds_of(self._shown(), self._background.at(self.generation))

    def write(self, x: int, y: int, cells: Cells) -> None:
        place = Window(x, y, cells.shape[1], cells.shape[0]).slices
        if not self._begun:
            self._cells[place] = cells
            return
        before = self._shown().copy()
        with self._undone_on_failure("change"):
            self._cells[place] = cells
            self._stale = self._layered
            self._call("change", before=before)

    def write_layer(self, name: str, x: int, y: int, values: NDArray[Any]) -> None:
        self.layers[name][Window.of(x, y, values).slices] = values
        self._stale = self._layered

    @property
    def records(self) -> Arrays:
        if not self._saved:
            self._call("save")
            self._saved = True
        return self._records

    def act(self, name: str, given: Mapping[str, Any]) -> Any:
        actions = [hook.removeprefix(ACTION) for hook in self._evaluator.hooks if hook.startswith(ACTION)]
        if name not in actions:
            raise CalabError(unknown("action", name, actions))
        with self._undone_on_failure(ACTION + name):
            result = self._call(ACTION + name, **given)
        self._stale = self._layered
        return result

    @property
    def planes_used(self) -> int:
        return planes_used(self._shown())

    def counts(self, alive: bytes) -> list[int]:
        cells = self._shown()
        living, used = np.frombuffer(cells.tobytes().translate(alive), np.uint8), planes_used(cells)
        planes = [cells & 1 << plane if used >> plane & 1 else 0 for plane in range(8)]
        return [int(np.count_nonzero(bits)) for bits in (living, *planes)]

    tally = tally_in_steps

    def metrics(self) -> dict[str, float]:
        measured = self._call("metrics") or {}
        return {str(name): np.asarray(value).item() for name, value in measured.items()}

    def is_dead(self) -> bool | None:
        return bool(self._call("dead")) if "dead" in self._evaluator.hooks else None

    def arrays(self) -> Arrays:
        return self.layers | {_RECORD + name: np.asarray(record) for name, record in self.records.items()}

    def snapshot(self) -> Snapshot:
        arrays = {name: array.copy() for name, array in self.arrays().items()}
        return Snapshot(self._shown().copy(), arrays, self.generation)

    def restore(self, snapshot: Snapshot) -> None:
        self._cells[:], self.generation, self._stale = snapshot.cells, snapshot.generation, False
        self._load(snapshot.arrays)
        self._begun = True

    def _load(self, arrays: Arrays) -> None:
        self._records.clear()
        self._constants["memo"].clear()
        for name, array in arrays.items():
            if name.startswith(_RECORD):
                self._records[name.removeprefix(_RECORD)] = array.copy()
            elif name in self.layers and array.shape == self._cells.shape:
                self.layers[name][:] = array
            else:
                raise CalabError(f"{self._evaluator.name} has no layer '{name}' of shape {array.shape}")
        self._call("load")

    def _shown(self) -> Cells:
        if self._stale:
            index = np.asarray(self._call("view"))
            if index.shape != self._cells.shape or not 0 <= index.min() <= index.max() < 65536:
                cause = f"a view gives each of the {self._cells.shape} cells an index from 0 to 65,535"
                raise CalabError(cause, *place_of(self._evaluator.hooks["view"]))
            self._automaton.entries.take(index.astype(np.uint16, copy=False), out=self._cells, mode="wrap")
            self._stale = False
        return self._cells

    def _take(self, result: Any) -> None:
        if result is not None:
            with in_file(*place_of(self._evaluator.written)):
                if np.shape(result) != self._cells.shape:
                    raise CalabError(f"the new cells must have shape {self._cells.shape}, not {np.shape(result)}")
                self._cells[:] = as_states(np.trunc(result) if np.asarray(result).dtype.kind == "f" else result)

    def _call(self, hook: str, **given: Any) -> Any:
        def value_of(name: str) -> Any:
            if name in given:
                return given[name]
            match name:
                case "cells":
                    return self._cells if hook in ("view", "change", "load") else self._shown()
                case "generation":
                    return self.generation
                case "rng":
                    return np.random.default_rng([self._constants["seed"], self.generation, *hook.encode()])
                case "steps" | "before":
                    return None
            if name not in self.layers and name not in self._constants:
                raise CalabError(f"the {hook} needs '{name}'")
            return self.layers[name] if name in self.layers else self._constants[name]

        self._saved &= hook in ("view", "metrics", "dead")
        with using(self._machine_code):
            return self._evaluator.call(hook, value_of, self._settings)
