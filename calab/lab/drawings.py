"""What the user has drawn on a world, which Reset returns to."""

from collections.abc import Callable
from typing import NamedTuple

from calab.world import Snapshot


class Drawings(NamedTuple):
    origin: int
    """The generation at which the world was opened."""
    first: Snapshot | None = None
    """The world after the last edit in that generation."""
    last: Snapshot | None = None
    """After the last edit of all."""

    def and_now(self, snapshot: Snapshot) -> "Drawings":
        return Drawings(self.origin, snapshot if snapshot.generation == self.origin else self.first, snapshot)

    def changed(self, change: Callable[[Snapshot], Snapshot]) -> "Drawings":
        first = self.first and change(self.first)
        last = first if self.last is self.first else self.last and change(self.last)
        return Drawings(self.origin, first, last)
