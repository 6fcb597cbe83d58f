"""A formula as a graph, in which equal parts are one term. Each term knows its type, and the values it can have."""

from collections.abc import Hashable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

Kind = np.dtype[Any]
Bounds = tuple[Any, Any]
"""The least and the greatest value. A real with infinite bounds may also be NaN."""

TRUTH: Kind = np.dtype(bool)
WHOLES: tuple[Kind, ...] = (np.dtype(np.int16), np.dtype(np.int32), np.dtype(np.int64))
SINGLE: Kind = np.dtype(np.float32)
DOUBLE: Kind = np.dtype(np.float64)
UNBOUNDED: Bounds = (-inf, inf)


class Untraceable(Exception):
    """The function does something that vector code cannot."""


@dataclass(eq=False, slots=True)
class Term:
    operation: str
    kind: Kind
    operands: tuple["Term", ...]
    detail: Any
    """Whatever else tells it from others: a constant's bytes, or where a read looks."""
    low: Any
    high: Any

    @property
    def is_real(self) -> bool:
        return self.kind.kind == "f"

    @property
    def bounds(self) -> Bounds:
        return self.low, self.high


class Formula:
    def __init__(self, most_terms: int) -> None:
        self._most_terms = most_terms
        self._terms: dict[Hashable, Term] = {}

    def term(
        self, operation: str, kind: Kind, *operands: Term, detail: Hashable = None, bounds: Bounds | None = None
    ) -> Term:
        key = operation, kind, operands, detail
        if key not in self._terms:
            if len(self._terms) >= self._most_terms:
                raise Untraceable(
                    f"this function takes more than {self._most_terms:,} operations for a cell. A loop's length cannot"
                    " depend on the cell's reals. To add up a wide neighbourhood, use .weighted(kernel)."
                )
            self._terms[key] = Term(operation, kind, operands, detail, *_within(kind, bounds))
        return self._terms[key]

    def needed_for(self, results: list[Term]) -> list[Term]:
        """Those terms and all that they are made of, each after its operands."""
        needed = set(results)
        for term in reversed(self._terms.values()):
            if term in needed:
                needed.update(term.operands)
        return [term for term in self._terms.values() if term in needed]

    def constant(self, value: Any, kind: Kind, bounds: Bounds | None = None) -> Term:
        """A "literal" is part of the machine code. A real, or a whole number with wider `bounds`, is a "datum"."""
        with np.errstate(over="ignore"):
            typed = kind.type(value)
        operation = "datum" if kind.kind == "f" or bounds else "literal"
        exact = typed.item(), typed.item()
        return self.term(operation, kind, detail=typed.tobytes(), bounds=bounds or exact)

    def converted(self, term: Term, kind: Kind) -> Term:
        """A real is truncated to make a whole number, which must fit."""
        if term.kind == kind:
            return term
        if term.operation in ("literal", "datum"):
            value = np.frombuffer(term.detail, term.kind)[0]
            adjustable = term.operation == "datum" and not term.is_real and kind in WHOLES
            return self.constant(value, kind, term.bounds if adjustable else None)
        if term.bounds == UNBOUNDED:
            return self.term("convert", kind, term)
        with np.errstate(over="ignore"):
            low, high = (float(kind.type(end)) if kind.kind == "f" else int(end) for end in term.bounds)
        return self.term("convert", kind, term, bounds=(low, high))

    def narrowed(self, term: Term, bounds: Bounds) -> Term:
        """A whole number that is known to lie within these bounds, in every branch."""
        term.low, term.high = max(term.low, bounds[0]), min(term.high, bounds[1])
        return self.converted(term, whole_kind(term.bounds))


def range_of(kind: Kind) -> Bounds:
    if kind.kind == "f":
        return UNBOUNDED
    if kind == TRUTH:
        return 0, 1
    limits = np.iinfo(kind)
    return int(limits.min), int(limits.max)


def holds(outer: Bounds, inner: Bounds) -> bool:
    return bool(outer[0] <= inner[0] and inner[1] <= outer[1])


def whole_kind(*all_bounds: Bounds) -> Kind:
    """The narrowest that holds them all. Past 64 bits, whole numbers wrap round."""
    fitting = (kind for kind in WHOLES if all(holds(range_of(kind), bounds) for bounds in all_bounds))
    return next(fitting, WHOLES[-1])


def _within(kind: Kind, bounds: Bounds | None) -> Bounds:
    if bounds is None or not holds(range_of(kind), bounds) or inf in map(abs, bounds):
        return range_of(kind)
    return bounds
