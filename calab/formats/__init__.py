"""File formats, one module each: arrays and plain records in and out.

A pattern format has `SUFFIXES`, `recognises(data)` and `read(data)`. One that calab writes has
`write(pattern, file, suffix)` too, `NUMBERED` if it holds a rule's state numbers, and `LARGEST` if it limits the size.
"""

import gzip
import zlib
from io import BytesIO
from pathlib import Path
from types import ModuleType

from calab.errors import CalabError, in_file
from calab.formats import image, jcc, jcp, life, macrocell, mcell, npy, plaintext, rle
from calab.formats.files import read_file, replacing
from calab.formats.records import Palette, Pattern

# In the order in which they are asked about a file's content. RLE has no signature, so it comes last.
PATTERN_FORMATS: list[ModuleType] = [npy, image, macrocell, mcell, life, jcp, plaintext, rle]
PATTERN_SUFFIXES = {suffix: module for module in PATTERN_FORMATS for suffix in module.SUFFIXES}
_WRITERS = {suffix: module for suffix, module in PATTERN_SUFFIXES.items() if hasattr(module, "write")}

MOST_UNZIPPED_BYTES = 1 << 29


def read_pattern(path: Path) -> Pattern:
    with in_file(path):
        return parse_pattern(read_file(path))


def parse_pattern(data: bytes) -> Pattern:
    """Whatever its format, gzipped or not."""
    if data.startswith(b"PK\3\4"):
        raise CalabError("this is a zip archive. Unpack it, and open a file from inside.")
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(MOST_UNZIPPED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise CalabError(f"the gzip data is cut short or damaged ({error})") from None
        if len(data) > MOST_UNZIPPED_BYTES:
            raise CalabError(f"unzipped, the file is past the limit of {MOST_UNZIPPED_BYTES >> 20} MB")
    pattern: Pattern = next(module for module in PATTERN_FORMATS if module.recognises(data)).read(data)
    return pattern


def pattern_format(path: Path, size: tuple[int, int], also: tuple[str, ...] = ()) -> ModuleType:
    """The format in which a pattern of this size is written to `path`. `also` names other suffixes to offer."""
    if not (module := _WRITERS.get(path.suffix.lower())):
        raise CalabError(f"the name must end in one of {', '.join([*_WRITERS, *also])}", path)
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
