"""The run-length opcodes that CelLab's binary patterns and rules share. Both store states rotated right by one bit."""

import re

import numpy as np

from calab.errors import CalabError

WHOLE_TABLE, RUN, SINGLE, LITERAL, COPY_PAGE, END, LONG_RUN, LONG_LITERAL = range(1, 9)

ROTATED = np.array([state >> 1 | (state & 1) << 7 for state in range(256)], np.uint8)
UNROTATED = np.argsort(ROTATED).astype(np.uint8)


class Reader:
    def __init__(self, data: bytes, offset: int = 0) -> None:
        self.data = data
        self.offset = offset

    def take(self, count: int) -> bytes:
        if self.offset + count > len(self.data):
            raise CalabError(f"the file is cut short at byte {len(self.data):,}")
        self.offset += count
        return self.data[self.offset - count : self.offset]

    def number(self, length: int = 1) -> int:
        return int.from_bytes(self.take(length))

    def damaged(self, cause: str) -> CalabError:
        return CalabError(f"the file is damaged at byte {self.offset - 1:,}: {cause}")

    def expand(self, size: int) -> bytes:
        """The next `size` values."""
        values = bytearray()
        while len(values) < size:
            opcode = self.number()
            if opcode == WHOLE_TABLE:
                values += self.take(size)
            elif opcode in (RUN, LONG_RUN):
                count = self.number(1 if opcode == RUN else 2) + 1
                values += self.take(1) * count
            elif opcode == SINGLE:
                values += self.take(1)
            elif opcode in (LITERAL, LONG_LITERAL):
                count = self.number(1 if opcode == LITERAL else 2) + 1
                values += self.take(count)
            elif opcode == COPY_PAGE:
                start = 256 * self.number()
                if start + 256 > len(values):
                    raise self.damaged("it copies a page that does not exist yet")
                values += values[start : start + 256]
            else:
                raise self.damaged(f"opcode {opcode} after {len(values):,} of {size:,} values")
        if len(values) > size:
            raise self.damaged(f"it holds more than {size:,} values")
        return bytes(values)


def compress(values: bytes) -> bytes:
    """Runs of three or more, and literals between them."""
    code = bytearray()
    done = 0
    for run in re.finditer(rb"(.)\1{2,}", values, re.S):
        code += _literal(values[done : run.start()])
        code += _counted(RUN, LONG_RUN, len(run[0])) + run[1]
        done = run.end()
    return bytes(code + _literal(values[done:]))


def _literal(part: bytes) -> bytes:
    if not part:
        return b""
    if len(part) == 1:
        return bytes([SINGLE]) + part
    return _counted(LITERAL, LONG_LITERAL, len(part)) + part


def _counted(short: int, long: int, count: int) -> bytes:
    """The `short` opcode with a count of one byte or, if that is too few, the `long` with two."""
    if count <= 256:
        return bytes([short, count - 1])
    return bytes([long]) + (count - 1).to_bytes(2)
