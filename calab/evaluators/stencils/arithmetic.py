"""Python's operators on terms: the type and the bounds of each result.

A whole number gets the fewest bits that are sure to hold it, so that a vector has more of them, and yet none overflows.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from calab.evaluators.stencils.terms import (
    TRUTH,
    UNBOUNDED,
    WHOLES,
    Bounds,
    Formula,
    Kind,
    Term,
    Untraceable,
    holds,
    range_of,
    whole_kind,
)

Operand = Term | bool | int | float
_MONOTONIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}


class Adjustable(int):
    """A whole number that a slider may change, and so must not become part of the machine code."""

    @property
    def bounds(self) -> Bounds:
        """Wide ones, for nothing to be concluded from its present value."""
        return next((each for each in [(-4096, 4096), range_of(WHOLES[1])] if holds(each, (self, self))), UNBOUNDED)


def _passing_it_on(name: str) -> Callable[..., Any]:
    def method(self: int, *others: object) -> Any:
        result = getattr(int, name)(self, *others)
        return Adjustable(result) if type(result) is int else result

    return method


for _name in ("add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"):
    setattr(Adjustable, f"__{_name}__", _passing_it_on(f"__{_name}__"))
    setattr(Adjustable, f"__r{_name}__", _passing_it_on(f"__r{_name}__"))
for _name in ("neg", "abs", "invert"):
    setattr(Adjustable, f"__{_name}__", _passing_it_on(f"__{_name}__"))


class Arithmetic(Formula):
    def __init__(self, real: Kind, most_terms: int) -> None:
        super().__init__(most_terms)
        self.real = real
        """The type of a real that comes of whole numbers and constants alone."""

    def of(self, operand: Operand) -> Term:
        if isinstance(operand, Term):
            return operand
        if isinstance(operand, bool):
            return self.constant(operand, TRUTH)
        if isinstance(operand, float):
            return self.constant(operand, self.real)
        if not holds(range_of(WHOLES[-1]), (operand, operand)):
            raise Untraceable(f"{operand} needs more than 64 bits")
        if isinstance(operand, Adjustable):
            return self.constant(operand, whole_kind(operand.bounds), operand.bounds)
        return self.constant(operand, whole_kind((operand, operand)))

    def reals(self, *operands: Operand) -> list[Term]:
        """In the finest type among those that are real terms."""
        kinds = [each.kind for each in operands if isinstance(each, Term) and each.is_real]
        kind = max(kinds, default=self.real)
        return [self.typed(each, kind) for each in operands]

    def typed(self, operand: Operand, kind: Kind) -> Term:
        return self.converted(operand, kind) if isinstance(operand, Term) else self.constant(operand, kind)

    def alike(self, *operands: Operand) -> list[Term]:
        """All in one type."""
        if any(map(is_real, operands)):
            return self.reals(*operands)
        terms = [self.of(each) for each in operands]
        kind = max((term.kind for term in terms), key=lambda kind: kind.itemsize)
        return [self.converted(term, kind) for term in terms]

    def _whole(self, operation: str, left: Term, right: Term, bounds: Bounds) -> Term:
        kind = whole_kind(left.bounds, right.bounds, bounds)
        result = self.term(operation, kind, self.converted(left, kind), self.converted(right, kind), bounds=bounds)
        return self.converted(result, whole_kind(result.bounds))

    def combined(self, operation: str, left: Operand, right: Operand) -> Term:
        """For "add", "sub" and "mul"."""
        if operation == "add" and type(left) is int and left == 0 and is_real(right):  # as `sum` begins
            return self.of(right)
        work = _MONOTONIC[operation]
        if not (is_real(left) or is_real(right)):
            left, right = self.of(left), self.of(right)
            return self._whole(operation, left, right, _corners(work, left, right))
        left, right = self.reals(left, right)
        bounds = None
        if UNBOUNDED not in (left.bounds, right.bounds):
            rounded = left.kind.type
            with np.errstate(all="ignore"):
                bounds = _corners(lambda one, other: float(work(rounded(one), rounded(other))), left, right)
        return self.term(operation, left.kind, left, right, bounds=bounds)

    def divided(self, left: Operand, right: Operand) -> Term:
        left, right = self.reals(left, right)
        return self.term("divide", left.kind, left, right)

    def quotient(self, left: Term, right: Term) -> Term:
        """Of whole numbers, rounded down. The divisor is not 0."""
        most = _magnitude(left)
        bounds = _corners(operator.floordiv, left, right) if right.low > 0 else (-most, most)
        if right.operation == "literal" and right.low > 0 and left.low >= 0:
            return self._whole("unsigned quotient", left, right, bounds)
        for kind in map(np.dtype, ("float32", "float64")):  # processors have no division for vectors of whole numbers
            if max(most, _magnitude(right)) < 2 ** np.finfo(kind).nmant:
                ratio = self.divided(self.converted(left, kind), self.converted(right, kind))
                return self.narrowed(self.converted(self.function("floor", ratio), whole_kind(bounds)), bounds)
        return self._whole("quotient", left, right, bounds)

    def bitwise(self, operation: str, left: Term, right: Term) -> Term:
        """For "and", "or" and "xor"."""
        if left.kind == right.kind == TRUTH:
            return self.term(operation, TRUTH, left, right)
        natural = [term.high for term in (left, right) if term.low >= 0]
        if operation == "and" and natural:
            return self._whole(operation, left, right, (0, min(natural)))
        limit = 1 << max(int(end).bit_length() for end in left.bounds + right.bounds)
        return self._whole(operation, left, right, (0 if len(natural) == 2 else -limit, limit - 1))

    def shifted(self, operation: str, value: Term, count: Term) -> Term:
        """For "shift left" and "shift right", by 0 to 63 places."""
        bounds = _corners(operator.lshift if operation == "shift left" else operator.rshift, value, count)
        more_bits_than_the_count = 0, (1 << count.high) - 1
        kind = whole_kind(value.bounds, bounds, more_bits_than_the_count)
        result = self.term(operation, kind, self.converted(value, kind), self.converted(count, kind), bounds=bounds)
        return self.converted(result, whole_kind(result.bounds))

    def function(self, name: str, operand: Operand) -> Term:
        """Of a real: one of those in `formula_code.py`."""
        [term] = self.reals(operand)
        return self.term(name, term.kind, term)

    def compared(self, sign: str, left: Operand, right: Operand) -> Term:
        """For <, <=, == and !=."""
        left, right = self.alike(left, right)
        if left.kind == TRUTH:
            left, right = self.converted(left, WHOLES[0]), self.converted(right, WHOLES[0])
        known = None if left.is_real else _foregone(sign, left, right)
        return self.term(sign, TRUTH, left, right) if known is None else self.constant(known, TRUTH)

    def truth(self, operand: Operand) -> Term:
        term = self.of(operand)
        return term if term.kind == TRUTH else self.compared("!=", term, 0)

    def chosen(self, condition: Term, yes: Operand, no: Operand) -> Term:
        yes, no = self.alike(yes, no)
        if yes is no or condition.operation == "literal":
            return yes if condition.high else no
        bounds = min(yes.low, no.low), max(yes.high, no.high)
        return self.term("choose", yes.kind, condition, yes, no, bounds=bounds)

    def extreme(self, pick: Callable[[Any, Any], Any], first: Operand, second: Operand) -> Term:
        """Python's `min` or `max`."""
        first, second = self.alike(first, second)
        beats = self.compared("<", second, first) if pick is min else self.compared("<", first, second)
        result = self.chosen(beats, second, first)
        if result.kind in WHOLES:
            return self.narrowed(result, (pick(first.low, second.low), pick(first.high, second.high)))
        return result


def is_real(operand: Operand) -> bool:
    return operand.is_real if isinstance(operand, Term) else isinstance(operand, float)


def _corners(work: Callable[[Any, Any], Any], left: Term, right: Term) -> Bounds:
    results = [work(one, other) for one, other in product(left.bounds, right.bounds)]
    return min(results), max(results)


def _magnitude(term: Term) -> int:
    return int(max(map(abs, term.bounds)))


def _foregone(sign: str, left: Term, right: Term) -> bool | None:
    """What the bounds alone say of a comparison."""
    if sign in ("==", "!="):
        if left.high < right.low or right.high < left.low:
            return sign == "!="
        return sign == "==" if left.low == left.high == right.low == right.high else None
    compare = operator.lt if sign == "<" else operator.le
    if compare(left.high, right.low):
        return True
    return None if compare(left.low, right.high) else False
