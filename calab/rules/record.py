"""A generated rule: plain data that can be saved, or sent to another process."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Automaton, planes_in
from calab.rules.prologue import ROLES, Prologue
from calab.rules.settings import Setting, Value


@dataclass(frozen=True)
class Rule:
    name: str
    prologue: Prologue
    entries: bytes = field(repr=False)
    settings: dict[str, Value] = field(default_factory=dict)
    """The values that the table was generated with."""
    controls: tuple[Setting, ...] = ()
    """What each setting accepts."""
    description: str = field(default="", repr=False)
    plane_names: tuple[str, ...] = ("",) * 8
    file_states: bytes = field(default=bytes(range(256)), repr=False)
    """The cell byte for each state number of a pattern file."""
    source: str | None = field(default=None, repr=False)
    path: Path | None = None

    @property
    def table(self) -> NDArray[np.uint8]:
        """The new state for each index: uint8[65536], read-only. As in WebCA, a wider index has `lutaux` instead."""
        return np.frombuffer(self.entries if self.lutaux is None else bytes(65536), np.uint8)

    @property
    def lutaux(self) -> NDArray[np.uint8] | None:
        """The table of a neighbourhood with more than 16 bits."""
        return np.frombuffer(self.entries, np.uint8) if len(self.entries) > 65536 else None

    @cached_property
    def automaton(self) -> Automaton:
        kind = self.prologue.world_type
        return Automaton(kind.neighbourhood, self.entries, kind.wraps, kind.scrolls, self.prologue.planes("rand"))

    @property
    def plane_labels(self) -> list[str]:
        """Each plane's own name, or else its role."""
        stems = ("rseed", "temp", "texth", "textv", "rand")
        roles = {plane: ROLES[stem] for stem in stems for plane in planes_in(self.prologue.planes(stem))}
        return [name or roles.get(plane, "") for plane, name in enumerate(self.plane_names)]
