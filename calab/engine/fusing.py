"""A circuit in gates of three inputs, for processors on which any such gate is one instruction.

    a ─┬─ xor ─┬─ xor ─── sum             a, b, c ─── sum
    b ─┤       │                   ──▶
    c ─┴─ and ─┴─ and, or ─ carry         a, b, c ─── carry

LLVM fuses only gates that have a single use, and an adder's first XOR has two. Here a gate may be repeated inside
each of its users, so that it need not be computed at all. A *cut* of a node is a set of wires that decide it. Each
node gets the cut that adds the fewest instructions to those which the others need already.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from calab.engine.circuit import FALSE, Circuit, Gate, Input, Logic, Wire
from calab.engine.jit import Value

Cut = tuple[Wire, ...]

_TRUTH_TABLES = 0b11110000, 0b11001100, 0b10101010
"""Of the three inputs themselves."""
_ROUNDS = 3


class FusedCircuit:
    def __init__(self, circuit: Circuit, outputs: Sequence[Wire]) -> None:
        self._circuit = circuit
        options = _cuts(circuit, outputs)
        self._chosen = {node: cuts[0] for node, cuts in options.items()}
        self._users: Counter[int] = Counter()
        self._count_use(tuple(outputs), +1)
        for _ in range(_ROUNDS):
            for node, cuts in options.items():
                self._choose(node, cuts)

    @property
    def instructions(self) -> int:
        return sum(self._users[node] > 0 for node in self._chosen)

    def evaluate(self, wire: Wire, known: dict[Wire, Value], read: Callable[[Input, int], Value]) -> Value:
        """As `Circuit.evaluate`."""
        if wire.node not in self._chosen:
            value: Value = self._circuit.evaluate(wire, known, read)
            return value
        if wire not in known:
            cut = [Wire(node, dy + wire.dy) for node, dy, _ in self._chosen[wire.node]]
            truth_table = self._circuit.evaluate(wire, {FALSE: 0} | dict(zip(cut, _TRUTH_TABLES, strict=False))) & 255
            first, second, third = (self.evaluate(each, known, read) for each in (cut * 3)[:3])
            known[wire] = first.ternary(second, third, truth_table)
        return known[wire]

    def _choose(self, node: int, cuts: Sequence[Cut]) -> None:
        def cost(cut: Cut) -> tuple[int, int]:
            added = self._count_use(cut, +1)
            self._count_use(cut, -1)
            # Of equal cuts, the one nearest the inputs is the likeliest to leave a shared gate with no users.
            return added, max(wire.node for wire in cut)

        if self._users[node]:
            self._count_use(self._chosen[node], -1)
        self._chosen[node] = min(cuts, key=cost)
        if self._users[node]:
            self._count_use(self._chosen[node], +1)

    def _count_use(self, cut: Cut, change: int) -> int:
        """Adds a user of these wires, or takes one away. Returns how many gates come into use, or go out of it."""
        gates = 0
        for node, _, _ in cut:
            was_used = self._users[node] > 0
            self._users[node] += change
            if node in self._chosen and was_used != (self._users[node] > 0):
                gates += 1 + self._count_use(self._chosen[node], change)
        return gates


def fused_cost(logic: Logic) -> int:
    return FusedCircuit(logic.circuit, list(logic.outputs.values())).instructions


def _cuts(circuit: Circuit, outputs: Sequence[Wire]) -> dict[int, list[Cut]]:
    """For each gate, operands first, its cuts of up to three wires. The first is its own operands."""
    cuts: dict[int, list[Cut]] = {}

    def ways_to(operand: Wire) -> list[set[Wire]]:
        deeper = [{Wire(node, dy + operand.dy) for node, dy, _ in cut} for cut in cuts.get(operand.node, [])]
        return [{operand}, *deeper]

    for node in circuit.uses(outputs):
        if isinstance(gate := circuit.nodes[node], Gate):
            unions = (first | second for first in ways_to(gate.a) for second in ways_to(gate.b))
            cuts[node] = list(dict.fromkeys(tuple(sorted(wires)) for wires in unions if len(wires) <= 3))
    return cuts
