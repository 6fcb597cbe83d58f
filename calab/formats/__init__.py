"""File formats, one module each: arrays and plain records in and out.

A pattern format has `SUFFIXES`, `recognises(data)`, `read(data)` and `write(pattern, file, suffix)`.
"""

from pathlib import Path
from types import ModuleType

from calab.errors import CalabError, in_file
from calab.formats import image, jcc, npy, rle
from calab.formats.files import read_file, replacing
from calab.formats.records import Palette, Pattern

# In the order in which they are asked about a file's content. RLE has no signature, so it comes last.
PATTERN_FORMATS: list[ModuleType] = [npy, image, rle]
PATTERN_SUFFIXES = {suffix: module for module in PATTERN_FORMATS for suffix in module.SUFFIXES}


def read_pattern(path: Path) -> Pattern:
    with in_file(path):
        data = read_file(path)
        pattern: Pattern = next(module for module in PATTERN_FORMATS if module.recognises(data)).read(data)
        return pattern


def pattern_format(path: Path) -> ModuleType:
    """The format in which a pattern is written to `path`."""
    if path.suffix.lower() not in PATTERN_SUFFIXES:
        raise CalabError(f"the name must end in one of {', '.join(PATTERN_SUFFIXES)}", path)
    return PATTERN_SUFFIXES[path.suffix.lower()]


def write_pattern(pattern: Pattern, path: Path) -> None:
    module = pattern_format(path)
    with replacing(path) as file:
        module.write(pattern, file, path.suffix.lower())


def read_palette(path: Path) -> Palette:
    with in_file(path):
        return jcc.read(read_file(path))


def write_palette(palette: Palette, path: Path, description: str = "") -> None:
    with replacing(path) as file:
        jcc.write(palette, file, description)
