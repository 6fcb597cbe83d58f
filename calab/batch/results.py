"""A sweep's CSV file: a row for each run, added as the run ends, and taken up again after an interruption."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from calab.batch.census import check_census
from calab.batch.tables import cell, csv_line
from calab.errors import CalabError, in_file
from calab.formats.files import replacing
from calab.world import COUNT_NAMES

Row = dict[str, str]

MIDDLE, LAST = ("seed", "status", "digest", "generation"), ("error", "experiment")


class Results:
    """`first` names the columns that, with the seed, tell the runs apart. Metrics get columns as they turn up."""

    def __init__(self, path: Path, first: Sequence[str], experiment: str) -> None:
        check_census(path)
        self._path, self._first, self._experiment = path, list(first), experiment
        self._metrics: set[str] = set(COUNT_NAMES)
        self._file: Any = None

    @property
    def columns(self) -> list[str]:
        extra = sorted(self._metrics - set(COUNT_NAMES), key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
        return [*self._first, *MIDDLE, *COUNT_NAMES, *extra, *LAST]

    def rows(self) -> Iterator[Row]:
        """Those in the file, but for a last line that a crash cut short."""
        if not self._path.exists():
            return
        with in_file(self._path), self._path.open(encoding="utf-8-sig", errors="replace") as file:
            header = next(csv.reader([file.readline()]), [])
            if header and (header[: len(self._first)] != self._first or tuple(header[-len(LAST) :]) != LAST):
                raise self.foreign(1)
            self._metrics |= set(header[len(self._first) + len(MIDDLE) : -len(LAST)])
            for number, line in enumerate(file, 2):
                row = dict(zip(header, next(csv.reader([line]), []), strict=False))
                if row.get("experiment") == self._experiment:
                    yield row
                elif line.endswith("\n") and any(row.values()):
                    raise self.foreign(number)

    def foreign(self, line: int | None = None) -> CalabError:
        cause = "this file holds another experiment: the rule, settings, size or steps differ. Name a new file."
        return CalabError(cause, self._path, line)

    def rewrite(self, order: Callable[[Row], int] | None = None) -> None:
        """Writes the file anew with the present columns, atomically. Also before the first row is added."""
        self.close()
        for _ in self.rows():  # learns the columns
            pass
        columns = self.columns
        lines = ((order(row) if order else 0, csv_line(row.get(name, "") for name in columns)) for row in self.rows())
        with replacing(self._path) as file:
            file.write(csv_line(columns).encode())
            file.writelines(line.encode() for _, line in (sorted(lines) if order else lines))
        self._names = columns

    def add(self, values: Mapping[str, Any], metrics: Mapping[str, Any]) -> None:
        if not metrics.keys() <= self._metrics:
            metrics = {
                "metric_" * (name in (*self._first, *MIDDLE, *LAST)) + cell(name): value
                for name, value in metrics.items()
            }
        if new := metrics.keys() - self._metrics:
            self._metrics |= new
            self.rewrite()
        row = {**metrics, **values, "experiment": self._experiment}
        with in_file(self._path):
            self._file = self._file or self._path.open("a", 1, "utf-8", newline="")
            self._file.write(csv_line(row.get(name, "") for name in self._names))

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with in_file(self._path):
                file.close()
