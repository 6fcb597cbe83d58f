"""NumPy's own format: the raw cells, [y, x]."""

from io import BytesIO
from tokenize import TokenError
from typing import BinaryIO

import numpy as np

from calab.errors import CalabError
from calab.formats.records import Pattern, as_states

SUFFIXES = (".npy",)


def recognises(data: bytes) -> bool:
    return data.startswith(np.lib.format.MAGIC_PREFIX)


def read(data: bytes) -> Pattern:
    try:
        array = np.load(BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise CalabError(f"this is not a whole .npy array of numbers ({error})") from None
    if array.ndim not in (1, 2):
        raise CalabError(f"a pattern is an array of rows and columns, but this one has shape {array.shape}")
    return Pattern(np.atleast_2d(as_states(array)))


def write(pattern: Pattern, file: BinaryIO, suffix: str) -> None:
    np.save(file, pattern.cells)
