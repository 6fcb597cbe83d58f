"""One way through a function's branches, and what may go wrong on it."""

import inspect
from collections.abc import Mapping
from typing import NamedTuple

from calab.evaluators.stencils.arithmetic import Arithmetic, Operand
from calab.evaluators.stencils.terms import Term, Untraceable

_MOST_CONDITIONS = 100_000


class Fault(NamedTuple):
    cause: str
    file: str | None
    line: int | None


class Path:
    """Conditions are as `given`, and any other is taken to be true."""

    def __init__(self, formula: Arithmetic, given: Mapping[Term, bool], file: str | None, strict: bool) -> None:
        self.formula = formula
        self.strict = strict
        """Whether every digit and every error must be that of plain Python."""
        self.decided = dict(given)
        """Those given, and then the others in the order in which they were asked."""
        self.checks: list[tuple[Term, Fault]] = []
        self._file = file
        self._asked = 0

    def decide(self, operand: Operand) -> bool:
        self._asked += 1
        if self._asked > _MOST_CONDITIONS:
            raise Untraceable("this loop never ends. Its length cannot depend on a cell's reals.")
        condition = self.formula.truth(operand)
        if condition.operation == "literal":
            return bool(condition.high)
        return self.decided.setdefault(condition, True)

    def approximate(self, what: str) -> None:
        """Notes that the last digits of what follows may differ from Python's."""
        if self.strict:
            raise Untraceable(f"{what} would not be exact")

    def fail_if(self, condition: Term, cause: str) -> None:
        """The run is to stop where the condition holds. The user's present line gets the blame."""
        if condition.high:
            frame = inspect.currentframe()
            while frame and frame.f_code.co_filename != self._file:
                frame = frame.f_back
            self.checks.append((condition, Fault(cause, self._file, frame.f_lineno if frame else None)))
