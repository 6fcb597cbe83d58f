"""What a table rule gets as `chance`: an object that stands for all the numbers of an interval at once.

A comparison that the interval does not settle cuts it in two. The call goes on with the lower part, and the function
is called again for the upper one. So each call follows one branch, and the interval's length is its probability:

    if chance < 0.1: return 2            0 ──── 0.1 ──────── 0.4 ───────────────── 1
    return chance < 0.4                   call 1     call 2           call 3

With several chances, which are independent, the intervals are the sides of a box, and the probability is its volume.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from inspect import Parameter
from math import isfinite, isnan, prod
from typing import Any, NoReturn

from calab.engine.lotteries import MOST_OUTCOMES
from calab.errors import CalabError

NAMES = ("chance", "chance2", "chance3", "chance4")

ONLY_COMPARE = (
    "In a table, chance can only be compared with numbers, as in `chance < p`."
    " To pick one of n things, write `sum(chance >= k / n for k in range(1, n))`."
    " To compute with it, turn the comparison round, so that `-log(chance) > cost` becomes `chance < exp(-cost)`,"
    " or write the rule @per_cell."
)
_MOST_COMPARISONS = 10_000
"""In one call. An endless loop need not cut the interval, so counting outcomes would not stop it."""
_SLIVER = 2.0**-46
"""No ticket falls in so short an interval. It is what rounding leaves when probabilities should add up to 1."""
_CLEAR = 1e-6
"""Real numbers are tried no nearer than this share to a limit, which may be of single precision."""
_GOLDEN = (5**0.5 - 1) / 2

Box = tuple[tuple[float, float], ...]


def is_chance(parameter: Parameter) -> bool:
    """Whether a table rule's parameter asks for one. After a `*`, one with a default is a setting."""
    if parameter.name not in NAMES:
        return False
    if parameter.kind is parameter.KEYWORD_ONLY:
        return parameter.default is parameter.empty
    return parameter.kind is parameter.POSITIONAL_OR_KEYWORD


class Branches:
    """Follows every branch that chance can take through a function."""

    def __init__(self, function: Callable[..., object], names: Sequence[str]) -> None:
        self.call = partial(function, **{name: Chance(self, side) for side, name in enumerate(names)})
        """The function, on the branch that is being followed."""
        self._function = function
        self._names = names
        self._tried = 0
        self._whole: Box = ((0.0, 1.0),) * len(names)
        self._box = self._whole
        self._waiting: list[Box] = []
        self._cuts = 0
        self._comparisons = 0

    def follow(self, arguments: Sequence[int]) -> Iterator[tuple[object, Box]]:
        """Each branch's result, and the chances that lead there, lowest first."""
        self._waiting = [self._whole]
        self._cuts = 0
        while self._waiting:
            self._box = self._waiting.pop()
            self._comparisons = 0
            try:
                result = self.call(*arguments)
            except TypeError as error:  # from all that Python and NumPy can do only with a real number
                if Chance.__name__ in str(error):
                    refusal = CalabError(f"this needs chance to be one number. {ONLY_COMPARE}")
                    raise refusal.with_traceback(error.__traceback__) from None
                raise
            yield result, self._box

    def on_numbers(self, arguments: Sequence[int], box: Box, inner: int) -> Iterator[object]:
        """Results for real numbers in a box: at two corners, and at `inner` places spread between them."""
        box = tuple((low * (1 + _CLEAR) + _CLEAR**2, high * (1 - _CLEAR) - _CLEAR**2) for low, high in box)
        if any(low >= high for low, high in box):
            return
        points = [[low for low, _ in box], [high for _, high in box]]
        for _ in range(inner):
            self._tried += 1
            shares = [self._tried * _GOLDEN ** (side + 1) % 1 for side in range(len(box))]
            points.append([low + (high - low) * share for (low, high), share in zip(box, shares, strict=True)])
        for point in points:
            yield self._function(*arguments, **dict(zip(self._names, point, strict=True)))

    def is_below(self, side: int, limit: float) -> bool:
        """Whether one of the chances is, on this branch."""
        self._comparisons += 1
        if self._comparisons > _MOST_COMPARISONS:
            raise CalabError(
                f"chance was compared {_MOST_COMPARISONS:,} times in one call. It is the same number each time, so"
                " a loop cannot wait for it to change. Work out the probability, and compare chance with that once."
            )
        low, high = self._box[side]
        if limit >= high - _SLIVER:
            return True
        if limit <= low + _SLIVER:
            return False
        self._cuts += 1
        if self._cuts >= MOST_OUTCOMES:
            raise CalabError(
                f"the comparisons give one neighbourhood more than {MOST_OUTCOMES} outcomes, which is all that a"
                " table can hold. Put a bound on any loop, compare chance once for each state that can result,"
                " or write the rule @per_cell."
            )
        before, after = self._box[:side], self._box[side + 1 :]
        self._waiting.append((*before, (limit, high), *after))
        self._box = (*before, (low, limit), *after)
        return True


