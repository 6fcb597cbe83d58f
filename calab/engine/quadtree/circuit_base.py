"""The base case for a rule with a circuit: a block stays in the vector registers for all its generations.

A row of the block is one lane, so a neighbour to the east or west is a shift away. Rows are dealt out among a plane's
vectors like cards. With eight vectors:

    vector 0:  row 0 │ row 8  │ … │ row 56          The rows above those of vector 1 are all in vector 0, in the same
    vector 1:  row 1 │ row 9  │ … │ row 57          lanes. So a neighbour to the north or south costs nothing, except
       …                                            in the first vector and the last, which see each other a lane
    vector 7:  row 7 │ row 15 │ … │ row 63          apart.

What wraps round or is shifted in at the edges of the block is wrong, but never reaches the centre in time.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from calab.engine.circuit import FALSE, Input, Logic, Wire
from calab.engine.fusing import FusedCircuit
from calab.engine.jit import Target, Value
from calab.engine.neighbourhood import Parity, Tap
from calab.engine.quadtree.bases import Base, Block
from calab.engine.quadtree.leaves import BitLeaves

Planes = Mapping[int, Sequence[Value]]
"""The vectors of each live plane."""


class CircuitBase(Base):
    leaves: BitLeaves

    def __init__(self, leaves: BitLeaves, reach: int, logic: Logic, target: Target) -> None:
        super().__init__(leaves, reach)
        self._logic = logic
        self._can_fuse = target.has_ternary_logic
        self._side = 2 * leaves.side
        self._lanes = min(self._side, 64 * target.lanes // self._side)
        self._vectors = self._side // self._lanes

    def describe(self) -> str:
        return f"circuit, {self._logic.gates} gates"

    def emit(self, block: Block) -> None:
        code, (circuit, outputs, _) = block.code, self._logic
        gates = FusedCircuit(circuit, list(outputs.values())) if self._can_fuse else circuit
        held = {plane: [code.variable(rows) for rows in self._emit_load(block, plane)] for plane in outputs}
        with code.loop(0, block.generations) as passed:
            planes = {plane: [variable.get() for variable in variables] for plane, variables in held.items()}
            read = partial(self._emit_input, block, planes, passed)
            known = {FALSE: code.constant([0] * self._lanes, self._side)}
            for vector in range(self._vectors):
                for plane, (node, dy, inverted) in outputs.items():
                    wire = Wire(node, dy + vector if node else 0, inverted)
                    held[plane][vector].set(gates.evaluate(wire, known, read))
        for plane, variables in held.items():
            self._emit_store(block, plane, [variable.get() for variable in variables])

    def _rows_in(self, vector: int) -> range:
        return range(vector, vector + self._side, self._vectors)

    def _emit_load(self, block: Block, plane: int) -> list[Value]:
        half = self.leaves.side
        nw, ne, sw, se = ((corner + self.leaves.offsets[plane]).load(half, half) for corner in block.corners)
        west, east = nw.followed_by(sw), ne.followed_by(se)
        vectors = []
        for vector in range(self._vectors):
            halves = [place for row in self._rows_in(vector) for place in (row, self._side + row)]
            rows = west.shuffled(halves, east).viewed(self._side, self._lanes)
            vectors.append(rows if plane else rows ^ _filled(block.background_before, self._side))
        return vectors

    def _emit_store(self, block: Block, plane: int, vectors: Sequence[Value]) -> None:
        half = self.leaves.side
        middles = [(rows >> half // 2).resized(half) for rows in vectors]
        while len(middles) > 1:
            middles = [first.followed_by(second) for first, second in zip(middles[::2], middles[1::2], strict=True)]
        dealt = [row for vector in range(self._vectors) for row in self._rows_in(vector)]
        rows = middles[0].shuffled([dealt.index(half // 2 + row) for row in range(half)])
        rows = rows if plane else rows ^ _filled(block.background_after, half)
        (block.centre + self.leaves.offsets[plane]).store(rows)

    def _emit_input(self, block: Block, planes: Planes, passed: Value, source: Input, vector: int) -> Value:
        """`vector` may lie before the first or after the last."""
        match source:
            case Tap(dx, plane=plane):
                turns, within = divmod(vector, self._vectors)
                rows = planes[plane][within]
                if turns:
                    rows = rows.shuffled([(lane + turns) % self._lanes for lane in range(self._lanes)])
                return rows >> dx if dx >= 0 else rows << -dx
            case Parity("x"):
                odd_columns = int("10" * self.leaves.side, 2)
                return block.code.constant([odd_columns] * self._lanes, self._side)
            case Parity("y"):
                return block.code.constant([-(row % 2) for row in self._rows_in(vector)], self._side)
            case _:
                assert source == Parity("t")
                return _filled(block.odd_after(passed), self._side).spread(self._lanes)


def _filled(bit: Value, bits: int) -> Value:
    """A number whose bits are all that one."""
    return (bit * -1).resized(bits)
