"""A long run saves itself now and then, and goes on from there when it is started again."""

import hashlib
import json
import logging
from pathlib import Path
from time import monotonic
from typing import Any

from calab.errors import CalabError
from calab.formats import saved_world
from calab.rules.record import Rule
from calab.saving import check_saving, load, save
from calab.world import World


def fingerprint(*parts: Any) -> str:
    """Twelve characters that differ if any part does. They begin with a letter, so a spreadsheet keeps them as text."""

    def plain(part: Any) -> Any:
        if isinstance(part, Rule):
            code = getattr(part.code, "source", None)
            return part.source or hashlib.sha256(part.entries).hexdigest(), code, repr(part.prologue), part.settings
        return hashlib.sha256(part).hexdigest() if isinstance(part, bytes) else part

    return "x" + hashlib.sha256(json.dumps(parts, default=plain, sort_keys=True).encode()).hexdigest()[:11]


class Checkpoint:
    def __init__(self, path: Path, seconds: float, world: World, *plan: Any) -> None:
        """`plan` is whatever else makes this run the run that it is."""
        if path.suffix.lower() != saved_world.SUFFIX:
            raise CalabError(f"a checkpoint is a saved world, so its name must end in {saved_world.SUFFIX}", path)
        check_saving(world, path)
        self._path, self._seconds, self._world = path, seconds, world
        self._run = fingerprint(world.rule, world.rule.entries, world.digest, world.seed, world.generation, *plan)
        self._due = monotonic() + seconds

    def resume(self, end: int) -> dict[str, Any]:
        """Puts the world where the checkpoint is, if there is one, and returns the notes that were kept with it."""
        if not self._path.exists():
            return {}
        notes: dict[str, Any] = json.loads(saved_world.read(self._path).parts.get("notes", "{}"))
        if notes.get("run") != self._run:
            raise CalabError("this is not a checkpoint of this run. Name another file, or delete it.", self._path)
        if (saved := load(self._path, self._world.rule)).generation > end:
            raise CalabError(f"this checkpoint is at generation {saved.generation:,}, past the end", self._path)
        self._world.restore(saved.snapshot())
        logging.getLogger("calab").info("Going on from generation %s, in %s.", f"{saved.generation:,}", self._path)
        return notes

    @property
    def due(self) -> bool:
        return monotonic() >= self._due

    def write(self, notes: dict[str, Any]) -> None:
        began = monotonic()
        save(self._world, self._path, notes=notes | {"run": self._run})
        self._due = monotonic() + max(self._seconds, 10 * (monotonic() - began))
