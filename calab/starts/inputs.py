"""A pattern, a palette or a layer, however a user gives it: as a library name, a path, an apgcode or an array."""

from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calab import formats
from calab.errors import CalabError
from calab.formats import apgcodes, bare_rules
from calab.formats.records import Palette, Pattern, as_states
from calab.rules import bare_files, library
from calab.rules.record import Rule

PatternSource = str | PathLike[str] | Pattern | ArrayLike
PaletteSource = str | PathLike[str] | ArrayLike


def pattern_of(given: PatternSource) -> Pattern:
    if isinstance(given, Pattern):
        return given
    if isinstance(given, str) and apgcodes.is_apgcode(given):
        return apgcodes.pattern_of(given)
    if isinstance(given, str | PathLike):
        return formats.read_pattern(library.locate(library.PATTERNS, given))
    if np.ndim(given) not in (1, 2):
        raise CalabError(f"a pattern is an array of rows and columns, not one of shape {np.shape(given)}")
    return Pattern(np.atleast_2d(as_states(given)))


def palette_of(given: PaletteSource, rule: Rule) -> Palette:
    """Colours for each cell byte. A file gives them by state number, and an array by byte."""
    if isinstance(given, str | PathLike):
        path = library.locate(library.PALETTES, given)
        if path.suffix.lower() == bare_rules.COLOURS:
            return bare_files.palette(path, rule)
        return formats.read_palette(path).take(rule.state_of, axis=0)
    if np.shape(given) != (256, 3):
        raise CalabError(f"a palette has shape (256, 3), not {np.shape(given)}")
    return as_states(given).copy()


def layer_values(name: str, given: ArrayLike, kind: np.dtype[Any]) -> NDArray[Any]:
    """In the layer's type. Real numbers may be rounded to it, but no other value may change."""
    array = np.asarray(given)
    if array.dtype.kind not in "buif" or array.ndim not in (1, 2):
        raise CalabError(f"the layer '{name}' takes rows and columns of numbers, such as np.full((height, width), 1)")
    with np.errstate(invalid="ignore"):
        values = array.astype(kind)
    if kind.kind != "f" and (wrong := values != array).any():
        raise CalabError(f"the layer '{name}' holds {kind}, and so cannot hold {array[wrong][0]}")
    return np.atleast_2d(values)
