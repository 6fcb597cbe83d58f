"""How full a soup is: each cell's chance of starting in each state."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Self

from calab.checks import whole_number
from calab.errors import CalabError

_ROUNDING = 1e-9
"""Shares that are meant to add up to 1 may miss it by this much."""


@dataclass(frozen=True)
class Density:
    shares: tuple[tuple[int, float], ...]
    """State numbers above 0, in order, each with its chance. State 0 has the rest."""

    @classmethod
    def of(cls, given: "DensitySource") -> Self:
        """From the share of state 1, a mix such as `{1: 0.3, 2: 0.1}`, or either as text: `1=0.3,2=0.1`."""
        if isinstance(given, cls):
            return given
        plain = _parsed(given) if isinstance(given, str) else given
        mix = plain if isinstance(plain, Mapping) else {1: plain}
        shares = {whole_number("a state in a density", state, 0, 255): _share(share) for state, share in mix.items()}
        total = math.fsum(shares.values())
        if not shares:
            raise CalabError("a mix needs a state and its share, such as {1: 0.3, 2: 0.1}")
        if total > 1 + _ROUNDING:
            raise CalabError(f"the shares of a density add up to {total:.10g}, which is more than 1")
        if 0 in shares and total < 1 - _ROUNDING:
            raise CalabError(f"the shares add up to only {total:.10g}. Leave out state 0, and it gets the rest.")
        shares.pop(0, None)
        return cls(tuple(sorted(shares.items())) or ((1, 0.0),))

    @property
    def states(self) -> list[int]:
        return [state for state, _ in self.shares]

    def is_even(self, states: int) -> bool:
        """Whether each of so many states has the same share."""
        return self.shares == tuple((state, 1 / states) for state in range(1, states))

    def __str__(self) -> str:
        """As it would be typed, with every digit."""
        if self.states == [1]:
            return str(self.shares[0][1])
        return ",".join(f"{state}={share}" for state, share in self.shares)


DensitySource = float | str | Mapping[int, float] | Density


def density_of(given: DensitySource | None) -> Density | None:
    return None if given is None else Density.of(given)


def _parsed(text: str) -> float | dict[int, float]:
    try:
        if "=" not in text:
            return float(text)
        pairs = [part.split("=") for part in text.split(",")]
        mix = {int(state): float(share) for state, share in pairs}
    except ValueError:
        raise _not_a_density(text) from None
    if len(mix) < len(pairs):
        raise CalabError(f"the density '{text}' names a state twice")
    return mix


def _share(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < 0 or not value <= 1:
        raise _not_a_density(value)
    return abs(float(value))  # so that -0.0 is spelt like 0.0


def _not_a_density(given: object) -> CalabError:
    return CalabError(f"a density is a number from 0 to 1, or a mix of states such as 1=0.3,2=0.1, not {given!r}")
