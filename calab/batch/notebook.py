"""A sweep as a notebook shows it."""

import html
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

REDRAW_SECONDS = 0.25


@dataclass(frozen=True)
class Picture:
    png: bytes = field(repr=False)

    def _repr_png_(self) -> bytes:
        return self.png


@contextmanager
def progress_in_cell(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of how much is done and of the total. Outside a notebook it does nothing."""
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        yield lambda done, total: None
        return
    bar = _Bar(title, ipython.display.display({"text/plain": title}, raw=True, display_id=True))
    try:
        yield bar.report
    finally:
        bar.draw()


class _Bar:
    """Plain HTML, so it needs no widgets."""

    def __init__(self, title: str, handle: Any) -> None:
        self._title = title
        self._handle = handle
        self._began = self._drawn = monotonic()
        self._first: int | None = None
        self._done = 0
        self._total = 0

    def report(self, done: int, total: int) -> None:
        self._done = done
        self._total = total
        if self._first is None:
            self._first = done
            self.draw()
        elif monotonic() - self._drawn > REDRAW_SECONDS:
            self.draw()

    def draw(self) -> None:
        self._drawn = monotonic()
        seconds = self._drawn - self._began
        text = f"{self._title}: {self._done:,} of {self._total:,} runs in {seconds:,.1f} s"
        if self._first is not None and self._first < self._done < self._total:
            text += f", about {seconds * (self._total - self._done) / (self._done - self._first):,.0f} s to go"
        bar = f'<progress value="{self._done}" max="{self._total or 1}"></progress> {html.escape(text)}'
        self._handle.update({"text/html": bar, "text/plain": text}, raw=True)
