"""What a table holds where its rule takes chance: for each index, a lottery among a few states.

In each generation every cell gets one *ticket*, a uniform number of `DIGITS` binary digits (see `noise`). A lottery
cuts the range of tickets into one stretch for each outcome:

    0                   limit 0       limit 1                    limit 2 = TICKETS
    ├───── state 0 ────────┼─ state 1 ───┼───────── state 2 ─────────┤

All lotteries of a table have as many outcomes as its longest. A shorter one repeats its last, with no tickets.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DIGITS = 40
"""More would let the rounding errors of floats tell apart probabilities that are meant to be equal."""
TICKETS = 1 << DIGITS
MOST_OUTCOMES = 64


class Lottery(NamedTuple):
    states: tuple[int, ...]
    limits: tuple[int, ...]
    """They rise, and the last is TICKETS."""


@dataclass(frozen=True)
class Lotteries:
    """Its arrays are held as bytes, so that it can be compared and hashed."""

    outcomes: int
    """Of each lottery."""
    number_bytes: bytes
    state_bytes: bytes
    limit_bytes: bytes

    @classmethod
    def of(cls, lotteries: Sequence[Lottery], numbers: NDArray[np.intp]) -> Lotteries:
        """`numbers` says which of them each index has."""
        outcomes = max(len(lottery.states) for lottery in lotteries)

        def padded(values: tuple[int, ...]) -> tuple[int, ...]:
            return values + values[-1:] * (outcomes - len(values))

        states = np.array([padded(lottery.states) for lottery in lotteries], np.uint8)
        limits = np.array([padded(lottery.limits) for lottery in lotteries], "<u8")
        return cls(outcomes, numbers.astype("<u4").tobytes(), states.tobytes(), limits.tobytes())

    @property
    def numbers(self) -> NDArray[np.uint32]:
        """For each index, its lottery."""
        return np.frombuffer(self.number_bytes, "<u4")

    @property
    def states(self) -> NDArray[np.uint8]:
        """[lottery, outcome]"""
        return np.frombuffer(self.state_bytes, np.uint8).reshape(-1, self.outcomes)

    @property
    def limits(self) -> NDArray[np.uint64]:
        """[lottery, outcome]: the first ticket beyond the outcome's own."""
        return np.frombuffer(self.limit_bytes, "<u8").reshape(-1, self.outcomes)

    @property
    def parts(self) -> dict[str, bytes]:
        """All of its arrays, by name."""
        return {"numbers": self.number_bytes, "states": self.state_bytes, "limits": self.limit_bytes}

    def check(self, indices: int) -> None:
        """Raises a ValueError unless it is whole. Kernels trust it not to lead them outside its arrays."""
        if not 1 <= self.outcomes <= MOST_OUTCOMES or self.states.shape != self.limits.shape:
            raise ValueError("the lotteries have the wrong number of outcomes")
        if len(self.numbers) != indices or self.numbers.max() >= len(self.states):
            raise ValueError("an index has no lottery")
        if (self.limits[:, :-1] > self.limits[:, 1:]).any() or (self.limits[:, -1] != TICKETS).any():
            raise ValueError("a lottery's probabilities do not add up to 1")
        has_no_tickets = self.limits[:, :-1] == TICKETS
        if (self.states[:, :-1] != self.states[:, 1:])[has_no_tickets].any():
            raise ValueError("a lottery goes on after its last outcome")

    def occurring(self, indices: NDArray[np.intp]) -> NDArray[np.bool_]:
        """For each lottery, whether any of these indices has it."""
        found = np.zeros(len(self.states), bool)
        found[self.numbers[indices]] = True
        return found

    def drawn(self, indices: NDArray[np.int32], tickets: NDArray[np.uint64]) -> NDArray[np.uint8]:
        """The states that these tickets win at these indices."""
        numbers = self.numbers[indices]
        outcome = (tickets[..., None] >= self.limits[numbers]).sum(axis=-1)
        won: NDArray[np.uint8] = self.states[numbers, outcome]
        return won

    def probabilities(self, index: int) -> dict[int, float]:
        """Of each state that an index can give."""
        number = self.numbers[index]
        found: dict[int, float] = {}
        start = 0
        for state, limit in zip(self.states[number].tolist(), self.limits[number].tolist(), strict=True):
            if limit > start:
                found[state] = found.get(state, 0) + (limit - start) / TICKETS
            start = limit
        return found

    def distinct_limits(self, outcome: int) -> list[int]:
        """Those that a ticket can reach, in the order in which the lotteries first have them."""
        return [limit for limit in dict.fromkeys(self.limits[:, outcome].tolist()) if limit < TICKETS]

    def form(self) -> Lotteries:
        """With each limit replaced by its place among the `distinct_limits`.

        That says which lotteries share a limit, and so is all that code depends on. It stays the same as a
        probability changes.
        """
        columns = []
        for outcome in range(self.outcomes):
            places = {limit: place for place, limit in enumerate(self.distinct_limits(outcome))}
            columns.append([places.get(limit, TICKETS) for limit in self.limits[:, outcome].tolist()])
        return replace(self, limit_bytes=np.array(columns, "<u8").T.tobytes())
