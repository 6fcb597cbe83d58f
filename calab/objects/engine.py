"""What the search for objects asks of an engine.

Time is counted in *beats*: generations, or pairs of them under a rule whose odd and even generations differ.
"""

from typing import NamedTuple, Protocol

from calab.objects.shapes import Mask, Numbers, Shapes


class Watched(NamedTuple):
    shapes: Shapes
    """As they were at their last sample."""
    populations: Numbers
    """[shape, sample]. Sample 0 is of the start."""
    taken: Numbers
    """The number of each one's last sample."""
    outgrew: Mask
    """Whether it was stopped for its population or its extent."""


class Engine(Protocol):
    stride: int
    """The beats between samples at which it is quickest."""
    first_round: int
    """For how many samples a soup is first run. That is few, unless the engine can stop a calm one early."""

    def advance(self, shapes: Shapes, beats: int) -> Shapes: ...

    def watch(
        self, shapes: Shapes, samples: int, every: int, most_cells: int, calm_after: int | None = None
    ) -> Watched:
        """After `calm_after` samples, it may stop a shape whose population seems to have settled."""
