"""A run's metrics as CSV, written as they come, so that an interrupted run keeps them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from calab.batch.tables import csv_line
from calab.errors import CalabError, in_file
from calab.formats.files import check_writable


def check_census(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise CalabError("a table is written as CSV, so its name must end in .csv", path)
    check_writable(path)


class Census:
    def __init__(self, path: Path, first: Mapping[str, float], generation: int, keep: int = 0) -> None:
        """`keep` is the `length` at a checkpoint to go on from."""
        self._path, self._names = path, list(first)
        with in_file(path):
            if keep and not (path.exists() and path.stat().st_size >= keep):
                raise CalabError("this census has lost rows that the checkpoint counts on")
            self._file = path.open("r+b" if keep else "wb", buffering=0)
            self._file.seek(self._file.truncate(keep))
        if not keep:
            self._write(csv_line(["generation", *first]))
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
