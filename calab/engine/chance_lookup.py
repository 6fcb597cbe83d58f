"""Steps any table of lotteries, one byte per cell: the floor for those that have no small circuit.

For each 64 cells, vector code writes their indices and their whole tickets to the stack. Plain loads then go from an
index to its lottery, and count the limits that the ticket has reached. That count is the outcome:

    index ──▶ │ where each lottery begins │ ──▶ │ limit 0 │ limit 1 │ … │ state 0, state 1, state 2, … │

No branch depends on a ticket, as the processor could not predict it.
"""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Automaton
from calab.engine.jit import Value
from calab.engine.kernel import Generation, Kernel
from calab.engine.lookup_kernel import VECTOR, LookupKernel
from calab.engine.lotteries import DIGITS, Lotteries
from calab.engine.noise import splitmix
from calab.space import Edges

_UNROLL = 4


class ChanceLookupKernel(LookupKernel):
    def __init__(self, automaton: Automaton, planes: int, width: int, edges: Edges) -> None:
        super().__init__(automaton, planes, width, edges)
        assert automaton.lotteries
        self._limits = automaton.lotteries.outcomes - 1  # no ticket reaches the last
        self.cost = self.row_bytes * (2 + 0.3 * self._limits)

    def describe(self) -> str:
        return f"{super().describe()}, with chance"

    @cached_property
    def template(self) -> Kernel:
        """The code knows nothing of the lotteries but their length."""
        if not self.automaton.table:
            return self
        blank = replace(self.automaton, table=b"", lotteries=Lotteries(self._limits + 1, b"", b"", b""))
        return _template(blank, self.planes, self.width, self.edges)

    @cached_property
    def data(self) -> NDArray[np.uint8]:
        lotteries = self.automaton.lotteries
        assert lotteries
        limits = np.ascontiguousarray(lotteries.limits[:, :-1])
        records = np.hstack([limits.view(np.uint8), lotteries.states])
        starts = lotteries.numbers * records.shape[1] + lotteries.numbers.nbytes
        return np.concatenate([starts.view(np.uint8), records.ravel()])

    def _emit_strip(self, now: Generation, first: Value, last: Value) -> None:
        code = now.code
        indices = code.scratch(VECTOR * 4)
        tickets = code.scratch(VECTOR * 8)
        with code.loop(first, last) as row, code.loop(0, self.width, VECTOR) as x:
            indices.store(self._emit_index(now, row, x).resized(32))
            tickets.store(_emit_tickets(now, row, x))
            out = now.new + (row * self.row_bytes + x)
            with code.loop(0, VECTOR, _UNROLL) as start:
                for i in (start + step for step in range(_UNROLL)):
                    index = (indices + i * 4).load(32).resized(64)
                    (out + i).store(self._emit_state(now, index, (tickets + i * 8).load(64)))

    def _emit_state(self, now: Generation, index: Value, ticket: Value) -> Value:
        lottery = now.table + (now.table + index * 4).load(32).resized(64)
        outcome = now.code.constant(self._limits)
        for number in range(self._limits):
            outcome -= (ticket < (lottery + 8 * number).load(64)).resized(64)
        return (lottery + 8 * self._limits + outcome).load(8)


def _emit_tickets(now: Generation, row: Value, x: Value) -> Value:
    """Of 64 cells. Their digits are gathered into bytes first, of which a vector holds the most."""
    code = now.code
    source = now.ticket_source(row, x >> 6)
    words = code.scratch(8 * DIGITS)
    words.store(splitmix(source, code.constant(range(DIGITS))))
    tickets = code.constant([0] * VECTOR)
    for first in range(0, DIGITS, 8):
        byte = code.constant([0] * VECTOR, bits=8)
        for digit in range(8):
            is_set = (words + 8 * (first + digit)).load(64).viewed(1, VECTOR)
            byte = is_set.choose(byte | 128 >> digit, byte)
        tickets = tickets << 8 | byte.resized(64)
    return tickets


_template = lru_cache(maxsize=32)(ChanceLookupKernel)
