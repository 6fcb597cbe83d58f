"""What a traced function computes with: a value that each cell has its own of."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from calab.evaluators.stencils import elementary
from calab.evaluators.stencils.arithmetic import Operand, is_real
from calab.evaluators.stencils.paths import Path
from calab.evaluators.stencils.terms import (
    DOUBLE,
    TRUTH,
    UNBOUNDED,
    WHOLES,
    Term,
    Untraceable,
    holds,
    range_of,
    whole_kind,
)

MOST_INDICES = 256
_LARGEST_WHOLE = 2.0**62
_OVERFLOW = "OverflowError: a whole number needs more than 64 bits"


def operand_of(value: object) -> Operand:
    if isinstance(value, Number):
        return value.term
    if isinstance(value, int | float) and not isinstance(value, np.generic):
        return value
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        return operand_of(value.item())
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise Untraceable(f"a number is needed here, not {value!r:.60}")


def _operator(work: Callable[[Path, Operand, Operand], Term], reflected: bool = False) -> Callable[..., Any]:
    def method(self: "Number", other: object) -> Any:
        if isinstance(other, np.ndarray) and other.ndim:
            return np.frompyfunc(lambda each: method(self, each), 1, 1)(other)
        left, right = (operand_of(other), self.term) if reflected else (self.term, operand_of(other))
        return Number(self.path, work(self.path, left, right))

    return method


def _both_ways(work: Callable[[Path, Operand, Operand], Term]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _operator(work), _operator(work, reflected=True)


def _wholes(path: Path, *operands: Operand) -> list[Term]:
    if any(map(is_real, operands)):
        raise Untraceable("the operators & | ^ ~ << >> need whole numbers. Put each comparison in brackets.")
    return [path.formula.of(each) for each in operands]


def _divide(path: Path, left: Operand, right: Operand) -> Term:
    if path.strict:
        path.fail_if(path.formula.compared("==", right, 0), "ZeroDivisionError: division by zero")
    return path.formula.divided(left, right)


def _quotient(path: Path, left: Operand, right: Operand) -> Term:
    formula = path.formula
    if is_real(left) or is_real(right):
        path.approximate("division of reals with a remainder")
        return formula.function("floor", formula.divided(left, right))
    is_zero = formula.compared("==", right, 0)
    path.fail_if(is_zero, "ZeroDivisionError: a whole number was divided by zero")
    return formula.quotient(formula.of(left), formula.chosen(is_zero, 1, right))


def _remainder(path: Path, left: Operand, right: Operand) -> Term:
    formula = path.formula
    rest = formula.combined("sub", left, formula.combined("mul", _quotient(path, left, right), right))
    if rest.is_real:
        return rest
    divisor = formula.of(right)
    if divisor.low <= 0 <= divisor.high:  # where it is 0 the run stops, but the bounds must hold there too
        rest = formula.chosen(formula.truth(divisor), rest, 0)
    return formula.narrowed(rest, (min(0, divisor.low + 1), max(0, divisor.high - 1)))


def _shift(operation: str) -> Callable[[Path, Operand, Operand], Term]:
    def work(path: Path, left: Operand, right: Operand) -> Term:
        formula = path.formula
        value, count = _wholes(path, left, right)
        path.fail_if(formula.compared("<", count, 0), "ValueError: negative shift count")
        if operation == "shift left":
            path.fail_if(formula.compared("<", 63, count), "OverflowError: a shift by more than 63 places")
        count = formula.extreme(min, formula.extreme(max, count, 0), 63)
        result = formula.shifted(operation, value, count)
        if operation == "shift left" and _may_have_wrapped(path, result):
            lost = formula.compared("!=", formula.shifted("shift right", result, count), value)
            path.fail_if(lost, _OVERFLOW)
        return result

    return work


def _combining(operation: str) -> Callable[[Path, Operand, Operand], Term]:
    def work(path: Path, left: Operand, right: Operand) -> Term:
        result = path.formula.combined(operation, left, right)
        if _may_have_wrapped(path, result):
            _check_size(path, path.formula.combined(operation, path.formula.typed(left, DOUBLE), right))
        return result

    return work


def _may_have_wrapped(path: Path, result: Term) -> bool:
    """A per-cell function's whole numbers wrap round, as in numba."""
    return not path.strict and result.bounds == range_of(WHOLES[-1])


