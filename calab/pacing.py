"""Long work is done in slices, so that a signal, a redraw or a report never waits long."""

import sys

SHORTEST_SECONDS = 1e-7
"""A slice that seems to have taken less was too quick for the clock."""


class Pace:
    """How many units of work, such as generations or runs, fit in `seconds`, judging by the last slice.

    The stride begins at 1. It falls at once, but rises by a factor of `growth` at most: one quick slice may be luck.
    """

    def __init__(self, seconds: float, growth: int, most: int = sys.maxsize) -> None:
        self.seconds = seconds
        self.stride = 1
        self._growth = growth
        self._most = most

    def learn(self, done: int, taken: float) -> None:
        """Takes note that `done` units took `taken` seconds."""
        fitting = int(done * self.seconds / max(taken, SHORTEST_SECONDS))
        self.stride = max(1, min(fitting, self._growth * self.stride, self._most))

    def halve(self) -> None:
        """For when the work may have become dearer."""
        self.stride = max(1, self.stride // 2)

    def forget(self) -> None:
        """For when it is other work altogether."""
        self.stride = 1
