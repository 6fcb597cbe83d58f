"""Indexed and grey pictures: a pixel's number is the cell's state, and the picture's palette comes along."""

import warnings
from io import BytesIO
from typing import BinaryIO

import numpy as np

from calab.errors import CalabError
from calab.formats.records import Pattern

SUFFIXES = (".png", ".bmp", ".gif")

_GREYS = np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(256, 3)


def recognises(data: bytes) -> bool:
    return data.startswith((b"\x89PNG", b"GIF87a", b"GIF89a")) or (data.startswith(b"BM") and b"\0" in data[:14])


def read(data: bytes) -> Pattern:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns at half the size that it refuses
            picture = Image.open(BytesIO(data), formats=("PNG", "BMP", "GIF"))
            picture.load()
    except Image.DecompressionBombError:
        raise CalabError(f"the picture is past the limit of {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise CalabError("the picture is cut short or damaged") from None
    if picture.mode not in ("1", "L", "P"):
        raise CalabError(f"the picture's pixels are {picture.mode}, not states. Save it as indexed or 8-bit grey.")
    colours = {"1": _GREYS[::255], "L": _GREYS}.get(picture.mode, np.reshape(picture.getpalette() or [], (-1, 3)))
    palette = np.zeros((256, 3), np.uint8)
    palette[: len(colours)] = colours[:256]
    cells = np.asarray(picture)
    return Pattern(np.asarray(cells != 0 if picture.mode == "1" else cells, np.uint8), palette=palette)


def write(pattern: Pattern, file: BinaryIO, suffix: str) -> None:
    from PIL import Image

    if suffix == ".gif" and max(pattern.cells.shape) > 65535:
        raise CalabError("a GIF holds at most 65,535 pixels each way")
    picture = Image.fromarray(pattern.cells)
    picture.putpalette((_GREYS if pattern.palette is None else pattern.palette).tobytes())
    # Optimising a GIF renumbers its colours, and with them the states.
    picture.save(file, suffix[1:], optimize=False, compress_level=1)
