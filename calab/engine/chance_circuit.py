"""Steps a table of lotteries over packed bit planes.

The circuit gives the state of each outcome, and for each distinct limit a mask of the cells that have it. A vector
of tickets is then compared with the limits as in a dictionary, most significant digit first. A cell is *open* while
its ticket and its limit agree, and is decided by the first digit in which they differ:

    limit     0 1 0 0 1 …
    ticket    0 0               below, so the outcome that ends at this limit
    ticket    0 1 0 1           not below, so a later one

Each digit is one word of noise for 64 cells, and decides half of those still open. So a vector takes about a dozen
digits, however exact the limits are, and none if no cell in it is left to chance. The limits' digits are data, and
one kernel serves every automaton of the same form.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Automaton, planes_in
from calab.engine.circuit import Logic
from calab.engine.circuit_kernel import CircuitKernel
from calab.engine.jit import Value
from calab.engine.kernel import Generation, Kernel
from calab.engine.lotteries import DIGITS, TICKETS
from calab.engine.noise import splitmix
from calab.engine.synthesis import circuit_for
from calab.space import Edges

_MOST_OUTPUTS = 64
_DIGITS_AT_ONCE = 4
"""Between looks at whether any cell is still open, which the processor cannot predict."""


class Limit(NamedTuple):
    outcome: int
    place: int
    """Among that outcome's `distinct_limits`."""


@dataclass(frozen=True, eq=False)
class Draw:
    """A circuit for lotteries, and what its outputs mean."""

    logic: Logic
    states: list[dict[int, int]]
    """For each outcome and live plane, the output that gives its bit."""
    masks: dict[Limit, int]
    """For each limit that can occur, the output that marks its cells."""


@lru_cache(maxsize=64)
def synthesize_draw(form: Automaton, planes: int, most_gates: int) -> Draw | None:
    """As `synthesize`."""
    lotteries = form.lotteries
    assert lotteries
    can_occur = lotteries.occurring(form.indices_within(planes))
    limits = [
        Limit(outcome, place)
        for outcome, places in enumerate(lotteries.limits[can_occur].T)
        for place in np.unique(places[places < TICKETS]).tolist()
    ]
    outputs: dict[bytes, int] = {}
    entries = np.zeros(len(can_occur), np.uint64)

    def output_for(is_set: NDArray[np.bool_]) -> int:
        """One that is 1 for those lotteries. Equal outputs are one."""
        number = outputs.setdefault(is_set[can_occur].tobytes(), len(outputs))
        if number >= _MOST_OUTPUTS:
            raise OverflowError
        entries[is_set] |= np.uint64(1 << number)
        return number

    try:
        states = [
            {plane: output_for(each >> plane & 1 == 1) for plane in planes_in(planes)} for each in lotteries.states.T
        ]
        masks = {limit: output_for(lotteries.limits[:, limit.outcome] == limit.place) for limit in limits}
    except OverflowError:
        return None
    logic = circuit_for(form.neighbourhood, entries[lotteries.numbers], planes, range(len(outputs)), most_gates)
    return Draw(logic, states, masks) if logic else None


class ChanceCircuitKernel(CircuitKernel):
    def __init__(self, automaton: Automaton, planes: int, width: int, edges: Edges, draw: Draw, lanes: int) -> None:
        super().__init__(automaton, planes, width, edges, draw.logic, lanes)
        self._draw = draw
        self.cost += (30 + 2 * len(draw.masks)) * -(-self.words // self.lanes)

    def describe(self) -> str:
        return f"{super().describe()}, with chance"

    @cached_property
    def template(self) -> Kernel:
        form = self.automaton.form
        if self.automaton == form:
            return self
        return _template(form, self.planes, self.width, self.edges, self._draw, self.lanes)

    @cached_property
    def data(self) -> NDArray[np.uint8]:
        """A word of zeros or of ones for each digit of each limit: [digit, limit]."""
        lotteries = self.automaton.lotteries
        assert lotteries
        distinct = [lotteries.distinct_limits(outcome) for outcome in range(lotteries.outcomes)]
        limits = np.array([distinct[outcome][place] for outcome, place in self._draw.masks], np.int64)
        shifts = np.arange(DIGITS)[::-1, None]
        words: NDArray[np.int64] = -(limits >> shifts & 1)
        return words.ravel().view(np.uint8)

    def _emit_planes(self, now: Generation, row: Value, column: Value, outputs: dict[int, Value]) -> dict[int, Value]:
        states = self._draw.states
        masks = {limit: outputs[number] for limit, number in self._draw.masks.items()}
        is_below = self._emit_comparisons(now, row, column, masks) if masks else {}
        planes = {plane: outputs[number] for plane, number in states[-1].items()}
        for outcome in sorted(is_below, reverse=True):  # the first limit that a ticket is below has the last word
            for plane, number in states[outcome].items():
                planes[plane] ^= (planes[plane] ^ outputs[number]) & is_below[outcome]
        return planes

    def _emit_comparisons(
        self, now: Generation, row: Value, column: Value, masks: dict[Limit, Value]
    ) -> dict[int, Value]:
        """For each outcome, the cells that have a limit for it, and a ticket below that."""
        code = now.code
        zeros = code.constant([0] * self.lanes)
        outcomes = sorted({limit.outcome for limit in masks})

        def merged(words: dict[Limit, Value], outcome: int) -> Value:
            return reduce(or_, (word for limit, word in words.items() if limit.outcome == outcome))

        is_open = {outcome: code.variable(merged(masks, outcome)) for outcome in outcomes}
        is_below = {outcome: code.variable(zeros) for outcome in outcomes}
        drawn = code.variable(code.constant(0))
        source = now.ticket_source(row, column + code.constant(range(self.lanes)))

        def any_open() -> Value:
            still_open = reduce(or_, (each.get() for each in is_open.values()))
            return still_open.nonzero().viewed(self.lanes).nonzero() & (drawn.get() < DIGITS)

        def compare(digit: Value) -> None:
            tickets = splitmix(source, digit)
            words = now.table + digit * (8 * len(masks))
            digits = {limit: mask & (words + 8 * i).load(64) for i, (limit, mask) in enumerate(masks.items())}
            for outcome in outcomes:
                limits = merged(digits, outcome)
                was_open = is_open[outcome].get()
                is_below[outcome].set(is_below[outcome].get() | was_open & limits & ~tickets)
                is_open[outcome].set(was_open & ~(limits ^ tickets))

        with code.repeat(any_open):
            for step in range(_DIGITS_AT_ONCE):
                compare(drawn.get() + step)
            drawn.set(drawn.get() + _DIGITS_AT_ONCE)
        return {outcome: each.get() for outcome, each in is_below.items()}


_template = lru_cache(maxsize=32)(ChanceCircuitKernel)
