"""What a world began with, which it remembers so that it can begin again."""

import re
from dataclasses import dataclass, replace

import numpy as np

from calab import formats
from calab.engine.patch import Patch
from calab.errors import in_file
from calab.formats.records import Pattern
from calab.rules import library
from calab.rules.record import Rule

_SCALE = re.compile(r"scale:\s*(stretch|fit|shrink)\b", re.I)


@dataclass(frozen=True, eq=False)
class Start:
    """The user's pattern. With none, it is the rule's own, or a soup."""

    about: Pattern | None = None
    """All of the pattern but its cells."""
    cells: Patch | None = None
    """Packed, and so safe from whoever still has the array."""

    @classmethod
    def of(cls, pattern: Pattern | None) -> "Start":
        if pattern is None:
            return cls()
        about = replace(pattern, cells=np.zeros((0, 0), np.uint8), palette=None, rule_text=None)
        cells = pattern.cells if pattern.cells.size else np.zeros((1, 1), np.uint8)
        return cls(about, Patch.of(cells).kept())

    @property
    def pattern(self) -> Pattern | None:
        if not (self.about and self.cells):
            return None
        return replace(self.about, cells=self.cells.read(self.cells.window))


def own_pattern(rule: Rule) -> Pattern | None:
    """The start that its prologue asks for, if any. A soup in place of a missing one would be another experiment."""
    if (name := rule.prologue.patreq) and not rule.pattern:
        with in_file(rule.path):
            return formats.read_pattern(library.find(library.PATTERNS, name, beside=rule.path))
    return rule.pattern


def scaling_of(pattern: Pattern) -> str | None:
    """By a comment, a rule's own pattern may ask to stretch over the world, to fit in it, or to shrink if it must."""
    return next((match[1].lower() for line in pattern.comments if (match := _SCALE.match(line))), None)
