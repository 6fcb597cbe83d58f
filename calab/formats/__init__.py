"""File formats, one module each: arrays and plain records in and out.

A pattern format has a `NAME`, `SUFFIXES`, `recognises(data)` and `read(data)`. One that calab writes has
`write(pattern, file, suffix)` too, `NUMBERED` if it holds a rule's state numbers, `SPARSE` if it leaves out
empty space, and `LARGEST` if it limits the size.
"""

import gzip
import zlib
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any

from calab.errors import CalabError, in_file, unknown
from calab.formats import archive, cell_list, digits, image, jcc, jcp, life, macrocell, mcell, npy, plaintext, rle
from calab.formats.files import MOST_UNZIPPED_BYTES, read_file, replacing
from calab.formats.records import Palette, Pattern

# In the order in which they are asked about a file's content. RLE has no signature, so it comes last.
PATTERN_FORMATS: list[ModuleType] = [npy, image, macrocell, mcell, cell_list, life, jcp, digits, plaintext, rle]
PATTERN_SUFFIXES = {suffix: module for module in PATTERN_FORMATS for suffix in module.SUFFIXES}
HOMELY_SUFFIXES = (*digits.SUFFIXES, archive.SUFFIX)
"""Files that may hold a pattern, but mostly do not. A library leaves them out."""
_WRITERS = {suffix: module for suffix, module in PATTERN_SUFFIXES.items() if hasattr(module, "write")}
_IN_ARCHIVES = (*(suffix for suffix in PATTERN_SUFFIXES if suffix not in image.SUFFIXES), ".gz")
"""A picture in an archive is taken for an illustration, unless the user names it."""


def read_pattern(path: Path) -> Pattern:
    """The path may go on into a zip archive."""
    file, member = archive.split(path)
    with in_file(file):
        data = read_file(file)
        if member or archive.recognises(data):
            return archive.Archive(data, _IN_ARCHIVES, parse_pattern).pattern(file, member)
        return parse_pattern(data, file.suffix.lower())


def parse_pattern(data: bytes, suffix: str = "") -> Pattern:
    """Whatever its format, gzipped or not. The suffix counts only where the content leaves a doubt."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(MOST_UNZIPPED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise CalabError(f"the gzip data is cut short or damaged ({error})") from None
        if len(data) > MOST_UNZIPPED_BYTES:
            raise CalabError(f"unzipped, the file is past the limit of {MOST_UNZIPPED_BYTES >> 20} MB")
    if archive.recognises(data):
        raise CalabError("this is a zip archive inside another file. Unpack that first.")
    module = _format_of(data, suffix)
    try:
        pattern: Pattern = module.read(data)
    except CalabError as error:
        if module in (npy, image):  # their first bytes leave no doubt
            raise
        raise CalabError(f"{error.cause.rstrip('.')}. (It was read as {module.NAME}.)", line=error.line) from None
    return pattern


def _format_of(data: bytes, suffix: str) -> ModuleType:
    """CelLab's hex states and a grid of numbers begin alike, but the former always have the same count."""
    module = next(module for module in PATTERN_FORMATS if module.recognises(data))
    if module is jcp and suffix not in jcp.SUFFIXES and not jcp.is_sure(data) and digits.recognises(data):
        return digits
    return module


def pattern_format(path: Path, size: tuple[int, int], also: tuple[str, ...] = ()) -> ModuleType:
    """The format in which a pattern of this size is written to `path`. `also` names other suffixes to offer."""
    if not (module := _WRITERS.get(path.suffix.lower())):
        raise CalabError(f"the name must end in one of {', '.join([*_WRITERS, *also])}", path)
    width, height = getattr(module, "LARGEST", size)
    if size[0] > width or size[1] > height:
        advice = ". A macrocell file (.mc) can hold them." if hasattr(module, "SPARSE") else ""
        raise CalabError(f"this format holds at most {width}x{height} cells, not {size[0]}x{size[1]}{advice}", path)
    return module


def write_pattern(pattern: Pattern, path: Path, form: str | None = None) -> None:
    module = pattern_format(path, pattern.size)
    with replacing(path) as file:
        module.write(pattern, file, path.suffix.lower(), **_form(path, form))


def forms_of(path: Path) -> tuple[str, ...]:
    """The forms in which a file of this suffix can be written, if there are several. The first is the default."""
    suffix = path.suffix.lower()
    return getattr(jcc if suffix in jcc.SUFFIXES else _WRITERS.get(suffix), "FORMS", ())


def check_form(path: Path, form: str | None) -> None:
    if form and (forms := forms_of(path)) and form not in forms:
        raise CalabError(unknown("form", form, forms), path)


def _form(path: Path, form: str | None) -> dict[str, Any]:
    check_form(path, form)
    return {"form": form} if form and forms_of(path) else {}


def read_palette(path: Path) -> Palette:
    with in_file(path):
        return _parsed_palette(read_file(path)).copy()


_parsed_palette = lru_cache(maxsize=4)(jcc.read)
"""Parsing one takes as long as a short run does."""


def write_palette(palette: Palette, path: Path, description: str = "", form: str | None = None) -> None:
    with replacing(path) as file:
        jcc.write(palette, file, description, **_form(path, form))
