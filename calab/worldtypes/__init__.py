"""What a cell sees: WebCA's world types, each described once as data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from calab.engine.neighbourhood import Neighbourhood, Parity
from calab.errors import CalabError
from calab.space import Edges
from calab.worldtypes import neighbourhoods as seen


class Argument(NamedTuple):
    """One argument of a rule function: some bits of the table index."""

    name: str
    shift: int
    bits: int

    def of(self, index: Any) -> Any:
        return index >> self.shift & (1 << self.bits) - 1


@dataclass(frozen=True)
class WorldType:
    summary: str
    neighbourhood: Neighbourhood
    edges: Edges
    """Of its worlds, unless a grid says otherwise."""
    signature: str = "index"
    """The rule function's arguments: names of fields, `self` (bit 0 of `oldstate`), or the whole `index`."""
    history: bool = False
    """One-dimensional, so that its worlds show the past below the top row."""
    layered: bool = False
    """The evaluator owns the state, in layers, and the table only says how it looks."""
    is_users_own: bool = False
    """Its neighbourhood is none of WebCA's."""

    @property
    def evaluated(self) -> bool:
        """Whether code advances the world, rather than a table over a neighbourhood."""
        return not self.neighbourhood.fields

    @property
    def table_bits(self) -> int:
        return max(16, self.neighbourhood.bits)

    @property
    def fields(self) -> list[Argument]:
        return [Argument(field.name, shift, field.bits) for field, shift in self.neighbourhood.layout]

    @property
    def arguments(self) -> list[Argument]:
        known = {"index": Argument("index", 0, self.table_bits)} | {field.name: field for field in self.fields}
        if "oldstate" in known:
            known["self"] = Argument("self", known["oldstate"].shift, 1)
        return [known[name] for name in self.signature.split(", ")]

    @cached_property
    def block(self) -> tuple[int, int]:
        """A wrapped world's width and height must be multiples of these."""
        leaves = self.neighbourhood.leaves
        return 1 + (Parity("x") in leaves), 1 + (Parity("y") in leaves)


def _open_and_wrapped(
    number: int, summary: str, neighbourhood: Neighbourhood, signature: str, history: bool = True
) -> dict[int, WorldType]:
    return {
        number: WorldType(summary, neighbourhood, Edges.DEAD, signature, history),
        number + 1: WorldType(summary, neighbourhood, Edges.WRAPPED, signature, history),
    }


WORLD_TYPES = {
    **_open_and_wrapped(
        0, "2-D, 8 neighbours of 1 bit", seen.MOORE, "oldstate, nw, n, ne, w, self, e, sw, s, se", history=False
    ),
    **_open_and_wrapped(
        2, "1-D, 8 neighbours of 1 bit", seen.line(4), "oldstate, l4, l3, l2, l1, self, r1, r2, r3, r4"
    ),
    **_open_and_wrapped(4, "1-D, 4 neighbours of 2 bits", seen.line(2), "oldstate, l2, l1, self, r1, r2"),
    **_open_and_wrapped(8, "1-D, 2 neighbours of 4 bits", seen.line(1), "oldstate, l, self, r"),
    10: WorldType("2-D, the sum of 8 neighbours", seen.AVERAGE_8, Edges.WRAPPED, "oldstate, SUM_8"),
    11: WorldType("2-D, the sum of 4 neighbours", seen.AVERAGE_4, Edges.WRAPPED, "oldstate, SUM_4"),
}
OPEN, WRAPPED, LAYERED = 12, 13, 14
"""The types in which an evaluator says what a cell sees."""
OPEN_LINE, WRAPPED_LINE = 2, 3
"""The 1-D types that may have a neighbourhood of the rule's own in place of theirs."""


def world_type(number: int, evaluator: str | Neighbourhood | None = None) -> WorldType:
    """`evaluator` is a rule's own neighbourhood, or the name of an index evaluator or of any other."""
    if number in (OPEN_LINE, WRAPPED_LINE) and isinstance(evaluator, Neighbourhood) and not evaluator.reach[1]:
        edges = WORLD_TYPES[number].edges
        return WorldType("1-D, the rule's own neighbourhood", evaluator, edges, history=True, is_users_own=True)
    if number in WORLD_TYPES:
        if evaluator:
            raise CalabError(f"an evaluator needs worldtype 12 (open), 13 (wrapped) or 14 (layered), not {number}")
        return WORLD_TYPES[number]
    if number not in (OPEN, WRAPPED, LAYERED):
        raise CalabError(f"there is no worldtype {number}. Choose from 0–5 and 8–14.")
    if not evaluator:
        raise CalabError(f"worldtype {number} needs an evaluator, such as ocodereq='semi8'")
    if isinstance(evaluator, Neighbourhood):
        summary = "2-D, the rule's own neighbourhood"
        index = evaluator
    else:
        summary = f"2-D, the {evaluator} evaluator"
        index = seen.INDEX_EVALUATORS.get(evaluator.lower(), Neighbourhood(()))
    if number == LAYERED and index.fields:
        raise CalabError("worldtype 14 needs an evaluator with layers, not a neighbourhood")
    edges = Edges.WRAPPED if number == WRAPPED else Edges.DEAD
    return WorldType(summary, index, edges, layered=number == LAYERED, is_users_own=index is evaluator)
