"""A JavaScript evaluator. Each world has a sandbox of its own."""

import re
from pathlib import Path

import numpy as np

from calab.engine.automaton import Cells
from calab.evaluators.base import Evaluator, Need
from calab.evaluators.workspace import Workspace
from calab.rules.javascript.sandbox import Sandbox, without_prose

_ARGUMENTS = 6
"""Of WebCA's evaluator functions."""
_RECORDS = ("javascript", "variables")
"""What it keeps on `rule.evaluator`, and those of its top-level variables that have changed."""


class ScriptEvaluator(Evaluator):
    needs = Need.CHANCE  # any script may call Math.random
    edits_are_atomic = False

    def __init__(self, source: str, path: Path) -> None:
        self.name = path.stem
        self._source = source
        self._path = path
        self._function, _ = Sandbox(source, path).choose(_ARGUMENTS, "evaluator function")
        self._variables = _declared(source)

    def start(self, work: Workspace) -> None:
        self._run(work, "change")

    def edited(self, work: Workspace, before: Cells) -> None:
        self._run(work, "change")

    def advance(self, work: Workspace, most: int) -> int:
        self._run(work, "step", work.rng("step").integers(1, 2**31, 4).tolist())
        return 1

    def _run(self, work: Workspace, task: str, *arguments: object) -> None:
        """One of the harness's tasks, with the cells and records sent in before it and fetched afterwards."""
        if isinstance(work.model, Sandbox):
            sandbox = work.model
            states = ["" for _ in _RECORDS]  # it has them already
        else:
            sandbox = work.model = self._open(work)
            states = [work.records[name].tobytes().decode() if name in work.records else "" for name in _RECORDS]
        sandbox.call("load", np.pad(work.cells, 1).tobytes().hex(), *states)
        sandbox.call(task, *arguments)
        hexadecimal, *states = sandbox.call("store")

        bordered = np.frombuffer(bytes.fromhex(hexadecimal), np.uint8).reshape(len(work.cells) + 2, -1)
        work.cells[:] = bordered[1:-1, 1:-1]
        work.records.clear()
        for name, text in zip(_RECORDS, states, strict=True):
            if text:
                work.records[name] = np.frombuffer(text.encode(), np.uint8)

    def _open(self, work: Workspace) -> Sandbox:
        sandbox = Sandbox(self._source, self._path)
        height, width = work.cells.shape
        table = work.table.tobytes().hex()
        lutaux = work.lutaux.tobytes().hex()
        sandbox.call("open", self._function, width, height, work.space.wraps, table, lutaux, self._variables)
        return sandbox


def _declared(source: str) -> list[str]:
    """The names after `let` and `const`, which a script's global object does not show."""
    statements = re.findall(r"\b(?:let|const)\s(?=([^;]*))", without_prose(source))
    return sorted({name for text in statements for name in re.findall(r"(?:^|,)\s*([A-Za-z_$][\w$]*)", text)})