def volume(box: Box) -> float:
    return prod(high - low for low, high in box)


class Chance:
    """`scale` × a chance + `offset`. It is never exactly at a limit, so `<` and `<=` are the same."""

    __slots__ = ("_branches", "_offset", "_scale", "_side")
    __array_ufunc__ = None  # makes NumPy's numbers leave their operators to this class

    def __init__(self, branches: Branches, side: int, scale: float = 1.0, offset: float = 0.0) -> None:
        self._branches = branches
        self._side = side
        self._scale = scale
        self._offset = offset

    def __repr__(self) -> str:
        return "chance"

    def __deepcopy__(self, memo: dict[int, Any]) -> Chance:
        return self

    def __lt__(self, other: object) -> bool:
        limit = (_number(other) - self._offset) / self._scale
        is_below = self._branches.is_below(self._side, limit)
        return is_below if self._scale > 0 else not is_below

    def __gt__(self, other: object) -> bool:
        return not self < other

    __le__ = __lt__
    __ge__ = __gt__

    def __add__(self, other: object) -> Chance | float:
        return self._changed(self._scale, self._offset + _number(other))

    def __mul__(self, other: object) -> Chance | float:
        factor = _number(other)
        return self._changed(self._scale * factor, self._offset * factor)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Chance | float:
        return self * -1

    def __sub__(self, other: object) -> Chance | float:
        return self + -_number(other)

    def __rsub__(self, other: object) -> Chance | float:
        return -self + _number(other)

    def __truediv__(self, other: object) -> Chance | float:
        divisor = _number(other)
        return self._changed(self._scale / divisor, self._offset / divisor)

    def __eq__(self, other: object) -> NoReturn:
        raise CalabError("chance is never exactly equal to a number. Give it a range, as in `0.2 <= chance < 0.3`.")

    def __bool__(self) -> NoReturn:
        raise CalabError("chance is a number between 0 and 1, not true or false. Compare it, as in `chance < 0.5`.")

    def _changed(self, scale: float, offset: float) -> Chance | float:
        if not (isfinite(scale) and isfinite(offset)):
            raise CalabError(f"this makes chance infinite. {ONLY_COMPARE}")
        return Chance(self._branches, self._side, scale, offset) if scale else offset


def _number(value: Any) -> float:
    """What a chance is compared or combined with."""
    if isinstance(value, Chance):
        raise CalabError(
            "in a table, two chances cannot be compared or combined. Compare each with a number, as in"
            " `chance < p and chance2 < q`. For `chance < chance2`, write `chance < 0.5`."
            " In place of NumPy's searchsorted or digitize, use bisect."
        )
    try:
        if not isnan(value):
            return float(value)
    except TypeError:
        pass
    raise CalabError(f"chance meets {value!r:.60}, which is not a number. Give it one, as in `chance < 0.5`.")
