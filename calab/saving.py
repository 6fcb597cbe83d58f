"""A world into a file of any format, by its suffix."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from calab import archiving, formats, memory
from calab.checks import whole_number
from calab.contents import Contents
from calab.errors import in_file
from calab.exporting import as_pattern
from calab.formats import jcc, saved_world
from calab.formats.files import check_writable
from calab.formats.records import enlarged

_OTHER_SUFFIXES = (saved_world.SUFFIX, *jcc.SUFFIXES)


def check_saving(size: tuple[int, int], path: Path, scale: int = 1, form: str | None = None) -> None:
    """Raises what `save` would for a world of this size, so that a long run need not find out at its end."""
    if path.suffix.lower() not in _OTHER_SUFFIXES:
        width, height = (side * _scale_for(path, scale) for side in size)
        formats.pattern_format(path, (width, height), also=_OTHER_SUFFIXES)
        memory.require(2 * width * height, f"saving {width}x{height} cells")
    formats.check_form(path, form)
    check_writable(path)


def save(
    contents: Contents, path: Path, scale: int = 1, form: str | None = None, notes: Mapping[str, Any] | None = None
) -> None:
    """`scale` is for pictures, `form` for CelLab's files, and `notes` are kept in a `.calab` file."""
    check_saving(contents.cells.window.size, path, scale)
    suffix = path.suffix.lower()
    if suffix == saved_world.SUFFIX:
        saved_world.write(archiving.archived(contents, notes), path)
    elif suffix in jcc.SUFFIXES:
        formats.write_palette(contents.palette[contents.rule.byte_of], path, form=form)
    else:
        module = formats.PATTERN_SUFFIXES[suffix]
        with in_file(path):
            pattern = as_pattern(contents, numbered=hasattr(module, "NUMBERED"), for_golly=module is formats.rle)
        formats.write_pattern(replace(pattern, cells=enlarged(pattern.cells, _scale_for(path, scale))), path, form)


def _scale_for(path: Path, scale: int) -> int:
    return whole_number("the scale", scale, 1, 1000) if path.suffix.lower() in formats.image.SUFFIXES else 1
