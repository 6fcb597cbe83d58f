"""A JavaScript evaluator behind the same interface as a Python one. Each world has a sandbox of its own."""

from pathlib import Path
from typing import Any

import numpy as np

from calab.engine.automaton import Cells
from calab.rules.javascript.sandbox import Sandbox
from calab.worldtypes.evaluators import Evaluator


def evaluator(source: str, path: Path) -> Evaluator:
    name, _ = Sandbox(source, path).choose(6, "evaluator function")

    def run(cells: Cells, records: dict[str, Any], memo: dict[str, Any], *call: Any) -> None:
        sandbox = memo["sandbox"]
        # The sandbox has the state already, unless the world was restored or loaded since.
        state = records["javascript"].tobytes().decode() if records.get("javascript") is not memo.get("stored") else ""
        sandbox.call("load", np.pad(cells, 1).tobytes().hex(), state)
        sandbox.call(*call)
        bordered, state = sandbox.call("store")
        cells[:] = np.frombuffer(bytes.fromhex(bordered), np.uint8).reshape(len(cells) + 2, -1)[1:-1, 1:-1]
        records["javascript"] = memo["stored"] = np.frombuffer(state.encode(), np.uint8)

    def ready(cells: Cells, memo: dict[str, Any], wraps: bool, table: Cells, lutaux: Cells) -> None:
        if "sandbox" not in memo:
            memo["sandbox"] = Sandbox(source, path)
            memo["sandbox"].call("open", name, *cells.shape[::-1], wraps, table.tobytes().hex(), lutaux.tobytes().hex())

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
