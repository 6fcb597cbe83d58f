"""Exponentials, logarithms and angles, out of plain arithmetic.

The system's own take one number at a time, and differ between systems. These are Taylor series on a reduced range,
good to a few units in the last place. They are traced like any function of a user's.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

Number = Any
"""That of `numbers.py`, which imports this."""

_PI = Fraction("3.141592653589793238462643383279502884197")
_LOG_2 = Fraction("0.693147180559945309417232121458176568076")


def exp(x: Number) -> Number:
    x = _real(x)
    limit = np.finfo(x.term.kind).maxexp
    x = x.clip((1 - limit) * math.log(2), limit * math.log(2))
    doublings = (x * (1 / math.log(2))).function("rint")
    return (1 + _small_expm1(_less_multiple(x, doublings, _LOG_2))) * doublings.function("power of two")


def log(x: Number) -> Number:
    x = _real(x)
    mantissa = x.function("mantissa")
    large = mantissa > math.sqrt(2)
    mantissa = large.choose(mantissa * 0.5, mantissa)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = _polynomial(ratio * ratio, [2 / (2 * k + 1) for k in range(_terms(x, 5, 11))])
    finite = (x.function("exponent") + large) * math.log(2) + ratio * series
    return (x > 0).choose((x < math.inf).choose(finite, x), (x == 0).choose(x.beside(-math.inf), math.nan))


def sin(x: Number) -> Number:
    x = _real(x)
    half_turns = (x * (1 / math.pi)).function("rint")
    return _negated_if_odd(_small_sin(_less_multiple(x, half_turns, _PI)), half_turns)


def cos(x: Number) -> Number:
    x = _real(x)
    half_turns = (x * (1 / math.pi) + 0.5).function("rint")
    return _negated_if_odd(_small_sin(_less_multiple(x, half_turns - 0.5, _PI)), half_turns)


def tanh(x: Number) -> Number:
    x = _real(x)
    twice = -2 * abs(x)
    less_one = (twice > -0.34).choose(_small_expm1(twice), exp(twice) - 1)
    size = -less_one / (2 + less_one)
    return (x < 0).choose(-size, size)


def atan2(y: Number, x: Number) -> Number:
    y, x = _real(y), _real(x)
    steep = abs(y) > abs(x)
    short, long = steep.choose(abs(x), abs(y)), steep.choose(abs(y), abs(x))
    slope = (long == 0).choose(short, short / long)
    for _ in range(2):  # each halves the angle
        slope = slope / (1 + (1 + slope * slope).function("sqrt"))
    angle = 4 * slope * _polynomial(slope * slope, [(-1) ** k / (2 * k + 1) for k in range(_terms(slope, 6, 12))])
    angle = steep.choose(math.pi / 2 - angle, angle)
    angle = (x < 0).choose(math.pi - angle, angle)
    return (y < 0).choose(-angle, angle)


def sqrt(x: Number) -> Number:
    return x.function("sqrt")


def power(base: Number, exponent: Any) -> Number:
    """The exponent may be a plain number."""
    is_plain = isinstance(exponent, int | float)
    if not base.term.is_real and not base.beside(exponent).term.is_real and exponent >= 0:
        return _whole_power(base, operator.index(exponent))
    if not (is_plain and exponent == 2):
        base.path.approximate("a power")
    if type(exponent) is int or (is_plain and exponent == 2):  # any other may be a slider's
        whole = _whole_power(base.real(), abs(int(exponent)))
        return whole if exponent >= 0 else 1 / whole
    exponent = base.beside(exponent).real()
    size = (exponent == 0).choose(1, exp(exponent * log(abs(base))))
    if_negative = (exponent.function("floor") == exponent).choose(_negated_if_odd(size, exponent), math.nan)
    return (base < 0).choose(if_negative, size)


def _whole_power(base: Number, count: int) -> Number:
    if count < 2:
        return base if count else base.beside(1)
    half = _whole_power(base, count // 2)
    return half * half * base if count % 2 else half * half


def _real(x: Number) -> Number:
    x.path.approximate("this function")
    return x.real()


def _terms(x: Number, single: int, double: int) -> int:
    return single if x.term.kind.itemsize == 4 else double


def _polynomial(x: Number, coefficients: Sequence[float]) -> Number:
    """Lowest power first."""
    total: Number = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total


def _small_expm1(x: Number) -> Number:
    return x * _polynomial(x, [1 / math.factorial(k + 1) for k in range(_terms(x, 7, 13))])


def _small_sin(x: Number) -> Number:
    return x * _polynomial(x * x, [(-1) ** k / math.factorial(2 * k + 1) for k in range(_terms(x, 7, 11))])


def _less_multiple(x: Number, count: Number, unit: Fraction) -> Number:
    """x − count × unit. The unit is taken in pieces so short that their multiples are exact (Cody and Waite)."""
    bits = int(np.finfo(x.term.kind).nmant) // 2
    for scale in (2 ** (bits - 2), 2 ** (2 * bits - 2)):
        piece = Fraction(round(unit * scale), scale)
        x = x - count * float(piece)
        unit -= piece
    return x - count * float(unit)


def _negated_if_odd(value: Number, count: Number) -> Number:
    half = count * 0.5
    return (half.function("floor") == half).choose(value, -value)


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "exp": exp,
    "log": lambda x, base=None: log(x) if base is None else log(x) / log(base),
    "log2": lambda x: log(x) / math.log(2),
    "log10": lambda x: log(x) / math.log(10),
    "sqrt": sqrt,
    "hypot": lambda x, y: sqrt(_real(x) * x + _real(y) * y),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "tanh": tanh,
    "atan": lambda x: atan2(x, x.beside(1.0)),
    "atan2": atan2,
    "fabs": lambda x: abs(x.real()),
    "pow": lambda x, y: power(_real(x), y),
    "isnan": lambda x: x != x,
    "isfinite": lambda x: abs(x) < math.inf,
}
"""By their names in `math`. All their arguments are Numbers."""

UFUNCS: dict[str, Callable[..., Number]] = FUNCTIONS | {
    "arctan": FUNCTIONS["atan"],
    "arctan2": atan2,
    "absolute": abs,
    "square": lambda x: x * x,
    "sign": lambda x: (x > 0) - (x < 0),
    "floor": lambda x: x.function("floor"),
    "ceil": lambda x: -(-x).function("floor"),
    "rint": lambda x: x.function("rint"),
    "minimum": lambda x, y: x.extreme(min, y),
    "maximum": lambda x, y: x.extreme(max, y),
    "power": power,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
}
"""By their names in NumPy."""
