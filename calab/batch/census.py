"""A run's metrics as CSV, written as they come, so that an interrupted run keeps them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from calab.batch.tables import csv_line
from calab.errors import CalabError, in_file
from calab.formats.files import check_writable
from calab.world import COUNT_NAMES


def check_census(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise CalabError("a table is written as CSV, so its name must end in .csv", path)
    check_writable(path)


class Census:
    def __init__(self, path: Path, first: Mapping[str, float], generation: int, keep: int = 0) -> None:
        """`keep` is the `length` at a checkpoint to go on from."""
        self._path, self._names = path, list(first)
        header = csv_line(["generation", *first])
        with in_file(path):
            if keep and not (path.exists() and path.stat().st_size >= keep):
                raise CalabError("this census has lost rows that the checkpoint counts on")
            if not keep and path.is_file():
                keep = _history(path, header, generation, [first[name] for name in COUNT_NAMES])
            self._file = path.open("r+b" if keep else "wb", buffering=0)
            self._file.seek(self._file.truncate(keep))
        if not keep:
            self._write(header)
            self.add(generation, first)

    @property
    def length(self) -> int:
        return self._file.tell()

    def add(self, generation: int, metrics: Mapping[str, float]) -> None:
        self._write(csv_line([generation, *(metrics.get(name, "") for name in self._names)]))

    def add_counts(self, generations: range, counts: NDArray[np.int64]) -> None:
        """Many rows of whole numbers at once. Columns of zeros, as most planes' are, need no formatting."""
        used = counts.max(axis=0) > 0
        row = ",".join(["%d", *("%d" if each else "0" for each in used)]) + "\n"
        self._write(row * len(counts) % tuple(np.column_stack([generations, counts[:, used]]).ravel().tolist()))

    def close(self) -> None:
        self._file.close()

    def _write(self, text: str) -> None:
        data = memoryview(text.encode())
        with in_file(self._path):
            while data:
                data = data[self._file.write(data) :]


def _history(path: Path, header: str, generation: int, counts: list[float]) -> int:
    """How many bytes of a census lead up to this world. Only rows that the run will write anew may be lost."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        heading, first_row = file.readline(1 << 20), file.readline(1 << 20)
    if heading and not heading.startswith("generation,"):
        raise CalabError("this file is not a census, and would be lost. Name another.")
    begins = first_row.partition(",")[0]
    if not (begins.isdecimal() and len(begins) < 20 and int(begins) < generation):
        return 0
    present = csv_line([generation, *counts]).rstrip().encode()
    with path.open("rb") as rows:
        for row in rows if heading == header else ():
            if row.startswith((present + b",", present + b"\n", present + b"\r")):
                return rows.tell()
    raise CalabError("this census has earlier rows, which do not lead to this world with these metrics. Name another.")
