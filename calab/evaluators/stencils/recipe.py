"""A trace as plain data. Equal recipes share their machine code, whatever the data that go with them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.evaluators.stencils.readings import Place
from calab.evaluators.stencils.terms import Kind, Term
from calab.evaluators.stencils.tracing import Trace


class Instruction(NamedTuple):
    operation: str
    kind: Kind
    operands: tuple[int, ...]
    """The numbers of earlier instructions."""
    detail: Any
    """For a datum, its place among the data."""


class Recipe(NamedTuple):
    instructions: tuple[Instruction, ...]
    stored: tuple[Kind, ...]
    """The type of each slot."""
    results: tuple[tuple[int, int], ...]
    """Each slot that it writes, with the instruction that gives the value."""
    fault: int | None
    substeps: int

    @property
    def places(self) -> list[Place]:
        return [each.detail for each in self.instructions if each.operation == "read"]

    @property
    def rows_read(self) -> list[tuple[int, int]]:
        """Each as a slot, and how far south it lies."""
        return sorted({(place.slot, place.dy) for place in self.places})

    @property
    def slots_read(self) -> list[int]:
        return sorted({place.slot for place in self.places})

    @property
    def slots_written(self) -> list[int]:
        return [slot for slot, _ in self.results]

    @property
    def reach(self) -> tuple[int, int]:
        """Across and down."""
        places = self.places or [Place(0, 0, 0)]
        return max(abs(place.dx) for place in places), max(abs(place.dy) for place in places)


def recipe_of(trace: Trace, substeps: int) -> tuple[Recipe, NDArray[np.uint64]]:
    """With its data. Each use of a datum has its own place, so it matters not that two happen to be equal."""
    instructions: list[Instruction] = []
    data = bytearray()
    numbers: dict[Term, int] = {}

    def number_of(term: Term) -> int:
        if term.operation == "datum":
            instructions.append(Instruction("datum", term.kind, (), len(data) // 8))
            data.extend(term.detail.ljust(8, b"\0"))
            return len(instructions) - 1
        return numbers[term]

    for term in trace.formula.needed_for([*trace.values.values(), trace.fault]):
        if term.operation != "datum":
            instructions.append(
                Instruction(term.operation, term.kind, tuple(map(number_of, term.operands)), term.detail)
            )
            numbers[term] = len(instructions) - 1
    results = tuple((slot, number_of(term)) for slot, term in trace.values.items())
    fault = numbers[trace.fault] if trace.fault.high else None
    stored = tuple(array.dtype for array in trace.slots.arrays)
    return Recipe(tuple(instructions), stored, results, fault, substeps), np.frombuffer(bytes(data), np.uint64)