def _check_size(path: Path, estimate: Term) -> None:
    too_large = path.formula.compared("<=", 2.0**63, path.formula.function("fabs", estimate))
    path.fail_if(too_large, _OVERFLOW)


def _bitwise(operation: str) -> Callable[[Path, Operand, Operand], Term]:
    return lambda path, left, right: path.formula.bitwise(operation, *_wholes(path, left, right))


def _comparing(sign: str) -> Callable[[Path, Operand, Operand], Term]:
    return lambda path, left, right: path.formula.compared(sign, left, right)


def _boxed(value: object) -> NDArray[Any]:
    if not isinstance(value, Number):
        return np.asarray(value, object)
    box = np.empty((), object)
    box[()] = value
    return box


class Number:
    """A truth, a whole number or a real."""

    def __init__(self, path: Path, term: Term) -> None:
        self.path = path
        self.term = term

    __add__, __radd__ = _both_ways(_combining("add"))
    __sub__, __rsub__ = _both_ways(_combining("sub"))
    __mul__, __rmul__ = _both_ways(_combining("mul"))
    __truediv__, __rtruediv__ = _both_ways(_divide)
    __floordiv__, __rfloordiv__ = _both_ways(_quotient)
    __mod__, __rmod__ = _both_ways(_remainder)
    __and__, __rand__ = _both_ways(_bitwise("and"))
    __or__, __ror__ = _both_ways(_bitwise("or"))
    __xor__, __rxor__ = _both_ways(_bitwise("xor"))
    __lshift__, __rlshift__ = _both_ways(_shift("shift left"))
    __rshift__, __rrshift__ = _both_ways(_shift("shift right"))
    __lt__, __gt__ = _both_ways(_comparing("<"))
    __le__, __ge__ = _both_ways(_comparing("<="))
    __eq__ = _operator(_comparing("=="))
    __ne__ = _operator(_comparing("!="))

    def __hash__(self) -> NoReturn:
        raise Untraceable("a cell's value cannot be looked up in a dict or a set. Use a tuple or a list.")

    def __repr__(self) -> str:
        return "<a value of each cell>"

    def __divmod__(self, other: object) -> tuple["Number", "Number"]:
        return self // other, self % other

    def __pos__(self) -> "Number":
        return self

    def __neg__(self) -> "Number":
        return self.function("negate") if self.term.is_real else 0 - self

    def __invert__(self) -> "Number":
        """Of a truth this is its opposite, as in NumPy."""
        inverse: Number = self ^ (True if self.term.kind == TRUTH else -1)
        return inverse

    def __abs__(self) -> "Number":
        if self.term.is_real:
            return self.function("fabs")
        return self.extreme(max, -self)

    def __pow__(self, exponent: object) -> Any:
        return elementary.power(self, exponent if isinstance(exponent, Number) else operand_of(exponent))

    def __rpow__(self, base: object) -> Any:
        return elementary.power(self.beside(base), self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> Any:
        """Such as `np.exp(self)`, and operators with one of NumPy's numbers on the left."""
        if method != "__call__" or options or ufunc.__name__ not in elementary.UFUNCS:
            raise Untraceable(f"np.{ufunc.__name__} cannot take a value that differs between cells")
        work = np.frompyfunc(lambda *each: elementary.UFUNCS[ufunc.__name__](*map(self.beside, each)), len(inputs), 1)
        with np.errstate(all="ignore"):  # it would report the infinities among the bounds
            return work(*(_boxed(each) for each in inputs))

    def __array_function__(self, function: Callable[..., Any], types: object, inputs: Any, options: object) -> Any:
        if options or function not in (np.where, np.clip) or len(inputs) != 3:
            raise Untraceable(f"np.{function.__name__} cannot take a value that differs between cells")
        first, *others = inputs
        return self.beside(first).choose(*others) if function is np.where else self.beside(first).clip(*others)

    def extreme(self, pick: Callable[[Any, Any], Any], other: object) -> "Number":
        """`min(self, other)` or `max(self, other)`, with no branch."""
        return self._with(self.path.formula.extreme(pick, self.term, operand_of(other)))

    def clip(self, least: object, most: object) -> "Number":
        return self.extreme(max, least).extreme(min, most)

    # Branches

    def __bool__(self) -> bool:
        return self.path.decide(self.term)

    def __index__(self) -> int:
        """Branches on every value that it can have."""
        low, high = self.term.bounds
        if self.term.is_real or high - low >= MOST_INDICES:
            raise Untraceable(
                f"an index or a count that differs between cells must be a whole number with at most {MOST_INDICES}"
                " values. Bound it, as in min(max(int(value), 0), 9)."
            )
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if self <= middle else (middle + 1, high)
        return int(low)

    def __float__(self) -> NoReturn:
        raise Untraceable(
            "this function cannot take a value that differs between cells. If it is one of `math`'s, in a method or"
            " after an import within a function, use NumPy's, such as np.exp."
        )

    def __array__(self, *arguments: object, **options: object) -> NoReturn:
        raise Untraceable(
            "here a layer is one cell's value, so it is no array. Look at its neighbours with layer(dx, dy) or"
            " layer.weighted(kernel), or write a @per_grid function."
        )

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"a value that has been worked out has no '{name}'. Only a layer has neighbours: work it out for each of"
            " those, or put it in a layer and look at that in a further stencil, with @mine.then."
        )

    def __format__(self, form: str) -> str:
        """For the message of an exception, which is made before any cell has a value."""
        return "?"

    def choose(self, yes: object, no: object) -> "Number":
        """`yes if self else no`, with no branch."""
        formula = self.path.formula
        return self._with(formula.chosen(formula.truth(self.term), operand_of(yes), operand_of(no)))

    # Rounding

    def __trunc__(self) -> "Number":
        formula, term = self.path.formula, self.term
        if not term.is_real:
            return self._with(formula.converted(term, whole_kind(term.bounds)))
        if term.bounds == UNBOUNDED or not holds((-_LARGEST_WHOLE, _LARGEST_WHOLE), term.bounds):
            fits = abs(self) < _LARGEST_WHOLE
            self.path.fail_if((~fits).term, "OverflowError: an infinite or undefined real cannot be a whole number")
            return self._with(formula.converted(fits.choose(self, 0).term, WHOLES[-1]))
        return self._with(formula.converted(term, whole_kind(term.bounds)))

    def __floor__(self) -> "Number":
        return (self.function("floor") if self.term.is_real else self).__trunc__()

    def __ceil__(self) -> "Number":
        return -(-self).__floor__()

    def __round__(self, digits: int | None = None) -> "Number":
        if digits is None:
            return (self.function("rint") if self.term.is_real else self).__trunc__()
        self.path.approximate("rounding to digits")
        rounded: Number = (self * 10.0**digits).function("rint") / 10.0**digits
        return rounded

    def real(self) -> "Number":
        return self._with(self.path.formula.reals(self.term)[0])

    def function(self, name: str) -> "Number":
        return self._with(self.path.formula.function(name, self.term))

    def beside(self, value: object) -> "Number":
        """Any value as a Number. A plain real gets the precision of this one."""
        if isinstance(value, Number):
            return value
        formula, operand = self.path.formula, operand_of(value)
        return self._with(formula.reals(operand, self.term)[0] if is_real(operand) else formula.of(operand))

    def _with(self, term: Term) -> "Number":
        return Number(self.path, term)
