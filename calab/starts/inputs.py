"""A pattern or palette, however a user gives it: as a library name, a path or an array."""

from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from calab import formats
from calab.errors import CalabError
from calab.formats.records import Palette, Pattern, as_states
from calab.rules import library
from calab.rules.record import Rule


def pattern_of(given: str | PathLike[str] | Pattern | ArrayLike) -> Pattern:
    if isinstance(given, Pattern):
        return given
    if isinstance(given, str | PathLike):
        return formats.read_pattern(library.locate(library.PATTERNS, given))
    if np.ndim(given) not in (1, 2):
        raise CalabError(f"a pattern is an array of rows and columns, not one of shape {np.shape(given)}")
    return Pattern(np.atleast_2d(as_states(given)))


def palette_of(given: str | PathLike[str] | ArrayLike, rule: Rule) -> Palette:
    """Colours for each cell byte. A file gives them by state number, and an array by byte."""
    if isinstance(given, str | PathLike):
        return formats.read_palette(library.locate(library.PALETTES, given)).take(rule.state_of, axis=0)
    if np.shape(given) != (256, 3):
        raise CalabError(f"a palette has shape (256, 3), not {np.shape(given)}")
    return as_states(given).copy()
