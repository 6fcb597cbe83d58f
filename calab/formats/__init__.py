"""File formats, one module each: arrays and plain records in and out.

A pattern format has `SUFFIXES`, `recognises(data)`, `read(data)` and `write(pattern, file, suffix)`,
and `LARGEST` if it limits the width and height.
"""

from pathlib import Path
from types import ModuleType

from calab.errors import CalabError, in_file
from calab.formats import image, jcc, jcp, npy, rle
from calab.formats.files import read_file, replacing
from calab.formats.records import Palette, Pattern

# In the order in which they are asked about a file's content. RLE has no signature, so it comes last.
PATTERN_FORMATS: list[ModuleType] = [npy, image, jcp, rle]
PATTERN_SUFFIXES = {suffix: module for module in PATTERN_FORMATS for suffix in module.SUFFIXES}


def read_pattern(path: Path) -> Pattern:
    with in_file(path):
        data = read_file(path)
        pattern: Pattern = next(module for module in PATTERN_FORMATS if module.recognises(data)).read(data)
        return pattern


def pattern_format(path: Path, size: tuple[int, int], also: tuple[str, ...] = ()) -> ModuleType:
    """The format in which a pattern of this size is written to `path`. `also` names other suffixes to offer."""
    if not (module := PATTERN_SUFFIXES.get(path.suffix.lower())):
        raise CalabError(f"the name must end in one of {', '.join([*PATTERN_SUFFIXES, *also])}", path)
    width, height = getattr(module, "LARGEST", size)
    if size[0] > width or size[1] > height:
        raise CalabError(f"this format holds at most {width}x{height} cells, not {size[0]}x{size[1]}", path)
    return module


def write_pattern(pattern: Pattern, path: Path) -> None:
    module = pattern_format(path, (pattern.cells.shape[1], pattern.cells.shape[0]))
    with replacing(path) as file:
        module.write(pattern, file, path.suffix.lower())


def read_palette(path: Path) -> Palette:
    with in_file(path):
        return jcc.read(read_file(path))


def write_palette(palette: Palette, path: Path, description: str = "") -> None:
    with replacing(path) as file:
        jcc.write(palette, file, description)
