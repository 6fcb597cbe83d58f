"""The Hollow as an evaluator. The valley at work is kept in `memo`, and becomes records only when they are read."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from calab.blame import place_of, placed
from calab.errors import CalabError
from calab.worldtypes.evaluators import ACTION, Evaluator, parameters
from calab.worldtypes.hollow import founding, measures, view
from calab.worldtypes.hollow.access import Hollow
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import LAYERS, Array
from calab.worldtypes.hollow.records import pack, unpack
from calab.worldtypes.hollow.species import Setup

Memo = dict[str, Any]
Arrays = dict[str, Array]


def valley(describe: Callable[..., Setup]) -> Evaluator:
    """Makes an evaluator of a function that returns a `Setup`. Its keyword-only arguments are settings."""
    evaluator = Evaluator(_step, dict.fromkeys(LAYERS, np.float64), describe, is_atomic=_is_atomic)

    def build(layers: Arrays, memo: Memo, seed: int, settings: dict[str, Any], fill: Callable[[Valley], None]) -> None:
        own = {name: value for name, value in settings.items() if name in parameters(describe)}
        setup = _users(describe, **own)
        if not isinstance(setup, Setup):
            raise CalabError(f"{evaluator.name} must return a Setup, not {setup!r}", *place_of(describe))
        height, width = layers[LAYERS[0]].shape
        made = Valley(setup, (width, height), seed)
        fill(made)
        made.prepare()
        layers.update(made.layers)  # from now on the world's layers are the valley's own memory
        memo.update(valley=made, relief=view.relief(made))

    @evaluator.on_start
    def start(layers: Arrays, memo: Memo, seed: int, **settings: Any) -> None:
        build(layers, memo, seed, settings, founding.begin)

    @evaluator.on_load
    def load(layers: Arrays, records: Arrays, memo: Memo, seed: int, **settings: Any) -> None:
        def fill(made: Valley) -> None:
            for name, layer in made.layers.items():
                layer[:] = layers[name]
            unpack(made, records)

        build(layers, memo, seed, settings, fill)

    @evaluator.action
    def valley(memo: Memo) -> Any:
        """What `Hollow` works on."""
        return memo["valley"]

    evaluator.on_save(_save)
    evaluator.on_change(_change)
    evaluator.is_dead(_is_dead)
    evaluator.view(lambda memo: view.view(memo["valley"], memo["relief"]))
    evaluator.metrics(lambda memo: measures.metrics(memo["valley"]))
    return evaluator


def _step(memo: Memo, steps: int, threads: int) -> int:
    valley: Valley = memo["valley"]
    if seam := valley.setup.seam:
        done = valley.run(1, threads, partial(_users, seam, Hollow(valley)))
    else:
        done = valley.run(founding.ticks_to_founding(valley, steps), threads)
    founding.found_due(valley)
    return done


def _is_atomic(hook: str, memo: Mapping[str, Any]) -> bool:
    if hook == "step":
        return not memo["valley"].runs_users_code
    return hook in ("change", ACTION + "valley")


def _is_dead(memo: Memo) -> bool:
    """Plants come back, and creatures only as founders or through a seam."""
    valley: Valley = memo["valley"]
    awaited = any(row.draws and row.founded > valley.books.tick + 1 for row in valley.setup.species)
    return not (valley.books.alive or awaited or valley.setup.seam)


def _save(records: Arrays, memo: Memo) -> None:
    records.update(pack(memo["valley"]))


def _change(cells: Array, before: Array, table: Array, memo: Memo) -> None:
    drawn = np.flatnonzero(cells != before)
    view.draw(memo["valley"], drawn, cells.ravel()[drawn], table)


def _users(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """Calls a function of the rule file, where its errors are then placed."""
    try:
        return function(*arguments, **named)
    except Exception as error:
        if isinstance(error, CalabError) and error.file:
            raise
        raise placed(error, function) from error
