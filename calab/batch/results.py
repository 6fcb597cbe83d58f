"""A sweep's CSV file: a row for each run, added as the run ends, and taken up again after an interruption.

Meanwhile it may have been through a spreadsheet, which has its own separators and spellings, and where its user may
have added columns. Those are kept.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from calab.batch.tables import cell, line_of_cells
from calab.errors import CalabError, in_file
from calab.formats.files import replacing
from calab.world import COUNT_NAMES

Row = dict[str, str]

MIDDLE, LAST = ("seed", "status", "digest", "generation"), ("table_hash", "error", "experiment")

_MARK = re.compile(r"x[0-9a-f]{11}|py\d+-[0-9a-f]{12}")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(?:[eE][-+]?\d+)?")
_AS_IT_WAS = "surrogateescape"
"""Notes in any encoding are written back byte for byte."""


class Results:
    """`first` names the columns that, with the seed, tell the runs apart. Metrics get columns as they turn up."""

    def __init__(self, path: Path, first: Sequence[str], rules: Iterable[str], experiment: str) -> None:
        self.path = path
        self._first = list(first)
        self._rules = [cell(name) for name in rules]
        self._experiment = experiment
        self._metrics: set[str] = set(COUNT_NAMES)
        self._notes: dict[str, None] = {}
        self._file: TextIO | None = None
        self._written_columns: list[str] = []

    @property
    def columns(self) -> list[str]:
        extra = sorted(self._metrics - set(COUNT_NAMES), key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
        return [*self._first, *MIDDLE, *COUNT_NAMES, *extra, *LAST, *self._notes]

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Those in the file with their line numbers, but for a last line that a crash cut short."""
        if not self.path.exists():
            return
        with in_file(self.path), self.path.open(encoding="utf-8-sig", errors=_AS_IT_WAS, newline="") as file:
            try:
                yield from self._read(file)
            except csv.Error as error:
                raise CalabError(f"this file is not a sweep's table ({error}). Name a new file.") from None

    def rewrite(self, tidy: Callable[[Row], Row] = dict, order: Callable[[Row], Any] | None = None) -> None:
        """Writes the file anew with the present columns, atomically. Also before the first row is added."""
        self.close()
        for _ in self.rows():  # learns the columns
            pass
        columns = self.columns
        rows = (tidy(row) for _, row in self.rows())
        lines = ((order and order(row), line_of_cells(row.get(name, "") for name in columns)) for row in rows)
        with replacing(self.path) as file:
            file.write(line_of_cells(columns).encode(errors=_AS_IT_WAS))
            file.writelines(line.encode(errors=_AS_IT_WAS) for _, line in (sorted(lines) if order else lines))
        self._written_columns = columns

    def columns_for(self, metrics: Mapping[str, Any]) -> Mapping[str, Any]:
        """The same values under the names of their columns."""
        if metrics.keys() <= self._metrics:
            return metrics
        taken = (*self._first, *MIDDLE, *LAST)
        return {(f"metric_{name}" if name in taken else cell(name)): value for name, value in metrics.items()}

    def add(self, values: Mapping[str, Any], metrics: Mapping[str, Any]) -> None:
        metrics = self.columns_for(metrics)
        if new := metrics.keys() - self._metrics:
            self._metrics |= new
            self._notes = {name: None for name in self._notes if name not in new}
            self.rewrite()
        row = {**metrics, **values, "experiment": self._experiment}
        with in_file(self.path):
            self._file = self._file or self.path.open("a", 1, "utf-8", _AS_IT_WAS, newline="")
            self._file.write(line_of_cells(cell(row.get(name, "")) for name in self._written_columns))

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with in_file(self.path):
                file.close()

    def _read(self, file: TextIO) -> Iterator[tuple[int, Row]]:
        filled = ((number, line) for number, line in enumerate(file, 1) if line.strip(",;\t \r\n"))
        top, heading = next(filled, (0, ""))
        if not heading:
            return
        separator = max(",;\t", key=heading.count)
        ended = True

        def lines() -> Iterator[str]:
            nonlocal ended
            for line in chain([heading], file):
                ended = line.endswith(("\n", "\r"))
                yield line

        records = csv.reader(lines(), delimiter=separator)
        header = self._learn_columns(next(records), top)
        for record in records:
            number = top - 1 + records.line_num
            row = self._row_of(header, record, decimal_comma=separator != ",")
            if _MARK.fullmatch(row.get("experiment", "")):
                yield number, row
            elif any(row.values()) and (ended or not self._may_be_cut(row, len(record) < len(header))):
                cause = "this row is not a run: it has no mark in the experiment column. Move it, or name a new file."
                raise CalabError(cause, line=number)

    def _learn_columns(self, names: list[str], line: int) -> list[str]:
        own = {name.lower(): name for name in (*self._first, *MIDDLE, *COUNT_NAMES, *LAST)}
        header: list[str] = []
        for name in map(str.strip, names):
            name = name if name in self._first else own.get(name.lower(), name)
            header.append("" if name in header else name)
        if not {"rule", *MIDDLE, "error", "experiment"} <= set(header):
            raise CalabError(
                "this line should hold the column names of a sweep, and does not. Name a new file.", line=line
            )
        if missing := [name for name in self._first if name not in header]:
            raise CalabError(
                f"this file holds another experiment, in which {missing[0]} was not varied. Name a new file."
            )
        among_metrics = header[header.index("generation") : header.index("error")]
        for name in header:
            if name and name not in own.values() and name not in self._metrics:
                if name in among_metrics:
                    self._metrics.add(name)
                else:
                    self._notes[name] = None
        return header

    def _row_of(self, header: list[str], record: list[str], decimal_comma: bool) -> Row:
        row = {}
        for place, text in enumerate(record):
            name = header[place] if place < len(header) else ""
            if not name and text:
                self._notes[name := f"column_{place + 1}"] = None
            if name and name not in self._notes:
                text = text.strip()
                text = text.replace(",", ".") if decimal_comma and _DECIMAL_COMMA.fullmatch(text) else text
            row[name] = text
        row.pop("", None)
        return row

    def _may_be_cut(self, row: Row, short: bool) -> bool:
        """Whether a last line with no line end is the beginning of a run's row, and not a remark of the user's."""
        if "status" not in row:
            return any(name.startswith(row.get("rule", "\n")) for name in self._rules)
        begun = any(status.startswith(row["status"]) for status in ("ok", "error"))
        return begun and row.get("seed", "").isdigit() and (short or self._experiment.startswith(row["experiment"]))
