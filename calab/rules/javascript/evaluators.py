"""A JavaScript evaluator behind the same interface as a Python one. Each world has a sandbox of its own."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from calab.engine.automaton import Cells
from calab.rules.javascript.sandbox import Sandbox, without_prose
from calab.worldtypes.evaluators import Evaluator

_RECORDS = ("javascript", "variables")
"""What it keeps on `rule.evaluator`, and those of its top-level variables that have changed."""


def evaluator(source: str, path: Path) -> Evaluator:
    name, _ = Sandbox(source, path).choose(6, "evaluator function")
    statements = re.findall(r"\b(?:let|const)\s(?=([^;]*))", without_prose(source))
    declared = sorted({each for text in statements for each in re.findall(r"(?:^|,)\s*([A-Za-z_$][\w$]*)", text)})

    def run(cells: Cells, records: dict[str, Any], memo: dict[str, Any], *call: Any) -> None:
        sandbox = memo["sandbox"]
        # The sandbox has the state already, unless the world was restored or loaded since.
        restored = records.get("javascript") is not memo.get("stored")
        states = [records[name].tobytes().decode() if restored and name in records else "" for name in _RECORDS]
        sandbox.call("load", np.pad(cells, 1).tobytes().hex(), *states)
        sandbox.call(*call)
        bordered, *states = sandbox.call("store")
        cells[:] = np.frombuffer(bytes.fromhex(bordered), np.uint8).reshape(len(cells) + 2, -1)[1:-1, 1:-1]
        records.clear()
        records |= {
            name: np.frombuffer(text.encode(), np.uint8) for name, text in zip(_RECORDS, states, strict=True) if text
        }
        memo["stored"] = records["javascript"]

    def ready(cells: Cells, memo: dict[str, Any], wraps: bool, table: Cells, lutaux: Cells) -> None:
        if "sandbox" not in memo:
            memo["sandbox"] = Sandbox(source, path)
            tables = table.tobytes().hex(), lutaux.tobytes().hex()
            memo["sandbox"].call("open", name, *cells.shape[::-1], wraps, *tables, declared)

    def step(cells: Cells, records: Any, memo: Any, wraps: bool, table: Cells, lutaux: Cells, rng: Any) -> None:
        ready(cells, memo, wraps, table, lutaux)
        run(cells, records, memo, "step", rng.integers(1, 2**31, 4).tolist())

    def change(cells: Cells, records: Any, memo: Any, wraps: bool, table: Cells, lutaux: Cells) -> None:
        ready(cells, memo, wraps, table, lutaux)
        run(cells, records, memo, "change")

    step.__name__ = path.stem
    made = Evaluator(step)
    made.on_change(made.on_start(change))
    return made
