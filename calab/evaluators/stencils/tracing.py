"""From a function to one term for each array that it changes: every branch is followed, and the ends are joined."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from calab import blame
from calab.errors import CalabError
from calab.evaluators.base import Function
from calab.evaluators.stencils.arithmetic import Arithmetic, Operand
from calab.evaluators.stencils.numbers import Number, operand_of
from calab.evaluators.stencils.paths import Fault, Path
from calab.evaluators.stencils.readings import Place, Slots, read
from calab.evaluators.stencils.terms import TRUTH, WHOLES, Kind, Term, Untraceable, range_of, whole_kind

_MISTAKES = (Untraceable, NameError, TypeError, AttributeError, RecursionError, OSError)
"""These are wrong for any cell. Another exception is wrong only if a cell ever takes its branch."""


class Limits(NamedTuple):
    paths: int
    terms: int


class Result(NamedTuple):
    name: str
    value: object


Run = Callable[[Path], Mapping[int, Result]]
"""Calls the function, and says what it gives each slot."""


class Outcome(NamedTuple):
    values: dict[int, Term] | None
    """By slot. None where an exception was raised."""
    fault: Term
    """A number in `Trace.faults`, or 0."""


class Trace:
    def __init__(self, function: Function, run: Run, slots: Slots, real: Kind, limits: Limits, strict: bool) -> None:
        self.formula = Arithmetic(real, limits.terms)
        self.slots = slots
        self.faults: dict[Fault, int] = {}
        self._function = function
        self._run = run
        self._limits = limits
        self._strict = strict
        self._paths = 0
        self._names: dict[int, str] = {}
        outcome = self._outcome({})
        if outcome.values is None:
            raise CalabError(*next(iter(self.faults)))
        path = self._path({})
        self.values = {slot: self._fitted(path, slot, term) for slot, term in sorted(outcome.values.items())}
        later = self._first_fault(path, self.formula.of(0))
        self.fault = self.formula.chosen(self.formula.truth(outcome.fault), outcome.fault, later)

    def _path(self, given: Mapping[Term, bool]) -> Path:
        return Path(self.formula, given, blame.place_of(self._function)[0], self._strict)

    def _outcome(self, given: Mapping[Term, bool]) -> Outcome:
        """For all cells of which the given conditions hold."""
        path = self._path(given)
        outcome = self._follow(path)
        decided = list(path.decided.items())
        for asked in reversed(range(len(given), len(decided))):
            condition = decided[asked][0]
            otherwise = self._outcome(dict(decided[:asked]) | {condition: False})
            outcome = self._joined(path, condition, outcome, otherwise)
        return outcome

    def _follow(self, path: Path) -> Outcome:
        self._paths += 1
        values = None
        try:
            self._check_limits()
            values = {slot: self._typed(path, slot, result) for slot, result in self._run(path).items()}
            raised = 0
        except Exception as error:
            placed = blame.placed(error, self._function)
            if isinstance(error, _MISTAKES) or (self._strict and not isinstance(error, CalabError)):
                cause = str(error) if isinstance(error, Untraceable) else placed.cause
                raise CalabError(cause, placed.file, placed.line) from error
            raised = self._number(Fault(placed.cause, str(placed.file), placed.line))
        return Outcome(values, self._first_fault(path, raised))

    def _check_limits(self) -> None:
        if self._paths > self._limits.paths:
            raise Untraceable(
                f"there are more than {self._limits.paths:,} ways through this function's branches. Take some out:"
                " add conditions up (count += value > 0), or use min, max and np.where(condition, yes, no)."
                " An index is a branch for each value that it might have, so bound it, as in cells % 3."
            )

    def _joined(self, path: Path, condition: Term, yes: Outcome, no: Outcome) -> Outcome:
        fault = self.formula.chosen(condition, yes.fault, no.fault)
        if yes.values is None or no.values is None:
            return Outcome(no.values if yes.values is None else yes.values, fault)
        values = {}
        for slot in sorted(yes.values.keys() | no.values.keys()):
            unchanged = read(path, self.slots, Place(slot, 0, 0))
            values[slot] = self.formula.chosen(
                condition, yes.values.get(slot, unchanged), no.values.get(slot, unchanged)
            )
        return Outcome(values, fault)

    def _typed(self, path: Path, slot: int, result: Result) -> Term:
        """A real for an array of reals, and so on. Whether a whole number fits is asked once, of all branches."""
        self._names[slot] = result.name
        stored = self.slots.arrays[slot].dtype
        value = operand_of(result.value)
        if stored == TRUTH:
            return self.formula.truth(value)
        if stored.kind == "f":
            return self.formula.typed(value, stored)
        term = self.formula.typed(value, np.dtype(float)) if isinstance(value, float) else self.formula.of(value)
        if not term.is_real:
            return term
        least, most = range_of(stored)
        real = Number(path, term)
        fits = (real > least - 1) & (real < most + 1)
        path.checks.append(((~fits).term, self._misfit(slot)))
        kind = max(whole_kind((least, most)), WHOLES[1])
        return self.formula.narrowed(self.formula.converted(fits.choose(real, 0).term, kind), (least, most))

    def _fitted(self, path: Path, slot: int, term: Term) -> Term:
        if self.slots.arrays[slot].dtype.kind in "ui":
            least, most = range_of(self.slots.arrays[slot].dtype)
            for beyond in (self.formula.compared("<", term, least), self.formula.compared("<", most, term)):
                if beyond.high:
                    path.checks.append((beyond, self._misfit(slot)))
        return term

    def _misfit(self, slot: int) -> Fault:
        least, most = range_of(self.slots.arrays[slot].dtype)
        cause = f"the new value of {self._names[slot]} is not a number from {least:,} to {most:,}"
        return Fault(cause, *blame.place_of(self._function))

    def _first_fault(self, path: Path, otherwise: Operand) -> Term:
        fault = self.formula.of(otherwise)
        for condition, what in reversed(path.checks):
            fault = self.formula.chosen(condition, self._number(what), fault)
        return fault

    def _number(self, fault: Fault) -> int:
        return self.faults.setdefault(fault, len(self.faults) + 1)
