"""What a world began with, which it remembers so that it can begin again."""

import re
from dataclasses import dataclass, replace

import numpy as np

from calab import formats
from calab.engine.patch import Patch
from calab.engine.sparse_patch import SparsePatch
from calab.errors import in_file
from calab.formats.bodies import Sparse
from calab.formats.records import Pattern
from calab.rules import library
from calab.rules.density import Density
from calab.rules.record import Rule
from calab.space import Window

_SCALE = re.compile(r"scale:\s*(stretch|fit|shrink)\b", re.I)


@dataclass(frozen=True, eq=False)
class Start:
    """The user's pattern, or their density. With neither, it is the rule's own."""

    about: Pattern | None = None
    """All of the pattern but its cells."""
    cells: Patch | None = None
    """Packed, and so safe from whoever still has the array."""
    density: Density | None = None

    @classmethod
    def of(cls, pattern: Pattern | None, density: Density | None = None) -> "Start":
        if pattern is None:
            return cls(density=density)
        about = replace(pattern, body=np.zeros((0, 0), np.uint8), palette=None, rule_text=None)
        return cls(about, patch_of(pattern).kept())

    @property
    def pattern(self) -> Pattern | None:
        if not (self.about and self.cells):
            return None
        if isinstance(self.cells, SparsePatch):
            return replace(self.about, body=Sparse(self.cells.mosaic, self.cells.window.size))
        return replace(self.about, body=self.cells.read(self.cells.window))


def patch_of(pattern: Pattern) -> Patch:
    """With its corner at (0, 0), and at least one cell."""
    if not all(pattern.size):
        return Patch.blank()
    if pattern.sparse:
        return SparsePatch.around(pattern.mosaic, Window(0, 0, *pattern.size))
    return Patch.of(pattern.cells)


def own_pattern(rule: Rule) -> Pattern | None:
    """The start that its prologue asks for, if any. A soup in place of a missing one would be another experiment."""
    if (name := rule.prologue.patreq) and not rule.pattern:
        with in_file(rule.path):
            return formats.read_pattern(library.find(library.PATTERNS, name, beside=rule.path))
    return rule.pattern


def scaling_of(pattern: Pattern) -> str | None:
    """By a comment, a rule's own pattern may ask to stretch over the world, to fit in it, or to shrink if it must."""
    return next((match[1].lower() for line in pattern.comments if (match := _SCALE.match(line))), None)
